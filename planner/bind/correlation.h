/* Turns a plan that reads the columns of another into one that can be joined to it. */
#pragma once

#include "planner/bind/plan_edits.h"

typedef struct SolUnnested {
    SolPlan *outer;         /* gives the same columns as before */
    SolPlan *inner;         /* reads none of them, and gives at least the same columns as before */
    SolExprList conditions; /* pair each outer row with exactly the rows that the subquery gave for it */
} SolUnnested;

/* Takes `inner` apart. */
SolUnnested sol_unnest(SolContext *context, SolPlan *outer, SolPlan *inner);

typedef struct SolSingleRow {
    SolPlan *plan;          /* each outer row once, with more columns */
    SolExprList values;     /* the subquery's output, over those */
    SolExprList conditions; /* whether the subquery has its row */
} SolSingleRow;

/* For a subquery that is an aggregate with no keys, or has no FROM, under projections and filters. Those move above
 * the join, so that an outer row with no match gets their value on empty input. Returns false for any other. */
bool sol_join_single_row(SolContext *context, SolPlan *outer, SolPlan *inner, SolSingleRow *row);

/* What the two ways of unnesting share. */
typedef struct SolCorrelation {
    SolContext *context;
    SolColumnList outer_columns; /* those that the subquery reads */
} SolCorrelation;

bool sol_is_correlated(const SolCorrelation *correlation, SolPlan *plan);

/* pull_up.c: moves the correlated predicates to the top. With `as_keys`, they must suit a join above an aggregate. */
bool sol_can_pull_up(const SolCorrelation *correlation, SolPlan *plan, bool as_keys);
SolPlan *sol_pull_up(const SolCorrelation *correlation, SolPlan *plan, SolExprList *conditions);

/* domain.c: runs the subquery for each distinct value of the outer columns at once. It works for any subquery. */
SolUnnested sol_unnest_by_domain(const SolCorrelation *correlation, SolPlan *outer, SolPlan *inner);

/* An aggregate's result, after an outer join that gave NULL where there was no group. */
const SolExpr *sol_or_empty_result(SolContext *context, const SolAggregateCall *call, SolColumn column);
/* LIMIT, applied to the rows of each value of `keys`. */
SolPlan *sol_limit_each(SolContext *context, SolPlan *input, SolLimit limit, SolExprList keys);
