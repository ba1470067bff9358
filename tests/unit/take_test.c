/* Gathering at ascending positions, at every density and tail length. */
#include "kernels/take.h"
#include "tests/unit/support.h"

#include <stdlib.h>

/* The buffers are of exact size, so that a sanitizer sees any access past them. */
static void check_take(uint64_t *seed, size_t rows, size_t width, unsigned percent) {
    uint8_t *source = malloc(rows * width);
    uint32_t positions[256];
    size_t count = 0;
    for (size_t i = 0; i < rows * width; i++)
        source[i] = (uint8_t)test_random(seed);
    size_t gap = test_random(seed) % 500;
    for (uint32_t row = 0; row < rows; row++)
        if (!row || (test_random(seed) % 100 < percent && row - gap > 40))
            positions[count++] = row;
    uint8_t *target = malloc(rows * width);
    memset(target, 7, rows * width);
    sol_take_kernels()->ascending(target, source, rows, positions, count, width);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(target + i * width, source + positions[i] * width, width);
    assert_true(count == rows || target[count * width] == 7);
    free(source);
    free(target);
}

static void slots_are_taken_from_their_positions(void **state SOL_UNUSED) {
    uint64_t seed = 1;
    FOR_EACH_ISA (isa) {
        for (size_t width = 1; width <= 16; width *= 2)
            for (size_t rows = 1; rows <= 256; rows++)
                for (unsigned percent = 20; percent <= 100; percent += 20)
                    check_take(&seed, rows, width, percent);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(slots_are_taken_from_their_positions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
