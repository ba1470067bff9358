/* Cuts the row groups that a scan needs into morsels, and gives each thread a cursor. */
#include "io/scan/scan.h"

#include "io/parquet/bounds.h"
#include "io/scan/cursor.h"

#include <stdlib.h>

/* Each thread that enters a row group decodes its dictionaries, so parts are no smaller than keeps threads busy. */
enum { MORSELS_PER_THREAD = 4, MIN_PART_ROWS = 64 << 10, MAX_PART_ROWS = 1 << 20, MAX_PARTS = 1024 };

typedef struct FileScan {
    SolScan scan;
    SolFileTable *table;
    SolScanOptions options;
    SolFileRequest request;
    SOL_LIST(SolMorsel) morsels;
    SolScanCursor **cursors; /* one for each thread, made when it first works */
} FileScan;

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    FileScan *scan = (FileScan *)base;
    if (!scan->cursors[thread])
        scan->cursors[thread] = sol_scan_cursor_create(scan->table, &scan->options, &scan->request);
    size_t upcoming = morsel + scan->options.threads;
    sol_scan_cursor_begin(scan->cursors[thread], &scan->morsels.items[morsel], morsel,
                          upcoming < scan->morsels.count ? &scan->morsels.items[upcoming] : NULL);
}

static bool next_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    return sol_scan_cursor_next(((FileScan *)base)->cursors[thread], scratch, batch);
}

static void cut_morsels(FileScan *scan, SolArena *arena, SolLiveGroups groups) {
    size_t threads = scan->options.threads;
    uint64_t total_rows = 0;
    SOL_EACH (live, groups)
        total_rows += live->group->rows;
    uint64_t share = threads > 1 ? total_rows / (threads * MORSELS_PER_THREAD) : total_rows;
    uint64_t part_rows = SOL_MAX(MIN_PART_ROWS, SOL_MIN(MAX_PART_ROWS, share));
    SOL_EACH (live, groups) {
        uint64_t rows = live->group->rows;
        uint64_t parts = groups.count >= threads && rows < 2 * part_rows ? 1 : (rows + part_rows / 2) / part_rows;
        parts = SOL_MAX(1, SOL_MIN(MAX_PARTS, parts));
        for (uint64_t i = 0; i < parts; i++)
            SOL_PUSH(arena, &scan->morsels, (SolMorsel){*live, {rows * i / parts, rows * (i + 1) / parts}});
    }
}

typedef struct RankedGroup {
    SolLiveGroup live;
    size_t place;
    SolBounds bounds;
} RankedGroup;

static int compare_promise(const void *first, const void *second, void *cutoff) {
    const RankedGroup *a = first;
    const RankedGroup *b = second;
    int order = sol_cutoff_compare_promise(cutoff, &a->bounds, &b->bounds);
    return order ? order : SOL_ORDER(a->place, b->place);
}

/* Puts first the row groups that are likeliest to hold the top rows, which then rule out the others. */
static void order_for_cutoff(FileScan *scan, SolArena *arena, SolLiveGroups groups) {
    const SolCutoff *cutoff = scan->request.scan.cutoff;
    size_t column = (size_t)sol_column_find(&scan->request.scan.columns, cutoff->column.id);
    RankedGroup *ranked = SOL_BUFFER(arena, RankedGroup, groups.count);
    SolBinding binding = {0};
    for (size_t i = 0; i < groups.count; i++) {
        const SolLiveGroup *live = &groups.items[i];
        /* Deletes are loaded again whenever a thread comes back to a file. */
        if (scan->table->files.items[live->file].deletes)
            return;
        if (!i || live->file != live[-1].file)
            binding = sol_data_file_bind(scan->table, scan->options.context, arena, live->file, &scan->request, column);
        ranked[i] = (RankedGroup){*live, i, sol_row_group_bounds(arena, &binding, live->group)};
    }
    qsort_r(ranked, groups.count, sizeof *ranked, compare_promise, (void *)cutoff);
    for (size_t i = 0; i < groups.count; i++)
        groups.items[i] = ranked[i].live;
}

static void count_pruned(const FileScan *scan, SolIndexList files, SolLiveGroups groups) {
    const SolScanRequest *request = &scan->request.scan;
    uint64_t pruned_groups = 0;
    uint64_t pruned_rows = 0;
    uint64_t read_files = 0;
    SOL_EACH (file, files) {
        const SolFooter *footer = sol_file_table_footer(scan->table, scan->options.context, *file);
        pruned_groups += footer->row_group_count;
        pruned_rows += footer->rows;
    }
    SOL_EACH (live, groups) {
        read_files += live == groups.items || live->file != live[-1].file;
        pruned_rows -= live->group->rows;
    }
    SolCounters *counters = scan->options.counters;
    counters->read_files += read_files;
    counters->pruned_files += (request->files ? request->files->count : scan->table->files.count) - read_files;
    counters->pruned_row_groups += pruned_groups - groups.count;
    counters->pruned_rows += pruned_rows;
}

SolScan *sol_file_table_open_scan(SolTable *table, const SolScanOptions *options, const SolScanRequest *request) {
    SolArena *arena = sol_arena_create(options->memory);
    FileScan *scan = SOL_NEW(arena, FileScan);
    *scan = (FileScan){.table = (SolFileTable *)table, .options = *options};
    scan->request = sol_file_request(arena, scan->table, request);
    scan->cursors = SOL_NEW_ARRAY(arena, SolScanCursor *, options->threads);

    SolIndexList files = sol_survey_files(scan->table, options->context, arena, request);
    SolLiveGroups groups =
        sol_survey_row_groups(scan->table, options->context, arena, options->threads, &scan->request, files);
    count_pruned(scan, files, groups);
    if (scan->request.scan.cutoff)
        order_for_cutoff(scan, arena, groups);
    cut_morsels(scan, arena, groups);
    scan->scan = (SolScan){.morsel_count = scan->morsels.count, .begin_morsel = begin_morsel, .next_batch = next_batch};
    return &scan->scan;
}
