/* How one engine matches rows. Gathering, partitioning and spilling them is common to both engines. */
#pragma once

#include "kernels/join/builder.h"
#include "runtime/join/shape.h"
#include "runtime/operator.h"

/* Build rows in memory, and the start of an engine's own table of them. Threads share it. */
typedef struct SolBuildSide {
    const SolJoinShape *shape;
    SolBatch rows;
    bool is_sorted;   /* by the keys, as the probe rows will be */
    uint8_t *matched; /* for each row in the engine's order, if the shape tracks build rows */
    const char *method;
} SolBuildSide;

/* A build side too large for memory is met in pieces, and each probe row's state passes from one to the next. */
typedef struct SolProbePass {
    uint8_t *states; /* NULL if there is one piece */
    bool is_last;
} SolProbePass;

#define SOL_ONLY_PASS ((SolProbePass){NULL, true})

/* Batches have the columns of the shape's sides. A false result is sol_emit's: no more rows are wanted. */
typedef struct SolJoinEngine {
    /* Returns a copy of `side` at the start of the engine's table, with `method` set. */
    const SolBuildSide *(*build)(const SolJoinBuilder *builder, const SolBuildSide *side);
    /* One thread's state for probing the table. */
    void *(*open_prober)(SolOperator *op, SolArena *arena, const SolBuildSide *side);
    bool (*probe)(void *prober, SolWorker *worker, const SolBatch *batch, SolProbePass pass);
    /* After all probing, emits those of up to SOL_BATCH_ROWS build rows that a shape which tracks them wants. */
    bool (*finish)(void *prober, SolWorker *worker, size_t first, size_t count);
} SolJoinEngine;

extern const SolJoinEngine sol_vector_join_engine;

/* Returns whether the row had no flag. Any thread may call this: reading first keeps the cache line shared. */
SOL_INLINE bool sol_flag_build_row(uint8_t *matched, size_t row) {
    if (__atomic_load_n(&matched[row], __ATOMIC_RELAXED))
        return false;
    __atomic_store_n(&matched[row], 1, __ATOMIC_RELAXED);
    return true;
}
