/* Reasoning about expressions from the bounds of their columns, for pruning and for dropping filters. */
#pragma once

#include "kernels/expr/expr.h"

typedef enum SolVerdict { SOL_SOME_ROWS, SOL_NO_ROWS, SOL_ALL_ROWS } SolVerdict;

/* `bounds[i]` describes `columns.items[i]`; nothing is known of other columns. Both functions are thread-safe. */
typedef struct SolKnownBounds {
    SolColumnList columns;
    const SolBounds *bounds;
} SolKnownBounds;

SolBounds sol_expr_bounds(const SolContext *context, SolArena *scratch, const SolExpr *expr,
                          const SolKnownBounds *known);
/* On which rows the condition can be true. */
SolVerdict sol_expr_verdict(const SolContext *context, SolArena *scratch, const SolExpr *condition,
                            const SolKnownBounds *known);
