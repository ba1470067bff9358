/* Maps keys to entries: small numbers, one for each distinct key of a build side. Read-only once built. */
#pragma once

#include "kernels/join/keys.h"

typedef enum SolIndexMethod {
    SOL_INDEX_DIRECT, /* every word below the limit occurs, and is its own entry */
    SOL_INDEX_RANKED, /* a bitmap of the words; an entry is the rank of a bit */
    SOL_INDEX_HASHED, /* an entry is one of the rows that have the key */
    SOL_INDEX_SORTED, /* both sides ascend, and are merged; an entry is the key's rank */
} SolIndexMethod;

typedef struct SolJoinIndex {
    SolIndexMethod method;
    SolKeyCoding coding;
    SolBatch keys;
    size_t entry_count; /* entries are below this */
    bool is_unique;     /* no two rows have one entry */
    union {
        SolRankBlock *blocks;
        SolBuckets buckets;
        struct {
            const uint64_t *words; /* of each entry, if keys are packed */
            const uint32_t *rows;  /* the first of each entry, if they are not */
        } sorted;
    };
} SolJoinIndex;

typedef struct SolIndexRequest {
    SolBatch keys; /* as sol_key_coding_choose wants them; borrowed for the life of the index */
    const bool *null_safe;
    bool is_sorted; /* these keys ascend, and so will those of each look-up */
} SolIndexRequest;

/* Whether packed words below `limit` are close enough together for a bitmap. */
bool sol_join_keys_are_dense(uint64_t limit, uint64_t rows);

/* If `row_entries` is given, writes there each row's entry, or SOL_NO_MATCH for a row that nothing can match. */
SolJoinIndex sol_join_index_build(const SolJoinBuilder *builder, const SolIndexRequest *request, uint32_t *row_entries);

/* Writes the entry of each key, or SOL_NO_MATCH. The keys are in any form. */
void sol_join_index_find(const SolJoinIndex *index, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint32_t *entries);

/* Static text for the profile. */
const char *sol_join_index_describe(const SolJoinIndex *index);
