/* Hashes for grouping, joining and partitioning. A hash depends on the value alone: not on the instruction set,
 * the vector's form or the integer's width. Values that compare equal (NaNs; 0.0 and -0.0) hash alike.
 *
 * Each value becomes a 64-bit word, and words are folded in by SOL_HASH_MIX, starting from SOL_HASH_SEED. */
#pragma once

#include "core/vector.h"

#define SOL_HASH_SEED 0x9E3779B97F4A7C15U

/* Mixes a uint64_t variable, or a vector of them, in place. It is one to one. */
#define SOL_HASH_MIX(bits)                                                                                             \
    do {                                                                                                               \
        (bits) ^= (bits) >> 32;                                                                                        \
        (bits) *= 0xD6E8FEB86659FD93U;                                                                                 \
        (bits) ^= (bits) >> 32;                                                                                        \
        (bits) *= 0xD6E8FEB86659FD93U;                                                                                 \
        (bits) ^= (bits) >> 32;                                                                                        \
    } while (0)

/* Folds one more word into a hash. */
SOL_INLINE uint64_t sol_hash_combine(uint64_t hash, uint64_t word) {
    hash += word;
    SOL_HASH_MIX(hash);
    return hash;
}

/* The hash of a row of one integer. No two integers share one. */
SOL_INLINE uint64_t sol_hash_integer(int64_t value) { return sol_hash_combine(SOL_HASH_SEED, (uint64_t)value); }

/* Hashes `rows` rows of `column_count` vectors, in any form, into `hashes`. All 64 bits are well mixed. */
void sol_hash_columns(SolArena *scratch, const SolVector *columns, size_t column_count, size_t rows, uint64_t *hashes);

/* The same hash for one row. */
uint64_t sol_hash_row(const SolType *const *types, const SolValue *values, size_t count);
uint64_t sol_hash_bytes(const void *bytes, size_t length);
