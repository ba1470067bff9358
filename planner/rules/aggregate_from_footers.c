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

/* Leaves in the aggregate only the calls that the summaries of the scan's columns do not answer. */
static SolPlan *answer_calls(SolRewriter *rewriter, SolPlan *plan, const SolColumnSummary *summaries,
                             const SolColumnSummary *all_rows) {
    SolContext *context = rewriter->context;
    SolPlan *scan = sol_plan_input(plan);
    SolPlan *rest = sol_plan_aggregate(context, scan, (SolExprList){0}, (SolAggregateCallList){0});
    SolExprList results = {0};
    size_t answered = 0;
    SOL_EACH (call, plan->aggregate.calls) {
        const SolExpr *result = NULL;
        if (is_summary(call)) {
            long column = call->args.count ? sol_column_find(&scan->output, call->args.items[0]->column.id) : -1;
            result = result_from(context, call, column < 0 ? all_rows : &summaries[column]);
            if (!result)
                sol_rule_refused(rewriter, "the footers do not state %s exactly", sol_show_call(rewriter, call));
        }
        answered += result && call->args.count;
        SOL_PUSH(context->arena, &results, result ? result : sol_add_call(context, rest, *call));
    }
    if (!answered)
        return plan;
    if (rest->output.count)
        sol_rule_fired(rewriter, "%zu calls need no row of %s", answered, sol_show_source(scan));
    else
        sol_rule_fired(rewriter, "no row of %s is read", sol_show_source(scan));
    return sol_plan_project(context, rest->output.count ? rest : sol_plan_one_row(context), results, plan->output);
}

static SolPlan *summarize(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || plan->aggregate.keys.count)
        return plan;
    const SolPlan *scan = sol_plan_input(plan);
    SolFileTable *table = scan->kind == SOL_PLAN_SCAN ? sol_as_file_table(scan->scan.table) : NULL;
    if (!table || !scan->output.count || scan->scan.request.filters.count)
        return plan;
    bool has_summaries = false;
    SOL_EACH (call, plan->aggregate.calls)
        has_summaries |= call->args.count && is_summary(call);
    if (!has_summaries)
        return plan;
    SolColumnSummary *summaries = SOL_NEW_ARRAY(rewriter->arena, SolColumnSummary, scan->output.count);
    SolColumnSummary all_rows = {
        .values = sol_file_table_summarize(table, rewriter->context, &scan->scan.request, summaries)};
    if (all_rows.values < 0)
        return plan;
    return answer_calls(rewriter, plan, summaries, &all_rows);
}

void sol_aggregate_from_footers(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, summarize); }
