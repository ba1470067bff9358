/* When a hash join partitions, exchanges its sides, and filters its probe side. */
#include "runtime/join/choices.h"

#include "kernels/join/table.h"

enum {
    RADIX_ROWS = 1 << 24,       /* from here on, misses in one table cost more than partitioning both sides... */
    RADIX_PROBE_RATIO = 8,      /* ...unless the probe side is this much larger, and so dear to keep */
    RADIX_PROOF_ROWS = 1 << 22, /* an estimate of RADIX_ROWS is believed once these have come */
    EXCHANGE_ROWS = 1 << 18,    /* a build side this large, and this much larger than the probe side, changes roles */
    EXCHANGE_RATIO = 8,
    PARTITION_ROWS = 1 << 15,
    FORCED_PARTITIONS = 4,
    UNPLANNED_GROWTH = 8,    /* how much more to expect of a build side that has already outgrown its estimate */
    BUFFER_SHARE = 16,       /* of the memory limit, for the partitioners' runs */
    SMALL_TABLE_SHARE = 128, /* of the memory limit: sparing so little is not worth spilling a probe side */
    COSTLY_PROBE_PAIRS = 64,
    FEW_PROBE_ROWS = 1 << 17, /* for each thread */
    DENSITY_SAMPLES = 64,
    FILTER_PROBE_RATIO = 2,
    MAX_FILTER_BYTES_PER_ROW = 64,
};

static bool is_adaptive(const SolOperator *op) {
    return sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_ADAPTIVE);
}

static double estimated_rows(const SolOperator *op, SolJoinRole role) {
    return op->plan->inputs.items[role]->estimated_rows;
}

static size_t run_bytes_of(const SolJoinSide *side) {
    size_t slot_bytes = 0;
    bool has_pointees = false;
    SOL_EACH (type, side->types) {
        slot_bytes += (*type)->width;
        has_pointees |= sol_type_is_indirect(*type);
    }
    return slot_bytes * SOL_PARTITION_RUN_ROWS + (has_pointees ? SOL_PARTITION_POINTEE_BYTES : 0);
}

static size_t choose_partition_count(const SolHashJoin *join, double expected_rows) {
    const SolOperator *op = &join->base.op;
    const SolJoinSide *sides = join->base.shape->sides;
    if (!join->base.shape->plain_key_count)
        return 1;
    if (op->context->settings.force_spill == SOL_ON)
        return FORCED_PARTITIONS;
    size_t run_bytes = SOL_MAX(run_bytes_of(&sides[SOL_PROBE]), run_bytes_of(&sides[SOL_BUILD]));
    size_t buffer_bytes = (size_t)op->context->settings.threads * run_bytes;
    size_t affordable = sol_memory_limit(op->memory) / BUFFER_SHARE / buffer_bytes;
    double wanted = SOL_MAX(expected_rows / PARTITION_ROWS, (double)(2 * op->threads));
    size_t count = 2;
    while (count < SOL_MAX_PARTITIONS && 2 * count <= affordable && (double)count < wanted)
        count *= 2;
    return count;
}

/* How many rows a build side that is still arriving will have. */
static double expected_build_rows(const SolHashJoin *join) {
    double planned = estimated_rows(&join->base.op, SOL_BUILD);
    double seen = (double)join->kept_rows[SOL_BUILD];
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

static bool is_huge(const SolHashJoin *join) {
    uint64_t rows = join->kept_rows[SOL_BUILD];
    if (estimated_rows(&join->base.op, SOL_BUILD) >= RADIX_ROWS)
        return rows >= RADIX_PROOF_ROWS;
    return rows >= RADIX_ROWS && is_adaptive(&join->base.op);
}

static bool radix_pays(const SolHashJoin *join, const SolStore *sample, SolArena *scratch) {
    const SolOperator *op = &join->base.op;
    double expected = SOL_MAX(estimated_rows(op, SOL_BUILD), (double)join->kept_rows[SOL_BUILD]);
    if (!join->base.shape->plain_key_count || estimated_rows(op, SOL_PROBE) > expected * RADIX_PROBE_RATIO)
        return false;
    return !keys_look_dense(join, sample, scratch, expected);
}

static size_t kept_table_bytes(const SolHashJoin *join, SolJoinRole role) {
    return sol_join_table_bytes(join->base.shape, join->kept_rows[role], join->kept_bytes[role]);
}

static bool lacks_room(const SolOperator *op, size_t bytes) {
    bool is_small = bytes < sol_memory_limit(op->memory) / SMALL_TABLE_SHARE;
    return op->context->settings.force_spill == SOL_ON || (!is_small && sol_should_spill(op->context, bytes));
}

void sol_join_consider_partitions(SolHashJoin *join, const SolStore *sample, SolArena *scratch) {
    uint64_t rows = join->kept_rows[SOL_BUILD];
    bool partitions = rows > SOL_MAX_JOIN_TABLE_ROWS || lacks_room(&join->base.op, kept_table_bytes(join, SOL_BUILD));
    if (!partitions && is_huge(join) && !atomic_exchange(&join->has_judged_size, true))
        partitions = radix_pays(join, sample, scratch);
    if (partitions)
        atomic_compare_exchange_strong(&join->partition_count, &(size_t){0},
                                       choose_partition_count(join, expected_build_rows(join)));
}

bool sol_join_doubts_sides(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    double rows = (double)join->kept_rows[SOL_BUILD];
    double probe_rows = estimated_rows(op, SOL_PROBE);
    if (!is_adaptive(op) || rows < EXCHANGE_ROWS || probe_rows == 0 || rows < probe_rows * EXCHANGE_RATIO)
        return false;
    return op->plan->inputs.items[SOL_BUILD]->hint == SOL_HINT_NONE && sol_join_shape_mirrored(op->arena, op->plan);
}

bool sol_join_probe_side_is_large(const SolHashJoin *join) {
    return 2 * kept_table_bytes(join, SOL_PROBE) > kept_table_bytes(join, SOL_BUILD);
}

bool sol_join_filters_may_pay(const SolHashJoin *join) {
    const SolOperator *op = &join->base.op;
    uint64_t rows = join->kept_rows[SOL_BUILD];
    if (join->base.shape->keeps_unmatched_probe ||
        !sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_KEY_FILTERS) ||
        lacks_room(op, rows * MAX_FILTER_BYTES_PER_ROW))
        return false;
    /* Estimates are of all partitions together. */
    double build_rows = op->plan->join.partition_local ? estimated_rows(op, SOL_BUILD) : (double)rows;
    return estimated_rows(op, SOL_PROBE) == 0 || estimated_rows(op, SOL_PROBE) >= build_rows * FILTER_PROBE_RATIO;
}

bool sol_join_probes_are_costly(const SolHashJoin *join) {
    const SolOperator *op = &join->base.op;
    double rows = estimated_rows(op, SOL_PROBE);
    return op->threads > 1 && !join->base.shape->key_count && join->kept_rows[SOL_BUILD] >= COSTLY_PROBE_PAIRS &&
           rows > 0 && rows < (double)(op->threads * FEW_PROBE_ROWS);
}

bool sol_join_probes_are_many(const SolHashJoin *join) {
    return join->kept_rows[SOL_PROBE] > join->base.op.threads * FEW_PROBE_ROWS * UNPLANNED_GROWTH;
}
