/* Page headers, checksums and decompression. The case labels are the field ids of parquet.thrift. */
#include "io/parquet/pages.h"

#include <libdeflate.h>

enum {
    USUAL_HEADER_SIZE = 256,
    MAX_HEADER_SIZE = 64 << 20,
    /* A read takes this much more: the next header after a large page, and several pages after a small one. */
    HEADER_LOOKAHEAD = 2 << 10,
    SMALL_PAGE_SIZE = 16 << 10,
    SMALL_PAGE_LOOKAHEAD = 64 << 10,
    LARGE_PAGE_SIZE = 66 << 10,
    /* Old versions of parquet-mr left the dictionary page's header out of a chunk's size. */
    UNCOUNTED_HEADER_SIZE = 100,
};

_Noreturn void sol_pages_fail(const SolPages *pages, const char *problem) {
    sol_raise(SOL_BAD_FILE, "Cannot read column `%s` of %s: %s.", pages->column_name, pages->input->path, problem);
}

/* DataPageHeader, and DictionaryPageHeader, whose first two fields are the same. */
static void parse_version1(SolThrift *thrift, SolPageHeader *header, bool has_levels) {
    SOL_THRIFT_FIELDS (thrift, field) {
        if (field.id == 1)
            header->values = sol_thrift_int32(thrift, field);
        else if (field.id == 2)
            header->encoding = sol_thrift_int32(thrift, field);
        else if (field.id == 3 && has_levels)
            header->definition_encoding = sol_thrift_int32(thrift, field);
        else if (field.id == 4 && has_levels)
            header->repetition_encoding = sol_thrift_int32(thrift, field);
        else
            sol_thrift_skip(thrift, field);
    }
}

static void parse_version2(SolThrift *thrift, SolPageHeader *header) {
    SOL_THRIFT_FIELDS (thrift, field) {
        switch (field.id) {
        case 1: header->values = sol_thrift_int32(thrift, field); break;
        case 4: header->encoding = sol_thrift_int32(thrift, field); break;
        case 5: header->definition_size = sol_thrift_int32(thrift, field); break;
        case 6: header->repetition_size = sol_thrift_int32(thrift, field); break;
        default:
            header->is_stored_raw |= field.id == 7 && field.type == SOL_THRIFT_FALSE;
            sol_thrift_skip(thrift, field);
        }
    }
}

bool sol_page_header_parse(SolBytes bytes, SolPageHeader *header) {
    SolThrift thrift = {.bytes = bytes};
    *header = (SolPageHeader){.compressed_size = -1, .uncompressed_size = -1};
    SOL_THRIFT_FIELDS (&thrift, field) {
        header->has_checksum |= field.id == 4;
        switch (field.id) {
        case 1: header->type = sol_thrift_int32(&thrift, field); break;
        case 2: header->uncompressed_size = sol_thrift_int32(&thrift, field); break;
        case 3: header->compressed_size = sol_thrift_int32(&thrift, field); break;
        case 4: header->checksum = (uint32_t)sol_thrift_int32(&thrift, field); break;
        case 5:
        case 7: parse_version1(sol_thrift_struct(&thrift, field), header, field.id == 5); break;
        case 8: parse_version2(sol_thrift_struct(&thrift, field), header); break;
        default: sol_thrift_skip(&thrift, field);
        }
    }
    header->body_offset = (uint64_t)(thrift.bytes.cursor - bytes.cursor);
    int64_t levels_size = (int64_t)header->definition_size + header->repetition_size;
    return !thrift.failed && header->values >= 0 && header->definition_size >= 0 && header->repetition_size >= 0 &&
           levels_size <= SOL_MIN(header->compressed_size, header->uncompressed_size);
}

void sol_pages_open(SolPages *pages, const SolParquetInput *input, const SolParquetChunk *chunk,
                    const char *column_name) {
    pages->input = input;
    pages->chunk = chunk;
    pages->column_name = column_name;
    const char *unsupported = chunk->is_encrypted                              ? "is encrypted"
                              : chunk->is_external                             ? "lies in another file"
                              : chunk->compression == SOL_COMPRESSION_LZO      ? "is compressed with LZO"
                              : !sol_decompressed_limit(chunk->compression, 1) ? "is compressed with an unknown codec"
                                                                               : NULL;
    if (unsupported)
        sol_raise(SOL_UNSUPPORTED, "Column `%s` of %s %s, which is not supported.", column_name, input->path,
                  unsupported);
    if (!sol_footer_covers(input->footer, chunk->pages))
        sol_pages_fail(pages, "its pages lie outside the file");
    pages->next_offset = (uint64_t)chunk->pages.offset;
    pages->end =
        SOL_MIN(pages->next_offset + (uint64_t)chunk->pages.size + UNCOUNTED_HEADER_SIZE, input->footer->identity.size);
    pages->stream = sol_stream_begin(input->reader, pages->next_offset, pages->end);
}

