/* Calls and casts that keep a time zone other than the statement's. */
#pragma once

#include "kernels/expr/expr.h"

/* `expr`, with each part that depends on the time zone tied to the one in the settings of `zoned`. That context must
 * outlive the statement's execution. Parts that are tied already stay so. */
const SolExpr *sol_expr_keep_zone(SolContext *context, const SolContext *zoned, const SolExpr *expr);
