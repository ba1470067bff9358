/* A part of `adaptive`. Any groups will do for a LIMIT with no order, so they are chosen from the input's first rows.
 * A DISTINCT then reads no further, and other aggregates drop the rows of all other groups. Where the order is by a
 * grouping key, the groups in the first rows bound those that are wanted. */
#include "planner/rules/rules.h"
#include "planner/rules/top_bounds.h"

/* Below this, all groups are aggregated in the cache, which costs no more than dropping their rows. */
#define MANY_GROUPS 65536.0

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

/* The first rows of the aggregate's input, or NULL if looking there for so many groups would not pay. */
static SolPlan *sample_for(SolRewriter *rewriter, const SolPlan *aggregate, uint64_t wanted) {
    if (aggregate->kind != SOL_PLAN_AGGREGATE || !aggregate->aggregate.keys.count || !wanted ||
        wanted > MAX_WANTED_GROUPS)
        return NULL;
    SOL_EACH (key, aggregate->aggregate.keys) {
        if (sol_type_is_nested((*key)->type))
            return NULL;
    }
    SolPlan *input = sol_plan_input(aggregate);
    uint64_t rows = MIN_SAMPLE_ROWS + wanted * SAMPLE_ROWS_PER_GROUP;
    if (sol_plan_has_node(input, cannot_be_sampled) || sol_plan_is_volatile(aggregate) ||
        sol_estimate_is_guess(rewriter->estimator, input) ||
        sol_estimate_rows(rewriter->estimator, input) < (double)(rows * MIN_INPUT_SAMPLES))
        return NULL;
    return first_rows(rewriter->context, input, rows);
}

static bool has_many_groups(SolRewriter *rewriter, const SolPlan *aggregate) {
    return sol_estimate_rows(rewriter->estimator, aggregate) >= MANY_GROUPS;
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

static void choose_groups(SolRewriter *rewriter, SolPlan *limit) {
    SolContext *context = rewriter->context;
    SolPlan *aggregate = sol_plan_input(limit);
    uint64_t wanted = sol_limit_end(&limit->limit);
    SolPlan *sample = sample_for(rewriter, aggregate, wanted);
    if (!sample || (aggregate->aggregate.calls.count && !has_many_groups(rewriter, aggregate)))
        return;
    SolPlan *distinct = sol_plan_aggregate(context, sample, aggregate->aggregate.keys, (SolAggregateCallList){0});
    SolTable *found = sol_run_while_planning(rewriter, first_rows(context, distinct, wanted));
    if (!found || sol_rows_of_run(context, found) < wanted)
        return;
    SolPlan *groups = sol_plan_scan(context, found);
    groups->note = "groups chosen while planning";
    if (aggregate->aggregate.calls.count)
        keep_only_groups(context, aggregate, groups);
    else
        limit->inputs.items[0] =
            sol_plan_project(context, groups, sol_columns_as_exprs(context, groups->output), aggregate->output);
    sol_rule_fired(rewriter, "the groups are chosen from the first rows of %s", found->name);
}

static void bound_groups(SolRewriter *rewriter, const SolPlan *sort) {
    SolContext *context = rewriter->context;
    SolPlan *aggregate = sol_plan_input(sort);
    uint64_t wanted = sol_limit_end(&sort->sort.limit);
    SolPlan *sample = sample_for(rewriter, aggregate, wanted);
    if (!sample || !sort->sort.keys.count || !has_many_groups(rewriter, aggregate))
        return;
    SolSortKey key = sort->sort.keys.items[0];
    SolColumnList grouped = sol_aggregate_key_columns(aggregate);
    long place = key.expr->kind == SOL_EXPR_COLUMN ? sol_column_find(&grouped, key.expr->column.id) : -1;
    if (place < 0)
        return;
    const SolExpr *value = aggregate->aggregate.keys.items[place];
    SolPlan *distinct = sol_plan_aggregate(context, sample, SOL_EXPRS(context, value), (SolAggregateCallList){0});
    SolSortKeyList keys = {&key, 1, 1};
    key.expr = sol_expr_column(context, distinct->output.items[0]);
    SolExprList last = sol_find_keys_of_row(rewriter, distinct, keys, wanted - 1);
    if (!last.count)
        return;
    key.expr = value;
    aggregate->inputs.items[0] =
        sol_push_conjuncts(rewriter, sol_plan_input(aggregate), sol_rows_up_to(context, keys, last));
    aggregate->note = "groups bounded while planning";
    sol_rule_fired(rewriter, "the top groups end by %s", sol_show_exprs(rewriter, last));
}

static SolPlan *run_first_groups(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind == SOL_PLAN_LIMIT)
        choose_groups(rewriter, plan);
    else if (plan->kind == SOL_PLAN_SORT)
        bound_groups(rewriter, plan);
    return plan;
}

void sol_run_first_groups(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_outside_recursions(rewriter, run_first_groups);
}
