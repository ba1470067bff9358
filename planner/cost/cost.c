/* The cost model. Hash tables dominate it: a row costs several times more once the table has outgrown the cache. */
#include "planner/cost/cost.h"

#include "core/error.h"

#include <math.h>

#define DECODE_BYTE 0.15
#define EVALUATE 0.2
#define HAND_OVER 0.1
#define TOUCH_CACHED_TABLE 0.7
#define INSERT 8.0
#define EMIT_JOINED_ROW 1.0
#define SORT_LEVEL 1.5
#define LEAST_FILTERED_SHARE 0.3
#define CACHED_ENTRIES 32768.0

/* Of finding one key in a table of so many entries. */
static double lookup_cost(double entries) { return TOUCH_CACHED_TABLE + fmin(log2(1 + entries / CACHED_ENTRIES), 8); }

double sol_scan_cost(double rows, SolColumnList columns) {
    return rows * (HAND_OVER + DECODE_BYTE * sol_estimate_width(columns));
}

double sol_aggregate_cost(double rows, double groups, SolExprList keys, size_t call_count) {
    double key_words = 0;
    SOL_EACH (key, keys)
        key_words += (*key)->type->width / 8.0;
    double find_group = keys.count ? lookup_cost(groups) * fmax(1, key_words / 2) + EVALUATE * key_words : 0;
    return rows * (find_group + EVALUATE * (double)call_count) + groups * INSERT * fmax(1, key_words / 2);
}

double sol_join_cost(double left_rows, double right_rows, double output_rows) {
    double build = fmin(left_rows, right_rows);
    double probe = fmax(left_rows, right_rows);
    /* A row without a match is turned away by the build side's key filter, which is much smaller than its table. */
    return build * INSERT + probe * lookup_cost(build / 64) + output_rows * (lookup_cost(build) + EMIT_JOINED_ROW);
}

static double node_cost(SolEstimator *estimator, const SolPlan *plan) {
    double rows = sol_estimate_rows(estimator, plan);
    double input_rows = plan->inputs.count ? sol_estimate_rows(estimator, sol_plan_input(plan)) : rows;
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return sol_scan_cost(sol_scan_rows_read(estimator, plan), plan->scan.request.columns);
    case SOL_PLAN_FILTER: return input_rows * EVALUATE * (double)(plan->filter.count + plan->output.count);
    case SOL_PLAN_PROJECT: {
        double computed = 0;
        SOL_EACH (expr, plan->project)
            computed += (*expr)->args.count > 0;
        return rows * EVALUATE * computed;
    }
    case SOL_PLAN_AGGREGATE:
        return sol_aggregate_cost(input_rows, rows, plan->aggregate.keys, plan->aggregate.calls.count);
    case SOL_PLAN_JOIN: {
        double right_rows = sol_estimate_rows(estimator, sol_join_right(plan));
        return plan->join.keys.count ? sol_join_cost(input_rows, right_rows, rows) : input_rows * right_rows * EVALUATE;
    }
    case SOL_PLAN_SORT:
    case SOL_PLAN_WINDOW: return input_rows * EVALUATE + rows * SORT_LEVEL * log2(1 + rows);
    default: return rows * HAND_OVER;
    }
}

/* The larger input of a join does less work, as the smaller one's key filter reaches down to its scans. */
static double key_filter_discount(SolEstimator *estimator, const SolPlan *plan, size_t side) {
    if (plan->kind != SOL_PLAN_JOIN || !plan->join.keys.count || !sol_join_drops_unmatched(plan->join.kind, side) ||
        sol_estimate_rows(estimator, plan->inputs.items[side]) <=
            sol_estimate_rows(estimator, plan->inputs.items[!side]))
        return 1;
    return fmax(sol_estimate_match_share(estimator, plan, side), LEAST_FILTERED_SHARE);
}

double sol_plan_cost(SolEstimator *estimator, const SolPlan *plan) {
    sol_check_stack();
    double cost = node_cost(estimator, plan);
    for (size_t i = 0; i < plan->inputs.count; i++)
        cost += sol_plan_cost(estimator, plan->inputs.items[i]) * key_filter_discount(estimator, plan, i);
    return cost;
}

double sol_queries_cost(SolEstimator *estimator, SolPlanList queries) {
    double cost = 0;
    SOL_EACH (query, queries)
        cost += sol_plan_cost(estimator, *query);
    SolSharedUseList uses = sol_shared_uses(estimator->context->arena, queries);
    SOL_EACH (use, uses)
        cost += sol_plan_cost(estimator, (*use)->shared->plan);
    return cost;
}
