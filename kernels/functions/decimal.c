/* Exact decimal arithmetic. */
#include "kernels/functions/decimal.h"

#include "kernels/functions/floating.h"

enum { LEAST_ADJUSTED_SCALE = 6 };

static bool is_less(SolUint256 a, SolUint256 b) { return a.high < b.high || (a.high == b.high && a.low < b.low); }
static SolUint256 sum(SolUint256 a, SolUint256 b) {
    return (SolUint256){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}
static SolUint256 difference(SolUint256 a, SolUint256 b) {
    return (SolUint256){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

/* One step of long division by a divisor whose top bit is set: brings `limb` down, and returns the quotient's limb. */
static uint64_t divide_step(SolUint128 *remainder, uint64_t limb, SolUint128 divisor) {
    SolUint256 dividend = {*remainder << 64 | limb, *remainder >> 64};
    uint64_t guess = *remainder >> 64 >= divisor >> 64 ? UINT64_MAX : (uint64_t)(*remainder / (divisor >> 64));
    SolUint256 product = sol_uint256_product(guess, divisor);
    for (; is_less(dividend, product); guess--)
        product = difference(product, (SolUint256){divisor, 0});
    *remainder = difference(dividend, product).low;
    return guess;
}

SolUint128 sol_uint256_divide(SolUint256 *value, SolUint128 divisor) {
    if (!value->high) {
        SolUint128 dividend = value->low;
        value->low = (dividend | divisor) >> 64 ? dividend / divisor : (uint64_t)dividend / (uint64_t)divisor;
        return dividend - value->low * divisor;
    }
    SolUint128 remainder = value->high % divisor;
    value->high /= divisor;
    int shift = divisor >> 64 ? __builtin_clzll((uint64_t)(divisor >> 64)) : 64 + __builtin_clzll((uint64_t)divisor);
    remainder = remainder << shift | value->low >> (128 - shift);
    SolUint128 low = value->low << shift;
    uint64_t upper = divide_step(&remainder, (uint64_t)(low >> 64), divisor << shift);
    value->low = (SolUint128)upper << 64 | divide_step(&remainder, (uint64_t)low, divisor << shift);
    return remainder >> shift;
}

const SolType *sol_decimal_adjusted(int precision, int scale) {
    if (precision <= SOL_MAX_PRECISION)
        return sol_type_decimal(precision, scale);
    int least_scale = SOL_MIN(scale, LEAST_ADJUSTED_SCALE);
    return sol_type_decimal(SOL_MAX_PRECISION, SOL_MAX(SOL_MAX_PRECISION - (precision - scale), least_scale));
}

int sol_decimal_digits(SolInt128 value) {
    SolUint128 magnitude = sol_magnitude(value) | 1;
    unsigned bits =
        magnitude >> 64 ? 64 + sol_bit_width((uint64_t)(magnitude >> 64)) : sol_bit_width((uint64_t)magnitude);
    int fewest = (int)(bits * 1233 >> 12); /* 1233 / 4096 is just under log10(2) */
    return fewest + (magnitude >= (SolUint128)sol_powers_of_ten[fewest]);
}

static SolUint128 power(int exponent) { return (SolUint128)sol_powers_of_ten[exponent]; }

static bool finish(SolUint256 magnitude, bool is_negative, SolInt128 *result) {
    if (magnitude.high || magnitude.low >= power(SOL_MAX_PRECISION))
        return false;
    *result = is_negative ? -(SolInt128)magnitude.low : (SolInt128)magnitude.low;
    return true;
}

/* magnitude / divisor / 10^drop, rounded once. */
static bool divide_rounded(SolUint256 magnitude, bool is_negative, SolUint128 divisor, int drop, SolRounding rounding,
                           SolInt128 *result) {
    bool dropped_some = false;
    SolUint128 remainder = divisor > 1 ? sol_uint256_divide(&magnitude, divisor) : 0;
    for (drop = SOL_MIN(drop, 3 * SOL_MAX_PRECISION); drop > 0; drop -= SOL_MAX_PRECISION) {
        dropped_some |= remainder != 0;
        divisor = power(SOL_MIN(drop, SOL_MAX_PRECISION));
        remainder = sol_uint256_divide(&magnitude, divisor);
    }
    bool goes_up = false;
    if (rounding == SOL_HALF_UP)
        goes_up = 2 * remainder >= divisor;
    else if (rounding == SOL_HALF_EVEN)
        goes_up = 2 * remainder + (dropped_some || magnitude.low & 1) > divisor;
    else if (rounding != SOL_DOWN)
        goes_up = (remainder || dropped_some) && is_negative == (rounding == SOL_FLOOR);
    return finish(sum(magnitude, (SolUint256){goes_up, 0}), is_negative, result);
}

bool sol_decimal_divide(SolInt128 a, int shift, SolInt128 b, SolRounding rounding, SolInt128 *result) {
    SolUint256 magnitude = {sol_magnitude(a), 0};
    for (; shift > 0 && a; shift -= SOL_MIN(shift, SOL_MAX_PRECISION)) {
        SolUint128 factor = power(SOL_MIN(shift, SOL_MAX_PRECISION));
        SolUint256 high = magnitude.high ? sol_uint256_product(magnitude.high, factor) : (SolUint256){0, 0};
        magnitude = sol_uint256_product(magnitude.low, factor);
        if (high.high || __builtin_add_overflow(magnitude.high, high.low, &magnitude.high))
            return false;
    }
    return divide_rounded(magnitude, (a < 0) != (b < 0), sol_magnitude(b), -shift, rounding, result);
}

bool sol_decimal_shift(SolInt128 value, int shift, SolRounding rounding, SolInt128 *result) {
    if (shift < 0 || shift > SOL_MAX_PRECISION)
        return sol_decimal_divide(value, shift, 1, rounding, result);
    if (!sol_decimal_fits(value, SOL_MAX_PRECISION - shift))
        return false;
    *result = value * sol_powers_of_ten[shift];
    return true;
}

bool sol_decimal_add(SolInt128 a, int a_shift, SolInt128 b, int b_shift, int drop, SolInt128 *result) {
    SolUint256 left = sol_uint256_product(sol_magnitude(a), power(a_shift));
    SolUint256 right = sol_uint256_product(sol_magnitude(b), power(b_shift));
    if (is_less(left, right)) {
        SOL_SWAP(left, right);
        SOL_SWAP(a, b);
    }
    SolUint256 magnitude = (a < 0) == (b < 0) ? sum(left, right) : difference(left, right);
    return drop ? divide_rounded(magnitude, a < 0, 1, drop, SOL_HALF_UP, result) : finish(magnitude, a < 0, result);
}

bool sol_decimal_multiply(SolInt128 a, SolInt128 b, int drop, SolInt128 *result) {
    SolUint256 magnitude = sol_uint256_product(sol_magnitude(a), sol_magnitude(b));
    bool is_negative = (a < 0) != (b < 0);
    return drop ? divide_rounded(magnitude, is_negative, 1, drop, SOL_HALF_UP, result)
                : finish(magnitude, is_negative, result);
}

SolInt128 sol_decimal_remainder(SolInt128 a, int a_shift, SolInt128 b, int b_shift) {
    SolUint256 dividend = sol_uint256_product(sol_magnitude(a), power(a_shift));
    SolUint256 divisor = sol_uint256_product(sol_magnitude(b), power(b_shift));
    SolUint128 remainder = is_less(dividend, divisor) ? dividend.low : sol_uint256_divide(&dividend, divisor.low);
    return a < 0 ? -(SolInt128)remainder : (SolInt128)remainder;
}

double sol_decimal_to_double(SolInt128 value, int scale) {
    double magnitude = sol_double_from_digits(sol_magnitude(value), -scale);
    return value < 0 ? -magnitude : magnitude;
}

bool sol_decimal_from_double(double value, int scale, SolRounding rounding, SolInt128 *result) {
    int64_t nearest;
    if (rounding <= SOL_HALF_EVEN && sol_round_clear_of_ties(value, scale, &nearest)) {
        *result = nearest;
        return true;
    }
    SolDigits printed = sol_double_digits(value);
    SolInt128 digits = value < 0 ? -(SolInt128)printed.digits : (SolInt128)printed.digits;
    return sol_decimal_shift(digits, printed.exponent + scale, rounding, result);
}
