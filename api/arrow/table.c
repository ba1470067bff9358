/* A table over the host's Arrow arrays. */
#include "api/arrow/table.h"

#include "api/arrow/scan.h"
#include "io/measure.h"
#include "kernels/aggregate/ordinal.h"
#include "kernels/hash.h"

enum { SAMPLED_RUNS = 64, SAMPLED_RUN_ROWS = 64 };

static double estimate_rows(SolTable *table, SOL_UNUSED SolContext *context, SOL_UNUSED const SolScanRequest *request) {
    return (double)((ArrowTable *)table)->rows;
}

/* Runs of rows from all over the table. Equal neighbours count once, so that sorted values do not seem to be few. */
typedef struct Sample {
    SOL_LIST(int64_t) hashes;
    size_t neighbours, changes;
} Sample;

static void add_run(Sample *sample, SolArena *scratch, const SolVector *run, size_t rows) {
    uint64_t hashes[SAMPLED_RUN_ROWS];
    sol_hash_columns(scratch, run, 1, rows, hashes);
    for (size_t row = 0; row < rows; row++) {
        bool changes = row && hashes[row] != hashes[row - 1];
        if (!row || changes)
            SOL_PUSH(scratch, &sample->hashes, (int64_t)hashes[row]);
        sample->changes += changes;
    }
    sample->neighbours += rows - 1;
}

/* Chao's estimate goes by the values that were seen once and twice, and so is not misled by a few common ones. */
static double estimate_distinct(Sample *sample, SolArena *scratch, double rows) {
    int64_t *hashes = sample->hashes.items;
    sol_ordinals_sort(scratch, hashes, sample->hashes.count);
    double seen = 0;
    double once = 0;
    double twice = 0;
    for (size_t first = 0, end = 0; first < sample->hashes.count; first = end) {
        while (end < sample->hashes.count && hashes[end] == hashes[first])
            end++;
        seen++;
        once += end - first == 1;
        twice += end - first == 2;
    }
    double runs = rows * (double)(sample->changes + 1) / (double)(sample->neighbours + 1);
    double most_unseen = SOL_MAX(runs / (double)sample->hashes.count - 1, 0) * once;
    return seen + (twice ? SOL_MIN(once * once / (2 * twice), most_unseen) : most_unseen);
}

static SolColumnStatistics sample_column(const ArrowTable *table, SolArena *scratch, size_t field) {
    size_t stride = SOL_MAX(table->rows / SAMPLED_RUNS, SAMPLED_RUN_ROWS);
    SolCensus *census = sol_census_create(scratch, SAMPLED_RUN_ROWS * sol_ceil_div(table->rows, stride));
    Sample sample = {0};
    for (size_t row = 0; row < table->rows; row += stride) {
        const Chunk *chunk = chunk_of_row(table, row);
        size_t rows = SOL_MIN(SAMPLED_RUN_ROWS, chunk->end_row - row);
        SolVector run = sol_arrow_read_field(scratch, &chunk->data, field, row - chunk->first_row, rows);
        run = sol_vector_flatten(scratch, &run, rows);
        sol_census_add(census, scratch, &run, rows);
        add_run(&sample, scratch, &run, rows);
    }
    return (SolColumnStatistics){.distinct = estimate_distinct(&sample, scratch, (double)table->rows),
                                 .width = sol_census_result(census).width};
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
