/* The vector engine's matching: looks batches up in a table, and turns the matches into result rows. */
#include "kernels/expr/eval.h"
#include "kernels/filter.h"
#include "runtime/join/band.h"
#include "runtime/join/code_cache.h"
#include "runtime/join/engine.h"

/* With this many matches, a probe row is joined by itself: it is a constant, and the build rows need no copy. */
enum { LONG_RUN = 256 };

typedef struct VectorTable {
    SolBuildSide side;
    const SolJoinTable *exact;
    const SolBand *band; /* over `exact`; may be NULL */
    /* For null-aware keys, indexed by the other keys alone: the rows with a NULL among them, and all rows. */
    const SolJoinTable *with_nulls, *all;
} VectorTable;

typedef struct Prober {
    SolOperator *op;
    const SolJoinShape *shape;
    const VectorTable *tables;
    SolEvaluator *conditions, *band_limits;
    SolCodeCache cache;
} Prober;

/* One batch against one table. */
typedef struct Probe {
    Prober *prober;
    const SolJoinShape *shape;
    SolWorker *worker;
    SolArena *scratch;
    const SolBatch *batch;
    const SolJoinTable *table;
    uint8_t *states;
    uint8_t outcome; /* the state that a match gives */
} Probe;

/* Rows of the two sides that go together. A side that is missing is all NULL. */
typedef struct Pairs {
    size_t count;
    uint32_t *probe_rows, *build_rows;
    enum {
        ANY_ORDER,
        ASCENDING, /* no probe row repeats */
        RUN,       /* one probe row, and consecutive build rows */
    } order;
    bool may_miss; /* SOL_NO_MATCH is among the build rows */
} Pairs;

/* Building. */

static SolBatch rows_with_null_keys(SolArena *arena, const SolBuildSide *side) {
    const SolBatch *rows = &side->rows;
    SOL_LIST(uint32_t) found = {0};
    for (size_t row = 0; row < rows->rows; row++) {
        bool has_null = false;
        for (size_t key = side->shape->plain_key_count; key < side->shape->key_count; key++)
            has_null |= !sol_vector_is_valid(&rows->columns[key], row);
        if (has_null)
            SOL_PUSH(arena, &found, (uint32_t)row);
    }
    return found.count ? sol_batch_take(arena, rows, found.items, found.count) : (SolBatch){0};
}

static SolJoinTableRequest table_request(const SolBuildSide *side, SolBatch rows, size_t key_count) {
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
    VectorTable *tables = SOL_NEW(builder->arena, VectorTable);
    tables->side = *side;
    SolJoinTableRequest request = table_request(side, side->rows, shape->key_count);
    tables->exact = sol_join_table_build(builder, &request);
    tables->band = sol_band_build(builder, shape, request, &tables->exact);
    tables->side.method = tables->band ? "range search" : sol_join_index_describe(&tables->exact->index);
    if (shape->plain_key_count < shape->key_count) {
        request = table_request(side, side->rows, shape->plain_key_count);
        tables->all = sol_join_table_build(builder, &request);
        request = table_request(side, rows_with_null_keys(builder->arena, side), shape->plain_key_count);
        tables->with_nulls = request.rows.rows ? sol_join_table_build(builder, &request) : NULL;
    }
    return &tables->side;
}

static void *open_prober(SolOperator *op, SolArena *arena, const SolBuildSide *side) {
    const SolJoinShape *shape = side->shape;
    Prober *prober = SOL_NEW(arena, Prober);
    *prober = (Prober){.op = op, .shape = shape, .tables = (const VectorTable *)side};
    prober->cache = sol_code_cache(arena, prober->tables->exact, side->rows.column_count);
    if (prober->tables->band)
        prober->band_limits = sol_band_evaluator(prober->tables->band, op->context, arena);
    if (shape->conditions.count)
        prober->conditions =
            sol_evaluator_create(op->context, arena, shape->conditions, shape->condition_input.columns);
    return prober;
}

/* From pairs to columns. */

