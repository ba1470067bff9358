/* Chooses how to unnest a subquery, and handles those that give a single row. */
#include "planner/bind/correlation.h"

/* What stands for each of a node's columns. */
typedef struct Substitution {
    SolColumnList columns;
    SolExprList values;
} Substitution;

static SolCorrelation correlation_of(SolContext *context, const SolPlan *outer, SolPlan *inner) {
    return (SolCorrelation){context, sol_columns_among(context, sol_free_columns(context, inner), outer->output)};
}

bool sol_is_correlated(const SolCorrelation *correlation, SolPlan *plan) {
    SolContext *context = correlation->context;
    return sol_columns_among(context, sol_free_columns(context, plan), correlation->outer_columns).count > 0;
}

const SolExpr *sol_or_empty_result(SolContext *context, const SolAggregateCall *call, SolColumn column) {
    const SolExpr *value = sol_expr_column(context, column);
    SolValue empty = sol_aggregate_empty_result(context, call);
    if (empty.is_null)
        return value;
    return sol_expr_call(context, "coalesce", SOL_EXPRS(context, value, sol_expr_constant(context, call->type, empty)));
}

SolPlan *sol_limit_each(SolContext *context, SolPlan *input, SolLimit limit, SolExprList keys) {
    bool is_sorted = input->kind == SOL_PLAN_SORT;
    SolPlan *numbered = sol_number_rows(context, is_sorted ? input->inputs.items[0] : input, keys,
                                        is_sorted ? input->sort.keys : (SolSortKeyList){0});
    const SolExpr *number = sol_expr_column(context, numbered->output.items[numbered->output.count - 1]);
    uint64_t first = SOL_MIN(limit.offset, INT32_MAX);
    uint64_t last = SOL_MIN(first + SOL_MIN(limit.count, INT32_MAX), INT32_MAX);
    SolExprList bounds = SOL_EXPRS(
        context, sol_expr_compare(context, SOL_LE, number, sol_expr_integer(context, number->type, (int64_t)last)));
    if (first)
        SOL_PUSH(context->arena, &bounds,
                 sol_expr_compare(context, SOL_GT, number, sol_expr_integer(context, number->type, (int64_t)first)));
    return sol_plan_filter(context, numbered, bounds);
}

SolUnnested sol_unnest(SolContext *context, SolPlan *outer, SolPlan *inner) {
    SolCorrelation correlation = correlation_of(context, outer, inner);
    if (!sol_can_pull_up(&correlation, inner, false))
        return sol_unnest_by_domain(&correlation, outer, inner);
    SolUnnested join = {.outer = outer};
    join.inner = sol_pull_up(&correlation, inner, &join.conditions);
    return join;
}

static bool keeps_single_row(const SolPlan *node) {
    return node->kind == SOL_PLAN_PROJECT || node->kind == SOL_PLAN_FILTER || node->kind == SOL_PLAN_SORT ||
           (node->kind == SOL_PLAN_LIMIT && node->limit.count && !node->limit.offset);
}

static bool makes_single_row(const SolPlan *node) {
    return (node->kind == SOL_PLAN_AGGREGATE && !node->aggregate.keys.count) ||
           (node->kind == SOL_PLAN_VALUES && node->values.count == 1);
}

/* Groups by the correlation and joins from the left, since a group may be missing. */
static SolPlan *join_aggregate(SolContext *context, SolPlan *outer, SolPlan *aggregate, Substitution *results) {
    SolAggregateCallList calls = aggregate->aggregate.calls;
    SolCorrelation correlation = correlation_of(context, outer, aggregate);
    if (!correlation.outer_columns.count) {
        results->values = sol_columns_as_exprs(context, results->columns);
        return sol_plan_join(context, SOL_JOIN_INNER, outer, aggregate, (SolExprList){0});
    }
    aggregate->output = sol_fresh_columns(context, aggregate->output);
    for (size_t i = 0; i < calls.count; i++)
        SOL_PUSH(context->arena, &results->values,
                 sol_or_empty_result(context, &calls.items[i], aggregate->output.items[i]));
    SolUnnested join = {.outer = outer};
    SolColumnList read_by_calls = sol_node_free_columns(context, aggregate);
    if (!sol_columns_among(context, read_by_calls, correlation.outer_columns).count &&
        sol_can_pull_up(&correlation, aggregate->inputs.items[0], true))
        join.inner = sol_pull_up(&correlation, aggregate, &join.conditions);
    else
        join = sol_unnest_by_domain(&correlation, outer, aggregate);
    return sol_plan_join(context, SOL_JOIN_LEFT, join.outer, join.inner, join.conditions);
}

/* What each of the node's columns is, in terms of the row's plan. */
static Substitution inline_node(SolContext *context, SolPlan *node, SolSingleRow *row) {
    Substitution results = {.columns = node->output};
    if (node->kind == SOL_PLAN_VALUES) {
        results.values = node->values.items[0];
    } else if (node->kind == SOL_PLAN_AGGREGATE) {
        row->plan = join_aggregate(context, row->plan, node, &results);
    } else {
        Substitution below = inline_node(context, node->inputs.items[0], row);
        sol_plan_substitute(context, node, below.columns, below.values);
        if (node->kind == SOL_PLAN_FILTER)
            SOL_EACH (conjunct, node->filter)
                SOL_PUSH(context->arena, &row->conditions, *conjunct);
        if (node->kind != SOL_PLAN_PROJECT)
            return below;
        results.values = node->project;
    }
    return results;
}

bool sol_join_single_row(SolContext *context, SolPlan *outer, SolPlan *inner, SolSingleRow *row) {
    const SolPlan *source = inner;
    bool is_filtered = false;
    for (; keeps_single_row(source); source = source->inputs.items[0])
        is_filtered |= source->kind == SOL_PLAN_FILTER;
    if (!makes_single_row(source))
        return false;
    *row = (SolSingleRow){.plan = outer};
    if (source->kind == SOL_PLAN_AGGREGATE && !correlation_of(context, outer, inner).outer_columns.count) {
        row->values = sol_columns_as_exprs(context, inner->output);
        row->plan = sol_plan_join(context, SOL_JOIN_INNER, outer, inner, (SolExprList){0});
        return !is_filtered;
    }
    bool has_no_from = inner->kind == SOL_PLAN_PROJECT && inner->inputs.items[0] == source && !source->output.count;
    if (!has_no_from && sol_plan_is_volatile(inner))
        return false;
    SolColumnList output = inner->output;
    Substitution results = inline_node(context, inner, row);
    SOL_EACH (column, output)
        SOL_PUSH(context->arena, &row->values,
                 sol_expr_substitute(context, sol_expr_column(context, *column), results.columns, results.values));
    return true;
}
