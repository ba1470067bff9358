/* The vector loops of aggregation. */
#pragma once

#include "core/type.h"
#include "kernels/dispatch.h"

typedef struct SolWordRange {
    int64_t min, max; /* `min` is above `max` if there is no value */
} SolWordRange;

/* Where a number lies in a packed word: it is `base + word / multiplier % size`. A `size` of 0 is 2^64. Either
 * `size` and `multiplier` are powers of two, or the low half of the word is below 2^31 and holds the digit. */
typedef struct SolDigit {
    int64_t base;
    uint64_t size;
    uint64_t multiplier;
} SolDigit;

/* The reducing loops take this many groups in one pass. */
enum { SOL_GROUPS_PER_PASS = 4 };

typedef struct SolAggregateLoops {
    /* Slots of up to 8 bytes, through `codes` unless that is NULL, sign-extended. */
    void (*widen)(const void *slots, size_t width, const uint32_t *codes, size_t rows, int64_t *words);
    /* Likewise for 16 bytes. Returns false if a row that is valid does not fit. */
    bool (*narrow_wide)(const SolInt128 *slots, const uint32_t *codes, const uint8_t *valid, size_t rows,
                        int64_t *words);
    /* Words to slots of any width. */
    void (*resize)(const int64_t *words, size_t rows, size_t width, void *slots);
    /* `valid` may be NULL, here and below. */
    SolWordRange (*range)(const int64_t *words, const uint8_t *valid, size_t rows);

    /* Adds each valid value's digit to `packed`. Returns false if one lies outside the digit. */
    bool (*pack)(const int64_t *words, const uint8_t *valid, size_t rows, SolDigit digit, uint64_t *packed);
    /* Adds `multiplier` for each NULL. */
    void (*pack_nulls)(const uint8_t *valid, size_t rows, uint64_t multiplier, uint64_t *packed);
    /* Reads a digit from words that lie `stride` words apart. */
    void (*unpack)(const uint64_t *packed, size_t stride, size_t rows, SolDigit digit, int64_t *words);
    /* `(word >> shift & mask) - first`, likewise. */
    void (*index)(const uint64_t *packed, size_t stride, size_t rows, unsigned shift, uint32_t mask, uint32_t first,
                  uint32_t *indexes);
    /* `hash >> shift & mask`, for the hash of the first `width` of each `stride` words. Upper bits are mixed best. */
    void (*hash_bits)(const uint64_t *packed, size_t stride, size_t width, size_t rows, unsigned shift, uint32_t mask,
                      uint32_t *bits);
    /* 1 for each cell of `width` words that is not all zeros, or that `present`, which may be NULL, has. */
    void (*find_occupied)(const uint64_t *cells, size_t width, const uint8_t *present, size_t count, uint8_t *occupied);

    /* A bit for each of the groups, which must be below 64. */
    uint64_t (*group_set)(const uint32_t *groups, size_t rows);
    size_t (*count_group)(const uint32_t *groups, size_t rows, uint32_t group);
    /* How many of the bytes, which are 0 or 1, are set. */
    size_t (*count_set)(const uint8_t *mask, size_t rows);
    /* These two take slots of 4 or 8 bytes: integers; and any numbers, of which floats count as order_floats says. */
    SolInt128 (*sum)(const void *slots, size_t width, size_t rows);
    SolWordRange (*slot_range)(const void *slots, SolLayout layout, size_t rows);
    double (*sum_doubles)(const double *values, size_t rows);
    /* The sums of SOL_GROUPS_PER_PASS groups of one batch. Returns false if the values are too large for that. */
    bool (*sum_groups)(const int64_t *values, const uint32_t *groups, size_t rows, const uint32_t *wanted,
                       int64_t *sums);
    void (*sum_double_groups)(const double *values, const uint32_t *groups, size_t rows, const uint32_t *wanted,
                              double *sums);
    /* The greatest `value ^ flip` in a group. */
    uint64_t (*max_in_group)(const int64_t *values, const uint32_t *groups, size_t rows, uint32_t group, uint64_t flip);
    /* Integers that compare as the floats or doubles with these bits do in Spark. */
    void (*order_floats)(const int64_t *words, size_t width, size_t rows, int64_t *ordered);
    /* sol_register_mark of each hash. */
    void (*mark_registers)(const uint64_t *hashes, size_t rows, unsigned index_bits, uint32_t *marks);
} SolAggregateLoops;

SOL_DECLARE_KERNELS(SolAggregateLoops, aggregate_loops)

/* What a hash tells HyperLogLog: a register, in the upper 24 bits, and the rank that it must reach. */
SOL_INLINE uint32_t sol_register_mark(uint64_t hash, unsigned index_bits) {
    uint64_t rank = (uint64_t)__builtin_clzll(hash << index_bits | (uint64_t)1 << (index_bits - 1)) + 1;
    return (uint32_t)(hash >> (64 - index_bits) << 8 | rank);
}

/* Maps the bits of a double that is no negative NaN to an integer of the same order, and back. */
SOL_INLINE int64_t sol_order_bits(int64_t bits) { return bits ^ (int64_t)((uint64_t)(bits >> 63) >> 1); }

SOL_INLINE int64_t sol_double_bits(double value) { return (int64_t)sol_load64(&value); }

SOL_INLINE double sol_bits_double(int64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
