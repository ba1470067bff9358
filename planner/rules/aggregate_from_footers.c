/* Answers MIN, MAX and COUNT of a whole table's columns from its footers, where those state them exactly.
 * A scan needs no help with COUNT(*) alone: it decodes nothing for that. */
#include "io/file_table.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

static bool is_summary(const SolAggregateCall *call) {
    if (call->filter || call->args.count > 1 || (call->args.count && call->args.items[0]->kind != SOL_EXPR_COLUMN))
        return false;
    return sol_call_is_extreme(call) || (sol_call_is(call, "count") && !call->distinct);
}

/* NULL if the summary does not say. */
static const SolExpr *result_from(SolContext *context, const SolAggregateCall *call, const SolColumnSummary *summary) {
    if (sol_call_is(call, "count"))
        return summary->values < 0 ? NULL : sol_expr_integer(context, call->type, summary->values);
    if (!summary->has_extremes)
        return NULL;
    return sol_expr_constant(context, call->type, sol_call_is(call, "min") ? summary->min : summary->max);
}

static SolPlan *summarize(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || plan->aggregate.keys.count)
        return plan;
    const SolPlan *scan = sol_plan_input(plan);
    SolFileTable *table = scan->kind == SOL_PLAN_SCAN ? sol_as_file_table(scan->scan.table) : NULL;
    if (!table || !scan->output.count || scan->scan.request.filters.count)
        return plan;
    SOL_EACH (call, plan->aggregate.calls) {
        if (!is_summary(call))
            return plan;
    }
    SolColumnSummary *summaries = SOL_NEW_ARRAY(rewriter->arena, SolColumnSummary, scan->output.count);
    SolColumnSummary all_rows = {
        .values = sol_file_table_summarize(table, rewriter->context, &scan->scan.request, summaries)};
    if (all_rows.values < 0)
        return plan;
    SolExprList results = {0};
    SOL_EACH (call, plan->aggregate.calls) {
        const SolColumnSummary *summary =
            call->args.count ? &summaries[sol_column_find(&scan->output, call->args.items[0]->column.id)] : &all_rows;
        const SolExpr *result = result_from(rewriter->context, call, summary);
        if (!result) {
            sol_rule_refused(rewriter, "the footers do not state %s exactly", sol_show_call(rewriter, call));
            return plan;
        }
        SOL_PUSH(rewriter->arena, &results, result);
    }
    sol_rule_fired(rewriter, "no row of %s is read", table->table.name);
    return sol_plan_project(rewriter->context, sol_plan_one_row(rewriter->context), results, plan->output);
}

void sol_aggregate_from_footers(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, summarize); }
