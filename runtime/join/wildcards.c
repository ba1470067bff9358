/* Null-aware keys on the vector engine: finds the probe rows that might match, since a NULL stands for any value. */
#include "runtime/join/matches.h"

enum { MOST_INDEXED_KEYS = 8 };

/* Some of the build rows. If a probe row might match one, then either the two are equal on some null-aware key, or one
 * has a NULL wherever the other has none. */
typedef struct Candidates {
    const SolJoinTable *by_key[MOST_INDEXED_KEYS]; /* all NULL unless the keys are indexed one by one */
    /* Indexed by the plain keys: all the rows, or beside `by_key` one row for each pattern of NULLs. */
    const SolJoinTable *rest;
} Candidates;

struct SolWildcards {
    const SolBuildSide *side;
    Candidates with_nulls;
    SolMutex mutex; /* guards the rest: `all` is built once a probe row has a NULL */
    SolJoinBuilder builder;
    Candidates all;
};

static bool indexes_each_key(const SolJoinShape *shape) {
    return !shape->plain_key_count && !shape->conditions.count && shape->key_count > 1 &&
           shape->key_count <= MOST_INDEXED_KEYS;
}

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

static SolBatch one_row_for_each_pattern(SolArena *arena, const SolBatch *rows, size_t key_count) {
    bool is_seen[1 << MOST_INDEXED_KEYS] = {0};
    SOL_LIST(uint32_t) found = {0};
    for (size_t row = 0; row < rows->rows; row++) {
        size_t pattern = 0;
        for (size_t key = 0; key < key_count; key++)
            pattern = pattern << 1 | sol_vector_is_valid(&rows->columns[key], row);
        if (!is_seen[pattern])
            SOL_PUSH(arena, &found, (uint32_t)row);
        is_seen[pattern] = true;
    }
    return sol_batch_take(arena, rows, found.items, found.count);
}

static Candidates build_candidates(const SolJoinBuilder *builder, const SolBuildSide *side, SolBatch rows) {
    const SolJoinShape *shape = side->shape;
    Candidates candidates = {0};
    if (rows.rows && indexes_each_key(shape)) {
        SolJoinTableRequest request = sol_join_table_request(side, rows, 0);
        for (size_t key = 0; key < shape->key_count; key++) {
            request.index = (SolIndexRequest){{rows.rows, 1, rows.columns + key}, shape->null_safe + key, false};
            candidates.by_key[key] = sol_join_table_build(builder, &request);
        }
        rows = one_row_for_each_pattern(builder->arena, &rows, shape->key_count);
    }
    SolJoinTableRequest request = sol_join_table_request(side, rows, shape->plain_key_count);
    candidates.rest = sol_join_table_build(builder, &request);
    return candidates;
}

SolWildcards *sol_wildcards_create(const SolJoinBuilder *builder, const SolBuildSide *side) {
    SolWildcards *wildcards = SOL_NEW(builder->arena, SolWildcards);
    wildcards->side = side;
    wildcards->builder = (SolJoinBuilder){builder->context, builder->arena, 1};
    SolBatch with_nulls = rows_with_null_keys(builder->arena, side);
    if (with_nulls.rows)
        wildcards->with_nulls = build_candidates(builder, side, with_nulls);
    return wildcards;
}

/* `keys` are the probe's columns that the table is indexed by. */
static void probe_table(SolProbe probe, const SolJoinTable *table, const SolVector *keys, const uint8_t *is_wanted) {
    size_t rows = probe.batch->rows;
    uint32_t *entries = SOL_BUFFER(probe.scratch, uint32_t, rows);
    sol_join_index_find(&table->index, probe.scratch, keys, rows, entries);
    for (size_t row = 0; row < rows; row++)
        entries[row] |= -(uint32_t)((is_wanted && !is_wanted[row]) | (probe.states[row] != 0));
    probe.table = table;
    probe.outcome = SOL_ROW_MAYBE_MATCHED;
    sol_probe_join_entries(&probe, entries);
}

/* `is_wanted` chooses among the probe rows, unless it is NULL. */
static void probe_candidates(SolProbe probe, const Candidates *candidates, const uint8_t *is_wanted) {
    probe_table(probe, candidates->rest, probe.batch->columns, is_wanted);
    for (size_t key = 0; key < MOST_INDEXED_KEYS && candidates->by_key[key]; key++)
        probe_table(probe, candidates->by_key[key], probe.batch->columns + key, is_wanted);
}

/* A flag for each probe row with a NULL among its null-aware keys; or NULL if there is none. */
static const uint8_t *flag_null_keys(const SolProbe *probe) {
    size_t rows = probe->batch->rows;
    uint8_t *has_null = SOL_NEW_ARRAY(probe->scratch, uint8_t, rows);
    for (size_t key = probe->shape->plain_key_count; key < probe->shape->key_count; key++) {
        if (!sol_vector_may_have_nulls(&probe->batch->columns[key]))
            continue;
        SolVector flat = sol_vector_flatten(probe->scratch, &probe->batch->columns[key], rows);
        for (size_t row = 0; row < rows; row++)
            has_null[row] |= !sol_vector_is_valid(&flat, row);
    }
    return memchr(has_null, 1, rows) ? has_null : NULL;
}

void sol_wildcards_probe(SolWildcards *wildcards, SolProbe probe) {
    if (wildcards->with_nulls.rest)
        probe_candidates(probe, &wildcards->with_nulls, NULL);
    const uint8_t *has_null = flag_null_keys(&probe);
    if (!has_null)
        return;
    sol_lock(&wildcards->mutex);
    if (!wildcards->all.rest)
        wildcards->all = build_candidates(&wildcards->builder, wildcards->side, wildcards->side->rows);
    sol_unlock(&wildcards->mutex);
    probe_candidates(probe, &wildcards->all, has_null);
}
