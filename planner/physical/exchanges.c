/* Tracks how each node's rows are distributed, and adds an Exchange only where that is not what its consumer needs. */
#include "planner/physical/exchanges.h"

#include "core/error.h"
#include "planner/cost/estimate.h"
#include "planner/physical/ordering.h"

#define DEFAULT_BROADCAST_BYTES (32 * SOL_MIB)

/* Zeroed, it says nothing. */
typedef struct Distribution {
    bool is_single;
    SolExprRows hashed_by; /* equivalent lists of keys */
} Distribution;

static bool fits_broadcast(const SolContext *context, const SolPlan *plan) {
    int64_t threshold = context->settings.broadcast_threshold;
    double bytes = plan->estimated_rows * sol_estimate_width(plan->output);
    return bytes <= (threshold == SOL_THRESHOLD_UNSET ? (double)DEFAULT_BROADCAST_BYTES : (double)threshold);
}

bool sol_join_can_partition(const SolJoinPlan *join) {
    SOL_EACH (key, join->keys) {
        if (key->equality == SOL_KEY_NULL_AWARE)
            return false;
    }
    return join->keys.count;
}

bool sol_join_broadcasts(const SolContext *context, const SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    /* Whether a shared row found a match anywhere is known to no single task. */
    if (!sol_join_drops_unmatched(kind, 1) || kind == SOL_JOIN_RIGHT_SEMI || join->join.method == SOL_JOIN_MERGE)
        return false;
    SolJoinHint hint = sol_input_hint(sol_join_right(join));
    if (!sol_join_can_partition(&join->join) || hint == SOL_HINT_BROADCAST)
        return true;
    return hint != SOL_HINT_SHUFFLE_HASH && fits_broadcast(context, sol_join_right(join));
}

static SolPlan *insert_above(SolContext *context, SolPlan **slot, SolPlanKind kind) {
    SolPlan *plan = sol_plan_new(context, kind, *slot, NULL);
    plan->output = (*slot)->output;
    plan->estimated_rows = (*slot)->estimated_rows;
    *slot = plan;
    return plan;
}

SolPlan *sol_plan_exchange(SolContext *context, SolPlan *input, SolExchangeKind kind) {
    insert_above(context, &input, SOL_PLAN_EXCHANGE)->exchange.kind = kind;
    return input;
}

static Distribution hashed_by(SolContext *context, SolExprList keys) {
    Distribution distribution = {0};
    SOL_PUSH(context->arena, &distribution.hashed_by, keys);
    return distribution;
}

/* Redistributes by `keys`, or without any gathers all rows in one place. */
static Distribution exchange(SolContext *context, SolPlan **slot, SolExprList keys) {
    *slot = sol_plan_exchange(context, *slot, keys.count ? SOL_EXCHANGE_HASH : SOL_EXCHANGE_SINGLE);
    (*slot)->exchange.keys = keys;
    return keys.count ? hashed_by(context, keys) : (Distribution){.is_single = true};
}

/* Makes rows with equal keys lie together. A volatile key would have another value in the Exchange than above it. */
static Distribution cluster(SolContext *context, SolPlan **slot, Distribution present, SolExprList keys) {
    if (sol_exprs_are_volatile(keys))
        keys = (SolExprList){0};
    bool is_clustered = present.is_single;
    SOL_EACH (hashed, present.hashed_by) {
        size_t found = 0;
        while (found < hashed->count && sol_exprs_find(&keys, hashed->items[found]) >= 0)
            found++;
        is_clustered |= found == hashed->count;
    }
    return is_clustered ? present : exchange(context, slot, keys);
}

/* The two sides of a join must be hashed by just their keys, in the same order. */
static bool is_hashed_by(Distribution present, SolExprList keys) {
    SOL_EACH (hashed, present.hashed_by) {
        size_t equal = 0;
        while (equal < SOL_MIN(hashed->count, keys.count) && sol_expr_equal(hashed->items[equal], keys.items[equal]))
            equal++;
        if (equal == keys.count && equal == hashed->count)
            return true;
    }
    return false;
}

/* The distribution in terms of `columns`, which hold `values`. */
static Distribution translate(SolContext *context, Distribution present, SolExprList values, SolColumnList columns) {
    Distribution translated = {.is_single = present.is_single};
    SOL_EACH (hashed, present.hashed_by) {
        SolExprList keys = {0};
        SOL_EACH (key, *hashed) {
            long position = sol_exprs_find(&values, *key);
            if (position >= 0)
                SOL_PUSH(context->arena, &keys, sol_expr_column(context, columns.items[position]));
        }
        if (keys.count == hashed->count)
            SOL_PUSH(context->arena, &translated.hashed_by, keys);
    }
    return translated;
}

