/* The bounds of pages and chunks. */
#include "io/parquet/write/statistics.h"

#include <math.h>

enum { SMALL_DICTIONARY = 8192 };

static SolBounds word_bounds(const SolType *type, const int64_t *words, size_t count) {
    bool is_floating = sol_type_is_floating(type);
    SolWordRange range = sol_writer_kernels()->range(words, count, is_floating ? type->width : 0);
    SolBounds bounds = {.has_min = true, .has_max = true};
    memcpy(&bounds.min, &range.min, type->width);
    memcpy(&bounds.max, &range.max, type->width);
    if (!is_floating)
        return bounds;
    double min = type->id == SOL_FLOAT ? bounds.min.f32 : bounds.min.f64;
    double max = type->id == SOL_FLOAT ? bounds.max.f32 : bounds.max.f64;
    /* The format wants a zero as -0.0 below and as 0.0 above. */
    if (min == 0)
        bounds.min = type->id == SOL_FLOAT ? (SolValue){.f32 = -0.0F} : (SolValue){.f64 = -0.0};
    if (max == 0)
        bounds.max = (SolValue){0};
    return isnan(min) || isnan(max) ? (SolBounds){0} : bounds;
}

static SolBounds decimal_bounds(const SolInt128 *decimals, size_t count) {
    SolBounds bounds = {.has_min = true, .has_max = true, .min.i128 = decimals[0], .max.i128 = decimals[0]};
    for (size_t i = 1; i < count; i++) {
        bounds.min.i128 = SOL_MIN(bounds.min.i128, decimals[i]);
        bounds.max.i128 = SOL_MAX(bounds.max.i128, decimals[i]);
    }
    return bounds;
}

/* Cuts between characters. A maximum is cut only after an ASCII character, which it then raises by one. */
static SolString shorten(SolArena *arena, const SolString *string, bool is_max) {
    const uint8_t *bytes = (const uint8_t *)sol_string_data(string);
    for (size_t length = SOL_EXACT_BOUND_BYTES + 1; length < string->length; length++) {
        if (is_max ? bytes[length - 1] < 0x7F : (bytes[length] & 0xC0) != 0x80 || length >= SOL_BOUND_BYTES) {
            char *cut = sol_arena_copy(arena, bytes, length);
            cut[length - 1] = (char)(cut[length - 1] + is_max);
            return sol_string(cut, length);
        }
    }
    return sol_string_copy(arena, (const char *)bytes, string->length);
}

/* Skips strings that `used`, if given, does not mark. `first` is any that counts. */
static SolBounds string_bounds(SolArena *arena, const SolString *first, const SolString *strings, size_t count,
                               const bool *used) {
    const SolString *min = first;
    const SolString *max = first;
    for (size_t i = 0; i < count; i++) {
        if (used && !used[i])
            continue;
        if (sol_string_compare(&strings[i], min) < 0)
            min = &strings[i];
        else if (sol_string_compare(&strings[i], max) > 0)
            max = &strings[i];
    }
    return (SolBounds){true, true, .min.string = shorten(arena, min, false), .max.string = shorten(arena, max, true)};
}

SolBounds sol_page_bounds(SolArena *arena, const SolLeafLayout *leaf, const void *values,
                          const SolChunkDictionary *dictionary, size_t start, size_t end) {
    if (start == end)
        return (SolBounds){.only_nulls = true};
    if (leaf->type->layout == SOL_LAYOUT_I128)
        return decimal_bounds((const SolInt128 *)values + start, end - start);
    if (leaf->type->layout != SOL_LAYOUT_STRING)
        return word_bounds(leaf->type, (const int64_t *)values + start, end - start);
    const SolString *strings = (const SolString *)values + start;
    if (!dictionary->codes || dictionary->count > SMALL_DICTIONARY)
        return string_bounds(arena, strings, strings, end - start, NULL);
    bool used[SMALL_DICTIONARY] = {0};
    for (size_t i = start; i < end; i++)
        used[dictionary->codes[i]] = true;
    return string_bounds(arena, strings, dictionary->entries, dictionary->count, used);
}

void sol_thrift_put_bound(SolThriftWriter *writer, int id, const SolLeafLayout *leaf, const SolValue *bound) {
    if (leaf->physical == SOL_PHYSICAL_BYTE_ARRAY) {
        sol_thrift_put_binary(writer, id, sol_string_data(&bound->string), bound->string.length);
        return;
    }
    SolInt128 number = sol_type_is_floating(leaf->type) ? bound->i64 : sol_value_to_integer(leaf->type, bound);
    bool is_big_endian = leaf->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    uint8_t bytes[sizeof number];
    for (size_t i = 0; i < leaf->stored_width; i++)
        bytes[is_big_endian ? leaf->stored_width - 1 - i : i] = (uint8_t)(number >> (8 * i));
    sol_thrift_put_binary(writer, id, bytes, leaf->stored_width);
}
