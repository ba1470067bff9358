/* Vector kernels for arithmetic and numeric casts. They do not test each row for overflow: they report how many bits
 * the operands had, which proves at once that no row overflowed. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/function.h"

typedef enum SolOperator {
    SOL_ADD,
    SOL_SUBTRACT,
    SOL_MULTIPLY,
    SOL_DIVIDE,
    SOL_REMAINDER,
    SOL_QUOTIENT,
    SOL_PMOD
} SolOperator;

/* The slots of a flat vector, or the one slot of a constant. */
typedef struct SolOperand {
    const void *slots;
    bool is_constant;
} SolOperand;

SOL_INLINE SolOperand sol_operand(const SolVector *vector) {
    return (SolOperand){vector->data, vector->form == SOL_CONSTANT};
}

/* A way of rounding as flags of 0 or 1, so that applying it takes no branch. */
typedef struct SolRoundingRule {
    int64_t to_nearest;
    int64_t ties_to_even;
    int64_t upward;
    int64_t downward;
} SolRoundingRule;

SOL_INLINE SolRoundingRule sol_rounding_rule(SolRounding rounding) {
    return (SolRoundingRule){rounding <= SOL_HALF_EVEN, rounding == SOL_HALF_EVEN, rounding == SOL_CEILING,
                             rounding == SOL_FLOOR};
}

/* From the truncated quotient and its remainder. */
SOL_INLINE int64_t sol_rounded_quotient(int64_t quotient, int64_t rest, int64_t divisor, SolRoundingRule rule) {
    int64_t threshold = divisor + (rule.ties_to_even & ~quotient);
    int64_t up = (rule.to_nearest & (2 * rest >= threshold)) | (rule.upward & (rest > 0));
    int64_t down = (rule.to_nearest & (-2 * rest >= threshold)) | (rule.downward & (rest < 0));
    return quotient + up - down;
}

typedef struct SolNumericKernels {
    /* Any operator but SOL_DIVIDE, for I32 or I64. Returns false if a row may be wrong or divides by zero. */
    bool (*integers)(SolOperator operation, SolLayout layout, SolOperand a, SolOperand b, size_t rows, void *result);
    /* Up to SOL_DIVIDE. Returns false if a row that is valid (all, if `valid` is NULL) divides by zero. */
    bool (*doubles)(SolOperator operation, SolOperand a, SolOperand b, const uint8_t *valid, size_t rows,
                    double *result);
    /* From an integer layout. Returns false if an I128 value does not fit. */
    bool (*to_int64)(SolLayout layout, const void *source, size_t rows, int64_t *result);
    /* To a narrower integer layout, by dropping high bits. */
    void (*from_int64)(SolLayout layout, const int64_t *source, size_t rows, void *result);
    /* Whether all values lie from `least` to `most`. */
    bool (*all_within)(const int64_t *values, size_t rows, int64_t least, int64_t most);
    /* source / divisor, rounded, for a divisor above 1. Returns false if a value has over 52 bits. */
    bool (*divide_rounded)(const int64_t *source, int64_t divisor, SolRounding rounding, size_t rows, int64_t *result);
    /* source / divisor, from I32, I64 or F32. */
    void (*to_double)(SolLayout layout, const void *source, double divisor, size_t rows, double *result);
    void (*to_float)(const double *source, size_t rows, float *result);
    void (*count_bits)(const uint64_t *source, size_t rows, int32_t *result);
} SolNumericKernels;

SOL_DECLARE_KERNELS(SolNumericKernels, numeric)

/* The unscaled values of an integer or decimal vector, as a flat or constant BIGINT one. False if one does not fit. */
bool sol_decimal_narrow(SolArena *arena, const SolVector *vector, size_t rows, SolVector *narrow);
/* Multiplies the values of such a vector by 10^shift; a negative shift rounds. False if one may not fit. */
bool sol_narrow_shift(SolArena *arena, SolVector *narrow, int shift, SolRounding rounding, size_t rows);
/* Makes the values of such a vector those of `result`, of any integer or decimal type. False if one does not fit. */
bool sol_narrow_store(SolArena *arena, const SolVector *narrow, size_t rows, SolVector *result);

/* The same steps in 128 bits, on plain arrays. Widening shifts as it goes, half up; it gives NULL if a value may not
 * fit. */
const SolInt128 *sol_decimal_widen(SolArena *arena, const SolVector *vector, int shift, size_t rows);
bool sol_wide_store(SolArena *arena, const SolInt128 *values, int shift, size_t rows, SolVector *result);
