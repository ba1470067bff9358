/* XXH64 of a column of short values, each with its own seed. The library hashes one value a call, and branches on its
 * length; these take the same steps for many values at once, and select where it branches. */
#pragma once

#include "core/value.h"
#include "kernels/dispatch.h"

typedef struct SolXxhashKernels {
    /* Each hashes the rows with `seeds` into `hashes`. Numbers are of 4 or 8 bytes. */
    void (*numbers)(const void *slots, size_t width, size_t rows, const uint64_t *seeds, uint64_t *hashes);
    void (*strings)(const SolString *strings, size_t rows, const uint64_t *seeds, uint64_t *hashes);
} SolXxhashKernels;

SOL_DECLARE_KERNELS(SolXxhashKernels, xxhash)
