/* Two ways to do without a stage: every task repeats its work, or one task does it all. */
#include "planner/cluster/passes.h"

#include <math.h>

/* How many stages run one after another to give the plan's rows, not counting the one that it is in. */
static size_t count_waits(SolPlanMap *of_shared, const SolPlan *plan) {
    sol_check_stack();
    if (sol_is_exchange(plan, SOL_EXCHANGE_REPEAT))
        return 0;
    if (plan->kind == SOL_PLAN_SHARED_READ)
        return *(const size_t *)sol_plan_map_get(of_shared, (uintptr_t)plan->read.shared->plan);
    size_t waits = 0;
    SOL_EACH (input, plan->inputs) {
        size_t below = count_waits(of_shared, *input);
        waits = SOL_MAX(waits, below);
    }
    return waits + (plan->kind == SOL_PLAN_EXCHANGE);
}

static bool pays_to_repeat(const SolClusterPlanner *planner, SolPlanMap *waits, SolPlan *broadcast) {
    double work = sol_whole_cost(planner, broadcast);
    double moving = broadcast->estimated_rows * SOL_MOVED_ROW_COST;
    /* Collecting the rows and sending them out again takes about as long as one more stage. */
    double waiting = SOL_STAGE_COST * (double)(count_waits(waits, broadcast) + 1);
    return sol_time_repeated(planner, work) <= sol_time_divided(planner, work) + moving + waiting;
}

static void repeat_inputs(const SolClusterPlanner *planner, SolPlanMap *waits, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        repeat_inputs(planner, waits, *input);
    if (sol_is_exchange(plan, SOL_EXCHANGE_BROADCAST) && pays_to_repeat(planner, waits, plan) &&
        sol_plan_is_settled(planner, plan))
        plan->exchange.kind = SOL_EXCHANGE_REPEAT;
}

void sol_repeat_small_inputs(SolClusterPlanner *planner) {
    SolPlanMap waits = {.arena = planner->context->arena};
    SolPlanSlotList roots = sol_cluster_roots(planner);
    for (size_t i = roots.count; i-- > 0;) {
        SolPlan *root = *roots.items[i];
        repeat_inputs(planner, &waits, root);
        size_t count = count_waits(&waits, root);
        sol_plan_map_put(&waits, (uintptr_t)root, sol_arena_copy(waits.arena, &count, sizeof count));
    }
}

/* The rows that the operators of a stage take in, and the shuffles that feed it. Infinite if it has other sources. */
static double survey_stage(const SolClusterPlanner *planner, SolPlan *plan, SolPlanList *shuffles) {
    sol_check_stack();
    if (sol_goes_to_every_task(plan))
        return 0;
    if (sol_is_exchange(plan, SOL_EXCHANGE_HASH)) {
        SOL_PUSH(planner->context->arena, shuffles, plan);
        return plan->estimated_rows;
    }
    if (!plan->inputs.count || plan->kind == SOL_PLAN_EXCHANGE || plan->kind == SOL_PLAN_UNION ||
        plan->kind == SOL_PLAN_PARTITIONED || plan->kind == SOL_PLAN_RECURSION)
        return INFINITY;
    double rows = 0;
    SOL_EACH (input, plan->inputs)
        rows += survey_stage(planner, *input, shuffles);
    if (sol_merges_states(plan) && sol_is_exchange(sol_plan_input(plan), SOL_EXCHANGE_HASH))
        return fmin(rows, plan->estimated_rows * (double)planner->partitions);
    bool compares_all_pairs = plan->kind == SOL_PLAN_JOIN && !plan->join.keys.count;
    return fmax(rows, compares_all_pairs ? sol_join_left(plan)->estimated_rows * sol_join_right(plan)->estimated_rows
                                         : plan->estimated_rows);
}

static bool gather_inputs(const SolClusterPlanner *planner, SolPlan *stage) {
    SolPlanList shuffles = {0};
    double rows = survey_stage(planner, stage, &shuffles);
    if (isinf(rows) || sol_time_saved(planner, rows * SOL_MOVED_ROW_COST) > SOL_STAGE_COST)
        return false;
    SOL_EACH (shuffle, shuffles)
        (*shuffle)->exchange = (SolExchangePlan){.kind = SOL_EXCHANGE_SINGLE};
    return true;
}

static void gather(const SolClusterPlanner *planner, SolPlan **slot) {
    sol_check_stack();
    if (sol_is_exchange(*slot, SOL_EXCHANGE_SINGLE) && gather_inputs(planner, sol_plan_input(*slot)))
        *slot = sol_plan_input(*slot);
    SOL_EACH (input, (*slot)->inputs)
        gather(planner, input);
}

void sol_gather_early(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots)
        gather(planner, *root);
}
