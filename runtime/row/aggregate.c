/* The row engine's aggregate: a hash table of values for each worker, merged by partition at the end. */
#include "kernels/aggregate/value_bytes.h"
#include "kernels/expr/eval.h"
#include "kernels/hash.h"
#include "runtime/aggregate/inputs.h"
#include "runtime/classes.h"

enum { PARTITION_BITS = 6, PARTITIONS = 1 << PARTITION_BITS, FIRST_BUCKETS = 64, ROWS_PER_CHECK = 1024 };

/* A partition that does not fit is read once for each of four shares, and so on. Shares use bits of the hash that
 * neither partitions nor buckets do. */
enum { SPLIT_BITS = 2, MAX_SHARE_BITS = 12, SHARE_SHIFT = 32 };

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
    struct Table *tables;      /* one for each worker */
    atomic_bool has_spilled;
} Kind;

typedef struct Table {
    Kind *kind;
    SolMemory *memory; /* NULL until there is a group */
    SolArena *arena;
    Bucket *buckets;
    size_t bucket_count;
    size_t count;
    size_t rows;
    Group *first[PARTITIONS], *last[PARTITIONS];
    SolStore *spilled[PARTITIONS];
} Table;

typedef struct Local {
    SolEvaluator *evaluator;
    SolValue *values; /* of the expressions */
} Local;

typedef struct RowAggregate {
    SolOperator op;
    SolAggregateInputs inputs;
    Kind *groups;
    Kind **distinct_rows; /* one for each distinct set */
    size_t draining;      /* the distinct set that is being fed to `groups` */
    Kind *sealing;
    SolSpillFile *file;
} RowAggregate;

static void *state_of(const RowAggregate *aggregate, Group *group, size_t call) {
    return (char *)(group->keys + aggregate->inputs.key_types.count) + aggregate->inputs.layout->offsets[call];
}

static uint64_t hash_keys(const RowAggregate *aggregate, const Kind *kind, const SolValue *keys) {
    size_t count = kind->key_types.count;
    bool collides = aggregate->op.context->settings.colliding_hash == SOL_ON;
    return collides || !count ? 0 : sol_hash_row(kind->key_types.items, keys, count);
}

static bool is_due_to_grow(const Table *table, size_t more) {
    return (table->count + more) * 4 >= table->bucket_count * 3;
}

