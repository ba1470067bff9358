/* Running totals in one word. */
#include "kernels/aggregate/total.h"

/* The total is `low + wraps * 2^128`. */
typedef struct WideTotal {
    SolInt128 low;
    int64_t wraps;
} WideTotal;

static WideTotal *wide_part(const SolTotal *total) {
    SolStateBuffer *buffer = sol_buffer_of(total);
    return buffer ? (WideTotal *)buffer->bytes : NULL;
}

void sol_total_add_wide(SolArena *arena, SolTotal *total, SolInt128 value) {
    WideTotal *wide = wide_part(total);
    if (!wide) {
        WideTotal start = {.low = *total >> SOL_TOTAL_SHIFT};
        wide = sol_buffer_resize(arena, total, sizeof *wide);
        *wide = start;
    }
    if (__builtin_add_overflow(wide->low, value, &wide->low))
        wide->wraps += value < 0 ? -1 : 1;
}

void sol_total_add_any(SolArena *arena, SolTotal *total, SolInt128 value) {
    if (value == (int64_t)value)
        sol_total_add(arena, total, (int64_t)value);
    else
        sol_total_add_wide(arena, total, value);
}

void sol_total_merge_wide(SolArena *arena, SolTotal *target, const SolTotal *source) {
    const WideTotal *wide = wide_part(source);
    sol_total_add_wide(arena, target, wide->low);
    wide_part(target)->wraps += wide->wraps;
}

bool sol_total_get(const SolTotal *total, SolInt128 *value) {
    const WideTotal *wide = wide_part(total);
    *value = wide ? wide->low : *total >> SOL_TOTAL_SHIFT;
    return !wide || !wide->wraps;
}

static bool add_to_few(const SolUpdate *update, const int64_t *values) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    const SolFewGroups *few = update->few;
    if (few->count == 1) {
        sol_total_add_any(update->arena, sol_state_at(update->states, 0), loops->sum(values, update->rows));
        return true;
    }
    int64_t sums[SOL_FEW_GROUPS];
    for (size_t first = 0; first < few->count; first += SOL_GROUPS_PER_PASS)
        if (!loops->sum_groups(values, update->states.groups, update->rows, few->groups + first, sums + first))
            return false;
    for (size_t i = 0; i < few->count; i++)
        sol_total_add(update->arena, sol_few_state(update, i), sums[i]);
    return true;
}

/* Reads the dictionary in the loop that accumulates, so no column of values is built. */
static bool add_coded(const SolUpdate *update) {
    const SolVector *vector = &update->args[0]->vector;
    if (vector->form != SOL_CODED || vector->type->layout != SOL_LAYOUT_I64 || update->args[0]->knows_words)
        return false;
    const int64_t *entries = vector->dictionary->values.data;
    const uint32_t *codes = vector->codes;
    SolStates states = update->states;
#pragma GCC unroll 4
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        sol_total_add(update->arena, sol_state_at(states, row), entries[codes[row]]);
    return true;
}

void sol_total_add_batch(const SolUpdate *update) {
    if (!update->few->count && add_coded(update))
        return;
    SolStates states = update->states;
    size_t rows = update->rows;
    const int64_t *values = sol_operand_words(update->scratch, update->args[0], rows);
    if (!values) {
        const SolInt128 *wide = sol_vector_flatten(update->scratch, &update->args[0]->vector, rows).data;
        for (size_t row = 0; row < rows; row++)
            sol_total_add_any(update->arena, sol_state_at(states, row), wide[row]);
    } else if (!update->few->count || !add_to_few(update, values)) {
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; row++)
            sol_total_add(update->arena, sol_state_at(states, row), values[row]);
    }
}

void sol_sum_few_doubles(const SolUpdate *update, const double *values, double *sums) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    const SolFewGroups *few = update->few;
    if (few->count == 1)
        sums[0] = loops->sum_doubles(values, update->rows);
    else
        for (size_t first = 0; first < few->count; first += SOL_GROUPS_PER_PASS)
            loops->sum_double_groups(values, update->states.groups, update->rows, few->groups + first, sums + first);
}

void sol_double_total_add_batch(const SolUpdate *update) {
    SolStates states = update->states;
    size_t rows = update->rows;
    const double *values = (const double *)sol_operand_words(update->scratch, update->args[0], rows);
    double sums[SOL_FEW_GROUPS];
    if (update->few->count) {
        sol_sum_few_doubles(update, values, sums);
        states.groups = update->few->groups;
        values = sums;
        rows = update->few->count;
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        sol_double_total_add(sol_state_at(states, row), values[row]);
}
