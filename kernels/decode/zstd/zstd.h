/* Zstandard decompression (RFC 8878), for frames as Parquet writers make them. It has kernels of its own because on
 * such files it takes longer than all the rest of most queries. */
#pragma once

#include "core/memory.h"
#include "kernels/decode/bytes.h"

/* Tables and buffers, for one thread. */
typedef struct SolZstd SolZstd;

SolZstd *sol_zstd_create(SolMemory *memory);

/* Both sides have SOL_DECODE_SLACK. Returns false unless `source` is one sound frame of exactly `size` bytes, with no
 * dictionary and no checksum, and this instruction set has the kernels. The library decides about all else. */
bool sol_zstd_decompress(SolZstd *zstd, SolBytes source, uint8_t *target, size_t size);
