/* Stores are cut into blocks, whose bounds are measured when a query first filters on a column. */
#include "io/memory_table.h"

#include "io/batch_filter.h"
#include "io/measure.h"
#include "kernels/expr/ranges.h"

enum { BLOCK_CHUNKS = 16 };

/* A run of chunks: the unit of bounds, and a morsel. */
typedef struct Block {
    const SolStore *store;
    size_t first_chunk, end_chunk;
    uint64_t rows;
    /* For each field, once some query has asked. The table's mutex guards them. */
    SolBounds *bounds;
    bool *measured;
} Block;

typedef SOL_LIST(Block) BlockList;

typedef struct MemoryTable {
    SolTable table;
    SolMutex mutex;
    SolArena *arena;
    BlockList blocks;
    struct Measured {
        size_t block_count; /* when it was taken */
        SolColumnStatistics statistics;
    } * measured; /* for each field */
} MemoryTable;

static const SolTableClass memory_table_class;

SolTable *sol_memory_table_create(SolMemory *memory, const char *name, const SolType *schema) {
    SolArena *arena = sol_arena_create(memory);
    MemoryTable *table = SOL_NEW(arena, MemoryTable);
    table->table = (SolTable){&memory_table_class, sol_strdup(arena, name), "memory", sol_type_copy(arena, schema)};
    table->arena = arena;
    table->measured = SOL_NEW_ARRAY(arena, struct Measured, schema->field_count);
    return &table->table;
}

void sol_memory_table_add(SolTable *table, const SolStore *rows) {
    MemoryTable *own = (MemoryTable *)table;
    size_t chunk_count = sol_store_chunk_count(rows);
    sol_lock(&own->mutex);
    BlockList blocks = own->blocks;
    for (size_t first = 0; first < chunk_count; first += BLOCK_CHUNKS) {
        Block block = {rows,
                       first,
                       SOL_MIN(first + BLOCK_CHUNKS, chunk_count),
                       0,
                       SOL_NEW_ARRAY(own->arena, SolBounds, table->schema->field_count),
                       SOL_NEW_ARRAY(own->arena, bool, table->schema->field_count)};
        for (size_t chunk = first; chunk < block.end_chunk; chunk++)
            block.rows += sol_store_chunk_rows(rows, chunk);
        SOL_PUSH(own->arena, &blocks, block);
    }
    own->blocks = blocks;
    sol_unlock(&own->mutex);
}

static BlockList blocks_now(MemoryTable *table) {
    sol_lock(&table->mutex);
    BlockList blocks = table->blocks;
    sol_unlock(&table->mutex);
    return blocks;
}

static SolBounds block_bounds(MemoryTable *table, const Block *block, size_t field, SolArena *scratch) {
    sol_lock(&table->mutex);
    bool measured = block->measured[field];
    SolBounds bounds = block->bounds[field];
    sol_unlock(&table->mutex);
    if (measured)
        return bounds;
    const SolType *type = table->table.schema->fields[field].type;
    bounds = (SolBounds){.no_nulls = true, .only_nulls = true};
    for (size_t chunk = block->first_chunk; chunk < block->end_chunk; chunk++) {
        SolBatch batch = sol_store_read(block->store, chunk, scratch);
        SolBounds more = sol_measure_bounds(&batch.columns[field], batch.rows);
        sol_bounds_merge(type, &bounds, &more);
    }
    sol_lock(&table->mutex);
    bounds.min = bounds.has_min ? sol_value_copy(table->arena, type, &bounds.min) : SOL_NULL_VALUE;
    bounds.max = bounds.has_max ? sol_value_copy(table->arena, type, &bounds.max) : SOL_NULL_VALUE;
    block->bounds[field] = bounds;
    block->measured[field] = true;
    sol_unlock(&table->mutex);
    return bounds;
}

static bool may_match(MemoryTable *table, const SolContext *context, SolArena *scratch, const Block *block,
                      const SolScanRequest *request) {
    SolColumnList filtered = {0};
    SOL_EACH (filter, request->filters)
        sol_expr_collect_columns(scratch, *filter, &filtered);
    SolBounds *bounds = SOL_NEW_ARRAY(scratch, SolBounds, filtered.count);
    for (size_t i = 0; i < filtered.count; i++) {
        long column = sol_column_find(&request->columns, filtered.items[i].id);
        bounds[i] = block_bounds(table, block, request->fields.items[column], scratch);
    }
    SOL_EACH (filter, request->filters)
        if (sol_expr_verdict(context, scratch, *filter, &(SolKnownBounds){filtered, bounds}) == SOL_NO_ROWS)
            return false;
    return true;
}

