/* Page decompression. For one thread, since it keeps the codecs' contexts. */
#pragma once

#include "core/memory.h"
#include "io/parquet/format.h"
#include "kernels/decode/bytes.h"

typedef struct SolDecompressor SolDecompressor;

SolDecompressor *sol_decompressor_create(SolMemory *memory);

/* The most that `size` bytes can decompress to, or 0 if the codec is not supported. */
uint64_t sol_decompressed_limit(SolCompression compression, size_t size);

/* If `source` is just its `size` bytes behind a header, as what would not compress is, moves past that header. */
bool sol_unwrap_literal(SolCompression compression, SolBytes *source, size_t size);

/* Returns false unless `source` decompresses to exactly `size` bytes. Both sides have SOL_DECODE_SLACK. */
bool sol_decompress(SolDecompressor *decompressor, SolCompression compression, SolBytes source, uint8_t *target,
                    size_t size);
