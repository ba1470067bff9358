/* Groups that have outgrown the workers' own tables, split by key so that each part is finished in cache, in parallel
 * and, if need be, from the spill file. Keys are in one packing. Workers may add at the same time. */
#pragma once

#include "runtime/aggregate/spec.h"
#include "runtime/execution.h"

typedef struct SolPartitions SolPartitions;

/* Receives a stretch of finished groups, and returns whether it wants more. */
typedef struct SolGroupsReader {
    bool (*read)(void *state, SolWorker *worker, SolGroups groups);
    void *state;
} SolGroupsReader;

/* Whether partitions would be ranges of the key, and their tables arrays. */
bool sol_partitions_use_ranges(const SolGroupingSpec *spec, const SolPacking *key);

SolPartitions *sol_partitions_create(const SolGroupingSpec *spec, const SolPacking *key);
void sol_partitions_destroy(SolPartitions *partitions);
size_t sol_partitions_count(const SolPartitions *partitions);
bool sol_partitions_have_spilled(const SolPartitions *partitions);

void sol_partitions_add_rows(SolPartitions *partitions, SolWorker *worker, SolWordRows keys, const SolFeed *feed,
                             SolOperand *const *columns);
void sol_partitions_add_groups(SolPartitions *partitions, SolWorker *worker, SolGroups groups);

/* Frees the worker's rows if they take more than `allowance` bytes, and then tables while memory is short. */
void sol_partitions_relieve(SolPartitions *partitions, SolWorker *worker, size_t allowance);

/* Hands over all groups of one partition, once no more will be added. */
void sol_partitions_finish(SolPartitions *partitions, SolWorker *worker, size_t index, SolGroupsReader reader);

/* Hands over the groups of a table numbered from `first` to below `end`. Returns whether the reader wants more. */
bool sol_read_groups(const SolGroupTable *table, SolWorker *worker, size_t first, size_t end, SolGroupsReader reader);