static double estimate_rows(SolTable *base, SOL_UNUSED SolContext *context, SOL_UNUSED const SolScanRequest *request) {
    BlockList blocks = blocks_now((MemoryTable *)base);
    double rows = 0;
    SOL_EACH (block, blocks)
        rows += (double)block->rows;
    return rows;
}

static SolColumnStatistics statistics(SolTable *base, SolContext *context, const SolScanRequest *request,
                                      size_t column) {
    MemoryTable *table = (MemoryTable *)base;
    size_t field = request->fields.items[column];
    BlockList blocks = blocks_now(table);
    if (blocks.count && table->measured[field].block_count == blocks.count)
        return table->measured[field].statistics;
    SolArena *arena = sol_arena_create(context->memory);
    SolCensus *census = sol_census_create(arena, (size_t)estimate_rows(base, context, request));
    SolArenaMark mark = sol_arena_mark(arena);
    SolBounds bounds = {.no_nulls = true, .only_nulls = true};
    SOL_EACH (block, blocks) {
        sol_check_interrupt(context);
        SolBounds more = block_bounds(table, block, field, arena);
        sol_bounds_merge(base->schema->fields[field].type, &bounds, &more);
        for (size_t chunk = block->first_chunk; chunk < block->end_chunk && sol_census_wants_more(census); chunk++) {
            SolBatch batch = sol_store_read(block->store, chunk, arena);
            sol_census_add(census, arena, &batch.columns[field], batch.rows);
        }
        sol_arena_rewind(arena, mark);
    }
    SolColumnStatistics result = sol_census_result(census);
    result.bounds = bounds;
    sol_arena_destroy(arena);
    table->measured[field] = (struct Measured){blocks.count, result};
    return result;
}

typedef struct Cursor {
    _Alignas(SOL_PADDING) SolBatchFilter *filter;
    const Block *block;
    size_t next_chunk;
} Cursor;

typedef struct MemoryScan {
    SolScan scan;
    MemoryTable *table;
    SolScanOptions options;
    const SolScanRequest *request;
    BlockList blocks;
    Cursor cursors[];
} MemoryScan;

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    MemoryScan *scan = (MemoryScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    if (!cursor->filter)
        cursor->filter =
            sol_batch_filter_create(scan->options.context, sol_arena_create(scan->options.memory), scan->request);
    cursor->block = &scan->blocks.items[morsel];
    cursor->next_chunk = cursor->block->first_chunk;
}

static bool next_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    MemoryScan *scan = (MemoryScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    const Block *block = cursor->block;
    const SolScanRequest *request = scan->request;
    SolArenaMark mark = sol_arena_mark(scratch);
    if (cursor->next_chunk == block->first_chunk && scan->blocks.count > 1 &&
        !may_match(scan->table, scan->options.context, scratch, block, request)) {
        scan->options.counters->pruned_rows += block->rows;
        return false;
    }
    while (cursor->next_chunk < block->end_chunk) {
        sol_arena_rewind(scratch, mark);
        SolBatch stored = sol_store_read(block->store, cursor->next_chunk++, scratch);
        SolBatch requested = sol_batch_new(scratch, request->columns.count, stored.rows);
        for (size_t i = 0; i < requested.column_count; i++)
            requested.columns[i] = stored.columns[request->fields.items[i]];
        scan->options.counters->read_rows += stored.rows;
        *batch = sol_batch_filter_apply(cursor->filter, scratch, &requested);
        if (batch->rows)
            return true;
    }
    return false;
}

static SolScan *open_scan(SolTable *base, const SolScanOptions *options, const SolScanRequest *request) {
    MemoryScan *scan = sol_alloc_zero(options->memory, sizeof *scan + options->threads * sizeof(Cursor));
    scan->table = (MemoryTable *)base;
    scan->options = *options;
    scan->request = request;
    scan->blocks = blocks_now(scan->table);
    scan->scan = (SolScan){scan->blocks.count, begin_morsel, next_batch};
    return &scan->scan;
}

static const SolTableClass memory_table_class = {estimate_rows, statistics, open_scan, false};
