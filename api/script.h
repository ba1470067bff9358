/* A text of statements, run one after another as the host asks for results. */
#pragma once

#include "api/result.h"

/* The most queries that are planned together. */
enum { SOL_GROUP_CAPACITY = 16 };

/* Queries that have run together, and wait their turn to be given out. */
typedef struct SolGroup {
    SolRun *run;
    SolResult *results[SOL_GROUP_CAPACITY];
    SolRecord *records[SOL_GROUP_CAPACITY]; /* but for the first, whose record is the run's */
    size_t count, given;
} SolGroup;

struct soliton_script {
    atomic_size_t references; /* the host's, and one for each run */
    SolArena *arena;
    soliton_connection *connection;
    uint64_t id;
    const SolEncoder *encoder;
    /* If set, runs each statement in place of sol_run_statement, and queries form no groups. */
    SolResult *(*runner)(SolRun *run, const SolSyntax *syntax);
    void *runner_state;
    atomic_bool cancelled;
    SOL_LIST(SolParameter) parameters;
    size_t used_parameters; /* by the `?` markers of the statements that have run */

    const char *text;
    size_t length, parsed_length;
    const SolSyntax *ahead[SOL_GROUP_CAPACITY]; /* parsed, and yet to run */
    size_t ahead_count;
    size_t lone_count; /* how many of those are known to gain nothing from a group */
    SolGroup group;

    /* Under the connection's mutex. */
    soliton_script *next;
    SolExecution *working;
    bool failed;
    SolError error;
};

/* Free it with soliton_script_free. Without an encoder, rows are only counted. */
soliton_script *sol_script_create(soliton_connection *connection, const char *text, size_t length,
                                  const SolEncoder *encoder);
/* Runs `prepare` on a new script for the host. If that raises, the script is freed and set to NULL. */
soliton_status sol_script_prepare(soliton_script **script, void (*prepare)(void *argument), void *argument,
                                  soliton_error *error);
void sol_script_retain(soliton_script *script);
void sol_script_release(soliton_script *script);

/* Whether a statement, or text that fails to parse, is left. */
bool sol_script_has_more(soliton_script *script);
/* Runs the next statement, if there is one. Returns its result for the caller to release, or NULL if it has none. */
SolResult *sol_script_step(soliton_script *script);
/* Makes every later step raise `error`. */
void sol_script_fail(soliton_script *script, const SolError *error);
