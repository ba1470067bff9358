/* Computing an aggregate in two steps, which several rules do for their own reasons. */
#pragma once

#include "planner/rules/rewriter.h"

bool sol_call_is(const SolAggregateCall *call, const char *name);
bool sol_call_is_one_of(const SolAggregateCall *call, const char *const *names, size_t count);
/* MIN or MAX. */
bool sol_call_is_extreme(const SolAggregateCall *call);
/* What a COUNT gives for a group of one row: a BIGINT 0 or 1. */
const SolExpr *sol_count_of_one_row(SolContext *context, const SolAggregateCall *count);

/* The result of a call of this function in the aggregate, to which it is added unless it is there. */
const SolExpr *sol_add_call(SolContext *context, SolPlan *aggregate, const char *name, const SolExpr *argument,
                            const SolExpr *filter);
/* Gives the call's result as an expression over calls that it adds to the aggregate. */
typedef const SolExpr *SolCallReplacer(SolContext *context, SolPlan *aggregate, const SolAggregateCall *call);
/* Replaces the chosen calls, and returns the projection that takes the aggregate's place. */
SolPlan *sol_replace_calls(SolContext *context, SolPlan *aggregate, const bool *chosen, SolCallReplacer *replace);

/* How many terms a sum that a rule adds to the aggregate, or below it, must have room for. */
double sol_most_summed_rows(SolRewriter *rewriter, const SolPlan *aggregate);
/* Why the call cannot be computed from its results on parts of a group, or NULL if it can. */
const char *sol_call_split_obstacle(SolRewriter *rewriter, const SolPlan *aggregate, const SolAggregateCall *call);
/* Applies `rule` to the aggregate after replacing each AVG by a SUM and a COUNT, which the functions below need.
 * Returns NULL if it has no AVG. */
SolPlan *sol_rewrite_without_averages(SolRewriter *rewriter, SolPlan *aggregate, SolPlanRule *rule);
/* The first step. It has its own copy of the calls, as nodes are changed in place. */
SolPlan *sol_partial_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls);
/* Makes call i of the aggregate combine the partial results in column i of `partials`, unless its id is 0.
 * With `padded`, they are NULL in rows that stand for no row at all. Returns what takes the aggregate's place. */
SolPlan *sol_combine_partials(SolRewriter *rewriter, SolPlan *aggregate, const SolColumn *partials, bool padded);
