/* Folds constants, and brings conditions into the forms that scans prune by and joins find keys in. */
#include "core/error.h"
#include "kernels/expr/mask.h"
#include "planner/rules/rules.h"

static bool is_constant(const SolExpr *expr) { return expr->kind == SOL_EXPR_CONSTANT; }
static bool is_null(const SolExpr *expr) { return is_constant(expr) && expr->constant.is_null; }

static SolExprList conjuncts_of(SolContext *context, const SolExpr *expr) {
    SolExprList conjuncts = {0};
    sol_expr_collect_conjuncts(context->arena, expr, &conjuncts);
    return conjuncts;
}

static bool is_in_every_term(SolContext *context, const SolExpr *conjunct, SolExprList terms) {
    for (size_t i = 1; i < terms.count; i++) {
        SolExprList conjuncts = conjuncts_of(context, terms.items[i]);
        if (sol_exprs_find(&conjuncts, conjunct) < 0)
            return false;
    }
    return true;
}

/* (a AND b) OR (a AND c) is a AND (b OR c). */
static const SolExpr *factor_or(SolContext *context, const SolExpr *expr) {
    SolExprList first = conjuncts_of(context, expr->args.items[0]);
    SolExprList common = {0};
    SOL_EACH (conjunct, first) {
        if (sol_expr_is_harmless(*conjunct) && is_in_every_term(context, *conjunct, expr->args))
            SOL_PUSH(context->arena, &common, *conjunct);
    }
    if (!common.count)
        return expr;
    SolExprList terms = {0};
    SOL_EACH (term, expr->args) {
        SolExprList conjuncts = conjuncts_of(context, *term);
        SolExprList rest = {0};
        SOL_EACH (conjunct, conjuncts) {
            if (sol_exprs_find(&common, *conjunct) < 0)
                SOL_PUSH(context->arena, &rest, *conjunct);
        }
        if (!rest.count)
            return sol_expr_and(context, common);
        SOL_PUSH(context->arena, &terms, sol_expr_and(context, rest));
    }
    SOL_PUSH(context->arena, &common, sol_expr_or(context, terms));
    return sol_expr_and(context, common);
}

/* x = 1 OR x = 2 is x IN (1, 2). */
static const SolExpr *or_as_in(SolContext *context, const SolExpr *expr) {
    SolExprList list = {0};
    SOL_EACH (term, expr->args) {
        const SolExpr *const *args = (*term)->args.items;
        if ((*term)->kind != SOL_EXPR_COMPARE || (*term)->comparison != SOL_EQ || !is_constant(args[1]) ||
            sol_type_is_nested(args[0]->type))
            return expr;
        if (!list.count)
            SOL_PUSH(context->arena, &list, args[0]);
        else if (!sol_expr_equal(list.items[0], args[0]))
            return expr;
        SOL_PUSH(context->arena, &list, args[1]);
    }
    return sol_expr_in(context, list);
}

static const SolExpr *simplify_connective(SolContext *context, const SolExpr *expr) {
    bool is_or = expr->kind == SOL_EXPR_OR;
    SolExprList terms = {0};
    bool nested = false;
    SOL_EACH (term, expr->args) {
        nested |= (*term)->kind == expr->kind;
        if (!is_constant(*term) || is_null(*term))
            SOL_PUSH(context->arena, &terms, *term);
        else if (sol_expr_is_true(*term) == is_or)
            return *term;
    }
    if (nested || terms.count < expr->args.count)
        expr = is_or ? sol_expr_or(context, terms) : sol_expr_and(context, terms);
    if (expr->kind == SOL_EXPR_OR)
        expr = factor_or(context, expr);
    return expr->kind == SOL_EXPR_OR ? or_as_in(context, expr) : expr;
}

static const SolExpr *negate(SolContext *context, const SolExpr *expr) {
    static const SolComparison opposites[] = {
        [SOL_EQ] = SOL_NE, [SOL_NE] = SOL_EQ, [SOL_LT] = SOL_GE,
        [SOL_LE] = SOL_GT, [SOL_GT] = SOL_LE, [SOL_GE] = SOL_LT,
    };
    sol_check_stack();
    if (expr->kind == SOL_EXPR_NOT)
        return expr->args.items[0];
    if (expr->kind == SOL_EXPR_COMPARE && expr->comparison != SOL_NULL_SAFE_EQ)
        return sol_expr_compare(context, opposites[expr->comparison], expr->args.items[0], expr->args.items[1]);
    if (expr->kind != SOL_EXPR_AND && expr->kind != SOL_EXPR_OR)
        return sol_expr_not(context, expr);
    SolExprList terms = {0};
    SOL_EACH (term, expr->args)
        SOL_PUSH(context->arena, &terms, negate(context, *term));
    return expr->kind == SOL_EXPR_AND ? sol_expr_or(context, terms) : sol_expr_and(context, terms);
}

static const SolExpr *simplify_not(SolContext *context, const SolExpr *expr) {
    const SolExpr *negated = negate(context, expr->args.items[0]);
    return negated->kind == SOL_EXPR_NOT && negated->args.items[0] == expr->args.items[0] ? expr : negated;
}

/* The constant in the narrower type `type`, rounded down or up, or NULL if it lies outside it.
 * With `direction` 0, also NULL if it would have to be rounded. */
