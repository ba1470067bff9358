/* The constant items of an IN list, prepared once for all threads. */
#pragma once

#include "kernels/expr/expr.h"

typedef struct SolValueSet {
    const SolType *type;
    bool has_null;
    size_t count;
    SolValue *values; /* distinct, ascending, and not NULL */

    /* At most one of these speeds up the search. */
    uint8_t *members; /* for integers: a byte for each number from the least value on, and a last 0 */
    size_t member_count;
    uint32_t *slots; /* a hash table of positions in `values`, plus one */
    unsigned slot_shift;
    const struct SolKeyFilter *sieve; /* beside the hash table: turns most other values away without a branch */
} SolValueSet;

/* For the arguments of an IN. NULL unless every item is a constant. */
const SolValueSet *sol_value_set_create(SolContext *context, SolExprList value_and_items);

/* The position of the first value that is not below `value`. */
size_t sol_value_set_rank(const SolValueSet *set, const SolValue *value);
bool sol_value_set_contains(const SolValueSet *set, const SolValue *value);
/* Whether the set holds each slot of a flat vector. NULLs are the caller's business. */
void sol_value_set_probe(const SolValueSet *set, SolArena *scratch, const SolVector *vector, size_t rows,
                         uint8_t *found);
