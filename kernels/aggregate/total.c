/* Running totals in one word. */
#include "kernels/aggregate/total.h"

#include "kernels/prefetch.h"

/* Runs a scalar `statement` with `row` at each row, while fetching a column of words ahead. */
#define STREAM_WORDS(row, words, rows, statement)                                                                      \
    do {                                                                                                               \
        enum { LINE_WORDS = SOL_STREAM_LINE / sizeof(uint64_t) };                                                      \
        size_t row = 0;                                                                                                \
        while (row + LINE_WORDS <= (rows)) {                                                                           \
            sol_prefetch_ahead((words) + row, 1);                                                                      \
            _Pragma("GCC unroll 8") for (size_t step = 0; step < LINE_WORDS; step++, row++) statement;                 \
        }                                                                                                              \
        for (; row < (rows); row++)                                                                                    \
            statement;                                                                                                 \
    } while (0)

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
        sol_total_add_any(update->arena, sol_few_state(update, 0), loops->sum(values, sizeof *values, update->rows));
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

/* One group's INTs are summed as they lie. */
static bool add_unwidened(const SolUpdate *update) {
    const SolVector *vector = &update->args[0]->vector;
    if (update->few->count != 1 || vector->form != SOL_FLAT || vector->type->layout != SOL_LAYOUT_I32)
        return false;
    SolInt128 sum = sol_aggregate_loops_kernels()->sum(vector->data, sizeof(int32_t), update->rows);
    sol_total_add_any(update->arena, sol_few_state(update, 0), sum);
    return true;
}

void sol_total_add_batch(const SolUpdate *update) {
    if (update->few->count ? add_unwidened(update) : add_coded(update))
        return;
    SolStates states = update->states;
    size_t rows = update->rows;
    const int64_t *values = sol_operand_words(update->scratch, update->args[0], rows);
    if (!values) {
        const SolInt128 *wide = sol_vector_flatten(update->scratch, &update->args[0]->vector, rows).data;
        for (size_t row = 0; row < rows; row++)
            sol_total_add_any(update->arena, sol_state_at(states, row), wide[row]);
    } else if (!update->few->count || !add_to_few(update, values)) {
        STREAM_WORDS(row, values, rows, sol_total_add(update->arena, sol_state_at(states, row), values[row]));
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
    STREAM_WORDS(row, values, rows, sol_double_total_add(sol_state_at(states, row), values[row]));
}
