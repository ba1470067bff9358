/* A part of `adaptive`. A join's build side is held in memory anyway, so one whose size is only a guess is
 * run as a stage of its own. Its real size then decides the order of joins, the build side and the method. */
#include "core/error.h"
#include "planner/cost/cost.h"
#include "planner/rules/rules.h"

/* A stage's rows are copied and measured once more, which must be little beside the join and its inputs. */
#define MIN_COST_PER_STAGE_ROW 40.0
#define MIN_JOIN_COST 1e6
#define MAX_STAGE_ROWS 1e6

/* Whether a key filter on one of `filtered` would reach the build side, which a stage run now could not use. */
static bool awaits_key_filter(const SolPlan *join, size_t build_side, const SolColumnList *filtered) {
    SOL_EACH (column, join->inputs.items[build_side]->output) {
        if (sol_columns_contain(filtered, column->id))
            return true;
    }
    SOL_EACH (key, join->join.keys) {
        if (sol_expr_reads_any(sol_key_on(key, !build_side), filtered))
            return true;
    }
    return false;
}

/* A stage would compute a shared subplan again, and take its partitions away from a partition join. */
static bool is_worth_a_stage(SolEstimator *estimator, const SolPlan *join, const SolPlan *build) {
    double rows = sol_estimate_rows(estimator, build);
    if (rows > MAX_STAGE_ROWS || !build->output.count || !sol_estimate_is_guess(estimator, build) ||
        sol_plan_has_node(build, sol_plan_is_shared_read) || sol_plan_has_node(build, sol_is_partitioned_scan))
        return false;
    return sol_plan_cost(estimator, join) > SOL_MAX(MIN_JOIN_COST, MIN_COST_PER_STAGE_ROW * rows);
}

static bool run_stage(SolRewriter *rewriter, SolPlan **slot) {
    double expected = sol_estimate_rows(rewriter->estimator, *slot);
    SolTable *rows = sol_run_while_planning(rewriter, *slot);
    if (!rows)
        return false;
    SolPlan *scan = sol_plan_scan(rewriter->context, rows);
    scan->output = scan->scan.request.columns = (*slot)->output;
    scan->note = "result of an earlier stage";
    sol_replace_plan(slot, scan);
    sol_rule_fired(rewriter, "the stage over %s gave %.0f rows, for an estimate of %.0f", rows->name,
                   rows->class->estimate_rows(rows, rewriter->context, &scan->scan.request), expected);
    return true;
}

/* Runs the first doubtful build side, and returns whether there was one. Key filters will apply to `filtered`. */
static bool visit(SolRewriter *rewriter, SolPlan *plan, SolColumnList filtered);

static bool visit_join(SolRewriter *rewriter, SolPlan *join, SolColumnList filtered) {
    size_t build_side = !sol_join_builds_left(rewriter->estimator, join);
    SolPlan **build = &join->inputs.items[build_side];
    if (visit(rewriter, *build, filtered))
        return true;
    if (join->join.keys.count && !awaits_key_filter(join, build_side, &filtered) &&
        is_worth_a_stage(rewriter->estimator, join, *build) && run_stage(rewriter, build))
        return true;
    filtered = sol_columns_copy(rewriter->arena, filtered);
    if (sol_join_drops_unmatched(join->join.kind, !build_side)) {
        SOL_EACH (key, join->join.keys)
            sol_expr_collect_columns(rewriter->arena, sol_key_on(key, !build_side), &filtered);
    }
    return visit(rewriter, join->inputs.items[!build_side], filtered);
}

static bool visit(SolRewriter *rewriter, SolPlan *plan, SolColumnList filtered) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_JOIN)
        return visit_join(rewriter, plan, filtered);
    if (plan->kind == SOL_PLAN_RECURSION)
        return false;
    filtered = sol_columns_copy(rewriter->arena, filtered);
    for (size_t i = 0; plan->kind == SOL_PLAN_AGGREGATE && i < plan->aggregate.keys.count; i++) {
        if (sol_columns_contain(&filtered, plan->output.items[i].id))
            sol_expr_collect_columns(rewriter->arena, plan->aggregate.keys.items[i], &filtered);
    }
    SOL_EACH (input, plan->inputs) {
        if (visit(rewriter, *input, filtered))
            return true;
    }
    return false;
}

void sol_run_doubtful_stage(SolRewriter *rewriter) {
    if (!rewriter->optimizer->run_early)
        return;
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots) {
        if (visit(rewriter, **root, (SolColumnList){0}))
            return;
    }
}
