/* The row engine's tables of groups. Each worker fills its own, and they are merged by partition at the end. */
#pragma once

#include "runtime/aggregate/inputs.h"
#include "runtime/operator.h"

enum { SOL_ROW_PARTITION_BITS = 6, SOL_ROW_PARTITIONS = 1 << SOL_ROW_PARTITION_BITS, SOL_ROWS_PER_CHECK = 1024 };

typedef struct SolKeyedGroup {
    struct SolKeyedGroup *next_in_partition;
    SolValue keys[]; /* then the states */
} SolKeyedGroup;

typedef struct SolRowBucket {
    uint64_t hash;
    SolKeyedGroup *group;
} SolRowBucket;

/* The workers' tables of one thing: the node's groups, or the rows of a distinct set. */
typedef struct SolRowTableSet {
    SolTypeList key_types;
    size_t call_count;
    size_t state_size;
    SolTypeList spilled_types;  /* the keys, then the serialized states */
    struct SolRowTable *tables; /* one for each worker */
    atomic_bool has_spilled;
} SolRowTableSet;

typedef struct SolRowTable {
    SolRowTableSet *set;
    SolMemory *memory; /* NULL until there is a group */
    SolArena *arena;
    SolRowBucket *buckets;
    size_t bucket_count;
    size_t count;
    size_t rows;
    SolKeyedGroup *first[SOL_ROW_PARTITIONS], *last[SOL_ROW_PARTITIONS];
    SolStore *spilled[SOL_ROW_PARTITIONS];
} SolRowTable;

typedef struct SolRowAggregate {
    SolOperator op;
    SolAggregateInputs inputs;
    SolRowTableSet *groups;
    SolRowTableSet **distinct_rows; /* one for each distinct set */
    size_t draining;                /* the distinct set that is being fed to `groups` */
    SolRowTableSet *sealing;
    SolSpillFile *file;
} SolRowAggregate;

SOL_INLINE void *sol_group_state(const SolRowAggregate *aggregate, SolKeyedGroup *group, size_t call) {
    return (char *)(group->keys + aggregate->inputs.key_types.count) + aggregate->inputs.layout->offsets[call];
}

SOL_INLINE bool sol_row_passes(const SolValue *values, long filter) {
    return filter < 0 || (!values[filter].is_null && values[filter].boolean);
}

SOL_INLINE SolValue *sol_row_pick(SolArena *arena, const SolValue *values, SolIndexList positions) {
    SolValue *picked = SOL_BUFFER(arena, SolValue, positions.count);
    for (size_t i = 0; i < positions.count; i++)
        picked[i] = values[positions.items[i]];
    return picked;
}

uint64_t sol_row_hash_keys(const SolRowAggregate *aggregate, const SolRowTableSet *set, const SolValue *keys);
/* Adds the group if the table lacks it. */
SolKeyedGroup *sol_row_table_find(const SolRowAggregate *aggregate, SolRowTable *table, const SolValue *keys);
/* `row` has the keys and then the feed's columns. */
void sol_row_table_feed(const SolRowAggregate *aggregate, SolRowTable *table, SolArena *scratch, const SolFeed *feed,
                        const SolValue *row);
SolRowTableSet *sol_row_table_set_create(SolOperator *op, SolTypeList key_types, size_t call_count, size_t state_size);
/* The table keeps what it has spilled. */
void sol_row_table_empty(SolRowTable *table);
/* The keys, and then each call's result or serialized state. */
SolValue *sol_group_output(const SolRowAggregate *aggregate, SolArena *arena, const SolRowTableSet *set,
                           SolKeyedGroup *group, bool serializes);
/* Writes all groups to the spill file, and empties the table. */
void sol_row_table_spill(SolRowAggregate *aggregate, SolArena *scratch, SolRowTable *table);
/* Whether the table is large, and memory is short. */
bool sol_row_table_is_pressed(const SolRowAggregate *aggregate, const SolRowTable *table);

/* Receives a finished group, and returns whether it wants more. */
typedef bool SolGroupReader(SolRowAggregate *aggregate, SolWorker *worker, SolKeyedGroup *group);

/* Merges all workers' groups of the partition, and gives each to `reader`. */
void sol_row_merge_partition(SolRowAggregate *aggregate, SolWorker *worker, SolRowTableSet *set, size_t partition,
                             SolGroupReader *reader);
