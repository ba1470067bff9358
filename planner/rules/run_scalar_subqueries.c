/* A part of `adaptive`: runs the one-row inputs of joins first, as Spark does its scalar subqueries. Their values
 * become constants, by which the other side can prune files and estimate its rows. */
#include "planner/cost/cost.h"
#include "planner/cost/keys.h"
#include "planner/rules/rules.h"

/* Below this, the other side is done before another execution has started. */
#define MIN_OTHER_COST 1e4

static SolExprList only_row(SolContext *context, SolTable *table) {
    const SolPlan *plan = sol_plan_scan(context, table);
    SolCounters uncounted = {0};
    SolScan *scan =
        table->class->open_scan(table, &(SolScanOptions){context, context->memory, 1, &uncounted}, &plan->scan.request);
    SolBatch batch;
    SOL_ASSERT(scan->morsel_count == 1);
    scan->begin_morsel(scan, 0, 0);
    bool has_row = scan->next_batch(scan, 0, context->arena, &batch);
    SOL_ASSERT(has_row && batch.rows == 1);
    SolExprList values = {0};
    for (size_t i = 0; i < batch.column_count; i++) {
        const SolType *type = plan->output.items[i].type;
        SolValue value = sol_vector_get(&batch.columns[i], 0);
        SOL_PUSH(context->arena, &values,
                 sol_expr_constant(context, type, sol_value_copy(context->arena, type, &value)));
    }
    return values;
}

static bool should_run(SolRewriter *rewriter, const SolPlan *scalar, const SolPlan *other) {
    return sol_plan_has_one_row(scalar) && scalar->output.count && !sol_plan_is_constant_row(scalar) &&
           !sol_plan_has_node(scalar, sol_plan_is_shared_read) &&
           sol_plan_cost(rewriter->estimator, other) >= MIN_OTHER_COST;
}

static SolPlan *run_scalars(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind == SOL_PLAN_RECURSION)
        return plan;
    SolContext *context = rewriter->context;
    for (size_t side = 2; sol_plan_is_join(plan, SOL_JOIN_INNER) && side-- > 0;) {
        SolPlan **scalar = &plan->inputs.items[side];
        SolTable *row =
            should_run(rewriter, *scalar, plan->inputs.items[!side]) ? sol_run_while_planning(rewriter, *scalar) : NULL;
        if (row) {
            *scalar = sol_plan_project(context, sol_plan_one_row(context), only_row(context, row), (*scalar)->output);
            sol_rule_fired(rewriter, "the subquery over %s gave %s", row->name,
                           sol_show_exprs(rewriter, (*scalar)->project));
        }
    }
    sol_rewrite_inputs(rewriter, plan, run_scalars);
    return plan;
}

void sol_run_scalar_subqueries(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_roots(rewriter, run_scalars);
}
