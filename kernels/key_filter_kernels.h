/* The vector loops behind kernels/key_filter.h. */
#pragma once

#include "kernels/dispatch.h"

/* A Bloom filter's key sets four bits of one word. These work on a hash or on a vector of them. */
#define SOL_BLOOM_WORD(hash, shift) ((hash) >> (shift))
#define SOL_BLOOM_BITS(one, hash)                                                                                      \
    ((one) << ((hash)&63) | (one) << ((hash) >> 6 & 63) | (one) << ((hash) >> 12 & 63) | (one) << ((hash) >> 18 & 63))

/* Both write the positions of the rows that pass, and return their number. They may read a vector past the end. */
typedef struct SolKeyFilterKernels {
    /* Bit `limit` exists and is clear. With no bitmap, every offset below `limit` passes. */
    size_t (*select_bitmap)(const uint64_t *bitmap, uint64_t limit, const uint64_t *offsets, size_t rows,
                            uint32_t *positions);
    size_t (*select_bloom)(const uint64_t *words, unsigned shift, const uint64_t *hashes, size_t rows,
                           uint32_t *positions);
} SolKeyFilterKernels;

SOL_DECLARE_KERNELS(SolKeyFilterKernels, key_filter)