static SolExprList side_keys(SolContext *context, const SolJoinPlan *join, size_t side) {
    SolExprList keys = {0};
    SOL_EACH (key, join->keys)
        SOL_PUSH(context->arena, &keys, side ? key->right : key->left);
    return keys;
}

static void add_merge_sorts(const SolOptimizer *optimizer, SolPlan *join) {
    SolContext *context = optimizer->context;
    for (size_t side = 0; join->join.method == SOL_JOIN_MERGE && side < 2; side++) {
        const SolPlan *input = join->inputs.items[side];
        bool is_shuffled = optimizer->for_cluster && input->kind == SOL_PLAN_EXCHANGE;
        if (!is_shuffled &&
            sol_plan_ascends(context, input, side_keys(context, &join->join, side), join->join.partition_local))
            continue;
        SolSortPlan *sort = &insert_above(context, &join->inputs.items[side], SOL_PLAN_SORT)->sort;
        sort->limit.count = SOL_NO_LIMIT;
        SOL_EACH (key, join->join.keys)
            SOL_PUSH(context->arena, &sort->keys, (SolSortKey){side ? key->right : key->left, false, true});
    }
}

static Distribution distribute(const SolOptimizer *optimizer, SolPlan *plan);

static Distribution distribute_join(const SolOptimizer *optimizer, SolPlan *join) {
    SolContext *context = optimizer->context;
    bool broadcasts = sol_join_broadcasts(context, join);
    Distribution inputs[2] = {distribute(optimizer, sol_join_left(join)), distribute(optimizer, sol_join_right(join))};
    if (broadcasts) {
        join->inputs.items[1] = sol_plan_exchange(context, sol_join_right(join), SOL_EXCHANGE_BROADCAST);
        return inputs[0];
    }
    Distribution joined = {.is_single = !sol_join_can_partition(&join->join)};
    for (size_t side = 0; side < 2; side++) {
        SolExprList keys = joined.is_single ? (SolExprList){0} : side_keys(context, &join->join, side);
        if (joined.is_single ? !inputs[side].is_single : !is_hashed_by(inputs[side], keys))
            exchange(context, &join->inputs.items[side], keys);
        if (keys.count && !sol_join_pads(join->join.kind, side))
            SOL_PUSH(context->arena, &joined.hashed_by, keys);
    }
    add_merge_sorts(optimizer, join);
    return joined;
}

/* For what runs as a whole in one task. */
static void plan_locally(const SolOptimizer *optimizer, SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        plan_locally(optimizer, *input);
    if (plan->kind == SOL_PLAN_JOIN)
        add_merge_sorts(optimizer, plan);
}

static Distribution distribute_unary(const SolOptimizer *optimizer, SolPlan *plan) {
    SolContext *context = optimizer->context;
    SolPlan **input = &plan->inputs.items[0];
    Distribution present = distribute(optimizer, *input);
    switch (plan->kind) {
    case SOL_PLAN_PROJECT: return translate(context, present, plan->project, plan->output);
    case SOL_PLAN_AGGREGATE:
        return translate(context, cluster(context, input, present, plan->aggregate.keys), plan->aggregate.keys,
                         plan->output);
    case SOL_PLAN_WINDOW: return cluster(context, input, present, plan->window.partition_keys);
    case SOL_PLAN_SORT:
    case SOL_PLAN_LIMIT: return cluster(context, input, present, (SolExprList){0});
    case SOL_PLAN_EXPAND: return (Distribution){.is_single = present.is_single};
    default: return present;
    }
}

static Distribution distribute(const SolOptimizer *optimizer, SolPlan *plan) {
    sol_check_stack();
    switch (plan->kind) {
    case SOL_PLAN_JOIN: return distribute_join(optimizer, plan);
    case SOL_PLAN_RECURSION: plan_locally(optimizer, plan); return (Distribution){.is_single = true};
    case SOL_PLAN_PARTITIONED:
        plan_locally(optimizer, sol_plan_input(plan));
        for (size_t i = 1; i < plan->inputs.count; i++)
            distribute(optimizer, sol_plan_input(plan->inputs.items[i]));
        return (Distribution){0};
    case SOL_PLAN_UNION:
        SOL_EACH (input, plan->inputs)
            distribute(optimizer, *input);
        return (Distribution){0};
    default:
        return plan->inputs.count ? distribute_unary(optimizer, plan)
                                  : (Distribution){.is_single = plan->kind == SOL_PLAN_VALUES};
    }
}

void sol_add_exchanges(const SolOptimizer *optimizer, SolPlan *root) { distribute(optimizer, root); }
