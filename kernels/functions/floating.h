/* Between binary floating point and decimal digits, exactly and in any locale. */
#pragma once

#include "core/base.h"

/* digits * 10^exponent, where `digits` does not end in 0 unless it is 0. */
typedef struct SolDigits {
    uint64_t digits;
    int exponent;
} SolDigits;

/* The digits that Java 17 prints for the magnitude of a finite number: the fewest that read back as it, except that
 * whole numbers below 2^63 keep all the digits that their bits determine. */
SolDigits sol_double_digits(double value);
SolDigits sol_float_digits(float value);

/* The powers of ten that a double holds exactly. */
enum { SOL_MOST_EXACT_POWER = 22 };
extern const double sol_exact_powers[SOL_MOST_EXACT_POWER + 1];

double sol_double_from_long_digits(SolUint128 digits, int exponent);

/* The double nearest to digits * 10^exponent. */
SOL_INLINE double sol_double_from_digits(SolUint128 digits, int exponent) {
    if (digits >> 53 || exponent < -SOL_MOST_EXACT_POWER || exponent > SOL_MOST_EXACT_POWER)
        return sol_double_from_long_digits(digits, exponent);
    double exact = (double)(int64_t)digits;
    return exponent < 0 ? exact / sol_exact_powers[-exponent] : exact * sol_exact_powers[exponent];
}

/* Whether a number that was rounded to this double may round to another float than the double does: only if that is
 * a tie between two floats. */
SOL_INLINE bool sol_may_tie_floats(double value) {
    return (sol_load64(&value) & 0x0FFFFFFF) == 0 && (float)value != value;
}

/* value * 10^places, rounded to the nearest integer. Returns false next to a tie, where the printed digits decide. */
SOL_INLINE bool sol_round_clear_of_ties(double value, int places, int64_t *nearest) {
    if (places < 0 || places > SOL_MOST_EXACT_POWER)
        return false;
    double scaled = value * sol_exact_powers[places];
    *nearest = __builtin_fabs(scaled) < 0x1p40 ? (int64_t)(scaled + __builtin_copysign(0.5, scaled)) : 0;
    return __builtin_fabs(scaled - (double)*nearest) < 0.499;
}
