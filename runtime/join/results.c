/* Makes columns of matched rows. */
#include "kernels/filter.h"
#include "runtime/join/matches.h"

static SolVector mark_column(const SolProbe *probe) {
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
static const SolVector *probe_columns(const SolProbe *probe, const SolJoinColumns *wanted, const SolMatches *pairs) {
    SolBatch picked = sol_batch_new(probe->scratch, wanted->columns.count, probe->batch->rows);
    picked.column_count = 0;
    for (size_t i = 0; i < wanted->columns.count; i++)
        if (wanted->sources[i].role == SOL_PROBE)
            picked.columns[picked.column_count++] = probe->batch->columns[wanted->sources[i].column];
    if (pairs->order == SOL_MATCHES_ASCENDING)
        return sol_batch_compact(probe->scratch, &picked, pairs->probe_rows, pairs->count).columns;
    if (pairs->order == SOL_MATCHES_IN_ANY_ORDER)
        return sol_batch_take(probe->scratch, &picked, pairs->probe_rows, pairs->count).columns;
    for (size_t i = 0; i < picked.column_count; i++) {
        SolValue value = sol_vector_get(&picked.columns[i], pairs->probe_rows[0]);
        picked.columns[i] = sol_vector_constant(probe->scratch, picked.columns[i].type, &value);
    }
    return picked.columns;
}

SolBatch sol_matches_columns(const SolProbe *probe, const SolJoinColumns *wanted, const SolMatches *pairs) {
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
        else if (pairs->order == SOL_MATCHES_RUN)
            *column = sol_vector_slice(&probe->table->columns[source.column], pairs->build_rows[0]);
        else
            *column = sol_join_table_take(probe->table, probe->scratch, source.column, pairs->build_rows, pairs->count,
                                          pairs->may_miss);
    }
    return result;
}

bool sol_matches_emit(const SolProbe *probe, const SolMatches *pairs) {
    if (!pairs->count)
        return true;
    SolBatch result = sol_matches_columns(probe, &probe->shape->output, pairs);
    return sol_emit(probe->prober->op, probe->worker, &result);
}
