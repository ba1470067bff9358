/* A part of `adaptive`: runs the one-row inputs of joins first, as Spark does its scalar subqueries. Their values
 * become constants, by which the other side can prune files and estimate its rows. */
#include "planner/cost/cost.h"
#include "planner/cost/keys.h"
#include "planner/rules/rules.h"

/* Below this, the other side is done before another execution has started. */
#define MIN_OTHER_COST 1e4

static bool should_run(SolRewriter *rewriter, const SolPlan *scalar, const SolPlan *other) {
    return sol_plan_has_one_row(scalar) && scalar->output.count && !sol_plan_is_constant_row(scalar) &&
           !sol_plan_has_node(scalar, sol_plan_is_shared_read) &&
           sol_plan_cost(rewriter->estimator, other) >= MIN_OTHER_COST;
}

static SolPlan *run_scalars(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind == SOL_PLAN_RECURSION)
        return plan;
    SolContext *context = rewriter->context;
    for (size_t side = 2; sol_plan_is_join(plan, SOL_JOIN_INNER) && side-- > 0;) {
        SolPlan **scalar = &plan->inputs.items[side];
        SolTable *row =
            should_run(rewriter, *scalar, plan->inputs.items[!side]) ? sol_run_while_planning(rewriter, *scalar) : NULL;
        if (row) {
            *scalar = sol_plan_project(context, sol_plan_one_row(context), sol_only_row_of_run(context, row),
                                       (*scalar)->output);
            sol_rule_fired(rewriter, "the subquery over %s gave %s", row->name,
                           sol_show_exprs(rewriter, (*scalar)->project));
        }
    }
    sol_rewrite_inputs(rewriter, plan, run_scalars);
    return plan;
}

void sol_run_scalar_subqueries(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_roots(rewriter, run_scalars);
}
