/* A join's results for each entry of the probe key's dictionary, kept until another dictionary comes. Several coded
 * keys are taken as one, whose dictionary holds every combination of their entries. */
#pragma once

#include "kernels/join/table.h"

typedef struct SolCodeCache {
    const SolJoinTable *table;
    size_t column_count; /* of the build side */
    uint64_t *dictionary_ids;
    size_t rows_seen;
    SolArena *arena; /* of the rest */
    size_t code_count;
    const uint32_t *entries; /* for each code; NULL until enough rows have come to pay for them */
    bool all_match;
    SolDictionary *payload; /* for each build column, made on demand */
} SolCodeCache;

SolCodeCache sol_code_cache(SolArena *arena, const SolJoinTable *table, size_t column_count);
/* The rows' codes, if the cache covers these keys; otherwise NULL. */
uint32_t *sol_code_cache_prepare(SolCodeCache *cache, SolArena *scratch, const SolVector *keys, size_t rows);
/* A build column for the rows that have these codes. Each entry of the table must have one row. */
SolVector sol_code_cache_payload(SolCodeCache *cache, uint32_t *codes, size_t column);
