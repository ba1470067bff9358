/* A proven limit on the rows of a plan, for rewrites whose safety depends on one. */
#pragma once

#include "planner/cost/estimate.h"

/* No node of the plan gives more rows than this. It is at least 1, and at most 2^63, which no count can pass. */
double sol_most_rows(SolEstimator *estimator, const SolPlan *plan);
