/* Random key columns of every layout, for the tests of hashing, key filters and join tables. */
#pragma once

#include "core/vector.h"
#include "tests/unit/support.h"

#include <math.h>

enum { KEY_TYPE_COUNT = 9 };

static inline const SolType *key_type(SolArena *arena, size_t index) {
    static const SolTypeId plain[] = {SOL_TINYINT, SOL_SMALLINT, SOL_INT,   SOL_BIGINT,
                                      SOL_FLOAT,   SOL_DOUBLE,   SOL_STRING};
    if (index < SOL_COUNT_OF(plain))
        return sol_type(plain[index]);
    return index == SOL_COUNT_OF(plain) ? sol_type_decimal(38, 0) : sol_type_array(arena, sol_type(SOL_STRING));
}

typedef struct KeyRecipe {
    uint64_t distinct;
    bool is_sparse; /* numbers are spread over the whole type */
    unsigned null_percent;
} KeyRecipe;

/* Key `number` of a type. Equal floats get different bits, by `noise`. */
static inline SolValue key_value(SolArena *arena, const SolType *type, uint64_t number, bool is_sparse,
                                 uint64_t noise) {
    int64_t integer = is_sparse ? (int64_t)test_random(&(uint64_t){number}) : (int64_t)number - 3;
    double real = number == 0 ? (noise & 1 ? 0.0 : -0.0) : number == 1 ? (noise & 1 ? NAN : -NAN) : (double)integer;
    SolValue value = {0};
    switch (type->layout) {
    case SOL_LAYOUT_F32: value.f32 = (float)real; break;
    case SOL_LAYOUT_F64: value.f64 = real; break;
    case SOL_LAYOUT_I128: value.i128 = (SolInt128)integer * (is_sparse && number % 2 ? INT64_MAX : 1); break;
    case SOL_LAYOUT_STRING: {
        const char *text = sol_sprintf(arena, "%.*s%d", (int)(number % 17), "a shared beginning", (int)number);
        value.string = sol_string(text, strlen(text));
        break;
    }
    case SOL_LAYOUT_NESTED: {
        SolVector *fields = sol_nested_new_fields(arena, type, 2);
        SolValue element = key_value(arena, fields->type, number, is_sparse, noise);
        sol_vector_set(fields, 0, &element);
        value.nested = (SolNested){fields, 0, 1 + number % 2};
        break;
    }
    default: memcpy(&value, &integer, type->width);
    }
    return value;
}

/* A flat vector, which has `valid` only if it holds a NULL. The slots under NULLs hold keys too. */
static inline SolVector random_keys(SolArena *arena, const SolType *type, size_t rows, KeyRecipe recipe,
                                    uint64_t *seed) {
    SolVector keys = sol_vector_new_nulls(arena, type, rows);
    for (size_t row = 0; row < rows; row++) {
        uint64_t number = test_random(seed) % recipe.distinct;
        SolValue value = key_value(arena, type, number, recipe.is_sparse, test_random(seed));
        sol_vector_set(&keys, row, &value);
        keys.valid[row] = test_random(seed) % 100 >= recipe.null_percent;
    }
    if (!memchr(keys.valid, 0, rows))
        keys.valid = NULL;
    return keys;
}

/* `rows` random picks from the first `count` rows of a flat vector, in coded form. */
static inline SolVector random_codes(SolArena *arena, const SolVector *values, size_t count, size_t rows,
                                     uint64_t *seed) {
    SolDictionary *dictionary = SOL_NEW(arena, SolDictionary);
    *dictionary = (SolDictionary){*values, count, sol_dictionary_new_id()};
    uint32_t *codes = SOL_BUFFER(arena, uint32_t, rows);
    for (size_t row = 0; row < rows; row++)
        codes[row] = (uint32_t)(test_random(seed) % count);
    return (SolVector){.type = values->type, .form = SOL_CODED, .codes = codes, .dictionary = dictionary};
}
