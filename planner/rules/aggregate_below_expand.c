/* Computes grouping sets from one aggregate by all of their columns, so that groups are repeated and not rows. */
#include "planner/rules/partial_aggregates.h"
#include "planner/rules/rules.h"

#define MAX_GROUP_SHARE 0.5

/* The calls in terms of the EXPAND's input. Returns false if one differs between grouping sets or cannot be split. */
static bool lower_calls(SolRewriter *rewriter, const SolPlan *plan, SolAggregateCallList *calls) {
    const SolPlan *expand = sol_plan_input(plan);
    SolColumnList columns = {0};
    SolExprList values = {0};
    for (size_t i = 0; i < expand->output.count; i++) {
        const SolExpr *value = sol_expand_common_value(expand, i);
        if (value) {
            SOL_PUSH(rewriter->arena, &columns, expand->output.items[i]);
            SOL_PUSH(rewriter->arena, &values, value);
        }
    }
    SOL_EACH (call, plan->aggregate.calls) {
        if (call->filter || sol_call_split_obstacle(rewriter, plan, call))
            return false;
        SolAggregateCall lower = *call;
        lower.args = (SolExprList){0};
        SOL_EACH (arg, call->args) {
            if (!sol_expr_reads_only(*arg, &columns))
                return false;
            SOL_PUSH(rewriter->arena, &lower.args, sol_expr_substitute(rewriter->context, *arg, columns, values));
        }
        SOL_PUSH(rewriter->arena, calls, lower);
    }
    return true;
}

/* The expressions that the EXPAND gives as `columns`, apart from constants. */
static SolExprList grouped_values(SolArena *arena, const SolPlan *expand, SolColumnList columns) {
    SolExprList values = {0};
    SOL_EACH (column, columns) {
        long position = sol_column_find(&expand->output, column->id);
        SOL_EACH (projection, expand->expand) {
            const SolExpr *value = projection->items[position];
            if (value->kind != SOL_EXPR_CONSTANT && sol_exprs_find(&values, value) < 0)
                SOL_PUSH(arena, &values, value);
        }
    }
    return values;
}

/* An EXPAND over `lower` that gives `columns` as `expand` did, and then the partial results. */
static SolPlan *expand_groups(SolContext *context, const SolPlan *expand, SolColumnList columns, SolPlan *lower) {
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_EXPAND, lower, NULL);
    SolExprList groups = sol_columns_as_exprs(context, lower->output);
    const SolExprList *keys = &lower->aggregate.keys;
    plan->output = sol_columns_copy(context->arena, columns);
    for (size_t i = keys->count; i < lower->output.count; i++)
        SOL_PUSH(context->arena, &plan->output,
                 sol_column_new(context, lower->output.items[i].name, groups.items[i]->type));
    SOL_EACH (projection, expand->expand) {
        SolExprList row = {0};
        SOL_EACH (column, columns) {
            const SolExpr *value = projection->items[sol_column_find(&expand->output, column->id)];
            SOL_PUSH(context->arena, &row,
                     value->kind == SOL_EXPR_CONSTANT ? value : groups.items[sol_exprs_find(keys, value)]);
        }
        for (size_t i = keys->count; i < groups.count; i++)
            SOL_PUSH(context->arena, &row, groups.items[i]);
        SOL_PUSH(context->arena, &plan->expand, row);
    }
    return plan;
}

static SolPlan *aggregate_early(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || sol_plan_input(plan)->kind != SOL_PLAN_EXPAND)
        return plan;
    SolPlan *expand = sol_plan_input(plan);
    SolPlan *rows = sol_plan_input(expand);
    SolColumnList columns = {0};
    sol_exprs_collect_columns(rewriter->arena, plan->aggregate.keys, &columns);
    SolExprList keys = grouped_values(rewriter->arena, expand, columns);
    SolAggregateCallList calls = {0};
    if (!keys.count || sol_exprs_are_volatile(keys) || !lower_calls(rewriter, plan, &calls))
        return plan;
    /* Each further grouping set makes the one extra aggregate matter less. */
    double worthwhile = MAX_GROUP_SHARE * (double)(expand->expand.count - 1);
    if (sol_estimate_groups(rewriter->estimator, rows, keys) >
        worthwhile * sol_estimate_rows(rewriter->estimator, rows))
        return plan;
    sol_rule_fired(rewriter, "the grouping sets are computed from the groups by [%s]", sol_show_exprs(rewriter, keys));
    SolPlan *groups =
        expand_groups(rewriter->context, expand, columns, sol_partial_aggregate(rewriter, rows, keys, calls));
    plan->inputs.items[0] = groups;
    return sol_combine_partials(rewriter, plan, groups->output.items + columns.count, false);
}

void sol_aggregate_below_expand(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, aggregate_early); }
