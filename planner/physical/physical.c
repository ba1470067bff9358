/* From rewritten plans to physical ones: estimates for the runtime, build sides and join methods. */
#include "core/error.h"
#include "planner/cost/cost.h"
#include "planner/optimizer.h"
#include "planner/physical/exchanges.h"
#include "planner/physical/partitioning.h"

static const SolColumnStatistics *key_statistics(SolEstimator *estimator, const SolPlan *plan) {
    SolExprList keys = plan->aggregate.keys;
    SolColumnStatistics *statistics = SOL_NEW_ARRAY(estimator->context->arena, SolColumnStatistics, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        SolColumnFacts facts = sol_expr_facts(estimator, plan, keys.items[i]);
        statistics[i] = (SolColumnStatistics){facts.bounds, facts.guessed ? 0 : facts.distinct, facts.width, false};
    }
    return statistics;
}

static bool has_hint(const SolPlan *join, SolJoinHint hint) {
    return sol_input_hint(sol_join_left(join)) == hint || sol_input_hint(sol_join_right(join)) == hint;
}

static SolJoinMethod choose_method(const SolContext *context, const SolPlan *join) {
    if (!sol_join_can_partition(&join->join) || has_hint(join, SOL_HINT_BROADCAST))
        return SOL_JOIN_HASH;
    if (has_hint(join, SOL_HINT_MERGE))
        return SOL_JOIN_MERGE;
    if (has_hint(join, SOL_HINT_SHUFFLE_HASH))
        return SOL_JOIN_HASH;
    if (context->settings.join_method != SOL_JOIN_AUTO)
        return context->settings.join_method;
    bool prefers_merge = context->settings.prefer_merge_join == SOL_ON;
    return prefers_merge && !sol_join_broadcasts(context, join) ? SOL_JOIN_MERGE : SOL_JOIN_HASH;
}

static void annotate(SolEstimator *estimator, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        annotate(estimator, *input);
    plan->estimated_rows = sol_estimate_rows(estimator, plan);
    if (plan->kind == SOL_PLAN_AGGREGATE)
        plan->aggregate.key_statistics = key_statistics(estimator, plan);
}

static void choose_joins(SolEstimator *estimator, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        choose_joins(estimator, *input);
    if (plan->kind != SOL_PLAN_JOIN)
        return;
    if (sol_join_builds_left(estimator, plan))
        sol_join_swap(plan);
    plan->join.method = choose_method(estimator->context, plan);
}

void sol_plan_physical(SolOptimizer *optimizer, SolPlanList *queries) {
    SolContext *context = optimizer->context;
    SolEstimator *estimator = optimizer->estimator;
    sol_estimator_forget(estimator);
    SolPlanSlotList roots = sol_plan_roots(context->arena, *queries);
    SOL_EACH (root, roots)
        annotate(estimator, **root);
    SOL_EACH (root, roots) {
        choose_joins(estimator, **root);
        **root = sol_plan_partitions(optimizer, **root);
        sol_add_exchanges(optimizer, **root);
    }
}
