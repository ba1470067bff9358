/* A part of `adaptive`. The top rows of a wide table are found by their keys alone, and the last row's keys become a
 * filter. The other columns are then decoded only in the pages that hold a winner. */
#include "io/scan/scan.h"
#include "planner/rules/rules.h"

/* The first pass reads at most this share of the bytes, and keeps at most this share of the rows. */
#define MAX_SHARE 0.25
/* With winners closer together than this, most pages hold one. */
#define MIN_ROWS_PER_WINNER 32768.0

static double stored_bytes(SolContext *context, const SolPlan *scan, SolColumnList columns) {
    const SolScanRequest *request = &scan->scan.request;
    double bytes = 0;
    SOL_EACH (column, columns)
        bytes += sol_file_table_sample_bytes(sol_as_file_table(scan->scan.table), context, request,
                                             (size_t)sol_column_find(&request->columns, column->id));
    return bytes;
}

/* As many of the sort's first keys as are cheap to read, over the scan's columns. */
static SolSortKeyList cheap_keys(SolContext *context, const SolPlan *sort, const SolPlan *scan) {
    const SolPlan *input = sol_plan_input(sort);
    double budget = MAX_SHARE * stored_bytes(context, scan, scan->scan.request.columns);
    SolColumnList read = {0};
    sol_exprs_collect_columns(context->arena, scan->scan.request.filters, &read);
    SolSortKeyList keys = {0};
    SOL_EACH (written, sort->sort.keys) {
        SolSortKey key = *written;
        if (input != scan)
            key.expr = sol_expr_substitute(context, key.expr, input->output, input->project);
        sol_expr_collect_columns(context->arena, key.expr, &read);
        if (sol_type_is_nested(key.expr->type) || stored_bytes(context, scan, read) >= budget)
            break;
        SOL_PUSH(context->arena, &keys, key);
    }
    return keys;
}

/* The keys of the last row that the sort needs, or none if there are fewer rows. */
static SolExprList find_last_keys(SolRewriter *rewriter, const SolPlan *scan, SolSortKeyList keys, uint64_t needed) {
    SolContext *context = rewriter->context;
    SolPlan *last = sol_plan_new(context, SOL_PLAN_SORT, NULL, NULL);
    last->sort.limit = (SolLimit){.count = 1, .offset = needed - 1};
    SolExprList values = {0};
    SOL_EACH (key, keys) {
        SolColumn column = sol_column_new(context, "key", key->expr->type);
        SOL_PUSH(context->arena, &values, key->expr);
        SOL_PUSH(context->arena, &last->output, column);
        SOL_PUSH(context->arena, &last->sort.keys,
                 (SolSortKey){sol_expr_column(context, column), key->descending, key->nulls_first});
    }
    SolColumnList read = {0};
    sol_exprs_collect_columns(context->arena, values, &read);
    SolPlan narrow = *scan;
    SOL_PUSH(context->arena, &last->inputs,
             sol_plan_project(context, sol_plan_with_output(context, &narrow, read), values, last->output));
    SolTable *row = sol_run_while_planning(rewriter, last);
    return row && sol_rows_of_run(context, row) ? sol_only_row_of_run(context, row) : (SolExprList){0};
}

/* True of the rows whose key sorts no later than `last`. */
static const SolExpr *sorts_up_to(SolContext *context, SolSortKey key, const SolExpr *last) {
    const SolExpr *is_null = sol_expr_is_null(context, key.expr);
    if (last->constant.is_null)
        return key.nulls_first ? is_null : sol_expr_boolean(context, true);
    const SolExpr *within = sol_expr_compare(context, key.descending ? SOL_GE : SOL_LE, key.expr, last);
    return key.nulls_first ? sol_expr_or(context, SOL_EXPRS(context, within, is_null)) : within;
}

/* The same for all keys, as conjuncts. The first is of the first key alone, so that it can prune. */
static SolExprList rows_up_to(SolContext *context, SolSortKeyList keys, SolExprList last) {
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

static SolPlan *run_keys(SolRewriter *rewriter, SolPlan *sort) {
    if (sort->kind != SOL_PLAN_SORT || !sort->sort.limit.count)
        return sort;
    SolContext *context = rewriter->context;
    SolPlan *input = sol_plan_input(sort);
    SolPlan *scan = input->kind == SOL_PLAN_PROJECT ? sol_plan_input(input) : input;
    uint64_t needed = sol_limit_end(&sort->sort.limit);
    if (scan->kind != SOL_PLAN_SCAN || !sol_as_file_table(scan->scan.table) || sol_plan_is_volatile(sort) ||
        (double)needed * MIN_ROWS_PER_WINNER > sol_scan_rows_read(rewriter->estimator, scan) ||
        (double)needed > MAX_SHARE * sol_estimate_rows(rewriter->estimator, scan))
        return sort;
    SolSortKeyList keys = cheap_keys(context, sort, scan);
    SolExprList last = keys.count ? find_last_keys(rewriter, scan, keys, needed) : (SolExprList){0};
    if (!last.count)
        return sort;
    SolScanRequest *request = &scan->scan.request;
    request->filters = sol_exprs_concat(context->arena, request->filters, rows_up_to(context, keys, last));
    scan->note = "top keys found while planning";
    sol_rule_fired(rewriter, "the top rows of %s end at [%s]", sol_show_source(scan), sol_show_exprs(rewriter, last));
    return sort;
}

void sol_run_top_keys(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_outside_recursions(rewriter, run_keys);
}
