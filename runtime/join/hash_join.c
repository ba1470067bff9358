/* Keeps a hash join's inputs, chooses between one table and partitions, and runs either. */
#include "runtime/join/hash_join.h"

#include "kernels/join/table.h"

enum {
    RADIX_ROWS = 1 << 22,    /* from here on, misses in one table cost more than partitioning both sides... */
    RADIX_PROBE_RATIO = 8,   /* ...unless the probe side is this much larger, and so dear to keep */
    EXCHANGE_ROWS = 1 << 18, /* a build side this large, and this much larger than the probe side, changes roles */
    EXCHANGE_RATIO = 8,
    PARTITION_ROWS = 1 << 15,
    FORCED_PARTITIONS = 4,
    UNPLANNED_GROWTH = 8, /* how much more to expect of a build side that has already outgrown its estimate */
    BUFFER_SHARE = 16,    /* of the memory limit, for the stores' open chunks */
    DENSITY_SAMPLES = 64,
    FILTER_PROBE_RATIO = 2,
    FINISH_MORSEL_ROWS = 1 << 16,
};

static bool is_adaptive(const SolOperator *op) {
    return sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_ADAPTIVE);
}

static double estimated_rows(const SolOperator *op, SolJoinRole role) {
    return op->plan->inputs.items[role]->estimated_rows;
}

void *sol_hash_join_prober(SolOperator *op, SolWorker *worker) {
    const SolHashJoin *join = (SolHashJoin *)op;
    SolHashJoinLocal *local = sol_local(op, worker);
    if (!local->prober)
        local->prober = join->base.engine->open_prober(op, local->base.arena, join->table);
    return local->prober;
}

/* Choosing to partition. */

static size_t choose_partition_count(const SolHashJoin *join, double expected_rows) {
    const SolOperator *op = &join->base.op;
    const SolJoinSide *sides = join->base.shape->sides;
    if (!join->base.shape->plain_key_count)
        return 1;
    if (op->context->settings.force_spill == SOL_ON)
        return FORCED_PARTITIONS;
    size_t row_bytes = SOL_MAX(join->kept_bytes / (join->kept_rows + 1), sides[SOL_PROBE].row_width);
    size_t buffer_bytes = (size_t)op->context->settings.threads * SOL_BATCH_ROWS * row_bytes;
    size_t affordable = sol_memory_limit(op->memory) / BUFFER_SHARE / buffer_bytes;
    size_t count = SOL_MIN(sol_next_power_of_two(2 * op->threads), SOL_MAX_PARTITIONS);
    while (count < SOL_MAX_PARTITIONS && 2 * count <= affordable && expected_rows > (double)(count * PARTITION_ROWS))
        count *= 2;
    return count;
}

static void turn_to_partitions(SolHashJoin *join, double expected_rows) {
    size_t undecided = 0;
    atomic_compare_exchange_strong(&join->partition_count, &undecided, choose_partition_count(join, expected_rows));
}

/* How many rows a build side that is still arriving will have. */
static double expected_build_rows(const SolHashJoin *join) {
    double planned = estimated_rows(&join->base.op, SOL_BUILD);
    double seen = (double)join->kept_rows;
    if (seen <= planned)
        return planned;
    return is_adaptive(&join->base.op) ? seen * UNPLANNED_GROWTH : seen;
}

/* Whether, to judge by a sample, the keys will be indexed by a bitmap, which is small for any number of rows. */
static bool keys_look_dense(const SolHashJoin *join, const SolStore *store, SolArena *scratch, double rows) {
    size_t chunks = sol_store_chunk_count(store);
    uint64_t limit = 1;
    for (size_t key = 0; key < join->base.shape->key_count; key++) {
        if (!sol_type_is_int64_backed(join->base.shape->sides[SOL_BUILD].types.items[key]))
            return false;
        SolKeyRange range = SOL_EMPTY_KEY_RANGE;
        for (size_t chunk = 0; chunk < chunks; chunk += chunks / DENSITY_SAMPLES + 1) {
            SolBatch batch = sol_store_read(store, chunk, scratch);
            range = sol_key_range_union(range, sol_join_kernels()->range(&batch.columns[key], batch.rows));
        }
        uint64_t span = sol_key_range_span(range);
        if (span == UINT64_MAX || __builtin_mul_overflow(limit, span + 1, &limit))
            return false;
    }
    return sol_join_keys_are_dense(limit, (uint64_t)SOL_MIN(rows, (double)SOL_MAX_JOIN_TABLE_ROWS));
}

/* Partitioning. */

static SolPartitioner *partitioner_of(SolHashJoin *join, SolHashJoinLocal *local, size_t input) {
    if (!local->partitioners[input]) {
        SolPartitioning partitioning = {
            .context = join->base.op.context,
            .memory = join->base.op.memory,
            .key_count = join->base.shape->plain_key_count,
            .count = join->partition_count,
        };
        local->partitioners[input] = sol_partitioner_create(&partitioning, join->base.shape->sides[input].types);
    }
    return local->partitioners[input];
}

