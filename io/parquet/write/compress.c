/* Compresses pages. */
#include "io/parquet/write/compress.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

/* The libraries' own defaults, which Spark uses too. */
enum { ZSTD_LEVEL = 3, GZIP_LEVEL = 6 };

struct SolCompressor {
    SolCodec codec;
    void *state;
};

static void free_zstd(void *state) { ZSTD_freeCCtx(state); }
static void free_gzip(void *state) { libdeflate_free_compressor(state); }

SolCompressor *sol_compressor_create(SolArena *arena, SolCodec codec) {
    SolCompressor *compressor = SOL_NEW(arena, SolCompressor);
    compressor->codec = codec;
    if (codec != SOL_CODEC_ZSTD && codec != SOL_CODEC_GZIP)
        return compressor;
    compressor->state = codec == SOL_CODEC_ZSTD ? (void *)ZSTD_createCCtx() : libdeflate_alloc_compressor(GZIP_LEVEL);
    if (!compressor->state)
        sol_raise(SOL_OUT_OF_MEMORY, "There is no memory for a compressor.");
    sol_memory_defer(sol_arena_memory(arena), codec == SOL_CODEC_ZSTD ? free_zstd : free_gzip, compressor->state);
    return compressor;
}

SolCompression sol_codec_compression(SolCodec codec) {
    static const SolCompression compressions[] = {
        [SOL_CODEC_ZSTD] = SOL_COMPRESSION_ZSTD, [SOL_CODEC_SNAPPY] = SOL_COMPRESSION_SNAPPY,
        [SOL_CODEC_GZIP] = SOL_COMPRESSION_GZIP, [SOL_CODEC_LZ4] = SOL_COMPRESSION_LZ4_RAW,
        [SOL_CODEC_NONE] = SOL_COMPRESSION_NONE,
    };
    return compressions[codec];
}

/* Returns 0 on failure. */
static size_t compress_into(SolCompressor *compressor, char *target, size_t capacity, const SolText *page) {
    switch (compressor->codec) {
    case SOL_CODEC_ZSTD: {
        size_t size = ZSTD_compressCCtx(compressor->state, target, capacity, page->data, page->length, ZSTD_LEVEL);
        return ZSTD_isError(size) ? 0 : size;
    }
    case SOL_CODEC_GZIP: return libdeflate_gzip_compress(compressor->state, page->data, page->length, target, capacity);
    case SOL_CODEC_SNAPPY:
        return snappy_compress(page->data, page->length, target, &capacity) == SNAPPY_OK ? capacity : 0;
    default: return (size_t)LZ4_compress_default(page->data, target, (int)page->length, (int)capacity);
    }
}

SolText sol_compress_page(SolCompressor *compressor, SolArena *scratch, const SolText *page) {
    if (page->length > SOL_GIB)
        sol_raise(SOL_LIMIT_EXCEEDED, "One batch of a column holds over 1 GiB. Set `batch_rows` lower to write it.");
    if (compressor->codec == SOL_CODEC_NONE)
        return *page;
    /* Snappy's bound is the loosest of the four. */
    size_t capacity = snappy_max_compressed_length(page->length) + SOL_KIB;
    SolText compressed = {.data = sol_arena_alloc(scratch, capacity)};
    compressed.length = compress_into(compressor, compressed.data, capacity, page);
    if (!compressed.length)
        sol_raise(SOL_OUT_OF_MEMORY, "There is no memory to compress a page of %zu bytes.", page->length);
    return compressed;
}
