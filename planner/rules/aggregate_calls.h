/* Questions about the calls of an aggregate, and edits of them, that several rules have in common. */
#pragma once

#include "planner/rules/rewriter.h"

bool sol_call_is(const SolAggregateCall *call, const char *name);
bool sol_call_is_one_of(const SolAggregateCall *call, const char *const *names, size_t count);
/* MIN or MAX. */
bool sol_call_is_extreme(const SolAggregateCall *call);
/* What a COUNT gives for a group of one row: a BIGINT 0 or 1. */
const SolExpr *sol_count_of_one_row(SolContext *context, const SolAggregateCall *count);

/* A call of one argument, with no DISTINCT. `filter` may be NULL. */
SolAggregateCall sol_call_of(SolContext *context, const char *name, const SolExpr *argument, const SolExpr *filter);
/* A copy with arguments of its own. Rules change arguments in place, so no two calls may share a list of them. */
SolAggregateCall sol_call_copy(SolContext *context, const SolAggregateCall *call);

/* The call's result in the aggregate, to which it is added unless it is there. */
const SolExpr *sol_add_call(SolContext *context, SolPlan *aggregate, SolAggregateCall call);
/* Gives the call's result as an expression over calls that it adds to the aggregate. */
typedef const SolExpr *SolCallReplacer(SolRewriter *rewriter, SolPlan *aggregate, const SolAggregateCall *call);
/* Replaces the chosen calls, and returns the projection that takes the aggregate's place. */
SolPlan *sol_replace_calls(SolRewriter *rewriter, SolPlan *aggregate, const bool *chosen, SolCallReplacer *replace);
