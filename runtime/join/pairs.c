/* Joins pairs of spans. One whose build side does not fit is partitioned again; if that cannot help, because its
 * rows have one key or the join has none, the build side is taken in pieces and the probe side is read for each. */
#include "runtime/join/pairs.h"

#include "runtime/join/band.h"

enum {
    TABLE_BYTES_PER_ROW = 28, /* words, slots, places and starts */
    MAX_FAN_OUT = 16,
    EXCHANGE_RATIO = 2,
    SLICES_PER_THREAD = 2,
    MIN_BUDGET_SHARE = 16, /* of the memory limit, however little others leave */
};

size_t sol_join_table_bytes(const SolJoinShape *shape, uint64_t rows, size_t row_bytes) {
    size_t arranged = row_bytes + rows * TABLE_BYTES_PER_ROW;
    size_t tables = shape->plain_key_count < shape->key_count ? 2 : 1;
    return row_bytes + tables * arranged + sol_band_bytes(shape, rows, row_bytes);
}

static size_t table_bytes(const SolJoinPair *pair) {
    return sol_join_table_bytes(pair->shape, pair->sides[SOL_BUILD].rows, sol_span_bytes(pair->sides[SOL_BUILD]));
}

const SolBuildSide *sol_join_build(const SolJoinEngine *engine, const SolJoinBuilder *builder,
                                   const SolJoinShape *shape, SolBatch rows, bool is_sorted) {
    SolBuildSide side = {.shape = shape, .rows = rows, .is_sorted = is_sorted};
    if (shape->tracks_build)
        side.matched = SOL_NEW_ARRAY(builder->arena, uint8_t, rows.rows);
    return engine->build(builder, &side);
}

bool sol_join_finish(const SolJoinEngine *engine, void *prober, SolWorker *worker, size_t first, size_t count) {
    bool is_wanted = true;
    for (size_t done = 0; is_wanted && done < count; done += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(worker->scratch);
        is_wanted = engine->finish(prober, worker, first + done, SOL_MIN(count - done, SOL_BATCH_ROWS));
        sol_arena_rewind(worker->scratch, mark);
    }
    return is_wanted;
}

SolJoinPairs sol_join_pairs(SolOperator *op, const SolJoinEngine *engine, const SolJoinShape *shape) {
    SolJoinPairs pairs = {.op = op, .engine = engine, .shape = shape};
    if (sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_ADAPTIVE))
        pairs.mirror = sol_join_shape_mirrored(op->arena, op->plan);
    return pairs;
}

void sol_join_pairs_add(SolJoinPairs *pairs, SolJoinPair pair) {
    if (!sol_join_may_emit(pairs->shape, pair.sides[SOL_PROBE].rows, pair.sides[SOL_BUILD].rows))
        return;
    pair.shape = pairs->shape;
    if (pairs->mirror && !pair.is_sorted && pair.sides[SOL_PROBE].rows * EXCHANGE_RATIO < pair.sides[SOL_BUILD].rows) {
        SOL_SWAP(pair.sides[SOL_PROBE], pair.sides[SOL_BUILD]);
        pair.shape = pairs->mirror;
        pairs->has_exchanged = true;
    }
    SOL_PUSH(pairs->op->arena, &pairs->list, pair);
}

size_t sol_join_pairs_peak_bytes(const SolJoinPairs *pairs) {
    size_t largest = 0;
    SOL_EACH (pair, pairs->list)
        largest = SOL_MAX(largest, table_bytes(pair));
    return largest * (size_t)pairs->op->context->settings.threads;
}

/* Each slice of the probe side meets the whole build side, which is right only if build rows are not tracked. */
static void slice_large_pairs(SolJoinPairs *pairs) {
    uint64_t total = 0;
    SOL_EACH (pair, pairs->list)
        total += pair->sides[SOL_PROBE].rows;
    uint64_t fair_rows = total / (pairs->op->threads * SLICES_PER_THREAD);
    uint64_t slice_rows = SOL_MAX(fair_rows + 1, (uint64_t)pairs->op->context->settings.batch_rows);
    __typeof__(pairs->list) whole = pairs->list;
    memset(&pairs->list, 0, sizeof pairs->list);
    SOL_EACH (pair, whole) {
        SolSpan probe = pair->sides[SOL_PROBE];
        uint64_t slices = pair->shape->tracks_build ? 1 : SOL_MAX(sol_ceil_div(probe.rows, slice_rows), 1);
        for (uint64_t i = 0; i < slices; i++) {
            uint64_t first = probe.rows * i / slices;
            SolJoinPair slice = *pair;
            slice.sides[SOL_PROBE] = sol_span_part(probe, first, probe.rows * (i + 1) / slices - first);
            SOL_PUSH(pairs->op->arena, &pairs->list, slice);
        }
    }
}

