/* What a join's finished build side says about one key: its range, and a bitmap or Bloom filter of its values.
 * It may pass rows that do not join, but never drops one that does. Read-only, so threads share it. */
#pragma once

#include "core/context.h"
#include "core/vector.h"

typedef struct SolKeyFilter SolKeyFilter;

/* False only if no value within `bounds` can pass. */
bool sol_key_filter_may_match(const SolKeyFilter *filter, const SolBounds *bounds);

/* Writes the positions of the rows that pass, in order, and returns their number. NULLs do not pass.
 * `keys` is in any form; `positions` has room for `rows` + 16. */
size_t sol_key_filter_select(const SolKeyFilter *filter, SolArena *scratch, const SolVector *keys, size_t rows,
                             uint32_t *positions);

/* A filter of the non-NULL values of a flat vector. It lives in `arena`, and borrows what the slots point to.
 * `tested_rows` estimates how many rows it will see, or is 0. */
const SolKeyFilter *sol_key_filter_create(const SolContext *context, SolArena *arena, const SolVector *keys,
                                          size_t rows, double tested_rows);
