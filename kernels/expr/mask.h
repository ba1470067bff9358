/* Masks, with a byte of 0 or 1 for each row: making them by comparison, combining them, and choosing slots by them. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/expr/expr.h"

enum { SOL_TIED = 2 };

typedef struct SolMaskKernels {
    /* mask = a `comparison` b in Spark's order, for any layout of numbers. `b` is one slot if `b_is_constant`. */
    void (*compare)(SolLayout layout, SolComparison comparison, const void *a, const void *b, bool b_is_constant,
                    size_t rows, uint8_t *mask);
    /* mask = the string equals a constant of up to 12 bytes; or, for a longer one, has its length and prefix. */
    void (*match_views)(const SolString *strings, const SolString *constant, size_t rows, uint8_t *mask);
    /* mask = the string's prefix is below the constant's if `is_less`, else above it; or SOL_TIED where they are equal.
     * Returns whether any is tied. */
    bool (*order_prefixes)(const SolString *strings, const SolString *constant, bool is_less, size_t rows,
                           uint8_t *mask);
    /* mask = (values == wanted) & valid, where `valid` may be NULL. `mask` may be `values`. */
    void (*truth)(uint8_t *mask, const uint8_t *values, const uint8_t *valid, bool wanted, size_t rows);
    /* mask &= (other == wanted); returns how many rows are left. */
    size_t (*keep)(uint8_t *mask, const uint8_t *other, bool wanted, size_t rows);
    /* mask |= other. */
    void (*unite)(uint8_t *mask, const uint8_t *other, size_t rows);
    /* Copies the slots of `source`, or its one slot, to `target` where the mask is set. */
    void (*blend)(void *target, const void *source, bool source_is_constant, size_t width, const uint8_t *mask,
                  size_t rows);
} SolMaskKernels;

SOL_DECLARE_KERNELS(SolMaskKernels, mask)

/* The comparison that gives the same answer with its operands swapped. */
SolComparison sol_comparison_mirrored(SolComparison comparison);
/* Whether the comparison holds for operands in that order: -1, 0 or 1. */
SOL_INLINE bool sol_comparison_holds(SolComparison comparison, int order) {
    static const uint8_t orders[] = {
        [SOL_EQ] = 2, [SOL_NE] = 5, [SOL_LT] = 1, [SOL_LE] = 3, [SOL_GT] = 4, [SOL_GE] = 6, [SOL_NULL_SAFE_EQ] = 2};
    return orders[comparison] >> (order + 1) & 1;
}

/* Compares the slots of flat `a` with those of flat or constant `b`, whether or not they are NULL. */
void sol_compare_slots(SolComparison comparison, const SolVector *a, const SolVector *b, size_t rows, uint8_t *mask);
/* SQL's comparison, for operands in any form. */
SolVector sol_compare_vectors(SolArena *arena, SolComparison comparison, SolVector a, SolVector b, size_t rows);

/* The rows that are valid in both; NULL stands for all. May return either argument. */
uint8_t *sol_valid_both(SolArena *arena, uint8_t *a, uint8_t *b, size_t rows);
uint8_t *sol_mask_filled(SolArena *arena, bool value, size_t rows);
/* A constant or flat vector of the same rows. */
SolVector sol_vector_uncoded(SolArena *arena, const SolVector *vector, size_t rows);

SOL_INLINE bool sol_vector_is_null_constant(const SolVector *vector) {
    return vector->form == SOL_CONSTANT && vector->valid && !vector->valid[0];
}

/* The validity of each row of a vector that is neither coded nor a NULL constant. */
SOL_INLINE uint8_t *sol_row_validity(const SolVector *vector) {
    return vector->form == SOL_CONSTANT ? NULL : vector->valid;
}
