/* The shell's state, and what its files ask of each other. */
#pragma once

#include "api/script.h"
#include "api/shell/formats.h"

#define SOL_USAGE_ERROR "INVALID_USAGE"

/* A text to run, and where it came from. */
typedef struct SolSource {
    const char *path; /* NULL unless it is a file */
    const char *text;
    size_t length;
} SolSource;

typedef struct SolShell {
    SolArena *arena;
    soliton_connection *connection;
    const SolFormat *format;
    bool shows_time;
    const char *profile_path;     /* may be NULL */
    const char *comparison;       /* KEY=A,B; may be NULL */
    SolNameList tables, settings; /* NAME=PATH and KEY=VALUE, from the command line */
    SOL_LIST(SolSource) sources;
} SolShell;

/* main.c */

/* A connection with the tables and settings of the command line. It is closed with `holder`. */
soliton_connection *sol_shell_connect(const SolShell *shell, SolArena *holder);
const SolFormat *sol_shell_find_format(const char *name);
/* A file, or with a NULL path standard input. */
SolSource sol_shell_read(SolArena *arena, const char *path);

/* execute.c */

/* Raises what a public function reported. */
void sol_shell_check(soliton_status status, const soliton_error *error);
/* Prints to standard error. `source`, if not NULL, is the text that the error's position is in. */
void sol_shell_print_error(const SolError *error, const SolSource *source);
/* Runs a text, and gives each result to `use`, with an arena that lasts for that call. Ctrl-C cancels it.
 * Prints the error and returns false if it fails. */
typedef void SolResultUser(void *state, SolResult *result, SolArena *scratch);
bool sol_shell_execute(soliton_connection *connection, const SolSource *source, const SolEncoder *encoder,
                       SolResultUser *use, void *state);
/* Likewise, and prints the results. */
bool sol_shell_run(SolShell *shell, const SolSource *source);
