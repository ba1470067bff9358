/* The writer's vector loops. A word is a value of up to 64 bits: an integer sign-extended, or a float's bits. */
#pragma once

#include "kernels/dispatch.h"

typedef struct SolWordRange {
    int64_t min, max;
} SolWordRange;

enum { SOL_MAX_PACKED_WIDTH = 56, SOL_PACK_BLOCK = 512, SOL_PACK_SLACK = 8, SOL_WORDS_SLACK = 8 };

typedef struct SolWriterKernels {
    /* Widens slots of `width` bytes, leaves out NULLs if `valid` is given, and returns the number of words.
     * May write SOL_WORDS_SLACK more. */
    size_t (*widen)(int64_t *words, const void *slots, size_t width, const uint8_t *valid, size_t count);
    /* For at least one word. With `float_width` 4 or 8 they are floats, and a NaN is at one of the ends. */
    SolWordRange (*range)(const int64_t *words, size_t count, size_t float_width);
    /* Writes words[i + 1] - words[i] for `count` values of i, less the least of those, which it returns. */
    int64_t (*deltas)(uint64_t *deltas, const int64_t *words, size_t count);
    /* The OR of the values. */
    uint64_t (*bits_used)(const uint64_t *values, size_t count);
    /* Pack a multiple of 8 values, low bits first, and may write SOL_PACK_SLACK more bytes. `pack64` takes at most
     * SOL_PACK_BLOCK, and ruins them. */
    void (*pack32)(uint8_t *target, const uint32_t *values, size_t count, unsigned width);
    void (*pack64)(uint8_t *target, uint64_t *values, size_t count, unsigned width);
    /* Returns the first index from `start` on, in steps of 8, at which `length` values are equal; or `count`. */
    size_t (*find_run)(const uint32_t *values, size_t start, size_t count, size_t length);
} SolWriterKernels;

SOL_DECLARE_KERNELS(SolWriterKernels, writer)
