/* Groups by packed key: an array that the key indexes, or a hash table. Each group has a block of states, which
 * starts zeroed. One thread at a time may change a table. */
#pragma once

#include "kernels/aggregate/function.h"
#include "kernels/aggregate/packing.h"

/* A hash table ignores this many upper bits of a hash, which choose its partition. */
enum { SOL_PARTITION_BITS = 10 };

typedef struct SolGroupTable {
    SolMemory *memory;
    SolArena *arena; /* for long keys and for what states grow */
    const SolPacking *key;
    char *states;
    size_t stride;
    size_t limit; /* group numbers are below this */

    bool is_cold;

    /* In an array, a group exists if its states are not all zeros or its byte in `present` is set. */
    bool is_array;
    uint64_t first_key;
    uint8_t *present; /* NULL until it is needed */

    /* In a hash table, entry n is the key and then the states of group n, from 1. A slot holds n, or 0. */
    uint64_t *entries;
    size_t capacity;
    size_t zeroed; /* entries below this are initialized */
    uint32_t *slots;
    unsigned slot_bits;
    size_t lookups;
    /* Its owner may set this while it is empty, unless keys have views. Each run of equal keys is then a new group, so
     * nothing is probed, and a key may have several groups. */
    bool only_joins_runs;
    bool borrows_keys; /* its owner sets this while the keys that it is given outlive it */
    bool collides;     /* for tests: all keys hash alike */
    bool expects_hits; /* the last batch brought few new groups */
    bool is_clustered; /* in the last batch, equal keys came in runs */
} SolGroupTable;

/* A stretch of a table's groups. It borrows from the table. */
typedef struct SolGroups {
    SolWordRows keys;
    SolStates states;
} SolGroups;

/* For the `count` keys from `first_key` on. */
SolGroupTable *sol_group_array_create(SolMemory *parent, const SolPacking *key, size_t state_size, uint64_t first_key,
                                      size_t count);
SolGroupTable *sol_group_hash_create(SolMemory *parent, const SolPacking *key, size_t state_size, size_t expected,
                                     bool collides);
/* Accepts NULL. */
void sol_group_table_destroy(SolGroupTable *table);

/* The states of each key's group, which is made if need be. They move with the next call. In an array, the caller
 * then either changes each of these states from zero or calls sol_group_table_mark. */
SolStates sol_group_table_find(SolGroupTable *table, SolArena *scratch, SolWordRows keys);
void sol_group_table_mark(SolGroupTable *table, const uint32_t *groups, size_t count);

/* Reads up to a batch of the groups numbered from `*position` to below `end`, and moves `*position` on.
 * Returns false if there are none. */
bool sol_group_table_read(const SolGroupTable *table, SolArena *scratch, size_t *position, size_t end,
                          SolGroups *groups);

/* The bytes of the keys, states and slots in use, without what they point to. */
size_t sol_group_table_bytes(const SolGroupTable *table);

/* Readies a table that has left the cache for about `rows` rows. If they are many, it is read in from end to end, which
 * is several times as fast as missing its lines one by one. */
void sol_group_table_warm(SolGroupTable *table, size_t rows);
/* Whether the table is likely to lie outside the core's own cache. */
bool sol_group_table_is_far(const SolGroupTable *table);

/* `count` consecutive numbers. */
uint32_t *sol_sequence(SolArena *arena, uint32_t first, size_t count);
