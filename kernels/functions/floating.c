/* Digits are chosen as in Giulietti's Schubfach, but with exact arithmetic in place of its table of powers. */
#include "kernels/functions/floating.h"

#include "kernels/functions/decimal.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

const double sol_exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                   1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { FIVES_PER_LIMB = 27, LIMB_COUNT = 16 };

static uint64_t power_of_five(int exponent) { return (uint64_t)(sol_powers_of_ten[exponent] >> exponent); }

static uint64_t scale_in_limbs(uint64_t value, int twos, int fives) {
    uint64_t limbs[LIMB_COUNT] = {0};
    int left = SOL_MAX(twos, 0);
    SolUint128 first = (SolUint128)value << left % 64;
    limbs[left / 64] = (uint64_t)first;
    limbs[left / 64 + 1] = (uint64_t)(first >> 64);
    for (int rest = fives; rest > 0; rest -= FIVES_PER_LIMB) {
        SolUint128 carry = 0;
        for (int i = 0; i < LIMB_COUNT; i++) {
            carry = (carry >> 64) + (SolUint128)limbs[i] * power_of_five(SOL_MIN(rest, FIVES_PER_LIMB));
            limbs[i] = (uint64_t)carry;
        }
    }
    bool is_inexact = false;
    for (int rest = -fives; rest > 0; rest -= FIVES_PER_LIMB) {
        uint64_t divisor = power_of_five(SOL_MIN(rest, FIVES_PER_LIMB));
        SolUint128 remainder = 0;
        for (int i = left / 64 + 1; i >= 0; i--) {
            remainder = remainder << 64 | limbs[i];
            limbs[i] = (uint64_t)(remainder / divisor);
            remainder -= (SolUint128)limbs[i] * divisor;
        }
        is_inexact |= remainder != 0;
    }
    int right = SOL_MAX(-twos, 0);
    for (int i = 0; i < right / 64; i++)
        is_inexact |= limbs[i] != 0;
    SolUint128 window = (SolUint128)limbs[right / 64 + 1] << 64 | limbs[right / 64];
    return (uint64_t)(window >> right % 64) | is_inexact | (window >> right % 64 << right % 64 != window);
}

/* value * 2^twos * 5^fives, rounded down, and then made odd if that lost anything. */
SOL_INLINE uint64_t scale(uint64_t value, int twos, int fives) {
    if (fives < 0 || fives > FIVES_PER_LIMB || twos > 0)
        return scale_in_limbs(value, twos, fives);
    SolUint128 product = (SolUint128)value * power_of_five(fives);
    return (uint64_t)(product >> -twos) | (product >> -twos << -twos != product);
}

static SolDigits without_zeros(uint64_t digits, int exponent) {
    for (; digits % 100000000 == 0; digits /= 100000000)
        exponent += 8;
    for (; digits % 100 == 0; digits /= 100)
        exponent += 2;
    return digits % 10 ? (SolDigits){digits, exponent} : (SolDigits){digits / 10, exponent + 1};
}

/* floor(log10(2^twos)), or of three quarters of that power. */
static int decimal_exponent(int twos, bool three_quarters) {
    return (int)((twos * INT64_C(661971961083) - (three_quarters ? INT64_C(274743187321) : 0)) >> 41);
}

/* The shortest digits within half a step of significand * 2^twos. At a power of two, the step below is half as long. */
static SolDigits shortest(uint64_t significand, int twos, bool is_power_of_two) {
    int tens = decimal_exponent(twos, is_power_of_two);
    uint64_t is_open = significand & 1;
    uint64_t low = scale(4 * significand - 2 + is_power_of_two, twos - tens, -tens) + is_open;
    uint64_t middle = scale(4 * significand, twos - tens, -tens);
    uint64_t high = scale(4 * significand + 2, twos - tens, -tens) - is_open;
    uint64_t below = middle / 4;
    uint64_t round_below = below / 10 * 10;
    if (below >= 100 && (low <= 4 * round_below) != (4 * (round_below + 10) <= high))
        return without_zeros(low <= 4 * round_below ? round_below : round_below + 10, tens);
    if ((low <= 4 * below) != (4 * (below + 1) <= high))
        return without_zeros(below + (low > 4 * below), tens);
    return without_zeros(below + (middle + (below & 1) > 4 * below + 2), tens);
}

static SolDigits digits_of(uint64_t fraction, int biased_exponent, int fraction_bits, int bias) {
    if (!fraction && !biased_exponent)
        return (SolDigits){0, 0};
    uint64_t significand = biased_exponent ? fraction | UINT64_C(1) << fraction_bits : fraction;
    int twos = SOL_MAX(biased_exponent, 1) - bias - fraction_bits;
    if (twos >= 0 && twos + fraction_bits <= 62) {
        int noise = twos > 2 ? decimal_exponent(twos - 2, false) : 0;
        uint64_t unit = (uint64_t)sol_powers_of_ten[noise];
        return without_zeros(((significand << twos) + unit / 2) / unit, noise);
    }
    if (significand >= (fraction_bits == 52 ? 3 : 8))
        return shortest(significand, twos, !fraction && biased_exponent > 1);
    SolDigits tenfold = shortest(10 * significand, twos, false); /* Java prints at least two digits */
    return (SolDigits){tenfold.digits, tenfold.exponent - 1};
}

SolDigits sol_double_digits(double value) {
    uint64_t bits = sol_load64(&value);
    return digits_of(bits & ((UINT64_C(1) << 52) - 1), (int)(bits >> 52 & 0x7FF), 52, 1023);
}

SolDigits sol_float_digits(float value) {
    uint32_t bits = sol_load32(&value);
    return digits_of(bits & ((1U << 23) - 1), (int)(bits >> 23 & 0xFF), 23, 127);
}

double sol_double_from_long_digits(SolUint128 digits, int exponent) {
    if (!exponent || !digits)
        return (double)digits;
    if (exponent < 0 && exponent >= -FIVES_PER_LIMB) {
        int shift = digits >> 64 ? __builtin_clzll((uint64_t)(digits >> 64)) : 64 + __builtin_clzll((uint64_t)digits);
        SolUint128 quotient = (digits << shift) / power_of_five(-exponent);
        bool is_inexact = quotient * power_of_five(-exponent) != digits << shift;
        return ldexp((double)(quotient | is_inexact), exponent - shift);
    }
    /* With no decimal point, the locale does not matter. */
    char text[SOL_SPELLING_CAPACITY];
    size_t length = sol_spell_decimal((SolInt128)digits, 0, text);
    text[length++] = 'e';
    text[length + sol_spell_integer(exponent, text + length)] = '\0';
    return strtod(text, NULL);
}
