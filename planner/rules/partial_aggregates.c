/* SUM, COUNT, AVG, MIN and MAX of a group follow from those of its parts. */
#include "planner/rules/partial_aggregates.h"

#include "core/error.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/function.h"

#include <math.h>

/* Row counts are estimates, so a sum needs room for this many rows at least, and for a multiple of the estimate. */
#define LEAST_ASSUMED_ROWS 0x1p32
#define ESTIMATE_MARGIN 2

/* The digits that the types of SUM and AVG have over that of a decimal argument. */
enum { SUM_DIGITS = 10, AVERAGE_DIGITS = 4 };

bool sol_call_is(const SolAggregateCall *call, const char *name) { return !strcmp(sol_aggregate_name(call), name); }

bool sol_call_is_one_of(const SolAggregateCall *call, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (sol_call_is(call, names[i]))
            return true;
    }
    return false;
}

bool sol_call_is_extreme(const SolAggregateCall *call) { return sol_call_is(call, "min") || sol_call_is(call, "max"); }

const SolExpr *sol_count_of_one_row(SolContext *context, const SolAggregateCall *count) {
    SolExprList conditions = {0};
    if (count->filter)
        SOL_PUSH(context->arena, &conditions, count->filter);
    SOL_EACH (arg, count->args)
        SOL_PUSH(context->arena, &conditions, sol_expr_not(context, sol_expr_is_null(context, *arg)));
    const SolExpr *one = sol_expr_integer(context, count->type, 1);
    if (!conditions.count)
        return one;
    const SolExpr *zero = sol_expr_integer(context, count->type, 0);
    return sol_expr_case(context, SOL_EXPRS(context, sol_expr_and(context, conditions), one, zero));
}

/* The most rows that any node of the plan reads or gives, by estimate. */
static double peak_rows(SolEstimator *estimator, const SolPlan *plan) {
    sol_check_stack();
    double rows =
        plan->kind == SOL_PLAN_SCAN ? sol_scan_rows_read(estimator, plan) : sol_estimate_rows(estimator, plan);
    SOL_EACH (input, plan->inputs)
        rows = fmax(rows, peak_rows(estimator, *input));
    return rows;
}

double sol_most_summed_rows(SolRewriter *rewriter, const SolPlan *aggregate) {
    return fmax(LEAST_ASSUMED_ROWS, ESTIMATE_MARGIN * peak_rows(rewriter->estimator, aggregate));
}

/* No value of the exact type is further from zero. */
static double magnitude_of(const SolType *type) {
    return type->id == SOL_DECIMAL ? (double)sol_powers_of_ten[type->precision - type->scale]
                                   : ldexp(1, 8 * (int)type->width - 1);
}

/* A partial sum must not overflow where the whole sum would not, or would never have been computed. */
static bool partial_sums_fit(SolRewriter *rewriter, const SolPlan *aggregate, const SolExpr *term,
                             const SolType *sum_type) {
    if (sum_type->id == SOL_DOUBLE)
        return true;
    double largest_term = magnitude_of(sum_type) / sol_most_summed_rows(rewriter, aggregate);
    if (magnitude_of(term->type) <= largest_term)
        return true;
    SolBounds bounds = sol_expr_facts(rewriter->estimator, aggregate, term).bounds;
    double low, high;
    return sol_bounds_as_numbers(term->type, &bounds, &low, &high) && fmax(-low, high) < largest_term;
}

static SolValue divide_sum(SolCall *call, const SolValue *args) {
    SolInt128 average = 0;
    SolInt128 sum = sol_decimal_get(call->expr->args.items[0]->type, &args[0]);
    sol_decimal_divide(sum, AVERAGE_DIGITS, args[1].i64, SOL_HALF_UP, &average);
    return sol_decimal_value(call->expr->type, average);
}

static void bind_divide_sum(SolBinding *binding) {
    const SolType *sum = binding->args.items[0]->type;
    binding->type = sol_type_decimal(sum->precision - SUM_DIGITS + AVERAGE_DIGITS, sum->scale + AVERAGE_DIGITS);
}

/* Rounds once, where `/` and a cast would round twice. It cannot fail: a sum that is not NULL has a count above 0. */
static const SolFunction decimal_average = {
    .name = "decimal_average", .signature = "decimal, bigint -> decimal", .body = divide_sum, .bind = bind_divide_sum};

static bool is_plain_average(const SolAggregateCall *call) {
    if (!sol_call_is(call, "avg") || call->distinct)
        return false;
    const SolType *type = call->args.items[0]->type;
    return call->type->id == SOL_DOUBLE ||
           (type->id == SOL_DECIMAL && type->precision + SUM_DIGITS <= SOL_MAX_PRECISION);
}

