/* Single values, and the slots that hold them. */
#pragma once

#include "core/type.h"

typedef struct SolVector SolVector;

enum { SOL_STRING_INLINE = 12, SOL_STRING_PREFIX = 4 };

/* A 16-byte string view. Up to 12 bytes lie inside it, padded with zeros, so that equal short strings are equal
 * slots. A longer string has its first 4 bytes here and all of them at `pointer`. */
typedef struct SolString {
    uint32_t length;
    char prefix[SOL_STRING_PREFIX];
    const char *pointer;
} SolString;

/* An array, map or struct: rows of a small table with one flat vector for each field of the type.
 * A struct is one row. Like a string, it borrows what it points to. */
typedef struct SolNested {
    const SolVector *fields;
    uint32_t offset;
    uint32_t length;
} SolNested;

typedef struct SolCalendarInterval {
    int32_t months;
    int32_t days;
    int64_t micros;
} SolCalendarInterval;

/* A slot and a NULL flag. The member to use follows the type's layout; bytes past its width are zero. */
typedef struct SolValue {
    union {
        SolInt128 i128;
        int64_t i64;
        int32_t i32;
        int16_t i16;
        int8_t i8;
        bool boolean;
        float f32;
        double f64;
        SolString string;
        SolNested nested;
        SolCalendarInterval interval;
    };
    bool is_null;
} SolValue;

#define SOL_NULL_VALUE ((SolValue){.is_null = true})

/* The bytes, which for a short string lie in `*string` itself: the pointer dies with that slot. */
SOL_INLINE const char *sol_string_data(const SolString *string) {
    return string->length <= SOL_STRING_INLINE ? (const char *)string + sizeof string->length : string->pointer;
}

/* A view of `bytes`, which it borrows if they are too long to lie inside. */
SOL_INLINE SolString sol_string(const char *bytes, size_t length) {
    uint64_t head = length;
    uint64_t tail = 0;
    if (length >= SOL_STRING_PREFIX) {
        head |= (uint64_t)sol_load32(bytes) << 32;
        if (length > SOL_STRING_INLINE)
            tail = (uintptr_t)bytes;
        else if (length >= 8)
            tail = sol_load64(bytes + length - 8) >> (8 * (SOL_STRING_INLINE - length));
        else
            tail = (uint64_t)sol_load32(bytes + length - 4) >> (8 * (8 - length));
    } else {
        for (size_t i = 0; i < length; i++)
            head |= (uint64_t)(uint8_t)bytes[i] << (32 + 8 * i);
    }
    SolString string;
    memcpy(&string, &head, sizeof head);
    memcpy(&string.pointer, &tail, sizeof tail);
    return string;
}

SolString sol_string_copy(SolArena *arena, const char *bytes, size_t length);

SOL_INLINE bool sol_string_equal(const SolString *a, const SolString *b) {
    if (sol_load64(a) != sol_load64(b))
        return false;
    return a->pointer == b->pointer || (a->length > SOL_STRING_INLINE && !memcmp(a->pointer, b->pointer, a->length));
}

/* Unsigned byte order. */
SOL_INLINE int sol_string_compare(const SolString *a, const SolString *b) {
    uint32_t a_prefix = __builtin_bswap32(sol_load32(a->prefix));
    uint32_t b_prefix = __builtin_bswap32(sol_load32(b->prefix));
    if (a_prefix != b_prefix)
        return SOL_ORDER(a_prefix, b_prefix);
    int order = memcmp(sol_string_data(a), sol_string_data(b), SOL_MIN(a->length, b->length));
    return order ? SOL_ORDER(order, 0) : SOL_ORDER(a->length, b->length);
}

/* Spark's order: NaN equals NaN and is above infinity, and -0.0 equals 0.0. */
SOL_INLINE int sol_double_compare(double a, double b) {
    return a < b ? -1 : a > b ? 1 : __builtin_isnan(a) ? !__builtin_isnan(b) : -!!__builtin_isnan(b);
}

/* The one bit pattern that stands for all doubles equal to `value`. */
SOL_INLINE double sol_double_canonical(double value) {
    return __builtin_isnan(value) ? __builtin_nan("") : value + 0.0;
}

/* Between a value of any integer layout and a number. */
SolInt128 sol_value_to_integer(const SolType *type, const SolValue *value);
SolValue sol_value_from_integer(const SolType *type, SolInt128 number);

/* Spark's ascending order, NULL first, for any type: -1, 0 or 1. */
int sol_value_compare(const SolType *type, const SolValue *a, const SolValue *b);
/* A value that borrows nothing from outside `arena` but types. */
SolValue sol_value_copy(SolArena *arena, const SolType *type, const SolValue *value);

/* 10^0 to 10^38. */
extern const SolInt128 sol_powers_of_ten[SOL_MAX_PRECISION + 1];

/* What is known of a column's values. Zeroed, it says nothing. */
typedef struct SolBounds {
    bool has_min; /* no non-NULL value is below `min` in Spark's order */
    bool has_max; /* none is above `max`; so floats that may hold a NaN have no maximum */
    bool no_nulls;
    bool only_nulls;
    SolValue min;
    SolValue max;
} SolBounds;

/* Widens `bounds` to cover `other` too. */
void sol_bounds_merge(const SolType *type, SolBounds *bounds, const SolBounds *other);
