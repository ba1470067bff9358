/* A hash depends on the value alone, and all its bits are mixed. */
#include "kernels/hash.h"
#include "tests/unit/random_keys.h"

static void check_against_rows(SolArena *arena, const SolVector columns[2], size_t rows) {
    uint64_t *hashes = SOL_BUFFER(arena, uint64_t, rows);
    const SolType *types[] = {columns[0].type, columns[1].type};
    for (size_t count = 0; count <= 2; count++) {
        sol_hash_columns(arena, columns, count, rows, hashes);
        for (size_t row = 0; row < rows; row++) {
            SolValue values[] = {sol_vector_get(&columns[0], row), sol_vector_get(&columns[1], row)};
            assert_int_equal(hashes[row], sol_hash_row(types, values, count));
        }
    }
}

static void every_form_and_length_hashes_as_rows_do(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 1;
    FOR_EACH_ISA (isa) {
        for (size_t rows = 1; rows <= 140; rows++) {
            for (size_t type = 0; type < KEY_TYPE_COUNT; type++) {
                SolArenaMark mark = sol_arena_mark(arena);
                KeyRecipe recipe = {40, rows % 2, 50 * (unsigned)(test_random(&seed) % 3)};
                SolVector flat = random_keys(arena, key_type(arena, type), rows, recipe, &seed);
                SolValue first = sol_vector_get(&flat, 0);
                SolVector few = random_codes(arena, &flat, rows / 3 + 1, rows, &seed);
                SolVector many = random_codes(arena, &flat, rows, rows, &seed);
                check_against_rows(arena, (SolVector[]){flat, few}, rows);
                check_against_rows(arena, (SolVector[]){many, flat}, rows);
                check_against_rows(arena, (SolVector[]){sol_vector_constant(arena, flat.type, &first), flat}, rows);
                sol_arena_rewind(arena, mark);
            }
        }
    }
}

static uint64_t hash_of(const SolType *type, SolValue value) { return sol_hash_row(&type, &value, 1); }

static void equal_values_hash_alike(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    const SolType *wide = sol_type_decimal(38, 0);
    uint64_t expected = sol_hash_integer(-7);
    for (SolTypeId id = SOL_TINYINT; id <= SOL_BIGINT; id++)
        assert_int_equal(hash_of(sol_type(id), sol_value_from_integer(sol_type(id), -7)), expected);
    assert_int_equal(hash_of(wide, sol_value_from_integer(wide, -7)), expected);
    uint64_t hash;
    sol_hash_columns(arena, &(SolVector){.type = wide, .form = SOL_NARROW, .data = &(int64_t){-7}}, 1, 1, &hash);
    assert_int_equal(hash, expected);

    for (SolTypeId id = SOL_FLOAT; id <= SOL_DOUBLE; id++)
        for (uint64_t special = 0; special < 2; special++)
            assert_int_equal(hash_of(sol_type(id), key_value(arena, sol_type(id), special, false, 0)),
                             hash_of(sol_type(id), key_value(arena, sol_type(id), special, false, 1)));
}

static void regular_keys_spread_over_every_byte(void **state SOL_UNUSED) {
    enum { PER_VALUE = 256 };
    for (unsigned key_shift = 0; key_shift <= 48; key_shift += 16) {
        size_t counts[8][256] = {{0}};
        for (uint64_t i = 0; i < 256 * PER_VALUE; i++)
            for (unsigned byte = 0; byte < 8; byte++)
                counts[byte][sol_hash_integer((int64_t)(i << key_shift)) >> 8 * byte & 0xFF]++;
        for (unsigned byte = 0; byte < 8; byte++)
            for (size_t value = 0; value < 256; value++)
                assert_in_range(counts[byte][value], PER_VALUE * 2 / 3, PER_VALUE * 4 / 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_form_and_length_hashes_as_rows_do),
        TEST(equal_values_hash_alike),
        TEST(regular_keys_spread_over_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
