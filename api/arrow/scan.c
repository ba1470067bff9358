/* Scans the host's Arrow arrays, and converts only what the filters leave. */
#include "api/arrow/scan.h"

#include "io/batch_filter.h"
#include "kernels/filter.h"

/* Rows are sparse if fewer than one in SPARSE_RATIO is left. */
enum { BATCHES_PER_MORSEL = 32, MOST_BATCHES_PER_STEP = 8, SPARSE_RATIO = 6 };

/* Filters run in stages, each on the rows that those before have left, and the output is read last. So a column
 * that must be converted is converted only for the rows that need it. The first stage has the filters that read
 * columns in place, and the second has the rest. */
enum { STAGE_COUNT = 2 };

/* What a stage gives for each row that it passes: the row's position in the step. */
#define POSITION_ID UINT32_MAX

typedef struct Cursor {
    _Alignas(64) const Chunk *chunk;
    size_t row, end_row;
    size_t thinning;       /* the last step's rows for each that passed; 0 before the first */
    SolBatch unread;       /* of the rows that passed */
    SolArena *arena;       /* holds them; NULL until the first morsel */
    SolBatchFilter *whole; /* all the stages at once */
    SolBatchFilter *filters[STAGE_COUNT];
} Cursor;

/* A filter that equates strings with a constant. Most rows can be dropped before their strings are converted. */
typedef struct Sieve {
    size_t field;
    const SolString *text; /* NULL if there is no such filter */
} Sieve;

typedef struct ArrowScan {
    SolScan scan;
    const ArrowTable *table;
    SolScanOptions options;
    const SolScanRequest *request;
    size_t batch_rows;
    size_t long_step_rows;
    SolScanRequest stages[STAGE_COUNT]; /* the first column of each is the position */
    size_t stage_count;
    Sieve sieve; /* comes before the last stage */
    uint32_t *all_positions;
    Cursor *cursors;
} ArrowScan;

/* Some of the rows that one step covers. */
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

static bool is_pinned(const SolExpr *filter) { return filter->can_raise || filter->is_volatile; }

static Sieve find_sieve(const ArrowScan *scan, SolExprList filters) {
    SOL_EACH (filter, filters) {
        if (is_pinned(*filter))
            break;
        if ((*filter)->kind != SOL_EXPR_COMPARE || (*filter)->comparison != SOL_EQ)
            continue;
        const SolExpr *const *sides = (*filter)->args.items;
        const SolExpr *column = sides[sides[0]->kind == SOL_EXPR_CONSTANT];
        const SolExpr *constant = sides[sides[0]->kind != SOL_EXPR_CONSTANT];
        if (column->kind != SOL_EXPR_COLUMN || constant->kind != SOL_EXPR_CONSTANT || constant->constant.is_null)
            continue;
        size_t field = field_of(scan, column->column.id);
        SolArrowKind kind = scan->table->layout.children[field].kind;
        if (kind == SOL_ARROW_BYTES || kind == SOL_ARROW_BYTES_VIEW)
            return (Sieve){field, &constant->constant.string};
    }
    return (Sieve){0};
}

/* No filter moves past one that can raise, since that one must see exactly the rows that it would have. */
static void plan_stages(ArrowScan *scan, SolArena *arena) {
    SolScanRequest early = {0};
    SolScanRequest late = {0};
    bool may_move = true;
    SOL_EACH (filter, scan->request->filters) {
        SolColumnList columns = {0};
        sol_expr_collect_columns(arena, *filter, &columns);
        bool is_early = may_move && are_in_place(scan, columns) && (!is_pinned(*filter) || !late.filters.count);
        SOL_PUSH(arena, is_early ? &early.filters : &late.filters, *filter);
        may_move &= is_early || !is_pinned(*filter);
    }
    SOL_EACH (key, scan->request->key_filters) {
        bool is_early = may_move && are_in_place(scan, (SolColumnList){&(SolColumn){.id = key->column}, 1, 1});
        SOL_PUSH(arena, is_early ? &early.key_filters : &late.key_filters, *key);
    }
    add_stage(scan, arena, early);
    add_stage(scan, arena, late);
    scan->sieve = find_sieve(scan, late.filters);
}

