/* From bound plans to physical ones. */
#pragma once

#include "planner/plan.h"

typedef struct SolOptimizer {
    SolContext *context;
    /* Runs a small physical plan now, and returns its rows as a table with exact statistics, so that the rest can
     * be planned with what was seen. NULL where nothing may run, as under a plain EXPLAIN. */
    SolTable *(*run_early)(void *state, const SolPlan *plan);
    void *run_early_state;
    bool for_cluster;               /* stages will run as tasks in other processes; `run_early` is then NULL */
    struct SolEstimator *estimator; /* left by sol_optimize, so that tables are asked once */
    SolNameList notes;              /* for EXPLAIN EXTENDED: the rules that fired, and why others did not */
} SolOptimizer;

/* Rewrites the queries, which will run together and so may share work. Each keeps its output's order and types,
 * but not its ids or names. Tables are the same only if their pointers are. */
void sol_optimize(SolOptimizer *optimizer, SolPlanList *queries);
/* After sol_optimize: chooses methods and build sides, and adds Exchanges. */
void sol_plan_physical(SolOptimizer *optimizer, SolPlanList *queries);