void sol_join_pairs_schedule(SolJoinPairs *pairs) {
    SolOperator *op = pairs->op;
    if (op->threads > 1)
        slice_large_pairs(pairs);
    size_t available = SOL_MAX(sol_memory_headroom(op->memory), sol_memory_limit(op->memory) / MIN_BUDGET_SHARE);
    pairs->budget = op->context->settings.force_spill == SOL_ON ? 0 : available / (size_t)op->context->settings.threads;
    sol_schedule(op, pairs->list.count);
}

/* The build rows to take at once. With no budget at all, there are a few pieces of at least a batch. */
static uint64_t piece_rows(const SolJoinPairs *pairs, const SolJoinPair *pair) {
    uint64_t rows = pair->sides[SOL_BUILD].rows;
    uint64_t pieces = pairs->budget ? table_bytes(pair) / pairs->budget + 1 : 3;
    uint64_t batch_rows = (uint64_t)pairs->op->context->settings.batch_rows;
    return SOL_MIN(SOL_MAX(sol_ceil_div(rows, pieces), batch_rows), SOL_MAX_JOIN_TABLE_ROWS);
}

/* A pair being joined, on one worker. */
typedef struct Run {
    const SolJoinPairs *pairs;
    const SolJoinPair *pair;
    SolWorker *worker;
    SolMemory *memory;
    const SolType *state_type;
    SolSpillFile *state_file;
    SolStore *states; /* a chunk for each chunk of the probe side, from the pieces so far; NULL before the first */
} Run;

static SolStore *new_states(Run *run) {
    const SolContext *context = run->pairs->op->context;
    if (!run->state_file)
        run->state_file = sol_spill_create(context, run->memory);
    return sol_store_create(context, run->memory, run->state_file, (SolTypeList){&run->state_type, 1, 1});
}

static SolVector read_states(const Run *run, size_t chunk, size_t rows) {
    SolArena *scratch = run->worker->scratch;
    if (!run->states)
        return (SolVector){.type = run->state_type, .data = SOL_NEW_ARRAY(scratch, uint8_t, rows)};
    return sol_vector_copy(scratch, sol_store_read(run->states, chunk, scratch).columns, rows);
}

