/* What all parts of one grouping share. It does not change once rows arrive. */
#pragma once

#include "io/table.h"
#include "kernels/aggregate/states.h"

typedef struct SolGroupingSpec {
    const SolContext *context;
    SolMemory *memory;
    size_t threads;
    SolTypeList key_types;
    const SolColumnStatistics *key_hints; /* one for each of the first `hint_count` keys */
    size_t hint_count;
    const SolStateLayout *layout;
    double expected_rows; /* of input; 0 if unknown */
    bool collides;        /* the `colliding_hash` setting */
    size_t allowance;     /* bytes that a worker may hold however short memory is, so that it makes progress */
} SolGroupingSpec;
