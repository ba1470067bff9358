/* Seeded vectors of any type, with many ties, shared prefixes and extreme values. */
#pragma once

#include "core/vector.h"
#include "tests/unit/support.h"

static inline SolVector random_vector(SolArena *arena, const SolType *type, size_t rows, uint64_t *seed);

static inline SolString random_string(SolArena *arena, uint64_t bits) {
    char text[400];
    size_t length = bits % 16 ? bits >> 8 & 31 : (bits >> 8) % sizeof text;
    memset(text, 'a', length);
    for (size_t i = 0; i < SOL_MIN(length, 3); i++)
        text[length - 1 - i] = "\0a\xFFz"[bits >> (20 + 2 * i) & 3];
    return sol_string_copy(arena, text, length);
}

static inline SolValue random_value(SolArena *arena, const SolType *type, unsigned spread, uint64_t *seed) {
    static const double specials[] = {
        0.0, -0.0, __builtin_inf(), -__builtin_inf(), __builtin_nan(""), -__builtin_nan("1")};
    uint64_t bits = test_random(seed);
    int64_t number = (int64_t)test_random(seed) >> spread;
    double real = bits % 4 ? (double)number / 8 : specials[(bits >> 8) % SOL_COUNT_OF(specials)];
    switch (type->layout) {
    case SOL_LAYOUT_F32: return (SolValue){.f32 = (float)real};
    case SOL_LAYOUT_F64: return (SolValue){.f64 = real};
    case SOL_LAYOUT_STRING: return (SolValue){.string = random_string(arena, bits)};
    case SOL_LAYOUT_I128: return (SolValue){.i128 = (SolInt128)number * (bits % 2 ? 1 : INT64_MAX)};
    case SOL_LAYOUT_NESTED: break;
    default: return sol_value_from_integer(type, number);
    }
    uint32_t length = type->id == SOL_STRUCT ? 1 : bits % 4;
    SolVector *fields = SOL_BUFFER(arena, SolVector, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = random_vector(arena, type->fields[i].type, length + 1, seed);
    return (SolValue){.nested = {fields, 1, length}};
}

static inline SolVector random_vector(SolArena *arena, const SolType *type, size_t rows, uint64_t *seed) {
    SolVector vector = sol_vector_new_nulls(arena, type, rows);
    unsigned spread = (const unsigned[]){0, 40, 56, 62}[test_random(seed) % 4];
    uint64_t null_eighths = (const uint64_t[]){0, 0, 1, 7, 8}[test_random(seed) % 5];
    for (size_t row = 0; row < rows; row++) {
        SolValue value = random_value(arena, type, spread, seed);
        sol_vector_set(&vector, row, &value);
        vector.valid[row] = test_random(seed) % 8 >= null_eighths;
    }
    vector.valid = null_eighths ? vector.valid : NULL;
    return vector;
}

static inline const SolType *random_type(SolArena *arena, uint64_t *seed) {
    static const SolTypeId simple[] = {SOL_TINYINT, SOL_SMALLINT, SOL_INT,    SOL_BIGINT,
                                       SOL_FLOAT,   SOL_DOUBLE,   SOL_STRING, SOL_STRING};
    size_t choice = test_random(seed) % (SOL_COUNT_OF(simple) + 3);
    if (choice < SOL_COUNT_OF(simple))
        return sol_type(simple[choice]);
    if (choice == SOL_COUNT_OF(simple))
        return sol_type_decimal(38, 0);
    SolField fields[] = {{"a", random_type(arena, seed)}, {"b", sol_type(SOL_STRING)}};
    return choice % 2 ? sol_type_array(arena, fields[0].type) : sol_type_struct(arena, fields, 2);
}
