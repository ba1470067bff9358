/* Every kind of join table finds exactly the rows that a nested loop does, on every instruction set. */
#include "kernels/join/table.h"
#include "tests/unit/random_keys.h"

enum { MAX_KEYS = 2 };

typedef struct Case {
    size_t key_count;
    bool null_safe[MAX_KEYS];
    bool is_sorted;
    SolVector build[MAX_KEYS + 1]; /* the keys, and then each row's number */
    SolVector probe[MAX_KEYS];
    size_t build_rows, probe_rows;
} Case;

static const SolJoinTable *build_table(SolContext *context, Case *test, size_t threads) {
    SolVector *numbers = &test->build[test->key_count];
    *numbers = sol_vector_new(context->arena, sol_type(SOL_INT), test->build_rows);
    for (size_t row = 0; row < test->build_rows; row++)
        SOL_SLOTS(int32_t, numbers)[row] = (int32_t)row;
    bool is_payload[MAX_KEYS + 1] = {false};
    is_payload[test->key_count] = true;
    SolJoinTableRequest request = {
        .index = {{test->build_rows, test->key_count, test->build}, test->null_safe, test->is_sorted},
        .rows = {test->build_rows, test->key_count + 1, test->build},
        .is_payload = is_payload,
    };
    return sol_join_table_build(&(SolJoinBuilder){context, context->arena, threads}, &request);
}

static bool rows_match(const Case *test, size_t probe_row, size_t build_row) {
    for (size_t key = 0; key < test->key_count; key++) {
        SolValue wanted = sol_vector_get(&test->probe[key], probe_row);
        SolValue stored = sol_vector_get(&test->build[key], build_row);
        if ((wanted.is_null && !test->null_safe[key]) || sol_value_compare(test->build[key].type, &wanted, &stored))
            return false;
    }
    return true;
}

static SolIndexMethod check_case(SolContext *context, Case *test, size_t threads) {
    const SolJoinTable *table = build_table(context, test, threads);
    const int32_t *numbers = table->columns[test->key_count].data;
    uint32_t *entries = SOL_BUFFER(context->arena, uint32_t, test->probe_rows);
    sol_join_index_find(&table->index, context->arena, test->probe, test->probe_rows, entries);
    for (size_t row = 0; row < test->probe_rows; row++) {
        uint32_t next = 0;
        uint32_t end = 0;
        if (entries[row] != SOL_NO_MATCH) {
            next = table->starts ? table->starts[entries[row]] : entries[row];
            end = table->starts ? table->starts[entries[row] + 1] : next + 1;
            assert_true(next < end);
        }
        for (size_t build_row = 0; build_row < test->build_rows; build_row++) {
            if (rows_match(test, row, build_row)) {
                assert_true(next < end);
                assert_int_equal(numbers[next++], build_row);
            }
        }
        assert_int_equal(next, end);
    }
    return table->index.method;
}

static void sort_keys(SolArena *arena, SolVector *keys, size_t key_count, size_t rows) {
    uint32_t *order = SOL_BUFFER(arena, uint32_t, rows);
    for (size_t row = 0; row < rows; row++) {
        size_t place = row;
        for (; place && sol_keys_compare(keys, order[place - 1], keys, row, key_count) > 0; place--)
            order[place] = order[place - 1];
        order[place] = (uint32_t)row;
    }
    bool was_sorted = true;
    for (size_t row = 0; row < rows; row++)
        was_sorted &= order[row] == row;
    assert_int_equal(sol_keys_ascend(keys, key_count, rows), was_sorted);
    for (size_t key = 0; key < key_count; key++)
        keys[key] = sol_vector_take(arena, &keys[key], order, rows);
    assert_true(sol_keys_ascend(keys, key_count, rows));
}

static Case random_case(SolArena *arena, size_t probe_rows, uint64_t *seed) {
    Case test = {.key_count = test_random(seed) % (MAX_KEYS + 1), .is_sorted = test_random(seed) % 4 == 0};
    test.build_rows = test_random(seed) % 100;
    test.probe_rows = probe_rows;
    for (size_t key = 0; key < test.key_count; key++) {
        const SolType *type = key_type(arena, test_random(seed) % (test_random(seed) % 2 ? 4 : KEY_TYPE_COUNT));
        KeyRecipe recipe = {2 << test_random(seed) % 10, test_random(seed) % 2, 20 * (unsigned)(test_random(seed) % 2)};
        test.null_safe[key] = test_random(seed) % 4 == 0;
        test.build[key] = random_keys(arena, type, test.build_rows, recipe, seed);
        recipe.distinct += 2;
        recipe.null_percent = 20 * (unsigned)(test_random(seed) % 2);
        test.probe[key] = random_keys(arena, type, probe_rows, recipe, seed);
        if (!test.is_sorted && test_random(seed) % 4 == 0)
            test.probe[key] = random_codes(arena, &test.probe[key], probe_rows / 2 + 1, probe_rows, seed);
    }
    if (test.is_sorted) {
        sort_keys(arena, test.build, test.key_count, test.build_rows);
        sort_keys(arena, test.probe, test.key_count, probe_rows);
    }
    return test;
}

