/* exp and log with the last digits of Java's StrictMath, which Spark calls and the C library does not match. They
 * use its range reductions and polynomials, but select where it branches, so that loops over them vectorize. */
#pragma once

#include "core/base.h"
#include "kernels/dispatch.h"

/* ln 2, split so that a small multiple of the first part is exact. */
#define SOL_LN2_HIGH 6.93147180369123816490e-01
#define SOL_LN2_LOW 1.90821492927058770002e-10

SOL_INLINE double sol_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SOL_INLINE double sol_choose(bool condition, double chosen, double other) {
    uint64_t mask = -(uint64_t)condition;
    return sol_double_from_bits((sol_load64(&chosen) & mask) | (sol_load64(&other) & ~mask));
}

/* For a magnitude below 746. */
SOL_INLINE double sol_exp_in_range(double x) {
    int32_t twos = (int32_t)(1.44269504088896338700 * x + __builtin_copysign(0.5, x));
    double high = x - twos * SOL_LN2_HIGH;
    double low = twos * SOL_LN2_LOW;
    double rest = high - low;
    double square = rest * rest;
    double curve =
        rest -
        square * (1.66666666666666019037e-01 +
                  square * (-2.77777777770155933842e-03 +
                            square * (6.61375632143793436117e-05 +
                                      square * (-1.65339022054652515390e-06 + square * 4.13813679705723846039e-08))));
    double reduced = 1 - ((low - rest * curve / (2 - curve)) - high);
    /* Two factors, since 2^twos alone may be out of range. */
    return reduced * sol_double_from_bits((uint64_t)(1023 + twos / 2) << 52) *
           sol_double_from_bits((uint64_t)(1023 + twos - twos / 2) << 52);
}

/* The logarithm of x * 2^more_twos, for a positive, finite and normal x. */
SOL_INLINE double sol_log_in_range(double x, int32_t more_twos) {
    uint64_t bits = sol_load64(&x);
    uint64_t top = bits >> 32 & 0xFFFFF;
    uint64_t is_halved = (top + 0x95F64) >> 20; /* from the square root of 2 up */
    double twos = (int32_t)((bits >> 52) + is_halved) - 1023 + more_twos;
    double f = sol_double_from_bits((bits & UINT64_MAX >> 12) | (1023 - is_halved) << 52) - 1;
    double s = f / (2 + f);
    double s2 = s * s;
    double s4 = s2 * s2;
    double series =
        s2 * (6.666666666666735130e-01 +
              s4 * (2.857142874366239149e-01 + s4 * (1.818357216161805012e-01 + s4 * 1.479819860511658591e-01))) +
        s4 * (3.999999999940941908e-01 + s4 * (2.222219843214978396e-01 + s4 * 1.531383769920937332e-01));
    double half_square = 0.5 * f * f;
    double low = twos * SOL_LN2_LOW;
    double loss = sol_choose(top - 0x6147A <= 0x6B851 - 0x6147A, half_square - (s * (half_square + series) + low),
                             s * (f - series) - low);
    loss = sol_choose(((top + 2) & 0xFFFFF) < 3, f * f * (0.5 - 0.33333333333333333 * f) - low, loss);
    return twos * SOL_LN2_HIGH - (loss - f);
}

SOL_INLINE double sol_log10_in_range(double x, int32_t more_twos) {
    uint64_t bits = sol_load64(&x);
    int32_t twos = (int32_t)(bits >> 52) - 1023 + more_twos;
    uint64_t is_below_one = twos < 0;
    double fraction = sol_double_from_bits((bits & UINT64_MAX >> 12) | (1023 - is_below_one) << 52);
    twos += (int32_t)is_below_one;
    return (twos * 3.69423907715893078616e-13 + 4.34294481903251816668e-01 * sol_log_in_range(fraction, 0)) +
           twos * 3.01029995663611771306e-01;
}

double sol_exp(double x);
double sol_log(double x);

/* Returns false if a valid row (any, if `valid` is NULL) is out of the ordinary range. */
typedef bool SolRealKernel(const double *values, const uint8_t *valid, size_t rows, double *results);

typedef struct SolRealKernels {
    SolRealKernel *sqrt;
    SolRealKernel *exp;
    SolRealKernel *log;
    SolRealKernel *log2;
    SolRealKernel *log10;
    SolRealKernel *sin; /* these two give what the C library does */
    SolRealKernel *cos;
} SolRealKernels;

SOL_DECLARE_KERNELS(SolRealKernels, real)
