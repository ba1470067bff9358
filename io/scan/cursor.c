/* Moves through a morsel's rows, around the gaps and the deleted rows, and hands each stretch to the sieve. */
#include "io/scan/cursor.h"

#include "io/parquet/bounds.h"
#include "io/scan/sieve.h"
#include "kernels/filter.h"

/* Threads share the counters, so a cursor adds to them only now and then. */
enum { ROWS_PER_REPORT = 64 << 10 };

struct SolScanCursor {
    SolFileTable *table;
    const SolFileRequest *request;
    SolCounters *counters;
    SolParquetInput input;
    SolSieve *sieve;
    SolColumnReader *readers;

    size_t file;
    SolArena *file_arena;
    SolBinding *bindings;
    SolDeletedRows deleted;

    const SolRowGroup *group; /* NULL when none is open */
    SolArena *group_arena;
    SolIndexList needed;
    SolRowRanges gaps; /* those that are still ahead */

    SolRowRange rows;             /* what is left of the morsel */
    const SolLiveGroup *upcoming; /* NULL once it has been asked for */
    uint64_t unreported_rows;
    bool has_reported;
};

SolScanCursor *sol_scan_cursor_create(SolFileTable *table, const SolScanOptions *options,
                                      const SolFileRequest *request) {
    SolMemory *memory = sol_memory_create(options->memory);
    SolArena *arena = sol_arena_create(memory);
    SolScanCursor *cursor = SOL_NEW(arena, SolScanCursor);
    cursor->table = table;
    cursor->request = request;
    cursor->counters = options->counters;
    cursor->input = (SolParquetInput){.context = options->context,
                                      .memory = memory,
                                      .reader = sol_reader_create(options->context, memory, options->counters),
                                      .decompressor = sol_decompressor_create(memory)};
    cursor->sieve = sol_sieve_create(options->context, arena, &request->scan);
    cursor->readers = SOL_NEW_ARRAY(arena, SolColumnReader, request->scan.columns.count);
    cursor->bindings = SOL_NEW_ARRAY(arena, SolBinding, request->scan.columns.count);
    cursor->file = SIZE_MAX;
    cursor->file_arena = sol_arena_create(memory);
    cursor->group_arena = sol_arena_create(memory);
    return cursor;
}

static void enter_file(SolScanCursor *cursor, const SolLiveGroup *live) {
    const SolContext *context = cursor->input.context;
    const SolDataFile *file = &cursor->table->files.items[live->file];
    sol_arena_reset(cursor->file_arena);
    cursor->file = live->file;
    cursor->input.path = file->path;
    cursor->input.footer = live->footer;
    for (size_t i = 0; i < cursor->request->scan.columns.count; i++)
        cursor->bindings[i] =
            sol_data_file_bind(cursor->table, context, cursor->file_arena, live->file, cursor->request, i);
    cursor->deleted = file->deletes ? cursor->table->load_deletes(cursor->table, context, cursor->file_arena, file)
                                    : (SolDeletedRows){0};
}

static void leave_group(SolScanCursor *cursor) {
    sol_reader_close(cursor->input.reader);
    cursor->group = NULL;
}

/* The filters' columns that are to be read: the others' filters are proven. */
static SolIndexList tested_columns(const SolScanCursor *cursor) {
    SolIndexList tested = {0};
    SOL_EACH (column, cursor->request->filter_columns)
        SOL_EACH (needed, cursor->needed)
            if (*needed == *column)
                SOL_PUSH(cursor->group_arena, &tested, *column);
    return tested;
}

static void enter_group(SolScanCursor *cursor, const SolRowGroup *group) {
    SolParquetInput *input = &cursor->input;
    SolArena *arena = cursor->group_arena;
    sol_arena_reset(arena);
    SolBounds *bounds = SOL_NEW_ARRAY(arena, SolBounds, cursor->request->scan.columns.count);
    SOL_EACH (column, cursor->request->filter_columns)
        bounds[*column] = sol_row_group_bounds(arena, &cursor->bindings[*column], group);
    cursor->needed = sol_sieve_begin_group(cursor->sieve, arena, group, cursor->bindings, bounds);

    bool reads_file = false;
    SOL_EACH (column, cursor->needed)
        reads_file |= cursor->bindings[*column].field != NULL;
    cursor->gaps = (SolRowRanges){0};
    if (reads_file) {
        sol_reader_open(input->reader, input->path, &input->footer->identity);
        cursor->gaps = sol_find_gaps(input, arena, &cursor->request->scan, group, cursor->bindings, bounds,
                                     tested_columns(cursor));
    }
    SOL_EACH (column, cursor->needed)
        sol_column_reader_open(&cursor->readers[*column], input, group, &cursor->bindings[*column]);
    cursor->group = group;
}

