/* One function for each codec. */
#include "io/parquet/codec.h"

#include "kernels/decode/snappy.h"
#include "kernels/decode/zstd/zstd.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

struct SolDecompressor {
    SolMemory *memory;
    SolZstd *own_zstd;
    ZSTD_DCtx *zstd;
    struct libdeflate_decompressor *deflate;
};

static void free_contexts(void *resource) {
    SolDecompressor *decompressor = resource;
    ZSTD_freeDCtx(decompressor->zstd);
    libdeflate_free_decompressor(decompressor->deflate);
}

SolDecompressor *sol_decompressor_create(SolMemory *memory) {
    SolDecompressor *decompressor = sol_alloc_zero(memory, sizeof *decompressor);
    decompressor->memory = memory;
    sol_memory_defer(memory, free_contexts, decompressor);
    return decompressor;
}

uint64_t sol_decompressed_limit(SolCompression compression, size_t size) {
    /* Each factor is the format's longest match or run over the fewest bytes that can spell it. */
    switch (compression) {
    case SOL_COMPRESSION_NONE: return size;
    case SOL_COMPRESSION_SNAPPY: return size * 22;
    case SOL_COMPRESSION_LZ4:
    case SOL_COMPRESSION_LZ4_RAW: return size * 255;
    case SOL_COMPRESSION_GZIP: return size * 1032;
    case SOL_COMPRESSION_ZSTD: return size << 15;
    case SOL_COMPRESSION_BROTLI: return size << 22;
    default: return 0;
    }
}

bool sol_unwrap_literal(SolCompression compression, SolBytes *source, size_t size) {
    enum { SNAPPY_LITERAL_WITH_16_BIT_LENGTH = 61 << 2, TAG_SIZE = 3 };
    SolBytes rest = *source;
    uint64_t declared_size;
    if (compression != SOL_COMPRESSION_SNAPPY || !sol_bytes_varint(&rest, &declared_size) || declared_size != size ||
        sol_bytes_left(&rest) != TAG_SIZE + size ||
        (sol_load32(rest.cursor) & 0xFFFFFF) != ((size - 1) << 8 | SNAPPY_LITERAL_WITH_16_BIT_LENGTH))
        return false;
    source->cursor = rest.cursor + TAG_SIZE;
    return true;
}

static void *require_context(void *context) {
    if (!context)
        sol_raise(SOL_OUT_OF_MEMORY, "There is no memory for a decompression context.");
    return context;
}

static bool decompress_zstd(SolDecompressor *decompressor, SolBytes source, uint8_t *target, size_t size) {
    if (!decompressor->own_zstd)
        decompressor->own_zstd = sol_zstd_create(decompressor->memory);
    if (sol_zstd_decompress(decompressor->own_zstd, source, target, size))
        return true;
    if (!decompressor->zstd)
        decompressor->zstd = require_context(ZSTD_createDCtx());
    return ZSTD_decompressDCtx(decompressor->zstd, target, size, source.cursor, sol_bytes_left(&source)) == size;
}

/* A page may hold several gzip members. */
static bool decompress_gzip(SolDecompressor *decompressor, SolBytes source, uint8_t *target, size_t size) {
    if (!decompressor->deflate)
        decompressor->deflate = require_context(libdeflate_alloc_decompressor());
    for (size_t done = 0; done < size;) {
        size_t consumed;
        size_t produced;
        if (libdeflate_gzip_decompress_ex(decompressor->deflate, source.cursor, sol_bytes_left(&source), target + done,
                                          size - done, &consumed, &produced) != LIBDEFLATE_SUCCESS)
            return false;
        source.cursor += consumed;
        done += produced;
    }
    return true;
}

static bool decompress_snappy(SolBytes source, uint8_t *target, size_t size) {
    if (sol_snappy_kernels()->decompress)
        return sol_snappy_kernels()->decompress(source, target, size);
    size_t produced = size;
    snappy_status status =
        snappy_uncompress((const char *)source.cursor, sol_bytes_left(&source), (char *)target, &produced);
    return status == SNAPPY_OK && produced == size;
}

static bool decompress_lz4_block(const uint8_t *source, size_t source_size, uint8_t *target, size_t size) {
    return LZ4_decompress_safe((const char *)source, (char *)target, (int)source_size, (int)size) == (int)size;
}

/* Hadoop puts two big-endian sizes, decompressed and compressed, before each block. */
static bool decompress_hadoop_lz4(SolBytes source, uint8_t *target, size_t size) {
    while (sol_bytes_left(&source) >= 8) {
        size_t produced = __builtin_bswap32(sol_load32(source.cursor));
        size_t consumed = __builtin_bswap32(sol_load32(source.cursor + 4));
        source.cursor += 8;
        if (produced > size || consumed > sol_bytes_left(&source) ||
            !decompress_lz4_block(source.cursor, consumed, target, produced))
            return false;
        source.cursor += consumed;
        target += produced;
        size -= produced;
    }
    return !size;
}

bool sol_decompress(SolDecompressor *decompressor, SolCompression compression, SolBytes source, uint8_t *target,
                    size_t size) {
    size_t source_size = sol_bytes_left(&source);
    size_t produced = size;
    switch (compression) {
    case SOL_COMPRESSION_ZSTD: return decompress_zstd(decompressor, source, target, size);
    case SOL_COMPRESSION_GZIP: return decompress_gzip(decompressor, source, target, size);
    case SOL_COMPRESSION_SNAPPY: return decompress_snappy(source, target, size);
    case SOL_COMPRESSION_BROTLI:
        return BrotliDecoderDecompress(source_size, source.cursor, &produced, target) ==
                   BROTLI_DECODER_RESULT_SUCCESS &&
               produced == size;
    case SOL_COMPRESSION_LZ4:
        return decompress_hadoop_lz4(source, target, size) ||
               decompress_lz4_block(source.cursor, source_size, target, size);
    case SOL_COMPRESSION_LZ4_RAW: return decompress_lz4_block(source.cursor, source_size, target, size);
    default: return false;
    }
}
