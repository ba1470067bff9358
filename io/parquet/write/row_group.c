/* Encodes row groups, a column at a time. Seeing a whole chunk first lets one encoding be chosen for all its pages. */
#include "io/parquet/write/row_group.h"

#include "io/parquet/write/compress.h"
#include "io/parquet/write/encodings.h"
#include "io/parquet/write/statistics.h"
#include "kernels/decode/decode.h"

#include <libdeflate.h>

struct SolRowGroupEncoder {
    const SolContext *context;
    const SolFileLayout *layout;
    SolArena *arena, *scratch;
    SolCompressor *compressor;
    SolText output, page;
};

typedef struct Chunk {
    const SolLeafLayout *leaf;
    SolShreddedColumn column;
    SolChunkDictionary dictionary;
    SolWrittenChunk *written;
} Chunk;

SolRowGroupEncoder *sol_row_group_encoder_create(const SolContext *context, SolArena *arena,
                                                 const SolFileLayout *layout) {
    SolRowGroupEncoder *encoder = SOL_NEW(arena, SolRowGroupEncoder);
    *encoder = (SolRowGroupEncoder){.context = context,
                                    .layout = layout,
                                    .arena = arena,
                                    .scratch = sol_arena_create(sol_arena_memory(arena)),
                                    .compressor = sol_compressor_create(arena, context->settings.parquet_codec),
                                    .output.arena = arena,
                                    .page.arena = arena};
    return encoder;
}

static SolEncoding choose_encoding(SolArena *scratch, Chunk *chunk) {
    const SolLeafLayout *leaf = chunk->leaf;
    const void *values = chunk->column.values;
    size_t count = chunk->column.end.values;
    SolEncoding fallback = SOL_ENCODING_PLAIN;
    if (!count)
        return fallback;
    if (leaf->physical == SOL_PHYSICAL_BYTE_ARRAY) {
        chunk->dictionary = sol_code_strings(scratch, values, count);
        fallback = SOL_ENCODING_DELTA_LENGTH_BYTE_ARRAY;
    } else if (sol_type_is_floating(leaf->type)) {
        chunk->dictionary = sol_code_words(scratch, values, count, NULL);
    } else if (leaf->physical == SOL_PHYSICAL_INT32 || leaf->physical == SOL_PHYSICAL_INT64) {
        SolWordRange range = sol_writer_kernels()->range(values, count, 0);
        chunk->dictionary = sol_code_words(scratch, values, count, &range);
        unsigned span_bits = sol_bit_width((uint64_t)range.max - (uint64_t)range.min);
        if (span_bits < SOL_MIN(8 * leaf->stored_width - 1, (size_t)SOL_MAX_PACKED_WIDTH))
            fallback = SOL_ENCODING_DELTA_BINARY_PACKED;
    }
    return chunk->dictionary.codes ? SOL_ENCODING_RLE_DICTIONARY : fallback;
}

/* Readers refuse text that is not UTF-8, so writing it would lose the column. The page ends with the strings, each
 * after `gap` bytes, and they are checked there because the kernels read past their end. */
static void check_text(SolRowGroupEncoder *encoder, const SolLeafLayout *leaf, const SolString *strings, size_t count,
                       size_t gap) {
    if (leaf->type->id != SOL_STRING)
        return;
    size_t size = sol_string_bytes(strings, count) + count * gap;
    const char *next = sol_text_reserve(&encoder->page, SOL_DECODE_SLACK) - size;
    if (sol_page_text_kernels()->is_ascii((const uint8_t *)next, size))
        return;
    SolString *copies = SOL_DECODE_BUFFER(encoder->scratch, SolString, count);
    for (size_t i = 0; i < count; next += gap + strings[i++].length)
        copies[i] = sol_string(next + gap, strings[i].length);
    if (!sol_page_text_kernels()->are_utf8(copies, count))
        sol_raise("INVALID_UTF8_STRING", "A string in `%s` is not UTF-8. Cast it to BINARY, or use make_valid_utf8.",
                  leaf->path.items[0]);
}

static void encode_plain(SolRowGroupEncoder *encoder, const SolLeafLayout *leaf, const void *values, size_t count) {
    if (leaf->physical == SOL_PHYSICAL_BOOLEAN) {
        sol_encode_plain_booleans(&encoder->page, encoder->scratch, values, count);
    } else if (leaf->physical == SOL_PHYSICAL_BYTE_ARRAY) {
        sol_encode_plain_strings(&encoder->page, values, count);
        check_text(encoder, leaf, values, count, sizeof(uint32_t));
    } else if (leaf->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY) {
        sol_encode_plain_decimals(&encoder->page, values, count, leaf->stored_width);
    } else {
        sol_encode_plain_words(&encoder->page, values, count, leaf->stored_width);
    }
}

static void encode_values(SolRowGroupEncoder *encoder, const Chunk *chunk, SolEncoding encoding, size_t start,
                          size_t count) {
    const void *values =
        (const char *)chunk->column.values + start * SOL_MAX(chunk->leaf->type->width, sizeof(int64_t));
    if (encoding == SOL_ENCODING_RLE_DICTIONARY) {
        unsigned width = sol_bit_width((chunk->dictionary.count - 1) | 1);
        sol_text_putc(&encoder->page, (char)width);
        sol_encode_hybrid(&encoder->page, chunk->dictionary.codes + start, count, width);
    } else if (encoding == SOL_ENCODING_DELTA_BINARY_PACKED) {
        sol_encode_delta(&encoder->page, values, count);
    } else if (encoding == SOL_ENCODING_DELTA_LENGTH_BYTE_ARRAY) {
        sol_encode_delta_lengths(&encoder->page, encoder->scratch, values, count);
        check_text(encoder, chunk->leaf, values, count, 0);
    } else {
        encode_plain(encoder, chunk->leaf, values, count);
    }
}

