/* A join's results for each entry of the probe key's dictionary, kept until another dictionary comes. */
#pragma once

#include "kernels/join/table.h"

typedef struct SolCodeCache {
    const SolJoinTable *table;
    SolMemory *memory;
    SolArena *arena;
    uint64_t dictionary_id;
    size_t code_count;
    size_t rows_seen;
    const uint32_t *entries; /* for each code; NULL until enough rows have come to pay for them */
    bool all_match;
    SolDictionary *payload; /* for each build column, made on demand */
    size_t column_count;
} SolCodeCache;

/* Whether the cache covers the join's one key, in these rows. */
bool sol_code_cache_prepare(SolCodeCache *cache, SolArena *scratch, const SolVector *key, size_t rows);
/* A build column for the rows of a covered key, over the key's own codes. Each entry must have one row. */
SolVector sol_code_cache_payload(SolCodeCache *cache, const SolVector *key, size_t column);
