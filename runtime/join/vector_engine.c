/* The vector engine's matching: builds tables, and takes each batch through them by the shortest way. */
#include "kernels/filter.h"
#include "runtime/join/matches.h"

/* Building. */

SolJoinTableRequest sol_join_table_request(const SolBuildSide *side, SolBatch rows, size_t key_count) {
    const SolJoinShape *shape = side->shape;
    /* A NULL in a lone null-aware key stands for any value, so nothing is left to compare. */
    bool compares_keys = shape->key_count - key_count > 1;
    return (SolJoinTableRequest){
        .index = {{rows.rows, key_count, rows.columns}, shape->null_safe, side->is_sorted},
        .rows = rows,
        .is_payload = shape->is_payload,
        .only_existence = sol_join_stops_at_first_match(shape) && !shape->conditions.count && !compares_keys,
        .pads = shape->emits_pairs && shape->keeps_unmatched_probe,
    };
}

static const SolBuildSide *build(const SolJoinBuilder *builder, const SolBuildSide *side) {
    const SolJoinShape *shape = side->shape;
    SolVectorTables *tables = SOL_NEW(builder->arena, SolVectorTables);
    tables->side = *side;
    SolJoinTableRequest request = sol_join_table_request(side, side->rows, shape->key_count);
    tables->exact = sol_join_table_build(builder, &request);
    tables->band = sol_band_build(builder, shape, request, &tables->exact);
    tables->side.method = tables->band ? "range search" : sol_join_index_describe(&tables->exact->index);
    if (shape->plain_key_count < shape->key_count)
        tables->wildcards = sol_wildcards_create(builder, &tables->side);
    return &tables->side;
}

static void *open_prober(SolOperator *op, SolArena *arena, const SolBuildSide *side) {
    const SolJoinShape *shape = side->shape;
    SolProber *prober = SOL_NEW(arena, SolProber);
    *prober = (SolProber){.op = op, .shape = shape, .tables = (const SolVectorTables *)side};
    prober->cache = sol_code_cache(arena, prober->tables->exact, side->rows.column_count);
    if (prober->tables->band)
        prober->band_limits = sol_band_evaluator(prober->tables->band, op->context, arena);
    if (shape->conditions.count)
        prober->conditions =
            sol_evaluator_create(op->context, arena, shape->conditions, shape->condition_input.columns);
    return prober;
}

/* Probing. */

/* Stands for all the batch's rows: compaction reads no positions when all rows stay. */
static SolMatches every_row(const SolProbe *probe) {
    static const uint32_t unread = 0;
    return (SolMatches){.count = probe->batch->rows, .probe_rows = (uint32_t *)&unread, .order = SOL_MATCHES_ASCENDING};
}

/* Emits the probe rows that are given by themselves, once their states are final. */
static bool conclude(const SolProbe *probe) {
    SolMatches rows = every_row(probe);
    if (probe->shape->kind != SOL_JOIN_MARK) {
        rows.probe_rows = sol_positions_new(probe->scratch, rows.count);
        rows.count = sol_select_flags(probe->scratch, probe->states, rows.count, probe->shape->kind == SOL_JOIN_SEMI,
                                      rows.probe_rows);
    }
    return sol_matches_emit(probe, &rows);
}

/* Passes the batch on whole, with payload over the keys' own codes. */
static bool emit_by_codes(const SolProbe *probe, uint32_t *codes) {
    const SolJoinColumns *output = &probe->shape->output;
    SolBatch result = sol_batch_new(probe->scratch, output->columns.count, probe->batch->rows);
    for (size_t i = 0; i < result.column_count; i++) {
        SolJoinSource source = output->sources[i];
        result.columns[i] = source.role == SOL_PROBE
                                ? probe->batch->columns[source.column]
                                : sol_code_cache_payload(&probe->prober->cache, codes, source.column);
    }
    return sol_emit(probe->prober->op, probe->worker, &result);
}

/* For a join in which a probe row gives one result row at most, and its entry alone says which. */
static bool join_one_to_one(const SolProbe *probe, uint32_t *entries, uint32_t *codes) {
    SolMatches found = sol_matches_of(probe, entries);
    sol_matches_record(probe, &found);
    if (found.count < probe->batch->rows && !probe->shape->keeps_unmatched_probe)
        return sol_matches_emit(probe, &found);
    if (codes)
        return emit_by_codes(probe, codes);
    SolMatches all = every_row(probe);
    all.build_rows = found.count ? entries : NULL;
    all.may_miss = found.count < all.count;
    return sol_matches_emit(probe, &all);
}

static bool join_by_states(SolProbe *probe, const uint32_t *entries, SolProbePass pass) {
    const SolJoinShape *shape = probe->shape;
    const SolVectorTables *tables = probe->prober->tables;
    size_t rows = probe->batch->rows;
    bool concludes = shape->keeps_unmatched_probe || shape->kind == SOL_JOIN_SEMI;
    if (concludes)
        probe->states = pass.states ? pass.states : SOL_NEW_ARRAY(probe->scratch, uint8_t, rows);
    if (!probe->table->columns && !pass.states)
        sol_join_kernels()->flag_matches(entries, rows, probe->states);
    else if (!sol_probe_join_entries(probe, entries))
        return false;
    if (tables->wildcards)
        sol_wildcards_probe(tables->wildcards, *probe);
    return !concludes || !pass.is_last || conclude(probe);
}

static SolProbe start_probe(SolProber *prober, SolWorker *worker, const SolBatch *batch) {
    return (SolProbe){
        .prober = prober,
        .shape = prober->shape,
        .worker = worker,
        .scratch = worker->scratch,
        .batch = batch,
        .table = prober->tables->exact,
        .outcome = SOL_ROW_MATCHED,
    };
}

static bool probe_batch(void *state, SolWorker *worker, const SolBatch *batch, SolProbePass pass) {
    SolProber *prober = state;
    SolProbe probe = start_probe(prober, worker, batch);
    const SolJoinShape *shape = prober->shape;
    SolCodeCache *cache = &prober->cache;
    bool is_one_to_one = !pass.states && !prober->conditions &&
                         (shape->emits_pairs ? !probe.table->starts : shape->kind == SOL_JOIN_SEMI);
    uint32_t *codes = sol_code_cache_prepare(cache, probe.scratch, batch->columns, batch->rows);
    if (is_one_to_one && codes && !shape->tracks_build && (cache->all_match || shape->keeps_unmatched_probe))
        return emit_by_codes(&probe, codes);

    uint32_t *entries = SOL_BUFFER(probe.scratch, uint32_t, batch->rows);
    if (codes)
        sol_gather(entries, cache->entries, codes, batch->rows, sizeof *entries);
    else
        sol_join_index_find(&probe.table->index, probe.scratch, batch->columns, batch->rows, entries);
    return is_one_to_one ? join_one_to_one(&probe, entries, codes) : join_by_states(&probe, entries, pass);
}

static bool finish(void *state, SolWorker *worker, size_t first, size_t count) {
    SolProbe probe = start_probe(state, worker, NULL);
    SolMatches rows = {.build_rows = sol_positions_new(probe.scratch, count)};
    rows.count = sol_select_flags(probe.scratch, probe.prober->tables->side.matched + first, count,
                                  !probe.shape->keeps_unmatched_build, rows.build_rows);
    for (size_t i = 0; i < rows.count; i++)
        rows.build_rows[i] += (uint32_t)first;
    return sol_matches_emit(&probe, &rows);
}

const SolJoinEngine sol_vector_join_engine = {build, open_prober, probe_batch, finish};
