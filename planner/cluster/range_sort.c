/* A sort in many tasks. A first job samples the keys and broadcasts them, and from that one sample every task that
 * sends rows works out the same ranges. */
#include "planner/cluster/passes.h"

#define SORTED_ROW_COST 100

enum { SAMPLES_PER_RANGE = 200, MOST_SAMPLES_FROM_A_TASK = 1000 };

static SolPlan *first_rows(SolContext *context, SolPlan *input, uint64_t count) {
    SolPlan *top = sol_plan_new(context, SOL_PLAN_SORT, input, NULL);
    top->output = input->output;
    top->sort.limit.count = count;
    SOL_EACH (column, input->output)
        SOL_PUSH(context->arena, &top->sort.keys, (SolSortKey){.expr = sol_expr_column(context, *column)});
    return top;
}

/* Each row draws a number, and the lowest win, so a task with more rows has more of the sample. */
static SolPlan *sample(const SolClusterPlanner *planner, SolPlan *rows, SolExprList keys) {
    SolContext *context = planner->context;
    SolExprList draw = SOL_EXPRS(context, sol_expr_call(context, "rand", (SolExprList){0}));
    SolExprList drawn = sol_exprs_concat(context->arena, draw, keys);
    uint64_t size = SAMPLES_PER_RANGE * planner->partitions;
    SolPlan *own = first_rows(context, sol_project_new(context, rows, drawn), SOL_MIN(size, MOST_SAMPLES_FROM_A_TASK));
    SolPlan *all = first_rows(context, sol_plan_exchange(context, own, SOL_EXCHANGE_BROADCAST), size);
    all->output = (SolColumnList){all->output.items + 1, keys.count, keys.count};
    return all;
}

void sol_sort_by_ranges(SolClusterPlanner *planner) {
    SolContext *context = planner->context;
    SolPlan *sort = planner->query;
    while (sort->kind == SOL_PLAN_PROJECT || sort->kind == SOL_PLAN_FILTER)
        sort = sol_plan_input(sort);
    if (sort->kind != SOL_PLAN_SORT || sol_limit_cuts(sort->sort.limit))
        return;
    SolPlan *exchange = sol_plan_input(sort);
    SolExprList keys = sol_plan_exprs(context->arena, sort);
    double saved = sol_time_saved(planner, exchange->estimated_rows * SORTED_ROW_COST);
    if (!sol_is_exchange(exchange, SOL_EXCHANGE_SINGLE) || !keys.count || sol_exprs_are_volatile(keys) ||
        saved <= SOL_STAGE_COST)
        return;
    SolPlan *keys_drawn = sample(planner, sol_plan_input(exchange), keys);
    SOL_PUSH(context->arena, &exchange->inputs, keys_drawn);
    exchange->exchange = (SolExchangePlan){.kind = SOL_EXCHANGE_RANGE, .keys = keys, .order = sort->sort.keys};
}
