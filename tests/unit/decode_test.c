/* The page decoding kernels on every instruction set, against input that was encoded bit by bit. */
#include "kernels/decode/decode.h"
#include "tests/unit/support.h"

enum { MAX_COUNT = 700 };

static void put_varint(SolText *text, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        sol_text_putc(text, (char)(number | 0x80));
    sol_text_putc(text, (char)number);
}

static void put_signed(SolText *text, uint64_t number) { put_varint(text, number << 1 ^ (0 - (number >> 63))); }

static void put_packed(SolText *text, const uint64_t *values, size_t count, unsigned width) {
    size_t size = count * width / 8;
    char *bytes = memset(sol_text_reserve(text, size + 1), 0, size);
    for (size_t bit = 0; bit < count * width; bit++)
        bytes[bit / 8] |= (char)((values[bit / width] >> bit % width & 1) << bit % 8);
    text->length += size;
}

/* The text's bytes, followed by slack that is all ones. */
static SolBytes finish(SolText *text) {
    memset(sol_text_reserve(text, SOL_DECODE_SLACK), 0xFF, SOL_DECODE_SLACK);
    return (SolBytes){(uint8_t *)text->data, (uint8_t *)text->data + text->length};
}

static uint64_t random_bits(uint64_t *seed, unsigned width) { return width ? test_random(seed) >> (64 - width) : 0; }

/* Encodes at least MAX_COUNT values below 2^bits, in runs of both kinds. */
static SolBytes encode_hybrid(SolArena *arena, uint64_t *seed, unsigned width, unsigned bits, uint64_t *values) {
    SolText text = {.arena = arena};
    for (size_t count = 0, run; count < MAX_COUNT; count += run) {
        bool is_packed = test_random(seed) % 3;
        run = is_packed ? 8 * (1 + test_random(seed) % 20) : 1 + test_random(seed) % 100;
        for (size_t i = 0; i < run; i++)
            values[count + i] = is_packed || !i ? random_bits(seed, bits) : values[count];
        put_varint(&text, is_packed ? run / 8 * 2 + 1 : run * 2);
        if (is_packed)
            put_packed(&text, values + count, run, width);
        else
            sol_text_append(&text, &values[count], (width + 7) / 8);
    }
    return finish(&text);
}

static void hybrid_decodes_every_width_in_every_step(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 1;
    uint64_t expected[2 * MAX_COUNT];
    uint32_t *values = SOL_DECODE_BUFFER(arena, uint32_t, MAX_COUNT);
    uint8_t *bits = SOL_DECODE_BUFFER(arena, uint8_t, MAX_COUNT);
    FOR_EACH_ISA (isa) {
        for (unsigned width = 0; width <= 32; width++) {
            for (size_t step = 1; step <= 140; step += 1 + step / 34) {
                SolBytes bytes = encode_hybrid(arena, &seed, width, SOL_MIN(width, 31), expected);
                SolHybrid hybrid = sol_hybrid(bytes, width);
                SolHybrid of_bits = hybrid;
                for (size_t done = 0; done + step + 3 <= MAX_COUNT; done += step + 3) {
                    assert_true(sol_unpack_kernels()->hybrid(&hybrid, values, step, 1U << SOL_MIN(width, 31)));
                    assert_true(sol_hybrid_skip(&hybrid, 3));
                    if (width == 1)
                        assert_true(sol_unpack_kernels()->hybrid_bits(&of_bits, bits, step + 3));
                    for (size_t i = 0; i < step; i++) {
                        assert_int_equal(values[i], expected[done + i]);
                        assert_true(width != 1 || bits[i] == values[i]);
                    }
                }
            }
        }
    }
}

static void hybrid_refuses_values_past_the_limit_and_the_end(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint32_t *values = SOL_DECODE_BUFFER(arena, uint32_t, 41);
    FOR_EACH_ISA (isa) {
        for (size_t bad = 0; bad < 40; bad++) {
            uint64_t codes[40] = {0};
            codes[bad] = 5;
            SolText text = {.arena = arena};
            put_varint(&text, 40 / 8 * 2 + 1);
            put_packed(&text, codes, 40, 3);
            for (size_t count = 1; count <= 41; count++) {
                SolHybrid strict = sol_hybrid(finish(&text), 3);
                SolHybrid lenient = strict;
                assert_int_equal(sol_unpack_kernels()->hybrid(&strict, values, count, 5), count <= bad);
                assert_int_equal(sol_unpack_kernels()->hybrid(&lenient, values, count, 6), count <= 40);
            }
        }
    }
}