/* A step of several batches spreads fixed costs over more rows, and keeps more cache misses in flight. It is not for
 * filters that would show their running ahead of a LIMIT, nor for columns whose rows may be large. */
static bool allows_long_steps(const SolScanRequest *request) {
    SOL_EACH (filter, request->filters)
        if (is_pinned(*filter))
            return false;
    SOL_EACH (column, request->columns)
        if (sol_type_is_nested(column->type))
            return false;
    return true;
}

static void open_cursor(const ArrowScan *scan, Cursor *cursor) {
    const SolContext *context = scan->options.context;
    SolArena *arena = sol_arena_create(scan->options.memory);
    for (size_t i = 0; i < scan->stage_count; i++)
        cursor->filters[i] = sol_batch_filter_create(context, arena, &scan->stages[i]);
    cursor->whole = sol_batch_filter_create(context, arena, scan->request);
    cursor->arena = sol_arena_create(scan->options.memory);
}

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    if (!cursor->arena && scan->stage_count)
        open_cursor(scan, cursor);
    size_t morsel_rows = scan->batch_rows * BATCHES_PER_MORSEL;
    cursor->row = morsel * morsel_rows;
    cursor->end_row = SOL_MIN(cursor->row + morsel_rows, scan->table->rows);
    cursor->chunk = chunk_of_row(scan->table, cursor->row);
    cursor->unread.rows = 0;
    scan->options.counters->read_rows += cursor->end_row - cursor->row;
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

static void apply_sieve(Sieve sieve, SolArena *scratch, Selection *rows) {
    uint32_t *kept = sol_positions_new(scratch, rows->count);
    const uint32_t *tested = rows->count < rows->rows ? rows->positions : NULL;
    rows->count =
        sol_arrow_sift_field(scratch, rows->data, sieve.field, rows->first, tested, rows->count, sieve.text, kept);
    rows->positions = kept;
}

static void apply_stages(const ArrowScan *scan, Cursor *cursor, Selection *rows) {
    for (size_t i = 0; i < scan->stage_count && rows->count; i++) {
        if (scan->sieve.text && i + 1 == scan->stage_count)
            apply_sieve(scan->sieve, cursor->arena, rows);
        if (rows->count)
            apply_stage(&scan->stages[i], cursor->filters[i], cursor->arena, rows);
    }
}

/* The values of a small chunk end before the kernels' own prefetching has begun to pay, and lie at the end of a chain
 * of pointers. So each link of that chain is fetched one chunk before the next link is. */
static void prefetch_chunks(const ArrowScan *scan, const Chunk *chunk) {
    enum { LINKS = 4 };
    if (scan->table->chunks.items + scan->table->chunks.count - chunk <= LINKS)
        return;
    for (size_t i = 0; i < scan->request->fields.count; i++) {
        size_t field = scan->request->fields.items[i];
        __builtin_prefetch(&chunk[4].data.children[field]);
        const struct ArrowArray *far = chunk[3].data.children[field].array;
        __builtin_prefetch(&far->length);
        __builtin_prefetch(&far->buffers);
        __builtin_prefetch(chunk[2].data.children[field].array->buffers);
        sol_arrow_prefetch_start(&chunk[1].data, field);
    }
    __builtin_prefetch(&chunk[3].data.array->offset);
}

static Selection next_rows(const ArrowScan *scan, Cursor *cursor, size_t most_rows) {
    if (cursor->row == cursor->chunk->end_row)
        prefetch_chunks(scan, ++cursor->chunk);
    const Chunk *chunk = cursor->chunk;
    size_t rows = SOL_MIN(most_rows, SOL_MIN(chunk->end_row, cursor->end_row) - cursor->row);
    Selection selection = {&chunk->data, cursor->row - chunk->first_row, rows, scan->all_positions, rows};
    cursor->row += rows;
    return selection;
}

