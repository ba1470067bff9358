/* A key filter drops no row that joins, and most that do not. */
#include "kernels/filter.h"
#include "kernels/key_filter.h"
#include "tests/unit/random_keys.h"

static bool contains(const SolVector *keys, size_t rows, const SolValue *wanted) {
    for (size_t row = 0; row < rows && !wanted->is_null; row++) {
        SolValue key = sol_vector_get(keys, row);
        if (!sol_value_compare(keys->type, &key, wanted))
            return true;
    }
    return false;
}

static void check_filter(SolContext *context, const SolVector *build, size_t build_rows, const SolVector *probe,
                         size_t rows) {
    const SolKeyFilter *filter = sol_key_filter_create(context, context->arena, build, build_rows, (double)rows);
    uint32_t *positions = sol_positions_new(context->arena, rows);
    size_t count = sol_key_filter_select(filter, context->arena, probe, rows, positions);
    size_t next = 0;
    for (size_t row = 0; row < rows; row++) {
        SolValue key = sol_vector_get(probe, row);
        bool passed = next < count && positions[next] == row;
        next += passed;
        assert_false(passed && key.is_null);
        if (contains(build, build_rows, &key)) {
            assert_true(passed);
            assert_true(sol_key_filter_may_match(filter, &(SolBounds){true, true, .min = key, .max = key}));
        }
    }
    assert_int_equal(next, count);
}

static void rows_that_join_pass(void **state) {
    SolContext *context = *state;
    SolArena *arena = context->arena;
    uint64_t seed = 1;
    FOR_EACH_ISA (isa) {
        for (size_t rows = 1; rows <= 70; rows++) {
            for (size_t type = 0; type < KEY_TYPE_COUNT; type++) {
                SolArenaMark mark = sol_arena_mark(arena);
                KeyRecipe recipe = {1 + test_random(&seed) % 150, test_random(&seed) % 2, 25 * (unsigned)(rows % 5)};
                size_t build_rows = test_random(&seed) % 60;
                SolVector build = random_keys(arena, key_type(arena, type), build_rows, recipe, &seed);
                SolVector probe = random_keys(arena, build.type, rows, recipe, &seed);
                SolVector coded = random_codes(arena, &probe, rows / 4 + 1, rows, &seed);
                check_filter(context, &build, build_rows, &probe, rows);
                check_filter(context, &build, build_rows, &coded, rows);
                sol_arena_rewind(arena, mark);
            }
        }
    }
}

static void sorted_keys_are_tested_exactly(void **state) {
    enum { ROWS = 3000 };
    SolContext *context = *state;
    SolVector keys = sol_vector_new(context->arena, sol_type(SOL_INT), ROWS);
    SolVector thirds = sol_vector_new(context->arena, keys.type, ROWS);
    for (int32_t row = 0; row < ROWS; row++) {
        SOL_SLOTS(int32_t, &keys)[row] = row * row / 100;
        SOL_SLOTS(int32_t, &thirds)[row] = 3 * row;
    }
    FOR_EACH_ISA (isa) {
        const SolKeyFilter *filter = sol_key_filter_create(context, context->arena, &thirds, ROWS, ROWS);
        uint32_t *positions = sol_positions_new(context->arena, ROWS);
        size_t count = sol_key_filter_select(filter, context->arena, &keys, ROWS, positions);
        size_t next = 0;
        for (size_t row = 0; row * row / 100 < 3 * ROWS; row++)
            if (row * row / 100 % 3 == 0)
                assert_int_equal(positions[next++], row);
        assert_int_equal(count, next);
    }
}

static void few_others_pass(void **state) {
    enum { BUILD_ROWS = 1000, ROWS = 20000 };
    SolContext *context = *state;
    uint64_t seed = 1;
    for (int is_sparse = 0; is_sparse <= 1; is_sparse++) {
        KeyRecipe recipe = {1000000, is_sparse, 0};
        SolVector build = random_keys(context->arena, sol_type(SOL_BIGINT), BUILD_ROWS, recipe, &seed);
        SolVector probe = random_keys(context->arena, build.type, ROWS, recipe, &seed);
        const SolKeyFilter *filter = sol_key_filter_create(context, context->arena, &build, BUILD_ROWS, ROWS);
        uint32_t *positions = sol_positions_new(context->arena, ROWS);
        assert_in_range(sol_key_filter_select(filter, context->arena, &probe, ROWS, positions), 1, ROWS / 50);
    }
}

static bool may_match(const SolKeyFilter *filter, int64_t min, int64_t max) {
    return sol_key_filter_may_match(filter, &(SolBounds){true, true, .min.i64 = min, .max.i64 = max});
}

static void bounds_in_a_gap_cannot_match(void **state) {
    SolContext *context = *state;
    SolVector keys = {.type = sol_type(SOL_BIGINT), .data = (int64_t[]){-10, 54, 1000}};
    const SolKeyFilter *filter = sol_key_filter_create(context, context->arena, &keys, 3, 0);
    assert_true(may_match(filter, INT64_MIN, -10) && may_match(filter, 0, 54) && may_match(filter, 55, INT64_MAX));
    assert_false(may_match(filter, INT64_MIN, -11) || may_match(filter, -9, 53) || may_match(filter, 55, 999));
    assert_false(may_match(filter, 1001, INT64_MAX));
    assert_false(sol_key_filter_may_match(filter, &(SolBounds){.only_nulls = true}));
    assert_true(sol_key_filter_may_match(filter, &(SolBounds){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rows_that_join_pass),
        TEST(sorted_keys_are_tested_exactly),
        TEST(few_others_pass),
        TEST(bounds_in_a_gap_cannot_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
