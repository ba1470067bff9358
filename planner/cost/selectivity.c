/* The share of rows that pass a condition. Values are taken to be spread evenly, and columns to be independent. */
#include "planner/cost/estimate.h"

#include "core/error.h"

#include <math.h>

/* For conditions about which nothing better is known. */
#define EQUALITY_SHARE 0.05
#define INEQUALITY_SHARE 0.4
#define NULL_SHARE 0.05
#define OTHER_SHARE 0.2

/* The part of a value's range that the comparisons so far have left. */
typedef struct Interval {
    const SolExpr *value;
    double low, high;
} Interval;

typedef SOL_LIST(Interval) IntervalList;

static double guess(SolEstimator *estimator, double share) {
    estimator->guesses++;
    return share;
}

static double equality_share(SolEstimator *estimator, const SolPlan *plan, const SolExpr *value) {
    if (value->kind == SOL_EXPR_CONSTANT)
        return 1;
    SolColumnFacts facts = sol_expr_facts(estimator, plan, value);
    /* A function of a column, or text of which only the row count is known, usually has few values. */
    bool may_be_key = value->kind == SOL_EXPR_COLUMN && (!facts.guessed || sol_type_is_int64_backed(value->type));
    return may_be_key ? 1 / facts.domain : guess(estimator, fmax(1 / facts.domain, EQUALITY_SHARE));
}

static Interval *find_interval(SolEstimator *estimator, const SolPlan *plan, const SolExpr *value,
                               IntervalList *intervals) {
    SOL_EACH (interval, *intervals) {
        if (sol_expr_equal(interval->value, value))
            return interval;
    }
    Interval whole = {.value = value};
    SolColumnFacts facts = sol_expr_facts(estimator, plan, value);
    if (!sol_bounds_as_numbers(value->type, &facts.bounds, &whole.low, &whole.high))
        return NULL;
    SOL_PUSH(estimator->context->arena, intervals, whole);
    return &intervals->items[intervals->count - 1];
}

static double inequality_share(SolEstimator *estimator, const SolPlan *plan, const SolExpr *comparison,
                               IntervalList *intervals) {
    const SolExpr *value = comparison->args.items[0];
    const SolExpr *constant = comparison->args.items[1];
    if (constant->kind != SOL_EXPR_CONSTANT)
        return guess(estimator, INEQUALITY_SHARE);
    SolBounds point = {.has_min = true, .has_max = true, .min = constant->constant, .max = constant->constant};
    Interval *interval = find_interval(estimator, plan, value, intervals);
    double limit;
    if (!interval || !sol_bounds_as_numbers(constant->type, &point, &limit, &limit))
        return guess(estimator, INEQUALITY_SHARE);
    double unit = sol_type_is_floating(value->type) ? 1e-9 : 1 / (double)sol_powers_of_ten[value->type->scale];
    double before = interval->high - interval->low + unit;
    switch (comparison->comparison) {
    case SOL_LT: interval->high = fmin(interval->high, limit - unit); break;
    case SOL_LE: interval->high = fmin(interval->high, limit); break;
    case SOL_GT: interval->low = fmax(interval->low, limit + unit); break;
    default: interval->low = fmax(interval->low, limit); break;
    }
    return before > 0 ? fmax(interval->high - interval->low + unit, 0) / before : 1;
}

static double comparison_share(SolEstimator *estimator, const SolPlan *plan, const SolExpr *comparison,
                               IntervalList *intervals) {
    SolComparison kind = comparison->comparison;
    if (kind != SOL_EQ && kind != SOL_NULL_SAFE_EQ && kind != SOL_NE)
        return inequality_share(estimator, plan, comparison, intervals);
    double equal = fmin(equality_share(estimator, plan, comparison->args.items[0]),
                        equality_share(estimator, plan, comparison->args.items[1]));
    return kind == SOL_NE ? fmax(1 - equal, OTHER_SHARE) : equal;
}

static double condition_share(SolEstimator *estimator, const SolPlan *plan, const SolExpr *condition,
                              IntervalList *intervals) {
    sol_check_stack();
    SolExprList args = condition->args;
    switch (condition->kind) {
    case SOL_EXPR_CONSTANT: return sol_expr_is_true(condition);
    case SOL_EXPR_COLUMN: return 0.5;
    case SOL_EXPR_COMPARE: return comparison_share(estimator, plan, condition, intervals);
    case SOL_EXPR_AND: return sol_selectivity(estimator, plan, args);
    case SOL_EXPR_OR: {
        double failing = 1;
        SOL_EACH (term, args)
            failing *= 1 - condition_share(estimator, plan, *term, &(IntervalList){0});
        return 1 - failing;
    }
    case SOL_EXPR_NOT: return fmax(1 - condition_share(estimator, plan, args.items[0], &(IntervalList){0}), NULL_SHARE);
    case SOL_EXPR_IS_NULL: return sol_expr_facts(estimator, plan, args.items[0]).bounds.no_nulls ? 0 : NULL_SHARE;
    case SOL_EXPR_IN: return fmin(1, (double)(args.count - 1) * equality_share(estimator, plan, args.items[0]));
    default: return guess(estimator, OTHER_SHARE);
    }
}

double sol_selectivity(SolEstimator *estimator, const SolPlan *plan, SolExprList conjuncts) {
    IntervalList intervals = {0};
    double share = 1;
    SOL_EACH (conjunct, conjuncts)
        share *= condition_share(estimator, plan, *conjunct, &intervals);
    return share;
}
