/* The bounds of pages and chunks, and their stored form. Values are as stored: a TIME may be in microseconds. */
#pragma once

#include "io/parquet/write/dictionary.h"
#include "io/parquet/write/layout.h"

/* Of values `start` to `end - 1` of a shredded column, with `only_nulls` if there are none. Floats that hold a NaN
 * have no bounds. Long strings are cut, and the result lives in `arena`. `dictionary` may have no codes. */
SolBounds sol_page_bounds(SolArena *arena, const SolLeafLayout *leaf, const void *values,
                          const SolChunkDictionary *dictionary, size_t start, size_t end);

/* Strings this long may have been cut; shorter bounds are exact. */
enum { SOL_BOUND_BYTES = 64, SOL_EXACT_BOUND_BYTES = SOL_BOUND_BYTES - 4 };

void sol_thrift_put_bound(SolThriftWriter *writer, int id, const SolLeafLayout *leaf, const SolValue *bound);