/* A header's size is known only once it is parsed, and statistics can make it large. */
static SolPageHeader read_header(SolPages *pages) {
    uint64_t left = pages->end - pages->next_offset;
    for (size_t attempt = USUAL_HEADER_SIZE;; attempt *= 8) {
        size_t size = SOL_MIN(attempt, left);
        const uint8_t *bytes = sol_stream_peek(pages->stream, pages->next_offset, size, HEADER_LOOKAHEAD);
        SolPageHeader header;
        if (sol_page_header_parse((SolBytes){bytes, bytes + size}, &header)) {
            if ((uint64_t)header.compressed_size > left - header.body_offset)
                sol_pages_fail(pages, "a page runs past the end of its column chunk");
            header.body_offset += pages->next_offset;
            return header;
        }
        if (size == left || size >= MAX_HEADER_SIZE)
            sol_pages_fail(pages, "a page header is damaged");
    }
}

SolPageHeader sol_pages_next(SolPages *pages) {
    for (;;) {
        sol_check_interrupt(pages->input->context);
        if (pages->next_offset >= (uint64_t)(pages->chunk->pages.offset + pages->chunk->pages.size))
            sol_pages_fail(pages, "it has fewer values than its row group needs");
        SolPageHeader header = read_header(pages);
        pages->next_offset = header.body_offset + (uint64_t)header.compressed_size;
        if (SOL_MAX(header.compressed_size, header.uncompressed_size) > SOL_PARQUET_MAX_PAGE_SIZE)
            sol_raise(SOL_LIMIT_EXCEEDED, "Column `%s` of %s has a page of more than %d bytes, which is the limit.",
                      pages->column_name, pages->input->path, SOL_PARQUET_MAX_PAGE_SIZE);
        bool is_data = header.type == SOL_PAGE_DATA || header.type == SOL_PAGE_DATA_V2;
        if (header.type == SOL_PAGE_DICTIONARY || (is_data && header.values))
            return header;
    }
}

static bool is_compressed(const SolPages *pages, const SolPageHeader *header) {
    return pages->chunk->compression != SOL_COMPRESSION_NONE && !header->is_stored_raw;
}

/* Splits a page's stored bytes into the levels of version 2, and the rest. A large compressed rest is needed only for
 * a moment, so all columns share its buffer. */
static SolBytes read_body(SolPages *pages, const SolPageHeader *header, SolBytes *levels) {
    size_t levels_size = (size_t)header->definition_size + (size_t)header->repetition_size;
    size_t size = (size_t)header->compressed_size - levels_size;
    bool is_shared = size > LARGE_PAGE_SIZE && is_compressed(pages, header);
    size_t lookahead = is_shared ? 0 : size < SMALL_PAGE_SIZE ? SMALL_PAGE_LOOKAHEAD : HEADER_LOOKAHEAD;
    const uint8_t *start =
        sol_stream_peek(pages->stream, header->body_offset, levels_size + (is_shared ? 0 : size), lookahead);
    *levels = (SolBytes){start, start + levels_size};
    const uint8_t *rest =
        is_shared ? sol_stream_borrow(pages->stream, header->body_offset + levels_size, size) : levels->end;
    if (header->has_checksum &&
        libdeflate_crc32(libdeflate_crc32(0, start, levels_size), rest, size) != header->checksum)
        sol_pages_fail(pages, "a page does not match its checksum");
    return (SolBytes){rest, rest + size};
}

static SolBytes decompress(SolPages *pages, SolBytes source, size_t size, SolReadBuffer *buffer) {
    const SolParquetInput *input = pages->input;
    SolCompression compression = pages->chunk->compression;
    if (size > sol_decompressed_limit(compression, sol_bytes_left(&source)))
        sol_pages_fail(pages, "a page claims more bytes than it can hold");
    uint8_t *target = sol_read_buffer_reserve(buffer, input->memory, size);
    int64_t start = sol_clock_nanos();
    if (size && !sol_decompress(input->decompressor, compression, source, target, size))
        sol_pages_fail(pages, "a page cannot be decompressed");
    sol_reader_count_time(input->reader, start);
    return (SolBytes){target, target + size};
}

SolBytes sol_pages_load(SolPages *pages, const SolPageHeader *header, SolBytes *levels) {
    SolBytes body = read_body(pages, header, levels);
    size_t size = (size_t)header->uncompressed_size - sol_bytes_left(levels);
    bool is_lasting = sol_bytes_left(&body) <= LARGE_PAGE_SIZE;
    if (!is_compressed(pages, header) || (is_lasting && sol_unwrap_literal(pages->chunk->compression, &body, size)))
        return body;
    return decompress(pages, body, size, &pages->decompressed);
}

SolBytes sol_pages_load_into(SolPages *pages, const SolPageHeader *header, SolReadBuffer *buffer) {
    SolBytes levels;
    SolBytes body = read_body(pages, header, &levels);
    if (is_compressed(pages, header))
        return decompress(pages, body, (size_t)header->uncompressed_size, buffer);
    size_t size = sol_bytes_left(&body);
    uint8_t *copy = memcpy(sol_read_buffer_reserve(buffer, pages->input->memory, size), body.cursor, size);
    return (SolBytes){copy, copy + size};
}
