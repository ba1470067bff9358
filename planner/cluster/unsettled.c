/* Rows that could differ from one run to the next, and that several tasks must yet agree on. */
#include "planner/cluster/passes.h"

/* Whether rows that are not settled are divided among tasks, which might then read them from different attempts. */
static bool divides_unsettled_rows(const SolClusterPlanner *planner, SolPlan *plan) {
    sol_check_stack();
    bool may_go_by_ranges = plan->kind == SOL_PLAN_SORT && !sol_limit_cuts(plan->sort.limit) &&
                            sol_is_exchange(sol_plan_input(plan), SOL_EXCHANGE_SINGLE);
    if (may_go_by_ranges || sol_is_exchange(plan, SOL_EXCHANGE_HASH))
        return !sol_plan_is_settled(planner, plan);
    SOL_EACH (input, plan->inputs)
        if (divides_unsettled_rows(planner, *input))
            return true;
    return false;
}

bool sol_needs_repeatable_tasks(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots)
        if (**root != planner->query && !sol_plan_is_settled(planner, **root))
            return true;
    return sol_plan_is_volatile(planner->query) || divides_unsettled_rows(planner, planner->query);
}

/* A recursion would otherwise compute the shared subplans that it reads for itself. */
static void gather_for_recursions(const SolClusterPlanner *planner, const SolPlan *plan, bool in_recursion) {
    sol_check_stack();
    SolShared *shared = plan->kind == SOL_PLAN_SHARED_READ ? plan->read.shared : NULL;
    if (in_recursion && shared && !sol_reads_gathered_rows(plan) && !sol_plan_is_settled(planner, shared->plan))
        shared->plan = sol_plan_exchange(planner->context, shared->plan, SOL_EXCHANGE_SINGLE);
    SOL_EACH (input, plan->inputs)
        gather_for_recursions(planner, *input, in_recursion || plan->kind == SOL_PLAN_RECURSION);
}

static void fix_rows(SolContext *context, SolPlan **root) {
    SolExprList keys = sol_columns_as_exprs(context, (*root)->output);
    *root = sol_plan_exchange(context, *root, keys.count ? SOL_EXCHANGE_HASH : SOL_EXCHANGE_SINGLE);
    (*root)->exchange.keys = keys;
}

void sol_fix_shared_rows(SolClusterPlanner *planner) {
    SolPlanSlotList roots = sol_cluster_roots(planner);
    SOL_EACH (root, roots) {
        if (**root != planner->query && (**root)->kind != SOL_PLAN_EXCHANGE && sol_plan_is_volatile(**root))
            fix_rows(planner->context, *root);
        gather_for_recursions(planner, **root, false);
    }
}
