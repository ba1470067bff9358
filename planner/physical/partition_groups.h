/* The groups of a PARTITIONED node: which files each run of its first input reads. */
#pragma once

#include "kernels/tuple_map.h"
#include "planner/physical/partition_trace.h"

typedef struct SolPartitionGroup {
    SolIndexList *files; /* for each leaf */
    double rows;         /* in those files */
} SolPartitionGroup;

typedef struct SolPartitionGroups {
    /* A leaf whose rows are dealt has become a scan of a table with no class, and input i + 1 feeds the i-th such leaf.
     */
    SolRegion region;
    SOL_LIST(SolPartitionGroup) groups;
    /* For dealing. A group is SOL_NO_TUPLE where the rows could not reach the result. */
    SolTupleMap *partitions;
    uint32_t *partition_groups;       /* with one more at the end, for keys that no file has */
    size_t skipped, one_sided, split; /* numbers of partitions */
} SolPartitionGroups;

/* Raises if a key cannot be computed from some file's partition value. */
SolPartitionGroups *sol_partition_groups_create(SolContext *context, const SolPlan *root, SolRegion region);
