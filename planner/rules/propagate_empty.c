/* Replaces what can give no rows by an empty relation, and removes the work above it. */
#include "planner/rules/rules.h"

static bool has_false_conjunct(SolExprList conjuncts) {
    SOL_EACH (conjunct, conjuncts) {
        if (sol_expr_is_never_true(*conjunct))
            return true;
    }
    return false;
}

static bool matches_nothing(const SolPlan *join) {
    return sol_plan_is_empty(sol_join_right(join)) || has_false_conjunct(join->join.conditions);
}

static bool join_is_empty(const SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    if (sol_plan_is_empty(sol_join_left(join)))
        return !sol_join_pads(kind, 0) || sol_plan_is_empty(sol_join_right(join));
    return (kind == SOL_JOIN_INNER || kind == SOL_JOIN_SEMI) && matches_nothing(join);
}

static bool gives_no_rows(const SolPlan *plan) {
    if (!plan->inputs.count)
        return plan->kind == SOL_PLAN_SHARED_READ && sol_plan_is_empty(plan->read.shared->plan);
    bool no_input = sol_plan_is_empty(sol_plan_input(plan));
    switch (plan->kind) {
    case SOL_PLAN_FILTER: return no_input || has_false_conjunct(plan->filter);
    case SOL_PLAN_LIMIT: return no_input || !plan->limit.count;
    case SOL_PLAN_AGGREGATE: return no_input && plan->aggregate.keys.count;
    case SOL_PLAN_JOIN: return join_is_empty(plan);
    default: return no_input;
    }
}

static SolPlan *drop_empty_branches(SolRewriter *rewriter, SolPlan *plan) {
    SolPlanList branches = {0};
    SOL_EACH (input, plan->inputs) {
        if (!sol_plan_is_empty(*input))
            SOL_PUSH(rewriter->arena, &branches, *input);
    }
    if (branches.count == plan->inputs.count)
        return plan;
    sol_rule_fired(rewriter, "dropped the empty branches of a union");
    if (!branches.count)
        return sol_plan_empty(rewriter->context, plan->output);
    if (branches.count == 1) {
        SolExprList columns = sol_columns_as_exprs(rewriter->context, branches.items[0]->output);
        return sol_plan_project(rewriter->context, branches.items[0], columns, plan->output);
    }
    plan->inputs = branches;
    return plan;
}

static SolPlan *propagate(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind == SOL_PLAN_UNION)
        return drop_empty_branches(rewriter, plan);
    if (gives_no_rows(plan)) {
        sol_rule_fired(rewriter, "no row can come of %s", sol_show_source(plan));
        return sol_plan_empty(rewriter->context, plan->output);
    }
    if (sol_plan_is_join(plan, SOL_JOIN_ANTI) && matches_nothing(plan)) {
        sol_rule_fired(rewriter, "an anti join has nothing to exclude");
        return sol_plan_with_output(rewriter->context, sol_join_left(plan), plan->output);
    }
    return plan;
}

void sol_propagate_empty(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, propagate); }