/* Moves the page's bytes, compressed and after their header, to the output. */
static void finish_page(SolRowGroupEncoder *encoder, SolWrittenChunk *written, SolPageType type, SolEncoding encoding,
                        size_t count) {
    SolText stored = sol_compress_page(encoder->compressor, encoder->scratch, &encoder->page);
    size_t start = encoder->output.length;
    SolThriftWriter header = {.bytes = &encoder->output};
    sol_thrift_put_i32(&header, 1, type);
    sol_thrift_put_i32(&header, 2, (int64_t)encoder->page.length);
    sol_thrift_put_i32(&header, 3, (int64_t)stored.length);
    sol_thrift_put_i32(&header, 4, (int32_t)libdeflate_crc32(0, stored.data, stored.length));
    SolThriftWriter details = sol_thrift_put_struct(&header, type == SOL_PAGE_DATA ? 5 : 7);
    sol_thrift_put_i32(&details, 1, (int64_t)count);
    sol_thrift_put_i32(&details, 2, encoding);
    if (type == SOL_PAGE_DATA) {
        sol_thrift_put_i32(&details, 3, SOL_ENCODING_RLE);
        sol_thrift_put_i32(&details, 4, SOL_ENCODING_RLE);
    }
    sol_thrift_put_end(&details);
    sol_thrift_put_end(&header);
    written->uncompressed_size += encoder->output.length - start + encoder->page.length;
    sol_text_append(&encoder->output, stored.data, stored.length);
    encoder->page.length = 0;
}

static SolWrittenPage write_data_page(SolRowGroupEncoder *encoder, const Chunk *chunk, SolPageEnd start,
                                      SolPageEnd end) {
    const SolShreddedColumn *column = &chunk->column;
    const SolLeafLayout *leaf = chunk->leaf;
    size_t levels = end.levels - start.levels;
    SolWrittenPage page = {
        .offset = encoder->output.length, .first_row = start.rows, .nulls = levels - (end.values - start.values)};
    page.bounds = sol_page_bounds(encoder->arena, leaf, column->values, &chunk->dictionary, start.values, end.values);
    if (leaf->max_repetition)
        sol_encode_levels(&encoder->page, encoder->scratch, column->repetitions + start.levels, levels,
                          leaf->max_repetition);
    sol_encode_levels(&encoder->page, encoder->scratch, page.nulls ? column->definitions + start.levels : NULL, levels,
                      leaf->max_definition);
    encode_values(encoder, chunk, chunk->written->encoding, start.values, end.values - start.values);
    finish_page(encoder, chunk->written, SOL_PAGE_DATA, chunk->written->encoding, levels);
    page.size = encoder->output.length - page.offset;
    return page;
}

static void write_chunk(SolRowGroupEncoder *encoder, const SolLeafLayout *leaf, SolBatchList batches,
                        SolWrittenChunk *written) {
    sol_arena_reset(encoder->scratch);
    Chunk chunk = {.leaf = leaf, .column = sol_shred(encoder->scratch, leaf, batches), .written = written};
    *written = (SolWrittenChunk){.offset = encoder->output.length,
                                 .levels = chunk.column.end.levels,
                                 .nulls = chunk.column.end.levels - chunk.column.end.values,
                                 .encoding = choose_encoding(encoder->scratch, &chunk),
                                 .bounds.only_nulls = true,
                                 .pages = SOL_BUFFER(encoder->arena, SolWrittenPage, chunk.column.pages.count),
                                 .page_count = chunk.column.pages.count};
    if (chunk.dictionary.codes) {
        encode_plain(encoder, leaf, chunk.dictionary.entries, chunk.dictionary.count);
        finish_page(encoder, written, SOL_PAGE_DICTIONARY, SOL_ENCODING_PLAIN, chunk.dictionary.count);
    }
    SolArenaMark mark = sol_arena_mark(encoder->scratch);
    for (size_t i = 0; i < written->page_count; i++) {
        sol_check_interrupt(encoder->context);
        const SolPageEnd *ends = chunk.column.pages.items;
        written->pages[i] = write_data_page(encoder, &chunk, i ? ends[i - 1] : (SolPageEnd){0}, ends[i]);
        sol_bounds_merge(leaf->type, &written->bounds, &written->pages[i].bounds);
        sol_arena_rewind(encoder->scratch, mark);
    }
    written->size = encoder->output.length - written->offset;
}

SolWrittenRowGroup sol_row_group_encode(SolRowGroupEncoder *encoder, SolBatchList batches, const char **bytes) {
    const SolFileLayout *layout = encoder->layout;
    SolWrittenRowGroup group = {.chunks = SOL_BUFFER(encoder->arena, SolWrittenChunk, layout->leaves.count)};
    SOL_EACH (batch, batches)
        group.rows += batch->rows;
    encoder->output.length = 0;
    for (size_t i = 0; i < layout->leaves.count; i++)
        write_chunk(encoder, &layout->leaves.items[i], batches, &group.chunks[i]);
    group.size = encoder->output.length;
    *bytes = encoder->output.data;
    return group;
}
