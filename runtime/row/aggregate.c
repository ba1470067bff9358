/* The row engine's aggregate: a hash table of values for each worker, merged by partition at the end. */
#include "kernels/aggregate/value_bytes.h"
#include "kernels/expr/eval.h"
#include "kernels/hash.h"
#include "runtime/aggregate/inputs.h"
#include "runtime/classes.h"

enum { PARTITION_BITS = 6, PARTITIONS = 1 << PARTITION_BITS, FIRST_BUCKETS = 64, ROWS_PER_CHECK = 1024 };

/* A worker keeps this much however short memory is, so that it makes progress. */
#define ALLOWANCE (1 * SOL_MIB)

typedef struct Group {
    struct Group *next_in_partition;
    SolValue keys[]; /* then the states */
} Group;

typedef struct Bucket {
    uint64_t hash;
    Group *group;
} Bucket;

/* What a table holds: the node's groups, or the rows of a distinct set. */
typedef struct Kind {
    SolTypeList key_types;
    size_t call_count;
    size_t state_size;
    SolTypeList spilled_types; /* the keys, then the serialized states */
} Kind;

typedef struct Table {
    const Kind *kind;
    SolArena *arena;
    Bucket *buckets;
    size_t bucket_count;
    size_t count;
    Group *first[PARTITIONS], *last[PARTITIONS];
    SolStore *spilled[PARTITIONS];
} Table;

typedef struct Local {
    SolEvaluator *evaluator;
    SolValue *values; /* of the expressions */
    SolMemory *memory;
    Table *tables; /* one for each kind */
    size_t rows;
} Local;

typedef struct RowAggregate {
    SolOperator op;
    SolAggregateInputs inputs;
    SOL_LIST(Kind) kinds; /* the node's groups, then the distinct sets */
    SolSpillFile *file;
    atomic_bool has_spilled;
} RowAggregate;

static void *state_of(const RowAggregate *aggregate, Group *group, size_t call) {
    return (char *)(group->keys + aggregate->inputs.key_types.count) + aggregate->inputs.layout->offsets[call];
}

static uint64_t hash_keys(const RowAggregate *aggregate, const Kind *kind, const SolValue *keys, size_t count) {
    bool collides = aggregate->op.context->settings.colliding_hash == SOL_ON;
    return collides || !count ? 0 : sol_hash_row(kind->key_types.items, keys, count);
}

static bool is_due_to_grow(const Table *table, size_t more) {
    return (table->count + more) * 4 >= table->bucket_count * 3;
}

