/* What follows a file's row groups. The numbers are the field ids of parquet.thrift. */
#include "io/parquet/write/trailer.h"

#include "io/parquet/footer.h"
#include "io/parquet/write/compress.h"
#include "io/parquet/write/statistics.h"

enum { FORMAT_VERSION = 2, UNORDERED = 0, TYPE_DEFINED_ORDER = 1 };

typedef struct Extent {
    size_t offset, size;
} Extent;

/* A chunk, with where its parts lie in the file. */
typedef struct Placed {
    const SolLeafLayout *leaf;
    const SolWrittenChunk *chunk;
    size_t group_offset;
    Extent column_index, offset_index;
} Placed;

static void put_page_bounds(SolThriftWriter *index, int id, const Placed *placed, bool is_max) {
    sol_thrift_put_list(index, id, SOL_THRIFT_BINARY, placed->chunk->page_count);
    for (size_t i = 0; i < placed->chunk->page_count; i++) {
        const SolBounds *bounds = &placed->chunk->pages[i].bounds;
        if (bounds->only_nulls)
            sol_thrift_put_text(index, SOL_THRIFT_ELEMENT, "");
        else
            sol_thrift_put_bound(index, SOL_THRIFT_ELEMENT, placed->leaf, is_max ? &bounds->max : &bounds->min);
    }
}

static void put_column_index(SolText *bytes, const Placed *placed) {
    const SolWrittenChunk *chunk = placed->chunk;
    if (!chunk->bounds.has_min && !chunk->bounds.only_nulls)
        return;
    SolThriftWriter index = {.bytes = bytes};
    sol_thrift_put_list(&index, 1, SOL_THRIFT_TRUE, chunk->page_count);
    for (size_t i = 0; i < chunk->page_count; i++)
        sol_thrift_put_bool(&index, SOL_THRIFT_ELEMENT, chunk->pages[i].bounds.only_nulls);
    put_page_bounds(&index, 2, placed, false);
    put_page_bounds(&index, 3, placed, true);
    sol_thrift_put_i32(&index, 4, UNORDERED);
    sol_thrift_put_list(&index, 5, SOL_THRIFT_I64, chunk->page_count);
    for (size_t i = 0; i < chunk->page_count; i++)
        sol_thrift_put_i64(&index, SOL_THRIFT_ELEMENT, (int64_t)chunk->pages[i].nulls);
    sol_thrift_put_end(&index);
}

static void put_offset_index(SolText *bytes, const Placed *placed) {
    SolThriftWriter index = {.bytes = bytes};
    sol_thrift_put_list(&index, 1, SOL_THRIFT_STRUCT, placed->chunk->page_count);
    for (size_t i = 0; i < placed->chunk->page_count; i++) {
        const SolWrittenPage *page = &placed->chunk->pages[i];
        SolThriftWriter location = sol_thrift_put_struct(&index, SOL_THRIFT_ELEMENT);
        sol_thrift_put_i64(&location, 1, (int64_t)(placed->group_offset + page->offset));
        sol_thrift_put_i32(&location, 2, (int64_t)page->size);
        sol_thrift_put_i64(&location, 3, (int64_t)page->first_row);
        sol_thrift_put_end(&location);
    }
    sol_thrift_put_end(&index);
}

static void put_statistics(SolThriftWriter *metadata, const SolLeafLayout *leaf, const SolWrittenChunk *chunk) {
    SolThriftWriter statistics = sol_thrift_put_struct(metadata, 12);
    sol_thrift_put_i64(&statistics, 3, (int64_t)chunk->nulls);
    if (chunk->bounds.has_min && !chunk->bounds.only_nulls) {
        bool is_string = leaf->physical == SOL_PHYSICAL_BYTE_ARRAY;
        sol_thrift_put_bound(&statistics, 5, leaf, &chunk->bounds.max);
        sol_thrift_put_bound(&statistics, 6, leaf, &chunk->bounds.min);
        sol_thrift_put_bool(&statistics, 7, !is_string || chunk->bounds.max.string.length <= SOL_EXACT_BOUND_BYTES);
        sol_thrift_put_bool(&statistics, 8, !is_string || chunk->bounds.min.string.length <= SOL_EXACT_BOUND_BYTES);
    }
    sol_thrift_put_end(&statistics);
}

static void put_page_count(SolThriftWriter *metadata, SolPageType type, SolEncoding encoding, size_t count) {
    SolThriftWriter entry = sol_thrift_put_struct(metadata, SOL_THRIFT_ELEMENT);
    sol_thrift_put_i32(&entry, 1, type);
    sol_thrift_put_i32(&entry, 2, encoding);
    sol_thrift_put_i32(&entry, 3, (int64_t)count);
    sol_thrift_put_end(&entry);
}

