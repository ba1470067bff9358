/* The vector loops behind kernels/key_filter.h. */
#pragma once

#include "kernels/join/loops.h"

/* A Bloom filter's key sets four bits of one word. These work on a hash or on a vector of them. */
#define SOL_BLOOM_WORD(hash, shift) ((hash) >> (shift))
#define SOL_BLOOM_BITS(one, hash)                                                                                      \
    ((one) << ((hash)&63) | (one) << ((hash) >> 6 & 63) | (one) << ((hash) >> 12 & 63) | (one) << ((hash) >> 18 & 63))

/* The two tests write the positions of the rows that pass, and return their number. They may read a vector past the
 * end of an array in `scratch`, where their input lies too. */
typedef struct SolKeyFilterKernels {
    /* Each integer's offset in `range`; the size of the range for a NULL or one outside it. */
    void (*offsets)(uint32_t *offsets, const SolVector *keys, size_t rows, SolKeyRange range);
    /* Bit `limit` exists and is clear. With no bitmap, every offset below `limit` passes. */
    size_t (*select_bitmap)(const uint32_t *bitmap, uint32_t limit, SolArena *scratch, const uint32_t *offsets,
                            size_t rows, uint32_t *positions);
    size_t (*select_bloom)(const uint64_t *words, unsigned shift, SolArena *scratch, const uint64_t *hashes,
                           size_t rows, uint32_t *positions);
} SolKeyFilterKernels;

SOL_DECLARE_KERNELS(SolKeyFilterKernels, key_filter)
