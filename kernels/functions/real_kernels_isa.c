/* Roots, exponentials, logarithms and sines, as loops that the compiler vectorizes for each instruction set. */
#include "kernels/functions/real_kernels.h"

#include "kernels/filter.h"

#include <float.h>
#include <math.h>

#ifdef FP_FAST_FMA
enum { HAS_FAST_FMA = true };
#else
enum { HAS_FAST_FMA = false };
#endif

static bool all_within(const double *values, const uint8_t *valid, size_t rows, double least, double most) {
    int64_t inside = 1;
    if (valid) {
        for (size_t row = 0; row < rows; row++)
            inside &= ((values[row] >= least) & (values[row] <= most)) | !valid[row];
    } else {
        for (size_t row = 0; row < rows; row++)
            inside &= (values[row] >= least) & (values[row] <= most);
    }
    return inside;
}

static bool square_roots(const double *restrict values, SOL_UNUSED const uint8_t *valid, size_t rows,
                         double *restrict results) {
    for (size_t row = 0; row < rows; row++)
        results[row] = __builtin_sqrt(values[row]);
    return true;
}

static bool exponentials(const double *restrict values, const uint8_t *valid, size_t rows, double *restrict results) {
    for (size_t row = 0; row < rows; row++)
        results[row] = sol_exp_in_range(sol_choose(__builtin_fabs(values[row]) < 746, values[row], 0));
    return all_within(values, valid, rows, -745, 745);
}

static bool logarithms(const double *restrict values, const uint8_t *valid, size_t rows, double *restrict results) {
    for (size_t row = 0; row < rows; row++)
        results[row] = sol_log_in_range(values[row], 0);
    return all_within(values, valid, rows, DBL_MIN, DBL_MAX);
}

static bool binary_logarithms(const double *values, const uint8_t *valid, size_t rows, double *results) {
    bool are_ordinary = logarithms(values, valid, rows, results);
    for (size_t row = 0; row < rows; row++)
        results[row] /= M_LN2;
    return are_ordinary;
}

static bool decimal_logarithms(const double *restrict values, const uint8_t *valid, size_t rows,
                               double *restrict results) {
    for (size_t row = 0; row < rows; row++)
        results[row] = sol_log10_in_range(values[row], 0);
    return all_within(values, valid, rows, DBL_MIN, DBL_MAX);
}

/* A number as the sum of two doubles, of which the second is much the smaller. */
typedef struct Pair {
    double head, tail;
} Pair;

SOL_INLINE Pair exact_product(double a, double b) { return (Pair){a * b, fma(a, b, -(a * b))}; }

/* For a `larger` that is so in magnitude. */
SOL_INLINE Pair exact_sum(double larger, double smaller) {
    double sum = larger + smaller;
    return (Pair){sum, (larger - sum) + smaller};
}

/* 1/n! - square/(n + 2)! + square^2/(n + 4)! and so on, for `terms` terms. */
SOL_INLINE double taylor_series(double square, int n, int terms) {
    static const double factorials[] = {1,
                                        1,
                                        2,
                                        6,
                                        24,
                                        120,
                                        720,
                                        5040,
                                        40320,
                                        362880,
                                        3628800,
                                        39916800,
                                        479001600,
                                        6227020800,
                                        87178291200,
                                        1307674368000,
                                        20922789888000,
                                        355687428096000,
                                        6402373705728000};
    double sum = 0;
#pragma GCC unroll 8
    for (int term = terms - 1; term >= 0; term--)
        sum = fma(-square, sum, 1 / factorials[n + 2 * term]);
    return sum;
}

