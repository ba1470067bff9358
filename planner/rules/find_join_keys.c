/* Turns the equalities between a join's sides into keys. As in Spark, a key is evaluated on every row of its side. */
#include "planner/rules/rules.h"

bool sol_is_join_key(const SolPlan *join, const SolExpr *condition) {
    if (condition->kind != SOL_EXPR_COMPARE || condition->is_volatile ||
        (condition->comparison != SOL_EQ && condition->comparison != SOL_NULL_SAFE_EQ))
        return false;
    const SolExpr *first = condition->args.items[0];
    const SolExpr *second = condition->args.items[1];
    if (sol_expr_belongs_to(first, &sol_join_left(join)->output))
        return sol_expr_belongs_to(second, &sol_join_right(join)->output);
    return sol_expr_belongs_to(second, &sol_join_left(join)->output) &&
           sol_expr_belongs_to(first, &sol_join_right(join)->output);
}

static void add_key(SolArena *arena, SolPlan *join, const SolExpr *condition) {
    SolJoinKey added = {condition->args.items[0], condition->args.items[1],
                        condition->comparison == SOL_EQ ? SOL_KEY_EQUAL : SOL_KEY_NULL_SAFE};
    if (!sol_expr_belongs_to(added.left, &sol_join_left(join)->output))
        SOL_SWAP(added.left, added.right);
    SOL_EACH (key, join->join.keys) {
        if (key->equality == added.equality && sol_expr_equal(key->left, added.left) &&
            sol_expr_equal(key->right, added.right))
            return;
    }
    SOL_PUSH(arena, &join->join.keys, added);
}

bool sol_may_be_guarded(SolArena *arena, const SolExpr *condition, SolExprList earlier) {
    if (!condition->can_raise)
        return false;
    SolColumnList columns = {0};
    sol_expr_collect_columns(arena, condition, &columns);
    SOL_EACH (guard, earlier) {
        if (sol_expr_reads_any(*guard, &columns))
            return true;
    }
    return false;
}

void sol_join_find_keys(SolArena *arena, SolPlan *join) {
    SolExprList conjuncts = {0};
    SOL_EACH (condition, join->join.conditions)
        sol_expr_collect_conjuncts(arena, *condition, &conjuncts);
    SolExprList rest = {0};
    SOL_EACH (conjunct, conjuncts) {
        if (sol_is_join_key(join, *conjunct) && !sol_may_be_guarded(arena, *conjunct, rest))
            add_key(arena, join, *conjunct);
        else
            SOL_PUSH(arena, &rest, *conjunct);
    }
    join->join.conditions = rest;
}

static SolPlan *find_keys(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_JOIN)
        return plan;
    if (plan->join.kind == SOL_JOIN_RIGHT)
        sol_join_swap(plan);
    sol_join_find_keys(rewriter->arena, plan);
    return plan;
}

void sol_find_join_keys(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, find_keys); }
