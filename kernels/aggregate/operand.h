/* A column of a batch, with the forms that accumulating and packing loops read, each made at most once. */
#pragma once

#include "core/vector.h"

/* Start one as `SolOperand operand = {.vector = vector}`. */
typedef struct SolOperand {
    SolVector vector;
    const uint8_t *valid;
    const int64_t *words;
    bool knows_valid;
    bool knows_words;
} SolOperand;

SolOperand **sol_operands(SolArena *arena, const SolBatch *batch);

/* A byte a row, which is 1 where the BOOLEAN is true. */
const uint8_t *sol_true_rows(SolArena *scratch, const SolVector *condition, size_t rows);
/* The rows in both masks, either of which may be NULL to keep every row. */
const uint8_t *sol_mask_both(SolArena *scratch, const uint8_t *a, const uint8_t *b, size_t rows);

/* A byte a row, or NULL if no row is NULL. */
const uint8_t *sol_operand_valid(SolArena *scratch, SolOperand *operand, size_t rows);

/* Each row as 64 bits: integers of any width sign-extended, and the bits of floats and doubles. Arbitrary under a
 * NULL. Returns NULL for strings and nested values, and if a 128-bit value does not fit. */
const int64_t *sol_operand_words(SolArena *scratch, SolOperand *operand, size_t rows);

/* The reverse: a vector that may borrow `words`. */
SolVector sol_vector_from_words(SolArena *arena, const SolType *type, int64_t *words, size_t rows);

/* For a type of up to 8 bytes. */
SOL_INLINE SolValue sol_value_from_word(const SolType *type, int64_t word) {
    return (SolValue){.i128 = (uint64_t)word & UINT64_MAX >> (64 - 8 * type->width)};
}
