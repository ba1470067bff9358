/* The rewrites. Each is in the file of its name, and rewrites all of the rewriter's queries. */
#pragma once

#include "planner/rules/rewriter.h"

void sol_aggregate_below_expand(SolRewriter *rewriter);
void sol_aggregate_below_join(SolRewriter *rewriter);
void sol_aggregate_from_footers(SolRewriter *rewriter);
void sol_drop_dependent_keys(SolRewriter *rewriter);
void sol_eliminate_joins(SolRewriter *rewriter);
void sol_factor_sums(SolRewriter *rewriter);
void sol_fuse_aggregates(SolRewriter *rewriter);
void sol_infer_filters(SolRewriter *rewriter);
void sol_merge_projections(SolRewriter *rewriter);
void sol_propagate_empty(SolRewriter *rewriter);
void sol_prune_columns(SolRewriter *rewriter);
void sol_prune_fields(SolRewriter *rewriter);
void sol_push_filters(SolRewriter *rewriter);
void sol_push_limits(SolRewriter *rewriter);
void sol_rank_limit(SolRewriter *rewriter);
void sol_read_members(SolRewriter *rewriter);
void sol_reduce_subqueries(SolRewriter *rewriter);
void sol_remove_aggregates(SolRewriter *rewriter);
void sol_remove_sorts(SolRewriter *rewriter);
void sol_reorder_joins(SolRewriter *rewriter);
void sol_share_scans(SolRewriter *rewriter);
void sol_simplify_expressions(SolRewriter *rewriter);
void sol_simplify_joins(SolRewriter *rewriter);
void sol_split_distinct(SolRewriter *rewriter);
void sol_split_or_joins(SolRewriter *rewriter);
void sol_split_struct_keys(SolRewriter *rewriter);
void sol_value_ranges(SolRewriter *rewriter);

/* The parts of `adaptive`. The last runs one stage at a time. */
void sol_run_small_inputs(SolRewriter *rewriter);
void sol_run_scalar_subqueries(SolRewriter *rewriter);
void sol_run_top_keys(SolRewriter *rewriter);
void sol_run_first_groups(SolRewriter *rewriter);
void sol_skip_offsets(SolRewriter *rewriter);
void sol_run_doubtful_stage(SolRewriter *rewriter);
/* The part of `share_scans` that needs their results. */
void sol_share_keyed_scans(SolRewriter *rewriter);

/* Not a choice, and so without a switch: turns equalities into join keys, and right joins into left ones. */
void sol_find_join_keys(SolRewriter *rewriter);
/* The same for one join. */
void sol_join_find_keys(SolArena *arena, SolPlan *join);
/* Whether the condition equates something of the join's left input with something of its right. */
bool sol_is_join_key(const SolPlan *join, const SolExpr *condition);
/* Whether one of the earlier conditions may be there to keep this one from raising. */
bool sol_may_be_guarded(SolArena *arena, const SolExpr *condition, SolExprList earlier);

/* The rows of `plan` on which the conjuncts are true, with each conjunct as far down as it may go. */
SolPlan *sol_push_conjuncts(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts);

/* Make one shared subplan of each set of equal ones: before other rewrites, as candidates, and after them, by cost. */
void sol_find_repeated_subplans(SolRewriter *rewriter);
void sol_share_repeated_subplans(SolRewriter *rewriter);
/* Decides which shared subplans to inline, and runs `rewrite` on the outcome. */
void sol_share_subplans(SolRewriter *rewriter, void (*rewrite)(SolRewriter *rewriter));
