/* Partitions a hash join's inputs on each worker, and pairs the partitions up. */
#include "runtime/join/partitions.h"

/* Of the memory limit, what the build side leaves for the probe side's partitioners. */
enum { PROBE_SHARE = 16 };

static SolPartitioner *partitioner_of(SolHashJoin *join, SolHashJoinLocal *local, size_t input) {
    if (!local->partitioner) {
        SolPartitioning partitioning = {
            .context = join->base.op.context,
            .memory = join->base.op.memory,
            .key_count = join->base.shape->plain_key_count,
            .count = join->partition_count,
        };
        local->partitioner = sol_partitioner_create(&partitioning, join->base.shape->sides[input].types);
    }
    return local->partitioner;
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

void sol_join_partition_rows(SolHashJoin *join, SolWorker *worker, size_t input, const SolBatch *batch) {
    SolHashJoinLocal *local = sol_local(&join->base.op, worker);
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
    local->partitions = local->partitioner ? sol_partitioner_finish(local->partitioner, worker->scratch) : NULL;
    local->partitioner = NULL;
}

static void collect_partitions(SolHashJoin *join, size_t input) {
    SolOperator *op = &join->base.op;
    sol_run_tasks(op, op->threads, finish_partitioner);
    join->stores[input] = SOL_NEW_ARRAY(op->arena, SolStore *, join->partition_count);
    for (size_t partition = 0; partition < join->partition_count; partition++) {
        SolStore *store = join->stores[input][partition] = sol_join_new_store(op, input);
        for (size_t i = 0; i < op->threads; i++) {
            const SolHashJoinLocal *local = sol_local_if_open(op, i);
            if (local && local->partitions)
                sol_store_absorb(store, local->partitions[partition]);
        }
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
        SolJoinPair pair = {.level = 1};
        for (SolJoinRole role = SOL_PROBE; role <= SOL_BUILD; role++)
            pair.sides[role] = sol_span_of(op->arena, join->stores[role][i]);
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

void sol_join_partitions_ended(SolHashJoin *join, size_t input) {
    collect_partitions(join, input);
    if (input == SOL_BUILD)
        make_room(join, sol_memory_limit(join->base.op.memory) / PROBE_SHARE);
    else
        join_partitions(join);
}
