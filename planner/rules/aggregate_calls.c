/* Questions about the calls of an aggregate, and edits of them. */
#include "planner/rules/aggregate_calls.h"

bool sol_call_is(const SolAggregateCall *call, const char *name) { return !strcmp(sol_aggregate_name(call), name); }

bool sol_call_is_one_of(const SolAggregateCall *call, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (sol_call_is(call, names[i]))
            return true;
    }
    return false;
}

bool sol_call_is_extreme(const SolAggregateCall *call) { return sol_call_is(call, "min") || sol_call_is(call, "max"); }

const SolExpr *sol_count_of_one_row(SolContext *context, const SolAggregateCall *count) {
    SolExprList conditions = {0};
    if (count->filter)
        SOL_PUSH(context->arena, &conditions, count->filter);
    SOL_EACH (arg, count->args)
        SOL_PUSH(context->arena, &conditions, sol_expr_not(context, sol_expr_is_null(context, *arg)));
    const SolExpr *one = sol_expr_integer(context, count->type, 1);
    if (!conditions.count)
        return one;
    const SolExpr *zero = sol_expr_integer(context, count->type, 0);
    return sol_expr_case(context, SOL_EXPRS(context, sol_expr_and(context, conditions), one, zero));
}

SolAggregateCall sol_call_of(SolContext *context, const char *name, const SolExpr *argument, const SolExpr *filter) {
    SolAggregateRequest request = {.name = name, .args = SOL_EXPRS(context, argument), .filter = filter};
    return sol_aggregate_bind(context, &request);
}

SolAggregateCall sol_call_copy(SolContext *context, const SolAggregateCall *call) {
    SolAggregateCall copy = *call;
    copy.args = sol_expr_list(context, call->args.items, call->args.count);
    return copy;
}

const SolExpr *sol_add_call(SolContext *context, SolPlan *aggregate, SolAggregateCall call) {
    for (size_t i = 0; i < aggregate->aggregate.calls.count; i++) {
        if (sol_aggregate_equal(&aggregate->aggregate.calls.items[i], &call))
            return sol_expr_column(context, aggregate->output.items[aggregate->aggregate.keys.count + i]);
    }
    SolColumn column = sol_column_new(context, sol_aggregate_name(&call), call.type);
    SOL_PUSH(context->arena, &aggregate->aggregate.calls, call);
    SOL_PUSH(context->arena, &aggregate->output, column);
    return sol_expr_column(context, column);
}

SolPlan *sol_replace_calls(SolRewriter *rewriter, SolPlan *aggregate, const bool *chosen, SolCallReplacer *replace) {
    SolContext *context = rewriter->context;
    SolAggregateCallList calls = aggregate->aggregate.calls;
    SolColumnList output = aggregate->output;
    SolPlan *project = sol_plan_project(context, aggregate, sol_columns_as_exprs(context, output), output);
    aggregate->output = sol_aggregate_key_columns(aggregate);
    aggregate->aggregate.calls = (SolAggregateCallList){0};
    size_t key_count = aggregate->output.count;
    for (size_t i = 0; i < calls.count; i++) {
        if (!chosen[i]) {
            SOL_PUSH(context->arena, &aggregate->aggregate.calls, calls.items[i]);
            SOL_PUSH(context->arena, &aggregate->output, output.items[key_count + i]);
        }
    }
    for (size_t i = 0; i < calls.count; i++) {
        if (chosen[i])
            project->project.items[key_count + i] = replace(rewriter, aggregate, &calls.items[i]);
    }
    return project;
}