static const SolExpr *narrow_constant(SolContext *context, const SolExpr *constant, const SolType *type,
                                      int direction) {
    if (!is_constant(constant) || is_null(constant))
        return NULL;
    SolInt128 wide = sol_value_to_integer(constant->type, &constant->constant);
    SolInt128 unit = sol_powers_of_ten[constant->type->scale - type->scale];
    SolInt128 number = wide / unit;
    SolInt128 remainder = wide % unit;
    if (remainder && !direction)
        return NULL;
    if (SOL_ORDER(remainder, 0) == direction)
        number += direction;
    SolInt128 largest =
        type->id == SOL_DECIMAL ? sol_powers_of_ten[type->precision] - 1 : ((SolInt128)1 << (8 * type->width - 1)) - 1;
    if (number > largest || number < -largest)
        return NULL;
    return sol_expr_constant(context, type, sol_value_from_integer(type, number));
}

static const SolExpr *simplify_comparison(SolContext *context, const SolExpr *expr) {
    const SolExpr *value = expr->args.items[0];
    const SolExpr *other = expr->args.items[1];
    SolComparison comparison = expr->comparison;
    if (is_constant(value) && !is_constant(other)) {
        SOL_SWAP(value, other);
        comparison = sol_comparison_mirrored(comparison);
    }
    if (is_null(other))
        return comparison == SOL_NULL_SAFE_EQ ? sol_expr_is_null(context, value) : sol_expr_null(context, expr->type);
    int direction = (comparison == SOL_LT || comparison == SOL_GE) - (comparison == SOL_LE || comparison == SOL_GT);
    while (sol_cast_is_widening(value)) {
        const SolExpr *narrow = narrow_constant(context, other, value->args.items[0]->type, direction);
        if (!narrow)
            break;
        value = value->args.items[0];
        other = narrow;
    }
    return value == expr->args.items[0] ? expr : sol_expr_compare(context, comparison, value, other);
}

static const SolExpr *simplify_in(SolContext *context, const SolExpr *expr) {
    const SolExpr *value = expr->args.items[0];
    if (expr->args.count == 2 && !sol_type_is_nested(value->type))
        return simplify_comparison(context, sol_expr_compare(context, SOL_EQ, value, expr->args.items[1]));
    if (!sol_cast_is_widening(value))
        return expr;
    SolExprList list = SOL_EXPRS(context, value->args.items[0]);
    for (size_t i = 1; i < expr->args.count; i++) {
        const SolExpr *narrow = narrow_constant(context, expr->args.items[i], list.items[0]->type, 0);
        if (!narrow)
            return expr;
        SOL_PUSH(context->arena, &list, narrow);
    }
    return sol_expr_in(context, list);
}

static const SolExpr *simplify_case(SolContext *context, const SolExpr *expr) {
    const SolExpr *const *args = expr->args.items;
    const SolExpr *otherwise = args[expr->args.count - 1];
    SolExprList branches = {0};
    for (size_t i = 0; i + 1 < expr->args.count; i += 2) {
        if (sol_expr_is_true(args[i])) {
            otherwise = args[i + 1];
            break;
        }
        if (!sol_expr_is_never_true(args[i])) {
            SOL_PUSH(context->arena, &branches, args[i]);
            SOL_PUSH(context->arena, &branches, args[i + 1]);
        }
    }
    SOL_PUSH(context->arena, &branches, otherwise);
    if (branches.count == expr->args.count)
        return expr;
    return branches.count == 1 ? otherwise : sol_expr_with_args(context, expr, branches);
}

static const SolExpr *simplify_node(SolContext *context, const SolExpr *expr) {
    switch (expr->kind) {
    case SOL_EXPR_AND:
    case SOL_EXPR_OR: return simplify_connective(context, expr);
    case SOL_EXPR_NOT: return simplify_not(context, expr);
    case SOL_EXPR_COMPARE: return simplify_comparison(context, expr);
    case SOL_EXPR_IN: return simplify_in(context, expr);
    case SOL_EXPR_CASE: return simplify_case(context, expr);
    default: return expr;
    }
}

static const SolExpr *simplify(SolContext *context, const SolExpr *expr) {
    if (!expr->args.count)
        return expr;
    sol_check_stack();
    SolExprList args = expr->args;
    for (size_t i = 0; i < args.count; i++) {
        const SolExpr *simpler = simplify(context, args.items[i]);
        if (simpler == args.items[i])
            continue;
        if (args.items == expr->args.items)
            args = sol_expr_list(context, args.items, args.count);
        args.items[i] = simpler;
    }
    if (args.items != expr->args.items)
        expr = sol_expr_fold(context, sol_expr_with_args(context, expr, args));
    return simplify_node(context, expr);
}

static void simplify_in_place(void *state, const SolExpr **expr) {
    SolRewriter *rewriter = state;
    const SolExpr *simpler = simplify(rewriter->context, sol_expr_fold(rewriter->context, *expr));
    if (simpler == *expr)
        return;
    *expr = simpler;
    sol_rule_fired(rewriter, "folded constants and simplified conditions");
}

static SolPlan *simplify_plan(SolRewriter *rewriter, SolPlan *plan) {
    sol_plan_each_expr(plan, simplify_in_place, rewriter);
    return plan;
}

void sol_simplify_expressions(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, simplify_plan); }
