/* Computing an aggregate in two steps, which several rules do for their own reasons. */
#pragma once

#include "planner/rules/aggregate_calls.h"

/* Why the call cannot be computed from its results on parts of a group, or NULL if it can. */
const char *sol_call_split_obstacle(SolRewriter *rewriter, const SolPlan *aggregate, const SolAggregateCall *call);
/* Applies `rule` to the aggregate after replacing each AVG by a SUM and a COUNT, which the functions below need.
 * Returns NULL if it has no AVG. */
SolPlan *sol_rewrite_without_averages(SolRewriter *rewriter, SolPlan *aggregate, SolPlanRule *rule);
/* An aggregate with copies of the calls, for groups that the query itself computes. */
SolPlan *sol_copy_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls);
/* Likewise for parts of those groups. A part's sum must not overflow where the whole would not, so it may get a wider
 * type than its call has. */
SolPlan *sol_partial_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls);
/* Makes call i of the aggregate combine the partial results in column i of `partials`, unless its id is 0.
 * With `padded`, they are NULL in rows that stand for no row at all. Returns what takes the aggregate's place. */
SolPlan *sol_combine_partials(SolRewriter *rewriter, SolPlan *aggregate, const SolColumn *partials, bool padded);
