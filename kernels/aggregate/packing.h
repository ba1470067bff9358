/* Columns as rows of 64-bit words, in which each column takes only the bits that its shape needs.
 *
 * A row is: the key that it follows, if it holds arguments; a hash, if it is a key with views; words of digits, one
 * for each number and each NULL flag; pairs; views. */
#pragma once

#include "kernels/aggregate/shape.h"
#include "kernels/aggregate/string_words.h"

typedef struct SolPackedColumn {
    SolShape shape; /* exactly what fits, which may be more than was asked for */
    size_t word;
    SolDigit digit;
    size_t null_word;
    uint64_t null_multiplier;
} SolPackedColumn;

typedef struct SolPacking SolPacking;

struct SolPacking {
    SolPackedColumn *columns;
    size_t column_count;
    const SolPacking *key; /* of a row of arguments */
    size_t width;          /* in words, here and below */
    size_t first_digits;   /* a row of arguments may fill the spare bits of its key's one word */
    size_t digits_end;
    size_t first_view;
    bool has_hash;
    unsigned bits; /* in use, if the row is one word; otherwise 64 */
    uint64_t span; /* if not 0, the row is one word, whose value is below this */
};

const SolPacking *sol_packing_for_keys(SolArena *arena, const SolShape *shapes, size_t count);
const SolPacking *sol_packing_for_arguments(SolArena *arena, const SolShape *shapes, size_t count,
                                            const SolPacking *key);

/* Packed rows that lie `stride` words apart. */
typedef struct SolWordRows {
    const uint64_t *words;
    size_t stride;
    size_t count;
} SolWordRows;

/* Packs `keys.count` rows, or returns NULL if a value does not fit. Only a packing of arguments reads the keys.
 * Words and views borrow from the columns or from `scratch`. */
const uint64_t *sol_pack(const SolPacking *packing, SolArena *scratch, SolOperand *const *columns, SolWordRows keys);

/* Fetches both ends and the middle, which is all of a string of up to two cache lines. */
SOL_INLINE void sol_prefetch_string(const SolString *view) {
    uintptr_t start = sol_string_address(view);
    __builtin_prefetch((const void *)start);
    __builtin_prefetch((const void *)(start + view->length / 2));
    __builtin_prefetch((const void *)(start + view->length - 1));
}

/* Strings borrow what the rows' views do. */
SolOperand **sol_unpack(const SolPacking *packing, SolArena *arena, SolWordRows rows);

/* The keys of rows that were packed with `packing`, which is one of arguments. */
SolWordRows sol_packed_keys(const SolPacking *packing, SolArena *scratch, SolWordRows rows);
/* For each key, the `bits` bits of its hash that follow the upper `skipped`. */
void sol_packed_hash_bits(const SolPacking *key, SolWordRows keys, unsigned skipped, unsigned bits, uint32_t *output);
