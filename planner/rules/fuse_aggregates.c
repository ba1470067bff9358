/* Makes one aggregate of an aggregate over an aggregate, where the outer one can be computed from the inner one's
 * input: it never builds the inner groups, which are usually far more. */
#include "planner/cost/keys.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

typedef struct Fusion {
    SolRewriter *rewriter;
    const SolPlan *inner;
    SolColumnList key_columns;
    SolPlanList projections; /* between the two, from the top */
} Fusion;

/* The expression in terms of the inner aggregate's output, if it stands above the projections from `first` on. */
static const SolExpr *over_groups(const Fusion *fusion, const SolExpr *expr, size_t first) {
    for (size_t i = first; i < fusion->projections.count; i++) {
        const SolPlan *project = fusion->projections.items[i];
        expr = sol_expr_substitute(fusion->rewriter->context, expr, project->output, project->project);
    }
    return expr;
}

/* The same in terms of the inner aggregate's input, or NULL if it depends on more than the keys, or on a key that
 * grouping changes. */
static const SolExpr *over_rows(const Fusion *fusion, const SolExpr *expr) {
    if (!sol_expr_follows_equality(expr) || !sol_expr_reads_only(expr, &fusion->key_columns))
        return NULL;
    return sol_expr_substitute(fusion->rewriter->context, expr, fusion->key_columns, fusion->inner->aggregate.keys);
}

static bool ignores_duplicates(const SolAggregateCall *call) {
    static const char *const always[] = {"min",     "max",    "bool_and",    "bool_or",
                                         "bit_and", "bit_or", "collect_set", "approx_count_distinct"};
    static const char *const if_distinct[] = {"count", "sum", "avg"};
    return sol_call_is_one_of(call, always, SOL_COUNT_OF(always)) ||
           (call->distinct && sol_call_is_one_of(call, if_distinct, SOL_COUNT_OF(if_distinct)));
}

static const SolExpr *both(SolContext *context, const SolExpr *first, const SolExpr *second) {
    if (!first || !second)
        return first ? first : second;
    return sol_expr_and(context, SOL_EXPRS(context, first, second));
}

/* Turns an outer call on the result of `inner` into a call on its argument. The outer FILTER is already over rows. */
static bool combine_calls(SolContext *context, SolAggregateCall *outer, const SolAggregateCall *inner, bool has_keys) {
    const SolExpr *filter = outer->filter;
    bool is_sum = sol_call_is(outer, "sum");
    if (is_sum && (outer->distinct || inner->distinct))
        return false;
    if (is_sum && sol_call_is(inner, "count") && (!has_keys || filter)) {
        /* Over no rows the sum is NULL, where a count would be 0. */
        *outer = sol_aggregate_sum_as(context, sol_count_of_one_row(context, inner), outer->type);
        outer->filter = filter;
        return true;
    }
    bool is_same_extreme = sol_call_is_extreme(outer) && sol_call_is(inner, sol_aggregate_name(outer));
    if (is_sum && sol_call_is(inner, "sum"))
        *outer = sol_aggregate_sum_as(context, inner->args.items[0], outer->type);
    else if (is_same_extreme || (is_sum && sol_call_is(inner, "count")))
        *outer = sol_call_copy(context, inner);
    else
        return false;
    outer->filter = both(context, filter, inner->filter);
    return true;
}

static bool fuse_call(const Fusion *fusion, SolAggregateCall *call, bool has_keys) {
    SolContext *context = fusion->rewriter->context;
    if (call->filter) {
        call->filter = over_rows(fusion, over_groups(fusion, call->filter, 0));
        if (!call->filter)
            return false;
    }
    SolExprList args = {0};
    SOL_EACH (arg, call->args) {
        const SolExpr *value = over_groups(fusion, *arg, 0);
        const SolExpr *of_keys = over_rows(fusion, value);
        if (of_keys) {
            SOL_PUSH(context->arena, &args, of_keys);
            continue;
        }
        if (call->args.count != 1 || value->kind != SOL_EXPR_COLUMN ||
            sol_columns_contain(&fusion->key_columns, value->column.id))
            return false;
        size_t index = sol_column_find(&fusion->inner->output, value->column.id) - fusion->key_columns.count;
        return combine_calls(context, call, &fusion->inner->aggregate.calls.items[index], has_keys);
    }
    call->args = args;
    return ignores_duplicates(call);
}

/* The names of the columns that a condition reads. */
static const char *show_columns(SolRewriter *rewriter, const SolExpr *condition) {
    SolColumnList columns = {0};
    sol_expr_collect_columns(rewriter->arena, condition, &columns);
    SolText text = {.arena = rewriter->arena};
    SOL_EACH (column, columns)
        sol_text_printf(&text, "%s%s", text.length ? ", " : "", column->name);
    return columns.count ? sol_text_string(&text) : sol_show_expr(rewriter, condition);
}

