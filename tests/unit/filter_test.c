/* Selecting rows by a mask, in each instruction set, at every density and tail length. */
#include "kernels/filter.h"
#include "tests/unit/support.h"

enum { MOST_ROWS = 600 };

static void check_selection(uint64_t *seed, size_t rows, uint64_t one_in) {
    uint8_t mask[MOST_ROWS] = {0};
    uint32_t expected[MOST_ROWS];
    uint32_t positions[MOST_ROWS + SOL_POSITIONS_SLACK];
    size_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        mask[row] = test_random(seed) % one_in == 0;
        if (mask[row])
            expected[count++] = row;
    }
    assert_int_equal(sol_select_mask(mask, rows, positions), count);
    assert_memory_equal(positions, expected, count * sizeof *expected);
}

static void masks_give_their_positions(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    FOR_EACH_ISA (isa)
        for (size_t rows = 0; rows <= MOST_ROWS; rows++)
            for (uint64_t one_in = 1; one_in <= 1024; one_in *= 2)
                check_selection(&seed, rows, one_in);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(masks_give_their_positions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
