/* Running totals in one word, which is zero until a value is added: the states of sums and averages. */
#pragma once

#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/function.h"
#include "kernels/aggregate/loops.h"

/* An exact total of integers or unscaled decimals. While it fits 62 bits, the word holds it above two flags.
 * After that, the word links to a buffer with 192 bits, which no number of rows can overflow. */
typedef int64_t SolTotal;

enum { SOL_TOTAL_SEEN = 1, SOL_TOTAL_SHIFT = 2 };

void sol_total_add_wide(SolArena *arena, SolTotal *total, SolInt128 value);

SOL_INLINE void sol_total_add(SolArena *arena, SolTotal *total, int64_t value) {
    int64_t scaled;
    SolTotal next;
    if (SOL_UNLIKELY(*total & SOL_LINKED) ||
        SOL_UNLIKELY(__builtin_mul_overflow(value, 1 << SOL_TOTAL_SHIFT, &scaled)) ||
        SOL_UNLIKELY(__builtin_add_overflow(*total | SOL_TOTAL_SEEN, scaled, &next)))
        sol_total_add_wide(arena, total, value);
    else
        *total = next;
}

void sol_total_add_any(SolArena *arena, SolTotal *total, SolInt128 value);
void sol_total_merge_wide(SolArena *arena, SolTotal *target, const SolTotal *source);

SOL_INLINE void sol_total_merge(SolArena *arena, SolTotal *target, const SolTotal *source) {
    if (SOL_UNLIKELY(*source & SOL_LINKED))
        sol_total_merge_wide(arena, target, source);
    else if (*source)
        sol_total_add(arena, target, *source >> SOL_TOTAL_SHIFT);
}

/* Returns false if the total needs over 128 bits. */
bool sol_total_get(const SolTotal *total, SolInt128 *value);
/* Adds the first argument to the totals with which the states begin. */
void sol_total_add_batch(const SolUpdate *update);

/* A total of doubles, held negated. A sum that starts from 0.0 is never -0.0, so no sum is held as zero bits. */
typedef double SolDoubleTotal;

SOL_INLINE void sol_double_total_add(SolDoubleTotal *total, double value) { *total = -((value + 0.0) - *total); }
SOL_INLINE bool sol_double_total_is_empty(const SolDoubleTotal *total) { return !sol_load64(total); }
SOL_INLINE double sol_double_total_get(const SolDoubleTotal *total) { return -*total; }

void sol_double_total_add_batch(const SolUpdate *update);
/* Writes the sum of each of the update's few groups. */
void sol_sum_few_doubles(const SolUpdate *update, const double *values, double *sums);
