/* From rewritten plans to physical ones: estimates for the runtime, build sides and join methods. */
#include "core/error.h"
#include "planner/cost/estimate.h"
#include "planner/optimizer.h"
#include "planner/physical/exchanges.h"
#include "planner/physical/partitioning.h"

/* What a row costs in a hash table, beside its columns. */
#define ENTRY_BYTES 32.0
/* Building on the side whose rows are kept means marking them and a second pass, so it has to be clearly smaller. */
#define KEPT_SIDE_PENALTY 1.5

static const SolColumnStatistics *key_statistics(SolEstimator *estimator, const SolPlan *plan) {
    SolExprList keys = plan->aggregate.keys;
    SolColumnStatistics *statistics = SOL_NEW_ARRAY(estimator->context->arena, SolColumnStatistics, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        SolColumnFacts facts = sol_expr_facts(estimator, plan, keys.items[i]);
        statistics[i] = (SolColumnStatistics){facts.bounds, facts.guessed ? 0 : facts.distinct, facts.width, false};
    }
    return statistics;
}

static double table_bytes(const SolPlan *plan) {
    return plan->estimated_rows * (ENTRY_BYTES + sol_estimate_width(plan->output));
}

/* Spark's order of precedence, in which a merge hint names no build side. */
static int build_preference(const SolPlan *input) {
    SolJoinHint hint = sol_input_hint(input);
    return hint == SOL_HINT_BROADCAST ? 2 : hint == SOL_HINT_SHUFFLE_HASH;
}

static bool should_build_on_left(const SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    const SolPlan *left = sol_join_left(join), *right = sol_join_right(join);
    if (kind == SOL_JOIN_MARK || kind == SOL_JOIN_SINGLE)
        return false;
    if (build_preference(left) != build_preference(right))
        return build_preference(left) > build_preference(right);
    bool is_symmetric = kind == SOL_JOIN_INNER || kind == SOL_JOIN_FULL;
    return table_bytes(left) * (is_symmetric ? 1 : KEPT_SIDE_PENALTY) < table_bytes(right);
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

static void choose_joins(const SolContext *context, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        choose_joins(context, *input);
    if (plan->kind != SOL_PLAN_JOIN)
        return;
    if (should_build_on_left(plan))
        sol_join_swap(plan);
    plan->join.method = choose_method(context, plan);
}

void sol_plan_physical(SolOptimizer *optimizer, SolPlanList *queries) {
    SolContext *context = optimizer->context;
    SolEstimator *estimator = optimizer->estimator;
    sol_estimator_forget(estimator);
    SolPlanSlotList roots = sol_plan_roots(context->arena, *queries);
    SOL_EACH (root, roots)
        annotate(estimator, **root);
    SOL_EACH (root, roots) {
        choose_joins(context, **root);
        **root = sol_plan_partitions(optimizer, **root);
        sol_add_exchanges(context, **root);
    }
}
