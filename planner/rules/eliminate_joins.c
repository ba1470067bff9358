/* Removes a join with a side whose columns nobody reads, where it is known how many matches each row has: at most
 * one under an outer join, or exactly one for each key in a range that a unique side fills without gaps. A join
 * with one row of constants becomes a filter too. */
#include "planner/cost/keys.h"
#include "planner/rules/rules.h"

static bool shows_side(const SolPlan *join, size_t side, const SolExpr *except) {
    SOL_EACH (column, join->output) {
        if (sol_columns_contain(&join->inputs.items[side]->output, column->id) &&
            !(except && sol_expr_is_column(except, column->id)))
            return true;
    }
    return false;
}

/* Whether `key` has each integer within its bounds exactly once, and no other value. */
static bool fills_its_range(SolRewriter *rewriter, const SolPlan *plan, const SolExpr *key, SolBounds *bounds) {
    const SolExpr *column = sol_cast_is_widening(key) ? key->args.items[0] : key;
    bool counts_exactly = plan->kind == SOL_PLAN_RANGE ? plan->range.step == 1
                                                       : sol_is_memory_scan(plan) && !plan->scan.request.filters.count;
    if (!counts_exactly || column->kind != SOL_EXPR_COLUMN || !sol_type_is_integer(key->type) ||
        !sol_plan_is_unique_on(rewriter->estimator, plan, sol_one_column(&column->column)))
        return false;
    *bounds = sol_output_facts(rewriter->estimator, plan, key).bounds;
    if (!bounds->no_nulls || !bounds->has_min || !bounds->has_max)
        return false;
    SolInt128 size = sol_value_to_integer(key->type, &bounds->max) - sol_value_to_integer(key->type, &bounds->min) + 1;
    /* An estimate is never below one row, so only a greater one is a count. */
    return size > 1 && size < (1LL << 52) && (double)size == sol_estimate_rows(rewriter->estimator, plan);
}

/* Replaces an inner or semi join by a test of the other side's key against the range of `side`, if it can. */
static SolPlan *join_as_range_test(SolRewriter *rewriter, SolPlan *join, size_t side) {
    SolContext *context = rewriter->context;
    const SolJoinKey *key = &join->join.keys.items[0];
    const SolExpr *own = sol_key_on(key, side);
    const SolExpr *other = sol_key_on(key, !side);
    SolBounds range;
    if (!sol_expr_is_harmless(other) || shows_side(join, side, own) ||
        !fills_its_range(rewriter, join->inputs.items[side], own, &range))
        return NULL;
    SolExprList tests =
        SOL_EXPRS(context, sol_expr_compare(context, SOL_GE, other, sol_expr_constant(context, own->type, range.min)),
                  sol_expr_compare(context, SOL_LE, other, sol_expr_constant(context, own->type, range.max)));
    SolKnownBounds known = sol_known_bounds(rewriter->estimator, join, other);
    if (sol_expr_verdict(context, rewriter->arena, sol_expr_and(context, tests), &known) == SOL_ALL_ROWS)
        tests.count = 0;
    sol_rule_fired(rewriter, "%s has each %s of a range once, so the join %s",
                   sol_show_source(join->inputs.items[side]), sol_show_expr(rewriter, own),
                   tests.count ? "is a filter" : "changes nothing");
    SolExprList exprs = {0};
    SOL_EACH (column, join->output)
        SOL_PUSH(rewriter->arena, &exprs,
                 sol_expr_is_column(own, column->id) ? other : sol_expr_column(context, *column));
    return sol_plan_project(context, sol_plan_filter(context, join->inputs.items[!side], tests), exprs, join->output);
}

static SolPlan *join_as_constants(SolRewriter *rewriter, SolPlan *join, size_t side) {
    SolContext *context = rewriter->context;
    const SolPlan *row = join->inputs.items[side];
    SolPlan *filter = sol_plan_filter(context, join->inputs.items[!side], sol_join_conjuncts(context, join));
    SolPlan *project = sol_plan_project(context, filter, sol_columns_as_exprs(context, join->output), join->output);
    sol_plan_substitute(context, filter, row->output, row->project);
    sol_plan_substitute(context, project, row->output, row->project);
    sol_rule_fired(rewriter, "a join with one row of constants is a filter");
    return project;
}

static bool keeps_left_as_it_is(SolRewriter *rewriter, const SolPlan *join) {
    if (shows_side(join, 1, NULL))
        return false;
    switch (join->join.kind) {
    case SOL_JOIN_MARK: return !sol_columns_contain(&join->output, join->join.mark.id);
    case SOL_JOIN_SINGLE: return true;
    case SOL_JOIN_LEFT: return sol_join_side_is_unique(rewriter->estimator, join, 1);
    case SOL_JOIN_INNER:
        return !join->join.keys.count && !join->join.conditions.count && sol_plan_has_one_row(sol_join_right(join));
    default: return false;
    }
}

static SolPlan *eliminate(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_JOIN)
        return plan;
    if (keeps_left_as_it_is(rewriter, plan)) {
        sol_rule_fired(rewriter, "nothing reads the join with %s", sol_show_source(sol_join_right(plan)));
        return sol_plan_with_output(rewriter->context, sol_join_left(plan), plan->output);
    }
    for (size_t side = 0; side < 2; side++) {
        if (plan->join.kind == SOL_JOIN_INNER && sol_plan_is_constant_row(plan->inputs.items[side]))
            return join_as_constants(rewriter, plan, side);
    }
    const SolJoinPlan *join = &plan->join;
    if ((join->kind != SOL_JOIN_INNER && join->kind != SOL_JOIN_SEMI) || join->conditions.count ||
        join->keys.count != 1 || join->keys.items[0].equality != SOL_KEY_EQUAL)
        return plan;
    SolPlan *replacement = join_as_range_test(rewriter, plan, 1);
    if (!replacement && join->kind == SOL_JOIN_INNER)
        replacement = join_as_range_test(rewriter, plan, 0);
    return replacement ? replacement : plan;
}

void sol_eliminate_joins(SolRewriter *rewriter) {
    /* A join that was asked for by its method, or to see how it runs, stays. */
    const SolSettings *settings = &rewriter->context->settings;
    if (settings->join_method == SOL_JOIN_AUTO && settings->broadcast_threshold == SOL_THRESHOLD_UNSET)
        sol_rewrite_nodes(rewriter, eliminate);
}
