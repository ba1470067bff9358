/* Replaces an aggregate by a projection where its keys are already unique, so that each group is one row. */
#include "planner/cost/keys.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

/* The call's result for a group of one row, or NULL if that is no simple expression. */
static const SolExpr *result_of_one_row(SolContext *context, const SolAggregateCall *call) {
    static const char *const identities[] = {"sum", "avg", "min", "max", "first", "last"};
    if (sol_call_is(call, "count"))
        return sol_count_of_one_row(context, call);
    if (!sol_call_is_one_of(call, identities, SOL_COUNT_OF(identities)))
        return NULL;
    const SolExpr *argument = call->args.items[0];
    bool adds = sol_call_is(call, "sum") || sol_call_is(call, "avg");
    if (adds && !sol_type_is_numeric(argument->type))
        return NULL;
    const SolExpr *result = sol_expr_cast(context, argument, call->type);
    if (result->can_raise && !argument->can_raise)
        return NULL;
    /* A sum starts from 0.0, and so is never -0.0. */
    if (adds && sol_type_is_floating(argument->type))
        result = sol_expr_call(
            context, "+", SOL_EXPRS(context, result, sol_expr_constant(context, call->type, (SolValue){.f64 = 0})));
    return call->filter ? sol_expr_case(context, SOL_EXPRS(context, call->filter, result)) : result;
}

static SolPlan *remove_aggregate(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || !plan->aggregate.keys.count)
        return plan;
    SolExprList keys = plan->aggregate.keys;
    SOL_EACH (key, keys) {
        if (!sol_equal_means_identical((*key)->type))
            return plan;
    }
    if (!sol_plan_is_unique_on(rewriter->estimator, sol_plan_input(plan), sol_plain_columns(rewriter->arena, keys)))
        return plan;
    SolExprList exprs = sol_expr_list(rewriter->context, keys.items, keys.count);
    SOL_EACH (call, plan->aggregate.calls) {
        const SolExpr *result = result_of_one_row(rewriter->context, call);
        if (!result)
            return plan;
        SOL_PUSH(rewriter->arena, &exprs, result);
    }
    sol_rule_fired(rewriter, "the rows are already unique on [%s]", sol_show_exprs(rewriter, keys));
    return sol_plan_project(rewriter->context, sol_plan_input(plan), exprs, plan->output);
}

void sol_remove_aggregates(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, remove_aggregate); }
