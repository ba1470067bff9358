/* Groups rows by key. Each worker aggregates into a table of its own while that stays in cache, and sends the rest
 * to shared partitions. */
#include "runtime/aggregate/grouping.h"

#include "core/parallel.h"
#include "runtime/aggregate/keys.h"
#include "runtime/aggregate/merge.h"
#include "runtime/aggregate/novelty.h"
#include "runtime/aggregate/partitions.h"

/* A worker's table is first judged when it leaves the core's own cache, and never outgrows its share of the last. */
#define NEAR_CACHE_BYTES (1 * SOL_MIB)
#define FAR_CACHE_BYTES (8 * SOL_MIB)
#define RUN_TABLE_BYTES (256 * SOL_KIB)
#define SMALL_ARRAY_BYTES (64 * SOL_KIB)
#define SERIAL_MERGE_BYTES (2 * SOL_MIB)
#define MIN_ALLOWANCE (512 * SOL_KIB)
#define MAX_ALLOWANCE (32 * SOL_MIB)

enum {
    ALLOWANCE_SHARE = 16,
    CELLS_PER_ROW = 8,  /* an array is made once the rows so far pay for clearing and reading it */
    GOOD_REDUCTION = 3, /* rows for each group, with which a full table is emptied and used again */
    RUN_REDUCTION = 2,  /* likewise if they come in runs */
    BYPASS_FACTOR = 16, /* otherwise it is tried again after this many times the rows so far */
    MANY_GROUPS = 1024, /* with more, states that keep their rows are better built a partition at a time */
    HEAVY_DISCOUNT = 8, /* heavy states are dear to move through partitions, and only their keys merge serially */
    PARTS_PER_THREAD = 4,
    MIN_PART_GROUPS = 8 * SOL_BATCH_ROWS,
};

typedef struct Local {
    SolInternCache *caches;
    SolNovelty novelty;
    SolKeyCoding *coding;
    SolGroupTable *table; /* may be NULL */
    size_t table_rows;
    size_t rows;
    size_t bypass_until;  /* while `rows` is below this, there is no table */
    bool keys_are_sorted; /* in the last full table, a key came in one run and never again */
    uint64_t first_order;
    char apart[SOL_PADDING]; /* keeps workers off each other's cache lines */
} Local;

struct SolGrouping {
    SolGroupingSpec spec;
    SolKeys *keys;
    SolMutex mutex; /* for making partitions */
    Local *locals;
    /* Once sealed, the groups are in the coding's partitions or else in the table. */
    SolKeyCoding *coding;
    SolGroupTable *table;
    size_t part_size;
};

SolGrouping *sol_grouping_create(SolGroupingSpec spec) {
    const SolSettings *settings = &spec.context->settings;
    size_t share = sol_memory_limit(spec.memory) / ALLOWANCE_SHARE / (size_t)SOL_MAX(settings->threads, 1);
    spec.allowance = settings->force_spill == SOL_ON ? 0 : SOL_MIN(SOL_MAX(share, MIN_ALLOWANCE), MAX_ALLOWANCE);
    spec.collides = settings->colliding_hash == SOL_ON;
    spec.memory = sol_memory_create(spec.memory);
    SolGrouping *grouping = sol_alloc_zero(spec.memory, sizeof *grouping + spec.threads * sizeof(Local));
    grouping->spec = spec;
    grouping->keys = sol_keys_create(&grouping->spec);
    grouping->locals = (Local *)(grouping + 1);
    return grouping;
}

void sol_grouping_destroy(SolGrouping *grouping) { sol_memory_destroy(grouping->spec.memory); }

static SolPartitions *partitions_of(SolGrouping *grouping, SolKeyCoding *coding) {
    if (!coding->partitions) {
        sol_lock(&grouping->mutex);
        if (!coding->partitions)
            coding->partitions = sol_partitions_create(&grouping->spec, coding->packing);
        sol_unlock(&grouping->mutex);
    }
    return coding->partitions;
}

static size_t largest_table(const SolGroupingSpec *spec) {
    return SOL_MIN(FAR_CACHE_BYTES, SOL_MAX(spec->allowance, SMALL_ARRAY_BYTES));
}

