/* A part of `adaptive`. The top rows of a wide table are found by their keys alone, and the last row's keys become a
 * filter. The other columns are then decoded only in the pages that hold a winner. */
#include "io/scan/scan.h"
#include "planner/rules/rules.h"
#include "planner/rules/top_bounds.h"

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
    SolColumnList read = {0};
    SOL_EACH (key, keys)
        sol_expr_collect_columns(context->arena, key->expr, &read);
    SolPlan narrow = *scan;
    SolExprList last = sol_find_keys_of_row(rewriter, sol_plan_with_output(context, &narrow, read), keys, needed - 1);
    if (!last.count)
        return sort;
    SolScanRequest *request = &scan->scan.request;
    request->filters = sol_exprs_concat(context->arena, request->filters, sol_rows_up_to(context, keys, last));
    scan->note = "top keys found while planning";
    sol_rule_fired(rewriter, "the top rows of %s end at [%s]", sol_show_source(scan), sol_show_exprs(rewriter, last));
    return sort;
}

void sol_run_top_keys(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_outside_recursions(rewriter, run_keys);
}
