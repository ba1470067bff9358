/* Drops the conjuncts that the bounds of their columns prove true, and marks those that they prove false.
 * A scan does the same for its own filters, a block of rows at a time. */
#include "planner/rules/rules.h"

static SolPlan *judge_filter(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_FILTER)
        return plan;
    SolExprList undecided = {0};
    SOL_EACH (conjunct, plan->filter) {
        SolVerdict verdict = SOL_SOME_ROWS;
        if (!(*conjunct)->is_volatile) {
            SolKnownBounds known = sol_known_bounds(rewriter->estimator, plan, *conjunct);
            verdict = sol_expr_verdict(rewriter->context, rewriter->arena, *conjunct, &known);
        }
        if (verdict == SOL_SOME_ROWS) {
            SOL_PUSH(rewriter->arena, &undecided, *conjunct);
            continue;
        }
        sol_rule_fired(rewriter, "%s is %s true", sol_show_expr(rewriter, *conjunct),
                       verdict == SOL_ALL_ROWS ? "always" : "never");
        if (verdict == SOL_NO_ROWS)
            return sol_plan_empty(rewriter->context, plan->output);
    }
    plan->filter = undecided;
    return undecided.count ? plan : sol_plan_with_output(rewriter->context, sol_plan_input(plan), plan->output);
}

void sol_value_ranges(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, judge_filter); }