static size_t array_bytes(const SolGroupingSpec *spec, const SolPacking *key) {
    bool is_possible = key->span && (!spec->collides || !key->column_count);
    return is_possible ? key->span * SOL_MAX(spec->layout->size, 1) : SIZE_MAX;
}

static bool array_pays(const SolGroupingSpec *spec, const Local *local) {
    const SolPacking *key = local->coding->packing;
    size_t bytes = array_bytes(spec, key);
    return key->span == 1 || bytes <= SMALL_ARRAY_BYTES ||
           (bytes <= largest_table(spec) && local->rows * CELLS_PER_ROW >= key->span);
}

static SolGroupTable *table_of(SolGrouping *grouping, Local *local) {
    const SolGroupingSpec *spec = &grouping->spec;
    const SolPacking *key = local->coding->packing;
    if (!local->table && array_pays(spec, local)) {
        local->table = sol_group_array_create(spec->memory, key, spec->layout->size, 0, key->span);
    } else if (!local->table) {
        local->table = sol_group_hash_create(spec->memory, key, spec->layout->size, 0, spec->collides);
        local->table->only_joins_runs = local->keys_are_sorted && !key->has_hash;
    }
    return local->table;
}

/* Groups on their way from one coding to another: into a worker's table, or without one into the partitions. */
typedef struct Move {
    SolGrouping *grouping;
    const SolKeyCoding *from;
    SolKeyCoding *to;
    Local *local;
    bool may_flush; /* the worker's table, if the groups take much more room there than they did */
} Move;

static void flush_table(SolGrouping *grouping, Local *local, SolWorker *worker, SolKeyCoding *coding);

static bool move_groups(void *state, SolWorker *worker, SolGroups groups) {
    const Move *move = state;
    SolGrouping *grouping = move->grouping;
    const SolGroupingSpec *spec = &grouping->spec;
    sol_check_interrupt(spec->context);
    groups.keys = sol_keys_recode(grouping->keys, worker->scratch, move->from, move->to, groups.keys);
    if (move->local) {
        SolGroupTable *table = table_of(grouping, move->local);
        sol_states_merge(spec->layout, table, worker->scratch, groups);
        if (move->may_flush && !table->is_array && sol_group_table_bytes(table) > largest_table(spec))
            flush_table(grouping, move->local, worker, move->to);
        return true;
    }
    SolPartitions *partitions = partitions_of(grouping, move->to);
    sol_partitions_add_groups(partitions, worker, groups);
    if (sol_should_spill(spec->context, 0))
        sol_partitions_relieve(partitions, worker, spec->allowance);
    return true;
}

/* Moves the groups of `source`, if it has a table, as `move` says, and leaves it in the coding `move.to`. */
static void move_table(Local *source, SolWorker *worker, Move move) {
    SolGroupTable *table = source->table;
    move.from = source->coding;
    source->table = NULL;
    source->coding = move.to;
    if (table)
        sol_read_groups(table, worker, 0, table->limit, (SolGroupsReader){move_groups, &move});
    sol_group_table_destroy(table);
}

static void rebuild_table(SolGrouping *grouping, Local *local, SolWorker *worker, SolKeyCoding *coding) {
    move_table(local, worker, (Move){grouping, .to = coding, .local = local, .may_flush = true});
}

static void flush_table(SolGrouping *grouping, Local *local, SolWorker *worker, SolKeyCoding *coding) {
    move_table(local, worker, (Move){grouping, .to = coding});
    local->table_rows = 0;
}

/* Whether at least a tenth of `count` keys had come before. */
static bool repeats(size_t count, const SolGroupTable *table) { return count * 10 >= table->limit * 11; }

/* Whether a hash table should grow no more. If keys were drawn evenly, a tenth of repeats when it leaves the near
 * cache means that all will fit the far one. */
static bool is_full(const SolGroupingSpec *spec, const Local *local) {
    const SolGroupTable *table = local->table;
    size_t bytes = sol_group_table_bytes(table);
    if (table->only_joins_runs)
        return bytes > RUN_TABLE_BYTES;
    if (bytes < NEAR_CACHE_BYTES)
        return false;
    return bytes > largest_table(spec) || table->is_clustered || !repeats(local->table_rows, table) ||
           (sol_partitions_use_ranges(spec, table->key) && local->table_rows < table->limit * GOOD_REDUCTION);
}

