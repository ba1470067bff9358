/* Changes to a plan that pay only on a cluster, where a stage takes time to start and a moved row is dear. */
#pragma once

#include "planner/cost/cost.h"
#include "planner/physical/exchanges.h"

/* In the units of planner/cost/cost.h. */
#define SOL_STAGE_COST 5e7    /* for Spark to plan a stage, launch its tasks and hear back */
#define SOL_MOVED_ROW_COST 40 /* to hash, pack, send and unpack a row, and take it into an operator */

typedef struct SolClusterPlanner {
    SolOptimizer *optimizer;
    SolContext *context;
    SolEstimator *estimator;
    SolPlan *query;
    size_t partitions;
} SolClusterPlanner;

/* The passes, in their order. Only the first works on a plan that has no Exchanges yet. */

/* Gives each DISTINCT argument of a large aggregate without keys a branch of its own, which groups by it. */
void sol_spread_distinct(SolClusterPlanner *planner);
/* Where a join would drop most of the rows that a shuffle brings it, a semi join drops them before the shuffle. */
void sol_filter_before_shuffles(SolClusterPlanner *planner);
/* Makes a REPEAT of each broadcast whose input every task can compute in less time than it would wait for it. */
void sol_repeat_small_inputs(SolClusterPlanner *planner);
/* A stage with few rows, which would only send them on to one task, becomes a part of that task. */
void sol_gather_early(SolClusterPlanner *planner);
/* Whether the answer is right only if a task gives the same rows in every run, down to their order. */
bool sol_needs_repeatable_tasks(SolClusterPlanner *planner);
/* Aggregates, limits and top rows are first taken in each task, below their Exchange. */
void sol_reduce_below_exchanges(SolClusterPlanner *planner);
/* A shared subplan gets an Exchange, so that its rows are made once however many stages read them, if it has a
 * volatile function, or is not settled and is read by a recursion. */
void sol_fix_shared_rows(SolClusterPlanner *planner);

/* After these two the plan is no tree, since a sample is drawn from the very nodes that give the rows. */

/* Keeps a key that is very common in a large shuffled join from going to one task. */
void sol_split_heavy_keys(SolClusterPlanner *planner);
/* Divides a large final sort into ranges of keys, so that the tasks' rows, end to end, are in order. */
void sol_sort_by_ranges(SolClusterPlanner *planner);

/* What the passes have in common. */

SOL_INLINE bool sol_goes_to_every_task(const SolPlan *plan) {
    return sol_is_exchange(plan, SOL_EXCHANGE_BROADCAST) || sol_is_exchange(plan, SOL_EXCHANGE_REPEAT);
}

/* Such rows come through their Exchange even to a recursion, which runs all its other inputs itself. */
SOL_INLINE bool sol_reads_gathered_rows(const SolPlan *plan) {
    return plan->kind == SOL_PLAN_SHARED_READ && sol_is_exchange(plan->read.shared->plan, SOL_EXCHANGE_SINGLE);
}

SolPlanSlotList sol_cluster_roots(SolClusterPlanner *planner);
/* How long work takes if the tasks divide it; how much sooner that is than in one task; and if each does all of it. */
double sol_time_divided(const SolClusterPlanner *planner, double work);
double sol_time_saved(const SolClusterPlanner *planner, double work);
double sol_time_repeated(const SolClusterPlanner *planner, double work);
/* The cost of running the plan in one task, with its shared subplans, and fetching their files. */
double sol_whole_cost(const SolClusterPlanner *planner, SolPlan *plan);
/* Whether the plan gives the same set of rows however its work is divided or ordered. */
bool sol_plan_is_settled(const SolClusterPlanner *planner, SolPlan *plan);
/* Whether the node is an aggregate that can be computed from states made in several tasks. */
bool sol_merges_states(const SolPlan *plan);
/* A projection that gives each expression a new column. */
SolPlan *sol_project_new(SolContext *context, SolPlan *input, SolExprList exprs);