static SolVector mark_column(const Probe *probe) {
    size_t rows = probe->batch->rows;
    const uint8_t *states = probe->states;
    SolVector mark = sol_vector_new(probe->scratch, sol_type(SOL_BOOLEAN), rows);
    uint8_t *restrict values = mark.data;
    for (size_t row = 0; row < rows; row++)
        values[row] = states[row] & SOL_ROW_MATCHED;
    if (memchr(states, SOL_ROW_MAYBE_MATCHED, rows)) {
        mark.valid = SOL_BUFFER(probe->scratch, uint8_t, rows);
        for (size_t row = 0; row < rows; row++)
            mark.valid[row] = states[row] != SOL_ROW_MAYBE_MATCHED;
    }
    return mark;
}

/* The wanted probe columns, in order, at the pairs' rows. They are taken together so that shared codes stay so. */
static const SolVector *probe_columns(const Probe *probe, const SolJoinColumns *wanted, const Pairs *pairs) {
    SolBatch picked = sol_batch_new(probe->scratch, wanted->columns.count, probe->batch->rows);
    picked.column_count = 0;
    for (size_t i = 0; i < wanted->columns.count; i++)
        if (wanted->sources[i].role == SOL_PROBE)
            picked.columns[picked.column_count++] = probe->batch->columns[wanted->sources[i].column];
    if (pairs->order == ASCENDING)
        return sol_batch_compact(probe->scratch, &picked, pairs->probe_rows, pairs->count).columns;
    if (pairs->order == ANY_ORDER)
        return sol_batch_take(probe->scratch, &picked, pairs->probe_rows, pairs->count).columns;
    for (size_t i = 0; i < picked.column_count; i++) {
        SolValue value = sol_vector_get(&picked.columns[i], pairs->probe_rows[0]);
        picked.columns[i] = sol_vector_constant(probe->scratch, picked.columns[i].type, &value);
    }
    return picked.columns;
}

static SolBatch assemble(const Probe *probe, const SolJoinColumns *wanted, const Pairs *pairs) {
    SolBatch result = sol_batch_new(probe->scratch, wanted->columns.count, pairs->count);
    const SolVector *next_probe = pairs->probe_rows ? probe_columns(probe, wanted, pairs) : NULL;
    for (size_t i = 0; i < result.column_count; i++) {
        SolJoinSource source = wanted->sources[i];
        SolVector *column = &result.columns[i];
        if (source.role == SOL_MARK)
            *column = mark_column(probe);
        else if (source.role == SOL_PROBE ? !next_probe : !pairs->build_rows)
            *column = sol_vector_constant(probe->scratch, wanted->columns.items[i].type, &SOL_NULL_VALUE);
        else if (source.role == SOL_PROBE)
            *column = *next_probe++;
        else if (pairs->order == RUN)
            *column = sol_vector_slice(&probe->table->columns[source.column], pairs->build_rows[0]);
        else
            *column = sol_join_table_take(probe->table, probe->scratch, source.column, pairs->build_rows, pairs->count,
                                          pairs->may_miss);
    }
    return result;
}

static bool emit(const Probe *probe, const Pairs *pairs) {
    if (!pairs->count)
        return true;
    SolBatch result = assemble(probe, &probe->shape->output, pairs);
    return sol_emit(probe->prober->op, probe->worker, &result);
}

/* Stands for all the batch's rows: compaction reads no positions when all rows stay. */
static Pairs every_row(const Probe *probe) {
    static const uint32_t unread = 0;
    return (Pairs){.count = probe->batch->rows, .probe_rows = (uint32_t *)&unread, .order = ASCENDING};
}

/* From matches to pairs. */