/* Empties a full hash table, and decides from how well it did whether the next rows get one. */
static void retire_table(SolGrouping *grouping, Local *local, SolWorker *worker) {
    const SolGroupTable *table = local->table;
    bool is_cheap = table->is_clustered || table->only_joins_runs;
    bool reduces = local->table_rows >= table->limit * (is_cheap ? RUN_REDUCTION : GOOD_REDUCTION);
    local->keys_are_sorted = reduces && !repeats(table->lookups, table);
    if (!reduces)
        local->bypass_until = local->rows * BYPASS_FACTOR;
    flush_table(grouping, local, worker, local->coding);
}

/* Whether appending to so many growing states has begun to miss the cache. */
static bool scatters_rows(const SolGroupingSpec *spec, const SolGroupTable *table) {
    return spec->layout->keeps_rows && table->limit > MANY_GROUPS &&
           sol_memory_used(table->memory) > sol_group_table_bytes(table) + 2 * NEAR_CACHE_BYTES;
}

static void review_table(SolGrouping *grouping, Local *local, SolWorker *worker) {
    const SolGroupingSpec *spec = &grouping->spec;
    const SolGroupTable *table = local->table;
    if (scatters_rows(spec, table)) {
        local->bypass_until = SIZE_MAX;
        flush_table(grouping, local, worker, local->coding);
    } else if (!table->is_array && table->limit > SOL_FEW_GROUPS + 1 && array_pays(spec, local)) {
        rebuild_table(grouping, local, worker, local->coding);
    } else if (!table->is_array && array_bytes(spec, table->key) > largest_table(spec) && is_full(spec, local)) {
        retire_table(grouping, local, worker);
    }
}

static void relieve(SolGrouping *grouping, Local *local, SolWorker *worker) {
    const SolGroupingSpec *spec = &grouping->spec;
    if (local->table && sol_memory_used(local->table->memory) > 2 * spec->allowance)
        flush_table(grouping, local, worker, local->coding);
    for (SolKeyCoding *coding = local->coding; coding; coding = coding->older)
        if (coding->partitions)
            sol_partitions_relieve(coding->partitions, worker, coding == local->coding ? spec->allowance : 0);
}

static void add_rows(SolGrouping *grouping, SolWorker *worker, SolOperand *const *keys, size_t rows,
                     const SolFeed *feed, SolOperand *const *columns) {
    const SolGroupingSpec *spec = &grouping->spec;
    Local *local = &grouping->locals[worker->index];
    if (!local->rows) {
        local->caches = sol_alloc_zero(spec->memory, spec->key_types.count * sizeof(SolInternCache));
        local->first_order = worker->order;
    }
    SolKeyCoding *coding;
    SolWordRows packed = sol_keys_encode(grouping->keys, local->caches, worker->scratch, keys, rows, &coding);
    if (coding != local->coding)
        rebuild_table(grouping, local, worker, coding);
    local->rows += rows;
    if (local->rows < local->bypass_until) {
        sol_partitions_add_rows(partitions_of(grouping, coding), worker, packed, feed, columns);
    } else {
        sol_states_update(spec->layout, table_of(grouping, local), worker->scratch, packed, feed, columns);
        local->table_rows += rows;
        review_table(grouping, local, worker);
    }
    if (spec->key_types.count && sol_should_spill(spec->context, 0))
        relieve(grouping, local, worker);
}

void sol_grouping_add(SolGrouping *grouping, SolWorker *worker, SolOperand *const *keys, size_t rows,
                      const SolFeed *feed, SolOperand *const *columns) {
    const SolGroupingSpec *spec = &grouping->spec;
    if (spec->layout->size || spec->key_types.count != 1 || keys[0]->vector.form != SOL_CODED) {
        add_rows(grouping, worker, keys, rows, feed, columns);
        return;
    }
    SolOperand *novel = &(SolOperand){.vector = keys[0]->vector};
    rows = sol_keep_novel_entries(&grouping->locals[worker->index].novelty, spec->memory, worker->scratch,
                                  &novel->vector, rows);
    if (rows)
        add_rows(grouping, worker, &novel, rows, feed, columns);
}

typedef void SealTask(SolGrouping *grouping, SolWorker *worker, size_t index, SolKeyCoding *coding);

typedef struct SealStep {
    SolGrouping *grouping;
    SealTask *task;
    SolKeyCoding *coding;
} SealStep;

