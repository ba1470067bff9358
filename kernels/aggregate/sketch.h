/* A mergeable summary of ordinals that finds the item of any rank to within 1 / `accuracy` of their number. The bound
 * is certain, not probable, and memory grows with the logarithm of the number. */
#pragma once

#include "core/context.h"
#include "kernels/aggregate/buffer.h"

/* Starts zeroed. The buffer has the summary of older items, if there is one, and then the fresh items. */
typedef struct SolSketch {
    SolBufferLink link;
    size_t summary_bytes;
} SolSketch;

/* Grows the buffer, or summarizes the fresh items. Up to 4 * `accuracy` items are never summarized, so rank exactly. */
void sol_sketch_make_room(SolArena *arena, SolSketch *sketch, int64_t accuracy);

SOL_INLINE void sol_sketch_add(SolArena *arena, SolSketch *sketch, int64_t accuracy, int64_t item) {
    const SolStateBuffer *buffer = sol_buffer_of(sketch);
    if (SOL_UNLIKELY(!buffer || buffer->length + sizeof item > buffer->capacity))
        sol_sketch_make_room(arena, sketch, accuracy);
    *(int64_t *)sol_buffer_extend(arena, sketch, sizeof item) = item;
}

void sol_sketch_merge(SolArena *arena, SolSketch *target, const SolSketch *source, int64_t accuracy);
uint64_t sol_sketch_count(const SolSketch *sketch);
/* `rank` is from 1 to the count. The first and the last are exact. */
int64_t sol_sketch_find(const SolContext *context, SolSketch *sketch, uint64_t rank);
