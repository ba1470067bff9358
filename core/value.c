/* Converting, comparing and copying single values, and merging bounds. */
#include "core/vector.h"

#define NINE_POWERS(first)                                                                                             \
    (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000, (first)*1000000, (first)*10000000,  \
        (first)*100000000
#define E9 ((SolInt128)1000000000)

const SolInt128 sol_powers_of_ten[SOL_MAX_PRECISION + 1] = {
    NINE_POWERS((SolInt128)1),       NINE_POWERS(E9),           NINE_POWERS((E9) * (E9)),
    NINE_POWERS((E9) * (E9) * (E9)), (E9) * (E9) * (E9) * (E9), (E9) * (E9) * (E9) * (E9)*10,
    (E9) * (E9) * (E9) * (E9)*100};

SolString sol_string_copy(SolArena *arena, const char *bytes, size_t length) {
    return sol_string(length > SOL_STRING_INLINE ? sol_arena_copy(arena, bytes, length) : bytes, length);
}

SolInt128 sol_value_to_integer(const SolType *type, const SolValue *value) {
    switch (type->layout) {
    case SOL_LAYOUT_I8: return value->i8;
    case SOL_LAYOUT_I16: return value->i16;
    case SOL_LAYOUT_I32: return value->i32;
    case SOL_LAYOUT_I64: return value->i64;
    case SOL_LAYOUT_I128: return value->i128;
    default: SOL_UNREACHABLE();
    }
}

SolValue sol_value_from_integer(const SolType *type, SolInt128 number) {
    SOL_ASSERT(type->layout <= SOL_LAYOUT_I128);
    return (SolValue){.i128 = (SolInt128)((SolUint128)number & (~(SolUint128)0 >> (128 - 8 * type->width)))};
}

static int compare_nested(const SolType *type, const SolNested *a, const SolNested *b) {
    for (size_t entry = 0; entry < SOL_MIN(a->length, b->length); entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            SolValue left = sol_nested_get(a, field, entry);
            SolValue right = sol_nested_get(b, field, entry);
            int order = sol_value_compare(type->fields[field].type, &left, &right);
            if (order)
                return order;
        }
    }
    return SOL_ORDER(a->length, b->length);
}

int sol_value_compare(const SolType *type, const SolValue *a, const SolValue *b) {
    if (a->is_null || b->is_null)
        return b->is_null - a->is_null;
    switch (type->layout) {
    case SOL_LAYOUT_I8: return SOL_ORDER(a->i8, b->i8);
    case SOL_LAYOUT_I16: return SOL_ORDER(a->i16, b->i16);
    case SOL_LAYOUT_I32: return SOL_ORDER(a->i32, b->i32);
    case SOL_LAYOUT_I64: return SOL_ORDER(a->i64, b->i64);
    case SOL_LAYOUT_I128: return SOL_ORDER(a->i128, b->i128);
    case SOL_LAYOUT_F32: return sol_double_compare(a->f32, b->f32);
    case SOL_LAYOUT_F64: return sol_double_compare(a->f64, b->f64);
    case SOL_LAYOUT_STRING: return sol_string_compare(&a->string, &b->string);
    case SOL_LAYOUT_NESTED: return compare_nested(type, &a->nested, &b->nested);
    }
    SOL_UNREACHABLE();
}

SolValue sol_value_copy(SolArena *arena, const SolType *type, const SolValue *value) {
    if (value->is_null)
        return SOL_NULL_VALUE;
    SolValue copy = *value;
    sol_vector_own(arena, &(SolVector){.type = type, .data = &copy}, 1);
    return copy;
}

void sol_bounds_merge(const SolType *type, SolBounds *bounds, const SolBounds *other) {
    bool no_nulls = bounds->no_nulls && other->no_nulls;
    if (bounds->only_nulls) {
        *bounds = *other;
    } else if (!other->only_nulls) {
        bounds->has_min &= other->has_min;
        bounds->has_max &= other->has_max;
        if (bounds->has_min && sol_value_compare(type, &other->min, &bounds->min) < 0)
            bounds->min = other->min;
        if (bounds->has_max && sol_value_compare(type, &other->max, &bounds->max) > 0)
            bounds->max = other->max;
    }
    bounds->no_nulls = no_nulls;
}
