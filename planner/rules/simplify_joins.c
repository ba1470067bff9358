/* Gives each join the weakest kind that has the same result: an outer join whose padded rows are rejected above is an
 * inner one, a mark that is only tested makes a semi or anti join, and a unique side needs no check for a second row.
 */
#include "core/error.h"
#include "planner/cost/keys.h"
#include "planner/rules/rules.h"

static bool is_arithmetic(const SolExpr *expr) {
    const char *name = sol_expr_function_name(expr);
    return (name[0] && !name[1] && strchr("+-*/%", name[0])) || !strcmp(name, "like") || !strcmp(name, "negative");
}

/* Whether `expr` is NULL when all of `columns` are. */
static bool passes_null(const SolExpr *expr, const SolColumnList *columns) {
    sol_check_stack();
    switch (expr->kind) {
    case SOL_EXPR_COLUMN: return sol_columns_contain(columns, expr->column.id);
    case SOL_EXPR_CAST:
    case SOL_EXPR_FIELD:
    case SOL_EXPR_NOT:
    case SOL_EXPR_IN: return passes_null(expr->args.items[0], columns);
    default:
        if (expr->kind == SOL_EXPR_COMPARE ? expr->comparison == SOL_NULL_SAFE_EQ : !is_arithmetic(expr))
            return false;
        SOL_EACH (arg, expr->args) {
            if (passes_null(*arg, columns))
                return true;
        }
        return false;
    }
}

/* Whether the condition cannot be true when all of `columns` are NULL. */
static bool rejects_null(const SolExpr *condition, const SolColumnList *columns) {
    sol_check_stack();
    if (condition->kind == SOL_EXPR_AND || condition->kind == SOL_EXPR_OR) {
        bool is_and = condition->kind == SOL_EXPR_AND;
        SOL_EACH (term, condition->args) {
            if (rejects_null(*term, columns) == is_and)
                return is_and;
        }
        return !is_and;
    }
    if (condition->kind == SOL_EXPR_NOT && condition->args.items[0]->kind == SOL_EXPR_IS_NULL)
        return passes_null(condition->args.items[0]->args.items[0], columns);
    return passes_null(condition, columns);
}

/* The conditions that a row must pass further up to have any effect, nearest first. */
typedef struct Demands {
    SolExprList conditions;
    const struct Demands *outer;
} Demands;

static bool demands_reject(const Demands *demands, const SolPlan *side) {
    for (; demands; demands = demands->outer) {
        SOL_EACH (condition, demands->conditions) {
            if (rejects_null(*condition, &side->output))
                return true;
        }
    }
    return false;
}

static bool is_unconditional(const SolPlan *join) { return !join->join.keys.count && !join->join.conditions.count; }

/* Checks a scalar subquery that is not correlated once, by itself, as Spark does. What is left is a join with exactly
 * one row, which can be moved and can have keys. */
static void check_scalar_apart(SolContext *context, SolPlan *join) {
    SolPlan *check =
        sol_plan_join(context, SOL_JOIN_SINGLE, sol_plan_one_row(context), sol_join_right(join), (SolExprList){0});
    join->inputs.items[1] = check;
}

static void weaken_outer_join(SolRewriter *rewriter, SolPlan *join, const Demands *demands) {
    SolJoinKind kind = join->join.kind;
    if (kind == SOL_JOIN_SINGLE && sol_join_side_is_unique(rewriter->estimator, join, 1))
        kind = SOL_JOIN_LEFT;
    if (kind == SOL_JOIN_SINGLE && is_unconditional(join) && !sol_plan_has_one_row(sol_join_left(join))) {
        check_scalar_apart(rewriter->context, join);
        kind = SOL_JOIN_LEFT;
    }
    if (kind == SOL_JOIN_FULL && demands_reject(demands, sol_join_right(join))) {
        sol_join_swap(join);
        kind = SOL_JOIN_LEFT;
    } else if (kind == SOL_JOIN_FULL && demands_reject(demands, sol_join_left(join))) {
        kind = SOL_JOIN_LEFT;
    }
    if (kind == SOL_JOIN_LEFT) {
        bool always_matches = is_unconditional(join) && sol_plan_has_one_row(sol_join_right(join));
        if (always_matches || demands_reject(demands, sol_join_right(join)))
            kind = SOL_JOIN_INNER;
    }
    if (kind != join->join.kind) {
        join->join.kind = kind;
        sol_rule_fired(rewriter, "the join with %s is %s join", sol_show_source(sol_join_right(join)),
                       kind == SOL_JOIN_INNER ? "an inner" : "a left outer");
    }
}

static bool keys_may_be_null(SolRewriter *rewriter, const SolPlan *join) {
    SOL_EACH (key, join->join.keys) {
        if (key->equality == SOL_KEY_NULL_AWARE &&
            !(sol_expr_facts(rewriter->estimator, join, key->left).bounds.no_nulls &&
              sol_expr_facts(rewriter->estimator, join, key->right).bounds.no_nulls))
            return true;
    }
    return false;
}

