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
    const char *profile_path; /* may be NULL */
    const char *comparison;   /* KEY=A,B; may be NULL */
    SOL_LIST(SolSource) sources;
} SolShell;

/* main.c */

/* Registers the path in NAME=PATH. */
void sol_shell_add_table(const SolShell *shell, const char *pair);
/* A file, or with a NULL path standard input. */
SolSource sol_shell_read(SolArena *arena, const char *path);

/* execute.c */

/* Prints to standard error. `source`, if not NULL, is the text that the error's position is in. */
void sol_shell_print_error(const SolError *error, const SolSource *source);
/* Runs a text, and gives each result to `use`, with an arena that lasts for that call. Ctrl-C cancels it.
 * Prints the error and returns false if it fails. */
typedef void SolResultUser(void *state, SolResult *result, SolArena *scratch);
bool sol_shell_execute(soliton_connection *connection, const SolSource *source, const SolEncoder *encoder,
                       SolResultUser *use, void *state);
/* Likewise, and prints the results. */
bool sol_shell_run(SolShell *shell, const SolSource *source);
/* Writes the profile of the scripts from `first_script` on. The file's extension chooses the format. */
void sol_shell_write_profile(soliton_connection *connection, uint64_t first_script, const char *path);

/* compare.c: runs the sources for --ab. Returns false if they fail or disagree. */
bool sol_shell_compare(SolShell *shell);

/* interactive.c: prompts until the input ends. */
void sol_shell_interact(SolShell *shell);
/* completion.c: completes names from this connection on Tab. */
void sol_shell_enable_completion(soliton_connection *connection);

/* progress.c: the bar on standard error, if that is a terminal. */

void sol_progress_start(soliton_connection *connection);
void sol_progress_stop(void);
/* Erases the bar, which stays away for a while. */
void sol_progress_hide(void);
