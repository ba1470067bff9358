/* Computes DISTINCT aggregates of one argument as an aggregate by that argument and then a plain one. Both steps
 * then use every thread and the fast tables, however few the groups are. */
#include "planner/rules/partial_aggregates.h"
#include "planner/rules/rules.h"

static bool is_distinct(const SolAggregateCall *call) { return call->distinct && !sol_call_is_extreme(call); }

/* The argument of all the DISTINCT calls, or NULL if there is not just one, or another call cannot be split. */
static const SolExpr *distinct_argument(SolRewriter *rewriter, const SolPlan *plan) {
    static const char *const unordered[] = {"count", "sum", "avg"};
    const SolExpr *argument = NULL;
    SOL_EACH (call, plan->aggregate.calls) {
        if (!is_distinct(call))
            continue;
        if (call->filter || call->args.count != 1 || !sol_call_is_one_of(call, unordered, SOL_COUNT_OF(unordered)) ||
            call->args.items[0]->is_volatile || (argument && !sol_expr_equal(argument, call->args.items[0])))
            return NULL;
        argument = call->args.items[0];
    }
    SOL_EACH (call, plan->aggregate.calls) {
        if (!argument || (!is_distinct(call) && sol_call_split_obstacle(rewriter, plan, call)))
            return NULL;
    }
    return argument;
}

static SolPlan *split(SolRewriter *rewriter, SolPlan *plan) {
    const SolExpr *argument = plan->kind == SOL_PLAN_AGGREGATE ? distinct_argument(rewriter, plan) : NULL;
    if (!argument)
        return plan;
    SolPlan *with_sums = sol_rewrite_without_averages(rewriter, plan, split);
    if (with_sums)
        return with_sums;
    SolContext *context = rewriter->context;
    SolAggregatePlan *aggregate = &plan->aggregate;
    SolAggregateCallList plain = {0};
    SOL_EACH (call, aggregate->calls) {
        if (!is_distinct(call))
            SOL_PUSH(rewriter->arena, &plain, *call);
    }
    SolExprList keys = sol_exprs_concat(rewriter->arena, aggregate->keys, SOL_EXPRS(context, argument));
    SolPlan *lower = sol_partial_aggregate(rewriter, sol_plan_input(plan), keys, plain);
    SolExprList grouped = sol_columns_as_exprs(context, lower->output);
    SolColumn *partials = SOL_NEW_ARRAY(rewriter->arena, SolColumn, aggregate->calls.count);
    for (size_t i = 0, next = keys.count; i < aggregate->calls.count; i++) {
        SolAggregateCall *call = &aggregate->calls.items[i];
        if (is_distinct(call)) {
            call->distinct = false;
            call->args = SOL_EXPRS(context, grouped.items[keys.count - 1]);
        } else {
            partials[i] = lower->output.items[next++];
        }
    }
    aggregate->keys = sol_expr_list(context, grouped.items, keys.count - 1);
    plan->inputs.items[0] = lower;
    sol_rule_fired(rewriter, "groups by %s first", sol_show_expr(rewriter, argument));
    return sol_combine_partials(rewriter, plan, partials, false);
}

void sol_split_distinct(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, split); }
