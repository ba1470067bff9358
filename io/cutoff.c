/* Each value that a cutoff has had stays in its arena, so readers need no lock. */
#include "io/cutoff.h"

#include "kernels/expr/mask.h"
#include "kernels/filter.h"

SolCutoff *sol_cutoff_create(SolMemory *memory, SolColumn column, bool descending, bool nulls_first) {
    SolArena *arena = sol_arena_create(memory);
    SolCutoff *cutoff = SOL_NEW(arena, SolCutoff);
    cutoff->column = column;
    cutoff->descending = descending;
    cutoff->nulls_first = nulls_first;
    cutoff->arena = arena;
    return cutoff;
}

static int compare_in_order(const SolCutoff *cutoff, const SolValue *a, const SolValue *b) {
    if (a->is_null || b->is_null)
        return (cutoff->nulls_first ? -1 : 1) * (a->is_null - b->is_null);
    return (cutoff->descending ? -1 : 1) * sol_value_compare(cutoff->column.type, a, b);
}

void sol_cutoff_tighten(SolCutoff *cutoff, const SolValue *value) {
    sol_lock(&cutoff->mutex);
    const SolValue *last = cutoff->last;
    if (!last || compare_in_order(cutoff, value, last) < 0) {
        SolValue copy = sol_value_copy(cutoff->arena, cutoff->column.type, value);
        cutoff->last = (const SolValue *)sol_arena_copy(cutoff->arena, &copy, sizeof copy);
    }
    sol_unlock(&cutoff->mutex);
}

/* The first in order of the values other than NULL that `bounds` allow, or NULL if that is not known. */
static const SolValue *best_value(const SolCutoff *cutoff, const SolBounds *bounds) {
    if (cutoff->descending)
        return bounds->has_max ? &bounds->max : NULL;
    return bounds->has_min ? &bounds->min : NULL;
}

static bool passes(const SolCutoff *cutoff, const SolValue *last, const SolValue *value) {
    return compare_in_order(cutoff, value, last) <= 0;
}

bool sol_cutoff_may_match(const SolCutoff *cutoff, const SolBounds *bounds) {
    const SolValue *last = cutoff->last;
    if (!last || (!bounds->no_nulls && passes(cutoff, last, &SOL_NULL_VALUE)))
        return true;
    if (bounds->only_nulls || last->is_null)
        return !bounds->only_nulls && !cutoff->nulls_first;
    const SolValue *best = best_value(cutoff, bounds);
    return !best || passes(cutoff, last, best);
}

int sol_cutoff_compare_promise(const SolCutoff *cutoff, const SolBounds *a, const SolBounds *b) {
    const SolValue *best_of_a = best_value(cutoff, a);
    const SolValue *best_of_b = best_value(cutoff, b);
    return best_of_a && best_of_b ? compare_in_order(cutoff, best_of_a, best_of_b) : !best_of_a - !best_of_b;
}

size_t sol_cutoff_select(const SolCutoff *cutoff, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint32_t *positions) {
    const SolValue *last = cutoff->last;
    if (!last || (last->is_null && !cutoff->nulls_first))
        return sol_select_mask(sol_mask_filled(scratch, true, rows), rows, positions);
    SolVector bound = sol_vector_constant(scratch, keys->type, last);
    SolVector compared = sol_compare_vectors(scratch, cutoff->descending ? SOL_GE : SOL_LE, *keys, bound, rows);
    /* Against a NULL that sorts first, only the keys' own NULLs pass. */
    SolVector tested = sol_vector_flatten(scratch, last->is_null ? keys : &compared, rows);
    uint8_t *mask = sol_mask_filled(scratch, false, rows);
    if (!last->is_null)
        sol_mask_kernels()->truth(mask, tested.data, tested.valid, true, rows);
    if (tested.valid && cutoff->nulls_first) {
        uint8_t *nulls = SOL_BUFFER(scratch, uint8_t, rows);
        sol_mask_kernels()->truth(nulls, tested.valid, NULL, false, rows);
        sol_mask_kernels()->unite(mask, nulls, rows);
    }
    return sol_select_mask(mask, rows, positions);
}
