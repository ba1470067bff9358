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

static bool tests_for_null(SolExprList tests, const SolExpr *value) {
    SOL_EACH (test, tests) {
        if ((*test)->kind == SOL_EXPR_IS_NULL &&
            sol_expr_equal(sol_without_widening((*test)->args.items[0]), sol_without_widening(value)))
            return true;
    }
    return false;
}

/* `a = b OR (a IS NULL AND b IS NULL)` is true just when `a <=> b` is. Returns that, or else the conjunct. */
static const SolExpr *as_null_safe(SolArena *arena, const SolPlan *join, const SolExpr *conjunct) {
    if (conjunct->kind != SOL_EXPR_OR || conjunct->args.count != 2 || !sol_expr_is_harmless(conjunct))
        return conjunct;
    size_t first = conjunct->args.items[0]->kind == SOL_EXPR_AND;
    const SolExpr *nulls = conjunct->args.items[!first];
    SolExpr equality = *conjunct->args.items[first];
    if (!sol_is_join_key(join, &equality) || nulls->kind != SOL_EXPR_AND || nulls->args.count != 2 ||
        !tests_for_null(nulls->args, equality.args.items[0]) || !tests_for_null(nulls->args, equality.args.items[1]))
        return conjunct;
    equality.comparison = SOL_NULL_SAFE_EQ;
    return sol_arena_copy(arena, &equality, sizeof equality);
}

void sol_join_find_keys(SolArena *arena, SolPlan *join) {
    SolExprList conjuncts = {0};
    SOL_EACH (condition, join->join.conditions)
        sol_expr_collect_conjuncts(arena, *condition, &conjuncts);
    SolExprList rest = {0};
    SOL_EACH (conjunct, conjuncts) {
        *conjunct = as_null_safe(arena, join, *conjunct);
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