static void put_chunk_metadata(SolThriftWriter *column, const Placed *placed, SolCodec codec) {
    const SolWrittenChunk *chunk = placed->chunk;
    bool has_dictionary = chunk->encoding == SOL_ENCODING_RLE_DICTIONARY;
    SolThriftWriter metadata = sol_thrift_put_struct(column, 3);
    sol_thrift_put_i32(&metadata, 1, placed->leaf->physical);
    sol_thrift_put_list(&metadata, 2, SOL_THRIFT_I32, 2 + has_dictionary);
    sol_thrift_put_i32(&metadata, SOL_THRIFT_ELEMENT, SOL_ENCODING_RLE);
    sol_thrift_put_i32(&metadata, SOL_THRIFT_ELEMENT, chunk->encoding);
    if (has_dictionary)
        sol_thrift_put_i32(&metadata, SOL_THRIFT_ELEMENT, SOL_ENCODING_PLAIN);
    SolNameList path = placed->leaf->path;
    sol_thrift_put_list(&metadata, 3, SOL_THRIFT_BINARY, path.count);
    SOL_EACH (name, path)
        sol_thrift_put_text(&metadata, SOL_THRIFT_ELEMENT, *name);
    sol_thrift_put_i32(&metadata, 4, sol_codec_compression(codec));
    sol_thrift_put_i64(&metadata, 5, (int64_t)chunk->levels);
    sol_thrift_put_i64(&metadata, 6, (int64_t)chunk->uncompressed_size);
    sol_thrift_put_i64(&metadata, 7, (int64_t)chunk->size);
    sol_thrift_put_i64(&metadata, 9, (int64_t)(placed->group_offset + chunk->pages[0].offset));
    if (has_dictionary)
        sol_thrift_put_i64(&metadata, 11, (int64_t)(placed->group_offset + chunk->offset));
    put_statistics(&metadata, placed->leaf, chunk);
    sol_thrift_put_list(&metadata, 13, SOL_THRIFT_STRUCT, 1 + has_dictionary);
    if (has_dictionary)
        put_page_count(&metadata, SOL_PAGE_DICTIONARY, SOL_ENCODING_PLAIN, 1);
    put_page_count(&metadata, SOL_PAGE_DATA, chunk->encoding, chunk->page_count);
    sol_thrift_put_end(&metadata);
}

static void put_extent(SolThriftWriter *column, int id, Extent extent) {
    if (!extent.size)
        return;
    sol_thrift_put_i64(column, id, (int64_t)extent.offset);
    sol_thrift_put_i32(column, id + 1, (int64_t)extent.size);
}

static void put_row_group(SolThriftWriter *footer, const SolWrittenRowGroup *group, const Placed *chunks, size_t count,
                          SolCodec codec) {
    SolThriftWriter row_group = sol_thrift_put_struct(footer, SOL_THRIFT_ELEMENT);
    size_t uncompressed_size = 0;
    sol_thrift_put_list(&row_group, 1, SOL_THRIFT_STRUCT, count);
    for (size_t i = 0; i < count; i++) {
        SolThriftWriter column = sol_thrift_put_struct(&row_group, SOL_THRIFT_ELEMENT);
        sol_thrift_put_i64(&column, 2, 0);
        put_chunk_metadata(&column, &chunks[i], codec);
        put_extent(&column, 4, chunks[i].offset_index);
        put_extent(&column, 6, chunks[i].column_index);
        sol_thrift_put_end(&column);
        uncompressed_size += chunks[i].chunk->uncompressed_size;
    }
    sol_thrift_put_i64(&row_group, 2, (int64_t)uncompressed_size);
    sol_thrift_put_i64(&row_group, 3, (int64_t)group->rows);
    sol_thrift_put_i64(&row_group, 5, (int64_t)group->offset);
    sol_thrift_put_i64(&row_group, 6, (int64_t)group->size);
    sol_thrift_put_end(&row_group);
}

static Extent put_index(SolText *bytes, size_t offset, void (*put)(SolText *, const Placed *), const Placed *placed) {
    size_t start = bytes->length;
    put(bytes, placed);
    return (Extent){offset + start, bytes->length - start};
}

SolText sol_parquet_trailer(SolArena *arena, const SolFileLayout *layout, SolCodec codec,
                            const SolWrittenRowGroup *groups, size_t group_count, size_t offset) {
    SolText bytes = {.arena = arena};
    size_t leaves = layout->leaves.count;
    Placed *placed = SOL_NEW_ARRAY(arena, Placed, group_count * leaves);
    for (size_t i = 0; i < group_count * leaves; i++) {
        const SolWrittenRowGroup *group = &groups[i / leaves];
        placed[i] =
            (Placed){&layout->leaves.items[i % leaves], &group->chunks[i % leaves], .group_offset = group->offset};
        placed[i].column_index = put_index(&bytes, offset, put_column_index, &placed[i]);
    }
    for (size_t i = 0; i < group_count * leaves; i++)
        placed[i].offset_index = put_index(&bytes, offset, put_offset_index, &placed[i]);
    size_t rows = 0;
    for (size_t i = 0; i < group_count; i++)
        rows += groups[i].rows;

    size_t footer_start = bytes.length;
    SolThriftWriter footer = {.bytes = &bytes};
    sol_thrift_put_i32(&footer, 1, FORMAT_VERSION);
    sol_thrift_put_list(&footer, 2, SOL_THRIFT_STRUCT, layout->element_count);
    sol_text_append(&bytes, layout->elements.data, layout->elements.length);
    sol_thrift_put_i64(&footer, 3, (int64_t)rows);
    sol_thrift_put_list(&footer, 4, SOL_THRIFT_STRUCT, group_count);
    for (size_t i = 0; i < group_count; i++)
        put_row_group(&footer, &groups[i], placed + i * leaves, leaves, codec);
    sol_thrift_put_text(&footer, 6, "soliton version 1");
    sol_thrift_put_list(&footer, 7, SOL_THRIFT_STRUCT, leaves);
    for (size_t i = 0; i < leaves; i++)
        sol_thrift_put_choice(&footer, SOL_THRIFT_ELEMENT, TYPE_DEFINED_ORDER);
    sol_thrift_put_end(&footer);
    if (bytes.length - footer_start > SOL_PARQUET_MAX_FOOTER_SIZE)
        sol_raise(SOL_LIMIT_EXCEEDED, "%zu row groups of %zu columns are too many for one file. Write a table instead.",
                  group_count, leaves);
    uint32_t footer_size = (uint32_t)(bytes.length - footer_start);
    sol_text_append(&bytes, &footer_size, sizeof footer_size);
    sol_text_puts(&bytes, SOL_PARQUET_MAGIC);
    return bytes;
}
