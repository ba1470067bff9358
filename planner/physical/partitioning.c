/* Partition-wise execution: finds the subtrees that can run one group of files at a time. */
#include "planner/physical/partitioning.h"

SolPlan *sol_plan_partitions(SolOptimizer *optimizer SOL_UNUSED, SolPlan *plan) { return plan; }

void sol_partition_groups_describe(SolText *text SOL_UNUSED, const struct SolPartitionGroups *groups SOL_UNUSED) {}
