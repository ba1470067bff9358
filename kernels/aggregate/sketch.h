/* A mergeable summary of ordinals that finds the item of any rank to within 1 / `accuracy` of their number. The bound
 * is certain, not probable, and memory grows with the logarithm of the number. */
#pragma once

#include "kernels/aggregate/buffer.h"

/* Starts zeroed. The buffer has the summary of older items, if there is one, and then the fresh items. */
typedef struct SolSketch {
    SolBufferLink link;
    size_t summary_bytes;
} SolSketch;

/* The bytes of fresh items at which they are summarized. Fewer items than that are ranked exactly. */
SOL_INLINE size_t sol_sketch_fresh_limit(int64_t accuracy) {
    return (size_t)SOL_MAX(8 * accuracy, 1024) * sizeof(int64_t);
}

void sol_sketch_summarize(SolArena *arena, SolSketch *sketch, int64_t accuracy);

SOL_INLINE void sol_sketch_add(SolArena *arena, SolSketch *sketch, int64_t accuracy, int64_t item) {
    *(int64_t *)sol_buffer_extend(arena, sketch, sizeof item) = item;
    if (SOL_UNLIKELY(sol_buffer_length(sketch) - sketch->summary_bytes >= sol_sketch_fresh_limit(accuracy)))
        sol_sketch_summarize(arena, sketch, accuracy);
}

void sol_sketch_merge(SolArena *arena, SolSketch *target, const SolSketch *source, int64_t accuracy);
uint64_t sol_sketch_count(const SolSketch *sketch);
/* `rank` is from 1 to the count. The first and the last are exact. */
int64_t sol_sketch_find(SolSketch *sketch, uint64_t rank);
