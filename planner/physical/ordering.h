/* The order that rows already have, which a merge join need not sort them into again. */
#pragma once

#include "planner/plan.h"

/* Whether the rows are expected to ascend by `keys`, NULLs first. Files can declare an order that they do not have,
 * so whoever relies on it checks it. With `in_partition`, the plan runs on the files of one partition at a time. */
bool sol_plan_ascends(SolContext *context, const SolPlan *plan, SolExprList keys, bool in_partition);
