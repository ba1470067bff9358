/* Sort keys, normalized a word at a time. A key is a sequence of unsigned 64-bit words that compare as its values
 * do. A row's later words are worked out only if its earlier ones tie. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/sort/sort.h"

/* Word 0 of a column tells NULL from a value, and its later words are the value's. */
typedef struct SolKeyCursor {
    size_t column;
    size_t word;
} SolKeyCursor;

/* A string's word holds 7 of its bytes, and below them how many are left, or this if there are more. */
enum { SOL_STRING_WORD_BYTES = 7, SOL_STRING_GOES_ON = 8 };

static inline SolKeyCursor sol_key_start(size_t column) { return (SolKeyCursor){column, 0}; }

/* The word to look at for rows that tie on `word` at `cursor`. */
static inline SolKeyCursor sol_key_advance(const SolSortKeys *keys, SolKeyCursor cursor, uint64_t word) {
    const SolSortColumn *column = &keys->columns[cursor.column];
    bool goes_on;
    if (cursor.word == 0)
        goes_on = word == column->nulls_first;
    else if (column->values.type->layout == SOL_LAYOUT_STRING)
        goes_on = (uint8_t)(column->descending ? ~word : word) == SOL_STRING_GOES_ON;
    else
        goes_on = column->values.type->layout == SOL_LAYOUT_I128 && cursor.word == 1;
    return goes_on ? (SolKeyCursor){cursor.column, cursor.word + 1} : sol_key_start(cursor.column + 1);
}

static inline bool sol_key_has_no_words(const SolSortKeys *keys, SolKeyCursor cursor) {
    return sol_type_is_nested(keys->columns[cursor.column].values.type);
}

/* Whether the cursor's column is sure to have no further word. */
static inline bool sol_key_is_last_word(const SolSortKeys *keys, SolKeyCursor cursor) {
    return cursor.word && keys->columns[cursor.column].values.type->width <= sizeof(uint64_t);
}

static inline bool sol_key_is_at_end(const SolSortKeys *keys, SolKeyCursor cursor) {
    return cursor.column + 1 == keys->column_count && sol_key_is_last_word(keys, cursor);
}

static inline uint32_t *sol_all_positions(SolArena *arena, size_t rows) {
    if (rows > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "More than %d rows must be sorted together.", INT32_MAX);
    uint32_t *positions = SOL_BUFFER(arena, uint32_t, rows);
    for (uint32_t i = 0; i < rows;) {
        for (size_t end = SOL_MIN(rows, (size_t)i + SOL_STRETCH_ITEMS); i < end; i++)
            positions[i] = i;
        sol_watch_step(i - 1);
    }
    return positions;
}

typedef struct SolWordExtremes {
    uint64_t min, max;
} SolWordExtremes;

typedef struct SolSortKernels {
    /* Word `word` of the rows at `positions`, in a column that is not nested unless the word is 0. */
    void (*normalize)(const SolSortColumn *column, size_t word, const uint32_t *positions, size_t count,
                      uint64_t *words);
    SolWordExtremes (*range)(const uint64_t *words, size_t count);
    /* Puts `low_bits` bits of each of `lows` after its word. Each side first loses its least value. */
    void (*append_words)(uint64_t *words, uint64_t least, const uint64_t *lows, uint64_t least_low, unsigned low_bits,
                         size_t count);
    /* For each word, twice the number of bounds below it, plus 1 if it equals the next.
     * `bounds` ascends, and is padded with UINT64_MAX to a power of two above `bound_count`. */
    void (*locate)(const uint64_t *words, size_t count, const uint64_t *bounds, size_t bound_count, uint32_t *places);
    /* Sets `changed[i]` where row i of a flat vector that is not nested differs from row i - 1. */
    void (*mark_changes)(const SolVector *vector, size_t rows, uint8_t *changed);
} SolSortKernels;

SOL_DECLARE_KERNELS(SolSortKernels, sort)
