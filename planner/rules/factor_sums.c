/* Moves a constant term out of a sum of integers: SUM(x + c) is SUM(x) + c * COUNT(x). Sums that differ only in their
 * constants then share their work. */
#include "planner/cost/row_bound.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

#include <math.h>

/* With each part below this, neither they nor their sum can overflow. */
#define MAX_PART 0x1p62

static bool is_small(SolRewriter *rewriter, const SolPlan *plan, const SolExpr *value) {
    SolBounds bounds = sol_expr_facts(rewriter->estimator, plan, value).bounds;
    double low, high;
    return sol_bounds_as_numbers(value->type, &bounds, &low, &high) &&
           fmax(-low, high) * sol_most_rows(rewriter->estimator, plan) < MAX_PART;
}

static bool is_shifted_sum(const SolAggregateCall *call) {
    if (!sol_call_is(call, "sum") || call->distinct || call->type->id != SOL_BIGINT)
        return false;
    const SolExpr *term = call->args.items[0];
    const char *name = sol_expr_function_name(term);
    return (!strcmp(name, "+") || !strcmp(name, "-")) && !term->is_volatile &&
           term->args.items[1]->kind == SOL_EXPR_CONSTANT;
}

static const SolExpr *factor(SolRewriter *rewriter, SolPlan *aggregate, const SolAggregateCall *call) {
    SolContext *context = rewriter->context;
    const SolExpr *term = call->args.items[0];
    const SolExpr *value = term->args.items[0];
    const SolExpr *sum = sol_add_call(context, aggregate, sol_call_of(context, "sum", value, call->filter));
    const SolExpr *count = sol_add_call(context, aggregate, sol_call_of(context, "count", value, call->filter));
    const SolExpr *shift = sol_expr_call(context, "*", SOL_EXPRS(context, count, term->args.items[1]));
    return sol_expr_call(context, sol_expr_function_name(term), SOL_EXPRS(context, sum, shift));
}

static SolPlan *factor_sums(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE)
        return plan;
    SolAggregateCallList calls = plan->aggregate.calls;
    bool *chosen = SOL_NEW_ARRAY(rewriter->arena, bool, calls.count);
    size_t count = 0;
    SolExprList values = {0};
    for (size_t i = 0; i < calls.count; i++) {
        if (!is_shifted_sum(&calls.items[i]))
            continue;
        /* A term has bounds only if it does not overflow, which is an error that must stay. */
        const SolExpr *term = calls.items[i].args.items[0];
        chosen[i] = is_small(rewriter, plan, term) && is_small(rewriter, plan, term->args.items[0]) &&
                    is_small(rewriter, plan, term->args.items[1]);
        count += chosen[i];
        if (chosen[i] && sol_exprs_find(&values, term->args.items[0]) < 0)
            SOL_PUSH(rewriter->arena, &values, term->args.items[0]);
    }
    if (count <= 2 * values.count)
        return plan;
    sol_rule_fired(rewriter, "%zu sums come from the sum and count of %s", count, sol_show_exprs(rewriter, values));
    return sol_replace_calls(rewriter, plan, chosen, factor);
}

void sol_factor_sums(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, factor_sums); }
