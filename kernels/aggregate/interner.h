/* Gives the values of a key small, dense numbers, if it can once for each dictionary entry, so that strings and
 * scattered integers can index an array. NULL gets a number like any value. Thread-safe. */
#pragma once

#include "core/context.h"
#include "kernels/aggregate/shape.h"

typedef struct SolInterner SolInterner;

/* One thread's memory of the numbers that it has been given, and of how well interning has paid. It starts zeroed. */
typedef struct SolInternCache {
    struct SolGroupTable *known;
    uint64_t dictionary_id;
    SolDictionary numbers;
    bool is_whole; /* every entry has its number */
    size_t rows;
    size_t lookups;
    size_t entries; /* what starting on dictionaries has cost, in lookups */
    bool has_failed;
} SolInternCache;

/* What is expected of a key. */
typedef struct SolKeyOutlook {
    double distinct;    /* 0 if unknown */
    double worker_rows; /* likewise */
    bool has_other_keys;
} SolKeyOutlook;

/* Returns NULL if a key whose first rows are these is not worth interning. */
SolInterner *sol_interner_create(const SolContext *context, SolMemory *memory, SolArena *scratch, const SolVector *key,
                                 size_t rows, SolKeyOutlook outlook);

/* Gives the rows' numbers, as INTs. Returns false, now and for ever, once there are too many values or lookups. */
bool sol_intern(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *key, size_t rows,
                SolVector *numbers);
/* Numbers are below this. */
size_t sol_interner_limit(SolInterner *interner);
/* The values by number. After this call, no new value is taken. */
const SolDictionary *sol_interner_close(SolInterner *interner);
