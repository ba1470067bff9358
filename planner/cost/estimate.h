/* What the planner knows or guesses about the rows of a plan. Bounds are proven; every count is an estimate. */
#pragma once

#include "kernels/expr/ranges.h"
#include "planner/plan_map.h"
#include "planner/plan_tools.h"

/* Remembers what tables and nodes have answered. */
typedef struct SolEstimator {
    SolContext *context;
    SolPlanMap scans;      /* by node */
    SolPlanMap statistics; /* by column id */
    SolPlanMap nodes;      /* by node, for one generation */
    SolPlanMap columns;    /* by node and column id, for one generation */
    uint32_t generation;
    size_t guesses; /* how often a selectivity had nothing to go by */
} SolEstimator;

typedef struct SolColumnFacts {
    SolBounds bounds;
    double distinct;
    double domain;      /* distinct values before filters on other columns and joins thinned the rows out */
    double source_rows; /* rows of the node that made the column, likewise */
    double width;
    bool guessed; /* `domain` is only an upper limit, from a range or a row count */
} SolColumnFacts;

SolEstimator *sol_estimator_create(SolContext *context);
/* Call it after changing which rows reach a node. */
void sol_estimator_forget(SolEstimator *estimator);

/* At least 1. */
double sol_estimate_rows(SolEstimator *estimator, const SolPlan *plan);
/* Whether that estimate rests on a condition that statistics say nothing about. */
bool sol_estimate_is_guess(SolEstimator *estimator, const SolPlan *plan);
/* Bytes in a row of these columns, by their types. */
double sol_estimate_width(SolColumnList columns);
/* The number of different combinations of `keys` in the rows of `input`. */
double sol_estimate_groups(SolEstimator *estimator, const SolPlan *input, SolExprList keys);
/* The share of the rows of input `side` that find a match, for a join of any kind. */
double sol_estimate_match_share(SolEstimator *estimator, const SolPlan *join, size_t side);

/* What the table says of the rows that the scan reads, before its filters are applied. */
double sol_scan_rows_read(SolEstimator *estimator, const SolPlan *scan);
const SolColumnStatistics *sol_scan_statistics(SolEstimator *estimator, const SolPlan *scan, SolColumnId id);

/* Of a column in the node's output. */
SolColumnFacts sol_column_facts(SolEstimator *estimator, const SolPlan *plan, SolColumn column);
/* Of an expression of `plan`, on the rows that reach it: those of its inputs, or those that a scan reads. */
SolColumnFacts sol_expr_facts(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr);
/* Of an expression over the node's output. */
SolColumnFacts sol_output_facts(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr);
/* The bounds of the columns that an expression of `plan` reads. */
SolKnownBounds sol_known_bounds(SolEstimator *estimator, const SolPlan *plan, const SolExpr *expr);
/* Narrows the bounds of `column` to the rows on which the conjuncts are true. */
void sol_narrow_bounds(SolBounds *bounds, SolColumn column, SolExprList conjuncts);

/* The share of the rows that reach `plan` on which all of `conjuncts` are true. */
double sol_selectivity(SolEstimator *estimator, const SolPlan *plan, SolExprList conjuncts);

/* One side of an equality in a join. */
typedef struct SolKeyFacts {
    const SolType *type;
    SolColumnFacts facts;
} SolKeyFacts;

/* The domain of `key`, given that it is joined with `other`: a foreign key has no more values than its target. */
double sol_key_domain(const SolKeyFacts *key, const SolKeyFacts *other);
/* One pair of rows in this many agrees on all `count` keys. */
double sol_keys_divisor(const SolKeyFacts *left, const SolKeyFacts *right, size_t count);

/* The ends of the bounds on a number line, for numbers, dates and times. Returns false if there are none. */
bool sol_bounds_as_numbers(const SolType *type, const SolBounds *bounds, double *low, double *high);
