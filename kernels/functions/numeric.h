/* Vector kernels for arithmetic and numeric casts. They do not test each row for overflow: they report how many bits
 * the operands had, which proves at once that no row overflowed. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/functions/function.h"

typedef enum SolOperator { SOL_ADD, SOL_SUBTRACT, SOL_MULTIPLY, SOL_DIVIDE, SOL_REMAINDER, SOL_QUOTIENT, SOL_PMOD } SolOperator;

/* The slots of a flat vector, or the one slot of a constant. */
typedef struct SolOperand {
    const void *slots;
    bool is_constant;
} SolOperand;

SOL_INLINE SolOperand sol_operand(const SolVector *vector) { return (SolOperand){vector->data, vector->form == SOL_CONSTANT}; }

typedef struct SolNumericKernels {
    /* Any operator but SOL_DIVIDE, for I32 or I64. Returns false if a row may be wrong or divides by zero. */
    bool (*integers)(SolOperator operation, SolLayout layout, SolOperand a, SolOperand b, size_t rows, void *result);
    /* Up to SOL_DIVIDE. Returns false if a row that is valid (all, if `valid` is NULL) divides by zero. */
    bool (*doubles)(SolOperator operation, SolOperand a, SolOperand b, const uint8_t *valid, size_t rows, double *result);
    /* From an integer layout. Returns false if an I128 value does not fit. */
    bool (*to_int64)(SolLayout layout, const void *source, size_t rows, int64_t *result);
    /* To a narrower integer layout, by dropping high bits. */
    void (*from_int64)(SolLayout layout, const int64_t *source, size_t rows, void *result);
    /* Whether all values lie from `least` to `most`. */
    bool (*all_within)(const int64_t *values, size_t rows, int64_t least, int64_t most);
    /* source / divisor, from I32, I64 or F32. */
    void (*to_double)(SolLayout layout, const void *source, double divisor, size_t rows, double *result);
} SolNumericKernels;

SOL_DECLARE_KERNELS(SolNumericKernels, numeric)

/* The unscaled values of an integer or decimal vector, as a flat or constant BIGINT one. False if one does not fit. */
bool sol_decimal_narrow(SolArena *arena, const SolVector *vector, size_t rows, SolVector *narrow);
/* Multiplies the values of such a vector by 10^shift; for a negative shift, rounds half up. False if one may not fit. */
bool sol_narrow_shift(SolArena *arena, SolVector *narrow, int shift, size_t rows);
/* Makes the values of such a vector those of `result`, of any integer or decimal type. False if one does not fit. */
bool sol_narrow_store(SolArena *arena, const SolVector *narrow, size_t rows, SolVector *result);
