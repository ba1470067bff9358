/* Small ways to build and change plans, which several parts of the binder need. */
#pragma once

#include "planner/plan_tools.h"

/* The same names and types under new ids. */
SolColumnList sol_fresh_columns(SolContext *context, SolColumnList columns);
/* Those of `columns` that are also in `others`. */
SolColumnList sol_columns_among(SolContext *context, SolColumnList columns, SolColumnList others);
bool sol_same_exprs(SolExprList a, SolExprList b);
/* left[i] <=> right[i] */
SolExprList sol_null_safe_equalities(SolContext *context, SolColumnList left, SolColumnList right);

/* Applies sol_expr_replace to every expression in and below `plan`. */
void sol_replace_in_plan(SolContext *context, SolPlan *plan, SolExprReplacer *replace, void *state);

/* The columns that the one node, or the whole plan, reads from outside the plan. */
SolColumnList sol_node_free_columns(SolContext *context, SolPlan *node);
SolColumnList sol_free_columns(SolContext *context, SolPlan *plan);
/* Whether the plan can run by itself: it reads no outer column, and no enclosing recursion. */
bool sol_plan_is_closed(SolContext *context, SolPlan *plan);

/* A node that passes on all of its input's columns. */
SolPlan *sol_passing_node(SolContext *context, SolPlanKind kind, SolPlan *input);
/* Makes a projection, or a node that passes columns on, give this column of its input too. */
void sol_pass_on(SolContext *context, SolPlan *node, SolColumn column);
/* All of the input's columns, and `value` as `column`. */
SolPlan *sol_extend(SolContext *context, SolPlan *input, SolColumn column, const SolExpr *value);
/* Adds a key to an aggregate, and returns its column. */
SolColumn sol_add_group_key(SolContext *context, SolPlan *aggregate, const SolExpr *key);
SolPlan *sol_window(SolContext *context, SolPlan *input, SolWindowPlan window);
/* Adds row_number() as the last column. */
SolPlan *sol_number_rows(SolContext *context, SolPlan *input, SolExprList partition_keys, SolSortKeyList order_keys);
