/* Key filters across stages. In one process a join's filter reaches the scans below it, but a shuffle stops it. So
 * the build side's keys are broadcast to the earlier stage, for a semi join there, whose own filter does the rest. */
#include "planner/cluster/passes.h"
#include "planner/rules/rewriter.h"

#include <math.h>

#define MAX_MATCH_SHARE 0.5

/* The join's keys on their way down its probe side. */
typedef struct Descent {
    SolPlan **slot;
    SolExprList keys;     /* columns of the plan in the slot */
    SolPlanList passed;   /* the nodes above it */
    double shuffled_rows; /* by those */
} Descent;

static bool are_columns(SolExprList keys) {
    SOL_EACH (key, keys)
        if ((*key)->kind != SOL_EXPR_COLUMN || !sol_equal_means_identical((*key)->type))
            return false;
    return true;
}

/* The keys in terms of `sources`, which make the node's first columns. None if they are not plain columns there. */
static SolExprList keys_below(SolArena *arena, const SolPlan *plan, SolExprList sources, SolExprList keys) {
    SolExprList below = {0};
    SOL_EACH (key, keys) {
        size_t position = (size_t)sol_column_find(&plan->output, (*key)->column.id);
        if (position >= sources.count)
            return (SolExprList){0};
        SOL_PUSH(arena, &below, sources.items[position]);
    }
    return are_columns(below) ? below : (SolExprList){0};
}

/* Steps to the input whose rows with other keys could only give rows with other keys, if there is one. */
static bool descend(SolArena *arena, Descent *descent) {
    SolPlan *plan = *descent->slot;
    SolExprList keys = descent->keys;
    size_t side = 0;
    switch (plan->kind) {
    case SOL_PLAN_FILTER: break;
    case SOL_PLAN_PROJECT: keys = keys_below(arena, plan, plan->project, keys); break;
    case SOL_PLAN_AGGREGATE: keys = keys_below(arena, plan, plan->aggregate.keys, keys); break;
    case SOL_PLAN_EXCHANGE:
        if (plan->exchange.kind == SOL_EXCHANGE_BROADCAST)
            return false;
        descent->shuffled_rows += plan->estimated_rows;
        break;
    case SOL_PLAN_JOIN:
        side = !sol_exprs_read_only(keys, &sol_join_left(plan)->output);
        if (sol_join_pads(plan->join.kind, side) || !sol_exprs_read_only(keys, &plan->inputs.items[side]->output) ||
            sol_is_exchange(plan->inputs.items[side], SOL_EXCHANGE_BROADCAST))
            return false;
        break;
    default: return false;
    }
    if (!keys.count || sol_exprs_are_volatile(sol_plan_exprs(arena, plan)))
        return false;
    SOL_PUSH(arena, &descent->passed, plan);
    descent->slot = &plan->inputs.items[side];
    descent->keys = keys;
    return true;
}

static SolPlan *semi_join(SolContext *context, const Descent *descent, SolShared *build, SolExprList build_keys) {
    SolPlan *reader = sol_plan_shared_read(context, build);
    reader->estimated_rows = build->plan->estimated_rows;
    SolPlan *keys = sol_project_new(context, reader, build_keys);
    sol_plan_substitute(context, keys, build->plan->output, sol_columns_as_exprs(context, reader->output));
    SolPlan *semi = sol_plan_join(context, SOL_JOIN_SEMI, *descent->slot, keys, (SolExprList){0});
    semi->join.method = SOL_JOIN_HASH;
    for (size_t i = 0; i < build_keys.count; i++) {
        SolJoinKey key = {descent->keys.items[i], sol_expr_column(context, keys->output.items[i]), SOL_KEY_EQUAL};
        SOL_PUSH(context->arena, &semi->join.keys, key);
    }
    return semi;
}

static bool pays(const SolClusterPlanner *planner, const SolPlan *semi, double shuffled_rows) {
    SolPlan *keys = sol_join_right(semi);
    double share = sol_estimate_match_share(planner->estimator, semi, 0);
    double saved = sol_time_divided(planner, shuffled_rows * (1 - share) * SOL_MOVED_ROW_COST);
    double sending = SOL_STAGE_COST + keys->estimated_rows * SOL_MOVED_ROW_COST;
    return share <= MAX_MATCH_SHARE && sol_join_broadcasts(planner->context, semi) &&
           saved > fmin(sending, sol_time_repeated(planner, sol_whole_cost(planner, keys)));
}

static void filter_probe_side(const SolClusterPlanner *planner, SolPlan *join) {
    SolContext *context = planner->context;
    Descent descent = {.slot = &join->inputs.items[0]};
    SolExprList build_keys = {0};
    SOL_EACH (key, join->join.keys) {
        if (key->equality == SOL_KEY_EQUAL && are_columns(SOL_EXPRS(context, key->left)) &&
            sol_expr_is_harmless(key->right)) {
            SOL_PUSH(context->arena, &descent.keys, key->left);
            SOL_PUSH(context->arena, &build_keys, key->right);
        }
    }
    while (build_keys.count && descend(context->arena, &descent))
        continue;
    SolPlan *right = sol_join_right(join);
    SolPlan **build = right->kind == SOL_PLAN_EXCHANGE ? &right->inputs.items[0] : &join->inputs.items[1];
    if (descent.shuffled_rows == 0 || !sol_plan_is_settled(planner, *build))
        return;
    SolShared *shared = sol_share(context, "build side", *build);
    SolPlan *semi = semi_join(context, &descent, shared, build_keys);
    if (!pays(planner, semi, descent.shuffled_rows))
        return;
    sol_read_instead(context, build, shared);
    (*build)->estimated_rows = shared->plan->estimated_rows;
    semi->estimated_rows = sol_estimate_rows(planner->estimator, semi);
    SOL_EACH (above, descent.passed)
        (*above)->estimated_rows *= sol_estimate_match_share(planner->estimator, semi, 0);
    semi->inputs.items[1] = sol_plan_exchange(context, sol_join_right(semi), SOL_EXCHANGE_BROADCAST);
    *descent.slot = semi;
}

static void filter_shuffles(const SolClusterPlanner *planner, SolPlan *plan) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_RECURSION || plan->kind == SOL_PLAN_PARTITIONED)
        return;
    SOL_EACH (input, plan->inputs)
        filter_shuffles(planner, *input);
    if (plan->kind == SOL_PLAN_JOIN && sol_join_drops_unmatched(plan->join.kind, 0))
        filter_probe_side(planner, plan);
}

void sol_filter_before_shuffles(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots)
        filter_shuffles(planner, **root);
}
