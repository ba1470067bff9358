/* ColumnIndex and OffsetIndex. The field ids are those of parquet.thrift. */
#include "io/parquet/bounds.h"
#include "io/parquet/indexes.h"

enum { MAX_INDEX_SIZE = 16 << 20, MIN_LOCATION_BYTES = 7 };

static SolThrift read_index(const SolParquetInput *input, SolArena *arena, SolFileRange range) {
    uint8_t *bytes = sol_arena_alloc(arena, (size_t)range.size);
    sol_reader_read(input->reader, (uint64_t)range.offset, bytes, (size_t)range.size);
    return (SolThrift){.bytes = {bytes, bytes + range.size}};
}

static void parse_locations(SolThrift *thrift, SolThriftField list, SolArena *arena, SolPageSummaries *pages) {
    SolThriftField element;
    size_t count = sol_thrift_list(thrift, list, &element);
    if (count > sol_bytes_left(&thrift->bytes) / MIN_LOCATION_BYTES)
        sol_thrift_fail(thrift);
    for (size_t i = 0; i < count && !thrift->failed; i++) {
        SolPageSummary page = {0};
        SOL_THRIFT_FIELDS (sol_thrift_struct(thrift, element), field) {
            if (field.id == 3)
                page.first_row = (uint64_t)sol_thrift_integer(thrift, field);
            else
                sol_thrift_skip(thrift, field);
        }
        SOL_PUSH(arena, pages, page);
    }
}

static bool parse_offset_index(SolThrift thrift, SolArena *arena, uint64_t rows, SolPageSummaries *pages) {
    SOL_THRIFT_FIELDS (&thrift, field) {
        if (field.id == 1)
            parse_locations(&thrift, field, arena, pages);
        else
            sol_thrift_skip(&thrift, field);
    }
    uint64_t end = rows;
    for (size_t i = pages->count; i--; end = pages->items[i].first_row) {
        if (pages->items[i].first_row >= end)
            return false;
        pages->items[i].rows = end - pages->items[i].first_row;
    }
    return !thrift.failed && end == 0;
}

enum { NULL_PAGES = 1, MIN_VALUES = 2, MAX_VALUES = 3, NULL_COUNTS = 5, NAN_COUNTS = 8 };

static void parse_page_entry(SolThrift *thrift, int list_id, SolThriftField element, uint64_t rows,
                             SolParquetStatistics *page) {
    switch (list_id) {
    case NULL_PAGES: page->nulls = sol_thrift_integer(thrift, element) == SOL_THRIFT_TRUE ? (int64_t)rows : -1; break;
    case MIN_VALUES: page->min = sol_thrift_binary(thrift, element); break;
    case MAX_VALUES: page->max = sol_thrift_binary(thrift, element); break;
    case NAN_COUNTS: page->nans = sol_thrift_integer(thrift, element); break;
    default: {
        /* Writers without statistics for a page have called it a page of NULLs, with a count that disagrees. */
        int64_t nulls = sol_thrift_integer(thrift, element);
        if ((page->nulls >= 0) != (nulls == (int64_t)rows))
            sol_thrift_fail(thrift);
        page->nulls = nulls;
    }
    }
}

static bool parse_column_index(SolThrift thrift, SolPageSummaries pages, SolParquetStatistics *statistics) {
    SOL_THRIFT_FIELDS (&thrift, field) {
        if (field.id > MAX_VALUES && field.id != NULL_COUNTS && field.id != NAN_COUNTS) {
            sol_thrift_skip(&thrift, field);
            continue;
        }
        SolThriftField element;
        if (sol_thrift_list(&thrift, field, &element) != pages.count)
            return false;
        for (size_t i = 0; i < pages.count; i++)
            parse_page_entry(&thrift, field.id, element, pages.items[i].rows, &statistics[i]);
    }
    return !thrift.failed;
}

static bool is_readable(const SolFooter *footer, SolFileRange range) {
    return sol_footer_covers(footer, range) && range.size <= MAX_INDEX_SIZE;
}

SolPageSummaries sol_page_index_read(const SolParquetInput *input, SolArena *arena, const SolRowGroup *group,
                                     const SolBinding *binding) {
    const SolParquetChunk *chunk = &group->chunks[binding->field->column];
    SolPageSummaries pages = {0};
    if (chunk->is_encrypted || !is_readable(input->footer, chunk->column_index) ||
        !is_readable(input->footer, chunk->offset_index) ||
        !parse_offset_index(read_index(input, arena, chunk->offset_index), arena, group->rows, &pages) ||
        pages.count < 2)
        return (SolPageSummaries){0};

    SolParquetStatistics *statistics = SOL_BUFFER(arena, SolParquetStatistics, pages.count);
    for (size_t i = 0; i < pages.count; i++)
        statistics[i] = (SolParquetStatistics){.nulls = -1, .nans = chunk->statistics.nans ? -1 : 0};
    if (!parse_column_index(read_index(input, arena, chunk->column_index), pages, statistics))
        return (SolPageSummaries){0};
    for (size_t i = 0; i < pages.count; i++)
        pages.items[i].bounds = sol_statistics_bounds(arena, binding, &statistics[i], pages.items[i].rows);
    return pages;
}
