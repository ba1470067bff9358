/* A table over the host's Arrow arrays. */
#include "io/arrow_table.h"

#include "core/arrow/import.h"
#include "io/batch_filter.h"
#include "io/measure.h"
#include "kernels/filter.h"

/* Rows are sparse if fewer than one in SPARSE_RATIO is left. */
enum { BATCHES_PER_MORSEL = 32, SPARSE_RATIO = 4 };
enum { SAMPLED_RUNS = 64, SAMPLED_RUN_ROWS = 64 };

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
    SolColumnStatistics *statistics; /* for each field, once it has been asked for */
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

/* Counts the distinct values in runs of rows from all over the table, and infers the rest from how many repeat. */
static SolColumnStatistics sample_column(const ArrowTable *table, SolArena *scratch, size_t field) {
    size_t stride = SOL_MAX(table->rows / SAMPLED_RUNS, SAMPLED_RUN_ROWS);
    SolCensus *census = sol_census_create(scratch, SAMPLED_RUN_ROWS * sol_ceil_div(table->rows, stride));
    double seen = 0;
    for (size_t row = 0; row < table->rows; row += stride) {
        const Chunk *chunk = chunk_of_row(table, row);
        size_t rows = SOL_MIN(SAMPLED_RUN_ROWS, chunk->end_row - row);
        SolVector run = sol_arrow_read_field(scratch, &chunk->data, field, row - chunk->first_row, rows);
        run = sol_vector_flatten(scratch, &run, rows);
        sol_census_add(census, scratch, &run, rows);
        seen += (double)rows;
    }
    SolColumnStatistics sample = sol_census_result(census);
    double new_share = SOL_MIN(sample.distinct / seen, 1);
    double distinct = sample.distinct / (1 - new_share * new_share + 1e-12);
    return (SolColumnStatistics){.distinct = SOL_MIN(distinct, new_share * (double)table->rows), .width = sample.width};
}

/* Nothing is promised of values. Bounds would cost a scan, and the host may change its buffers between queries. */
static SolColumnStatistics statistics(SolTable *base, SolContext *context, const SolScanRequest *request,
                                      size_t column) {
    ArrowTable *table = (ArrowTable *)base;
    size_t field = request->fields.items[column];
    SolColumnStatistics *known = &table->statistics[field];
    if (known->distinct > 0 || !table->rows)
        return *known;
    SolArena *scratch = sol_arena_create(context->memory);
    *known = sample_column(table, scratch, field);
    sol_arena_destroy(scratch);
    known->bounds.no_nulls = true;
    SOL_EACH (chunk, table->chunks)
        known->bounds.no_nulls &= sol_arrow_has_no_nulls(&chunk->data.children[field]);
    return *known;
}

/* Filters run in stages, each on the rows that those before have left, and the output is read last. So a column
 * that must be converted is converted only for the rows that need it. The first stage has the filters that read
 * columns in place, and the second has the rest. */
enum { STAGE_COUNT = 2 };

/* What a stage gives for each row that it passes: the row's position in the batch. */
#define POSITION_ID UINT32_MAX

typedef struct Cursor {
    _Alignas(64) const Chunk *chunk;
    size_t row, end_row;
    SolBatchFilter *whole; /* all the stages at once, if no column needs converting */
    bool keeps_many;       /* whether the rows that passed in the last batch were not sparse */
    bool is_open;
    SolBatchFilter *filters[STAGE_COUNT];
} Cursor;

typedef struct ArrowScan {
    SolScan scan;
    const ArrowTable *table;
    SolScanOptions options;
    const SolScanRequest *request;
    size_t batch_rows;
    SolScanRequest stages[STAGE_COUNT]; /* the first column of each is the position */
    size_t stage_count;
    uint32_t *all_positions;
    Cursor *cursors;
} ArrowScan;

/* Some rows of one batch. */
typedef struct Selection {
    const SolArrowData *data;
    size_t first, rows;
    const uint32_t *positions;
    size_t count;
} Selection;

static size_t field_of(const ArrowScan *scan, SolColumnId id) {
    return scan->request->fields.items[sol_column_find(&scan->request->columns, id)];
}

static bool are_in_place(const ArrowScan *scan, SolColumnList columns) {
    SOL_EACH (column, columns)
        if (!sol_arrow_is_in_place(&scan->table->layout.children[field_of(scan, column->id)]))
            return false;
    return true;
}

