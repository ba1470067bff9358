/* What names mean to a statement: the connection's objects first, then the history, then the warehouse. */
#pragma once

#include "api/run.h"

SolNamespace sol_run_namespace(SolRun *run);
/* Binds the run's next statement. The `?` markers of a script take its parameters in order, across statements. */
SolStatement sol_run_bind(SolRun *run, const SolSyntax *syntax);

typedef struct SolMarkers {
    bool has_any;
    size_t positional;
} SolMarkers;

SolMarkers sol_count_markers(const SolSyntax *syntax);

/* Every table and view that has a name. The caller has the turn. */
SolNameList sol_table_names(const soliton_connection *connection, SolContext *context);
/* Whether binding has looked the name up, directly or through views. */
bool sol_run_has_read(const SolRun *run, const char *name);
