/* The copies of LZ decoders. They move whole blocks, so they read and write up to a block too much. */
#pragma once

#include "core/base.h"

enum { SOL_COPY_BLOCK = 32, SOL_MAX_COPY_BLOCK = 64 };

/* `size` is a constant. All of it is read before any is written. */
SOL_INLINE void sol_copy_block(uint8_t *target, const uint8_t *source, size_t size) {
    typedef uint8_t Block __attribute__((vector_size(SOL_COPY_BLOCK)));
    Block blocks[SOL_MAX_COPY_BLOCK / SOL_COPY_BLOCK];
    memcpy(blocks, source, size);
    memcpy(target, blocks, size);
}

/* Right if the first `length` bytes of the two sides do not overlap. */
SOL_INLINE void sol_copy_loosely(uint8_t *target, const uint8_t *source, size_t length) {
    size_t done = 0;
    do {
        sol_copy_block(target + done, source + done, SOL_COPY_BLOCK);
        done += SOL_COPY_BLOCK;
    } while (done < length);
}

/* A copy from earlier output, which repeats if it runs into its own. Each step doubles what the next can read. */
SOL_INLINE void sol_copy_repeating(uint8_t *target, const uint8_t *source, size_t length) {
    const uint8_t *end = target + length;
    do {
        size_t step = (size_t)SOL_MIN(target - source, end - target);
        sol_copy_loosely(target, source, step);
        target += step;
    } while (target < end);
}