/* These two are for angles of up to an eighth of a turn. */
SOL_INLINE Pair small_sine(Pair angle, Pair square) {
    const Pair sixth = {1.0 / 6, 0x1.5555555555555p-57};
    Pair cube = exact_product(angle.head, square.head);
    cube.tail = fma(angle.head, square.tail, cube.tail);
    Pair term = exact_product(cube.head, sixth.head);
    term.tail += fma(cube.tail, sixth.head, cube.head * sixth.tail);
    Pair sine = exact_sum(angle.head, -term.head);
    double corrections = fma(angle.tail, taylor_series(square.head, 0, 3), sine.tail - term.tail);
    return (Pair){sine.head, fma(cube.head * square.head, taylor_series(square.head, 5, 7), corrections)};
}

SOL_INLINE Pair small_cosine(Pair angle, Pair square, double sine) {
    Pair cosine = exact_sum(1, -0.5 * square.head);
    double corrections = fma(square.tail, fma(square.head, 1.0 / 12, -0.5), fma(-angle.tail, sine, cosine.tail));
    return (Pair){cosine.head, fma(square.head * square.head, taylor_series(square.head, 4, 8), corrections)};
}

/* The sine of `x` and that many quarter turns, or NaN if the C library might round it otherwise. The library errs by
 * at most 0.55 units in the last place, so it must give any double that is within 0.45 of the truth. */
SOL_INLINE double sure_sine(double x, uint64_t quarter_turns) {
    const Pair quarter_turn = {M_PI_2, 0x1.1a62633145c07p-54};
    const double rounder = 0x1.8p52;
    const double margin = 0.5 / 0.40;
    double shifted = fma(x, M_2_PI, rounder);
    double turns = shifted - rounder;
    double rest = fma(-turns, quarter_turn.head, x);
    Pair angle = {.head = fma(-turns, quarter_turn.tail, rest)};
    angle.tail = fma(-turns, quarter_turn.tail, rest - angle.head);
    Pair square = exact_product(angle.head, angle.head);
    Pair sine = small_sine(angle, square);
    Pair cosine = small_cosine(angle, square, sine.head);

    uint64_t quadrant = sol_load64(&shifted) + quarter_turns;
    Pair result =
        exact_sum(sol_choose(quadrant & 1, cosine.head, sine.head), sol_choose(quadrant & 1, cosine.tail, sine.tail));
    bool is_sure =
        (fabs(x) < 0x1p20) & (fabs(angle.head) > 0x1p-20) & (fma(result.tail, margin, result.head) == result.head);
    return sol_choose(is_sure, sol_double_from_bits(sol_load64(&result.head) ^ quadrant >> 1 << 63), NAN);
}

/* Declines where fma is no instruction. */
static bool turned_sines(const double *restrict values, size_t rows, double *restrict results, uint64_t quarter_turns) {
    enum { BLOCK_ROWS = 512 };
    if (!HAS_FAST_FMA)
        return false;
    for (size_t first = 0; first < rows; first += BLOCK_ROWS, values += BLOCK_ROWS, results += BLOCK_ROWS) {
        size_t count = SOL_MIN(rows - first, (size_t)BLOCK_ROWS);
        uint8_t is_unsure[BLOCK_ROWS];
        uint32_t unsure[BLOCK_ROWS + SOL_POSITIONS_SLACK];
        for (size_t row = 0; row < count; row++)
            results[row] = sure_sine(values[row], quarter_turns);
        for (size_t row = 0; row < count; row++)
            is_unsure[row] = isnan(results[row]) != 0;
        for (size_t i = sol_select_mask(is_unsure, count, unsure); i--;)
            results[unsure[i]] = quarter_turns ? cos(values[unsure[i]]) : sin(values[unsure[i]]);
    }
    return true;
}

static bool sines(const double *values, SOL_UNUSED const uint8_t *valid, size_t rows, double *results) {
    return turned_sines(values, rows, results, 0);
}

static bool cosines(const double *values, SOL_UNUSED const uint8_t *valid, size_t rows, double *results) {
    return turned_sines(values, rows, results, 1);
}

const SolRealKernels SOL_KERNELS(real) = {square_roots,       exponentials, logarithms, binary_logarithms,
                                          decimal_logarithms, sines,        cosines};
