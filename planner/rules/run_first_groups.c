/* A part of `adaptive`. Any groups will do for a LIMIT with no order, so they are chosen from the input's first rows.
 * A DISTINCT then reads no further, and other aggregates drop the rows of all other groups. */
#include "planner/rules/rules.h"

/* Below this, all groups are aggregated in the cache, which costs no more than dropping their rows. */
#define MIN_GROUPS_WITH_CALLS 65536.0

enum { MAX_WANTED_GROUPS = 1 << 16, MIN_SAMPLE_ROWS = 8192, SAMPLE_ROWS_PER_GROUP = 8, MIN_INPUT_SAMPLES = 16 };

/* Whether the node may do much work before it gives its first row, or give other rows the next time. */
static bool cannot_be_sampled(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
    case SOL_PLAN_RANGE:
    case SOL_PLAN_FILTER:
    case SOL_PLAN_PROJECT:
    case SOL_PLAN_GENERATE:
    case SOL_PLAN_UNION: return false;
    default: return true;
    }
}

static SolPlan *first_rows(SolContext *context, SolPlan *input, uint64_t count) {
    SolPlan *limit = sol_plan_new(context, SOL_PLAN_LIMIT, input, NULL);
    limit->limit.count = count;
    limit->output = input->output;
    return limit;
}

static bool is_worthwhile(SolEstimator *estimator, const SolPlan *aggregate, uint64_t sample_rows) {
    const SolPlan *input = sol_plan_input(aggregate);
    SOL_EACH (key, aggregate->aggregate.keys) {
        if (sol_type_is_nested((*key)->type))
            return false;
    }
    return !sol_plan_has_node(input, cannot_be_sampled) && !sol_plan_is_volatile(aggregate) &&
           !sol_estimate_is_guess(estimator, input) &&
           sol_estimate_rows(estimator, input) >= (double)(sample_rows * MIN_INPUT_SAMPLES) &&
           (!aggregate->aggregate.calls.count || sol_estimate_rows(estimator, aggregate) >= MIN_GROUPS_WITH_CALLS);
}

static void keep_only_groups(SolContext *context, SolPlan *aggregate, SolPlan *groups) {
    SolPlan *join = sol_plan_join(context, SOL_JOIN_SEMI, sol_plan_input(aggregate), groups, (SolExprList){0});
    for (size_t i = 0; i < groups->output.count; i++) {
        SolJoinKey key = {aggregate->aggregate.keys.items[i], sol_expr_column(context, groups->output.items[i]),
                          SOL_KEY_NULL_SAFE};
        SOL_PUSH(context->arena, &join->join.keys, key);
    }
    aggregate->inputs.items[0] = join;
}

static SolPlan *choose_groups(SolRewriter *rewriter, SolPlan *limit) {
    if (limit->kind != SOL_PLAN_LIMIT)
        return limit;
    SolContext *context = rewriter->context;
    SolPlan *aggregate = sol_plan_input(limit);
    uint64_t wanted = sol_limit_end(&limit->limit);
    if (aggregate->kind != SOL_PLAN_AGGREGATE || !aggregate->aggregate.keys.count || wanted > MAX_WANTED_GROUPS)
        return limit;
    uint64_t sample_rows = MIN_SAMPLE_ROWS + wanted * SAMPLE_ROWS_PER_GROUP;
    if (!is_worthwhile(rewriter->estimator, aggregate, sample_rows))
        return limit;
    SolPlan *sample = first_rows(context, sol_plan_input(aggregate), sample_rows);
    SolPlan *distinct = sol_plan_aggregate(context, sample, aggregate->aggregate.keys, (SolAggregateCallList){0});
    SolTable *found = sol_run_while_planning(rewriter, first_rows(context, distinct, wanted));
    if (!found || sol_rows_of_run(context, found) < wanted)
        return limit;
    SolPlan *groups = sol_plan_scan(context, found);
    groups->note = "groups chosen while planning";
    if (aggregate->aggregate.calls.count)
        keep_only_groups(context, aggregate, groups);
    else
        limit->inputs.items[0] =
            sol_plan_project(context, groups, sol_columns_as_exprs(context, groups->output), aggregate->output);
    sol_rule_fired(rewriter, "the groups are chosen from the first rows of %s", found->name);
    return limit;
}

void sol_run_first_groups(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_outside_recursions(rewriter, choose_groups);
}
