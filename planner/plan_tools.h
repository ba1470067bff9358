/* Small questions about plans and their expressions, and small edits, that rules and costs have in common. */
#pragma once

#include "planner/plan.h"

SOL_INLINE SolPlan *sol_plan_input(const SolPlan *plan) { return plan->inputs.items[0]; }
SOL_INLINE SolPlan *sol_join_left(const SolPlan *join) { return join->inputs.items[0]; }
SOL_INLINE SolPlan *sol_join_right(const SolPlan *join) { return join->inputs.items[1]; }
SOL_INLINE bool sol_columns_contain(const SolColumnList *columns, SolColumnId id) {
    return sol_column_find(columns, id) >= 0;
}
SOL_INLINE bool sol_plan_is_join(const SolPlan *plan, SolJoinKind kind) {
    return plan->kind == SOL_PLAN_JOIN && plan->join.kind == kind;
}
/* Temporary tables and small inputs that were run early cost little to read, and have exact statistics. */
SOL_INLINE bool sol_is_memory_scan(const SolPlan *plan) {
    return plan->kind == SOL_PLAN_SCAN && !strcmp(plan->scan.table->format, "memory");
}
SOL_INLINE SolColumnList sol_aggregate_key_columns(const SolPlan *aggregate) {
    return (SolColumnList){aggregate->output.items, aggregate->aggregate.keys.count, aggregate->aggregate.keys.count};
}
static inline bool sol_plan_is_shared_read(const SolPlan *plan) { return plan->kind == SOL_PLAN_SHARED_READ; }
SOL_INLINE bool sol_limit_cuts(SolLimit limit) { return limit.count != SOL_NO_LIMIT || limit.offset; }
/* Floating-point values can be equal and yet differ, in the sign of zero, and so can what is computed from them. */
SOL_INLINE bool sol_equal_means_identical(const SolType *type) {
    return !sol_type_is_floating(type) && !sol_type_is_nested(type);
}
SOL_INLINE bool sol_expr_is_column(const SolExpr *expr, SolColumnId id) {
    return expr->kind == SOL_EXPR_COLUMN && expr->column.id == id;
}
/* Whether the expression may be evaluated on more rows, or more often, than was written. */
SOL_INLINE bool sol_expr_is_harmless(const SolExpr *expr) { return !expr->can_raise && !expr->is_volatile; }
SOL_INLINE bool sol_expr_is_true(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_CONSTANT && !expr->constant.is_null && expr->constant.boolean;
}
/* Whether a condition is the constant FALSE or NULL. */
SOL_INLINE bool sol_expr_is_never_true(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_CONSTANT && !sol_expr_is_true(expr);
}

/* Whether `expr` reads no column but these; whether it reads one of them; whether it reads any at all. */
bool sol_expr_reads_only(const SolExpr *expr, const SolColumnList *columns);
bool sol_expr_reads_any(const SolExpr *expr, const SolColumnList *columns);
bool sol_expr_reads_columns(const SolExpr *expr);
/* `expr` with `values.items[i]` in place of column i. */
const SolExpr *sol_expr_substitute(SolContext *context, const SolExpr *expr, SolColumnList columns, SolExprList values);
/* The position of an equal expression, or -1. */
long sol_exprs_find(const SolExprList *exprs, const SolExpr *expr);
bool sol_exprs_read_only(SolExprList exprs, const SolColumnList *columns);
bool sol_exprs_are_harmless(SolExprList exprs);
bool sol_exprs_are_volatile(SolExprList exprs);
/* New lists. */
SolColumnList sol_columns_copy(SolArena *arena, SolColumnList columns);
SolExprList sol_exprs_concat(SolArena *arena, SolExprList first, SolExprList second);
SolExprList sol_columns_as_exprs(SolContext *context, SolColumnList columns);
/* Whether the cast keeps each value of an integer or decimal exactly. */
bool sol_cast_is_widening(const SolExpr *expr);

/* The input whose output has the column, or NULL. */
SolPlan *sol_plan_provider(const SolPlan *plan, SolColumnId id);
/* Whether the node's `output` may be any choice of the columns that reach it. */
bool sol_plan_passes_columns(const SolPlan *plan);
/* The hint on a join's input, which may stand below filters and projections. */
SolJoinHint sol_input_hint(const SolPlan *input);
/* Whether the join fills the columns of input `side` with NULLs for rows that have no match. */
bool sol_join_pads(SolJoinKind kind, size_t side);
/* Whether a row of input `side` that has no match leaves no trace in the join's output. */
bool sol_join_drops_unmatched(SolJoinKind kind, size_t side);
/* Exchanges the inputs of a join that is neither MARK nor SINGLE, and keeps its meaning. */
void sol_join_swap(SolPlan *join);
/* The join's keys as comparisons, then its conditions. No key is null-aware. */
SolExprList sol_join_conjuncts(SolContext *context, const SolPlan *join);
/* Makes the join's output all the columns that it can give. */
void sol_join_pass_all(SolArena *arena, SolPlan *join);
/* The expressions that all projections of an EXPAND have in common. Adds their columns to `columns`. */
SolExprList sol_expand_common_values(SolArena *arena, const SolPlan *expand, SolColumnList *columns);
/* The expressions of this one node, and the columns that they read. */
SolExprList sol_plan_exprs(SolArena *arena, const SolPlan *plan);
void sol_exprs_collect_columns(SolArena *arena, SolExprList exprs, SolColumnList *columns);
/* Whether the node is VALUES with no rows, and such a node. */
bool sol_plan_is_empty(const SolPlan *plan);
SolPlan *sol_plan_empty(SolContext *context, SolColumnList output);
/* Whether the node is a projection of constants over one row. */
bool sol_plan_is_constant_row(const SolPlan *plan);
bool sol_is_partitioned_scan(const SolPlan *plan);
/* Whether the test holds for the node or one below it. Shared subplans are not entered. */
bool sol_plan_has_node(const SolPlan *plan, bool (*test)(const SolPlan *node));
/* One row of no columns. */
SolPlan *sol_plan_one_row(SolContext *context);
/* A plan that gives `columns`, which `plan` gives among others. It may be `plan` itself, changed. */
SolPlan *sol_plan_with_output(SolContext *context, SolPlan *plan, SolColumnList columns);
/* Substitutes in each expression of this one node. */
void sol_plan_substitute(SolContext *context, SolPlan *plan, SolColumnList columns, SolExprList values);

/* A shared subplan and the nodes that read it. */
typedef struct SolSharedUse {
    SolShared *shared;
    SolPlanList readers;
} SolSharedUse;

typedef SOL_LIST(SolSharedUse *) SolSharedUseList;

/* The shared subplans that the queries reach. Each comes after all those that it reads. */
SolSharedUseList sol_shared_uses(SolArena *arena, SolPlanList queries);

typedef SOL_LIST(SolPlan **) SolPlanSlotList;

/* Where each query and then each shared subplan is held, readers before what they read. */
SolPlanSlotList sol_plan_roots(SolArena *arena, SolPlanList queries);
