/* Each vector loop of aggregation against a plain statement of its contract, at every tail length. */
#include "core/value.h"
#include "kernels/aggregate/loops.h"
#include "tests/unit/support.h"

enum { MAX_ROWS = 150, STRIDES = 4 };

typedef struct Input {
    size_t rows;
    int64_t words[MAX_ROWS * STRIDES];
    uint32_t codes[MAX_ROWS];
    uint32_t groups[MAX_ROWS];
    uint8_t flags[MAX_ROWS];
    const uint8_t *valid;
} Input;

static const uint32_t wanted[SOL_GROUPS_PER_PASS] = {0, 9, 36, 63};

/* Words have `bits` bits with their sign. NULLs go from none to all. */
static void for_each_input(unsigned bits, void (*check)(const SolAggregateLoops *loops, const Input *input)) {
    uint64_t seed = 1;
    for (size_t rows = 1; rows <= MAX_ROWS; rows++) {
        for (uint64_t null_thirds = 0; null_thirds <= 3; null_thirds++) {
            Input input = {.rows = rows};
            for (size_t i = 0; i < SOL_COUNT_OF(input.words); i++)
                input.words[i] = (int64_t)test_random(&seed) >> (64 - bits);
            for (size_t row = 0; row < rows; row++) {
                input.codes[row] = (uint32_t)(test_random(&seed) % rows);
                input.groups[row] = (uint32_t)(test_random(&seed) % 8 * 9);
                input.flags[row] = test_random(&seed) % 3 >= null_thirds;
            }
            input.valid = null_thirds ? input.flags : NULL;
            FOR_EACH_ISA (isa)
                check(sol_aggregate_loops_kernels(), &input);
        }
    }
}

static void check_widths(const SolAggregateLoops *loops, const Input *input) {
    const uint32_t *codes = input->rows % 2 ? input->codes : NULL;
    for (size_t width = 1; width <= sizeof(SolInt128); width *= 2) {
        SolInt128 slots[MAX_ROWS];
        int64_t words[MAX_ROWS];
        loops->resize(input->words, input->rows, width, slots);
        if (width <= sizeof(int64_t))
            loops->widen(slots, width, codes, input->rows, words);
        else
            assert_true(loops->narrow_wide(slots, codes, input->valid, input->rows, words));
        for (size_t row = 0; row < input->rows; row++)
            assert_int_equal(words[row], input->words[codes ? codes[row] : row]);
        size_t last = input->rows - 1;
        slots[last] = (SolInt128)1 << 63;
        if (width == sizeof(SolInt128))
            assert_int_equal(loops->narrow_wide(slots, NULL, input->valid, input->rows, words), !input->flags[last]);
    }
}

static void widths_round_trip(SOL_UNUSED void **state) { for_each_input(8, check_widths); }

static void check_digit(const SolAggregateLoops *loops, const Input *input, SolDigit digit) {
    uint64_t packed[MAX_ROWS] = {0};
    uint64_t null_multiplier = digit.multiplier * digit.size;
    assert_true(loops->pack(input->words, input->valid, input->rows, digit, packed));
    loops->pack_nulls(input->flags, input->rows, null_multiplier, packed);
    for (size_t stride = 1; stride <= STRIDES; stride++) {
        uint64_t spaced[MAX_ROWS * STRIDES] = {0};
        for (size_t row = 0; row < input->rows; row++)
            spaced[row * stride] = packed[row] + digit.multiplier - 1;
        int64_t words[MAX_ROWS];
        int64_t nulls[MAX_ROWS];
        loops->unpack(spaced, stride, input->rows, digit, words);
        loops->unpack(spaced, stride, input->rows, (SolDigit){0, 2, null_multiplier}, nulls);
        for (size_t row = 0; row < input->rows; row++) {
            assert_int_equal(nulls[row], !input->flags[row]);
            assert_int_equal(words[row], input->flags[row] ? input->words[row] : digit.base);
        }
    }
}

