/* Hashes for grouping, joining and partitioning. A hash depends on the value alone: not on the instruction set,
 * the vector's form or the integer's width. Values that compare equal (NaNs; 0.0 and -0.0) hash alike. */
#pragma once

#include "core/vector.h"

/* Hashes `rows` rows of `column_count` vectors, in any form, into `hashes`. All 64 bits are well mixed. */
void sol_hash_columns(SolArena *scratch, const SolVector *columns, size_t column_count, size_t rows, uint64_t *hashes);

/* The same hash for one row. */
uint64_t sol_hash_row(const SolType *const *types, const SolValue *values, size_t count);
uint64_t sol_hash_bytes(const void *bytes, size_t length);
