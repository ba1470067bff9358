/* Aggregates the large side of a join first, by the columns that are needed further up. The join then repeats or
 * drops a partial result just as it would have each of its rows, so the other side's keys need not be unique. */
#include "planner/cost/cost.h"
#include "planner/rules/partial_aggregates.h"
#include "planner/rules/rules.h"

#include <math.h>

/* An input must shrink to this share of its rows, and the gain exceed the cost by this much, as estimates err. */
#define MAX_GROUP_SHARE 0.7
#define SAFETY_MARGIN 1.1

/* A step from a join down to the input that holds the aggregates' arguments. */
typedef struct Step {
    SolPlan *join;
    size_t side;
    bool padded;        /* here or above, that input is on the padded side of an outer join */
    SolColumnList keys; /* the input's columns that this step and those above read */
} Step;

typedef SOL_LIST(Step) Path;

static SolPlan *step_input(const Step *step) { return step->join->inputs.items[step->side]; }

/* Whether each call skips a row of NULLs. */
static bool calls_skip_padding(const SolAggregatePlan *aggregate) {
    SOL_EACH (call, aggregate->calls) {
        if (call->args.count != 1 || call->args.items[0]->kind != SOL_EXPR_COLUMN)
            return false;
    }
    return true;
}

static SolExprList call_exprs(SolArena *arena, const SolAggregatePlan *aggregate) {
    SolExprList exprs = {0};
    SOL_EACH (call, aggregate->calls) {
        SOL_EACH (arg, call->args)
            SOL_PUSH(arena, &exprs, *arg);
        if (call->filter)
            SOL_PUSH(arena, &exprs, call->filter);
    }
    return exprs;
}

/* The input of the join that could be aggregated, or -1. */
static int choose_side(SolRewriter *rewriter, const SolPlan *join, const SolAggregatePlan *aggregate,
                       SolExprList args) {
    SolJoinKind kind = join->join.kind;
    bool left_fits = kind != SOL_JOIN_FULL && sol_exprs_read_only(args, &sol_join_left(join)->output);
    bool right_fits = (kind == SOL_JOIN_INNER || (kind == SOL_JOIN_LEFT && calls_skip_padding(aggregate))) &&
                      sol_exprs_read_only(args, &sol_join_right(join)->output);
    if (left_fits && right_fits)
        return sol_estimate_rows(rewriter->estimator, sol_join_right(join)) >
               sol_estimate_rows(rewriter->estimator, sol_join_left(join));
    return left_fits ? 0 : right_fits ? 1 : -1;
}

static Path find_path(SolRewriter *rewriter, const SolPlan *plan, SolExprList args) {
    SolArena *arena = rewriter->arena;
    Path path = {0};
    SolColumnList read = {0};
    sol_exprs_collect_columns(arena, plan->aggregate.keys, &read);
    bool padded = false;
    for (SolPlan *join = sol_plan_input(plan); join->kind == SOL_PLAN_JOIN;) {
        SolExprList exprs = sol_plan_exprs(arena, join);
        int side = choose_side(rewriter, join, &plan->aggregate, args);
        if (side < 0 || sol_exprs_are_volatile(exprs))
            break;
        sol_exprs_collect_columns(arena, exprs, &read);
        padded |= sol_join_pads(join->join.kind, side);
        Step step = {join, side, padded, {0}};
        join = step_input(&step);
        SOL_EACH (column, read) {
            if (sol_columns_contain(&join->output, column->id))
                SOL_PUSH(arena, &step.keys, *column);
        }
        SOL_PUSH(arena, &path, step);
    }
    return path;
}

static bool can_group_by(SolColumnList keys) {
    SOL_EACH (key, keys) {
        if (!sol_equal_means_identical(key->type))
            return false;
    }
    return keys.count > 0; /* without keys, no rows would become one */
}