static void check_packing(const SolAggregateLoops *loops, const Input *input) {
    check_digit(loops, input, (SolDigit){-512, 1024, (uint64_t)1 << 50});
    check_digit(loops, input, (SolDigit){-600, 1201, 445999});
    SolWordRange range = loops->range(input->words, input->valid, input->rows);
    if (range.min >= range.max)
        return;
    uint64_t size = (uint64_t)(range.max - range.min);
    uint64_t packed[MAX_ROWS] = {0};
    assert_true(loops->pack(input->words, input->valid, input->rows, (SolDigit){range.min, size + 1, 1}, packed));
    assert_false(loops->pack(input->words, input->valid, input->rows, (SolDigit){range.min, size, 1}, packed));
    assert_false(loops->pack(input->words, input->valid, input->rows, (SolDigit){range.min + 1, size, 1}, packed));
}

static void digits_round_trip_and_are_checked(SOL_UNUSED void **state) { for_each_input(10, check_packing); }

static void check_keys(const SolAggregateLoops *loops, const Input *input) {
    const uint64_t *words = (const uint64_t *)input->words;
    for (size_t stride = 1; stride <= STRIDES; stride++) {
        for (size_t width = 1; width <= stride; width++) {
            uint32_t hashes[MAX_ROWS];
            uint32_t indexes[MAX_ROWS];
            loops->hash_bits(words, stride, width, input->rows, 40, 0xFFFFF, hashes);
            loops->index(words, stride, input->rows, 3, 0xFFF, 5, indexes);
            for (size_t row = 0; row < input->rows; row++) {
                uint32_t alone;
                sol_aggregate_loops_scalar.hash_bits(words + row * stride, width, width, 1, 40, 0xFFFFF, &alone);
                assert_int_equal(hashes[row], alone);
                assert_int_equal(indexes[row], (uint32_t)(words[row * stride] >> 3 & 0xFFF) - 5);
            }
        }
    }
}

static void hashes_do_not_depend_on_layout(SOL_UNUSED void **state) { for_each_input(64, check_keys); }

static void check_occupied(const SolAggregateLoops *loops, const Input *input) {
    for (size_t width = 0; width <= STRIDES; width++) {
        uint8_t occupied[MAX_ROWS];
        loops->find_occupied((const uint64_t *)input->words, width, input->valid, input->rows, occupied);
        for (size_t cell = 0; cell < input->rows; cell++) {
            bool expected = input->valid && input->valid[cell];
            for (size_t word = 0; word < width; word++)
                expected |= input->words[cell * width + word] != 0;
            assert_int_equal(occupied[cell], expected);
        }
    }
}

static void occupied_cells_are_found(SOL_UNUSED void **state) { for_each_input(1, check_occupied); }

static void check_large_sums(const SolAggregateLoops *loops, const Input *input) {
    SolInt128 expected = 0;
    for (size_t row = 0; row < input->rows; row++)
        expected += input->words[row];
    assert_true(loops->sum(input->words, sizeof(int64_t), input->rows) == expected);
    expected = 0;
    size_t set = 0;
    for (size_t row = 0; row < input->rows; row++) {
        expected += ((const int32_t *)input->words)[row];
        set += input->flags[row];
    }
    assert_true(loops->sum(input->words, sizeof(int32_t), input->rows) == expected);
    assert_int_equal(loops->count_set(input->flags, input->rows), set);
    int64_t sums[SOL_GROUPS_PER_PASS];
    if (input->rows > 4)
        assert_false(loops->sum_groups(input->words, input->groups, input->rows, wanted, sums));
}

static void large_sums_are_exact_or_declined(SOL_UNUSED void **state) { for_each_input(64, check_large_sums); }

