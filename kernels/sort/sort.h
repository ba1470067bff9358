/* Ordering rows that are in memory. Work space comes from `scratch`, and is given back. */
#pragma once

#include "core/context.h"
#include "core/vector.h"

typedef struct SolSortColumn {
    SolVector values; /* flat */
    bool descending;
    bool nulls_first;
} SolSortColumn;

/* Rows of keys. */
typedef struct SolSortKeys {
    const SolSortColumn *columns;
    size_t column_count;
    size_t rows;
} SolSortKeys;

/* The positions of the rows in order, in `scratch`. Equal rows keep their order. */
uint32_t *sol_sort_rows(const SolContext *context, SolArena *scratch, const SolSortKeys *keys);

/* Places each row among sorted `splitters`: twice the number of splitters below it, plus 1 if it equals one. */
void sol_place_rows(SolArena *scratch, const SolSortKeys *keys, const SolSortKeys *splitters, uint32_t *places);

/* Sets `changed[i]` to 1 where row i of a flat vector differs from row i - 1, and leaves the rest alone. */
void sol_mark_changes(const SolVector *vector, size_t rows, uint8_t *changed);

/* A word for each row of a column that is not nested. A row with a lesser word sorts earlier; equal words say nothing.
 */
uint64_t *sol_leading_words(SolArena *scratch, const SolSortColumn *column, size_t rows);

/* Writes to `positions` the rows grouped by their `places`, each group in row order, and to `starts` where each of
 * the `place_count` groups starts, and last where they end. */
void sol_group_by_place(const uint32_t *places, size_t rows, size_t place_count, uint32_t *positions, uint32_t *starts);

/* Compares row `a` of `left` with row `b` of `right` from column `first_column` on. */
int sol_compare_rows(const SolSortKeys *left, size_t a, const SolSortKeys *right, size_t b, size_t first_column);
