/* Turns values of every type and form into words, and hashes those. */
#include "kernels/hash_kernels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t sol_hash_bytes(const void *bytes, size_t length) { return XXH3_64bits(bytes, length); }

/* A number that fits in 64 bits is its own word, as it is in a narrower slot. */
static uint64_t wide_word(SolInt128 number) {
    int64_t low = (int64_t)number;
    return low == number ? (uint64_t)low : sol_hash_integer((int64_t)(number >> 64)) ^ (uint64_t)low;
}

static uint64_t value_word(const SolType *type, const SolValue *value);

static uint64_t nested_word(const SolType *type, const SolNested *nested) {
    uint64_t hash = SOL_HASH_SEED + nested->length;
    for (size_t entry = 0; entry < nested->length; entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            SolValue value = sol_nested_get(nested, field, entry);
            hash = sol_hash_combine(hash, value_word(type->fields[field].type, &value));
        }
    }
    return hash;
}

static uint64_t value_word(const SolType *type, const SolValue *value) {
    if (value->is_null)
        return SOL_NULL_WORD;
    switch (type->layout) {
    case SOL_LAYOUT_I8: return (uint64_t)value->i8;
    case SOL_LAYOUT_I16: return (uint64_t)value->i16;
    case SOL_LAYOUT_I32: return (uint64_t)value->i32;
    case SOL_LAYOUT_I64: return (uint64_t)value->i64;
    case SOL_LAYOUT_I128: return wide_word(value->i128);
    case SOL_LAYOUT_F32: return sol_double_word(value->f32);
    case SOL_LAYOUT_F64: return sol_double_word(value->f64);
    case SOL_LAYOUT_STRING:
        if (value->string.length > SOL_STRING_INLINE)
            return sol_hash_bytes(value->string.pointer, value->string.length);
        return sol_short_string_word(sol_load64(&value->string), sol_load64(&value->string.pointer));
    case SOL_LAYOUT_NESTED: return nested_word(type, &value->nested);
    }
    SOL_UNREACHABLE();
}

uint64_t sol_hash_row(const SolType *const *types, const SolValue *values, size_t count) {
    uint64_t hash = SOL_HASH_SEED;
    for (size_t i = 0; i < count; i++)
        hash = sol_hash_combine(hash, value_word(types[i], &values[i]));
    return hash;
}

static void string_words(uint64_t *words, const SolString *strings, size_t rows) {
    if (sol_hash_kernels()->short_string_words(words, strings, rows))
        return;
    for (size_t i = 0; i < rows; i++)
        if (strings[i].length > SOL_STRING_INLINE)
            words[i] = XXH3_64bits(strings[i].pointer, strings[i].length);
}

/* The words of a flat or narrow vector's slots, NULL or not. */
static const uint64_t *slot_words(SolArena *scratch, const SolVector *vector, size_t rows) {
    if (vector->type->layout == SOL_LAYOUT_I64 || vector->form == SOL_NARROW)
        return vector->data;
    uint64_t *words = SOL_BUFFER(scratch, uint64_t, rows);
    switch (vector->type->layout) {
    case SOL_LAYOUT_F32: sol_hash_kernels()->float_words(words, vector->data, rows); break;
    case SOL_LAYOUT_F64: sol_hash_kernels()->double_words(words, vector->data, rows); break;
    case SOL_LAYOUT_STRING: string_words(words, vector->data, rows); break;
    case SOL_LAYOUT_I128:
        for (size_t i = 0; i < rows; i++)
            words[i] = wide_word(SOL_SLOTS(SolInt128, vector)[i]);
        break;
    case SOL_LAYOUT_NESTED:
        for (size_t i = 0; i < rows; i++)
            words[i] = nested_word(vector->type, &SOL_SLOTS(SolNested, vector)[i]);
        break;
    default: sol_hash_kernels()->widen(words, vector->data, vector->type->width, rows);
    }
    return words;
}

/* The same rows as a flat vector of words. Only its `data` and `valid` have meaning. */
static SolVector column_words(SolArena *scratch, const SolVector *column, size_t rows) {
    SolVector words = {.type = sol_type(SOL_BIGINT)};
    if (column->form == SOL_CONSTANT) {
        SolValue value = sol_vector_get(column, 0);
        SolValue word = {.i64 = (int64_t)value_word(column->type, &value)};
        words = sol_vector_constant(scratch, words.type, &word);
        return sol_vector_flatten(scratch, &words, rows);
    }
    if (column->form == SOL_CODED && column->dictionary->count < rows) {
        SolDictionary entries = *column->dictionary;
        entries.values = column_words(scratch, &entries.values, entries.count);
        SolVector coded = {.type = words.type, .form = SOL_CODED, .codes = column->codes, .dictionary = &entries};
        return sol_vector_flatten(scratch, &coded, rows);
    }
    SolVector flat = column->form == SOL_CODED ? sol_vector_flatten(scratch, column, rows) : *column;
    words.data = (void *)slot_words(scratch, &flat, rows);
    words.valid = flat.valid;
    return words;
}

void sol_hash_columns(SolArena *scratch, const SolVector *columns, size_t column_count, size_t rows, uint64_t *hashes) {
    for (size_t i = 0; !column_count && i < rows; i++)
        hashes[i] = SOL_HASH_SEED;
    for (size_t i = 0; i < column_count; i++) {
        SolArenaMark mark = sol_arena_mark(scratch);
        SolVector words = column_words(scratch, &columns[i], rows);
        sol_hash_kernels()->combine(hashes, i == 0, words.data, words.valid, rows);
        sol_arena_rewind(scratch, mark);
    }
}
