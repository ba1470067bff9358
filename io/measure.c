/* Bounds by a pass over a vector, and distinct values by a set of their hashes. */
#include "io/measure.h"

#include "kernels/hash.h"

enum { MOST_EXACT_ROWS = 1 << 20, SAMPLE_ROWS = 1 << 16 };

#define DEFINE_EXTREMES(name, Slot, member, LEAST, GREATEST)                                                           \
    static void name(const SolVector *vector, size_t rows, SolBounds *bounds) {                                        \
        const Slot *slots = vector->data;                                                                              \
        Slot min = GREATEST;                                                                                           \
        Slot max = LEAST;                                                                                              \
        for (size_t i = 0; i < rows; i++) {                                                                            \
            min = sol_vector_is_valid(vector, i) ? SOL_MIN(min, slots[i]) : min;                                       \
            max = sol_vector_is_valid(vector, i) ? SOL_MAX(max, slots[i]) : max;                                       \
        }                                                                                                              \
        bounds->min.member = min;                                                                                      \
        bounds->max.member = max;                                                                                      \
    }

DEFINE_EXTREMES(find_extremes32, int32_t, i32, INT32_MIN, INT32_MAX)
DEFINE_EXTREMES(find_extremes64, int64_t, i64, INT64_MIN, INT64_MAX)

static void find_extremes(const SolVector *vector, size_t rows, SolBounds *bounds) {
    bounds->min = bounds->max = SOL_NULL_VALUE;
    for (size_t i = 0; i < rows; i++) {
        SolValue value = sol_vector_get(vector, i);
        if (!value.is_null && (bounds->min.is_null || sol_value_compare(vector->type, &value, &bounds->min) < 0))
            bounds->min = value;
        if (sol_value_compare(vector->type, &value, &bounds->max) > 0)
            bounds->max = value;
    }
}

SolBounds sol_measure_bounds(const SolVector *vector, size_t rows) {
    const SolType *type = vector->type;
    SolBounds bounds = {.no_nulls = !vector->valid || !memchr(vector->valid, 0, rows),
                        .only_nulls = vector->valid && !memchr(vector->valid, 1, rows)};
    if (bounds.only_nulls || sol_type_is_nested(type))
        return bounds;
    if (type->layout == SOL_LAYOUT_I32)
        find_extremes32(vector, rows, &bounds);
    else if (type->layout == SOL_LAYOUT_I64)
        find_extremes64(vector, rows, &bounds);
    else
        find_extremes(vector, rows, &bounds);
    bounds.has_min = true;
    bounds.has_max = !sol_type_is_floating(type) ||
                     !__builtin_isnan(type->id == SOL_FLOAT ? (double)bounds.max.f32 : bounds.max.f64);
    return bounds;
}

/* A set of hashes. Distinct hashes prove distinct values; a collision only forgoes that proof. */
struct SolCensus {
    size_t total_rows, wanted_rows, seen_rows;
    size_t distinct;
    size_t bytes;
    size_t mask;
    uint64_t *hashes;
};

SolCensus *sol_census_create(SolArena *arena, size_t total_rows) {
    SolCensus *census = SOL_NEW(arena, SolCensus);
    census->total_rows = total_rows;
    census->wanted_rows = total_rows <= MOST_EXACT_ROWS ? total_rows : SAMPLE_ROWS;
    census->mask = sol_next_power_of_two(2 * census->wanted_rows) - 1;
    census->hashes = SOL_NEW_ARRAY(arena, uint64_t, census->mask + 1);
    return census;
}

bool sol_census_wants_more(const SolCensus *census) { return census->seen_rows < census->wanted_rows; }

void sol_census_add(SolCensus *census, SolArena *scratch, const SolVector *flat, size_t rows) {
    rows = SOL_MIN(rows, census->wanted_rows - census->seen_rows);
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    sol_hash_columns(scratch, flat, 1, rows, hashes);
    for (size_t i = 0; i < rows; i++) {
        uint64_t hash = hashes[i] | (uint64_t)1 << 63;
        size_t slot = hash & census->mask;
        while (census->hashes[slot] && census->hashes[slot] != hash)
            slot = (slot + 1) & census->mask;
        census->distinct += !census->hashes[slot];
        census->hashes[slot] = hash;
        census->bytes +=
            flat->type->layout == SOL_LAYOUT_STRING ? SOL_SLOTS(SolString, flat)[i].length : flat->type->width;
    }
    census->seen_rows += rows;
}

SolColumnStatistics sol_census_result(const SolCensus *census) {
    double seen = (double)SOL_MAX(census->seen_rows, 1);
    double distinct = (double)census->distinct;
    /* A sample in which most values are new has not come to the end of them. */
    if (distinct > seen / 2)
        distinct *= (double)census->total_rows / seen;
    return (SolColumnStatistics){
        .distinct = distinct, .width = (double)census->bytes / seen, .unique = census->distinct == census->total_rows};
}
