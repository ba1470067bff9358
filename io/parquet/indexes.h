/* A column chunk's optional indexes. One that is absent or malformed is no error: it just rules nothing out. */
#pragma once

#include "io/parquet/binding.h"
#include "io/parquet/pages.h"

typedef struct SolPageSummary {
    uint64_t first_row;
    uint64_t rows;
    SolBounds bounds;
} SolPageSummary;

typedef SOL_LIST(SolPageSummary) SolPageSummaries;

/* The page index of a leaf outside lists: pages that cover the row group, or none. */
SolPageSummaries sol_page_index_read(const SolParquetInput *input, SolArena *arena, const SolRowGroup *group,
                                     const SolBinding *binding);

/* False only if the Bloom filter of a leaf outside lists shows that it holds none of `values`, which are not NULL. */
bool sol_bloom_may_contain(const SolParquetInput *input, const SolRowGroup *group, const SolBinding *binding,
                           const SolValue *values, size_t count);
