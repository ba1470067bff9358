/* One task's share of a stage's plan. */
#pragma once

#include "planner/plan.h"

/* Whether all of the node's rows are made in one task, which is then the stage's first. */
bool sol_plan_is_single(const SolPlan *plan);

/* A plan that gives the blocks of `exchanges`, or with none the rows of `query`, for task `task` of `task_count`.
 * Its scans hold only that task's files, and its leaves are the Exchanges that other stages write. */
SolPlan *sol_plan_for_task(SolContext *context, const SolPlan *query, SolPlanList exchanges, size_t task,
                           size_t task_count);
