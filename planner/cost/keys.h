/* Proofs about keys: which columns tell rows apart, and which follow from others. */
#pragma once

#include "planner/cost/estimate.h"

/* The expressions that are plain columns. */
SolColumnList sol_plain_columns(SolArena *arena, SolExprList exprs);
/* Whether no two rows of `plan` agree on all of `columns`, with NULL equal to NULL. No columns: at most one row. */
bool sol_plan_is_unique_on(SolEstimator *estimator, const SolPlan *plan, SolColumnList columns);
/* Whether a row of the join's other input has at most one match in input `side`. */
bool sol_join_side_is_unique(SolEstimator *estimator, const SolPlan *join, size_t side);
/* `columns`, and all those on which rows of `plan` agree if they agree on `columns`. */
SolColumnList sol_determined_columns(SolEstimator *estimator, const SolPlan *plan, SolColumnList columns);
/* Whether the plan always gives exactly one row. */
bool sol_plan_has_one_row(const SolPlan *plan);
/* Whether rows with equal columns give the same value. Not so if it reads a double, as 0.0 equals -0.0. */
bool sol_expr_follows_equality(const SolExpr *expr);
