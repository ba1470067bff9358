/* Arithmetic on estimates, in each instruction set, against exact arithmetic. */
#include "kernels/functions/estimate.h"
#include "tests/unit/support.h"

enum { MOST_ROWS = 150 };

/* Often a tie when divided by 10^drop, or next to one, or next to a power of two. */
static SolInt128 some_number(uint64_t *seed, int most_bits, int drop) {
    int bits = test_random(seed) % 2 ? most_bits : 1 + (int)(test_random(seed) % (uint64_t)most_bits);
    SolInt128 number = (SolInt128)(((SolUint128)test_random(seed) << 64 | test_random(seed)) >> (128 - bits));
    SolInt128 nudge = (SolInt128)(test_random(seed) % 3) - 1;
    uint64_t kind = test_random(seed) % 4;
    if (kind == 0)
        number = ((SolInt128)1 << (bits - 1)) + nudge;
    else if (kind == 1 && drop)
        number += nudge - number % (sol_powers_of_ten[drop] / 2);
    return test_random(seed) % 2 ? number : -number;
}

static void check_trial(const SolEstimateKernels *kernels, uint64_t *seed, size_t rows) {
    SolOperator operation = (SolOperator)(test_random(seed) % 3);
    int drop = (int)(test_random(seed) % (SOL_MOST_ESTIMATE_DROP + 1));
    int shift = operation == SOL_MULTIPLY ? 0 : (int)(test_random(seed) % 23);
    int a_bits = operation == SOL_MULTIPLY ? 2 + (int)(test_random(seed) % 96) : 98;
    int b_bits = operation == SOL_MULTIPLY ? 99 - a_bits : 98 - (10 * shift + 2) / 3;
    SolInt128 a[MOST_ROWS];
    SolInt128 b[MOST_ROWS];
    int64_t narrow_b[MOST_ROWS];
    for (size_t row = 0; row < rows; row++) {
        a[row] = some_number(seed, a_bits, drop);
        b[row] = some_number(seed, b_bits, 0);
        if (operation != SOL_MULTIPLY && test_random(seed) % 4 == 0)
            a[row] = b[row] * sol_powers_of_ten[shift] + some_number(seed, 40, drop);
        narrow_b[row] = (int64_t)b[row];
    }
    SolEstimates left = {(uint64_t[MOST_ROWS]){0}, (double[MOST_ROWS]){0}};
    SolEstimates right = {(uint64_t[MOST_ROWS]){0}, (double[MOST_ROWS]){0}};
    SolInt128 results[MOST_ROWS];
    assert_true(kernels->load(SOL_LAYOUT_I128, a, 0, rows, left));
    assert_true(b_bits < 63 ? kernels->load(SOL_LAYOUT_I64, narrow_b, shift, rows, right)
                            : kernels->load(SOL_LAYOUT_I128, b, shift, rows, right));
    kernels->combine(operation, left, right, rows);
    assert_true(kernels->store(left, drop, SOL_MAX_PRECISION, rows, results));
    for (size_t row = 0; row < rows; row++) {
        SolInt128 expected;
        assert_true(operation == SOL_MULTIPLY
                        ? sol_decimal_multiply(a[row], b[row], drop, &expected)
                        : sol_decimal_add(a[row], 0, operation == SOL_ADD ? b[row] : -b[row], shift, drop, &expected));
        assert_true(results[row] == expected);
    }
}

static void results_are_exact(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    FOR_EACH_ISA (isa)
        for (size_t trial = 0; trial < 10000; trial++)
            check_trial(sol_estimate_kernels(), &seed, trial % MOST_ROWS);
}

static void large_values_are_refused(SOL_UNUSED void **state) {
    const SolEstimateKernels *kernels = sol_estimate_kernels();
    SolEstimates estimates = {&(uint64_t){0}, &(double){0}};
    SolEstimates same = {&(uint64_t){0}, &(double){0}};
    SolInt128 result;
    assert_false(kernels->load(SOL_LAYOUT_I128, &sol_powers_of_ten[30], 0, 1, estimates));
    assert_false(kernels->load(SOL_LAYOUT_I64, &(int64_t){INT64_MIN}, 11, 1, estimates));
    assert_true(kernels->load(SOL_LAYOUT_I128, &(SolInt128){5 - sol_powers_of_ten[21]}, 0, 1, estimates));
    assert_true(kernels->store(estimates, 1, 21, 1, &result) && result == -sol_powers_of_ten[20]);
    assert_false(kernels->store(estimates, 1, 20, 1, &result));
    assert_true(kernels->load(SOL_LAYOUT_I64, &(int64_t){1}, 10, 1, same));
    kernels->combine(SOL_MULTIPLY, estimates, same, 1);
    assert_false(kernels->store(estimates, 0, SOL_MAX_PRECISION, 1, &result));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(results_are_exact), TEST(large_values_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
