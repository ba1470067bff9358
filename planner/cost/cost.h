/* The cost of running plans, in units of about a nanosecond of one thread. Only ratios matter. */
#pragma once

#include "planner/cost/estimate.h"

/* Of reading and decoding these columns. */
double sol_scan_cost(double rows, SolColumnList columns);
double sol_aggregate_cost(double rows, double groups, SolExprList keys, size_t call_count);
/* Of a hash join that builds on the smaller side. */
double sol_join_cost(double left_rows, double right_rows, double output_rows);
/* Of keeping columns of this width in a build side, and fetching them from there. */
double sol_payload_cost(double rows, double width);
/* Whether the join should build on its left input, by hints and sizes. */
bool sol_join_builds_left(SolEstimator *estimator, const SolPlan *join);
/* Of keeping the node's rows, and reading them again. */
double sol_spool_cost(SolEstimator *estimator, const SolPlan *plan);
/* Of the node and those below it. A shared subplan counts only for being read. */
double sol_plan_cost(SolEstimator *estimator, const SolPlan *plan);
/* Of queries that run together, with each shared subplan counted once. */
double sol_queries_cost(SolEstimator *estimator, SolPlanList queries);
