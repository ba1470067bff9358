/* Takes one leaf column out of a row group's batches, as Parquet stores it: levels, and the values without NULLs. */
#pragma once

#include "core/vector.h"
#include "io/parquet/write/layout.h"

typedef SOL_LIST(SolBatch) SolBatchList;

/* How far a column has come at the end of a page. */
typedef struct SolPageEnd {
    size_t rows, levels, values;
} SolPageEnd;

typedef struct SolShreddedColumn {
    const uint8_t *definitions; /* NULL if all are the greatest */
    const uint8_t *repetitions; /* NULL if the column does not repeat */
    const void *values;         /* words for types of up to 8 bytes, else slots */
    SolPageEnd end;
    SOL_LIST(SolPageEnd) pages;
} SolShreddedColumn;

size_t sol_string_bytes(const SolString *strings, size_t count);

/* The batches are flat. Strings still borrow from them. */
SolShreddedColumn sol_shred(SolArena *arena, const SolLeafLayout *leaf, SolBatchList batches);
