/* The sort kernels on every instruction set, against plain comparison of values. */
#include "kernels/sort/sort.h"
#include "tests/unit/random_vectors.h"

static SolSortKeys random_keys(SolArena *arena, size_t rows, uint64_t *seed) {
    size_t count = 1 + test_random(seed) % 3;
    SolSortColumn *columns = SOL_BUFFER(arena, SolSortColumn, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = (SolSortColumn){random_vector(arena, random_type(arena, seed), rows, seed), test_random(seed) % 2,
                                     test_random(seed) % 2};
    return (SolSortKeys){columns, count, rows};
}

static void for_many_keys(SolContext *context, void (*check)(SolContext *context, const SolSortKeys *keys)) {
    uint64_t seed = 7;
    SolArenaMark mark = sol_arena_mark(context->arena);
    for (size_t round = 0; round < 240; round++) {
        SolSortKeys keys =
            random_keys(context->arena, round < 140 ? round : test_random(&seed) % (round % 10 ? 900 : 9000), &seed);
        FOR_EACH_ISA (isa)
            check(context, &keys);
        sol_arena_rewind(context->arena, mark);
    }
}

static void check_order(SolContext *context, const SolSortKeys *keys) {
    uint32_t *positions = sol_sort_rows(context, context->arena, keys);
    for (size_t i = 1; i < keys->rows; i++) {
        int order = sol_compare_rows(keys, positions[i - 1], keys, positions[i], 0);
        assert_true(order < 0 || (order == 0 && positions[i - 1] < positions[i]));
    }
}

static void sorting_is_right_and_stable(void **state) { for_many_keys(*state, check_order); }

static void check_places(SolContext *context, const SolSortKeys *keys) {
    uint32_t *positions = sol_sort_rows(context, context->arena, keys);
    size_t count = SOL_MIN(keys->rows, 1 + keys->rows % 19);
    for (size_t i = 0; i < count; i++)
        positions[i] = positions[i * keys->rows / count];
    SolSortColumn *columns = sol_arena_copy(context->arena, keys->columns, keys->column_count * sizeof *columns);
    for (size_t i = 0; i < keys->column_count; i++)
        columns[i].values = sol_vector_take(context->arena, &columns[i].values, positions, count);
    SolSortKeys splitters = {columns, keys->column_count, count};
    uint32_t *places = SOL_BUFFER(context->arena, uint32_t, keys->rows);
    sol_place_rows(context->arena, keys, &splitters, places);
    for (size_t row = 0; row < keys->rows; row++) {
        size_t below = 0;
        while (below < count && sol_compare_rows(keys, row, &splitters, below, 0) > 0)
            below++;
        assert_int_equal(places[row],
                         2 * below + (below < count && !sol_compare_rows(keys, row, &splitters, below, 0)));
    }
}

static void rows_fall_between_the_right_splitters(void **state) { for_many_keys(*state, check_places); }

/* With one row out of order, so that a stretch's ends may agree where its middle does not. */
static void check_when_nearly_sorted(SolContext *context, const SolSortKeys *keys) {
    uint32_t *positions = sol_sort_rows(context, context->arena, keys);
    if (keys->rows)
        SOL_SWAP(positions[keys->rows / 7], positions[keys->rows - 1]);
    SolSortColumn *columns = sol_arena_copy(context->arena, keys->columns, keys->column_count * sizeof *columns);
    for (size_t i = 0; i < keys->column_count; i++)
        columns[i].values = sol_vector_take(context->arena, &columns[i].values, positions, keys->rows);
    SolSortKeys nearly_sorted = {columns, keys->column_count, keys->rows};
    check_order(context, &nearly_sorted);
    check_places(context, &nearly_sorted);
}

static void nearly_sorted_rows_sort_and_fall_right(void **state) { for_many_keys(*state, check_when_nearly_sorted); }

static void check_changes(SolContext *context, const SolSortKeys *keys) {
    SolSortKeys first = {keys->columns, 1, keys->rows};
    uint8_t *changed = SOL_NEW_ARRAY(context->arena, uint8_t, keys->rows);
    sol_mark_changes(&keys->columns->values, keys->rows, changed);
    for (size_t row = 1; row < keys->rows; row++)
        assert_int_equal(changed[row], sol_compare_rows(&first, row, &first, row - 1, 0) != 0);
}

static void changes_are_marked(void **state) { for_many_keys(*state, check_changes); }

int main(void) {
    const struct CMUnitTest tests[] = {TEST(sorting_is_right_and_stable), TEST(rows_fall_between_the_right_splitters),
                                       TEST(nearly_sorted_rows_sort_and_fall_right), TEST(changes_are_marked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
