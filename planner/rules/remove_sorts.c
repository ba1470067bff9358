/* Removes the sorts whose order is lost further up, in a join, another sort, or an aggregate that ignores order. */
#include "core/error.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

static bool ignores_order(const SolAggregatePlan *aggregate) {
    static const char *const names[] = {"count", "sum", "avg", "min", "max"};
    SOL_EACH (call, aggregate->calls) {
        if (!sol_call_is_one_of(call, names, SOL_COUNT_OF(names)))
            return false;
    }
    return true;
}

static bool input_order_matters(SolRewriter *rewriter, const SolPlan *plan, bool own_order_matters) {
    bool matters = true;
    switch (plan->kind) {
    case SOL_PLAN_JOIN:
    case SOL_PLAN_SORT: matters = false; break;
    case SOL_PLAN_AGGREGATE: matters = !ignores_order(&plan->aggregate); break;
    case SOL_PLAN_FILTER:
    case SOL_PLAN_PROJECT:
    case SOL_PLAN_EXPAND:
    case SOL_PLAN_UNION: matters = own_order_matters; break;
    default: break;
    }
    return matters || sol_exprs_are_volatile(sol_plan_exprs(rewriter->arena, plan));
}

static SolPlan *remove_sorts(SolRewriter *rewriter, SolPlan *plan, bool order_matters) {
    sol_check_stack();
    bool below = plan->inputs.count && input_order_matters(rewriter, plan, order_matters);
    SOL_EACH (input, plan->inputs)
        sol_replace_plan(input, remove_sorts(rewriter, *input, below));
    if (plan->kind != SOL_PLAN_SORT || order_matters || sol_limit_cuts(plan->sort.limit))
        return plan;
    sol_rule_fired(rewriter, "nothing needs the order of %s", sol_show_source(plan));
    return sol_plan_with_output(rewriter->context, sol_plan_input(plan), plan->output);
}

static SolPlan *remove_from_root(SolRewriter *rewriter, SolPlan *root) { return remove_sorts(rewriter, root, true); }

void sol_remove_sorts(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, remove_from_root); }