const SolExpr *sol_add_call(SolContext *context, SolPlan *aggregate, const char *name, const SolExpr *argument,
                            const SolExpr *filter) {
    SolAggregateCall call = sol_aggregate_bind(
        context, &(SolAggregateRequest){.name = name, .args = SOL_EXPRS(context, argument), .filter = filter});
    for (size_t i = 0; i < aggregate->aggregate.calls.count; i++) {
        if (sol_aggregate_equal(&aggregate->aggregate.calls.items[i], &call))
            return sol_expr_column(context, aggregate->output.items[aggregate->aggregate.keys.count + i]);
    }
    SolColumn column = sol_column_new(context, name, call.type);
    SOL_PUSH(context->arena, &aggregate->aggregate.calls, call);
    SOL_PUSH(context->arena, &aggregate->output, column);
    return sol_expr_column(context, column);
}

/* What the SUM that is, or stands in for, the call adds up. */
static const SolExpr *summed_term(SolContext *context, const SolAggregateCall *call) {
    const SolExpr *value = call->args.items[0];
    return value->type->id == SOL_BIGINT && sol_call_is(call, "avg") ? sol_expr_cast(context, value, call->type)
                                                                     : value;
}

static const SolExpr *add_average(SolContext *context, SolPlan *aggregate, const SolAggregateCall *average) {
    const SolExpr *value = average->args.items[0];
    const SolExpr *term = summed_term(context, average);
    const SolExpr *sum = sol_add_call(context, aggregate, "sum", term, average->filter);
    const SolExpr *count = sol_add_call(context, aggregate, "count", value, average->filter);
    SolExprList args = SOL_EXPRS(context, sum, count);
    return average->type->id == SOL_DECIMAL ? sol_expr_apply(context, &decimal_average, args)
                                            : sol_expr_call(context, "/", args);
}

SolPlan *sol_replace_calls(SolContext *context, SolPlan *aggregate, const bool *chosen, SolCallReplacer *replace) {
    SolAggregateCallList calls = aggregate->aggregate.calls;
    SolColumnList output = aggregate->output;
    SolPlan *project = sol_plan_project(context, aggregate, sol_columns_as_exprs(context, output), output);
    aggregate->output = sol_aggregate_key_columns(aggregate);
    aggregate->aggregate.calls = (SolAggregateCallList){0};
    size_t key_count = aggregate->output.count;
    for (size_t i = 0; i < calls.count; i++) {
        if (!chosen[i]) {
            SOL_PUSH(context->arena, &aggregate->aggregate.calls, calls.items[i]);
            SOL_PUSH(context->arena, &aggregate->output, output.items[key_count + i]);
        }
    }
    for (size_t i = 0; i < calls.count; i++) {
        if (chosen[i])
            project->project.items[key_count + i] = replace(context, aggregate, &calls.items[i]);
    }
    return project;
}

SolPlan *sol_rewrite_without_averages(SolRewriter *rewriter, SolPlan *aggregate, SolPlanRule *rule) {
    SolAggregateCallList calls = aggregate->aggregate.calls;
    bool *is_average = SOL_NEW_ARRAY(rewriter->arena, bool, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        is_average[i] = is_plain_average(&calls.items[i]);
    if (!memchr(is_average, true, calls.count))
        return NULL;
    SolPlan *project = sol_replace_calls(rewriter->context, aggregate, is_average, add_average);
    sol_estimator_forget(rewriter->estimator);
    sol_rewrite_inputs(rewriter, project, rule);
    return project;
}

const char *sol_call_split_obstacle(SolRewriter *rewriter, const SolPlan *aggregate, const SolAggregateCall *call) {
    if (sol_exprs_are_volatile(call->args) || (call->filter && call->filter->is_volatile))
        return "is not deterministic";
    if (sol_call_is_extreme(call) || (sol_call_is(call, "count") && !call->distinct))
        return NULL;
    bool is_average = is_plain_average(call);
    if (!is_average && (call->distinct || !sol_call_is(call, "sum")))
        return "needs each row";
    SolContext *context = rewriter->context;
    const SolExpr *term = summed_term(context, call);
    SolAggregateRequest sum = {.name = "sum", .args = SOL_EXPRS(context, term)};
    const SolType *sum_type = is_average ? sol_aggregate_bind(context, &sum).type : call->type;
    return partial_sums_fit(rewriter, aggregate, term, sum_type) ? NULL : "could overflow in a partial sum";
}

SolPlan *sol_partial_aggregate(SolRewriter *rewriter, SolPlan *input, SolExprList keys, SolAggregateCallList calls) {
    SolAggregateCallList copies = {0};
    SOL_EACH (call, calls) {
        SolAggregateCall copy = *call;
        copy.args = sol_exprs_concat(rewriter->arena, call->args, (SolExprList){0});
        SOL_PUSH(rewriter->arena, &copies, copy);
    }
    SolPlan *plan = sol_plan_aggregate(rewriter->context, input, keys, copies);
    plan->note = sol_rewrite_name(rewriter->rule);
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
        SolAggregateRequest extreme = {.name = sol_aggregate_name(call), .args = SOL_EXPRS(context, partial)};
        *call = sol_call_is_extreme(call) ? sol_aggregate_bind(context, &extreme)
                                          : sol_aggregate_sum_as(context, partial, call->type);
    }
    return needs_projection ? sol_plan_project(context, aggregate, results, output) : aggregate;
}
