/* What each kind of statement does. The caller has the connection's turn. */
#pragma once

#include "api/result.h"

/* Binds and runs a statement. Returns NULL if it has no result. */
SolResult *sol_run_statement(SolRun *run, const SolSyntax *syntax);

/* In writes.c: the statements that change objects, tables and folders. */
void sol_create_view(SolRun *run, const SolStatement *statement);
void sol_create_table(SolRun *run, const SolStatement *statement);
void sol_insert(SolRun *run, const SolStatement *statement);
void sol_insert_directory(SolRun *run, const SolStatement *statement);
void sol_drop(SolRun *run, const SolStatement *statement);

/* In session.c: the statements that change variables and functions. */
void sol_declare(SolRun *run, const SolStatement *statement);
void sol_set_variables(SolRun *run, const SolStatement *statement);
void sol_create_function(SolRun *run, const SolStatement *statement);
void sol_drop_variable_or_function(SolRun *run, const SolStatement *statement);
/* Forgets what SET gave to names of the user's own. */
void sol_reset_user_settings(SolRun *run);
