/* Joins whose probe side may have a key too common for one task. A first job broadcasts the first keys that each task
 * reads. Probe rows with a key that is heavy there stay spread over the tasks, and its build rows go to all of them. */
#include "planner/cluster/passes.h"

/* The job is an insurance, so what it could save must be this many times what it costs. */
#define LEAST_RETURN 20

enum { SAMPLES_FROM_A_TASK = 200 };

/* Whether the stage's first rows come without a shuffle, or a wait for all the others. */
static bool streams(const SolPlan *plan) {
    sol_check_stack();
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
    case SOL_PLAN_RANGE: return true;
    case SOL_PLAN_FILTER:
    case SOL_PLAN_PROJECT:
    case SOL_PLAN_GENERATE:
    case SOL_PLAN_JOIN: return streams(sol_plan_input(plan));
    default: return false;
    }
}

/* A semi or anti join could get far more copies of build rows than it has work to divide. */
static bool is_worth_sampling(const SolClusterPlanner *planner, const SolPlan *join) {
    if (!sol_plan_is_join(join, SOL_JOIN_INNER) && !sol_plan_is_join(join, SOL_JOIN_LEFT))
        return false;
    const SolPlan *probe = sol_join_left(join);
    double at_stake = sol_time_saved(planner, probe->estimated_rows * SOL_MOVED_ROW_COST);
    return sol_is_exchange(probe, SOL_EXCHANGE_HASH) && sol_is_exchange(sol_join_right(join), SOL_EXCHANGE_HASH) &&
           streams(sol_plan_input(probe)) && at_stake >= LEAST_RETURN * SOL_STAGE_COST;
}

/* NULL is often the heaviest key of both sides, and its build rows would be copied for nothing. */
static void drop_null_build_keys(SolContext *context, const SolPlan *join) {
    SolExprList conjuncts = {0};
    SOL_EACH (key, join->join.keys)
        if (key->equality == SOL_KEY_EQUAL)
            SOL_PUSH(context->arena, &conjuncts, sol_expr_not(context, sol_expr_is_null(context, key->right)));
    SolPlan **rows = &sol_join_right(join)->inputs.items[0];
    *rows = sol_plan_filter(context, *rows, conjuncts);
}

static void sample_probe_keys(SolContext *context, const SolPlan *join) {
    SolPlan *probe = sol_join_left(join);
    SolPlan *build = sol_join_right(join);
    SolPlan *keys = sol_project_new(context, sol_plan_input(probe), probe->exchange.keys);
    SolPlan *first = sol_plan_new(context, SOL_PLAN_LIMIT, keys, NULL);
    first->output = keys->output;
    first->limit.count = SAMPLES_FROM_A_TASK;
    SolPlan *sample = sol_plan_exchange(context, first, SOL_EXCHANGE_BROADCAST);
    drop_null_build_keys(context, join);
    probe->exchange.kind = SOL_EXCHANGE_SKEWED_PROBE;
    build->exchange.kind = SOL_EXCHANGE_SKEWED_BUILD;
    SOL_PUSH(context->arena, &probe->inputs, sample);
    SOL_PUSH(context->arena, &build->inputs, sample);
}

static bool needs_equal_keys_together(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_AGGREGATE: return plan->aggregate.phase != SOL_AGGREGATE_PARTIAL;
    case SOL_PLAN_WINDOW: return true;
    case SOL_PLAN_JOIN: return !sol_goes_to_every_task(sol_join_right(plan));
    default: return false;
    }
}

/* A join's build side may have become a shared subplan after the join came to rely on where its rows lie. */
static void split_joins(const SolClusterPlanner *planner, SolPlanMap *relied_on, SolPlan *plan, bool is_relied_on) {
    sol_check_stack();
    if (sol_is_exchange(plan, SOL_EXCHANGE_REPEAT))
        return;
    if (plan->kind == SOL_PLAN_SHARED_READ && is_relied_on)
        sol_plan_map_put(relied_on, (uintptr_t)plan->read.shared->plan, plan);
    bool below = plan->kind != SOL_PLAN_EXCHANGE && (is_relied_on || needs_equal_keys_together(plan));
    SOL_EACH (input, plan->inputs)
        split_joins(planner, relied_on, *input, below);
    if (!is_relied_on && is_worth_sampling(planner, plan))
        sample_probe_keys(planner->context, plan);
}

void sol_split_heavy_keys(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SolPlanMap relied_on = {.arena = planner->context->arena};
    SOL_EACH (root, roots)
        split_joins(planner, &relied_on, **root, sol_plan_map_get(&relied_on, (uintptr_t) * *root));
}