/* Moves the build rows that came before the decision into partitions. */
static void partition_kept(SolHashJoin *join, SolHashJoinLocal *local, SolArena *scratch) {
    sol_store_seal(local->base.kept);
    for (size_t chunk = 0; chunk < sol_store_chunk_count(local->base.kept); chunk++) {
        sol_check_interrupt(join->base.op.context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_store_read(local->base.kept, chunk, scratch);
        sol_partitioner_add(partitioner_of(join, local, SOL_BUILD), scratch, &batch);
        sol_arena_rewind(scratch, mark);
    }
    sol_store_destroy(local->base.kept);
    local->base.kept = NULL;
}

/* Once, on the worker whose rows take the build side past RADIX_ROWS. */
static void judge_size(SolHashJoin *join, const SolStore *sample, SolArena *scratch) {
    double expected = SOL_MAX(estimated_rows(&join->base.op, SOL_BUILD), (double)join->kept_rows);
    if (!join->base.shape->plain_key_count || estimated_rows(&join->base.op, SOL_PROBE) > expected * RADIX_PROBE_RATIO)
        return;
    if (!is_adaptive(&join->base.op) && estimated_rows(&join->base.op, SOL_BUILD) < RADIX_ROWS)
        return;
    if (!keys_look_dense(join, sample, scratch, expected))
        turn_to_partitions(join, expected_build_rows(join));
}

static void keep_whole(SolHashJoin *join, SolWorker *worker, const SolBatch *batch) {
    SolStore *kept = sol_join_local_store(&join->base.op, worker, SOL_BUILD);
    size_t bytes_before = sol_store_bytes(kept);
    sol_store_append(kept, batch, worker->order);
    uint64_t rows = join->kept_rows += batch->rows;
    uint64_t bytes = join->kept_bytes += sol_store_bytes(kept) - bytes_before;
    if (sol_should_spill(join->base.op.context, sol_join_table_bytes(rows, bytes)) || rows > SOL_MAX_JOIN_TABLE_ROWS)
        turn_to_partitions(join, expected_build_rows(join));
    else if (rows >= RADIX_ROWS && !atomic_exchange(&join->has_judged_size, true))
        judge_size(join, kept, worker->scratch);
}

void sol_hash_join_keep(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    SolHashJoin *join = (SolHashJoin *)op;
    SolHashJoinLocal *local = sol_local(op, worker);
    if (!join->partition_count) {
        keep_whole(join, worker, batch);
        return;
    }
    if (local->base.kept)
        partition_kept(join, local, worker->scratch);
    sol_partitioner_add(partitioner_of(join, local, input), worker->scratch, batch);
}

static void finish_partitioner(SolOperator *op, SolWorker *worker, size_t index) {
    SolHashJoinLocal *local = sol_local_if_open(op, index);
    if (!local)
        return;
    if (local->base.kept)
        partition_kept((SolHashJoin *)op, local, worker->scratch);
    local->partitions = NULL;
    for (size_t input = 0; input < 2; input++) {
        if (local->partitioners[input])
            local->partitions = sol_partitioner_finish(local->partitioners[input], worker->scratch);
        local->partitioners[input] = NULL;
    }
}

static void collect_partitions(SolHashJoin *join, size_t input) {
    SolOperator *op = &join->base.op;
    sol_run_tasks(op, op->threads, finish_partitioner);
    join->stores[input] = SOL_NEW_ARRAY(op->arena, SolStore *, join->partition_count);
    join->partitions[input] = SOL_NEW_ARRAY(op->arena, SolSpan, join->partition_count);
    for (size_t partition = 0; partition < join->partition_count; partition++) {
        SolStore *store = join->stores[input][partition] = sol_join_new_store(op, input);
        for (size_t i = 0; i < op->threads; i++) {
            const SolHashJoinLocal *local = sol_local_if_open(op, i);
            if (local && local->partitions)
                sol_store_absorb(store, local->partitions[partition]);
        }
        join->partitions[input][partition] = sol_span_of(op->arena, store);
    }
}

static void spill_partition(SolOperator *op, SolWorker *worker SOL_UNUSED, size_t partition) {
    const SolHashJoin *join = (SolHashJoin *)op;
    for (size_t input = 0; input < 2; input++)
        if (join->stores[input] && sol_should_spill(op->context, join->room_wanted))
            sol_store_spill(join->stores[input][partition]);
}

/* Spills partitions until `bytes` are free, or none is left. */
static void make_room(SolHashJoin *join, size_t bytes) {
    join->room_wanted = bytes;
    if (sol_should_spill(join->base.op.context, bytes))
        sol_run_tasks(&join->base.op, join->partition_count, spill_partition);
}

static void join_partitions(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    join->pairs = sol_join_pairs(op, join->base.engine, join->base.shape);
    for (size_t i = 0; i < join->partition_count; i++) {
        SolJoinPair pair = {.sides = {join->partitions[SOL_PROBE][i], join->partitions[SOL_BUILD][i]}, .level = 1};
        sol_join_pairs_add(&join->pairs, pair);
    }
    make_room(join, sol_join_pairs_peak_bytes(&join->pairs));
    bool has_spilled = false;
    for (size_t i = 0; i < join->partition_count; i++)
        has_spilled |=
            sol_store_has_spilled(join->stores[SOL_PROBE][i]) || sol_store_has_spilled(join->stores[SOL_BUILD][i]);
    static const char *const paths[2][2] = {{"radix partitions", "radix partitions, sides exchanged"},
                                            {"spilled partitions", "spilled partitions, sides exchanged"}};
    op->metrics->path = paths[has_spilled][join->pairs.has_exchanged];
    sol_join_pairs_schedule(&join->pairs);
}

/* One table. */

static bool filters_may_pay(const SolHashJoin *join) {
    const SolOperator *op = &join->base.op;
    if (join->base.shape->keeps_unmatched_probe ||
        !sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_KEY_FILTERS))
        return false;
    /* Estimates are of all partitions together. */
    double build_rows = op->plan->join.partition_local ? estimated_rows(op, SOL_BUILD) : (double)join->kept_rows;
    return estimated_rows(op, SOL_PROBE) == 0 || estimated_rows(op, SOL_PROBE) >= build_rows * FILTER_PROBE_RATIO;
}

