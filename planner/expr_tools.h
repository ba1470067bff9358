/* Small questions about expressions and lists of columns, that rules and costs have in common. */
#pragma once

#include "kernels/expr/expr.h"

/* Lists of one item, which they borrow. */
SOL_INLINE SolColumnList sol_one_column(const SolColumn *column) { return (SolColumnList){(SolColumn *)column, 1, 1}; }
SOL_INLINE SolExprList sol_one_expr(const SolExpr **expr) { return (SolExprList){expr, 1, 1}; }

SOL_INLINE bool sol_columns_contain(const SolColumnList *columns, SolColumnId id) {
    return sol_column_find(columns, id) >= 0;
}
/* Floating-point values can be equal and yet differ, in the sign of zero, and so can what is computed from them. */
SOL_INLINE bool sol_equal_means_identical(const SolType *type) {
    return !sol_type_is_floating(type) && !sol_type_is_nested(type);
}
SOL_INLINE bool sol_expr_is_column(const SolExpr *expr, SolColumnId id) {
    return expr->kind == SOL_EXPR_COLUMN && expr->column.id == id;
}
/* Whether the expression may be evaluated on more rows, or more often, than was written. */
SOL_INLINE bool sol_expr_is_harmless(const SolExpr *expr) { return !expr->can_raise && !expr->is_volatile; }
SOL_INLINE bool sol_expr_is_true(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_CONSTANT && !expr->constant.is_null && expr->constant.boolean;
}
/* Whether a condition is the constant FALSE or NULL. */
SOL_INLINE bool sol_expr_is_never_true(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_CONSTANT && !sol_expr_is_true(expr);
}

/* Whether `expr` reads no column but these; whether it reads one of them; whether it reads any at all. */
bool sol_expr_reads_only(const SolExpr *expr, const SolColumnList *columns);
bool sol_expr_reads_any(const SolExpr *expr, const SolColumnList *columns);
bool sol_expr_reads_columns(const SolExpr *expr);
/* Whether it reads some of these columns, and no other. */
SOL_INLINE bool sol_expr_belongs_to(const SolExpr *expr, const SolColumnList *columns) {
    return sol_expr_reads_only(expr, columns) && sol_expr_reads_columns(expr);
}
/* `expr` with `values.items[i]` in place of column i. */
const SolExpr *sol_expr_substitute(SolContext *context, const SolExpr *expr, SolColumnList columns, SolExprList values);
/* The position of an equal expression, or -1. */
long sol_exprs_find(const SolExprList *exprs, const SolExpr *expr);
bool sol_exprs_read_only(SolExprList exprs, const SolColumnList *columns);
bool sol_exprs_are_harmless(SolExprList exprs);
bool sol_exprs_are_volatile(SolExprList exprs);
/* Adds the columns that they read and the list lacks. */
void sol_exprs_collect_columns(SolArena *arena, SolExprList exprs, SolColumnList *columns);
/* New lists. */
SolColumnList sol_columns_copy(SolArena *arena, SolColumnList columns);
SolExprList sol_exprs_concat(SolArena *arena, SolExprList first, SolExprList second);
SolExprList sol_columns_as_exprs(SolContext *context, SolColumnList columns);
/* Whether the cast keeps each value of an integer or decimal exactly. */
bool sol_cast_is_widening(const SolExpr *expr);
/* The expression without casts to a wider integer. */
const SolExpr *sol_without_widening(const SolExpr *expr);
