/* Changes to a physical plan that matter only when its Exchanges really move rows. */
#pragma once

#include "planner/plan.h"

/* Aggregates, limits and top rows are first taken in each task, below their Exchange. A shared subplan with a volatile
 * function gets an Exchange, so that its rows are made once however many stages read them.
 * Returns whether the query has any volatile function. */
bool sol_prepare_exchanges(SolContext *context, SolPlan *query);
