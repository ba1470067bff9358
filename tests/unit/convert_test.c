/* Each kernel that converts Arrow's buffers, in each instruction set, at every tail length. */
#include "kernels/convert.h"
#include "kernels/filter.h"
#include "tests/unit/support.h"

enum { MOST_ROWS = 150, LONGEST = 40, FIRST_OFFSET = 250 };

static void flat_buffers_are_converted(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    for (size_t rows = 0; rows <= MOST_ROWS; rows++) {
        uint8_t bits[MOST_ROWS];
        uint32_t codes[MOST_ROWS];
        SolInt128 wide[MOST_ROWS];
        uint32_t greatest = 0;
        for (size_t row = 0; row < rows; row++) {
            wide[row] = (int64_t)test_random(&seed);
            codes[row] = (uint32_t)wide[row];
            bits[row] = (uint8_t)codes[row];
            greatest = SOL_MAX(greatest, codes[row]);
        }
        FOR_EACH_ISA (isa) {
            uint8_t bytes[8 * MOST_ROWS];
            int64_t low[MOST_ROWS];
            sol_convert_kernels()->unpack_bits(bits, rows, bytes);
            sol_convert_kernels()->low_halves(wide, rows, low);
            for (size_t bit = 0; bit < 8 * rows; bit++)
                assert_int_equal(bytes[bit], bits[bit / 8] >> bit % 8 & 1);
            for (size_t row = 0; row < rows; row++)
                assert_true(low[row] == wide[row]);
            assert_int_equal(sol_convert_kernels()->greatest_code(codes, rows), greatest);
        }
    }
}

static void codes_are_widened_around_nulls(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    for (size_t rows = 0; rows <= MOST_ROWS; rows++) {
        size_t width = (size_t)1 << rows % 3;
        uint32_t source[MOST_ROWS];
        uint32_t expected[MOST_ROWS] = {0};
        uint8_t valid[MOST_ROWS];
        uint64_t limit = 0;
        for (size_t row = 0; row < rows; row++) {
            source[row] = (uint32_t)test_random(&seed);
            valid[row] = test_random(&seed) % 3 >= rows % 4;
            memcpy(&expected[row], (const char *)source + row * width, width);
            limit = valid[row] ? SOL_MAX(limit, (uint64_t)expected[row] + 1) : limit;
            expected[row] = valid[row] ? expected[row] : 77;
        }
        FOR_EACH_ISA (isa) {
            uint32_t codes[MOST_ROWS];
            assert_int_equal(
                sol_convert_kernels()->widen_codes(source, width, rows % 4 ? valid : NULL, rows, 77, codes), limit);
            assert_memory_equal(codes, expected, rows * sizeof *codes);
        }
    }
}

static void check_offsets(SolOffsets offsets, const char *bytes) {
    const SolConvertKernels *kernels = sol_convert_kernels();
    const SolVector fields = {0};
    SolString strings[MOST_ROWS];
    SolNested lists[MOST_ROWS];
    uint32_t positions[MOST_ROWS + SOL_POSITIONS_SLACK];
    SolLengths lengths = kernels->survey(offsets);
    kernels->strings(offsets, lengths, bytes, strings);
    kernels->lists(offsets, &fields, lists);
    size_t selected = kernels->select_length(offsets, 5, positions);

    uint32_t longest = 0;
    size_t count = 0;
    for (size_t row = 0; row < offsets.rows; row++) {
        int64_t begin = sol_offset_at(offsets, row);
        SolString string = sol_string(bytes + begin, (size_t)(sol_offset_at(offsets, row + 1) - begin));
        SolNested list = {&fields, (uint32_t)(begin - FIRST_OFFSET), string.length};
        assert_memory_equal(&strings[row], &string, sizeof string);
        assert_memory_equal(&lists[row], &list, sizeof list);
        if (string.length == 5)
            assert_int_equal(positions[count++], row);
        longest = SOL_MAX(longest, string.length);
    }
    assert_int_equal(selected, count);
    assert_int_equal(kernels->longest_string(strings, offsets.rows), longest);
    assert_int_equal(lengths, longest > SOL_STRING_INLINE ? SOL_SOME_LONG : SOL_ALL_SHORT);
}

static void offsets_give_slots(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    char bytes[FIRST_OFFSET + MOST_ROWS * LONGEST + SOL_READ_FROM_STRING];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)test_random(&seed);
    for (size_t rows = 0; rows <= MOST_ROWS; rows++) {
        for (uint64_t longest = SOL_STRING_INLINE; longest <= LONGEST; longest += LONGEST - SOL_STRING_INLINE) {
            int32_t narrow[MOST_ROWS + 1] = {FIRST_OFFSET};
            int64_t wide[MOST_ROWS + 1] = {FIRST_OFFSET};
            for (size_t row = 0; row < rows; row++)
                wide[row + 1] = narrow[row + 1] = narrow[row] + (int32_t)(test_random(&seed) % (longest + 1));
            FOR_EACH_ISA (isa) {
                check_offsets((SolOffsets){narrow, sizeof *narrow, rows}, bytes);
                check_offsets((SolOffsets){wide, sizeof *wide, rows}, bytes);
            }
        }
    }
}

static void bad_offsets_are_doubted(SOL_UNUSED void **state) {
    for (size_t bad = 0; bad <= MOST_ROWS; bad++) {
        int32_t narrow[MOST_ROWS + 1] = {0};
        int64_t wide[MOST_ROWS + 1] = {0};
        narrow[bad] = -1;
        wide[bad] = (int64_t)1 << 32;
        FOR_EACH_ISA (isa) {
            assert_int_equal(sol_convert_kernels()->survey((SolOffsets){narrow, sizeof *narrow, MOST_ROWS}),
                             SOL_DOUBTFUL);
            assert_int_equal(sol_convert_kernels()->survey((SolOffsets){wide, sizeof *wide, MOST_ROWS}), SOL_DOUBTFUL);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(flat_buffers_are_converted), TEST(codes_are_widened_around_nulls),
                                       TEST(offsets_give_slots), TEST(bad_offsets_are_doubted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
