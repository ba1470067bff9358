/* A table over the host's Arrow arrays. */
#include "api/arrow/table.h"

#include "api/arrow/scan.h"
#include "io/measure.h"

enum { SAMPLED_RUNS = 64, SAMPLED_RUN_ROWS = 64 };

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

static const SolTableClass arrow_class = {
    .estimate_rows = estimate_rows, .statistics = statistics, .open_scan = sol_arrow_scan_open};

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
