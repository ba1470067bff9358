/* Bounds on the keys of top rows. */
#include "planner/rules/top_bounds.h"

SolExprList sol_find_keys_of_row(SolRewriter *rewriter, SolPlan *input, SolSortKeyList keys, uint64_t row) {
    if (!keys.count)
        return (SolExprList){0};
    SolContext *context = rewriter->context;
    SolPlan *last = sol_plan_new(context, SOL_PLAN_SORT, NULL, NULL);
    last->sort.limit = (SolLimit){.count = 1, .offset = row};
    SolExprList values = {0};
    SOL_EACH (key, keys) {
        SolColumn column = sol_column_new(context, "key", key->expr->type);
        SOL_PUSH(context->arena, &values, key->expr);
        SOL_PUSH(context->arena, &last->output, column);
        SOL_PUSH(context->arena, &last->sort.keys,
                 (SolSortKey){sol_expr_column(context, column), key->descending, key->nulls_first});
    }
    SOL_PUSH(context->arena, &last->inputs, sol_plan_project(context, input, values, last->output));
    SolTable *found = sol_run_while_planning(rewriter, last);
    return found && sol_rows_of_run(context, found) ? sol_only_row_of_run(context, found) : (SolExprList){0};
}

/* True of the rows whose key sorts no later than `last`. */
static const SolExpr *sorts_up_to(SolContext *context, SolSortKey key, const SolExpr *last) {
    const SolExpr *is_null = sol_expr_is_null(context, key.expr);
    if (last->constant.is_null)
        return key.nulls_first ? is_null : sol_expr_boolean(context, true);
    const SolExpr *within = sol_expr_compare(context, key.descending ? SOL_GE : SOL_LE, key.expr, last);
    return key.nulls_first ? sol_expr_or(context, SOL_EXPRS(context, within, is_null)) : within;
}

SolExprList sol_rows_up_to(SolContext *context, SolSortKeyList keys, SolExprList last) {
    SolExprList conjuncts = {0};
    for (size_t i = keys.count; i-- > 0;) {
        SolExprList on_a_tie = conjuncts;
        conjuncts = SOL_EXPRS(context, sorts_up_to(context, keys.items[i], last.items[i]));
        if (!on_a_tie.count)
            continue;
        const SolExpr *ties = sol_expr_compare(context, SOL_NULL_SAFE_EQ, keys.items[i].expr, last.items[i]);
        SolExprList cases = SOL_EXPRS(context, sol_expr_not(context, ties), sol_expr_and(context, on_a_tie));
        SOL_PUSH(context->arena, &conjuncts, sol_expr_or(context, cases));
    }
    return conjuncts;
}
