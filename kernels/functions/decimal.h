/* Decimal arithmetic on unscaled values, exact through 256 bits. A function that returns false has a result of over
 * 38 digits; the caller still checks its own precision with sol_decimal_fits. */
#pragma once

#include "core/value.h"

typedef enum SolRounding { SOL_HALF_UP, SOL_HALF_EVEN, SOL_DOWN, SOL_FLOOR, SOL_CEILING } SolRounding;

/* An unsigned number of 256 bits. */
typedef struct SolUint256 {
    SolUint128 low;
    SolUint128 high;
} SolUint256;

static inline SolUint256 sol_uint256_product(SolUint128 a, SolUint128 b) {
    SolUint128 low = (SolUint128)(uint64_t)a * (uint64_t)b;
    SolUint128 middle = (a >> 64) * (uint64_t)b + (low >> 64);
    SolUint128 other = (b >> 64) * (uint64_t)a + (uint64_t)middle;
    return (SolUint256){other << 64 | (uint64_t)low, (a >> 64) * (b >> 64) + (middle >> 64) + (other >> 64)};
}

/* Divides in place by a divisor below 2^127, and returns the remainder. */
SolUint128 sol_uint256_divide(SolUint256 *value, SolUint128 divisor);

SOL_INLINE SolUint128 sol_magnitude(SolInt128 value) { return value < 0 ? -(SolUint128)value : (SolUint128)value; }

SOL_INLINE bool sol_decimal_fits(SolInt128 value, int precision) {
    return sol_magnitude(value) < (SolUint128)sol_powers_of_ten[precision];
}

SOL_INLINE SolInt128 sol_decimal_get(const SolType *type, const SolValue *value) {
    return type->layout == SOL_LAYOUT_I128 ? value->i128 : value->i64;
}

SOL_INLINE SolValue sol_decimal_value(const SolType *type, SolInt128 number) {
    return (SolValue){.i128 = type->layout == SOL_LAYOUT_I128 ? number : (SolInt128)(uint64_t)number};
}

/* Spark's type for a result that would need this precision and scale: over 38 digits, the scale gives way. */
const SolType *sol_decimal_adjusted(int precision, int scale);
/* The number of digits: 1 for 0. */
int sol_decimal_digits(SolInt128 value);

/* value * 10^shift, for a shift of either sign. */
bool sol_decimal_shift(SolInt128 value, int shift, SolRounding rounding, SolInt128 *result);
/* (a * 10^a_shift + b * 10^b_shift) / 10^drop, half up. */
bool sol_decimal_add(SolInt128 a, int a_shift, SolInt128 b, int b_shift, int drop, SolInt128 *result);
/* a * b / 10^drop, half up. */
bool sol_decimal_multiply(SolInt128 a, SolInt128 b, int drop, SolInt128 *result);
/* a * 10^shift / b, for b other than 0 and a shift of either sign. */
bool sol_decimal_divide(SolInt128 a, int shift, SolInt128 b, SolRounding rounding, SolInt128 *result);
/* (a * 10^a_shift) % (b * 10^b_shift), for b other than 0 and one shift of 0. */
SolInt128 sol_decimal_remainder(SolInt128 a, int a_shift, SolInt128 b, int b_shift);

/* The nearest double. */
double sol_decimal_to_double(SolInt128 value, int scale);
/* Rounds the printed digits of a finite double, as Spark does. */
bool sol_decimal_from_double(double value, int scale, SolRounding rounding, SolInt128 *result);
