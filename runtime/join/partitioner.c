/* Radix partitioning. Rows are scattered into a run for each partition, and a full run becomes a packed chunk of that
 * partition's store: fresh memory costs more than packing does. */
#include "runtime/join/partitioner.h"

#include "kernels/hash.h"
#include "kernels/join/builder.h"

enum {
    RUN_GAP = 16, /* keeps the runs' ends, which advance together, out of the same cache sets */
    FIRST_HASH_BIT = 20,
};

struct SolPartitioner {
    SolPartitioning plan;
    SolStore **stores;
    SolArena *arena; /* of the rest */
    size_t run_rows;
    SolBatch runs;
    uint32_t *run_lengths;
    SolText buffer;
    SolArena *pointees;
    size_t pointee_limit;
};

static size_t run_start(const SolPartitioner *partitioner, size_t partition) {
    return partition * (partitioner->run_rows + RUN_GAP);
}

static void empty_pointees(SolPartitioner *partitioner) {
    sol_arena_reset(partitioner->pointees);
    partitioner->pointee_limit =
        sol_arena_allocated(partitioner->pointees) + partitioner->plan.count * SOL_PARTITION_POINTEE_BYTES;
}

SolPartitioner *sol_partitioner_create(const SolPartitioning *partitioning, SolTypeList types) {
    SolArena *arena = sol_arena_create(partitioning->memory);
    SolPartitioner *partitioner = SOL_NEW(arena, SolPartitioner);
    *partitioner = (SolPartitioner){
        .plan = *partitioning,
        .stores = sol_alloc(partitioning->memory, partitioning->count * sizeof(SolStore *)),
        .arena = arena,
        .run_rows = SOL_MIN((size_t)partitioning->context->settings.batch_rows, SOL_PARTITION_RUN_ROWS),
        .run_lengths = SOL_NEW_ARRAY(arena, uint32_t, partitioning->count),
        .buffer = {.arena = arena},
        .pointees = sol_arena_create(partitioning->memory),
    };
    empty_pointees(partitioner);
    partitioner->runs = sol_batch_new(arena, types.count, run_start(partitioner, partitioning->count));
    for (size_t i = 0; i < types.count; i++)
        partitioner->runs.columns[i] = sol_vector_new(arena, types.items[i], partitioner->runs.rows);
    SolSpillFile *file = sol_spill_create(partitioning->context, partitioning->memory);
    for (size_t i = 0; i < partitioning->count; i++) {
        partitioner->stores[i] = sol_store_create(partitioning->context, partitioning->memory, file, types);
        if (partitioning->spills)
            sol_store_spill(partitioner->stores[i]);
    }
    return partitioner;
}

static void flush_run(SolPartitioner *partitioner, SolArena *scratch, size_t partition) {
    SolArenaMark mark = sol_arena_mark(scratch);
    size_t rows = partitioner->run_lengths[partition];
    SolBatch run = sol_batch_slice(scratch, &partitioner->runs, run_start(partitioner, partition), rows);
    if (rows)
        sol_store_append_packed(partitioner->stores[partition], &run, &partitioner->buffer, scratch);
    partitioner->run_lengths[partition] = 0;
    sol_arena_rewind(scratch, mark);
}

static void flush_all(SolPartitioner *partitioner, SolArena *scratch) {
    for (size_t partition = 0; partition < partitioner->plan.count; partition++)
        flush_run(partitioner, scratch, partition);
    empty_pointees(partitioner);
}

static const uint32_t *partitions_of(const SolPartitioning *plan, SolArena *scratch, const SolBatch *batch) {
    size_t rows = batch->rows;
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    uint32_t *restrict partitions = SOL_BUFFER(scratch, uint32_t, rows);
    sol_hash_columns(scratch, batch->columns, plan->key_count, rows, hashes);
    size_t shift = FIRST_HASH_BIT + plan->level * SOL_PARTITION_BITS;
    size_t mask = plan->context->settings.colliding_hash == SOL_ON ? 0 : plan->count - 1;
    for (size_t row = 0; row < rows; row++)
        partitions[row] = (uint32_t)(hashes[row] >> shift & mask);
    return partitions;
}

/* A flat column whose slots may wait in `runs`, with `valid` just if that has it. */
static SolVector prepare_column(SolPartitioner *partitioner, SolArena *scratch, SolVector *runs,
                                const SolVector *column, size_t rows) {
    size_t run_slots = partitioner->runs.rows;
    if (!runs->valid && sol_vector_may_have_nulls(column))
        runs->valid = memset(SOL_BUFFER(partitioner->arena, uint8_t, run_slots), 1, run_slots);
    if (column->form == SOL_FLAT && !sol_type_is_indirect(column->type) && !column->valid == !runs->valid)
        return *column;
    SolVector flat = sol_vector_new(scratch, column->type, rows);
    flat.valid = runs->valid ? SOL_BUFFER(scratch, uint8_t, rows) : NULL;
    sol_vector_write(&flat, 0, column, rows);
    sol_vector_own(partitioner->pointees, &flat, rows);
    return flat;
}

/* Gives rows their places in the runs, up to and including one that fills its run. Returns how many it placed. */
static size_t place_rows(const SolPartitioner *partitioner, const uint32_t *partitions, size_t rows,
                         uint32_t *restrict places) {
    uint32_t *restrict lengths = partitioner->run_lengths;
    uint32_t run_rows = (uint32_t)partitioner->run_rows;
    for (size_t row = 0; row < rows; row++) {
        uint32_t length = lengths[partitions[row]]++;
        places[row] = partitions[row] * (run_rows + RUN_GAP) + length;
        if (length + 1 == run_rows)
            return row + 1;
    }
    return rows;
}

void sol_partitioner_add(SolPartitioner *partitioner, SolArena *scratch, const SolBatch *batch) {
    SolVector *runs = partitioner->runs.columns;
    SolBatch flat = sol_batch_new(scratch, batch->column_count, batch->rows);
    for (size_t i = 0; i < flat.column_count; i++)
        flat.columns[i] = prepare_column(partitioner, scratch, &runs[i], &batch->columns[i], flat.rows);
    const uint32_t *partitions = partitions_of(&partitioner->plan, scratch, &flat);
    uint32_t *places = SOL_BUFFER(scratch, uint32_t, flat.rows);
    for (size_t done = 0; done < flat.rows;) {
        size_t count = place_rows(partitioner, partitions + done, flat.rows - done, places);
        for (size_t i = 0; i < flat.column_count; i++)
            sol_join_scatter(&runs[i], &flat.columns[i], done, places, count);
        done += count;
        if (partitioner->run_lengths[partitions[done - 1]] == partitioner->run_rows)
            flush_run(partitioner, scratch, partitions[done - 1]);
    }
    if (sol_arena_allocated(partitioner->pointees) > partitioner->pointee_limit)
        flush_all(partitioner, scratch);
}

SolStore **sol_partitioner_finish(SolPartitioner *partitioner, SolArena *scratch) {
    flush_all(partitioner, scratch);
    SolStore **stores = partitioner->stores;
    sol_arena_destroy(partitioner->pointees);
    sol_arena_destroy(partitioner->arena);
    return stores;
}
