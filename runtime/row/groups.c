/* A worker's hash table of groups, which spills by partition. */
#include "runtime/row/groups.h"

#include "kernels/aggregate/value_bytes.h"
#include "kernels/hash.h"

enum { FIRST_BUCKETS = 64 };
/* A worker keeps this much however short memory is, so that it makes progress. */
#define ALLOWANCE (1 * SOL_MIB)

uint64_t sol_row_hash_keys(const SolRowAggregate *aggregate, const SolRowTableSet *set, const SolValue *keys) {
    size_t count = set->key_types.count;
    bool collides = aggregate->op.context->settings.colliding_hash == SOL_ON;
    return collides || !count ? 0 : sol_hash_row(set->key_types.items, keys, count);
}

static bool is_due_to_grow(const SolRowTable *table, size_t more) {
    return (table->count + more) * 4 >= table->bucket_count * 3;
}

static void grow_buckets(const SolRowAggregate *aggregate, SolRowTable *table) {
    if (!table->memory) {
        table->memory = sol_memory_create(aggregate->op.memory);
        table->arena = sol_arena_create(table->memory);
    }
    size_t count = SOL_MAX(2 * table->bucket_count, FIRST_BUCKETS);
    SolRowBucket *buckets = sol_alloc_zero(table->memory, count * sizeof *buckets);
    for (size_t i = 0; i < table->bucket_count; i++) {
        if (i % SOL_ROWS_PER_CHECK == SOL_ROWS_PER_CHECK - 1)
            sol_check_interrupt(aggregate->op.context);
        if (!table->buckets[i].group)
            continue;
        size_t place = table->buckets[i].hash & (count - 1);
        while (buckets[place].group)
            place = (place + 1) & (count - 1);
        buckets[place] = table->buckets[i];
    }
    sol_free(table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
}

static bool has_keys(const SolRowTableSet *set, const SolKeyedGroup *group, const SolValue *keys) {
    for (size_t i = 0; i < set->key_types.count; i++)
        if (sol_value_compare(set->key_types.items[i], &group->keys[i], &keys[i]))
            return false;
    return true;
}

static SolValue own_key(SolArena *arena, const SolType *type, const SolValue *key) {
    if (!sol_type_is_floating(type) && !sol_type_is_nested(type))
        return sol_value_copy(arena, type, key);
    char *bytes = sol_arena_alloc(arena, sol_value_bytes_size(type, key));
    sol_value_bytes_write(bytes, type, key, true);
    return sol_value_bytes_read(arena, type, &(const char *){bytes});
}

static SolKeyedGroup *add_group(SolRowTable *table, const SolValue *keys, uint64_t hash) {
    const SolRowTableSet *set = table->set;
    size_t key_count = set->key_types.count;
    SolKeyedGroup *group =
        sol_arena_calloc(table->arena, 1, sizeof *group + key_count * sizeof *keys + set->state_size);
    for (size_t i = 0; i < key_count; i++)
        group->keys[i] = own_key(table->arena, set->key_types.items[i], &keys[i]);
    table->count++;
    size_t partition = hash >> (64 - SOL_ROW_PARTITION_BITS);
    *(table->last[partition] ? &table->last[partition]->next_in_partition : &table->first[partition]) = group;
    table->last[partition] = group;
    return group;
}

SolKeyedGroup *sol_row_table_find(const SolRowAggregate *aggregate, SolRowTable *table, const SolValue *keys) {
    if (is_due_to_grow(table, 0))
        grow_buckets(aggregate, table);
    uint64_t hash = sol_row_hash_keys(aggregate, table->set, keys);
    size_t mask = table->bucket_count - 1;
    size_t place = hash & mask;
    for (; table->buckets[place].group; place = (place + 1) & mask)
        if (table->buckets[place].hash == hash && has_keys(table->set, table->buckets[place].group, keys))
            return table->buckets[place].group;
    table->buckets[place] = (SolRowBucket){hash, add_group(table, keys, hash)};
    return table->buckets[place].group;
}

void sol_row_table_feed(const SolRowAggregate *aggregate, SolRowTable *table, SolArena *scratch, const SolFeed *feed,
                        const SolValue *row) {
    SolKeyedGroup *group = sol_row_table_find(aggregate, table, row);
    const SolValue *columns = row + table->set->key_types.count;
    for (size_t i = 0; i < feed->calls.count; i++) {
        const SolFeedCall *fed = &feed->calls.items[i];
        const SolAggregateCall *call = &aggregate->inputs.layout->calls[fed->call];
        void *state = sol_group_state(aggregate, group, fed->call);
        const SolValue *args = sol_row_pick(scratch, columns, fed->args);
        if (feed->kind == SOL_FEED_SERIALIZED && !args->is_null)
            sol_aggregate_merge_serialized(call, table->arena, scratch, state, &args->string);
        else if (feed->kind == SOL_FEED_ARGUMENTS && sol_row_passes(columns, fed->filter))
            sol_aggregate_update(call, table->arena, state, args);
    }
}

SolRowTableSet *sol_row_table_set_create(SolOperator *op, SolTypeList key_types, size_t call_count, size_t state_size) {
    SolRowTableSet *set = SOL_NEW(op->arena, SolRowTableSet);
    *set = (SolRowTableSet){.key_types = key_types, .call_count = call_count, .state_size = state_size};
    for (size_t i = 0; i < key_types.count + call_count; i++)
        SOL_PUSH(op->arena, &set->spilled_types, i < key_types.count ? key_types.items[i] : sol_type(SOL_BINARY));
    set->tables = SOL_NEW_ARRAY(op->arena, SolRowTable, op->threads);
    for (size_t i = 0; i < op->threads; i++)
        set->tables[i].set = set;
    return set;
}

void sol_row_table_empty(SolRowTable *table) {
    SolRowTable empty = {.set = table->set, .rows = table->rows};
    memcpy(empty.spilled, table->spilled, sizeof empty.spilled);
    sol_memory_destroy(table->memory);
    *table = empty;
}

SolValue *sol_group_output(const SolRowAggregate *aggregate, SolArena *arena, const SolRowTableSet *set,
                           SolKeyedGroup *group, bool serializes) {
    size_t key_count = set->key_types.count;
    SolValue *row = SOL_BUFFER(arena, SolValue, key_count + set->call_count);
    memcpy(row, group->keys, key_count * sizeof *row);
    for (size_t i = 0; i < set->call_count; i++) {
        const SolAggregateCall *call = &aggregate->inputs.layout->calls[i];
        void *state = sol_group_state(aggregate, group, i);
        row[key_count + i] = serializes ? (SolValue){.string = sol_aggregate_serialize(call, arena, state)}
                                        : sol_aggregate_result(call, arena, state);
    }
    return row;
}

static void spill_partition(SolRowAggregate *aggregate, SolArena *scratch, SolRowTable *table, size_t partition) {
    SolOperator *op = &aggregate->op;
    SolTypeList types = table->set->spilled_types;
    SolStore **store = &table->spilled[partition];
    for (SolKeyedGroup *group = table->first[partition]; group;) {
        sol_check_interrupt(op->context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_batch_new(scratch, types.count, 0);
        for (size_t i = 0; i < types.count; i++)
            batch.columns[i] = sol_vector_new_nulls(scratch, types.items[i], SOL_ROWS_PER_CHECK);
        for (; group && batch.rows < SOL_ROWS_PER_CHECK; group = group->next_in_partition, batch.rows++) {
            const SolValue *row = sol_group_output(aggregate, scratch, table->set, group, true);
            for (size_t i = 0; i < types.count; i++)
                sol_vector_set(&batch.columns[i], batch.rows, &row[i]);
        }
        if (!*store)
            *store = sol_store_create(op->context, op->memory, aggregate->file, types);
        sol_store_append(*store, &batch, 0);
        sol_store_spill(*store);
        sol_arena_rewind(scratch, mark);
    }
}

void sol_row_table_spill(SolRowAggregate *aggregate, SolArena *scratch, SolRowTable *table) {
    for (size_t partition = 0; partition < SOL_ROW_PARTITIONS; partition++)
        spill_partition(aggregate, scratch, table, partition);
    sol_row_table_empty(table);
    table->set->has_spilled = true;
}

bool sol_row_table_is_pressed(const SolRowAggregate *aggregate, const SolRowTable *table) {
    if (table->count <= 1 || sol_memory_used(table->memory) <= ALLOWANCE)
        return false;
    size_t wanted = is_due_to_grow(table, SOL_ROWS_PER_CHECK) ? 2 * table->bucket_count * sizeof(SolRowBucket) : 0;
    return sol_should_spill(aggregate->op.context, wanted);
}