static void tables_find_what_a_loop_does(void **state) {
    SolContext *context = *state;
    FOR_EACH_ISA (isa) {
        uint64_t seed = 1;
        unsigned methods_seen = 0;
        for (size_t round = 0; round < 1400; round++) {
            SolArenaMark mark = sol_arena_mark(context->arena);
            context->settings.colliding_hash = round % 9 ? SOL_OFF : SOL_ON;
            Case test = random_case(context->arena, 1 + round % 70, &seed);
            methods_seen |= 1U << check_case(context, &test, 1);
            sol_arena_rewind(context->arena, mark);
        }
        assert_int_equal(methods_seen, (2U << SOL_INDEX_SORTED) - 1);
    }
}

static void extreme_integers_are_keys_too(void **state) {
    int64_t keys[] = {INT64_MAX, -1, INT64_MIN + 1, 0, INT64_MIN};
    for (size_t rows = 1; rows <= SOL_COUNT_OF(keys); rows++) {
        Case test = {.key_count = 1, .build_rows = rows, .probe_rows = SOL_COUNT_OF(keys)};
        test.build[0] = test.probe[0] = (SolVector){.type = sol_type(SOL_BIGINT), .data = keys};
        check_case(*state, &test, 1);
    }
}

static void threads_build_one_table(void **state) {
    SolContext *context = *state;
    uint64_t seed = 1;
    for (int is_sparse = 0; is_sparse <= 1; is_sparse++) {
        Case test = {.key_count = 1, .build_rows = 300000, .probe_rows = 20};
        KeyRecipe recipe = {400000, is_sparse, 1};
        test.build[0] = test.probe[0] =
            random_keys(context->arena, sol_type(SOL_BIGINT), test.build_rows, recipe, &seed);
        check_case(context, &test, 4);

        const SolJoinTable *table = build_table(context, &test, 4);
        uint32_t *entries = SOL_BUFFER(context->arena, uint32_t, test.build_rows);
        sol_join_index_find(&table->index, context->arena, test.build, test.build_rows, entries);
        for (size_t row = 0; row < test.build_rows; row++)
            assert_int_equal(entries[row] != SOL_NO_MATCH, test.build->valid[row]);
    }
}

static bool never_equal(const void *state SOL_UNUSED, size_t index SOL_UNUSED, uint32_t row SOL_UNUSED) {
    return false;
}

/* With equal words for all keys, and one bucket in each share, only the first rows fit. */
static void rows_overflow_a_shard(void **state) {
    SolContext *context = *state;
    enum { ROWS = 100, BUCKETS = 8 };
    uint64_t *words = SOL_NEW_ARRAY(context->arena, uint64_t, ROWS);
    uint32_t overflow[ROWS];
    FOR_EACH_ISA (isa) {
        const SolJoinLoops *loops = sol_join_kernels();
        SolBuckets buckets = {SOL_NEW_ARRAY(context->arena, uint32_t, BUCKETS * SOL_BUCKET_SLOTS), BUCKETS, 127, words};
        SolKeyJudge all_differ = {never_equal, NULL};
        size_t count = 0;
        for (size_t first = 0; first < BUCKETS; first++)
            count +=
                loops->insert(&buckets, &(SolBucketShard){first, first + 1, .judge = all_differ}, 0, ROWS, overflow);
        assert_int_equal(count, ROWS - SOL_BUCKET_SLOTS);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(overflow[i], SOL_BUCKET_SLOTS + i);
    }
}

static void searches_stop_at_their_limits(void **state SOL_UNUSED) {
    enum { WORDS = 100, MOST = 70 };
    int64_t words[WORDS + 1];
    for (int64_t i = 0; i <= WORDS; i++)
        words[i] = i / 3 * 2 - 20;
    uint64_t seed = 1;
    FOR_EACH_ISA (isa) {
        for (size_t count = 1; count <= MOST; count++) {
            int64_t limits[MOST];
            uint32_t stretches[2 * MOST];
            uint32_t expected[2 * MOST];
            bool at_most = test_random(&seed) % 2;
            for (size_t i = 0; i < count; i++) {
                limits[i] = (int64_t)(test_random(&seed) % 80) - 25;
                uint32_t end = stretches[2 * i + 1] = (uint32_t)(test_random(&seed) % (WORDS + 1));
                uint32_t start = stretches[2 * i] = (uint32_t)(test_random(&seed) % (end + 1));
                while (at_most && start < end && words[end - 1] > limits[i])
                    end--;
                while (!at_most && start < end && words[start] < limits[i])
                    start++;
                expected[2 * i] = start;
                expected[2 * i + 1] = end;
            }
            sol_join_kernels()->search(words, limits, at_most, stretches, count);
            assert_memory_equal(stretches, expected, 2 * count * sizeof *expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(tables_find_what_a_loop_does), TEST(extreme_integers_are_keys_too), TEST(threads_build_one_table),
        TEST(rows_overflow_a_shard),        TEST(searches_stop_at_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
