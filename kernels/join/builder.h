/* What building a join's table draws on: memory, and threads that share loops over its rows. */
#pragma once

#include "core/context.h"
#include "core/vector.h"

typedef struct SolJoinBuilder {
    const SolContext *context;
    SolArena *arena; /* the table lives in this and in its scope */
    size_t threads;
} SolJoinBuilder;

/* `scratch` is the thread's own, and is rewound afterwards. `thread` is below the builder's `threads`. */
typedef void SolRowsTask(void *state, SolArena *scratch, size_t first, size_t count, size_t thread);

/* Covers `rows` rows with calls for at most SOL_BATCH_ROWS each, in parallel if they are many. */
void sol_join_for_rows(const SolJoinBuilder *builder, size_t rows, SolRowsTask *task, void *state);

/* Writes `count` rows of `source`, from `first` on, to `places` in `target`. Both are flat, and both or neither have
 * `valid`. */
SOL_INLINE void sol_join_scatter(const SolVector *target, const SolVector *source, size_t first, const uint32_t *places,
                                 size_t count) {
    size_t width = source->type->width;
    sol_scatter(target->data, (const char *)source->data + first * width, places, count, width);
    if (source->valid)
        sol_scatter(target->valid, source->valid + first, places, count, 1);
}

/* An uninitialized array with a spare slot, which sol_free may release before the table dies. */
#define SOL_JOIN_ARRAY(builder, Type, count)                                                                           \
    ((Type *)sol_alloc(sol_arena_memory((builder)->arena), ((size_t)(count) + 1) * sizeof(Type)))
