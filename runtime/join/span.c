/* Reads parts of stores. */
#include "runtime/join/span.h"

SolSpan sol_span_of(SolArena *arena, SolStore *store) {
    sol_store_seal(store);
    size_t chunks = sol_store_chunk_count(store);
    uint64_t *starts = SOL_NEW_ARRAY(arena, uint64_t, chunks + 1);
    for (size_t i = 0; i < chunks; i++)
        starts[i + 1] = starts[i] + sol_store_chunk_rows(store, i);
    return (SolSpan){store, starts, 0, starts[chunks]};
}

static size_t first_chunk(const SolSpan *span) {
    size_t low = 0;
    size_t high = sol_store_chunk_count(span->store);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (span->chunk_starts[middle] <= span->first)
            low = middle;
        else
            high = middle;
    }
    return low;
}

SolBatch sol_span_next(SolSpan *span, SolArena *arena) {
    size_t chunk = first_chunk(span);
    SolBatch batch = sol_store_read(span->store, chunk, arena);
    size_t skipped = span->first - span->chunk_starts[chunk];
    size_t rows = SOL_MIN(batch.rows - skipped, span->rows);
    *span = sol_span_part(*span, rows, span->rows - rows);
    return sol_batch_slice(arena, &batch, skipped, rows);
}

size_t sol_span_bytes(SolSpan span) {
    return span.rows ? (size_t)((SolUint128)sol_store_bytes(span.store) * span.rows / sol_store_rows(span.store)) : 0;
}

typedef struct Load {
    SolSpan span;
    SolBatch target;
} Load;

static void write_rows(const SolBatch *target, size_t offset, const SolBatch *rows) {
    for (size_t i = 0; i < target->column_count; i++)
        sol_vector_write(&target->columns[i], offset, &rows->columns[i], rows->rows);
}

/* Gives `valid` to the columns that have it in some chunk; to all, if that cannot be seen without decoding. */
static void add_validity(const SolJoinBuilder *builder, const Load *load) {
    bool is_known = sol_store_lends(load->span.store);
    uint64_t end = load->span.first + load->span.rows;
    for (size_t chunk = first_chunk(&load->span); load->span.chunk_starts[chunk] < end; chunk++) {
        SolBatch rows = is_known ? sol_store_read(load->span.store, chunk, builder->arena) : (SolBatch){0};
        for (size_t i = 0; i < load->target.column_count; i++)
            if (!load->target.columns[i].valid && (!is_known || rows.columns[i].valid))
                load->target.columns[i].valid = SOL_JOIN_ARRAY(builder, uint8_t, load->span.rows);
    }
}

static void load_borrowed(void *state, SolArena *scratch, size_t first, size_t count, size_t thread SOL_UNUSED) {
    const Load *load = state;
    for (SolSpan rest = sol_span_part(load->span, first, count); rest.rows;) {
        size_t offset = rest.first - load->span.first;
        SolBatch rows = sol_span_next(&rest, scratch);
        write_rows(&load->target, offset, &rows);
    }
}

static void load_copied(const SolJoinBuilder *builder, const Load *load) {
    SolArena *scratch = sol_arena_create(sol_arena_memory(builder->arena));
    for (SolSpan rest = load->span; rest.rows; sol_arena_reset(scratch)) {
        sol_check_interrupt(builder->context);
        size_t offset = rest.first - load->span.first;
        SolBatch rows = sol_span_next(&rest, scratch);
        write_rows(&load->target, offset, &rows);
        for (size_t i = 0; i < rows.column_count; i++) {
            SolVector written = sol_vector_slice(&load->target.columns[i], offset);
            sol_vector_own(builder->arena, &written, rows.rows);
        }
    }
    sol_arena_destroy(scratch);
}

SolBatch sol_span_load(const SolJoinBuilder *builder, SolSpan span, SolTypeList types) {
    Load load = {span, sol_batch_new(builder->arena, types.count, span.rows)};
    for (size_t i = 0; i < types.count; i++)
        load.target.columns[i] = sol_vector_new(builder->arena, types.items[i], span.rows);
    add_validity(builder, &load);
    if (sol_store_lends(span.store))
        sol_join_for_rows(builder, span.rows, load_borrowed, &load);
    else
        load_copied(builder, &load);
    for (size_t i = 0; i < types.count; i++) {
        SolVector *column = &load.target.columns[i];
        if (column->valid && !memchr(column->valid, 0, span.rows)) {
            sol_free(column->valid);
            column->valid = NULL;
        }
    }
    return load.target;
}
