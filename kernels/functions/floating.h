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

/* The double nearest to digits * 10^exponent. */
double sol_double_from_digits(SolUint128 digits, int exponent);

/* The powers of ten that a double holds exactly. */
enum { SOL_MOST_EXACT_POWER = 22 };
extern const double sol_exact_powers[SOL_MOST_EXACT_POWER + 1];