static void run_seal_task(void *state, size_t index, size_t thread) {
    const SealStep *step = state;
    SolWorker worker = {.index = thread, .scratch = sol_arena_create(step->grouping->spec.memory)};
    step->task(step->grouping, &worker, index, step->coding);
    sol_arena_destroy(worker.scratch);
}

static void run_step(SolGrouping *grouping, size_t threads, size_t count, SealTask *task, SolKeyCoding *coding) {
    sol_parallel_for(grouping->spec.context, threads, count, run_seal_task, &(SealStep){grouping, task, coding});
}

/* Flushes to `coding`, or if that is NULL to the worker's own. */
static void flush_local(SolGrouping *grouping, SolWorker *worker, size_t index, SolKeyCoding *coding) {
    Local *local = &grouping->locals[index];
    worker->index = index;
    flush_table(grouping, local, worker, coding ? coding : local->coding);
}

static void drain_lanes(SOL_UNUSED SolGrouping *grouping, SolWorker *worker, size_t index, SolKeyCoding *coding) {
    worker->index = index;
    sol_partitions_relieve(coding->partitions, worker, 0);
}

/* Finishing needs room for tables, and so does whatever consumes the groups. */
static void make_room(SolGrouping *grouping, SolKeyCoding *coding) {
    const SolGroupingSpec *spec = &grouping->spec;
    if (sol_partitions_have_spilled(coding->partitions) ||
        sol_should_spill(spec->context, spec->allowance * spec->threads))
        run_step(grouping, spec->threads, spec->threads, drain_lanes, coding);
}

static void move_partition(SolGrouping *grouping, SolWorker *worker, size_t index, SolKeyCoding *coding) {
    Move move = {grouping, .from = coding, .to = grouping->coding};
    sol_partitions_finish(coding->partitions, worker, index, (SolGroupsReader){move_groups, &move});
}

/* Moves the groups of `coding` and all older ones to the final coding, oldest first. */
static void move_partitions(SolGrouping *grouping, SolKeyCoding *coding, size_t threads) {
    if (!coding)
        return;
    move_partitions(grouping, coding->older, threads);
    if (!coding->partitions)
        return;
    make_room(grouping, coding);
    run_step(grouping, threads, sol_partitions_count(coding->partitions), move_partition, coding);
    sol_partitions_destroy(coding->partitions);
    coding->partitions = NULL;
}

static bool has_partitions(const SolKeyCoding *coding) {
    return coding && (coding->partitions || has_partitions(coding->older));
}

static size_t seal_partitions(SolGrouping *grouping) {
    const SolGroupingSpec *spec = &grouping->spec;
    /* To keep one worker's rows in order across codings, all of them move, oldest first and through one lane. */
    bool keeps_order = spec->layout->is_ordered && has_partitions(grouping->coding->older);
    run_step(grouping, spec->threads, spec->threads, flush_local, keeps_order ? NULL : grouping->coding);
    if (keeps_order)
        grouping->coding = sol_keys_renew(grouping->keys);
    move_partitions(grouping, grouping->coding->older, keeps_order ? 1 : spec->threads);
    make_room(grouping, grouping->coding);
    return sol_partitions_count(grouping->coding->partitions);
}

static Local *earliest_with_table(const SolGrouping *grouping, const Local *except) {
    Local *earliest = NULL;
    for (Local *local = grouping->locals; local < grouping->locals + grouping->spec.threads; local++)
        if (local->table && local != except && (!earliest || local->first_order < earliest->first_order))
            earliest = local;
    return earliest;
}

/* Whether the states have grown so large that merging or finishing a few is already much work. */
static bool is_heavy(const SolGroupTable *table) {
    return sol_memory_used(table->memory) > 3 * sol_group_table_bytes(table) + NEAR_CACHE_BYTES;
}

static bool merges_in_parallel(const SolGrouping *grouping, const Local *source) {
    return source->coding == grouping->coding && is_heavy(source->table) &&
           !sol_should_spill(grouping->spec.context, sol_memory_used(source->table->memory));
}

