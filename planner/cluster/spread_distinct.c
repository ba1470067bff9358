/* An aggregate without keys has all its rows in one task, and a DISTINCT call has no state that tasks could merge.
 * So each set of DISTINCT arguments becomes the keys of an aggregate, and the branches' single rows are joined. */
#include "planner/cluster/passes.h"
#include "planner/rules/partial_aggregates.h"

static bool can_spread(SolArena *arena, const SolPlan *plan) {
    static const char *const unordered[] = {"count", "sum", "avg", "min", "max"};
    if (plan->kind != SOL_PLAN_AGGREGATE || plan->aggregate.keys.count || sol_merges_states(plan))
        return false;
    SOL_EACH (call, plan->aggregate.calls)
        if (call->distinct && !sol_call_is_one_of(call, unordered, SOL_COUNT_OF(unordered)))
            return false;
    return !sol_exprs_are_volatile(sol_plan_exprs(arena, plan));
}

static bool share_a_branch(const SolAggregateCall *a, const SolAggregateCall *b) {
    if (!a->distinct || !b->distinct)
        return a->distinct == b->distinct;
    bool same = a->args.count == b->args.count &&
                (a->filter && b->filter ? sol_expr_equal(a->filter, b->filter) : a->filter == b->filter);
    for (size_t i = 0; same && i < a->args.count; i++)
        same = sol_expr_equal(a->args.items[i], b->args.items[i]);
    return same;
}

/* Makes an aggregate whose calls are all DISTINCT, with the same arguments and filter, group by those arguments. */
static void group_first(SolContext *context, SolPlan *branch) {
    const SolAggregateCall *first = branch->aggregate.calls.items;
    SolExprList filter = first->filter ? SOL_EXPRS(context, first->filter) : (SolExprList){0};
    SolPlan *rows = sol_plan_filter(context, sol_plan_input(branch), filter);
    SolPlan *values = sol_plan_aggregate(context, rows, first->args, (SolAggregateCallList){0});
    branch->inputs.items[0] = values;
    SOL_EACH (call, branch->aggregate.calls) {
        call->distinct = false;
        call->filter = NULL;
        call->args = sol_columns_as_exprs(context, values->output);
    }
}

/* Computes the calls that go with call `first`, under their own column ids, and marks them as `taken`. */
static SolPlan *branch_of(SolContext *context, const SolPlan *plan, SolShared *input, size_t first, bool *taken) {
    const SolAggregateCall *calls = plan->aggregate.calls.items;
    SolPlan *reader = sol_plan_shared_read(context, input);
    SolPlan *branch = sol_plan_new(context, SOL_PLAN_AGGREGATE, reader, NULL);
    for (size_t i = first; i < plan->aggregate.calls.count; i++) {
        if (share_a_branch(&calls[first], &calls[i])) {
            taken[i] = true;
            SOL_PUSH(context->arena, &branch->aggregate.calls, calls[i]);
            SOL_PUSH(context->arena, &branch->output, plan->output.items[i]);
        }
    }
    sol_plan_substitute(context, branch, input->plan->output, sol_columns_as_exprs(context, reader->output));
    if (calls[first].distinct)
        group_first(context, branch);
    return branch;
}

static SolPlan *spread(SolContext *context, const SolPlan *plan) {
    SolShared *input = sol_share(context, "rows", sol_plan_input(plan));
    bool *taken = SOL_NEW_ARRAY(context->arena, bool, plan->aggregate.calls.count);
    SolPlan *joined = branch_of(context, plan, input, 0, taken);
    for (size_t i = 1; i < plan->aggregate.calls.count; i++) {
        if (!taken[i])
            joined = sol_plan_join(context, SOL_JOIN_INNER, joined, branch_of(context, plan, input, i, taken),
                                   (SolExprList){0});
    }
    joined->output = plan->output;
    return joined;
}

static void spread_aggregates(const SolClusterPlanner *planner, SolPlan **slot) {
    sol_check_stack();
    if ((*slot)->kind == SOL_PLAN_RECURSION)
        return;
    SOL_EACH (input, (*slot)->inputs)
        spread_aggregates(planner, input);
    if (!can_spread(planner->context->arena, *slot))
        return;
    double rows = sol_estimate_rows(planner->estimator, sol_plan_input(*slot));
    if (sol_time_saved(planner, rows * SOL_MOVED_ROW_COST) > SOL_STAGE_COST)
        sol_replace_plan(slot, spread(planner->context, *slot));
}

void sol_spread_distinct(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots)
        spread_aggregates(planner, *root);
}
