/* The prompt: line editing, history, and the commands that start with a dot. */
#include "api/shell/shell.h"

#include <editline/readline.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { HISTORY_LINES = 1000 };

static const char help[] = "A statement ends with a semicolon. Tab completes, Ctrl-C cancels, and Ctrl-D leaves.\n"
                           "\n"
                           "  .table NAME=PATH         name a Parquet file, glob or folder, or a table's root\n"
                           "  .tables                  list the tables; DESCRIBE NAME; lists the columns of one\n"
                           "  .read FILE               run a file of SQL\n"
                           "  .format table|csv|json   how to print results\n"
                           "  .timer on|off            whether to print the time taken\n"
                           "  .profile FILE            write the last profile, as FILE.json or FILE.html\n"
                           "  .quit\n"
                           "\n"
                           "A file needs no name: SELECT * FROM parquet.`path` LIMIT 5;\n"
                           "SET; lists the settings, and EXPLAIN ANALYZE shows where a query's time goes.\n";

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && quote != '`' && at[1] ? 2 : 1;
    return *at ? at + 1 : NULL;
}

/* Whether the text ends in a semicolon, outside quotes and comments, or holds no statement. */
static bool is_complete(const char *at) {
    char last = ';';
    while (at && *at) {
        if (at[0] == '-' && at[1] == '-') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            at = strstr(at + 2, "*/");
            at = at ? at + 2 : NULL;
        } else {
            last = strchr(" \t\r\n", *at) ? last : *at;
            at = strchr("'\"`", *at) ? skip_quoted(at) : at + 1;
        }
    }
    return at && last == ';';
}

typedef struct Prompt {
    SolShell *shell;
    SolText entry; /* the lines so far of one statement or command */
    uint64_t last_script;
    bool has_quit;
} Prompt;

static void run_source(Prompt *prompt, SolSource source) {
    prompt->last_script = prompt->shell->connection->last_script_id + 1;
    sol_shell_run(prompt->shell, &source);
}

static void run_command(void *argument) {
    Prompt *prompt = argument;
    SolShell *shell = prompt->shell;
    char *value = sol_text_string(&prompt->entry);
    for (size_t length = prompt->entry.length; length && strchr(" \t;", value[length - 1]); length--)
        value[length - 1] = '\0';
    const char *name = strsep(&value, " \t");
    value = value ? value + strspn(value, " \t") : "";
    if (!strcmp(name, ".help"))
        fputs(help, stdout);
    else if (!strcmp(name, ".quit") || !strcmp(name, ".exit"))
        prompt->has_quit = true;
    else if (!strcmp(name, ".tables"))
        run_source(prompt, (SolSource){NULL, "SHOW TABLES", strlen("SHOW TABLES")});
    else if (!strcmp(name, ".table"))
        sol_shell_add_table(shell, value);
    else if (!strcmp(name, ".format"))
        shell->format = sol_shell_find_format(value);
    else if (!strcmp(name, ".timer") && (!strcmp(value, "on") || !strcmp(value, "off")))
        shell->shows_time = !strcmp(value, "on");
    else if (!strcmp(name, ".read") && *value)
        run_source(prompt, sol_shell_read(prompt->entry.arena, value));
    else if (!strcmp(name, ".profile") && *value)
        sol_shell_write_profile(shell->connection, prompt->last_script, value);
    else
        sol_raise(SOL_USAGE_ERROR, "%s is no command, or its value is missing. See .help.", name);
}

static void clear_entry(Prompt *prompt) {
    sol_arena_reset(prompt->entry.arena);
    prompt->entry = (SolText){.arena = prompt->entry.arena};
}

static void take_line(Prompt *prompt, const char *line, const char *history_path) {
    if (prompt->entry.length)
        sol_text_putc(&prompt->entry, '\n');
    sol_text_puts(&prompt->entry, prompt->entry.length ? line : line + strspn(line, " \t"));
    const char *entry = sol_text_string(&prompt->entry);
    if (!*entry || (*entry != '.' && !is_complete(entry)))
        return;
    add_history(entry);
    if (history_path)
        write_history(history_path);
    SolError error;
    if (*entry != '.')
        run_source(prompt, (SolSource){NULL, entry, prompt->entry.length});
    else if (!sol_try(run_command, prompt, &error))
        sol_shell_print_error(&error, NULL);
    clear_entry(prompt);
}

/* Returns the path of the history, which only the user may read, or NULL if there is no home. */
static const char *load_history(SolArena *arena) {
    const char *home = getenv("HOME");
    if (!home)
        return NULL;
    const char *path = sol_sprintf(arena, "%s/.soliton_history", home);
    int file = open(path, O_CREAT | O_RDONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0)
        close(file);
    using_history();
    stifle_history(HISTORY_LINES);
    read_history(path);
    return path;
}

static volatile sig_atomic_t was_interrupted;

/* The editor notices only a signal that comes while it waits for a key, so one is repeated until it does. */
static void note_interruption(SOL_UNUSED int signal_number) {
    was_interrupted = true;
    alarm(1);
}

void sol_shell_interact(SolShell *shell) {
    /* The editor needs a locale to take characters beyond ASCII, and our text is UTF-8 in any case. */
    setlocale(LC_CTYPE, "C.UTF-8");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_interruption}, NULL);
    sol_shell_enable_completion(shell->connection);
    const char *history_path = load_history(shell->arena);
    shell->shows_time = true;
    printf("Soliton %s. End statements with a semicolon; .help says more.\n", soliton_version());

    Prompt prompt = {.shell = shell, .entry = {.arena = sol_arena_create(sol_arena_memory(shell->arena))}};
    while (!prompt.has_quit) {
        alarm(0);
        was_interrupted = false;
        char *line = readline(prompt.entry.length ? "     ... " : "soliton> ");
        alarm(0);
        if (line) {
            take_line(&prompt, line, history_path);
        } else {
            putchar('\n');
            prompt.has_quit = !was_interrupted;
            clear_entry(&prompt);
        }
        free(line);
    }
}
