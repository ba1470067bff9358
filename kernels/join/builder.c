/* Parallel loops over the rows of a build side. */
#include "kernels/join/builder.h"

#include "core/parallel.h"

enum { TASK_ROWS = 16 * SOL_BATCH_ROWS };

typedef struct RowLoop {
    size_t rows;
    SolRowsTask *task;
    void *state;
    SolArena **scratch; /* for each thread */
} RowLoop;

static void run_block(void *state, size_t block, size_t thread) {
    const RowLoop *loop = state;
    size_t end = SOL_MIN(loop->rows, (block + 1) * TASK_ROWS);
    for (size_t first = block * TASK_ROWS; first < end; first += SOL_BATCH_ROWS) {
        loop->task(loop->state, loop->scratch[thread], first, SOL_MIN(end - first, SOL_BATCH_ROWS), thread);
        sol_arena_reset(loop->scratch[thread]);
    }
}

void sol_join_for_rows(const SolJoinBuilder *builder, size_t rows, SolRowsTask *task, void *state) {
    size_t blocks = sol_ceil_div(rows, TASK_ROWS);
    size_t threads = SOL_MAX(SOL_MIN(builder->threads, blocks / 2), 1);
    RowLoop loop = {rows, task, state, SOL_NEW_ARRAY(builder->arena, SolArena *, threads)};
    for (size_t i = 0; i < threads; i++)
        loop.scratch[i] = sol_arena_create(sol_arena_memory(builder->arena));
    sol_parallel_for(builder->context, threads, blocks, run_block, &loop);
    for (size_t i = 0; i < threads; i++)
        sol_arena_destroy(loop.scratch[i]);
}