static bool probe_piece(Run *run, void *prober, bool is_last) {
    const SolContext *context = run->pairs->op->context;
    SolArena *scratch = run->worker->scratch;
    SolStore *next = is_last ? NULL : new_states(run);
    SolSpan rest = run->pair->sides[SOL_PROBE];
    bool is_wanted = true;
    for (size_t chunk = 0; is_wanted && rest.rows; chunk++) {
        sol_check_interrupt(context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_span_next(&rest, scratch);
        SolVector states = next || run->states ? read_states(run, chunk, batch.rows) : (SolVector){0};
        is_wanted = run->pairs->engine->probe(prober, run->worker, &batch, (SolProbePass){states.data, is_last});
        if (next)
            sol_store_append(next, &(SolBatch){batch.rows, 1, &states}, chunk);
        sol_arena_rewind(scratch, mark);
    }
    if (run->states)
        sol_store_destroy(run->states);
    if (next)
        sol_store_seal(next);
    run->states = next;
    return is_wanted;
}

static bool join_in_pieces(Run *run) {
    const SolJoinEngine *engine = run->pairs->engine;
    const SolJoinPair *pair = run->pair;
    SolSpan rest = pair->sides[SOL_BUILD];
    uint64_t most_rows = piece_rows(run->pairs, pair);
    bool is_wanted = true;
    do {
        SolSpan piece = sol_span_part(rest, 0, SOL_MIN(rest.rows, most_rows));
        rest = sol_span_part(rest, piece.rows, rest.rows - piece.rows);
        SolMemory *memory = sol_memory_create(run->memory);
        SolJoinBuilder builder = {run->pairs->op->context, sol_arena_create(memory), 1};
        SolBatch rows = sol_span_load(&builder, piece, pair->shape->sides[SOL_BUILD].types);
        const SolBuildSide *side = sol_join_build(engine, &builder, pair->shape, rows, pair->is_sorted);
        void *prober = engine->open_prober(run->pairs->op, builder.arena, side);
        is_wanted = probe_piece(run, prober, !rest.rows);
        if (is_wanted && pair->shape->tracks_build)
            is_wanted = sol_join_finish(engine, prober, run->worker, 0, piece.rows);
        sol_memory_destroy(memory);
    } while (is_wanted && rest.rows);
    return is_wanted;
}

static SolStore **split_side(const Run *run, const SolPartitioning *partitioning, SolJoinRole role) {
    SolArena *scratch = run->worker->scratch;
    SolPartitioner *partitioner = sol_partitioner_create(partitioning, run->pair->shape->sides[role].types);
    for (SolSpan rest = run->pair->sides[role]; rest.rows;) {
        sol_check_interrupt(partitioning->context);
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_span_next(&rest, scratch);
        sol_partitioner_add(partitioner, scratch, &batch);
        sol_arena_rewind(scratch, mark);
    }
    return sol_partitioner_finish(partitioner, scratch);
}

static bool join_pair(const SolJoinPairs *pairs, SolWorker *worker, const SolJoinPair *pair);

static bool join_in_partitions(const Run *run, uint64_t pieces) {
    const SolJoinPair *pair = run->pair;
    SolPartitioning partitioning = {
        .context = run->pairs->op->context,
        .memory = run->memory,
        .key_count = pair->shape->plain_key_count,
        .count = SOL_MIN(sol_next_power_of_two(pieces + 1), MAX_FAN_OUT),
        .level = pair->level,
        .spills = true,
    };
    SolArena *arena = sol_arena_create(run->memory);
    SolSpan *spans[2];
    for (SolJoinRole role = SOL_PROBE; role <= SOL_BUILD; role++) {
        SolStore **stores = split_side(run, &partitioning, role);
        spans[role] = SOL_NEW_ARRAY(arena, SolSpan, partitioning.count);
        for (size_t i = 0; i < partitioning.count; i++)
            spans[role][i] = sol_span_of(arena, stores[i]);
    }
    bool is_wanted = true;
    for (size_t i = 0; is_wanted && i < partitioning.count; i++) {
        SolJoinPair part = {pair->shape, {spans[SOL_PROBE][i], spans[SOL_BUILD][i]}, false, pair->level + 1};
        bool has_heavy_key = part.sides[SOL_BUILD].rows > pair->sides[SOL_BUILD].rows / 4 * 3;
        if (has_heavy_key || !run->pairs->budget)
            part.level = SOL_PARTITION_LEVELS;
        if (sol_join_may_emit(part.shape, part.sides[SOL_PROBE].rows, part.sides[SOL_BUILD].rows))
            is_wanted = join_pair(run->pairs, run->worker, &part);
    }
    return is_wanted;
}

static bool join_pair(const SolJoinPairs *pairs, SolWorker *worker, const SolJoinPair *pair) {
    Run run = {.pairs = pairs, .pair = pair, .worker = worker, .memory = sol_memory_create(pairs->op->memory)};
    run.state_type = sol_type(SOL_TINYINT);
    uint64_t pieces = sol_ceil_div(pair->sides[SOL_BUILD].rows, piece_rows(pairs, pair));
    /* Reading the probe side twice costs less than partitioning it. */
    bool splits = pieces > 2 && pair->level < SOL_PARTITION_LEVELS && pair->shape->plain_key_count;
    bool is_wanted = splits ? join_in_partitions(&run, pieces) : join_in_pieces(&run);
    sol_memory_destroy(run.memory);
    return is_wanted;
}

void sol_join_pairs_run(const SolJoinPairs *pairs, SolWorker *worker, size_t morsel) {
    join_pair(pairs, worker, &pairs->list.items[morsel]);
}
