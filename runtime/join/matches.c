/* Turns entries into pairs of rows, and tests those against a join's conditions. */
#include "runtime/join/matches.h"
#include "kernels/filter.h"

/* With this many matches, a probe row is joined by itself: it is a constant, and the build rows need no copy. */
enum { LONG_RUN = 256 };

size_t sol_select_flags(SolArena *scratch, const uint8_t *flags, size_t count, bool set, uint32_t *positions) {
    if (set)
        return sol_select_mask(flags, count, positions);
    uint8_t *restrict clear = SOL_BUFFER(scratch, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        clear[i] = !flags[i];
    return sol_select_mask(clear, count, positions);
}

static void keep_pairs(const SolProbe *probe, SolMatches *pairs, const uint32_t *kept, size_t count) {
    if (count == pairs->count)
        return;
    uint32_t *probe_rows = sol_positions_new(probe->scratch, count);
    uint32_t *build_rows = sol_positions_new(probe->scratch, count);
    sol_gather(probe_rows, pairs->probe_rows, kept, count, sizeof *probe_rows);
    sol_gather(build_rows, pairs->build_rows, kept, count, sizeof *build_rows);
    *pairs =
        (SolMatches){count, probe_rows, build_rows,
                     pairs->order == SOL_MATCHES_ASCENDING ? SOL_MATCHES_ASCENDING : SOL_MATCHES_IN_ANY_ORDER, false};
}

/* Keeps the pairs whose null-aware keys are equal wherever neither is NULL. */
static void apply_wildcards(const SolProbe *probe, SolMatches *pairs) {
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

static void apply_conditions(const SolProbe *probe, SolMatches *pairs) {
    SolEvaluator *conditions = probe->prober->conditions;
    SolBatch input = sol_matches_columns(probe, &probe->shape->condition_input, pairs);
    uint32_t *kept = sol_positions_new(probe->scratch, pairs->count);
    sol_evaluator_seek(conditions, sol_morsel_seed(probe->prober->op, probe->worker));
    keep_pairs(probe, pairs, kept, sol_evaluate_filter(conditions, probe->scratch, &input, kept));
}

/* The positions of those build rows that have no flag. No branch waits on a flag, so cache misses overlap. */
static size_t select_unflagged(const SolProbe *probe, const uint32_t *rows, size_t count, uint32_t *positions) {
    const uint8_t *matched = probe->prober->tables->side.matched;
    uint8_t *flags = SOL_BUFFER(probe->scratch, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        flags[i] = __atomic_load_n(&matched[rows[i]], __ATOMIC_RELAXED);
    return sol_select_flags(probe->scratch, flags, count, false, positions);
}

static void flag_build_rows(const SolProbe *probe, const SolMatches *pairs) {
    uint32_t *positions = sol_positions_new(probe->scratch, pairs->count);
    size_t count = select_unflagged(probe, pairs->build_rows, pairs->count, positions);
    for (size_t i = 0; i < count; i++)
        sol_flag_build_row(probe->prober->tables->side.matched, pairs->build_rows[positions[i]]);
}

void sol_matches_record(const SolProbe *probe, const SolMatches *pairs) {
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
static bool join_candidates(const SolProbe *probe, SolMatches pairs) {
    sol_check_interrupt(probe->prober->op->context);
    SolArenaMark mark = sol_arena_mark(probe->scratch);
    if (probe->outcome == SOL_ROW_MAYBE_MATCHED)
        apply_wildcards(probe, &pairs);
    if (probe->prober->conditions && pairs.count)
        apply_conditions(probe, &pairs);
    sol_matches_record(probe, &pairs);
    bool is_wanted = !probe->shape->emits_pairs || sol_matches_emit(probe, &pairs);
    sol_arena_rewind(probe->scratch, mark);
    return is_wanted;
}

/* Joins one probe row with the build rows from `start` to `end`, through the buffers of `pairs`. */
static bool join_run(const SolProbe *probe, SolMatches pairs, uint32_t probe_row, uint32_t start, uint32_t end) {
    size_t capacity = pairs.count;
    bool stops_early = sol_join_stops_at_first_match(probe->shape);
    pairs.order = SOL_MATCHES_RUN;
    for (; start < end && !(stops_early && probe->states[probe_row]); start += (uint32_t)pairs.count) {
        uint32_t part[2] = {start, start + (uint32_t)SOL_MIN(end - start, capacity)};
        pairs.count = 0;
        sol_join_kernels()->expand(&probe_row, &(uint32_t){0}, 1, part, pairs.probe_rows, pairs.build_rows,
                                   &pairs.count, capacity);
        if (!join_candidates(probe, pairs))
            return false;
    }
    return true;
}

/* `found` pairs probe rows with entries that have any number of rows. */
static bool join_groups(const SolProbe *probe, const SolMatches *found) {
    const SolProber *prober = probe->prober;
    const uint32_t *starts = probe->table->starts;
    if (prober->band_limits && probe->table == prober->tables->exact)
        starts = sol_band_narrow(prober->tables->band, prober->band_limits, probe->scratch, probe->batch,
                                 found->probe_rows, found->build_rows, found->count);
    size_t capacity = (size_t)prober->op->context->settings.batch_rows;
    SolMatches buffers = {.count = capacity};
    buffers.probe_rows = sol_positions_new(probe->scratch, capacity);
    buffers.build_rows = sol_positions_new(probe->scratch, capacity);
    bool is_wanted = true;
    for (size_t done = 0; is_wanted && done < found->count;) {
        const uint32_t *group = &starts[found->build_rows[done]];
        if (group[1] - group[0] >= SOL_MIN(capacity, LONG_RUN)) {
            is_wanted = join_run(probe, buffers, found->probe_rows[done++], group[0], group[1]);
            continue;
        }
        SolMatches pairs = buffers;
        pairs.count = 0;
        done += sol_join_kernels()->expand(found->probe_rows + done, found->build_rows + done, found->count - done,
                                           starts, pairs.probe_rows, pairs.build_rows, &pairs.count, capacity);
        is_wanted = join_candidates(probe, pairs);
    }
    return is_wanted;
}

/* With no condition, an entry's rows match all together, so a flag on the first shows that all are done. */
static void flag_groups(const SolProbe *probe, const SolMatches *found) {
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

SolMatches sol_matches_of(const SolProbe *probe, const uint32_t *entries) {
    size_t rows = probe->batch->rows;
    SolMatches found = {.order = SOL_MATCHES_ASCENDING};
    found.probe_rows = sol_positions_new(probe->scratch, rows);
    found.build_rows = sol_positions_new(probe->scratch, rows);
    found.count = sol_join_kernels()->select_matches(entries, rows, found.probe_rows, found.build_rows);
    return found;
}

bool sol_probe_join_entries(const SolProbe *probe, const uint32_t *entries) {
    SolMatches found = sol_matches_of(probe, entries);
    if (!probe->table->columns)
        sol_matches_record(probe, &found);
    else if (!probe->table->starts)
        return join_candidates(probe, found);
    else if (probe->shape->emits_pairs || !probe->shape->tracks_build || probe->prober->conditions)
        return join_groups(probe, &found);
    else
        flag_groups(probe, &found);
    return true;
}
