/* SUM, COUNT, AVG, MIN and MAX of a group follow from those of its parts. */
#include "planner/rules/partial_aggregates.h"

#include "core/error.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/function.h"
#include "planner/cost/row_bound.h"

#include <math.h>

/* Covers the rounding of the doubles in which room is worked out. */
#define ROOM_MARGIN 1.001

/* The digits that the types of SUM and AVG have over that of a decimal argument. */
enum { SUM_DIGITS = 10, AVERAGE_DIGITS = 4 };

/* No value of the exact type is further from zero. */
static double magnitude_of(const SolType *type) {
    return type->id == SOL_DECIMAL ? (double)sol_powers_of_ten[type->precision - type->scale]
                                   : ldexp(1, 8 * (int)type->width - 1);
}

/* Whether the type is proven to hold the sum of the term over any of the rows below the aggregate. */
static bool has_room(SolRewriter *rewriter, const SolPlan *aggregate, const SolExpr *term, const SolType *type) {
    if (type->id == SOL_DOUBLE)
        return true;
    double largest_term = magnitude_of(type) / (ROOM_MARGIN * sol_most_rows(rewriter->estimator, aggregate));
    if (magnitude_of(term->type) < largest_term)
        return true;
    SolBounds bounds = sol_expr_facts(rewriter->estimator, aggregate, term).bounds;
    double low, high;
    return sol_bounds_as_numbers(term->type, &bounds, &low, &high) && fmax(-low, high) < largest_term;
}

static const SolType *widest_sum_type(const SolType *type) {
    return sol_type_is_integer(type) || type->id == SOL_DECIMAL ? sol_type_decimal(SOL_MAX_PRECISION, type->scale)
                                                                : type;
}

static void make_room(SolRewriter *rewriter, const SolPlan *aggregate, SolAggregateCall *sum) {
    if (!has_room(rewriter, aggregate, sum->args.items[0], sum->type))
        sum->type = widest_sum_type(sum->type);
}

static SolValue divide_sum(SolCall *call, const SolValue *args) {
    SolInt128 average = 0;
    SolInt128 sum = sol_decimal_get(call->expr->args.items[0]->type, &args[0]);
    sol_decimal_divide(sum, AVERAGE_DIGITS, args[1].i64, SOL_HALF_UP, &average);
    return sol_decimal_value(call->expr->type, average);
}

static void bind_divide_sum(SolBinding *binding) { binding->type = binding->args.items[2]->type; }

/* Takes a sum, a count, and a value of the result's type. It rounds once, where `/` and a cast would round twice, and
 * cannot fail: a sum that is not NULL has a count above 0. */
static const SolFunction decimal_average = {.name = "decimal_average",
                                            .signature = "decimal, bigint, decimal -> decimal",
                                            .body = divide_sum,
                                            .bind = bind_divide_sum};

/* A task on a cluster finds functions by name, and so cannot call decimal_average. */
static bool is_plain_average(const SolRewriter *rewriter, const SolAggregateCall *call) {
    if (!sol_call_is(call, "avg") || call->distinct)
        return false;
    const SolType *type = call->args.items[0]->type;
    if (type->id == SOL_DECIMAL)
        return type->precision + SUM_DIGITS <= SOL_MAX_PRECISION && !rewriter->optimizer->for_cluster;
    return call->type->id == SOL_DOUBLE;
}

static const SolExpr *add_average(SolRewriter *rewriter, SolPlan *aggregate, const SolAggregateCall *average) {
    SolContext *context = rewriter->context;
    const SolExpr *value = average->args.items[0];
    SolAggregateCall sum_call = sol_call_of(context, "sum", value, average->filter);
    make_room(rewriter, aggregate, &sum_call);
    const SolExpr *sum = sol_add_call(context, aggregate, sum_call);
    const SolExpr *count = sol_add_call(context, aggregate, sol_call_of(context, "count", value, average->filter));
    if (average->type->id == SOL_DOUBLE)
        return sol_expr_call(context, "/", SOL_EXPRS(context, sol_expr_cast(context, sum, average->type), count));
    const SolExpr *zero = sol_expr_constant(context, average->type, (SolValue){0});
    return sol_expr_apply(context, &decimal_average, SOL_EXPRS(context, sum, count, zero));
}

