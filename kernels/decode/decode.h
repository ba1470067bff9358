/* Kernels that decode Parquet pages. They work in whole vectors, so every input may be read, and every output written,
 * up to SOL_DECODE_SLACK bytes past its end. Those that return a bool return false for malformed input. */
#pragma once

#include "core/value.h"
#include "kernels/decode/runs.h"
#include "kernels/dispatch.h"

enum { SOL_DECODE_SLACK = 192 };

#define SOL_DECODE_BUFFER(arena, Type, count)                                                                          \
    ((Type *)sol_arena_alloc(arena, (size_t)(count) * sizeof(Type) + SOL_DECODE_SLACK))

typedef struct SolUnpackKernels {
    /* Fails too if a value is not below `limit`, which is at most 2^31. */
    bool (*hybrid)(SolHybrid *hybrid, uint32_t *values, size_t count, uint32_t limit);
    /* For a width of 1: a byte for each value. */
    bool (*hybrid_bits)(SolHybrid *hybrid, uint8_t *values, size_t count);
    bool (*delta32)(SolDeltas *delta, uint32_t *values, size_t count);
    bool (*delta64)(SolDeltas *delta, uint64_t *values, size_t count);
} SolUnpackKernels;

SOL_DECLARE_KERNELS(SolUnpackKernels, unpack)

typedef struct SolSlotKernels {
    /* The sum of bytes that are 0 or 1. */
    size_t (*count_valid)(const uint8_t *valid, size_t rows);
    /* For each of the ascending `positions` that is valid, writes the number of valid rows before it. Writes every
     * position's validity to `taken_valid`, and returns the number of ranks. */
    size_t (*rank_valid)(const uint8_t *valid, const uint32_t *positions, size_t count, uint32_t *ranks,
                         uint8_t *taken_valid);
    /* Moves dense slots of `width` bytes to the valid rows, and zeroes the others. */
    void (*spread)(void *target, const void *dense, const uint8_t *valid, size_t rows, size_t width);
    /* The same for codes, where the others get `null_code`. */
    void (*spread_codes)(uint32_t *target, const uint32_t *dense, const uint8_t *valid, size_t rows,
                         uint32_t null_code);
    /* BYTE_STREAM_SPLIT: byte k of value i is streams[k * stride + i]. */
    void (*join_streams)(uint8_t *target, const uint8_t *streams, size_t stride, size_t count, size_t width);
    /* Big-endian two's complement numbers of 1 to 16 bytes. Fails if one does not fit. */
    bool (*load_big_endian)(int64_t *target, const uint8_t *source, size_t count, size_t width);
    void (*widen32)(int64_t *target, const int32_t *source, size_t count);
    /* Whether all values lie from `min` to `max`. */
    bool (*all_within)(const int64_t *values, size_t count, int64_t min, int64_t max);
} SolSlotKernels;

SOL_DECLARE_KERNELS(SolSlotKernels, slot)

typedef struct SolTextKernels {
    /* Views of `count` PLAIN byte arrays. If `positions` is not NULL, only the `selected` ones there are written. */
    bool (*plain_strings)(SolBytes *bytes, size_t count, const uint32_t *positions, size_t selected,
                          SolString *strings);
    /* Views of byte arrays that lie end to end. */
    bool (*adjacent_strings)(SolBytes *bytes, const uint32_t *lengths, size_t count, SolString *strings);
    /* DELTA_BYTE_ARRAY: writes, end to end, values that are each a prefix of the one before and then a suffix.
     * `lengths` go in as those of the suffixes, and come out as those of the values. `suffixes` has slack before it
     * too. */
    void (*join_prefixes)(uint8_t *target, const uint8_t *previous, const uint8_t *suffixes, const uint32_t *prefixes,
                          uint32_t *lengths, size_t count);
    bool (*is_ascii)(const uint8_t *bytes, size_t size);
    /* Whether each string is well-formed UTF-8. */
    bool (*are_utf8)(const SolString *strings, size_t count);
} SolTextKernels;

SOL_DECLARE_KERNELS(SolTextKernels, page_text)
