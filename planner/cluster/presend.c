/* Work that each task does before it sends its rows. */
#include "planner/cluster/passes.h"

static void split_aggregate(SolContext *context, SolPlan *final, SolPlan *exchange) {
    SolAggregatePlan *aggregate = &final->aggregate;
    size_t key_count = aggregate->keys.count;
    SolPlan *partial = sol_plan_aggregate(context, sol_plan_input(exchange), aggregate->keys, aggregate->calls);
    partial->aggregate.phase = SOL_AGGREGATE_PARTIAL;
    partial->aggregate.key_statistics = aggregate->key_statistics;
    partial->estimated_rows = exchange->estimated_rows = final->estimated_rows;
    aggregate->phase = SOL_AGGREGATE_FINAL;
    aggregate->keys = sol_columns_as_exprs(context, sol_aggregate_key_columns(partial));
    aggregate->calls.items =
        sol_arena_copy(context->arena, aggregate->calls.items, aggregate->calls.count * sizeof(SolAggregateCall));
    for (size_t i = 0; i < aggregate->calls.count; i++) {
        SolColumn *state = &partial->output.items[key_count + i];
        state->type = sol_type(SOL_BINARY);
        aggregate->calls.items[i].args = SOL_EXPRS(context, sol_expr_column(context, *state));
        aggregate->calls.items[i].filter = NULL;
    }
    exchange->inputs.items[0] = partial;
    exchange->output = partial->output;
    exchange->exchange.keys = aggregate->keys;
}

static void cut_early(SolContext *context, const SolPlan *plan, SolPlan *exchange) {
    SolPlan *early = sol_plan_new(context, plan->kind, sol_plan_input(exchange), NULL);
    early->output = exchange->output;
    if (plan->kind == SOL_PLAN_SORT)
        early->sort = (SolSortPlan){plan->sort.keys, {sol_limit_end(&plan->sort.limit), 0}};
    else
        early->limit = (SolLimit){sol_limit_end(&plan->limit), 0};
    exchange->inputs.items[0] = early;
}

static void reduce_below_exchanges(SolContext *context, SolPlan *plan) {
    sol_check_stack();
    if (sol_is_exchange(plan, SOL_EXCHANGE_REPEAT))
        return;
    SOL_EACH (input, plan->inputs)
        reduce_below_exchanges(context, *input);
    SolPlan *exchange = plan->inputs.count == 1 ? sol_plan_input(plan) : NULL;
    if (!exchange || exchange->kind != SOL_PLAN_EXCHANGE)
        return;
    if (sol_merges_states(plan))
        split_aggregate(context, plan, exchange);
    else if (plan->kind == SOL_PLAN_LIMIT ? plan->limit.count != SOL_NO_LIMIT
                                          : plan->kind == SOL_PLAN_SORT && plan->sort.limit.count != SOL_NO_LIMIT)
        cut_early(context, plan, exchange);
}

void sol_reduce_below_exchanges(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots)
        reduce_below_exchanges(planner->context, **root);
}