SolPlan *sol_rewrite_without_averages(SolRewriter *rewriter, SolPlan *aggregate, SolPlanRule *rule) {
    SolAggregateCallList calls = aggregate->aggregate.calls;
    bool *is_average = SOL_NEW_ARRAY(rewriter->arena, bool, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        is_average[i] = is_plain_average(rewriter, &calls.items[i]);
    if (!memchr(is_average, true, calls.count))
        return NULL;
    SolPlan *project = sol_replace_calls(rewriter, aggregate, is_average, add_average);
    sol_estimator_forget(rewriter->estimator);
    sol_rewrite_inputs(rewriter, project, rule);
    return project;
}

const char *sol_call_split_obstacle(SolRewriter *rewriter, const SolPlan *aggregate, const SolAggregateCall *call) {
    if (sol_exprs_are_volatile(call->args) || (call->filter && call->filter->is_volatile))
        return "is not deterministic";
    if (sol_call_is_extreme(call) || (sol_call_is(call, "count") && !call->distinct))
        return NULL;
    bool is_average = is_plain_average(rewriter, call);
    if (!is_average && (call->distinct || !sol_call_is(call, "sum")))
        return "needs each row";
    const SolExpr *term = call->args.items[0];
    const SolType *widest = widest_sum_type(is_average ? term->type : call->type);
    return has_room(rewriter, aggregate, term, widest) ? NULL : "could overflow in a partial sum";
}

SolPlan *sol_copy_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls) {
    SolAggregateCallList copies = {0};
    SOL_EACH (call, calls)
        SOL_PUSH(rewriter->arena, &copies, sol_call_copy(rewriter->context, call));
    SolPlan *plan = sol_plan_aggregate(rewriter->context, input, keys, copies);
    plan->note = sol_rewrite_name(rewriter->rule);
    return plan;
}

SolPlan *sol_partial_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls) {
    SolPlan *plan = sol_copy_aggregate(rewriter, input, keys, calls);
    for (size_t i = 0; i < calls.count; i++) {
        SolAggregateCall *call = &plan->aggregate.calls.items[i];
        if (sol_call_is(call, "sum"))
            make_room(rewriter, plan, call);
        plan->output.items[keys.count + i].type = call->type;
    }
    return plan;
}

SolPlan *sol_combine_partials(SolRewriter *rewriter, SolPlan *aggregate, const SolColumn *partials, bool padded) {
    SolContext *context = rewriter->context;
    size_t key_count = aggregate->aggregate.keys.count;
    SolColumnList output = aggregate->output;
    SolExprList results = sol_columns_as_exprs(context, output);
    aggregate->output = sol_columns_copy(context->arena, output);
    bool needs_projection = false;
    for (size_t i = 0; i < aggregate->aggregate.calls.count; i++) {
        if (!partials[i].id)
            continue;
        SolAggregateCall *call = &aggregate->aggregate.calls.items[i];
        const SolExpr *partial = sol_expr_column(context, partials[i]);
        if (sol_call_is(call, "count") && (padded || !key_count)) {
            SolColumn *sum = &aggregate->output.items[key_count + i];
            *sum = sol_column_new(context, sum->name, sum->type);
            SolExprList or_zero =
                SOL_EXPRS(context, sol_expr_column(context, *sum), sol_expr_integer(context, sum->type, 0));
            results.items[key_count + i] = sol_expr_call(context, "coalesce", or_zero);
            needs_projection = true;
        }
        *call = sol_call_is_extreme(call) ? sol_call_of(context, sol_aggregate_name(call), partial, NULL)
                                          : sol_aggregate_sum_as(context, partial, call->type);
    }
    return needs_projection ? sol_plan_project(context, aggregate, results, output) : aggregate;
}
