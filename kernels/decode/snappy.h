/* Snappy decompression. It has a kernel of its own because on Snappy files it takes longer than the rest of most
 * queries, and the library's decoder is bound by the latency of finding each element from the one before. */
#pragma once

#include "kernels/decode/decode.h"

typedef struct SolSnappyKernels {
    /* Returns false unless `source` decompresses to exactly `size` bytes. Both sides have SOL_DECODE_SLACK.
     * NULL on instruction sets that are left to the library. */
    bool (*decompress)(SolBytes source, uint8_t *target, size_t size);
} SolSnappyKernels;

SOL_DECLARE_KERNELS(SolSnappyKernels, snappy)
