/* Comparison of vectors of any type. */
#include "kernels/expr/mask.h"
#include "kernels/functions/numeric.h"

SolComparison sol_comparison_mirrored(SolComparison comparison) {
    static const SolComparison mirrors[] = {SOL_EQ, SOL_NE, SOL_GT, SOL_GE, SOL_LT, SOL_LE, SOL_NULL_SAFE_EQ};
    return mirrors[comparison];
}

uint8_t *sol_valid_both(SolArena *arena, uint8_t *a, uint8_t *b, size_t rows) {
    if (!a || !b || a == b)
        return a ? a : b;
    uint8_t *both = SOL_BUFFER(arena, uint8_t, rows);
    sol_mask_kernels()->truth(both, a, b, true, rows);
    return both;
}

uint8_t *sol_mask_filled(SolArena *arena, bool value, size_t rows) {
    return memset(SOL_BUFFER(arena, uint8_t, rows), value, rows);
}

SolVector sol_vector_uncoded(SolArena *arena, const SolVector *vector, size_t rows) {
    return vector->form <= SOL_CONSTANT ? *vector : sol_vector_flatten(arena, vector, rows);
}

static void match_string(const SolString *strings, const SolString *constant, size_t rows, uint8_t *mask) {
    sol_mask_kernels()->match_views(strings, constant, rows, mask);
    if (constant->length <= SOL_STRING_INLINE)
        return;
    for (size_t row = 0; row < rows; row++)
        if (mask[row])
            mask[row] = !memcmp(strings[row].pointer, constant->pointer, constant->length);
}

static void order_by_constant(SolComparison comparison, const SolString *strings, const SolString *constant,
                              size_t rows, uint8_t *mask) {
    if (!sol_mask_kernels()->order_prefixes(strings, constant, sol_comparison_holds(comparison, -1), rows, mask))
        return;
    for (size_t row = 0; row < rows; row++)
        if (mask[row] == SOL_TIED)
            mask[row] = sol_comparison_holds(comparison, sol_string_compare(&strings[row], constant));
}

static void order_pairs(SolComparison comparison, const SolString *left, const SolString *right, size_t rows,
                        uint8_t *mask) {
    uint8_t if_less = sol_comparison_holds(comparison, -1);
    for (size_t row = 0; row < rows; row++) {
        uint32_t first = __builtin_bswap32(sol_load32(left[row].prefix));
        uint32_t second = __builtin_bswap32(sol_load32(right[row].prefix));
        mask[row] = SOL_LIKELY(first != second)
                        ? if_less ^ (first > second)
                        : sol_comparison_holds(comparison, sol_string_compare(&left[row], &right[row]));
    }
}

static void compare_strings(SolComparison comparison, const SolVector *a, const SolVector *b, size_t rows,
                            uint8_t *mask) {
    const SolString *left = a->data;
    const SolString *right = b->data;
    if (comparison >= SOL_LT && comparison <= SOL_GE) {
        (b->form == SOL_CONSTANT ? order_by_constant : order_pairs)(comparison, left, right, rows, mask);
        return;
    }
    if (b->form == SOL_CONSTANT) {
        match_string(left, right, rows, mask);
    } else {
        for (size_t row = 0; row < rows; row++)
            mask[row] = sol_string_equal(&left[row], &right[row]);
    }
    if (comparison == SOL_NE)
        sol_mask_kernels()->truth(mask, mask, NULL, false, rows);
}

void sol_compare_slots(SolComparison comparison, const SolVector *a, const SolVector *b, size_t rows, uint8_t *mask) {
    SolLayout layout = a->type->layout;
    if (layout == SOL_LAYOUT_STRING) {
        compare_strings(comparison, a, b, rows, mask);
    } else if (layout == SOL_LAYOUT_NESTED) {
        for (size_t row = 0; row < rows; row++) {
            SolValue left = sol_vector_get(a, row);
            SolValue right = sol_vector_get(b, row);
            mask[row] = sol_comparison_holds(comparison, sol_value_compare(a->type, &left, &right));
        }
    } else {
        sol_mask_kernels()->compare(layout, comparison, a->data, b->data, b->form == SOL_CONSTANT, rows, mask);
    }
}

/* Turns the equality of slots into that of `<=>`. */
static void equate_nulls(uint8_t *mask, const uint8_t *a_valid, const uint8_t *b_valid, size_t rows) {
    for (size_t row = 0; row < rows && (a_valid || b_valid); row++) {
        uint8_t has_a = !a_valid || a_valid[row];
        uint8_t has_b = !b_valid || b_valid[row];
        mask[row] = (mask[row] & has_a & has_b) | !(has_a | has_b);
    }
}

SolVector sol_compare_vectors(SolArena *arena, SolComparison comparison, SolVector a, SolVector b, size_t rows) {
    if (a.form == SOL_CONSTANT) {
        SOL_SWAP(a, b);
        comparison = sol_comparison_mirrored(comparison);
    }
    SolVector narrow_a;
    SolVector narrow_b;
    if ((a.form == SOL_NARROW || b.form == SOL_NARROW) && sol_decimal_narrow(arena, &a, rows, &narrow_a) &&
        sol_decimal_narrow(arena, &b, rows, &narrow_b)) {
        a = narrow_a;
        b = narrow_b;
    }
    a = sol_vector_flatten(arena, &a, rows);
    b = sol_vector_is_null_constant(&b) ? sol_vector_new_nulls(arena, b.type, rows)
                                        : sol_vector_uncoded(arena, &b, rows);
    SolVector result = sol_vector_new(arena, sol_type(SOL_BOOLEAN), rows);
    sol_compare_slots(comparison, &a, &b, rows, result.data);
    if (comparison == SOL_NULL_SAFE_EQ)
        equate_nulls(result.data, a.valid, sol_row_validity(&b), rows);
    else
        result.valid = sol_valid_both(arena, a.valid, sol_row_validity(&b), rows);
    return result;
}
