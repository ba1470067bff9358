/* Deals rows out to stores by the hash of their leading columns. One thread at a time. */
#pragma once

#include "io/store.h"

enum { SOL_PARTITION_BITS = 8, SOL_MAX_PARTITIONS = 1 << SOL_PARTITION_BITS, SOL_PARTITION_LEVELS = 4 };

/* For each partition, a partitioner holds this many rows, and this much of what their slots point to. */
enum { SOL_PARTITION_RUN_ROWS = 1024, SOL_PARTITION_POINTEE_BYTES = 32 << 10 };

typedef struct SolPartitioning {
    const SolContext *context;
    SolMemory *memory;
    size_t key_count;
    size_t count; /* a power of two, at most SOL_MAX_PARTITIONS */
    size_t level; /* each level uses other bits of the hash, so that it can split a partition of the last */
    bool spills;  /* the rows go straight to the file */
} SolPartitioning;

typedef struct SolPartitioner SolPartitioner;

SolPartitioner *sol_partitioner_create(const SolPartitioning *partitioning, SolTypeList types);
void sol_partitioner_add(SolPartitioner *partitioner, SolArena *scratch, const SolBatch *batch);
/* Ends the partitioner. Returns its stores, unsealed; they and their list live in the partitioning's scope. */
SolStore **sol_partitioner_finish(SolPartitioner *partitioner, SolArena *scratch);
