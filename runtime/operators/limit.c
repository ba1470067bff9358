/* LIMIT and OFFSET. The rows kept are the first in the input's order, however many threads read it. */
#include "runtime/classes.h"
#include "runtime/collector.h"

typedef struct Progress {
    uint64_t order; /* of the worker's latest rows */
    uint64_t rows;  /* that it has collected, all of that order or less */
} Progress;

typedef struct Limit {
    SolOperator base;
    const long *passed;
    SolCollector *collector;
    SolMutex mutex;
    Progress *progress;
    SolStore *rows;
    uint64_t *chunk_starts;
} Limit;

static void limit_start(SolOperator *op) {
    Limit *limit = (Limit *)op;
    if (!op->plan->limit.count) {
        sol_end(op);
        return;
    }
    limit->passed = sol_column_positions(op->arena, op->plan->output, op->plan->inputs.items[0]->output);
    limit->collector = sol_collector_create(op->context, op->memory, op->threads, sol_plan_types(op->arena, op->plan));
    limit->progress = SOL_NEW_ARRAY(op->arena, Progress, op->threads);
    sol_start_input(op, 0);
}

/* Records the worker's new rows, and returns how many rows are known to come no later than they do. */
static uint64_t count_rows_so_far(Limit *limit, const SolWorker *worker, size_t rows) {
    sol_lock(&limit->mutex);
    limit->progress[worker->index].order = worker->order;
    limit->progress[worker->index].rows += rows;
    uint64_t total = 0;
    for (size_t i = 0; i < limit->base.threads; i++)
        total += limit->progress[i].order <= worker->order ? limit->progress[i].rows : 0;
    sol_unlock(&limit->mutex);
    return total;
}

static void limit_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    Limit *limit = (Limit *)op;
    uint64_t needed = sol_limit_end(&op->plan->limit);
    SolBatch passed = sol_batch_pick(worker->scratch, batch, limit->passed, op->plan->output.count);
    passed.rows = SOL_MIN(passed.rows, needed);
    sol_collector_add(limit->collector, worker, &passed);
    if (count_rows_so_far(limit, worker, passed.rows) >= needed)
        sol_enough(op, worker);
}

static void limit_input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    Limit *limit = (Limit *)op;
    limit->rows = sol_collector_finish(limit->collector);
    size_t chunks = sol_store_chunk_count(limit->rows);
    limit->chunk_starts = SOL_NEW_ARRAY(op->arena, uint64_t, chunks + 1);
    for (size_t i = 0; i < chunks; i++)
        limit->chunk_starts[i + 1] = limit->chunk_starts[i] + sol_store_chunk_rows(limit->rows, i);
    sol_schedule(op, chunks);
}

static void limit_produce(SolOperator *op, SolWorker *worker, size_t chunk) {
    Limit *limit = (Limit *)op;
    SolLimit kept =
        sol_limit_within(&op->plan->limit, limit->chunk_starts[chunk], sol_store_chunk_rows(limit->rows, chunk));
    if (!kept.count)
        return;
    SolBatch all = sol_store_read(limit->rows, chunk, worker->scratch);
    SolBatch part = sol_batch_slice(worker->scratch, &all, kept.offset, kept.count);
    sol_emit(op, worker, &part);
}

const SolOperatorClass sol_limit_class = {.size = sizeof(Limit),
                                          .start = limit_start,
                                          .push = limit_push,
                                          .input_ended = limit_input_ended,
                                          .produce = limit_produce};
