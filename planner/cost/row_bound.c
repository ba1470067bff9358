/* Works up from the row counts that tables state. No filter is taken to drop a row, and a join pairs all rows unless
 * one side is unique on its keys. */
#include "planner/cost/row_bound.h"

#include "core/error.h"
#include "planner/cost/keys.h"

#include <math.h>

#define MOST_COUNTABLE_ROWS 0x1p63
#define MOST_ENTRIES ((double)INT32_MAX)

typedef struct Bounder {
    SolEstimator *estimator;
    SolPlanMap shared; /* the bound of each shared subplan met so far */
} Bounder;

static double most_rows(Bounder *bounder, const SolPlan *plan);

static double most_joined_rows(Bounder *bounder, const SolPlan *join) {
    double left = most_rows(bounder, sol_join_left(join));
    double right = most_rows(bounder, sol_join_right(join));
    SolJoinKind kind = join->join.kind;
    if (kind != SOL_JOIN_INNER && kind != SOL_JOIN_LEFT && kind != SOL_JOIN_RIGHT && kind != SOL_JOIN_FULL)
        return fmax(left, right);
    bool repeats_both =
        !sol_join_side_is_unique(bounder->estimator, join, 1) && !sol_join_side_is_unique(bounder->estimator, join, 0);
    double pairs = repeats_both ? left * right : fmax(left, right);
    return pairs + (sol_join_pads(kind, 1) ? left : 0) + (sol_join_pads(kind, 0) ? right : 0);
}

static double most_shared_rows(Bounder *bounder, const SolShared *shared) {
    double *rows = sol_plan_map_ensure(&bounder->shared, (uintptr_t)shared, sizeof *rows);
    if (*rows == 0)
        *rows = most_rows(bounder, shared->plan);
    return *rows;
}

static double most_node_rows(Bounder *bounder, const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return sol_scan_rows_read(bounder->estimator, plan);
    case SOL_PLAN_VALUES: return (double)plan->values.count;
    case SOL_PLAN_RANGE: return (double)sol_range_plan_rows(&plan->range);
    case SOL_PLAN_SHARED_READ: return most_shared_rows(bounder, plan->read.shared);
    case SOL_PLAN_JOIN: return most_joined_rows(bounder, plan);
    case SOL_PLAN_RECURSION:
    case SOL_PLAN_RECURSION_READ: return MOST_COUNTABLE_ROWS;
    default: break;
    }
    double rows = 0;
    SOL_EACH (input, plan->inputs)
        rows += most_rows(bounder, *input);
    if (plan->kind == SOL_PLAN_EXPAND)
        return rows * (double)plan->expand.count;
    return plan->kind == SOL_PLAN_GENERATE ? rows * MOST_ENTRIES : rows;
}

static double most_rows(Bounder *bounder, const SolPlan *plan) {
    sol_check_stack();
    return fmin(fmax(most_node_rows(bounder, plan), 1), MOST_COUNTABLE_ROWS);
}

double sol_most_rows(SolEstimator *estimator, const SolPlan *plan) {
    return most_rows(&(Bounder){estimator, {.arena = estimator->context->arena}}, plan);
}