static void merge_tables(SolGrouping *grouping, SolWorker *worker, SOL_UNUSED size_t index, SolKeyCoding *coding) {
    Local *target = earliest_with_table(grouping, NULL);
    if (target->coding != coding)
        move_table(target, worker, (Move){grouping, .to = coding, .local = target});
    for (Local *source; (source = earliest_with_table(grouping, target));) {
        if (merges_in_parallel(grouping, source)) {
            sol_merge_in_parallel(&grouping->spec, table_of(grouping, target), source->table);
            sol_group_table_destroy(source->table);
            source->table = NULL;
        } else {
            move_table(source, worker, (Move){grouping, .to = coding, .local = target});
        }
    }
    grouping->table = target->table;
}

static size_t seal_tables(SolGrouping *grouping) {
    run_step(grouping, 1, 1, merge_tables, grouping->coding);
    const SolGroupTable *table = grouping->table;
    size_t size = table->limit / (grouping->spec.threads * PARTS_PER_THREAD);
    grouping->part_size = SOL_MAX(size, is_heavy(table) ? 1 : MIN_PART_GROUPS);
    return sol_ceil_div(table->limit, grouping->part_size);
}

/* A table in an older coding counts as the hash table that it may become. */
static size_t bytes_to_merge(const SolGrouping *grouping) {
    const SolGroupingSpec *spec = &grouping->spec;
    const SolPacking *key = grouping->coding->packing;
    bool is_array = array_bytes(spec, key) <= largest_table(spec);
    const Local *target = earliest_with_table(grouping, NULL);
    size_t bytes = 0;
    for (const Local *local = grouping->locals; local < grouping->locals + spec->threads; local++) {
        if (local->table && local->coding != grouping->coding && !is_array)
            bytes += local->table->limit * ((key->width + 1) * sizeof(uint64_t) + spec->layout->size);
        else if (local->table && local != target)
            bytes += sol_group_table_bytes(local->table) / (merges_in_parallel(grouping, local) ? HEAVY_DISCOUNT : 1);
    }
    return bytes;
}

size_t sol_grouping_seal(SolGrouping *grouping) {
    grouping->coding = sol_keys_newest(grouping->keys);
    if (!grouping->coding)
        return 0;
    bool is_large = has_partitions(grouping->coding) || bytes_to_merge(grouping) > SERIAL_MERGE_BYTES;
    return is_large ? seal_partitions(grouping) : seal_tables(grouping);
}

typedef struct Delivery {
    SolGrouping *grouping;
    SolGroupSink sink;
} Delivery;

static bool deliver(void *state, SolWorker *worker, SolGroups groups) {
    const Delivery *delivery = state;
    SolGrouping *grouping = delivery->grouping;
    sol_check_interrupt(grouping->spec.context);
    SolBatch keys = sol_batch_new(worker->scratch, grouping->spec.key_types.count, groups.keys.count);
    sol_keys_decode(grouping->keys, worker->scratch, grouping->coding, groups.keys, keys.columns);
    return delivery->sink.consume(delivery->sink.state, worker, &keys, groups.states);
}

void sol_grouping_read(SolGrouping *grouping, SolWorker *worker, size_t part, SolGroupSink sink) {
    SolGroupsReader reader = {deliver, &(Delivery){grouping, sink}};
    const SolGroupTable *table = grouping->table;
    size_t first = part * grouping->part_size;
    if (table)
        sol_read_groups(table, worker, first, SOL_MIN(first + grouping->part_size, table->limit), reader);
    else
        sol_partitions_finish(grouping->coding->partitions, worker, part, reader);
}

const char *sol_grouping_path(const SolGrouping *grouping) {
    static const char *const paths[][3] = {
        {"array", "partitioned arrays", "partitioned arrays, spilled"},
        {"packed keys", "partitioned packed keys", "partitioned packed keys, spilled"},
        {"general keys", "partitioned general keys", "partitioned general keys, spilled"},
    };
    const SolKeyCoding *coding = grouping->coding;
    if (!coding || !grouping->spec.key_types.count)
        return coding ? "ungrouped" : NULL;
    const SolGroupTable *table = grouping->table;
    bool is_array = table ? table->is_array : sol_partitions_use_ranges(&grouping->spec, coding->packing);
    size_t keys = is_array ? 0 : 1 + (size_t)coding->packing->has_hash;
    return paths[keys][table ? 0 : 1 + (size_t)sol_partitions_have_spilled(coding->partitions)];
}