static void add_stage(ArrowScan *scan, SolArena *arena, SolScanRequest stage) {
    if (!stage.filters.count && !stage.key_filters.count)
        return;
    SOL_PUSH(arena, &stage.columns, (SolColumn){POSITION_ID, sol_type(SOL_INT), "position"});
    SOL_EACH (key, stage.key_filters)
        if (sol_column_find(&stage.columns, key->column) < 0)
            SOL_PUSH(arena, &stage.columns,
                     scan->request->columns.items[sol_column_find(&scan->request->columns, key->column)]);
    stage.output_count = stage.columns.count;
    SOL_EACH (filter, stage.filters)
        sol_expr_collect_columns(arena, *filter, &stage.columns);
    SOL_EACH (column, stage.columns)
        SOL_PUSH(arena, &stage.fields, column->id == POSITION_ID ? 0 : field_of(scan, column->id));
    scan->stages[scan->stage_count++] = stage;
}

/* No filter moves past one that can raise, since that one must see exactly the rows that it would have. */
static void plan_stages(ArrowScan *scan, SolArena *arena) {
    SolScanRequest early = {0};
    SolScanRequest late = {0};
    bool may_move = true;
    SOL_EACH (filter, scan->request->filters) {
        SolColumnList columns = {0};
        sol_expr_collect_columns(arena, *filter, &columns);
        bool is_pinned = (*filter)->can_raise || (*filter)->is_volatile;
        bool is_early = may_move && are_in_place(scan, columns) && (!is_pinned || !late.filters.count);
        SOL_PUSH(arena, is_early ? &early.filters : &late.filters, *filter);
        may_move &= is_early || !is_pinned;
    }
    SOL_EACH (key, scan->request->key_filters) {
        bool is_early = may_move && are_in_place(scan, (SolColumnList){&(SolColumn){.id = key->column}, 1, 1});
        SOL_PUSH(arena, is_early ? &early.key_filters : &late.key_filters, *key);
    }
    add_stage(scan, arena, early);
    add_stage(scan, arena, late);
}

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    size_t morsel_rows = scan->batch_rows * BATCHES_PER_MORSEL;
    cursor->row = morsel * morsel_rows;
    cursor->end_row = SOL_MIN(cursor->row + morsel_rows, scan->table->rows);
    cursor->chunk = chunk_of_row(scan->table, cursor->row);
    scan->options.counters->read_rows += cursor->end_row - cursor->row;
    for (size_t i = 0; i < scan->stage_count && !cursor->is_open; i++)
        cursor->filters[i] =
            sol_batch_filter_create(scan->options.context, sol_arena_create(scan->options.memory), &scan->stages[i]);
    if (!cursor->is_open && scan->stage_count && are_in_place(scan, scan->request->columns))
        cursor->whole =
            sol_batch_filter_create(scan->options.context, sol_arena_create(scan->options.memory), scan->request);
    cursor->is_open = true;
}

static void read_columns(SolArena *scratch, const Selection *rows, const size_t *fields, size_t count,
                         SolVector *columns) {
    bool is_sparse = rows->count * SPARSE_RATIO < rows->rows;
    for (size_t i = 0; i < count && is_sparse; i++)
        sol_arrow_prefetch_field(rows->data, fields[i], rows->first, rows->positions, rows->count);
    for (size_t i = 0; i < count; i++) {
        if (is_sparse && sol_arrow_take_field(scratch, rows->data, fields[i], rows->first, rows->positions, rows->count,
                                              &columns[i]))
            continue;
        SolVector all = sol_arrow_read_field(scratch, rows->data, fields[i], rows->first, rows->rows);
        columns[i] =
            sol_batch_compact(scratch, &(SolBatch){rows->rows, 1, &all}, rows->positions, rows->count).columns[0];
    }
}

static void apply_stage(const SolScanRequest *stage, SolBatchFilter *filter, SolArena *scratch, Selection *rows) {
    SolBatch input = sol_batch_new(scratch, stage->columns.count, rows->count);
    input.columns[0] = (SolVector){stage->columns.items[0].type, SOL_FLAT, .data = (void *)rows->positions};
    read_columns(scratch, rows, stage->fields.items + 1, input.column_count - 1, input.columns + 1);
    SolBatch output = sol_batch_filter_apply(filter, scratch, &input);
    rows->positions = output.columns[0].data;
    rows->count = output.rows;
}

