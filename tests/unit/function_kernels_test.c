/* The kernels of scalar functions, in each instruction set, against the libraries and plain loops that they stand for.
 */
#include "kernels/functions/nested/search.h"
#include "kernels/functions/real_kernels.h"
#include "kernels/functions/xxhash_columns.h"
#include "tests/unit/support.h"

#define XXH_INLINE_ALL
#include <math.h>
#include <xxhash.h>

enum { ROWS = 300 };

static void hashes_are_the_librarys(void **state) {
    uint64_t seed = 1;
    uint64_t words[ROWS];
    uint64_t seeds[ROWS];
    SolString strings[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        words[row] = test_random(&seed);
        seeds[row] = test_random(&seed);
        strings[row] = sol_string_copy(((SolContext *)*state)->arena, (const char *)words, row);
    }
    FOR_EACH_ISA (isa) {
        for (size_t rows = 0; rows <= ROWS; rows += rows < 20 ? 1 : 70) {
            uint64_t hashes[ROWS];
            sol_xxhash_kernels()->strings(strings, rows, seeds, hashes);
            for (size_t row = 0; row < rows; row++)
                assert_int_equal(hashes[row], XXH64(words, row, seeds[row]));
            for (size_t width = sizeof(uint32_t); width <= sizeof(uint64_t); width *= 2) {
                sol_xxhash_kernels()->numbers(words, width, rows, seeds, hashes);
                for (size_t row = 0; row < rows; row++)
                    assert_int_equal(hashes[row], XXH64((const char *)words + row * width, width, seeds[row]));
            }
        }
    }
}

static void check_real(SolRealKernel *kernel, double (*function)(double), const double *values, size_t rows) {
    double results[2 * ROWS];
    if (!kernel(values, NULL, rows, results))
        return;
    for (size_t row = 0; row < rows; row++)
        assert_memory_equal(&results[row], &(double){function(values[row])}, sizeof(double));
}

static void sines_are_the_librarys(SOL_UNUSED void **state) {
    static const double special[] = {0, -0.0, INFINITY, NAN, 1e300, 5e-324, 0x1p20, M_PI_4, -M_PI_4};
    uint64_t seed = 1;
    for (size_t round = 0; round < (test_is_full() ? 60000 : 2 * ROWS); round++) {
        double values[2 * ROWS];
        for (size_t row = 0; row < SOL_COUNT_OF(values); row++) {
            double value = ldexp((double)(int64_t)test_random(&seed), (int)(round % 32) - 72);
            values[row] = row % 8 ? value : rint(value) * M_PI_4 + ldexp(value, -(int)(row % 60));
        }
        memcpy(values, special, sizeof special);
        FOR_EACH_ISA (isa) {
            check_real(sol_real_kernels()->sin, sin, values, round % SOL_COUNT_OF(values));
            check_real(sol_real_kernels()->cos, cos, values, round % SOL_COUNT_OF(values));
        }
    }
}

/* Few values, which differ in just one half of their slots or only past the prefix of a long string. */
static SolVector few_values(SolArena *arena, const SolType *type, size_t count, uint64_t *seed) {
    static const char *const texts[] = {"", "abcd", "abcde", "abcdf", "a rather long one", "a rather long two"};
    SolVector vector = sol_vector_new(arena, type, count);
    for (size_t row = 0; row < count; row++) {
        uint64_t choice = test_random(seed) % 24;
        const char *text = texts[choice % SOL_COUNT_OF(texts)];
        SolValue value = {.i64 = (int64_t)(choice % 6 << 32 | choice / 6)};
        if (type->id == SOL_STRING)
            value.string = sol_string_copy(arena, text, strlen(text));
        sol_vector_set(&vector, row, &value);
    }
    return vector;
}

static int64_t place_of(const SolNested *array, const SolType *type, SolValue value) {
    for (uint32_t index = 0; index < array->length; index++) {
        SolValue element = sol_nested_get(array, 0, index);
        if (!sol_value_compare(type, &element, &value))
            return index + 1;
    }
    return 0;
}

static void check_search(SolArena *arena, const SolType *type, uint64_t *seed) {
    enum { ELEMENTS = 70 };
    SolVector tables[] = {few_values(arena, type, ELEMENTS, seed), few_values(arena, type, ELEMENTS, seed)};
    tables[1].valid = SOL_BUFFER(arena, uint8_t, ELEMENTS);
    for (size_t i = 0; i < ELEMENTS; i++)
        tables[1].valid[i] = test_random(seed) % 2;
    SolVector arrays = sol_vector_new(arena, sol_type_array(arena, type), ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        uint32_t offset = (uint32_t)(test_random(seed) % ELEMENTS);
        uint32_t length = (uint32_t)(test_random(seed) % (ELEMENTS - offset + 1));
        SolNested *array = &SOL_SLOTS(SolNested, &arrays)[row];
        *array = length ? (SolNested){&tables[test_random(seed) % 2], offset, length} : (SolNested){0};
    }
    SolVector values = few_values(arena, type, ROWS, seed);
    values.form = test_random(seed) % 3 ? SOL_FLAT : SOL_CONSTANT;
    arrays.form = test_random(seed) % 3 ? SOL_FLAT : SOL_CONSTANT;
    FOR_EACH_ISA (isa) {
        int64_t places[ROWS];
        sol_search_kernels()->find(&arrays, &values, ROWS, places);
        for (size_t row = 0; row < ROWS; row++) {
            SolNested array = sol_vector_get(&arrays, row).nested;
            assert_int_equal(places[row], place_of(&array, type, sol_vector_get(&values, row)));
        }
    }
}

static void searches_find_the_first_equal_element(void **state) {
    static const SolTypeId types[] = {SOL_INT, SOL_BIGINT, SOL_STRING};
    uint64_t seed = 1;
    for (size_t round = 0; round < 90; round++)
        check_search(((SolContext *)*state)->arena, sol_type(types[round % SOL_COUNT_OF(types)]), &seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(hashes_are_the_librarys), TEST(sines_are_the_librarys),
                                       TEST(searches_find_the_first_equal_element)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
