/* Runs the checks of every back end that this processor supports. */
#include "tests/simd/checks.h"
#include "tests/unit/support.h"

static void back_ends_agree_with_definitions(void **state SOL_UNUSED) {
    FOR_EACH_ISA (isa) {
        const SimdChecks *checks = sol_simd_checks_kernels();
        uint64_t seed = 1;
        for (size_t round = 0; round < 2000; round++) {
            _Alignas(uint64_t) uint8_t bytes[CHECK_BYTES];
            for (size_t i = 0; i < CHECK_BYTES; i++)
                bytes[i] = test_random(&seed) % 4 ? (uint8_t)test_random(&seed) : 0;
            uint64_t bits = round < 2 ? -(uint64_t)round : test_random(&seed);
            checks->masks(bytes, bits);
            checks->moves(bytes, bits);
            checks->conversions(bytes, bits);
            checks->arithmetic(bytes, bits);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(back_ends_agree_with_definitions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