static void grow_buckets(const RowAggregate *aggregate, Table *table) {
    size_t count = SOL_MAX(2 * table->bucket_count, FIRST_BUCKETS);
    Bucket *buckets = sol_alloc_zero(sol_arena_memory(table->arena), count * sizeof *buckets);
    for (size_t i = 0; i < table->bucket_count; i++) {
        if (i % ROWS_PER_CHECK == ROWS_PER_CHECK - 1)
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

static bool has_keys(const Kind *kind, const Group *group, const SolValue *keys) {
    for (size_t i = 0; i < kind->key_types.count; i++)
        if (sol_value_compare(kind->key_types.items[i], &group->keys[i], &keys[i]))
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

/* The partition follows the node's keys alone, so a group and its distinct rows end in the same one. */
static Group *add_group(const RowAggregate *aggregate, Table *table, const SolValue *keys, uint64_t hash) {
    const Kind *kind = table->kind;
    size_t key_count = kind->key_types.count;
    Group *group = sol_arena_calloc(table->arena, 1, sizeof *group + key_count * sizeof *keys + kind->state_size);
    for (size_t i = 0; i < key_count; i++)
        group->keys[i] = own_key(table->arena, kind->key_types.items[i], &keys[i]);
    table->count++;

    size_t node_keys = aggregate->inputs.key_types.count;
    size_t partition =
        (key_count == node_keys ? hash : hash_keys(aggregate, kind, keys, node_keys)) >> (64 - PARTITION_BITS);
    *(table->last[partition] ? &table->last[partition]->next_in_partition : &table->first[partition]) = group;
    table->last[partition] = group;
    return group;
}

static Group *find_group(const RowAggregate *aggregate, Table *table, const SolValue *keys) {
    if (is_due_to_grow(table, 0))
        grow_buckets(aggregate, table);
    uint64_t hash = hash_keys(aggregate, table->kind, keys, table->kind->key_types.count);
    size_t mask = table->bucket_count - 1;
    size_t place = hash & mask;
    for (; table->buckets[place].group; place = (place + 1) & mask)
        if (table->buckets[place].hash == hash && has_keys(table->kind, table->buckets[place].group, keys))
            return table->buckets[place].group;
    table->buckets[place] = (Bucket){hash, add_group(aggregate, table, keys, hash)};
    return table->buckets[place].group;
}

static bool passes(const SolValue *values, long filter) {
    return filter < 0 || (!values[filter].is_null && values[filter].boolean);
}

static SolValue *pick_values(SolArena *arena, const SolValue *values, SolIndexList positions) {
    SolValue *picked = SOL_BUFFER(arena, SolValue, positions.count);
    for (size_t i = 0; i < positions.count; i++)
        picked[i] = values[positions.items[i]];
    return picked;
}

/* `row` has the keys and then the feed's columns. */
static void feed_row(const RowAggregate *aggregate, Table *table, SolArena *scratch, const SolFeed *feed,
                     const SolValue *row) {
    Group *group = find_group(aggregate, table, row);
    const SolValue *columns = row + table->kind->key_types.count;
    for (size_t i = 0; i < feed->calls.count; i++) {
        const SolFeedCall *fed = &feed->calls.items[i];
        const SolAggregateCall *call = &aggregate->inputs.layout->calls[fed->call];
        void *state = state_of(aggregate, group, fed->call);
        const SolValue *args = pick_values(scratch, columns, fed->args);
        if (feed->kind == SOL_FEED_SERIALIZED && !args->is_null)
            sol_aggregate_merge_serialized(call, table->arena, scratch, state, &args->string);
        else if (feed->kind == SOL_FEED_ARGUMENTS && passes(columns, fed->filter))
            sol_aggregate_update(call, table->arena, state, args);
    }
}

static void add_kind(RowAggregate *aggregate, SolTypeList key_types, size_t call_count, size_t state_size) {
    SolArena *arena = aggregate->op.arena;
    Kind kind = {.key_types = key_types, .call_count = call_count, .state_size = state_size};
    for (size_t i = 0; i < key_types.count + call_count; i++)
        SOL_PUSH(arena, &kind.spilled_types, i < key_types.count ? key_types.items[i] : sol_type(SOL_BINARY));
    SOL_PUSH(arena, &aggregate->kinds, kind);
}

static void start(SolOperator *op) {
    RowAggregate *aggregate = (RowAggregate *)op;
    SolAggregateInputs *inputs = &aggregate->inputs;
    *inputs = sol_aggregate_inputs(op->arena, &op->plan->aggregate);
    add_kind(aggregate, inputs->key_types, inputs->layout->call_count, inputs->layout->size);
    SOL_EACH (set, inputs->distinct_sets)
        add_kind(aggregate, set->key_types, 0, 0);
    aggregate->file = sol_spill_create(op->context, op->memory);
    op->metrics->path = "row at a time";
    sol_start_input(op, 0);
}

/* Gives the worker empty tables, which keep what they have spilled. */
static void reset_tables(RowAggregate *aggregate, Local *local) {
    sol_memory_destroy(local->memory);
    local->memory = NULL;
    local->memory = sol_memory_create(aggregate->op.memory);
    SolArena *arena = sol_arena_create(local->memory);
    for (size_t i = 0; i < aggregate->kinds.count; i++) {
        Table empty = {.kind = &aggregate->kinds.items[i], .arena = arena};
        memcpy(empty.spilled, local->tables[i].spilled, sizeof empty.spilled);
        local->tables[i] = empty;
    }
}

static void open_local(SolOperator *op, void *state, SolArena *arena) {
    RowAggregate *aggregate = (RowAggregate *)op;
    Local *local = state;
    SolExprList exprs = aggregate->inputs.exprs;
    local->evaluator = sol_evaluator_create(op->context, arena, exprs, op->plan->inputs.items[0]->output);
    local->values = SOL_NEW_ARRAY(arena, SolValue, exprs.count);
    local->tables = SOL_NEW_ARRAY(arena, Table, aggregate->kinds.count);
    reset_tables(aggregate, local);
}

/* The keys, and then each call's result or serialized state. */
static SolValue *output_row(const RowAggregate *aggregate, SolArena *arena, const Kind *kind, Group *group,
                            bool serializes) {
    size_t key_count = kind->key_types.count;
    SolValue *row = SOL_BUFFER(arena, SolValue, key_count + kind->call_count);
    memcpy(row, group->keys, key_count * sizeof *row);
    for (size_t i = 0; i < kind->call_count; i++) {
        const SolAggregateCall *call = &aggregate->inputs.layout->calls[i];
        void *state = state_of(aggregate, group, i);
        row[key_count + i] = serializes ? (SolValue){.string = sol_aggregate_serialize(call, arena, state)}
                                        : sol_aggregate_result(call, arena, state);
    }
    return row;
}

static void spill_partition(RowAggregate *aggregate, SolArena *scratch, Table *table, size_t partition) {
    SolOperator *op = &aggregate->op;
    SolTypeList types = table->kind->spilled_types;
    SolStore **store = &table->spilled[partition];
    for (Group *group = table->first[partition]; group;) {
        sol_check_interrupt(op->context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_batch_new(scratch, types.count, 0);
        for (size_t i = 0; i < types.count; i++)
            batch.columns[i] = sol_vector_new_nulls(scratch, types.items[i], ROWS_PER_CHECK);
        for (; group && batch.rows < ROWS_PER_CHECK; group = group->next_in_partition, batch.rows++) {
            const SolValue *row = output_row(aggregate, scratch, table->kind, group, true);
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

static void spill(RowAggregate *aggregate, SolArena *scratch, Local *local) {
    for (size_t kind = 0; kind < aggregate->kinds.count; kind++)
        for (size_t partition = 0; partition < PARTITIONS; partition++)
            spill_partition(aggregate, scratch, &local->tables[kind], partition);
    reset_tables(aggregate, local);
    aggregate->has_spilled = true;
}

static bool should_spill(const RowAggregate *aggregate, const Local *local) {
    const SolContext *context = aggregate->op.context;
    size_t wanted = 0;
    for (const Table *table = local->tables; table < local->tables + aggregate->kinds.count; table++)
        wanted += is_due_to_grow(table, ROWS_PER_CHECK) ? 2 * table->bucket_count * sizeof(Bucket) : 0;
    bool can_split = aggregate->inputs.key_types.count > 0;
    return can_split && sol_should_spill(context, wanted) &&
           (sol_memory_used(local->memory) > ALLOWANCE || context->settings.force_spill == SOL_ON);
}

static void push_row(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolValue *row) {
    RowAggregate *aggregate = (RowAggregate *)op;
    const SolAggregateInputs *inputs = &aggregate->inputs;
    Local *local = sol_local(op, worker);
    sol_evaluator_seek(local->evaluator, worker->order);
    sol_evaluate_row(local->evaluator, worker->scratch, row, local->values);
    feed_row(aggregate, &local->tables[0], worker->scratch, &inputs->feed, local->values);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++) {
        const SolDistinctSet *set = &inputs->distinct_sets.items[i];
        if (passes(local->values, set->filter))
            find_group(aggregate, &local->tables[1 + i], pick_values(worker->scratch, local->values, set->keys));
    }
    if (local->rows++ % ROWS_PER_CHECK == 0 && should_spill(aggregate, local))
        spill(aggregate, worker->scratch, local);
}

static void seal_worker(SolOperator *op, SolWorker *worker, size_t index) {
    RowAggregate *aggregate = (RowAggregate *)op;
    Local *local = sol_local_if_open(op, index);
    if (!local)
        return;
    spill(aggregate, worker->scratch, local);
    for (size_t kind = 0; kind < aggregate->kinds.count; kind++)
        for (size_t partition = 0; partition < PARTITIONS; partition++)
            if (local->tables[kind].spilled[partition])
                sol_store_seal(local->tables[kind].spilled[partition]);
}

static void input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    RowAggregate *aggregate = (RowAggregate *)op;
    if (aggregate->has_spilled)
        sol_run_tasks(op, op->threads, seal_worker);
    sol_schedule(op, aggregate->inputs.key_types.count ? PARTITIONS : 1);
}

static void merge_spilled(const RowAggregate *aggregate, SolArena *scratch, Table *target, const SolStore *store) {
    static const SolFeed no_calls;
    const SolFeed *feed = target->kind->call_count ? &aggregate->inputs.layout->serialized : &no_calls;
    for (size_t chunk = 0; store && chunk < sol_store_chunk_count(store); chunk++) {
        sol_check_interrupt(aggregate->op.context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_store_read(store, chunk, scratch);
        SolValue *values = SOL_BUFFER(scratch, SolValue, batch.column_count);
        for (size_t row = 0; row < batch.rows; row++) {
            for (size_t i = 0; i < batch.column_count; i++)
                values[i] = sol_vector_get(&batch.columns[i], row);
            feed_row(aggregate, target, scratch, feed, values);
        }
        sol_arena_rewind(scratch, mark);
    }
}

static void check_now_and_then(const RowAggregate *aggregate, size_t *count) {
    if (++*count % ROWS_PER_CHECK == 0)
        sol_check_interrupt(aggregate->op.context);
}

/* One partition of all workers' tables of a kind. */
static Table *merge_partition(RowAggregate *aggregate, SolWorker *worker, SolArena *arena, size_t kind,
                              size_t partition) {
    Table *merged = SOL_NEW(arena, Table);
    merged->kind = &aggregate->kinds.items[kind];
    merged->arena = arena;
    size_t count = 0;
    for (size_t index = 0; index < aggregate->op.threads; index++) {
        const Local *local = sol_local_if_open(&aggregate->op, index);
        if (!local)
            continue;
        merge_spilled(aggregate, worker->scratch, merged, local->tables[kind].spilled[partition]);
        for (Group *group = local->tables[kind].first[partition]; group; group = group->next_in_partition) {
            check_now_and_then(aggregate, &count);
            Group *target = find_group(aggregate, merged, group->keys);
            for (size_t call = 0; call < merged->kind->call_count; call++)
                sol_aggregate_merge(&aggregate->inputs.layout->calls[call], arena, state_of(aggregate, target, call),
                                    state_of(aggregate, group, call));
        }
    }
    return merged;
}

static void produce(SolOperator *op, SolWorker *worker, size_t partition) {
    RowAggregate *aggregate = (RowAggregate *)op;
    SolMemory *memory = sol_memory_create(op->memory);
    SolArena *arena = sol_arena_create(memory);
    Table *groups = merge_partition(aggregate, worker, arena, 0, partition);
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    size_t count = 0;
    for (size_t set = 0; set < aggregate->inputs.distinct_sets.count; set++) {
        const Table *rows = merge_partition(aggregate, worker, arena, 1 + set, partition);
        for (const Group *row = rows->first[partition]; row; row = row->next_in_partition) {
            check_now_and_then(aggregate, &count);
            feed_row(aggregate, groups, worker->scratch, &aggregate->inputs.distinct_sets.items[set].feed, row->keys);
            sol_arena_rewind(worker->scratch, mark);
        }
    }
    if (!aggregate->inputs.key_types.count)
        find_group(aggregate, groups, NULL);
    bool is_partial = op->plan->aggregate.phase == SOL_AGGREGATE_PARTIAL;
    for (Group *group = groups->first[partition]; group; group = group->next_in_partition) {
        if (!sol_emit_row(op, worker, output_row(aggregate, worker->scratch, groups->kind, group, is_partial)))
            break;
        sol_arena_rewind(worker->scratch, mark);
    }
    sol_memory_destroy(memory);
}

const SolOperatorClass sol_row_aggregate_class = {
    .size = sizeof(RowAggregate),
    .local_size = sizeof(Local),
    .start = start,
    .open_local = open_local,
    .push_row = push_row,
    .input_ended = input_ended,
    .produce = produce,
};