/* Gathers the filters between the two aggregates, lowest first, in terms of the inner one's input. */
static bool fuse_filters(const Fusion *fusion, const SolPlan *outer, SolExprList *filters) {
    SolRewriter *rewriter = fusion->rewriter;
    size_t projections_above = 0;
    for (const SolPlan *plan = sol_plan_input(outer); plan != fusion->inner; plan = sol_plan_input(plan)) {
        projections_above += plan->kind == SOL_PLAN_PROJECT;
        if (plan->kind == SOL_PLAN_LIMIT || plan->kind == SOL_PLAN_SORT) {
            sol_rule_refused(rewriter, "the %s needs each group", plan->kind == SOL_PLAN_SORT ? "sort" : "limit");
            return false;
        }
        if (plan->kind != SOL_PLAN_FILTER)
            continue;
        SolExprList fused = {0};
        SOL_EACH (conjunct, plan->filter) {
            const SolExpr *condition = over_rows(fusion, over_groups(fusion, *conjunct, projections_above));
            if (!condition) {
                sol_rule_refused(rewriter, "the filter on %s needs each group", show_columns(rewriter, *conjunct));
                return false;
            }
            SOL_PUSH(rewriter->arena, &fused, condition);
        }
        *filters = sol_exprs_concat(rewriter->arena, fused, *filters);
    }
    return true;
}

static bool fuse_outer(const Fusion *fusion, const SolAggregatePlan *outer, SolAggregatePlan *fused) {
    SolRewriter *rewriter = fusion->rewriter;
    SOL_EACH (key, outer->keys) {
        const SolExpr *value = over_groups(fusion, *key, 0);
        long position = value->kind == SOL_EXPR_COLUMN ? sol_column_find(&fusion->key_columns, value->column.id) : -1;
        const SolExpr *fused_key =
            position < 0 ? over_rows(fusion, value) : fusion->inner->aggregate.keys.items[position];
        if (!fused_key) {
            sol_rule_refused(rewriter, "grouping by %s needs each group", sol_show_expr(rewriter, *key));
            return false;
        }
        SOL_PUSH(rewriter->arena, &fused->keys, fused_key);
    }
    SOL_EACH (call, outer->calls) {
        SolAggregateCall fused_call = *call;
        if (!fuse_call(fusion, &fused_call, outer->keys.count)) {
            sol_rule_refused(rewriter, "%s needs each group", sol_show_call(rewriter, call));
            return false;
        }
        SOL_PUSH(rewriter->arena, &fused->calls, fused_call);
    }
    return true;
}

static bool find_inner(Fusion *fusion, const SolPlan *outer) {
    enum { MAX_PROJECTIONS = 8 };
    SolPlan *plan = sol_plan_input(outer);
    for (; plan->kind != SOL_PLAN_AGGREGATE; plan = sol_plan_input(plan)) {
        if (plan->kind == SOL_PLAN_PROJECT && fusion->projections.count < MAX_PROJECTIONS)
            SOL_PUSH(fusion->rewriter->arena, &fusion->projections, plan);
        else if (plan->kind != SOL_PLAN_FILTER && plan->kind != SOL_PLAN_LIMIT && plan->kind != SOL_PLAN_SORT)
            return false;
    }
    fusion->inner = plan;
    fusion->key_columns = sol_aggregate_key_columns(plan);
    /* Without keys it gives one row, even of no input, and leaves nothing to gain. */
    return plan->aggregate.keys.count && !sol_exprs_are_volatile(sol_plan_exprs(fusion->rewriter->arena, plan));
}

static SolPlan *fuse(SolRewriter *rewriter, SolPlan *plan) {
    Fusion fusion = {.rewriter = rewriter};
    if (plan->kind != SOL_PLAN_AGGREGATE || !find_inner(&fusion, plan))
        return plan;
    SolPlan *rows = sol_plan_input(fusion.inner);
    if (rows->kind == SOL_PLAN_EXPAND) {
        sol_rule_refused(rewriter, "the inner aggregate has grouping sets");
        return plan;
    }
    SolExprList filters = {0};
    SolAggregatePlan fused = {0};
    if (!fuse_filters(&fusion, plan, &filters) || !fuse_outer(&fusion, &plan->aggregate, &fused))
        return plan;
    sol_rule_fired(rewriter, "the aggregates by [%s] and by [%s] are one", sol_show_exprs(rewriter, fused.keys),
                   sol_show_exprs(rewriter, fusion.inner->aggregate.keys));
    plan->aggregate = fused;
    plan->note = sol_rewrite_name(rewriter->rule);
    plan->inputs.items[0] = sol_plan_filter(rewriter->context, rows, filters);
    return fuse(rewriter, plan);
}

void sol_fuse_aggregates(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, fuse); }