/* Puts back a column that has become a constant. */
static SolPlan *with_constant(SolContext *context, SolPlan *plan, SolColumnList output, SolColumnList constants,
                              const SolExpr *value) {
    SolExprList exprs = {0};
    SOL_EACH (column, output) {
        const SolExpr *constant = value ? value : sol_expr_null(context, column->type);
        SOL_PUSH(context->arena, &exprs,
                 sol_columns_contain(&constants, column->id) ? constant : sol_expr_column(context, *column));
    }
    return sol_plan_project(context, plan, exprs, output);
}

/* Whether the conjunct is true of just the left rows that have no match. */
static bool selects_unmatched(SolRewriter *rewriter, const SolPlan *join, const SolExpr *conjunct) {
    if (join->join.kind == SOL_JOIN_MARK)
        return conjunct->kind == SOL_EXPR_NOT && sol_expr_is_column(conjunct->args.items[0], join->join.mark.id) &&
               !keys_may_be_null(rewriter, join);
    SOL_EACH (key, join->join.keys) {
        if (conjunct->kind == SOL_EXPR_IS_NULL && key->equality == SOL_KEY_EQUAL &&
            sol_expr_equal(conjunct->args.items[0], key->right) &&
            passes_null(key->right, &sol_join_right(join)->output))
            return true;
    }
    return false;
}

/* Merges a filter's test of whether a row matched into the MARK or LEFT join below it. */
static void absorb_match_test(SolRewriter *rewriter, SolPlan *filter) {
    SolPlan *join = sol_plan_input(filter);
    bool is_mark = sol_plan_is_join(join, SOL_JOIN_MARK);
    if (!is_mark && !sol_plan_is_join(join, SOL_JOIN_LEFT))
        return;
    SolContext *context = rewriter->context;
    SOL_EACH (conjunct, filter->filter) {
        bool is_semi = is_mark && sol_expr_is_column(*conjunct, join->join.mark.id);
        if ((*conjunct)->is_volatile)
            return;
        if (!is_semi && !selects_unmatched(rewriter, join, *conjunct))
            continue;
        *conjunct = sol_expr_boolean(context, true);
        SolColumnList output = join->output;
        SolColumnList constants = is_mark ? sol_one_column(&join->join.mark) : sol_join_right(join)->output;
        join->join.kind = is_semi ? SOL_JOIN_SEMI : SOL_JOIN_ANTI;
        SOL_EACH (key, join->join.keys)
            key->equality = key->equality == SOL_KEY_NULL_AWARE ? SOL_KEY_EQUAL : key->equality;
        sol_join_pass_all(rewriter->arena, join);
        filter->inputs.items[0] =
            with_constant(context, join, output, constants, is_mark ? sol_expr_boolean(context, is_semi) : NULL);
        sol_rule_fired(rewriter, "the join with %s is %s join", sol_show_source(sol_join_right(join)),
                       is_semi ? "a semi" : "an anti");
        return;
    }
}

static void simplify(SolRewriter *rewriter, SolPlan *plan, const Demands *demands);

static void simplify_below_join(SolRewriter *rewriter, SolPlan *join, const Demands *demands) {
    SolJoinKind kind = join->join.kind;
    if (kind == SOL_JOIN_FULL || kind == SOL_JOIN_MARK) {
        simplify(rewriter, sol_join_left(join), kind == SOL_JOIN_MARK ? demands : NULL);
        simplify(rewriter, sol_join_right(join), NULL);
        return;
    }
    Demands matching = {sol_join_conjuncts(rewriter->context, join), NULL};
    Demands all = {matching.conditions, demands};
    simplify(rewriter, sol_join_left(join), kind == SOL_JOIN_INNER || kind == SOL_JOIN_SEMI ? &all : demands);
    simplify(rewriter, sol_join_right(join), kind == SOL_JOIN_INNER ? &all : &matching);
}

static void simplify(SolRewriter *rewriter, SolPlan *plan, const Demands *demands) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_JOIN) {
        weaken_outer_join(rewriter, plan, demands);
        simplify_below_join(rewriter, plan, demands);
    } else if (plan->kind == SOL_PLAN_FILTER) {
        absorb_match_test(rewriter, plan);
        simplify(rewriter, sol_plan_input(plan), &(Demands){plan->filter, demands});
    } else {
        bool passes_rows = plan->kind == SOL_PLAN_PROJECT && !sol_exprs_are_volatile(plan->project);
        SOL_EACH (input, plan->inputs)
            simplify(rewriter, *input, passes_rows ? demands : NULL);
    }
}

static SolPlan *simplify_root(SolRewriter *rewriter, SolPlan *root) {
    simplify(rewriter, root, NULL);
    return root;
}

void sol_simplify_joins(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, simplify_root); }
