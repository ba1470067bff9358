/* Partition-wise execution: finds the subtrees that can run one group of files at a time. */
#pragma once

#include "planner/optimizer.h"

/* Call it once `estimated_rows`, build sides and join methods are set, and before Exchanges and the sorts of merge
 * joins are added. Returns the plan with each such subtree as the first input of a PARTITIONED node. Nothing within
 * that input needs an Exchange. Further inputs are ordinary plans under a finished Exchange, whose rows are dealt
 * out to the groups. Shared subplans are not entered. Reasons for refusing go to the optimizer's notes. */
SolPlan *sol_plan_partitions(SolOptimizer *optimizer, SolPlan *plan);

/* The rest of a PARTITIONED node's line in EXPLAIN. */
void sol_partition_groups_describe(SolText *text, const struct SolPartitionGroups *groups);
