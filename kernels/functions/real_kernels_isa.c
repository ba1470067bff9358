/* Roots, exponentials and logarithms, as loops that the compiler vectorizes for each instruction set. */
#include "kernels/functions/real_kernels.h"

#include <float.h>
#include <math.h>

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

const SolRealKernels SOL_KERNELS(real) = {square_roots, exponentials, logarithms, binary_logarithms,
                                          decimal_logarithms};
