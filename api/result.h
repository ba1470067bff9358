/* A statement's rows, handed out piece by piece. */
#pragma once

#include "api/output.h"
#include "api/run.h"

/* Lives in its run's scope. */
typedef struct SolResult {
    SolRun *run;
    const SolType *schema;
    SolOutput *output;
    SolPlan *plan;
    SolExecution *execution; /* NULL once all rows are in the output */
    bool is_report;          /* one cell of text in lines, as from EXPLAIN */
    bool failed;
    SolError error;
} SolResult;

/* An empty result, whose output the caller fills. */
SolResult *sol_result_create(SolRun *run, const SolType *schema);
/* The result of a physical plan, which has yet to run. */
SolResult *sol_result_start(SolRun *run, const SolType *schema, SolPlan *plan);
/* While the clock is running: works until there are rows to give, or the plan has ended. */
void sol_result_fill(SolResult *result);
/* A result of the values, given row after row. */
SolResult *sol_result_of_values(SolRun *run, const SolField *fields, size_t field_count, const SolValue *values,
                                size_t value_count);

/* For whoever has been given the result, which holds a reference to the run. */

/* Gives the next piece, or returns false at the end. Once it has raised, it raises the same again. */
bool sol_result_next(SolResult *result, SolPiece *piece);
/* Runs the query to its end, and drops the rows. */
void sol_result_drain(SolResult *result);
/* Accepts NULL. */
void sol_result_release(SolResult *result);
