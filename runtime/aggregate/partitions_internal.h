/* What the code that fills partitions shares with the code that finishes them. */
#pragma once

#include "runtime/aggregate/lanes.h"
#include "runtime/aggregate/partitions.h"

/* A partition's rows are, from the oldest: its spilled chunks or its table, never both; then the workers' lanes. */
typedef struct SolPartition {
    SolMutex mutex;
    SolGroupTable *table;
    SolSpilledChunk *spilled;
    size_t spilled_count;
    size_t folded_bytes;
    size_t spilled_rows;
    _Atomic size_t fold_at; /* the bytes in a lane that are worth folding into the table; 0 while there is none */
} SolPartition;

typedef struct SolPartitionWriter {
    SolArena *arena;
    SolLanes *lanes;
    SOL_LIST(SolRowFormat *) formats; /* the newest for each feed */
} SolPartitionWriter;

struct SolPartitions {
    const SolGroupingSpec *spec;
    const SolPacking *key;
    SolMemory *memory;
    SolSpillFile *file;
    unsigned bits;
    unsigned range_bits; /* if not 0, a partition is a range of keys that differ in this many low bits */
    size_t count;
    SolPartition *partitions;
    SolPartitionWriter *writers;

    _Atomic size_t table_count;
    _Atomic size_t typical_groups; /* in a partition, as last seen */
    _Atomic size_t start_at;       /* the bytes in a lane that are worth making a table for */
    atomic_bool has_spilled;
};

/* The share of a partition's keys whose hash has `value` in `bits` bits. Zeroed, it is all of them. */
typedef struct SolKeyShare {
    unsigned bits;
    uint32_t value;
} SolKeyShare;

/* A table for about `rows` rows of a partition. */
SolGroupTable *sol_partition_new_table(const SolPartitions *partitions, size_t index, size_t rows);
void sol_partition_fold(const SolPartitions *partitions, SolArena *scratch, SolGroupTable *table, const SolChunk *chunk,
                        SolKeyShare share);
