/* What is known of the values that a column has had so far, and so how narrowly it can be packed. */
#pragma once

#include "kernels/aggregate/loops.h"
#include "kernels/aggregate/operand.h"

/* Each holds all that those before it do. */
typedef enum SolHolding {
    SOL_HOLD_NUMBER, /* a digit of a word: what fits 64 bits, and strings of up to 7 bytes */
    SOL_HOLD_PAIR,   /* the slot's two words: wide decimals, and strings that lie inside their view */
    SOL_HOLD_VIEW,   /* a string view, for nested values one of their bytes */
} SolHolding;

typedef struct SolShape {
    const SolType *type;
    bool is_key; /* equal values must then be equal bits */
    bool has_nulls;
    SolHolding holding;
    SolWordRange range; /* of numbers */
    unsigned growths;   /* the more often the range has been outgrown, the more room it is given */
} SolShape;

/* A shape that has seen no values, and one that holds any. */
SolShape sol_shape_empty(const SolType *type, bool is_key);
SolShape sol_shape_full(const SolType *type, bool is_key);

/* Widens the shape to hold these rows too. */
void sol_shape_cover(SolShape *shape, SolArena *scratch, SolOperand *column, size_t rows);
void sol_shape_cover_range(SolShape *shape, SolWordRange range);

/* The rows as numbers, or NULL if one is none. */
const int64_t *sol_shape_numbers(const SolShape *shape, SolArena *scratch, SolOperand *column, size_t rows);
/* The reverse, without NULLs. */
SolOperand sol_shape_from_numbers(const SolShape *shape, SolArena *arena, int64_t *numbers, size_t rows);