static Selection next_rows(ArrowScan *scan, Cursor *cursor) {
    cursor->chunk += cursor->row == cursor->chunk->end_row;
    const Chunk *chunk = cursor->chunk;
    size_t rows = SOL_MIN(scan->batch_rows, SOL_MIN(chunk->end_row, cursor->end_row) - cursor->row);
    Selection selection = {&chunk->data, cursor->row - chunk->first_row, rows, scan->all_positions, rows};
    cursor->row += rows;
    return selection;
}

/* While many rows pass, compressing whole columns by the filter's mask beats gathering them by position. */
static SolBatch filter_rows(ArrowScan *scan, Cursor *cursor, SolArena *scratch, Selection rows) {
    bool is_whole = cursor->whole && cursor->keeps_many;
    for (size_t i = 0; i < scan->stage_count && rows.count && !is_whole; i++)
        apply_stage(&scan->stages[i], cursor->filters[i], scratch, &rows);
    SolBatch batch =
        sol_batch_new(scratch, is_whole ? scan->request->columns.count : scan->request->output_count, rows.count);
    if (rows.count)
        read_columns(scratch, &rows, scan->request->fields.items, batch.column_count, batch.columns);
    if (is_whole)
        batch = sol_batch_filter_apply(cursor->whole, scratch, &batch);
    cursor->keeps_many = batch.rows * SPARSE_RATIO >= rows.rows;
    return batch;
}

static bool next_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    SolArenaMark mark = sol_arena_mark(scratch);
    while (cursor->row < cursor->end_row) {
        *batch = filter_rows(scan, cursor, scratch, next_rows(scan, cursor));
        if (batch->rows)
            return true;
        sol_arena_rewind(scratch, mark);
        sol_check_interrupt(scan->options.context);
    }
    return false;
}

static SolScan *open_scan(SolTable *table, const SolScanOptions *options, const SolScanRequest *request) {
    SolArena *arena = sol_arena_create(options->memory);
    ArrowScan *scan = SOL_NEW(arena, ArrowScan);
    scan->table = (ArrowTable *)table;
    scan->options = *options;
    scan->request = request;
    scan->batch_rows = (size_t)options->context->settings.batch_rows;
    scan->cursors = sol_alloc_zero(options->memory, options->threads * sizeof(Cursor));
    plan_stages(scan, arena);
    size_t most_rows = scan->stage_count ? SOL_MIN(scan->batch_rows, scan->table->rows) : 0;
    scan->all_positions = sol_positions_new(arena, most_rows);
    for (uint32_t i = 0; i < most_rows; i++)
        scan->all_positions[i] = i;
    scan->scan =
        (SolScan){sol_ceil_div(scan->table->rows, scan->batch_rows * BATCHES_PER_MORSEL), begin_morsel, next_batch};
    return &scan->scan;
}

static const SolTableClass arrow_class = {
    .estimate_rows = estimate_rows, .statistics = statistics, .open_scan = open_scan};

SolTable *sol_arrow_table_create(SolArena *arena, const char *name, const struct ArrowSchema *schema) {
    ArrowTable *table = SOL_NEW(arena, ArrowTable);
    table->arena = arena;
    table->layout = sol_arrow_batch_layout(arena, schema);
    table->statistics = SOL_NEW_ARRAY(arena, SolColumnStatistics, table->layout.child_count);
    table->table = (SolTable){.class = &arrow_class, .name = name, .format = "arrow", .schema = table->layout.type};
    return &table->table;
}

void sol_arrow_table_add(SolTable *base, const struct ArrowArray *batch) {
    ArrowTable *table = (ArrowTable *)base;
    const SolArrowData *previous = table->chunks.count ? &table->chunks.items[table->chunks.count - 1].data : NULL;
    SolArrowData data = sol_arrow_prepare_batch(table->arena, &table->layout, batch, previous);
    if (batch->length)
        SOL_PUSH(table->arena, &table->chunks, (Chunk){data, table->rows, table->rows + (size_t)batch->length});
    table->rows += (size_t)batch->length;
}
