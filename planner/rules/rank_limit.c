/* Tells a window of ranks how many the filter above it keeps, so that it need not sort whole partitions. */
#include "planner/rules/rules.h"

#include <inttypes.h>

static SolPlan *limit_ranks(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_FILTER || sol_plan_input(plan)->kind != SOL_PLAN_WINDOW ||
        sol_exprs_are_volatile(plan->filter))
        return plan;
    SolWindowPlan *window = &sol_plan_input(plan)->window;
    SolInt128 limit = INT64_MAX;
    SOL_EACH (call, window->calls) {
        if (call->function == SOL_WINDOW_DENSE_RANK)
            continue; /* it needs no later rows, but does not bound the rank */
        if (call->function != SOL_WINDOW_ROW_NUMBER && call->function != SOL_WINDOW_RANK)
            return plan;
        SolBounds bounds = {0};
        sol_narrow_bounds(&bounds, call->column, plan->filter);
        if (bounds.has_max)
            limit = SOL_MIN(limit, sol_value_to_integer(call->column.type, &bounds.max));
    }
    if (limit > 0 && limit < INT64_MAX) {
        window->rank_limit = (uint64_t)limit;
        sol_rule_fired(rewriter, "a window keeps the first %" PRIu64 " ranks", window->rank_limit);
    }
    return plan;
}

void sol_rank_limit(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, limit_ranks); }
