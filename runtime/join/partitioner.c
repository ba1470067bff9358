/* Radix partitioning. Rows wait in a buffer that fits in cache, so that each store receives long runs. */
#include "runtime/join/partitioner.h"

#include "kernels/hash.h"

enum { RUN_ROWS = 128, FIRST_HASH_BIT = 20, MAX_WAITING_STRING_BYTES = 2 << 20 };

struct SolPartitioner {
    SolPartitioning plan;
    SolStore **stores;
    SolMemory *memory; /* of the rest */
    SolBatch waiting;
    size_t capacity;
    uint8_t **valid; /* for each column, which takes it up at its first NULL */
    uint16_t *partitions;
    uint32_t *order;
    SolArena *pointees; /* in a scope of its own, which measures it */
    size_t pointee_limit;
};

SolPartitioner *sol_partitioner_create(const SolPartitioning *partitioning, SolTypeList types) {
    SolMemory *memory = sol_memory_create(partitioning->memory);
    SolArena *arena = sol_arena_create(memory);
    size_t capacity = SOL_MAX(partitioning->count * RUN_ROWS, SOL_BATCH_ROWS);
    SolPartitioner *partitioner = SOL_NEW(arena, SolPartitioner);
    *partitioner = (SolPartitioner){
        .plan = *partitioning,
        .stores = sol_alloc(partitioning->memory, partitioning->count * sizeof(SolStore *)),
        .memory = memory,
        .waiting = sol_batch_new(arena, types.count, 0),
        .capacity = capacity,
        .valid = SOL_NEW_ARRAY(arena, uint8_t *, types.count),
        .partitions = SOL_BUFFER(arena, uint16_t, capacity),
        .order = SOL_BUFFER(arena, uint32_t, capacity),
        .pointees = sol_arena_create(sol_memory_create(memory)),
        .pointee_limit = MAX_WAITING_STRING_BYTES,
    };
    for (size_t i = 0; i < types.count; i++) {
        partitioner->waiting.columns[i] = sol_vector_new(arena, types.items[i], capacity);
        partitioner->valid[i] = SOL_BUFFER(arena, uint8_t, capacity);
    }
    for (size_t i = 0; i < partitioning->count; i++) {
        partitioner->stores[i] =
            sol_store_create(partitioning->context, partitioning->memory, partitioning->file, types);
        if (partitioning->spills)
            sol_store_spill(partitioner->stores[i]);
    }
    return partitioner;
}

/* Sorts the waiting rows by partition into `order`, and returns where each partition ends there. */
static const uint32_t *sort_waiting(const SolPartitioner *partitioner, SolArena *scratch) {
    uint32_t *cursors = SOL_NEW_ARRAY(scratch, uint32_t, partitioner->plan.count + 1);
    const uint16_t *partitions = partitioner->partitions;
    uint32_t *order = partitioner->order;
    size_t rows = partitioner->waiting.rows;
    for (size_t row = 0; row < rows; row++)
        cursors[partitions[row] + 1]++;
    for (size_t i = 0; i < partitioner->plan.count; i++)
        cursors[i + 1] += cursors[i];
    for (size_t row = 0; row < rows; row++)
        order[cursors[partitions[row]]++] = (uint32_t)row;
    return cursors;
}

static void flush(SolPartitioner *partitioner, SolArena *scratch) {
    const uint32_t *ends = sort_waiting(partitioner, scratch);
    size_t done = 0;
    for (size_t i = 0; i < partitioner->plan.count; i++) {
        while (done < ends[i]) {
            SolArenaMark mark = sol_arena_mark(scratch);
            size_t count = SOL_MIN(ends[i] - done, SOL_BATCH_ROWS);
            SolBatch run = sol_batch_take(scratch, &partitioner->waiting, partitioner->order + done, count);
            sol_store_append(partitioner->stores[i], &run, 0);
            sol_arena_rewind(scratch, mark);
            done += count;
        }
    }
    partitioner->waiting.rows = 0;
    for (size_t i = 0; i < partitioner->waiting.column_count; i++)
        partitioner->waiting.columns[i].valid = NULL;
    sol_arena_reset(partitioner->pointees);
    /* The arena keeps its blocks, so only further growth says that it is full again. */
    size_t kept = sol_memory_used(sol_arena_memory(partitioner->pointees));
    partitioner->pointee_limit = SOL_MAX(partitioner->pointee_limit, kept);
}

static void assign_partitions(const SolPartitioning *plan, SolArena *scratch, const SolBatch *batch,
                              uint16_t *restrict partitions) {
    size_t rows = batch->rows;
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    sol_hash_columns(scratch, batch->columns, plan->key_count, rows, hashes);
    size_t shift = FIRST_HASH_BIT + plan->level * SOL_PARTITION_BITS;
    size_t mask = plan->context->settings.colliding_hash == SOL_ON ? 0 : plan->count - 1;
    for (size_t row = 0; row < rows; row++)
        partitions[row] = (uint16_t)(hashes[row] >> shift & mask);
}

void sol_partitioner_add(SolPartitioner *partitioner, SolArena *scratch, const SolBatch *batch) {
    SolBatch *waiting = &partitioner->waiting;
    if (waiting->rows + batch->rows > partitioner->capacity ||
        sol_memory_used(sol_arena_memory(partitioner->pointees)) > partitioner->pointee_limit)
        flush(partitioner, scratch);
    assign_partitions(&partitioner->plan, scratch, batch, partitioner->partitions + waiting->rows);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector *column = &waiting->columns[i];
        if (!column->valid && sol_vector_may_have_nulls(&batch->columns[i]))
            column->valid = memset(partitioner->valid[i], 1, waiting->rows);
        sol_vector_write(column, waiting->rows, &batch->columns[i], batch->rows);
        SolVector written = sol_vector_slice(column, waiting->rows);
        sol_vector_own(partitioner->pointees, &written, batch->rows);
    }
    waiting->rows += batch->rows;
}

SolStore **sol_partitioner_finish(SolPartitioner *partitioner, SolArena *scratch) {
    flush(partitioner, scratch);
    SolStore **stores = partitioner->stores;
    sol_memory_destroy(partitioner->memory);
    return stores;
}
