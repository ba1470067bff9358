/* Questions and edits that several of the passes need. */
#include "planner/cluster/passes.h"

#include "io/file_table.h"
#include "planner/rules/partial_aggregates.h"

/* More tasks than this are taken to run in waves, or to compete for the storage and the network. */
#define TASKS_AT_ONCE 16
#define FILE_COST 2e5
#define FETCHED_BYTE_COST 0.15 /* for each byte once decoded */

SolPlanSlotList sol_cluster_roots(SolClusterPlanner *planner) {
    return sol_plan_roots(planner->context->arena, (SolPlanList){&planner->query, 1, 1});
}

double sol_time_divided(const SolClusterPlanner *planner, double work) {
    return work / (double)SOL_MIN(planner->partitions, TASKS_AT_ONCE);
}

double sol_time_saved(const SolClusterPlanner *planner, double work) { return work - sol_time_divided(planner, work); }

double sol_time_repeated(const SolClusterPlanner *planner, double work) {
    return sol_time_divided(planner, work * (double)planner->partitions);
}

/* Of fetching files from shared storage, which a key filter seldom makes less. */
static double storage_cost(SolEstimator *estimator, const SolPlan *plan) {
    sol_check_stack();
    const SolFileTable *table = plan->kind == SOL_PLAN_SCAN ? sol_as_file_table(plan->scan.table) : NULL;
    if (table) {
        double bytes = sol_scan_rows_read(estimator, plan) * sol_estimate_width(plan->scan.request.columns);
        return FILE_COST * (double)table->files.count + FETCHED_BYTE_COST * bytes;
    }
    double cost = 0;
    SOL_EACH (input, plan->inputs)
        cost += storage_cost(estimator, *input);
    return cost;
}

double sol_whole_cost(const SolClusterPlanner *planner, SolPlan *plan) {
    double cost = 0;
    SolPlanSlotList roots = sol_plan_roots(planner->context->arena, (SolPlanList){&plan, 1, 1});
    SOL_EACH (root, roots)
        cost += sol_plan_cost(planner->estimator, **root) + storage_cost(planner->estimator, **root);
    return cost;
}

static bool is_exact(const SolAggregateCall *call) {
    static const char *const names[] = {"count", "sum", "avg", "min", "max"};
    /* An average of integers is a DOUBLE, summed as such. */
    return sol_call_is_one_of(call, names, SOL_COUNT_OF(names)) && sol_equal_means_identical(call->type);
}

static bool depends_on_order(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_AGGREGATE:
        SOL_EACH (key, plan->aggregate.keys)
            if (!sol_equal_means_identical((*key)->type))
                return true;
        SOL_EACH (call, plan->aggregate.calls)
            if (!is_exact(call))
                return true;
        return false;
    case SOL_PLAN_SORT: return sol_limit_cuts(plan->sort.limit);
    case SOL_PLAN_LIMIT:
    case SOL_PLAN_WINDOW:
    case SOL_PLAN_RECURSION: return true;
    default: return false;
    }
}

bool sol_plan_is_settled(const SolClusterPlanner *planner, SolPlan *plan) {
    SolPlanSlotList roots = sol_plan_roots(planner->context->arena, (SolPlanList){&plan, 1, 1});
    SOL_EACH (root, roots)
        if (sol_plan_is_volatile(**root) || sol_plan_has_node(**root, depends_on_order))
            return false;
    return true;
}

bool sol_merges_states(const SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE)
        return false;
    SOL_EACH (call, plan->aggregate.calls)
        if (call->distinct)
            return false;
    return true;
}

SolPlan *sol_project_new(SolContext *context, SolPlan *input, SolExprList exprs) {
    SolColumnList columns = {0};
    SOL_EACH (expr, exprs)
        SOL_PUSH(context->arena, &columns, sol_column_new(context, "key", (*expr)->type));
    SolPlan *project = sol_plan_project(context, input, exprs, columns);
    project->estimated_rows = input->estimated_rows;
    return project;
}