static void check_few_groups(const SolAggregateLoops *loops, const Input *input) {
    double doubles[MAX_ROWS];
    int64_t totals[64] = {0};
    size_t counts[64] = {0};
    uint64_t maxima[64] = {0};
    uint64_t set = 0;
    for (size_t row = 0; row < input->rows; row++) {
        uint32_t group = input->groups[row];
        doubles[row] = (double)input->words[row];
        totals[group] += input->words[row];
        counts[group]++;
        maxima[group] = SOL_MAX(maxima[group], (uint64_t)input->words[row] ^ INT64_MAX);
        set |= (uint64_t)1 << group;
    }
    int64_t sums[SOL_GROUPS_PER_PASS];
    double double_sums[SOL_GROUPS_PER_PASS];
    assert_int_equal(loops->group_set(input->groups, input->rows), set);
    assert_true(loops->sum_groups(input->words, input->groups, input->rows, wanted, sums));
    assert_true(loops->sum_doubles(doubles, input->rows) ==
                (double)loops->sum(input->words, sizeof(int64_t), input->rows));
    loops->sum_double_groups(doubles, input->groups, input->rows, wanted, double_sums);
    for (size_t i = 0; i < SOL_GROUPS_PER_PASS; i++) {
        uint32_t group = wanted[i];
        assert_int_equal(sums[i], totals[group]);
        assert_true(double_sums[i] == (double)totals[group]);
        assert_int_equal(loops->count_group(input->groups, input->rows, group), counts[group]);
        assert_int_equal(loops->max_in_group(input->words, input->groups, input->rows, group, INT64_MAX),
                         maxima[group]);
    }
}

static void few_groups_are_reduced(SOL_UNUSED void **state) { for_each_input(40, check_few_groups); }

static void check_order(const SolAggregateLoops *loops, const Input *input) {
    int64_t doubles[MAX_ROWS];
    int64_t floats[MAX_ROWS];
    loops->order_floats(input->words, sizeof(double), input->rows, doubles);
    loops->order_floats(input->words, sizeof(float), input->rows, floats);
    for (size_t row = 1; row < input->rows; row++) {
        const void *a = &input->words[row - 1];
        const void *b = &input->words[row];
        assert_int_equal(SOL_ORDER(doubles[row - 1], doubles[row]),
                         sol_double_compare(*(const double *)a, *(const double *)b));
        assert_int_equal(SOL_ORDER(floats[row - 1], floats[row]),
                         sol_double_compare(*(const float *)a, *(const float *)b));
    }
}

static void floats_keep_their_order(SOL_UNUSED void **state) { for_each_input(64, check_order); }

static void check_slot_ranges(const SolAggregateLoops *loops, const Input *input) {
    static const SolLayout layouts[] = {SOL_LAYOUT_I32, SOL_LAYOUT_I64, SOL_LAYOUT_F32, SOL_LAYOUT_F64};
    for (size_t i = 0; i < SOL_COUNT_OF(layouts); i++) {
        size_t width = i % 2 ? sizeof(int64_t) : sizeof(int32_t);
        int64_t words[MAX_ROWS];
        int64_t ordered[MAX_ROWS];
        loops->widen(input->words, width, NULL, input->rows, words);
        loops->order_floats(words, width, input->rows, ordered);
        SolWordRange expected = loops->range(i < 2 ? words : ordered, NULL, input->rows);
        SolWordRange range = loops->slot_range(input->words, layouts[i], input->rows);
        assert_memory_equal(&range, &expected, sizeof range);
    }
}

static void slots_are_ranged_as_their_words(SOL_UNUSED void **state) {
    static const double special[] = {0.0, -0.0, 1, -1, __builtin_inf(), __builtin_nan("")};
    for_each_input(64, check_slot_ranges);
    for (size_t choice = 0; choice < 6 * 6 * 6; choice++) {
        Input input = {.rows = 19};
        const size_t picks[] = {choice % 6, choice / 6 % 6, choice / 36};
        for (size_t row = 0; row < input.rows; row++)
            input.words[row] = sol_double_bits(special[picks[row % 3]]);
        FOR_EACH_ISA (isa)
            check_slot_ranges(sol_aggregate_loops_kernels(), &input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(widths_round_trip),        TEST(digits_round_trip_and_are_checked), TEST(hashes_do_not_depend_on_layout),
        TEST(occupied_cells_are_found), TEST(large_sums_are_exact_or_declined),  TEST(few_groups_are_reduced),
        TEST(floats_keep_their_order),  TEST(slots_are_ranged_as_their_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