/* What aggregating the input of step `last` saves, less what it costs. */
static double gain_at(SolRewriter *rewriter, const SolPlan *plan, Path path, size_t last) {
    SolEstimator *estimator = rewriter->estimator;
    const SolAggregatePlan *aggregate = &plan->aggregate;
    const Step *target = &path.items[last];
    if (!can_group_by(target->keys))
        return 0;
    SolExprList keys = sol_columns_as_exprs(rewriter->context, target->keys);
    double rows = sol_estimate_rows(estimator, step_input(target));
    double share = sol_estimate_groups(estimator, step_input(target), keys) / rows;
    if (share > MAX_GROUP_SHARE)
        return 0;
    double joined = sol_estimate_rows(estimator, sol_plan_input(plan));
    double groups = sol_estimate_rows(estimator, plan);
    double saved =
        sol_aggregate_cost(joined, groups, aggregate->keys, aggregate->calls.count) -
        sol_aggregate_cost(joined * share, fmin(groups, joined * share), aggregate->keys, aggregate->calls.count);
    /* Key filters keep most of the rows that the joins would drop from ever being read. */
    double surviving = sqrt(fmin(1, joined / rows));
    for (size_t i = 0; i <= last; i++) {
        const Step *step = &path.items[i];
        double own = sol_estimate_rows(estimator, step_input(step)) * surviving;
        double other = sol_estimate_rows(estimator, step->join->inputs.items[!step->side]);
        double output = fmin(sol_estimate_rows(estimator, step->join), joined);
        saved += sol_join_cost(own, other, output) - sol_join_cost(own * share, other, output * share);
    }
    rows *= surviving;
    return saved - SAFETY_MARGIN * sol_aggregate_cost(rows, rows * share, keys, aggregate->calls.count);
}

static bool calls_can_move(SolRewriter *rewriter, const SolPlan *plan) {
    SOL_EACH (call, plan->aggregate.calls) {
        const char *obstacle = sol_call_split_obstacle(rewriter, plan, call);
        if (!obstacle && (!sol_exprs_are_harmless(call->args) || (call->filter && call->filter->can_raise)))
            obstacle = "could raise an error on a row that the join drops";
        if (obstacle) {
            sol_rule_refused(rewriter, "%s %s", sol_show_call(rewriter, call), obstacle);
            return false;
        }
    }
    return true;
}

static SolPlan *move_below(SolRewriter *rewriter, SolPlan *plan, Path path, size_t last) {
    SolContext *context = rewriter->context;
    const Step *target = &path.items[last];
    SolExprList keys = sol_columns_as_exprs(context, target->keys);
    sol_rule_fired(rewriter, "aggregates by [%s] before the join with %s", sol_show_exprs(rewriter, keys),
                   sol_show_source(target->join->inputs.items[!target->side]));
    SolPlan *lower = sol_partial_aggregate(rewriter, step_input(target), keys, plan->aggregate.calls);
    SolExprList grouped = sol_columns_as_exprs(context, sol_aggregate_key_columns(lower));
    sol_replace_plan(&target->join->inputs.items[target->side], lower);
    for (size_t i = last + 1; i-- > 0;) {
        sol_plan_substitute(context, path.items[i].join, target->keys, grouped);
        sol_join_pass_all(rewriter->arena, path.items[i].join);
    }
    sol_plan_substitute(context, plan, target->keys, grouped);
    sol_estimator_forget(rewriter->estimator);
    return sol_combine_partials(rewriter, plan, lower->output.items + keys.count, target->padded);
}

static SolPlan *aggregate_early(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || sol_plan_input(plan)->kind != SOL_PLAN_JOIN ||
        sol_exprs_are_volatile(plan->aggregate.keys))
        return plan;
    Path path = find_path(rewriter, plan, call_exprs(rewriter->arena, &plan->aggregate));
    if (!path.count || !calls_can_move(rewriter, plan))
        return plan;
    size_t best = 0;
    double best_gain = 0;
    for (size_t i = 0; i < path.count; i++) {
        double gain = gain_at(rewriter, plan, path, i);
        if (gain > best_gain) {
            best = i;
            best_gain = gain;
        }
    }
    if (best_gain > 0) {
        SolPlan *with_sums = sol_rewrite_without_averages(rewriter, plan, aggregate_early);
        return with_sums ? with_sums : move_below(rewriter, plan, path, best);
    }
    sol_rule_refused(rewriter, "aggregating %s first would cost more than it saves",
                     sol_show_source(step_input(&path.items[path.count - 1])));
    return plan;
}

void sol_aggregate_below_join(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, aggregate_early); }
