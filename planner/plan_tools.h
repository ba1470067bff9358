/* Small questions about plans, and small edits, that rules and costs have in common. */
#pragma once

#include "planner/expr_tools.h"
#include "planner/plan.h"
#include "planner/shared_uses.h"

SOL_INLINE SolPlan *sol_plan_input(const SolPlan *plan) { return plan->inputs.items[0]; }
SOL_INLINE SolPlan *sol_join_left(const SolPlan *join) { return join->inputs.items[0]; }
SOL_INLINE SolPlan *sol_join_right(const SolPlan *join) { return join->inputs.items[1]; }
/* Side 0 of a join is its left input, and side 1 its right. */
SOL_INLINE const SolExpr *sol_key_on(const SolJoinKey *key, size_t side) { return side ? key->right : key->left; }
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
SOL_INLINE bool sol_join_can_swap(SolJoinKind kind) { return kind != SOL_JOIN_MARK && kind != SOL_JOIN_SINGLE; }
/* For a join that can: the kind that means the same with its inputs exchanged, and that exchange itself. */
SolJoinKind sol_join_swapped_kind(SolJoinKind kind);
void sol_join_swap(SolPlan *join);
/* The join's keys as comparisons, then its conditions. No key is null-aware. */
SolExprList sol_join_conjuncts(SolContext *context, const SolPlan *join);
/* Makes the join's output all the columns that it can give. */
void sol_join_pass_all(SolArena *arena, SolPlan *join);
/* The expressions that all projections of an EXPAND have in common. Adds their columns to `columns`. */
SolExprList sol_expand_common_values(SolArena *arena, const SolPlan *expand, SolColumnList *columns);
/* The expressions of this one node. */
SolExprList sol_plan_exprs(SolArena *arena, const SolPlan *plan);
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
