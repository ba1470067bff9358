/* How grouping keys are packed. All workers share one coding, which a wider one replaces when a key outgrows it.
 * Each coding holds every key that an older one did. Thread-safe. */
#pragma once

#include "kernels/aggregate/interner.h"
#include "runtime/aggregate/spec.h"

typedef struct SolKeys SolKeys;
typedef struct SolKeyCoding SolKeyCoding;

struct SolKeyCoding {
    const SolPacking *packing;
    const bool *is_interned; /* for each key: the packing then holds its number */
    SolKeyCoding *older;
    struct SolPartitions *_Atomic partitions; /* of the rows in this coding; NULL until there are any */
};

SolKeys *sol_keys_create(const SolGroupingSpec *spec);
/* NULL until the first rows have been encoded. */
SolKeyCoding *sol_keys_newest(SolKeys *keys);
/* Makes the newest coding a copy of itself, with no partitions. */
SolKeyCoding *sol_keys_renew(SolKeys *keys);

/* Packs rows in the newest coding, which it widens if need be and stores in `*coding`.
 * `caches` are the worker's own, one for each key. */
SolWordRows sol_keys_encode(SolKeys *keys, SolInternCache *caches, SolArena *scratch, SolOperand *const *columns,
                            size_t rows, SolKeyCoding **coding);
/* Packs keys again in a coding that is no older. */
SolWordRows sol_keys_recode(SolKeys *keys, SolArena *scratch, const SolKeyCoding *from, const SolKeyCoding *to,
                            SolWordRows rows);
/* Writes a vector for each key. Only for when no more rows will be encoded. */
void sol_keys_decode(SolKeys *keys, SolArena *scratch, const SolKeyCoding *coding, SolWordRows rows,
                     SolVector *vectors);
