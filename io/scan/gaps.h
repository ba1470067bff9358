/* The rows of a row group that its Bloom filters and page indexes rule out. */
#pragma once

#include "io/parquet/indexes.h"
#include "io/table.h"

typedef struct SolRowRange {
    uint64_t start;
    uint64_t end;
} SolRowRange;

typedef SOL_LIST(SolRowRange) SolRowRanges;

/* Ranges in the order of their starts, which may overlap. The indexes of `columns` are consulted.
 * `bindings` and the row group's `bounds` have an entry for each of the request's columns. */
SolRowRanges sol_find_gaps(const SolParquetInput *input, SolArena *arena, const SolScanRequest *request,
                           const SolRowGroup *group, const SolBinding *bindings, SolBounds *bounds,
                           SolIndexList columns);
