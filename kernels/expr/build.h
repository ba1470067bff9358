/* What the constructors of expressions share. */
#pragma once

#include "kernels/expr/expr.h"

/* A node with the flags that its arguments imply. */
SolExpr *sol_expr_new(SolContext *context, SolExprKind kind, const SolType *type, SolExprList args);
/* A constant that was computed, and so is no literal. */
const SolExpr *sol_expr_computed(SolContext *context, const SolType *type, SolValue value);

/* Casts, and folds the result if it is constant. */
const SolExpr *sol_expr_coerce(SolContext *context, const SolExpr *value, const SolType *type);
/* The smallest decimal type that holds an integer type; a decimal type is returned as it is. */
const SolType *sol_decimal_for_type(const SolType *type);
/* The type that an operand counts as beside a decimal: an integer literal takes only the digits it needs. */
const SolType *sol_type_beside_decimal(const SolExpr *operand);
/* sol_common_type, but the names of struct fields need not agree. */
const SolType *sol_comparison_type(SolContext *context, const SolType *a, const SolType *b);
/* Casts items `first`, `first + step`, ... in place to their common type, or raises DATA_DIFF_TYPES for `name`. */
const SolType *sol_expr_unify(SolContext *context, const char *name, SolExprList items, size_t first, size_t step);
const SolExpr *sol_expr_coalesce(SolContext *context, SolExprList args);

/* Equal, and with fields named in the same case, which shows in JSON and matters to a cast from VARIANT. */
bool sol_type_identical(const SolType *a, const SolType *b);
bool sol_cast_can_fail(const SolType *from, const SolType *to);
/* The type's name as Spark's errors spell it, in capitals. */
const char *sol_type_label(SolArena *arena, const SolType *type);
/* A value as SQL would spell it. `context` gives the time zone; NULL stands for UTC. */
void sol_literal_print(const SolContext *context, SolText *text, const SolType *type, const SolValue *value);

SOL_INLINE bool sol_type_is_interval(const SolType *type) {
    return type->id >= SOL_INTERVAL_MONTHS && type->id <= SOL_INTERVAL_CALENDAR;
}

SOL_INLINE bool sol_type_is_timestamp(const SolType *type) {
    return type->id >= SOL_TIMESTAMP && type->id <= SOL_TIMESTAMP_NTZ_NANOS;
}

/* Whether a timestamp is an instant, and not a reading of a wall clock. */
SOL_INLINE bool sol_type_is_instant(const SolType *type) {
    return type->id == SOL_TIMESTAMP || type->id == SOL_TIMESTAMP_NANOS;
}

SOL_INLINE bool sol_type_is_datetime(const SolType *type) {
    return type->id == SOL_DATE || sol_type_is_timestamp(type);
}
SOL_INLINE bool sol_type_is_exact(const SolType *type) { return sol_type_is_integer(type) || type->id == SOL_DECIMAL; }