static void grow_buckets(const RowAggregate *aggregate, Table *table) {
    if (!table->memory) {
        table->memory = sol_memory_create(aggregate->op.memory);
        table->arena = sol_arena_create(table->memory);
    }
    size_t count = SOL_MAX(2 * table->bucket_count, FIRST_BUCKETS);
    Bucket *buckets = sol_alloc_zero(table->memory, count * sizeof *buckets);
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

static Group *add_group(Table *table, const SolValue *keys, uint64_t hash) {
    const Kind *kind = table->kind;
    size_t key_count = kind->key_types.count;
    Group *group = sol_arena_calloc(table->arena, 1, sizeof *group + key_count * sizeof *keys + kind->state_size);
    for (size_t i = 0; i < key_count; i++)
        group->keys[i] = own_key(table->arena, kind->key_types.items[i], &keys[i]);
    table->count++;
    size_t partition = hash >> (64 - PARTITION_BITS);
    *(table->last[partition] ? &table->last[partition]->next_in_partition : &table->first[partition]) = group;
    table->last[partition] = group;
    return group;
}

static Group *find_group(const RowAggregate *aggregate, Table *table, const SolValue *keys) {
    if (is_due_to_grow(table, 0))
        grow_buckets(aggregate, table);
    uint64_t hash = hash_keys(aggregate, table->kind, keys);
    size_t mask = table->bucket_count - 1;
    size_t place = hash & mask;
    for (; table->buckets[place].group; place = (place + 1) & mask)
        if (table->buckets[place].hash == hash && has_keys(table->kind, table->buckets[place].group, keys))
            return table->buckets[place].group;
    table->buckets[place] = (Bucket){hash, add_group(table, keys, hash)};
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

static Kind *new_kind(SolOperator *op, SolTypeList key_types, size_t call_count, size_t state_size) {
    Kind *kind = SOL_NEW(op->arena, Kind);
    *kind = (Kind){.key_types = key_types, .call_count = call_count, .state_size = state_size};
    for (size_t i = 0; i < key_types.count + call_count; i++)
        SOL_PUSH(op->arena, &kind->spilled_types, i < key_types.count ? key_types.items[i] : sol_type(SOL_BINARY));
    kind->tables = SOL_NEW_ARRAY(op->arena, Table, op->threads);
    for (size_t i = 0; i < op->threads; i++)
        kind->tables[i].kind = kind;
    return kind;
}

static void start(SolOperator *op) {
    RowAggregate *aggregate = (RowAggregate *)op;
    SolAggregateInputs *inputs = &aggregate->inputs;
    *inputs = sol_aggregate_inputs(op->arena, &op->plan->aggregate);
    aggregate->groups = new_kind(op, inputs->key_types, inputs->layout->call_count, inputs->layout->size);
    aggregate->distinct_rows = SOL_BUFFER(op->arena, Kind *, inputs->distinct_sets.count);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++)
        aggregate->distinct_rows[i] = new_kind(op, inputs->distinct_sets.items[i].key_types, 0, 0);
    aggregate->file = sol_spill_create(op->context, op->memory);
    op->metrics->path = "row at a time";
    sol_start_input(op, 0);
}

/* The table keeps what it has spilled. */
static void empty_table(Table *table) {
    Table empty = {.kind = table->kind, .rows = table->rows};
    memcpy(empty.spilled, table->spilled, sizeof empty.spilled);
    sol_memory_destroy(table->memory);
    *table = empty;
}

static void open_local(SolOperator *op, void *local, SolArena *arena) {
    SolExprList exprs = ((RowAggregate *)op)->inputs.exprs;
    *(Local *)local = (Local){sol_evaluator_create(op->context, arena, exprs, op->plan->inputs.items[0]->output),
                              SOL_NEW_ARRAY(arena, SolValue, exprs.count)};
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

static void spill(RowAggregate *aggregate, SolArena *scratch, Table *table) {
    for (size_t partition = 0; partition < PARTITIONS; partition++)
        spill_partition(aggregate, scratch, table, partition);
    empty_table(table);
    table->kind->has_spilled = true;
}

static bool is_short_of_memory(const RowAggregate *aggregate, const Table *table) {
    size_t wanted = is_due_to_grow(table, ROWS_PER_CHECK) ? 2 * table->bucket_count * sizeof(Bucket) : 0;
    return sol_should_spill(aggregate->op.context, wanted);
}

static bool is_large(const Table *table) { return table->count > 1 && sol_memory_used(table->memory) > ALLOWANCE; }

/* Counts a row that a worker's table has taken, and now and then spills the table if it must. */
static void count_row(RowAggregate *aggregate, SolArena *scratch, Table *table) {
    if (table->rows++ % ROWS_PER_CHECK || !table->kind->key_types.count)
        return;
    sol_check_interrupt(aggregate->op.context);
    bool is_forced = aggregate->op.context->settings.force_spill == SOL_ON;
    if (is_forced || (is_large(table) && is_short_of_memory(aggregate, table)))
        spill(aggregate, scratch, table);
}

static void add_row(RowAggregate *aggregate, SolWorker *worker, const SolFeed *feed, const SolValue *row) {
    Table *table = &aggregate->groups->tables[worker->index];
    feed_row(aggregate, table, worker->scratch, feed, row);
    count_row(aggregate, worker->scratch, table);
}

static void push_row(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolValue *row) {
    RowAggregate *aggregate = (RowAggregate *)op;
    const SolAggregateInputs *inputs = &aggregate->inputs;
    Local *local = sol_local(op, worker);
    sol_evaluator_seek(local->evaluator, sol_morsel_seed(op, worker));
    sol_evaluate_row(local->evaluator, worker->scratch, row, local->values);
    if (inputs->needs_feed)
        add_row(aggregate, worker, &inputs->feed, local->values);
    for (size_t i = 0; i < inputs->distinct_sets.count; i++) {
        const SolDistinctSet *set = &inputs->distinct_sets.items[i];
        if (!passes(local->values, set->filter))
            continue;
        Table *table = &aggregate->distinct_rows[i]->tables[worker->index];
        find_group(aggregate, table, pick_values(worker->scratch, local->values, set->keys));
        count_row(aggregate, worker->scratch, table);
    }
}

static void seal_table(SolOperator *op, SolWorker *worker, size_t index) {
    RowAggregate *aggregate = (RowAggregate *)op;
    Table *table = &aggregate->sealing->tables[index];
    spill(aggregate, worker->scratch, table);
    for (size_t partition = 0; partition < PARTITIONS; partition++)
        if (table->spilled[partition])
            sol_store_seal(table->spilled[partition]);
}

/* If memory has been short, the rest is spilled too, to leave room for merging. */
static void seal(RowAggregate *aggregate, Kind *kind) {
    aggregate->sealing = kind;
    if (kind->has_spilled)
        sol_run_tasks(&aggregate->op, aggregate->op.threads, seal_table);
}

/* Receives a finished group, and returns whether it wants more. */
typedef bool GroupReader(RowAggregate *aggregate, SolWorker *worker, Group *group);

/* The merging of all workers' groups of one partition whose hash has `share` in `share_bits` bits. */
typedef struct Merge {
    RowAggregate *aggregate;
    SolWorker *worker;
    GroupReader *reader;
    size_t partition;
    unsigned share_bits;
    uint64_t share;
    Table table;
} Merge;

static bool is_in_share(const Merge *merge, const SolValue *keys) {
    uint64_t mask = ((uint64_t)1 << merge->share_bits) - 1;
    return !mask || (hash_keys(merge->aggregate, merge->table.kind, keys) >> SHARE_SHIFT & mask) == merge->share;
}

static bool can_go_on(const Merge *merge) {
    sol_check_interrupt(merge->aggregate->op.context);
    return merge->share_bits == MAX_SHARE_BITS || !is_large(&merge->table) ||
           !is_short_of_memory(merge->aggregate, &merge->table);
}

/* This and merge_held return false if they gave up because the table grew too large. */
static bool merge_spilled(Merge *merge, const SolStore *store) {
    static const SolFeed no_calls;
    const SolFeed *feed = merge->table.kind->call_count ? &merge->aggregate->inputs.layout->serialized : &no_calls;
    SolArena *scratch = merge->worker->scratch;
    for (size_t chunk = 0; store && chunk < sol_store_chunk_count(store); chunk++) {
        if (!can_go_on(merge))
            return false;
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_store_read(store, chunk, scratch);
        SolValue *values = SOL_BUFFER(scratch, SolValue, batch.column_count);
        for (size_t row = 0; row < batch.rows; row++) {
            for (size_t i = 0; i < batch.column_count; i++)
                values[i] = sol_vector_get(&batch.columns[i], row);
            if (is_in_share(merge, values))
                feed_row(merge->aggregate, &merge->table, scratch, feed, values);
        }
        sol_arena_rewind(scratch, mark);
    }
    return true;
}

static bool merge_held(Merge *merge, Group *group) {
    const RowAggregate *aggregate = merge->aggregate;
    for (size_t count = 0; group; group = group->next_in_partition) {
        if (count++ % ROWS_PER_CHECK == 0 && !can_go_on(merge))
            return false;
        if (!is_in_share(merge, group->keys))
            continue;
        Group *target = find_group(aggregate, &merge->table, group->keys);
        for (size_t call = 0; call < merge->table.kind->call_count; call++)
            sol_aggregate_merge(&aggregate->inputs.layout->calls[call], merge->table.arena,
                                state_of(aggregate, target, call), state_of(aggregate, group, call));
    }
    return true;
}

static bool read_merged(const Merge *merge) {
    SolArenaMark mark = sol_arena_mark(merge->worker->scratch);
    bool wants_more = true;
    for (Group *group = merge->table.first[merge->partition]; group && wants_more; group = group->next_in_partition) {
        wants_more = merge->reader(merge->aggregate, merge->worker, group);
        sol_arena_rewind(merge->worker->scratch, mark);
    }
    return wants_more;
}

/* Returns whether the reader wants more. */
static bool finish_share(Merge *merge, unsigned share_bits, uint64_t share) {
    merge->share_bits = share_bits;
    merge->share = share;
    const Table *tables = merge->table.kind->tables;
    bool fits = true;
    for (const Table *table = tables; fits && table < tables + merge->aggregate->op.threads; table++)
        fits =
            merge_spilled(merge, table->spilled[merge->partition]) && merge_held(merge, table->first[merge->partition]);
    bool wants_more = !fits || read_merged(merge);
    empty_table(&merge->table);
    for (uint64_t part = 0; !fits && wants_more && part < 1 << SPLIT_BITS; part++)
        wants_more = finish_share(merge, share_bits + SPLIT_BITS, part << share_bits | share);
    return wants_more;
}

static void finish_partition(RowAggregate *aggregate, SolWorker *worker, Kind *kind, size_t partition,
                             GroupReader *reader) {
    finish_share(&(Merge){aggregate, worker, reader, partition, .table.kind = kind}, 0, 0);
}

static bool feed_distinct_row(RowAggregate *aggregate, SolWorker *worker, Group *group) {
    add_row(aggregate, worker, &aggregate->inputs.distinct_sets.items[aggregate->draining].feed, group->keys);
    return true;
}

static void drain_distinct_partition(SolOperator *op, SolWorker *worker, size_t partition) {
    RowAggregate *aggregate = (RowAggregate *)op;
    finish_partition(aggregate, worker, aggregate->distinct_rows[aggregate->draining], partition, feed_distinct_row);
}

static void input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    RowAggregate *aggregate = (RowAggregate *)op;
    for (; aggregate->draining < aggregate->inputs.distinct_sets.count; aggregate->draining++) {
        Kind *distinct_rows = aggregate->distinct_rows[aggregate->draining];
        seal(aggregate, distinct_rows);
        sol_run_tasks(op, PARTITIONS, drain_distinct_partition);
        for (size_t i = 0; i < op->threads; i++)
            empty_table(&distinct_rows->tables[i]);
    }
    if (!aggregate->inputs.key_types.count)
        find_group(aggregate, aggregate->groups->tables, NULL);
    seal(aggregate, aggregate->groups);
    sol_schedule(op, aggregate->inputs.key_types.count ? PARTITIONS : 1);
}

static bool emit_group(RowAggregate *aggregate, SolWorker *worker, Group *group) {
    bool is_partial = aggregate->op.plan->aggregate.phase == SOL_AGGREGATE_PARTIAL;
    return sol_emit_row(&aggregate->op, worker,
                        output_row(aggregate, worker->scratch, aggregate->groups, group, is_partial));
}

static void produce(SolOperator *op, SolWorker *worker, size_t partition) {
    RowAggregate *aggregate = (RowAggregate *)op;
    finish_partition(aggregate, worker, aggregate->groups, partition, emit_group);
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