/* The first `count` of the request's columns. */
static SolBatch read_batch(const ArrowScan *scan, SolArena *arena, const Selection *rows, size_t count) {
    SolBatch batch = sol_batch_new(arena, count, rows->count);
    if (rows->count)
        read_columns(arena, rows, scan->request->fields.items, count, batch.columns);
    return batch;
}

/* Covers as many rows as should leave a batch. While many pass, compressing whole columns by the filter's mask beats
 * gathering them by position. */
static SolBatch filter_step(const ArrowScan *scan, Cursor *cursor) {
    const SolScanRequest *request = scan->request;
    size_t wanted_rows = request->output_count ? scan->batch_rows * SOL_MAX(cursor->thinning, 1) : SIZE_MAX;
    Selection rows = next_rows(scan, cursor, SOL_MIN(wanted_rows, scan->long_step_rows));
    bool keeps_many = cursor->thinning && cursor->thinning < SPARSE_RATIO;
    SolBatch passed;
    bool only_counts = !request->output_count && scan->stage_count == 1 && !scan->sieve.text;
    if (keeps_many || only_counts) {
        SolBatch all = read_batch(scan, cursor->arena, &rows, request->columns.count);
        passed = sol_batch_filter_apply(cursor->whole, cursor->arena, &all);
    } else {
        apply_stages(scan, cursor, &rows);
        passed = read_batch(scan, cursor->arena, &rows, request->output_count);
    }
    cursor->thinning = rows.rows / SOL_MAX(passed.rows, 1);
    return passed;
}

static bool next_filtered_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    SolBatch *unread = &cursor->unread;
    while (!unread->rows && cursor->row < cursor->end_row) {
        sol_check_interrupt(scan->options.context);
        sol_arena_reset(cursor->arena);
        *unread = filter_step(scan, cursor);
    }
    if (!unread->rows)
        return false;
    size_t rows = SOL_MIN(unread->rows, scan->batch_rows);
    *batch = sol_batch_slice(scratch, unread, 0, rows);
    *unread = sol_batch_slice(cursor->arena, unread, rows, unread->rows - rows);
    return true;
}

static bool next_whole_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    ArrowScan *scan = (ArrowScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    if (cursor->row == cursor->end_row)
        return false;
    Selection rows = next_rows(scan, cursor, scan->batch_rows);
    *batch = read_batch(scan, scratch, &rows, scan->request->output_count);
    return true;
}

SolScan *sol_arrow_scan_open(SolTable *table, const SolScanOptions *options, const SolScanRequest *request) {
    SolArena *arena = sol_arena_create(options->memory);
    ArrowScan *scan = SOL_NEW(arena, ArrowScan);
    scan->table = (ArrowTable *)table;
    scan->options = *options;
    scan->request = request;
    scan->batch_rows = (size_t)options->context->settings.batch_rows;
    scan->cursors = sol_alloc_zero(options->memory, options->threads * sizeof(Cursor));
    plan_stages(scan, arena);
    scan->long_step_rows = scan->batch_rows * (allows_long_steps(request) ? MOST_BATCHES_PER_STEP : 1);
    size_t most_rows = scan->stage_count ? SOL_MIN(scan->long_step_rows, scan->table->rows) : 0;
    scan->all_positions = sol_positions_new(arena, most_rows);
    for (uint32_t i = 0; i < most_rows; i++)
        scan->all_positions[i] = i;
    scan->scan = (SolScan){sol_ceil_div(scan->table->rows, scan->batch_rows * BATCHES_PER_MORSEL), begin_morsel,
                           scan->stage_count ? next_filtered_batch : next_whole_batch};
    return &scan->scan;
}
