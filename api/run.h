/* The running of one statement, or of several queries that share work: context, names, planning and accounts. */
#pragma once

#include "api/connection.h"
#include "planner/optimizer.h"
#include "runtime/execution.h"

typedef struct SolOpenedRelation {
    const char *format; /* NULL for a name, "" for a path of any format */
    const char *name;
    SolAsOf as_of;
    SolRelation relation;
} SolOpenedRelation;

typedef struct SolRun {
    atomic_size_t references;
    soliton_script *script;
    soliton_connection *connection;
    SolContext *context;
    SolProfile *profile;
    SolOptimizer optimizer;
    SolRecord *record;     /* the one that pays for the work; NULL once it is in the history */
    SolText *early_plans;  /* if set, gets the analyzed text of plans that run during planning */
    int64_t resumed_nanos; /* when the present stretch of work began */

    SolNamespace names;
    SOL_LIST(SolOpenedRelation) opened;
    bool reads_history;
    size_t used_parameters; /* by the `?` markers of the statements before the next to be bound */
} SolRun;

/* A record for the history, which the caller owns. */
SolRecord *sol_record_create(const soliton_script *script, const char *text);
/* Gives the record to the history. `error` is NULL for success. Never raises. */
void sol_record_close(soliton_connection *connection, SolRecord *record, const SolError *error);

/* Sets `*result` as soon as there is something to release. The caller has the turn. The clock is running. */
void sol_run_create(SolRun **result, soliton_script *script, const char *text);
void sol_run_retain(SolRun *run);
/* Accepts NULL. A record that was never closed is dropped. */
void sol_run_release(SolRun *run);

/* Only the time between these two counts for the duration and the timeout. */
void sol_run_resume(SolRun *run);
void sol_run_suspend(SolRun *run);
/* While suspended: closes the run's record, if it is still open, with the totals so far. Never raises. */
void sol_run_close(SolRun *run, const SolError *error);

/* Turns bound queries into physical plans. */
void sol_run_plan(SolRun *run, SolPlanList *queries);
SolPlan *sol_run_plan_one(SolRun *run, SolPlan *query);
SolExecution *sol_run_start(SolRun *run, SolPlanList plans, const SolSink *sinks);
/* As sol_execution_advance, while the host can ask for progress. */
bool sol_run_advance(SolRun *run, SolExecution *execution);
/* Runs a physical plan to its end, and adds it to the record. */
void sol_run_execute(SolRun *run, SolPlan *plan, SolSink sink);
/* Appends the plan with what each node has cost. */
void sol_run_explain_costs(SolRun *run, SolText *text, const SolPlan *plan);