/* The positions of the flags that are set, or of those that are clear. */
static size_t select_flags(SolArena *scratch, const uint8_t *flags, size_t count, bool set, uint32_t *positions) {
    if (set)
        return sol_select_mask(flags, count, positions);
    uint8_t *restrict clear = SOL_BUFFER(scratch, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        clear[i] = !flags[i];
    return sol_select_mask(clear, count, positions);
}

static void keep_pairs(const Probe *probe, Pairs *pairs, const uint32_t *kept, size_t count) {
    if (count == pairs->count)
        return;
    uint32_t *probe_rows = sol_positions_new(probe->scratch, count);
    uint32_t *build_rows = sol_positions_new(probe->scratch, count);
    sol_gather(probe_rows, pairs->probe_rows, kept, count, sizeof *probe_rows);
    sol_gather(build_rows, pairs->build_rows, kept, count, sizeof *build_rows);
    *pairs = (Pairs){count, probe_rows, build_rows, pairs->order == ASCENDING ? ASCENDING : ANY_ORDER, false};
}

/* Keeps the pairs whose null-aware keys are equal wherever neither is NULL. */
static void apply_wildcards(const Probe *probe, Pairs *pairs) {
    uint32_t *kept = sol_positions_new(probe->scratch, pairs->count);
    for (size_t key = probe->shape->plain_key_count; key < probe->shape->key_count; key++) {
        SolVector wanted =
            sol_vector_take(probe->scratch, &probe->batch->columns[key], pairs->probe_rows, pairs->count);
        wanted = sol_vector_flatten(probe->scratch, &wanted, pairs->count);
        const SolVector *stored = &probe->table->columns[key];
        size_t count = 0;
        for (size_t i = 0; i < pairs->count; i++) {
            uint32_t row = pairs->build_rows[i];
            kept[count] = (uint32_t)i;
            count += !sol_vector_is_valid(&wanted, i) || !sol_vector_is_valid(stored, row) ||
                     !sol_keys_compare(&wanted, i, stored, row, 1);
        }
        keep_pairs(probe, pairs, kept, count);
    }
}

static void apply_conditions(const Probe *probe, Pairs *pairs) {
    SolEvaluator *conditions = probe->prober->conditions;
    SolBatch input = assemble(probe, &probe->shape->condition_input, pairs);
    uint32_t *kept = sol_positions_new(probe->scratch, pairs->count);
    sol_evaluator_seek(conditions, sol_morsel_seed(probe->prober->op, probe->worker));
    keep_pairs(probe, pairs, kept, sol_evaluate_filter(conditions, probe->scratch, &input, kept));
}

/* The positions of those build rows that have no flag. No branch waits on a flag, so cache misses overlap. */
static size_t select_unflagged(const Probe *probe, const uint32_t *rows, size_t count, uint32_t *positions) {
    const uint8_t *matched = probe->prober->tables->side.matched;
    uint8_t *flags = SOL_BUFFER(probe->scratch, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        flags[i] = __atomic_load_n(&matched[rows[i]], __ATOMIC_RELAXED);
    return select_flags(probe->scratch, flags, count, false, positions);
}

static void flag_build_rows(const Probe *probe, const Pairs *pairs) {
    uint32_t *positions = sol_positions_new(probe->scratch, pairs->count);
    size_t count = select_unflagged(probe, pairs->build_rows, pairs->count, positions);
    for (size_t i = 0; i < count; i++)
        sol_flag_build_row(probe->prober->tables->side.matched, pairs->build_rows[positions[i]]);
}

static void record_matches(const Probe *probe, const Pairs *pairs) {
    uint8_t *states = probe->states;
    const uint32_t *probe_rows = pairs->probe_rows;
    size_t count = pairs->count;
    if (probe->shape->tracks_build)
        flag_build_rows(probe, pairs);
    if (!states)
        return;
    if (probe->shape->kind != SOL_JOIN_SINGLE) {
        uint8_t outcome = probe->outcome;
        for (size_t i = 0; i < count; i++)
            states[probe_rows[i]] = outcome;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (states[probe_rows[i]])
            sol_join_raise_second_match();
        states[probe_rows[i]] = SOL_ROW_MATCHED;
    }
}

/* Takes pairs whose indexed keys are equal. */
static bool join_pairs(const Probe *probe, Pairs pairs) {
    sol_check_interrupt(probe->prober->op->context);
    SolArenaMark mark = sol_arena_mark(probe->scratch);
    if (probe->outcome == SOL_ROW_MAYBE_MATCHED)
        apply_wildcards(probe, &pairs);
    if (probe->prober->conditions && pairs.count)
        apply_conditions(probe, &pairs);
    record_matches(probe, &pairs);
    bool is_wanted = !probe->shape->emits_pairs || emit(probe, &pairs);
    sol_arena_rewind(probe->scratch, mark);
    return is_wanted;
}

/* Joins one probe row with the build rows from `start` to `end`, through the buffers of `pairs`. */
static bool join_run(const Probe *probe, Pairs pairs, uint32_t probe_row, uint32_t start, uint32_t end) {
    size_t capacity = pairs.count;
    bool stops_early = sol_join_stops_at_first_match(probe->shape);
    pairs.order = RUN;
    for (; start < end && !(stops_early && probe->states[probe_row]); start += (uint32_t)pairs.count) {
        uint32_t part[2] = {start, start + (uint32_t)SOL_MIN(end - start, capacity)};
        pairs.count = 0;
        sol_join_kernels()->expand(&probe_row, &(uint32_t){0}, 1, part, pairs.probe_rows, pairs.build_rows,
                                   &pairs.count, capacity);
        if (!join_pairs(probe, pairs))
            return false;
    }
    return true;
}

/* `found` pairs probe rows with entries that have any number of rows. */
static bool join_groups(const Probe *probe, const Pairs *found) {
    const Prober *prober = probe->prober;
    const uint32_t *starts = probe->table->starts;
    if (prober->band_limits && probe->table == prober->tables->exact)
        starts = sol_band_narrow(prober->tables->band, prober->band_limits, probe->scratch, probe->batch,
                                 found->probe_rows, found->build_rows, found->count);
    size_t capacity = (size_t)prober->op->context->settings.batch_rows;
    Pairs buffers = {.count = capacity};
    buffers.probe_rows = sol_positions_new(probe->scratch, capacity);
    buffers.build_rows = sol_positions_new(probe->scratch, capacity);
    bool is_wanted = true;
    for (size_t done = 0; is_wanted && done < found->count;) {
        const uint32_t *group = &starts[found->build_rows[done]];
        if (group[1] - group[0] >= SOL_MIN(capacity, LONG_RUN)) {
            is_wanted = join_run(probe, buffers, found->probe_rows[done++], group[0], group[1]);
            continue;
        }
        Pairs pairs = buffers;
        pairs.count = 0;
        done += sol_join_kernels()->expand(found->probe_rows + done, found->build_rows + done, found->count - done,
                                           starts, pairs.probe_rows, pairs.build_rows, &pairs.count, capacity);
        is_wanted = join_pairs(probe, pairs);
    }
    return is_wanted;
}

/* With no condition, an entry's rows match all together, so a flag on the first shows that all are done. */
static void flag_groups(const Probe *probe, const Pairs *found) {
    const uint32_t *starts = probe->table->starts;
    uint8_t *matched = probe->prober->tables->side.matched;
    uint32_t *firsts = SOL_BUFFER(probe->scratch, uint32_t, found->count);
    uint32_t *positions = sol_positions_new(probe->scratch, found->count);
    sol_gather(firsts, starts, found->build_rows, found->count, sizeof *firsts);
    size_t count = select_unflagged(probe, firsts, found->count, positions);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *group = &starts[found->build_rows[positions[i]]];
        if (!sol_flag_build_row(matched, group[0]))
            continue;
        for (uint32_t row = group[0] + 1; row < group[1]; row++)
            sol_flag_build_row(matched, row);
    }
}

static Pairs select_matches(const Probe *probe, const uint32_t *entries) {
    size_t rows = probe->batch->rows;
    Pairs found = {.order = ASCENDING};
    found.probe_rows = sol_positions_new(probe->scratch, rows);
    found.build_rows = sol_positions_new(probe->scratch, rows);
    found.count = sol_join_kernels()->select_matches(entries, rows, found.probe_rows, found.build_rows);
    return found;
}

static bool join_entries(const Probe *probe, const uint32_t *entries) {
    Pairs found = select_matches(probe, entries);
    if (!probe->table->columns)
        record_matches(probe, &found);
    else if (!probe->table->starts)
        return join_pairs(probe, found);
    else if (probe->shape->emits_pairs || !probe->shape->tracks_build || probe->prober->conditions)
        return join_groups(probe, &found);
    else
        flag_groups(probe, &found);
    return true;
}

/* Null-aware keys. */

/* Looks for rows of `table` that might match the unsettled probe rows; if `needs_null`, only those with a NULL key. */
static void probe_wildcards(Probe probe, const SolJoinTable *table, bool needs_null) {
    size_t rows = probe.batch->rows;
    uint8_t *is_open = memset(SOL_BUFFER(probe.scratch, uint8_t, rows), !needs_null, rows);
    for (size_t key = probe.shape->plain_key_count; needs_null && key < probe.shape->key_count; key++) {
        if (!sol_vector_may_have_nulls(&probe.batch->columns[key]))
            continue;
        SolVector flat = sol_vector_flatten(probe.scratch, &probe.batch->columns[key], rows);
        for (size_t row = 0; row < rows; row++)
            is_open[row] |= !sol_vector_is_valid(&flat, row);
    }
    if (!memchr(is_open, 1, rows))
        return;
    uint32_t *entries = SOL_BUFFER(probe.scratch, uint32_t, rows);
    sol_join_index_find(&table->index, probe.scratch, probe.batch->columns, rows, entries);
    for (size_t row = 0; row < rows; row++)
        entries[row] |= -(uint32_t)(!is_open[row] | (probe.states[row] != 0));
    probe.table = table;
    probe.outcome = SOL_ROW_MAYBE_MATCHED;
    join_entries(&probe, entries);
}

/* Probing. */

/* Emits the probe rows that are given by themselves, once their states are final. */
static bool conclude(const Probe *probe) {
    Pairs rows = every_row(probe);
    if (probe->shape->kind != SOL_JOIN_MARK) {
        rows.probe_rows = sol_positions_new(probe->scratch, rows.count);
        rows.count = select_flags(probe->scratch, probe->states, rows.count, probe->shape->kind == SOL_JOIN_SEMI,
                                  rows.probe_rows);
    }
    return emit(probe, &rows);
}

/* Passes the batch on whole, with payload over the keys' own codes. */
static bool emit_by_codes(const Probe *probe, uint32_t *codes) {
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
static bool join_one_to_one(const Probe *probe, uint32_t *entries, uint32_t *codes) {
    Pairs found = select_matches(probe, entries);
    record_matches(probe, &found);
    if (found.count < probe->batch->rows && !probe->shape->keeps_unmatched_probe)
        return emit(probe, &found);
    if (codes)
        return emit_by_codes(probe, codes);
    Pairs all = every_row(probe);
    all.build_rows = found.count ? entries : NULL;
    all.may_miss = found.count < all.count;
    return emit(probe, &all);
}

static bool join_by_states(Probe *probe, const uint32_t *entries, SolProbePass pass) {
    const SolJoinShape *shape = probe->shape;
    const VectorTable *tables = probe->prober->tables;
    size_t rows = probe->batch->rows;
    bool concludes = shape->keeps_unmatched_probe || shape->kind == SOL_JOIN_SEMI;
    if (concludes)
        probe->states = pass.states ? pass.states : SOL_NEW_ARRAY(probe->scratch, uint8_t, rows);
    if (!probe->table->columns && !pass.states)
        sol_join_kernels()->flag_matches(entries, rows, probe->states);
    else if (!join_entries(probe, entries))
        return false;
    if (tables->with_nulls)
        probe_wildcards(*probe, tables->with_nulls, false);
    if (tables->all)
        probe_wildcards(*probe, tables->all, true);
    return !concludes || !pass.is_last || conclude(probe);
}

static Probe start_probe(Prober *prober, SolWorker *worker, const SolBatch *batch) {
    return (Probe){prober, prober->shape, worker, worker->scratch, batch, prober->tables->exact, NULL, SOL_ROW_MATCHED};
}

static bool probe_batch(void *state, SolWorker *worker, const SolBatch *batch, SolProbePass pass) {
    Prober *prober = state;
    Probe probe = start_probe(prober, worker, batch);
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
    Probe probe = start_probe(state, worker, NULL);
    Pairs rows = {.build_rows = sol_positions_new(probe.scratch, count)};
    rows.count = select_flags(probe.scratch, probe.prober->tables->side.matched + first, count,
                              !probe.shape->keeps_unmatched_build, rows.build_rows);
    for (size_t i = 0; i < rows.count; i++)
        rows.build_rows[i] += (uint32_t)first;
    return emit(&probe, &rows);
}

const SolJoinEngine sol_vector_join_engine = {build, open_prober, probe_batch, finish};
