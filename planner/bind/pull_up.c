/* Unnests a subquery whose outer references are all in predicates that can move up into the join. An equality passes
 * an aggregate, window or limit by making its inner side a key of that node. */
#include "planner/bind/correlation.h"

typedef enum Side { READS_INNER = 1, READS_OUTER = 2, READS_BOTH = 3 } Side;

static unsigned sides_read(const SolCorrelation *correlation, const SolExpr *expr) {
    SolColumnList columns = {0};
    unsigned sides = 0;
    sol_expr_collect_columns(correlation->context->arena, expr, &columns);
    SOL_EACH (column, columns)
        sides |= sol_column_find(&correlation->outer_columns, column->id) < 0 ? READS_INNER : READS_OUTER;
    return sides;
}

/* For `inner = outer` in either order, the index of the inner side; else -1. */
static int inner_side(const SolCorrelation *correlation, const SolExpr *condition) {
    if (condition->kind != SOL_EXPR_COMPARE ||
        (condition->comparison != SOL_EQ && condition->comparison != SOL_NULL_SAFE_EQ))
        return -1;
    unsigned left = sides_read(correlation, condition->args.items[0]);
    unsigned right = sides_read(correlation, condition->args.items[1]);
    if (left == READS_INNER && right == READS_OUTER)
        return 0;
    return left == READS_OUTER && right == READS_INNER ? 1 : -1;
}

/* The conjuncts that filter the node's result, or NULL if it has none. */
static SolExprList *conjuncts_of(SolPlan *node) {
    if (node->kind == SOL_PLAN_JOIN && node->join.kind == SOL_JOIN_INNER)
        return &node->join.conditions;
    return node->kind == SOL_PLAN_FILTER ? &node->filter : NULL;
}

static bool can_move_conjuncts(const SolCorrelation *correlation, SolPlan *node, bool as_keys) {
    SolContext *context = correlation->context;
    const SolExprList *conjuncts = conjuncts_of(node);
    if (!conjuncts)
        return !sol_columns_among(context, sol_node_free_columns(context, node), correlation->outer_columns).count;
    SOL_EACH (conjunct, *conjuncts) {
        unsigned sides = sides_read(correlation, *conjunct);
        if (as_keys && sides & READS_OUTER &&
            ((*conjunct)->is_volatile || (sides == READS_BOTH && inner_side(correlation, *conjunct) < 0)))
            return false;
    }
    return true;
}

static bool can_pass_join(const SolCorrelation *correlation, SolPlan *join, bool as_keys) {
    for (size_t side = 0; side < 2; side++) {
        SolJoinKind kind = join->join.kind;
        bool is_kept = kind == SOL_JOIN_INNER || (kind != SOL_JOIN_FULL && side == (kind == SOL_JOIN_RIGHT));
        SolPlan *input = join->inputs.items[side];
        if (is_kept ? !sol_can_pull_up(correlation, input, as_keys) : sol_is_correlated(correlation, input))
            return false;
    }
    return true;
}

bool sol_can_pull_up(const SolCorrelation *correlation, SolPlan *plan, bool as_keys) {
    if (!correlation->outer_columns.count || !sol_is_correlated(correlation, plan))
        return true;
    if (!can_move_conjuncts(correlation, plan, as_keys))
        return false;
    switch (plan->kind) {
    case SOL_PLAN_FILTER:
    case SOL_PLAN_PROJECT:
    case SOL_PLAN_SORT:
    case SOL_PLAN_GENERATE: return sol_can_pull_up(correlation, plan->inputs.items[0], as_keys);
    case SOL_PLAN_JOIN: return can_pass_join(correlation, plan, as_keys);
    case SOL_PLAN_AGGREGATE:
        return plan->aggregate.keys.count && sol_can_pull_up(correlation, plan->inputs.items[0], true);
    case SOL_PLAN_WINDOW:
    case SOL_PLAN_LIMIT: return sol_can_pull_up(correlation, plan->inputs.items[0], true);
    default: return false;
    }
}

static void take_conjuncts(const SolCorrelation *correlation, SolExprList *conjuncts, SolExprList *conditions) {
    SolExprList kept = {0};
    SOL_EACH (conjunct, *conjuncts)
        SOL_PUSH(correlation->context->arena, sides_read(correlation, *conjunct) & READS_OUTER ? conditions : &kept,
                 *conjunct);
    *conjuncts = kept;
}

static void add_inner_sides(const SolCorrelation *correlation, SolExprList conditions, SolExprList *keys) {
    SOL_EACH (condition, conditions) {
        int side = inner_side(correlation, *condition);
        if (side >= 0)
            SOL_PUSH(correlation->context->arena, keys, (*condition)->args.items[side]);
    }
}

static void group_by_inner_sides(const SolCorrelation *correlation, SolPlan *aggregate, SolExprList conditions) {
    SolContext *context = correlation->context;
    SOL_EACH (condition, conditions) {
        int side = inner_side(correlation, *condition);
        if (side < 0)
            continue;
        SolColumn key = sol_add_group_key(context, aggregate, (*condition)->args.items[side]);
        *condition = sol_expr_compare(context, (*condition)->comparison, (*condition)->args.items[!side],
                                      sol_expr_column(context, key));
    }
}

static void pass_on_columns(SolContext *context, SolPlan *node, SolExprList conditions) {
    SolColumnList columns = {0};
    SOL_EACH (condition, conditions)
        sol_expr_collect_columns(context->arena, *condition, &columns);
    SOL_EACH (input, node->inputs) {
        SolColumnList given = sol_columns_among(context, columns, (*input)->output);
        SOL_EACH (column, given)
            sol_pass_on(context, node, *column);
    }
}

SolPlan *sol_pull_up(const SolCorrelation *correlation, SolPlan *plan, SolExprList *conditions) {
    SolContext *context = correlation->context;
    if (!correlation->outer_columns.count || !sol_is_correlated(correlation, plan))
        return plan;
    SolExprList pulled = {0};
    SOL_EACH (input, plan->inputs)
        *input = sol_pull_up(correlation, *input, &pulled);
    if (conjuncts_of(plan))
        take_conjuncts(correlation, conjuncts_of(plan), &pulled);
    if (plan->kind == SOL_PLAN_AGGREGATE)
        group_by_inner_sides(correlation, plan, pulled);
    else
        pass_on_columns(context, plan, pulled);
    SOL_EACH (condition, pulled)
        SOL_PUSH(context->arena, conditions, *condition);
    if (plan->kind == SOL_PLAN_WINDOW)
        add_inner_sides(correlation, pulled, &plan->window.partition_keys);
    if (plan->kind == SOL_PLAN_LIMIT) {
        SolExprList keys = {0};
        add_inner_sides(correlation, pulled, &keys);
        return sol_limit_each(context, plan->inputs.items[0], plan->limit, keys);
    }
    return plan->kind == SOL_PLAN_FILTER && !plan->filter.count ? plan->inputs.items[0] : plan;
}