/* Encodes MAX_COUNT values in blocks of four miniblocks of 32. */
static SolBytes encode_delta(SolArena *arena, uint64_t *seed, unsigned width, uint64_t *values) {
    SolText text = {.arena = arena};
    values[0] = test_random(seed);
    put_varint(&text, 128);
    put_varint(&text, 4);
    put_varint(&text, MAX_COUNT);
    put_signed(&text, values[0]);
    for (size_t count = 1; count < MAX_COUNT;) {
        uint64_t min_delta = test_random(seed);
        put_signed(&text, min_delta);
        for (int i = 0; i < 4; i++)
            sol_text_putc(&text, (char)width);
        for (int i = 0; i < 4 && count < MAX_COUNT; i++) {
            uint64_t deltas[32];
            for (size_t k = 0; k < 32; k++, count++) {
                deltas[k] = random_bits(seed, width);
                values[count] = values[count - 1] + min_delta + deltas[k];
            }
            put_packed(&text, deltas, 32, width);
        }
    }
    return finish(&text);
}

static void delta_decodes_every_width_in_every_step(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 2;
    uint64_t expected[2 * MAX_COUNT];
    uint64_t *wide = SOL_DECODE_BUFFER(arena, uint64_t, MAX_COUNT);
    uint32_t *narrow = SOL_DECODE_BUFFER(arena, uint32_t, MAX_COUNT);
    for (unsigned width = 0; width <= 64; width++) {
        SolBytes bytes = encode_delta(arena, &seed, width, expected);
        FOR_EACH_ISA (isa) {
            for (size_t step = 1; step <= 70; step += 1 + step / 17) {
                SolDeltas of_wide;
                SolBytes rest;
                assert_true(sol_deltas_open(&of_wide, bytes) && sol_deltas_find_end(&of_wide, &rest));
                assert_ptr_equal(rest.cursor, bytes.end);
                SolDeltas of_narrow = of_wide;
                for (size_t done = 0; done + step <= MAX_COUNT; done += step) {
                    assert_true(sol_unpack_kernels()->delta64(&of_wide, wide, step));
                    assert_true(sol_unpack_kernels()->delta32(&of_narrow, narrow, step));
                    assert_memory_equal(wide, expected + done, step * sizeof *wide);
                    for (size_t i = 0; i < step; i++)
                        assert_int_equal(narrow[i], (uint32_t)wide[i]);
                }
                assert_false(sol_unpack_kernels()->delta64(&of_wide, wide, step));
            }
        }
    }
}

static uint8_t *random_bytes(SolArena *arena, uint64_t *seed, size_t size) {
    uint8_t *bytes = SOL_DECODE_BUFFER(arena, uint8_t, size);
    for (size_t i = 0; i < size + SOL_DECODE_SLACK; i++)
        bytes[i] = (uint8_t)test_random(seed);
    return bytes;
}

static void check_spread(SolArena *arena, uint64_t *seed, const uint8_t *valid, size_t rows) {
    static const uint8_t zeros[16];
    const uint8_t *dense = random_bytes(arena, seed, rows * 16);
    uint8_t *slots = SOL_DECODE_BUFFER(arena, uint8_t, rows * 16);
    for (size_t width = 1; width <= 16; width *= 2) {
        sol_slot_kernels()->spread(slots, dense, valid, rows, width);
        for (size_t row = 0, next = 0; row < rows; next += valid[row++])
            assert_memory_equal(slots + row * width, valid[row] ? dense + next * width : zeros, width);
    }
    sol_slot_kernels()->spread_codes((uint32_t *)slots, (const uint32_t *)dense, valid, rows, 77);
    for (size_t row = 0, next = 0; row < rows; next += valid[row++])
        assert_int_equal(sol_load32(slots + 4 * row), valid[row] ? sol_load32(dense + 4 * next) : 77);
}

