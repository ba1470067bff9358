/* Arithmetic on estimates, as loops that the compiler vectorizes for each instruction set. */
#include "kernels/functions/estimate.h"
#include "kernels/functions/floating.h"
#include "kernels/prefetch.h"

/* A dozen roundings leave an estimate below this within 2^51 of the truth. */
#define MOST_ESTIMATE 0x1p100

SOL_INLINE uint64_t reaches(double value, double limit) { return -(uint64_t)(__builtin_fabs(value) >= limit); }

SOL_INLINE bool load_words(const int64_t *restrict words, size_t stride, int shift, size_t rows, uint64_t *restrict low,
                           double *restrict near) {
    uint64_t factor = (uint64_t)sol_powers_of_ten[shift];
    double real_factor = sol_exact_powers[shift];
    uint64_t excess = 0;
    for (size_t row = 0; row < rows; row++) {
        int64_t word = words[stride * row];
        double value = (double)word;
        if (stride == 2)
            value += ((double)words[2 * row + 1] + (double)(int64_t)((uint64_t)word >> 63)) * 0x1p64;
        low[row] = (uint64_t)word * factor;
        near[row] = value * real_factor;
        excess |= reaches(near[row], MOST_ESTIMATE / 2);
    }
    return !excess;
}

static bool load(SolLayout layout, const void *source, int shift, size_t rows, SolEstimates result) {
    if (layout == SOL_LAYOUT_I64)
        return load_words(source, 1, shift, rows, result.low, result.near);
    for (size_t row = 0; row < rows; row += SOL_STREAM_BLOCK) {
        const SolInt128 *block = (const SolInt128 *)source + row;
        sol_prefetch_ahead(block, SOL_STREAM_BLOCK * sizeof *block);
        if (!load_words((const int64_t *)block, 2, shift, SOL_MIN(rows - row, (size_t)SOL_STREAM_BLOCK),
                        result.low + row, result.near + row))
            return false;
    }
    return true;
}

#define COMBINE(assignment)                                                                                            \
    for (size_t row = 0; row < rows; row++) {                                                                          \
        a.low[row] assignment b.low[row];                                                                              \
        a.near[row] assignment b.near[row];                                                                            \
    }                                                                                                                  \
    break

static void combine(SolOperator operation, SolEstimates a, SolEstimates b, size_t rows) {
    switch (operation) {
    case SOL_ADD: COMBINE(+=);
    case SOL_SUBTRACT: COMBINE(-=);
    default: COMBINE(*=);
    }
}

/* Less its low word, taken as signed, the number is a multiple of 2^64, which adding 1.5 * 2^52 rounds to. */
SOL_INLINE int64_t high_word(uint64_t low, double near) {
    const double rounder = 0x1.8p52;
    double multiple = (near - (double)(int64_t)low) * 0x1p-64 + rounder;
    return (int64_t)(sol_load64(&multiple) - sol_load64(&rounder)) + ((int64_t)low >> 63);
}

/* The estimate gives a first quotient, in units that let it fit a word. What that leaves is under 2^52, so the low
 * words alone give it exactly, and a double divides it to within one. */
static void divide(const uint64_t *restrict low, const double *restrict near, int drop, size_t rows,
                   int64_t *restrict halves) {
    int64_t divisor = (int64_t)sol_powers_of_ten[drop];
    int unit_bits = SOL_MAX(40 - (int)sol_bit_width((uint64_t)divisor), 0);
    double reciprocal = 1 / sol_exact_powers[drop];
    double to_units = reciprocal / (double)(INT64_C(1) << unit_bits);
    for (size_t row = 0; row < rows; row++) {
        uint64_t first = (uint64_t)(int64_t)(near[row] * to_units) << unit_bits;
        int64_t rest = (int64_t)(low[row] - first * (uint64_t)divisor);
        rest += divisor / 2 + (high_word(low[row], near[row]) >> 63);
        int64_t second = (int64_t)((double)rest * reciprocal);
        rest -= second * divisor;
        uint64_t quotient = first + (uint64_t)(second + (rest >> 63) - ((divisor - 1 - rest) >> 63));
        halves[2 * row] = (int64_t)quotient;
        halves[2 * row + 1] = high_word(quotient, near[row] * reciprocal);
    }
}

static void join(const uint64_t *restrict low, const double *restrict near, size_t rows, int64_t *restrict halves) {
    for (size_t row = 0; row < rows; row++) {
        halves[2 * row] = (int64_t)low[row];
        halves[2 * row + 1] = high_word(low[row], near[row]);
    }
}

static bool store(SolEstimates source, int drop, int precision, size_t rows, SolInt128 *result) {
    double surely_fits = 0.999 * (double)sol_powers_of_ten[precision] * sol_exact_powers[drop];
    double limit = SOL_MIN(surely_fits, MOST_ESTIMATE);
    uint64_t excess = 0;
    for (size_t row = 0; row < rows; row++)
        excess |= reaches(source.near[row], limit);
    if (excess)
        return false;
    if (drop)
        divide(source.low, source.near, drop, rows, (int64_t *)result);
    else
        join(source.low, source.near, rows, (int64_t *)result);
    return true;
}

const SolEstimateKernels SOL_KERNELS(estimate) = {load, combine, store};
