/* Decodes the values of one page, in any encoding but the dictionary's. NULLs are not among them. */
#pragma once

#include "io/parquet/convert.h"
#include "io/parquet/pages.h"
#include "kernels/decode/decode.h"

/* Some of `rows` rows: those at `positions`, which ascend, or all of them if that is NULL. */
typedef struct SolSelection {
    size_t rows;
    const uint32_t *positions;
    size_t count;
} SolSelection;

SOL_INLINE SolSelection sol_select_all(size_t rows) { return (SolSelection){rows, NULL, rows}; }

/* The selected rows of a vector that has them all. */
SolVector sol_selection_apply(SolArena *arena, const SolVector *vector, SolSelection selection);

/* Zeroed, it is ready for sol_values_open. Its buffer serves page after page. */
typedef struct SolValues {
    const SolPages *pages;
    const SolConversion *conversion;
    SolEncoding encoding;
    SolBytes bytes;
    size_t stream_size; /* BYTE_STREAM_SPLIT */
    SolHybrid booleans;
    SolDeltas deltas; /* of integers, or of lengths */
    SolDeltas prefix_lengths;
    SolReadBuffer previous; /* DELTA_BYTE_ARRAY: the last value */
    size_t previous_length;
} SolValues;

void sol_values_open(SolValues *values, const SolPages *pages, const SolConversion *conversion, SolEncoding encoding,
                     SolBytes bytes);
/* Passes over `selection.rows` values, and returns the selected ones, flat or narrow. They may borrow from the page. */
SolVector sol_values_read(SolValues *values, SolArena *arena, SolSelection selection);
void sol_values_skip(SolValues *values, SolArena *scratch, size_t count);
