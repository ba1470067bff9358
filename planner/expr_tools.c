/* Small questions about expressions and lists of columns. */
#include "planner/expr_tools.h"

#include "core/error.h"
#include "kernels/expr/build.h"

/* The parameters of the lambdas around an expression. */
typedef struct LambdaScope {
    const SolColumnList *parameters;
    const struct LambdaScope *outer;
} LambdaScope;

/* Whether `expr` reads a column that is among `columns`, or with `among` false one that is not. */
static bool reads_column(const SolExpr *expr, const SolColumnList *columns, bool among, const LambdaScope *scope) {
    if (expr->kind == SOL_EXPR_COLUMN) {
        for (; scope; scope = scope->outer) {
            if (sol_columns_contain(scope->parameters, expr->column.id))
                return false;
        }
        return sol_columns_contain(columns, expr->column.id) == among;
    }
    sol_check_stack();
    LambdaScope inner = {&expr->parameters, scope};
    SOL_EACH (arg, expr->args) {
        if (reads_column(*arg, columns, among, expr->kind == SOL_EXPR_LAMBDA ? &inner : scope))
            return true;
    }
    return false;
}

bool sol_expr_reads_only(const SolExpr *expr, const SolColumnList *columns) {
    return !reads_column(expr, columns, false, NULL);
}

bool sol_expr_reads_any(const SolExpr *expr, const SolColumnList *columns) {
    return reads_column(expr, columns, true, NULL);
}

bool sol_expr_reads_columns(const SolExpr *expr) { return !sol_expr_reads_only(expr, &(SolColumnList){0}); }

typedef struct Substitution {
    SolContext *context;
    SolColumnList columns;
    SolExprList values;
} Substitution;

static const SolExpr *substitute_column(void *state, const SolExpr *expr) {
    const Substitution *substitution = state;
    if (expr->kind != SOL_EXPR_COLUMN)
        return NULL;
    long position = sol_column_find(&substitution->columns, expr->column.id);
    return position < 0 ? expr : substitution->values.items[position];
}

const SolExpr *sol_expr_substitute(SolContext *context, const SolExpr *expr, SolColumnList columns,
                                   SolExprList values) {
    return sol_expr_replace(context, expr, substitute_column, &(Substitution){context, columns, values});
}

long sol_exprs_find(const SolExprList *exprs, const SolExpr *expr) {
    for (size_t i = 0; i < exprs->count; i++) {
        if (sol_expr_equal(exprs->items[i], expr))
            return (long)i;
    }
    return -1;
}

bool sol_exprs_read_only(SolExprList exprs, const SolColumnList *columns) {
    SOL_EACH (expr, exprs) {
        if (!sol_expr_reads_only(*expr, columns))
            return false;
    }
    return true;
}

bool sol_exprs_are_harmless(SolExprList exprs) {
    SOL_EACH (expr, exprs) {
        if (!sol_expr_is_harmless(*expr))
            return false;
    }
    return true;
}

bool sol_exprs_are_volatile(SolExprList exprs) {
    SOL_EACH (expr, exprs) {
        if ((*expr)->is_volatile)
            return true;
    }
    return false;
}

void sol_exprs_collect_columns(SolArena *arena, SolExprList exprs, SolColumnList *columns) {
    SOL_EACH (expr, exprs)
        sol_expr_collect_columns(arena, *expr, columns);
}

SolColumnList sol_columns_copy(SolArena *arena, SolColumnList columns) {
    SolColumnList copy = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(arena, &copy, *column);
    return copy;
}

SolExprList sol_exprs_concat(SolArena *arena, SolExprList first, SolExprList second) {
    SolExprList all = {0};
    SOL_EACH (expr, first)
        SOL_PUSH(arena, &all, *expr);
    SOL_EACH (expr, second)
        SOL_PUSH(arena, &all, *expr);
    return all;
}

SolExprList sol_columns_as_exprs(SolContext *context, SolColumnList columns) {
    SolExprList exprs = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(context->arena, &exprs, sol_expr_column(context, *column));
    return exprs;
}

bool sol_cast_is_widening(const SolExpr *expr) {
    if (expr->kind != SOL_EXPR_CAST)
        return false;
    const SolType *from = expr->args.items[0]->type;
    return sol_type_is_exact(from) && sol_type_is_exact(expr->type) && sol_cast_is_lossless(from, expr->type);
}

const SolExpr *sol_without_widening(const SolExpr *expr) {
    while (sol_type_is_integer(expr->type) && sol_cast_is_widening(expr))
        expr = expr->args.items[0];
    return expr;
}