static void check_ranks(uint64_t *seed, const uint8_t *valid, size_t rows) {
    uint32_t positions[MAX_COUNT];
    uint32_t expected[MAX_COUNT];
    size_t count = 0;
    size_t ranked = 0;
    uint32_t before = 0;
    for (uint32_t row = 0; row < rows; before += valid[row++]) {
        if (test_random(seed) % 3)
            continue;
        positions[count++] = row;
        expected[ranked] = before;
        ranked += valid[row];
    }
    uint32_t ranks[MAX_COUNT];
    uint8_t taken[MAX_COUNT];
    assert_int_equal(sol_slot_kernels()->count_valid(valid, rows), before);
    assert_int_equal(sol_slot_kernels()->rank_valid(valid, positions, count, ranks, taken), ranked);
    assert_memory_equal(ranks, expected, ranked * sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(taken[i], valid[positions[i]]);
}

static void values_reach_their_rows_under_every_null_pattern(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 3;
    FOR_EACH_ISA (isa) {
        for (size_t rows = 1; rows <= 140; rows++) {
            for (unsigned quarters_valid = 0; quarters_valid <= 4; quarters_valid++) {
                uint8_t *valid = random_bytes(arena, &seed, rows);
                for (size_t row = 0; row < rows; row++)
                    valid[row] = valid[row] % 4 < quarters_valid;
                check_spread(arena, &seed, valid, rows);
                check_ranks(&seed, valid, rows);
            }
        }
    }
}

static void split_and_big_endian_values_are_rebuilt(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 4;
    FOR_EACH_ISA (isa) {
        for (size_t width = 1; width <= 16; width++) {
            for (size_t count = 1; count <= 35; count++) {
                uint8_t *stored = random_bytes(arena, &seed, (count + 2) * width);
                uint8_t *joined = SOL_DECODE_BUFFER(arena, uint8_t, count * width);
                sol_slot_kernels()->join_streams(joined, stored, count + 2, count, width);
                for (size_t i = 0; i < count * width; i++)
                    assert_int_equal(joined[i], stored[i % width * (count + 2) + i / width]);

                int64_t expected[35];
                for (size_t i = 0; i < count; i++) {
                    expected[i] = (int64_t)test_random(&seed) >> (64 - 8 * SOL_MIN(width, 8));
                    for (size_t k = 0; k < width; k++)
                        stored[i * width + width - 1 - k] = (uint8_t)((SolInt128)expected[i] >> 8 * k);
                }
                int64_t *numbers = SOL_DECODE_BUFFER(arena, int64_t, count);
                assert_true(sol_slot_kernels()->load_big_endian(numbers, stored, count, width));
                assert_memory_equal(numbers, expected, count * sizeof *numbers);
                stored[(count - 1) * width] ^= 1;
                assert_int_equal(sol_slot_kernels()->load_big_endian(numbers, stored, count, width), width <= 8);
            }
        }
    }
}

static void range_checks_see_every_value(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    int32_t *narrow = SOL_DECODE_BUFFER(arena, int32_t, 40);
    int64_t *wide = SOL_DECODE_BUFFER(arena, int64_t, 40);
    FOR_EACH_ISA (isa) {
        for (size_t count = 1; count <= 40; count++) {
            for (size_t bad = 0; bad < 40; bad++) {
                for (size_t i = 0; i < 40; i++)
                    narrow[i] = (i % 2 ? -1 : 1) * (i == bad ? 10 : 9);
                sol_slot_kernels()->widen32(wide, narrow, 40);
                assert_int_equal(sol_slot_kernels()->all_within(wide, count, -9, 9), bad >= count);
            }
        }
    }
}

static void string_views_equal_those_made_one_by_one(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    enum { COUNT = 60 };
    uint64_t seed = 5;
    uint32_t lengths[COUNT];
    uint32_t every_third[COUNT / 3 + 1];
    SolText plain = {.arena = arena};
    for (uint32_t i = 0; i < COUNT; i++) {
        lengths[i] = i * 7 % 20;
        every_third[i / 3] = i / 3 * 3;
        sol_text_append(&plain, &lengths[i], 4);
        sol_text_append(&plain, random_bytes(arena, &seed, 20), lengths[i]);
    }
    SolString *all = SOL_DECODE_BUFFER(arena, SolString, COUNT);
    SolString *some = SOL_DECODE_BUFFER(arena, SolString, COUNT);
    SolString *adjacent = SOL_DECODE_BUFFER(arena, SolString, COUNT);
    const SolBytes page = finish(&plain);
    FOR_EACH_ISA (isa) {
        const SolTextKernels *kernels = sol_page_text_kernels();
        SolBytes cursors[] = {page, page, page, {page.cursor, page.end - 1}};
        assert_false(kernels->plain_strings(&cursors[3], COUNT, NULL, COUNT, all));
        assert_true(kernels->plain_strings(&cursors[0], COUNT, NULL, COUNT, all));
        assert_true(kernels->plain_strings(&cursors[1], COUNT, every_third, COUNT / 3, some));
        assert_true(kernels->adjacent_strings(&cursors[2], lengths, COUNT, adjacent));
        assert_true(cursors[0].cursor == page.end && cursors[1].cursor == page.end);
        for (size_t i = 0, offset = 0; i < COUNT; offset += lengths[i++]) {
            SolString expected = sol_string(plain.data + offset + 4 * (i + 1), lengths[i]);
            assert_memory_equal(&all[i], &expected, sizeof expected);
            if (i % 3 == 0)
                assert_memory_equal(&some[i / 3], &expected, sizeof expected);
            expected = sol_string(plain.data + offset, lengths[i]);
            assert_memory_equal(&adjacent[i], &expected, sizeof expected);
        }
    }
}

static void prefixes_and_suffixes_are_joined(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    enum { COUNT = 500, MAX_SUFFIX = 150 };
    uint64_t seed = 6;
    FOR_EACH_ISA (isa) {
        uint32_t prefixes[COUNT];
        uint32_t lengths[COUNT];
        const uint8_t *suffixes = random_bytes(arena, &seed, SOL_DECODE_SLACK + COUNT * MAX_SUFFIX) + SOL_DECODE_SLACK;
        uint8_t *value = random_bytes(arena, &seed, COUNT * MAX_SUFFIX);
        const uint8_t *first = sol_arena_copy(arena, value, 100 + SOL_DECODE_SLACK);
        SolText expected = {.arena = arena};
        for (size_t i = 0, length = 100, used = 0; i < COUNT; used += lengths[i++]) {
            prefixes[i] = (uint32_t)(test_random(&seed) % (length + 1));
            lengths[i] = (uint32_t)(test_random(&seed) % (i % 16 < 4 ? MAX_SUFFIX : 9));
            memcpy(value + prefixes[i], suffixes + used, lengths[i]);
            length = prefixes[i] + lengths[i];
            sol_text_append(&expected, value, length);
        }
        uint8_t *joined = SOL_DECODE_BUFFER(arena, uint8_t, expected.length);
        sol_page_text_kernels()->join_prefixes(joined, first, suffixes, prefixes, lengths, COUNT);
        assert_memory_equal(joined, expected.data, expected.length);
    }
}

static void utf8_is_judged_at_every_offset(void **state) {
    static const struct {
        const char *bytes;
        bool is_valid;
    } cases[] = {{"\xC2\x80", true},
                 {"\xDF\xBF", true},
                 {"\xE0\xA0\x80", true},
                 {"\xED\x9F\xBF", true},
                 {"\xF0\x90\x80\x80", true},
                 {"\xF4\x8F\xBF\xBF", true},
                 {"\x80", false},
                 {"\xC1\xBF", false},
                 {"\xC2", false},
                 {"\xE0\x9F\xBF", false},
                 {"\xED\xA0\x80", false},
                 {"\xE1\x80", false},
                 {"\xF0\x8F\xBF\xBF", false},
                 {"\xF4\x90\x80\x80", false},
                 {"\xF5\x80\x80\x80", false},
                 {"\xF1\x80\x80", false},
                 {"\xC2\x80\x80", false}};
    enum { SIZE = 4300 };
    char *text = SOL_DECODE_BUFFER(((SolContext *)*state)->arena, char, SIZE);
    SolString *strings = SOL_DECODE_BUFFER(((SolContext *)*state)->arena, SolString, 2);
    FOR_EACH_ISA (isa) {
        const SolTextKernels *kernels = sol_page_text_kernels();
        for (size_t i = 0; i < SOL_COUNT_OF(cases); i++) {
            for (size_t offset = 0; offset < 4110; offset += offset == 70 ? 4015 : 1) {
                size_t end = offset + strlen(cases[i].bytes);
                memset(text, 'a', SIZE);
                memcpy(text + offset, cases[i].bytes, end - offset);
                assert_true(kernels->is_ascii((uint8_t *)text, offset));
                assert_false(kernels->is_ascii((uint8_t *)text, offset + 1));
                for (size_t after = 0; after <= 70; after += 70) {
                    strings[0] = sol_string(text, end + after);
                    assert_int_equal(kernels->are_utf8(strings, 1), cases[i].is_valid);
                }
                strings[0] = sol_string(text, offset + 1);
                strings[1] = sol_string(text + offset + 1, 20);
                assert_false(kernels->are_utf8(strings, 2));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(hybrid_decodes_every_width_in_every_step), TEST(hybrid_refuses_values_past_the_limit_and_the_end),
        TEST(delta_decodes_every_width_in_every_step),  TEST(values_reach_their_rows_under_every_null_pattern),
        TEST(split_and_big_endian_values_are_rebuilt),  TEST(range_checks_see_every_value),
        TEST(string_views_equal_those_made_one_by_one), TEST(prefixes_and_suffixes_are_joined),
        TEST(utf8_is_judged_at_every_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
