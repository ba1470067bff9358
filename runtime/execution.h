/* Running physical plans. Work happens only inside sol_execution_advance, so a consumer that stops asking holds
 * no thread: that is the back-pressure. */
#pragma once

#include "io/store.h"
#include "planner/plan.h"
#include "runtime/profile.h"

typedef struct SolExecution SolExecution;

/* One thread's place in an execution. */
typedef struct SolWorker {
    size_t index; /* below the execution's thread count */
    /* Rewound after each batch or row is pushed, and after each morsel. */
    SolArena *scratch;
    /* The morsel at hand. Sorting batches by it, equals in order of arrival, gives the plan's row order. */
    uint64_t order;
    uint64_t seed; /* of that morsel, for volatile functions: 0 for the first, as for Spark's first partition */
} SolWorker;

/* Where a plan's rows go. Workers call `consume` at the same time. */
typedef struct SolSink {
    void (*consume)(void *state, SolWorker *worker, const SolBatch *batch);
    void *state;
} SolSink;

/* Gives the execution its own reading of leaves: the files of one partition, or the last round of a recursion.
 * Returns false, or changes the table or request of `*scan` and returns true. */
typedef struct SolLeafOverride {
    bool (*apply)(void *state, const SolPlan *leaf, SolScanPlan *scan);
    void *state;
} SolLeafOverride;

typedef struct SolExecutionOptions {
    const SolContext *context;
    SolMemory *memory;
    size_t threads;
    SolProfile *profile;
    SolLeafOverride leaves; /* may be zeroed */
    uint64_t seed;          /* sets volatile functions apart from those of sibling executions */
} SolExecutionOptions;

/* The usual options for a statement. */
SolExecutionOptions sol_execution_options(const SolContext *context, SolProfile *profile);

/* Prepares to run `plans[i]` into `sinks[i]`, earlier plans first where they share nothing. */
SolExecution *sol_execution_create(const SolExecutionOptions *options, const SolPlan *const *plans,
                                   const SolSink *sinks, size_t count);
/* Works until all plans have ended, and returns true, or until paused. On return no morsel is half done, and all
 * later batches have a greater `order`. After it raises, only destroy the execution. */
bool sol_execution_advance(SolExecution *execution);
/* For sinks: makes the running advance return once the morsels in hand are done. */
void sol_execution_pause(SolExecution *execution);
/* From 0 to 1, roughly. Any thread may ask. */
double sol_execution_progress(const SolExecution *execution);
void sol_execution_destroy(SolExecution *execution);

/* Runs one plan to its end. */
void sol_execute(const SolExecutionOptions *options, const SolPlan *plan, SolSink sink);
/* Runs one plan into a sealed store that lives in `memory` and borrows nothing else. */
SolStore *sol_execute_to_store(const SolExecutionOptions *options, const SolPlan *plan, SolMemory *memory);
/* Likewise into a memory table in the context's scope: what SolOptimizer.run_early needs. */
SolTable *sol_execute_to_table(const SolExecutionOptions *options, const SolPlan *plan);
