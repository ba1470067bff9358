/* A table over the host's Arrow arrays. */
#include "io/arrow_table.h"

#include "core/arrow/import.h"
#include "io/batch_filter.h"

enum { BATCHES_PER_MORSEL = 32 };

typedef struct Chunk {
    SolArrowData data;
    size_t first_row, end_row;
} Chunk;

typedef struct ArrowTable {
    SolTable table;
    SolArena *arena;
    SolArrowLayout layout;
    SOL_LIST(Chunk) chunks; /* none is empty */
    size_t rows;
} ArrowTable;

static const Chunk *chunk_of_row(const ArrowTable *table, size_t row) {
    size_t low = 0;
    for (size_t high = table->chunks.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->chunks.items[middle].end_row <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return &table->chunks.items[low];
}

static double estimate_rows(SolTable *table, SOL_UNUSED SolContext *context, SOL_UNUSED const SolScanRequest *request) {
    return (double)((ArrowTable *)table)->rows;
}

/* No bounds are given: finding them would cost a scan, and the host may change its buffers between queries. */
static SolColumnStatistics statistics(SolTable *base, SOL_UNUSED SolContext *context, const SolScanRequest *request,
                                      size_t column) {
    const ArrowTable *table = (ArrowTable *)base;
    SolColumnStatistics known = {.bounds.no_nulls = true};
    SOL_EACH (chunk, table->chunks) {
        const SolArrowData *data = &chunk->data.children[request->fields.items[column]];
        known.bounds.no_nulls &= sol_arrow_has_no_nulls(data);
        if (data->dictionary)
            known.distinct = SOL_MAX(known.distinct, (double)data->dictionary->count);
    }
    return known;
}

typedef struct Cursor {
    _Alignas(64) const Chunk *chunk;
    size_t row, end_row;
    SolBatchFilter *filter;
} Cursor;

typedef struct ArrowScan {
    SolScan scan;
    const ArrowTable *table;
    SolScanOptions options;
    const SolScanRequest *request;
    size_t batch_rows;
    Cursor *cursors;
} ArrowScan;

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    size_t morsel_rows = scan->batch_rows * BATCHES_PER_MORSEL;
    cursor->row = morsel * morsel_rows;
    cursor->end_row = SOL_MIN(cursor->row + morsel_rows, scan->table->rows);
    cursor->chunk = chunk_of_row(scan->table, cursor->row);
    if (!cursor->filter)
        cursor->filter =
            sol_batch_filter_create(scan->options.context, sol_arena_create(scan->options.memory), scan->request);
}

static SolBatch read_batch(ArrowScan *scan, Cursor *cursor, SolArena *scratch) {
    cursor->chunk += cursor->row == cursor->chunk->end_row;
    const Chunk *chunk = cursor->chunk;
    size_t rows = SOL_MIN(scan->batch_rows, SOL_MIN(chunk->end_row, cursor->end_row) - cursor->row);
    SolBatch batch = sol_batch_new(scratch, scan->request->columns.count, rows);
    for (size_t i = 0; i < batch.column_count; i++)
        batch.columns[i] = sol_arrow_read_field(scratch, &chunk->data, scan->request->fields.items[i],
                                                cursor->row - chunk->first_row, rows);
    cursor->row += rows;
    scan->options.counters->read_rows += rows;
    return batch;
}

static bool next_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    SolArenaMark mark = sol_arena_mark(scratch);
    while (cursor->row < cursor->end_row) {
        SolBatch input = read_batch(scan, cursor, scratch);
        *batch = sol_batch_filter_apply(cursor->filter, scratch, &input);
        if (batch->rows)
            return true;
        sol_arena_rewind(scratch, mark);
        sol_check_interrupt(scan->options.context);
    }
    return false;
}

static SolScan *open_scan(SolTable *table, const SolScanOptions *options, const SolScanRequest *request) {
    ArrowScan *scan = sol_alloc_zero(options->memory, sizeof *scan);
    scan->table = (ArrowTable *)table;
    scan->options = *options;
    scan->request = request;
    scan->batch_rows = (size_t)options->context->settings.batch_rows;
    scan->cursors = sol_alloc_zero(options->memory, options->threads * sizeof(Cursor));
    scan->scan =
        (SolScan){sol_ceil_div(scan->table->rows, scan->batch_rows * BATCHES_PER_MORSEL), begin_morsel, next_batch};
    return &scan->scan;
}

static const SolTableClass arrow_class = {
    .estimate_rows = estimate_rows, .statistics = statistics, .open_scan = open_scan};

SolTable *sol_arrow_table_create(SolArena *arena, const char *name, const struct ArrowSchema *schema) {
    ArrowTable *table = SOL_NEW(arena, ArrowTable);
    table->arena = arena;
    table->layout = sol_arrow_layout(arena, schema);
    if (table->layout.kind != SOL_ARROW_STRUCT)
        sol_raise(SOL_INVALID_ARROW, "The Arrow data for `%s` must be record batches, not the format '%s'.", name,
                  table->layout.format);
    table->table = (SolTable){.class = &arrow_class, .name = name, .format = "arrow", .schema = table->layout.type};
    return &table->table;
}

void sol_arrow_table_add(SolTable *base, const struct ArrowArray *batch) {
    ArrowTable *table = (ArrowTable *)base;
    const SolArrowData *previous = table->chunks.count ? &table->chunks.items[table->chunks.count - 1].data : NULL;
    SolArrowData data = sol_arrow_prepare(table->arena, &table->layout, batch, previous);
    if (batch->null_count > 0)
        sol_raise(SOL_INVALID_ARROW, "A record batch for `%s` has rows that are NULL as a whole.", base->name);
    if (batch->length)
        SOL_PUSH(table->arena, &table->chunks, (Chunk){data, table->rows, table->rows + (size_t)batch->length});
    table->rows += (size_t)batch->length;
}
