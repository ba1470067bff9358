/* The `soliton` command. */
#include "api/shell/shell.h"
#include "io/parquet/format.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "Usage: soliton [OPTION]... [-c SQL | FILE.sql...]\n"
    "Runs Spark SQL over Parquet files and Delta, Iceberg and Hudi tables.\n"
    "With no SQL and no file it reads standard input, interactively on a terminal.\n"
    "\n"
    "  -c SQL                   run these statements\n"
    "  --table NAME=PATH        name a Parquet file, glob or folder, or a table's root\n"
    "  --set KEY=VALUE          change a setting; the statement SET lists them all\n"
    "  --format table|csv|json  how to print results (default: table)\n"
    "  --profile FILE           write what each operator cost, as FILE.json or FILE.html\n"
    "  --ab KEY=A,B             time the script with a setting at A and at B, and compare the results\n"
    "  --time                   print the time taken to standard error\n"
    "  --help, --version\n"
    "\n"
    "Example:\n"
    "  soliton --table sales=data/sales -c 'SELECT product_id, SUM(amount) FROM sales GROUP BY 1'\n";

static bool is_parquet(const SolText *text) {
    return text->length >= SOL_PARQUET_MAGIC_SIZE && !memcmp(text->data, SOL_PARQUET_MAGIC, SOL_PARQUET_MAGIC_SIZE);
}

SolSource sol_shell_read(SolArena *arena, const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *file = path ? fopen(path, "rbe") : stdin;
    if (!file)
        sol_raise_errno(errno, "Cannot open the SQL file '%s'%s", path,
                        strchr(path, ' ') ? " (SQL itself follows -c)" : "");
    SolText text = {.arena = arena};
    while (!feof(file) && !ferror(file)) {
        char *room = sol_text_reserve(&text, BUFSIZ);
        text.length += fread(room, 1, BUFSIZ, file);
        if (is_parquet(&text))
            break;
    }
    int failure = ferror(file) ? errno : 0;
    if (path)
        fclose(file);
    if (failure)
        sol_raise_errno(failure, "Cannot read %s", path ? path : "standard input");
    if (is_parquet(&text))
        sol_raise(SOL_USAGE_ERROR, "The input is a Parquet file, not SQL. Name it with --table NAME=PATH.");
    size_t skip =
        strncmp(sol_text_string(&text), byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
    return (SolSource){path, text.data + skip, text.length - skip};
}

typedef soliton_status PairUser(soliton_connection *, const char *, const char *, soliton_error *);

static void apply_pair(const SolShell *shell, const char *form, const char *pair, PairUser *apply) {
    size_t key_length = strcspn(pair, "=");
    if (!key_length || !pair[key_length])
        sol_raise(SOL_USAGE_ERROR, "Expected %s, not '%s'.", form, pair);
    soliton_error error;
    sol_check_status(
        apply(shell->connection, sol_strndup(shell->arena, pair, key_length), pair + key_length + 1, &error), &error);
}

void sol_shell_add_table(const SolShell *shell, const char *pair) {
    apply_pair(shell, "NAME=PATH", pair, soliton_register_path);
}

typedef struct Invocation {
    int argc;
    char **argv;
    SolShell shell;
    bool succeeded;
} Invocation;

/* A letter may stand among others in one argument. */
static const char *unknown_option(SolArena *arena, char **argv) {
    return optopt && strncmp(argv[optind - 1], "--", 2) != 0 ? sol_sprintf(arena, "-%c", optopt) : argv[optind - 1];
}

/* Returns false if there is nothing more to do. */
static bool parse_options(SolShell *shell, int argc, char **argv) {
    static const struct option options[] = {
        {"table", required_argument, NULL, 't'},
        {"set", required_argument, NULL, 's'},
        {"format", required_argument, NULL, 'f'},
        {"profile", required_argument, NULL, 'p'},
        {"ab", required_argument, NULL, 'a'},
        {"time", no_argument, NULL, 'T'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {NULL, 0, NULL, 0},
    };
    SolArena *arena = shell->arena;
    for (int option; (option = getopt_long(argc, argv, "-:c:h", options, NULL)) != -1;) {
        switch (option) {
        case 1: SOL_PUSH(arena, &shell->sources, sol_shell_read(arena, strcmp(optarg, "-") ? optarg : NULL)); break;
        case 'c': SOL_PUSH(arena, &shell->sources, (SolSource){NULL, optarg, strlen(optarg)}); break;
        case 't': sol_shell_add_table(shell, optarg); break;
        case 's': apply_pair(shell, "KEY=VALUE", optarg, soliton_set); break;
        case 'f': shell->format = sol_shell_find_format(optarg); break;
        case 'p': shell->profile_path = optarg; break;
        case 'a': shell->comparison = optarg; break;
        case 'T': shell->shows_time = true; break;
        case 'h': fputs(usage, stdout); return false;
        case 'v': printf("soliton %s\n", soliton_version()); return false;
        case ':': sol_raise(SOL_USAGE_ERROR, "%s needs a value. See soliton --help.", argv[optind - 1]);
        default: sol_raise(SOL_USAGE_ERROR, "There is no option %s. See soliton --help.", unknown_option(arena, argv));
        }
    }
    for (; optind < argc; optind++)
        SOL_PUSH(arena, &shell->sources, sol_shell_read(arena, argv[optind]));
    return true;
}

static bool run_sources(SolShell *shell) {
    SOL_EACH (source, shell->sources)
        if (!sol_shell_run(shell, source))
            return false;
    return true;
}

static void run_shell(void *argument) {
    Invocation *invocation = argument;
    SolShell *shell = &invocation->shell;
    shell->arena = sol_free_arena_create();
    soliton_error error;
    sol_check_status(soliton_open(&shell->connection, &error), &error);
    invocation->succeeded = true;
    if (!parse_options(shell, invocation->argc, invocation->argv))
        return;
    if (!shell->sources.count && !shell->comparison && isatty(STDIN_FILENO))
        sol_shell_interact(shell);
    else if (!shell->sources.count)
        SOL_PUSH(shell->arena, &shell->sources, sol_shell_read(shell->arena, NULL));
    invocation->succeeded = shell->comparison ? sol_shell_compare(shell) : run_sources(shell);
    if (shell->profile_path)
        sol_shell_write_profile(shell->connection, 0, shell->profile_path);
}

int main(int argc, char **argv) {
    Invocation invocation = {.argc = argc, .argv = argv, .shell = {.format = &sol_table_format}};
    /* A launcher in Python leaves it ignored, and `soliton | head` should end quietly. */
    signal(SIGPIPE, SIG_DFL);
    SolError error;
    bool raised = !sol_try(run_shell, &invocation, &error);
    if (raised)
        sol_shell_print_error(&error, NULL);
    soliton_close(invocation.shell.connection);
    sol_free_arena_destroy(invocation.shell.arena);
    return invocation.succeeded && !raised ? EXIT_SUCCESS : EXIT_FAILURE;
}
