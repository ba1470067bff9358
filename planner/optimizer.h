/* From bound plans to physical ones. */
#pragma once

#include "planner/plan.h"

typedef struct SolOptimizer {
    SolContext *context;
    /* Runs a small physical plan now, and returns its rows as a table with exact statistics, so that the rest can
     * be planned with what was seen. NULL where nothing may run, as under a plain EXPLAIN. */
    SolTable *(*run_early)(void *state, const SolPlan *plan);
    void *run_early_state;
    SolNameList notes; /* for EXPLAIN EXTENDED: the rules that fired, and why others did not */
} SolOptimizer;

/* Rewrites the queries, which will run together and so may share work. Each keeps its output's order and types,
 * but not its ids or names. Tables are the same only if their pointers are. */
void sol_optimize(SolOptimizer *optimizer, SolPlanList *queries);
/* Chooses methods and build sides, and adds Exchanges. */
void sol_plan_physical(SolOptimizer *optimizer, SolPlanList *queries);