void sol_scan_cursor_begin(SolScanCursor *cursor, const SolMorsel *morsel, size_t morsel_index,
                           const SolMorsel *upcoming) {
    const SolLiveGroup *live = &morsel->live;
    /* A later part of the same row group goes on with its dictionaries. */
    if (live->file != cursor->file || live->group != cursor->group || morsel->rows.start < cursor->rows.start) {
        leave_group(cursor);
        if (live->file != cursor->file)
            enter_file(cursor, live);
        enter_group(cursor, live->group);
    }
    cursor->rows = morsel->rows;
    cursor->upcoming = upcoming && !upcoming->rows.start ? &upcoming->live : NULL;
    sol_sieve_begin_morsel(cursor->sieve, morsel_index);
    if (!morsel->rows.start) {
        bool is_ruled_out =
            cursor->gaps.count && !cursor->gaps.items->start && cursor->gaps.items->end == live->group->rows;
        *(is_ruled_out ? &cursor->counters->pruned_row_groups : &cursor->counters->read_row_groups) += 1;
    }
}

/* Moves past any gaps at the cursor, and returns the number of rows before the next gap or the morsel's end. */
static uint64_t pass_gaps(SolScanCursor *cursor) {
    SolRowRange *rows = &cursor->rows;
    SolRowRanges *gaps = &cursor->gaps;
    for (; gaps->count && gaps->items->start <= rows->start; gaps->items++, gaps->count--) {
        uint64_t resume = SOL_MAX(rows->start, SOL_MIN(gaps->items->end, rows->end));
        cursor->counters->pruned_rows += resume - rows->start;
        rows->start = resume;
        if (gaps->items->end > rows->end)
            return 0;
    }
    return (gaps->count ? SOL_MIN(gaps->items->start, rows->end) : rows->end) - rows->start;
}

static size_t first_deleted_from(SolDeletedRows deleted, uint64_t row) {
    size_t low = 0;
    for (size_t high = deleted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (deleted.positions[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static SolSelection select_undeleted(const SolScanCursor *cursor, SolArena *scratch, uint64_t row, size_t rows) {
    SolDeletedRows deleted = cursor->deleted;
    uint64_t first = cursor->group->first_row + row;
    size_t next = first_deleted_from(deleted, first);
    if (next == deleted.count || deleted.positions[next] >= first + rows)
        return sol_select_all(rows);
    uint8_t *stays = memset(SOL_BUFFER(scratch, uint8_t, rows), 1, rows);
    for (; next < deleted.count && deleted.positions[next] - first < rows; next++)
        stays[deleted.positions[next] - first] = 0;
    uint32_t *positions = sol_positions_new(scratch, rows);
    return (SolSelection){rows, positions, sol_select_mask(stays, rows, positions)};
}

static void hint_leaves(SolReader *reader, const SolLiveGroup *live, const char *path, const SolBinding *binding) {
    if (sol_binding_is_leaf(binding)) {
        SolFileRange pages = live->group->chunks[binding->field->column].pages;
        if (sol_footer_covers(live->footer, pages))
            sol_reader_hint(reader, path, (uint64_t)pages.offset, (uint64_t)pages.size);
    }
    for (size_t i = 0; binding->children && i < binding->type->field_count; i++)
        hint_leaves(reader, live, path, &binding->children[i]);
}

/* The bytes go to the page cache, since any thread may be the one that reads them. */
static void hint_upcoming(SolScanCursor *cursor, SolArena *scratch) {
    const SolLiveGroup *live = cursor->upcoming;
    cursor->upcoming = NULL;
    SOL_EACH (column, cursor->needed) {
        SolBinding binding =
            sol_data_file_bind(cursor->table, cursor->input.context, scratch, live->file, cursor->request, *column);
        hint_leaves(cursor->input.reader, live, cursor->table->files.items[live->file].path, &binding);
    }
}

static void report_rows(SolScanCursor *cursor) {
    cursor->counters->read_rows += cursor->unreported_rows;
    cursor->unreported_rows = 0;
    cursor->has_reported = true;
    sol_check_interrupt(cursor->input.context);
}

bool sol_scan_cursor_next(SolScanCursor *cursor, SolArena *scratch, SolBatch *batch) {
    for (uint64_t rows; (rows = pass_gaps(cursor));) {
        uint64_t row = cursor->rows.start;
        rows = SOL_MIN(rows, (uint64_t)cursor->input.context->settings.batch_rows);
        SOL_EACH (column, cursor->needed) {
            uint64_t in_page = sol_column_reader_seek(&cursor->readers[*column], row);
            rows = SOL_MIN(rows, in_page);
        }
        cursor->rows.start += rows;
        cursor->unreported_rows += rows;
        if (cursor->unreported_rows >= ROWS_PER_REPORT || !cursor->has_reported)
            report_rows(cursor);

        SolArenaMark mark = sol_arena_mark(scratch);
        if (cursor->upcoming && sol_reader_is_cold(cursor->input.reader))
            hint_upcoming(cursor, scratch);
        SolSelection selection = select_undeleted(cursor, scratch, row, rows);
        if (selection.count && sol_sieve_read(cursor->sieve, scratch, cursor->readers, row, selection, batch))
            return true;
        sol_arena_rewind(scratch, mark);
    }
    report_rows(cursor);
    if (cursor->group && cursor->rows.end == cursor->group->rows)
        leave_group(cursor);
    return false;
}
