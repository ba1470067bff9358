/* The cost model. Hash tables dominate it: a row costs several times more once the table has outgrown the cache. */
#include "planner/cost/cost.h"

#include "core/error.h"

#include <math.h>

#define DECODE_BYTE 0.1
#define SPOOL_BYTE 0.3
#define PAYLOAD_BYTE 0.15
#define EVALUATE 0.2
#define TEXT_FUNCTION 8.0
#define HAND_OVER 0.1
#define FIND_GROUP 0.6
#define GROUP_MISS_FACTOR 2.0 /* rows are partitioned, where a probe is only prefetched */
#define PROBE 0.4
#define INSERT 6.0
#define MISS 0.8
#define EMIT_JOINED_ROW 0.4
#define SORT_LEVEL 1.5
#define LEAST_FILTERED_SHARE 0.3
#define CACHED_ENTRIES 32768.0
/* What a row takes in a hash table, beside its columns. */
#define ENTRY_BYTES 32.0
/* Building on the side whose rows are kept means marking them and a second pass, so it has to be clearly smaller. */
#define KEPT_SIDE_PENALTY 1.5

/* What finding one key costs on top, once a table of so many entries has outgrown the cache. */
static double miss_cost(double entries) { return MISS * fmin(log2(1 + entries / CACHED_ENTRIES), 6); }

double sol_scan_cost(double rows, SolColumnList columns) {
    return rows * (HAND_OVER + DECODE_BYTE * sol_estimate_width(columns));
}

double sol_aggregate_cost(double rows, double groups, SolExprList keys, size_t call_count) {
    double key_words = 0;
    SOL_EACH (key, keys)
        key_words += (*key)->type->width / 8.0;
    double find_group = keys.count ? (FIND_GROUP + GROUP_MISS_FACTOR * miss_cost(groups)) * fmax(1, key_words / 2) +
                                         EVALUATE * key_words
                                   : 0;
    return rows * (find_group + EVALUATE * (double)call_count) + groups * INSERT * fmax(1, key_words / 2);
}

double sol_join_cost(double left_rows, double right_rows, double output_rows) {
    double build = fmin(left_rows, right_rows);
    double probe = fmax(left_rows, right_rows);
    /* A row without a match is turned away by the build side's key filter, which is much smaller than its table. */
    return build * INSERT + probe * (PROBE + miss_cost(build / 64)) +
           output_rows * (EMIT_JOINED_ROW + miss_cost(build));
}

double sol_payload_cost(double rows, double width) { return rows * width * PAYLOAD_BYTE * (1 + miss_cost(rows)); }

static double table_bytes(SolEstimator *estimator, const SolPlan *plan) {
    return sol_estimate_rows(estimator, plan) * (ENTRY_BYTES + sol_estimate_width(plan->output));
}

/* Spark's order of precedence, in which a merge hint names no build side. */
static int build_preference(const SolPlan *input) {
    SolJoinHint hint = sol_input_hint(input);
    return hint == SOL_HINT_BROADCAST ? 2 : hint == SOL_HINT_SHUFFLE_HASH;
}

bool sol_join_builds_left(SolEstimator *estimator, const SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    const SolPlan *left = sol_join_left(join), *right = sol_join_right(join);
    if (!sol_join_can_swap(kind))
        return false;
    if (build_preference(left) != build_preference(right))
        return build_preference(left) > build_preference(right);
    bool is_symmetric = kind == SOL_JOIN_INNER || kind == SOL_JOIN_FULL;
    return table_bytes(estimator, left) * (is_symmetric ? 1 : KEPT_SIDE_PENALTY) < table_bytes(estimator, right);
}

static void add_expr_cost(void *cost, const SolExpr **slot) {
    sol_check_stack();
    const SolExpr *expr = *slot;
    if (!expr->args.count)
        return;
    bool is_function = expr->kind == SOL_EXPR_CALL || expr->kind == SOL_EXPR_CAST;
    bool on_text = sol_type_is_indirect(expr->type) || sol_type_is_indirect(expr->args.items[0]->type);
    *(double *)cost += is_function && on_text ? TEXT_FUNCTION : EVALUATE;
    SOL_EACH (arg, expr->args)
        add_expr_cost(cost, arg);
}

/* Of the node's expressions, on all the rows that reach them. */
static double evaluation_cost(SolEstimator *estimator, const SolPlan *plan) {
    double for_a_row = 0;
    sol_plan_each_expr((SolPlan *)plan, add_expr_cost, &for_a_row);
    if (plan->kind == SOL_PLAN_SCAN)
        return for_a_row * sol_scan_rows_read(estimator, plan);
    return plan->inputs.count ? for_a_row * sol_estimate_rows(estimator, sol_plan_input(plan)) : for_a_row;
}

static double node_cost(SolEstimator *estimator, const SolPlan *plan) {
    double rows = sol_estimate_rows(estimator, plan);
    double input_rows = plan->inputs.count ? sol_estimate_rows(estimator, sol_plan_input(plan)) : rows;
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return sol_scan_cost(sol_scan_rows_read(estimator, plan), plan->scan.request.columns);
    case SOL_PLAN_FILTER: return rows * EVALUATE * (double)plan->output.count;
    case SOL_PLAN_PROJECT: return 0;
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

/* The probe side of a join does less work, as the build side's key filter reaches down to its scans. */
static double key_filter_discount(SolEstimator *estimator, const SolPlan *plan, size_t side) {
    if (plan->kind != SOL_PLAN_JOIN || !plan->join.keys.count || !sol_join_drops_unmatched(plan->join.kind, side) ||
        sol_join_builds_left(estimator, plan) != side)
        return 1;
    return fmax(sol_estimate_match_share(estimator, plan, side), LEAST_FILTERED_SHARE);
}

double sol_spool_cost(SolEstimator *estimator, const SolPlan *plan) {
    return sol_estimate_rows(estimator, plan) * sol_estimate_width(plan->output) * SPOOL_BYTE;
}

/* A reader of a shared subplan that lies below a join is likely to wait for the join's other side.
 * A scan is shared only with readers that need not. */
static double subtree_cost(SolEstimator *estimator, const SolPlan *plan, bool may_wait) {
    sol_check_stack();
    double cost = node_cost(estimator, plan) + evaluation_cost(estimator, plan);
    if (plan->kind == SOL_PLAN_SHARED_READ && may_wait && plan->read.shared->plan->kind != SOL_PLAN_SCAN)
        cost += sol_spool_cost(estimator, plan) / 2;
    may_wait |= plan->kind == SOL_PLAN_JOIN;
    for (size_t i = 0; i < plan->inputs.count; i++)
        cost += subtree_cost(estimator, plan->inputs.items[i], may_wait) * key_filter_discount(estimator, plan, i);
    return cost;
}

double sol_plan_cost(SolEstimator *estimator, const SolPlan *plan) { return subtree_cost(estimator, plan, false); }

double sol_queries_cost(SolEstimator *estimator, SolPlanList queries) {
    double cost = 0;
    SOL_EACH (query, queries)
        cost += sol_plan_cost(estimator, *query);
    SolSharedUseList uses = sol_shared_uses(estimator->context->arena, queries);
    SOL_EACH (use, uses)
        cost += sol_plan_cost(estimator, (*use)->shared->plan);
    return cost;
}