static void offer_key_filters(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    const SolBatch *rows = &join->table->rows;
    double probe_rows = op->plan->join.partition_local ? 0 : estimated_rows(op, SOL_PROBE);
    for (size_t key = 0; key < join->base.shape->plain_key_count; key++) {
        const SolExpr *probe_key = join->base.shape->sides[SOL_PROBE].exprs.items[key];
        if (probe_key->kind != SOL_EXPR_COLUMN || (join->base.shape->null_safe[key] && rows->columns[key].valid))
            continue;
        const SolKeyFilter *filter =
            sol_key_filter_create(op->context, op->arena, &rows->columns[key], rows->rows, probe_rows);
        sol_offer_key_filter(op, SOL_PROBE, probe_key->column.id, filter);
    }
}

/* Whether any slot of the flat columns needs bytes that lie elsewhere. */
static bool points_outside(const SolBatch *rows) {
    for (const SolVector *column = rows->columns; column < rows->columns + rows->column_count; column++) {
        if (sol_type_is_nested(column->type))
            return true;
        for (size_t row = 0; column->type->layout == SOL_LAYOUT_STRING && row < rows->rows; row++)
            if (SOL_SLOTS(SolString, column)[row].length > SOL_STRING_INLINE)
                return true;
    }
    return false;
}

static void build_table(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    SolStore *store = sol_join_collect_stores(op, SOL_BUILD);
    SolJoinBuilder builder = {op->context, op->arena, op->threads};
    SolBatch rows = sol_span_load(&builder, sol_span_of(op->arena, store), join->base.shape->sides[SOL_BUILD].types);
    if (!points_outside(&rows))
        sol_store_destroy(store);
    join->table = sol_join_build(join->base.engine, &builder, join->base.shape, rows, false);
    op->metrics->path = join->table->method;
    if (filters_may_pay(join))
        offer_key_filters(join);
}

/* Whether the plan has the sides the wrong way round. Partitioning both lets each pair choose anew. */
static bool should_exchange_sides(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    double rows = (double)join->kept_rows;
    double probe_rows = estimated_rows(op, SOL_PROBE);
    if (!is_adaptive(op) || rows < EXCHANGE_ROWS || probe_rows == 0 || rows < probe_rows * EXCHANGE_RATIO)
        return false;
    return op->plan->inputs.items[SOL_BUILD]->hint == SOL_HINT_NONE && sol_join_shape_mirrored(op->arena, op->plan);
}

static void build_side_ended(SolHashJoin *join) {
    if (!sol_join_may_emit(join->base.shape, UINT64_MAX, join->kept_rows)) {
        join->base.op.metrics->path = "empty build side";
        sol_end(&join->base.op);
        return;
    }
    if (should_exchange_sides(join))
        turn_to_partitions(join, (double)join->kept_rows);
    if (join->partition_count) {
        collect_partitions(join, SOL_BUILD);
        make_room(join, sol_memory_limit(join->base.op.memory) / BUFFER_SHARE);
    } else {
        build_table(join);
    }
    sol_start_input(&join->base.op, SOL_PROBE);
}

void sol_hash_join_input_ended(SolOperator *op, size_t input) {
    SolHashJoin *join = (SolHashJoin *)op;
    if (input == SOL_BUILD) {
        build_side_ended(join);
    } else if (!join->table) {
        collect_partitions(join, SOL_PROBE);
        join_partitions(join);
    } else if (join->base.shape->tracks_build) {
        sol_schedule(op, sol_ceil_div(join->table->rows.rows, FINISH_MORSEL_ROWS));
    } else {
        sol_end(op);
    }
}

void sol_hash_join_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    const SolHashJoin *join = (SolHashJoin *)op;
    if (!join->table) {
        sol_join_pairs_run(&join->pairs, worker, morsel);
        return;
    }
    size_t first = morsel * FINISH_MORSEL_ROWS;
    size_t count = SOL_MIN(join->table->rows.rows - first, FINISH_MORSEL_ROWS);
    sol_join_finish(join->base.engine, sol_hash_join_prober(op, worker), worker, first, count);
}
