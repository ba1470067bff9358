/* Running a text in the shell, and reporting its errors. */
#include "api/profile.h"
#include "api/shell/shell.h"
#include "api/units.h"

#include <errno.h>
#include <signal.h>

enum { CONTEXT_BYTES = 60 };

static bool is_continuation_byte(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

/* Appends the place, and its line with a caret below. */
static void point_at(SolText *text, const SolSource *source, size_t position) {
    const char *at = source->text + position;
    size_t line = 1;
    size_t column = 1;
    for (const char *byte = source->text; byte < at; byte++) {
        line += *byte == '\n';
        column = *byte == '\n' ? 1 : column + !is_continuation_byte(*byte);
    }
    const char *start = at;
    while (start > source->text && start[-1] != '\n' && (at - start < CONTEXT_BYTES || is_continuation_byte(*start)))
        start--;
    const char *end = at;
    while (*end && *end != '\n' && *end != '\r' && (end - at < CONTEXT_BYTES || is_continuation_byte(*end)))
        end++;
    sol_text_printf(text, "%s%sline %zu, column %zu:\n  ", source->path ? source->path : "", source->path ? ", " : "",
                    line, column);
    size_t width = sol_text_printable(text, start, (size_t)(at - start));
    sol_text_printable(text, at, (size_t)(end - at));
    sol_text_printf(text, "\n  %*s^\n", (int)width, "");
}

void sol_shell_print_error(const SolError *error, const SolSource *source) {
    SolText text = {.arena = sol_free_arena_create()};
    sol_text_printf(&text, "[%s] ", error->error_class);
    sol_text_printable(&text, error->message, strlen(error->message));
    sol_text_putc(&text, '\n');
    if (source && error->position >= 0 && (size_t)error->position <= source->length)
        point_at(&text, source, (size_t)error->position);
    fflush(stdout);
    fputs(sol_text_string(&text), stderr);
    sol_free_arena_destroy(text.arena);
}

static soliton_script *_Atomic interruptible;

static void interrupt(SOL_UNUSED int signal_number) { soliton_script_cancel(interruptible); }

typedef struct Execution {
    soliton_connection *connection;
    const SolSource *source;
    const SolEncoder *encoder;
    SolResultUser *use;
    void *state;
    soliton_script *script;
    SolResult *result;
    SolArena *scratch;
} Execution;

static void execute(void *argument) {
    Execution *execution = argument;
    const SolSource *source = execution->source;
    execution->script = sol_script_create(execution->connection, source->text, source->length, execution->encoder);
    interruptible = execution->script;
    while (sol_script_has_more(execution->script)) {
        execution->result = sol_script_step(execution->script);
        if (!execution->result)
            continue;
        execution->scratch = sol_free_arena_create();
        execution->use(execution->state, execution->result, execution->scratch);
        sol_free_arena_destroy(execution->scratch);
        sol_result_release(execution->result);
        execution->scratch = NULL;
        execution->result = NULL;
    }
}

bool sol_shell_execute(soliton_connection *connection, const SolSource *source, const SolEncoder *encoder,
                       SolResultUser *use, void *state) {
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, &before);
    Execution execution = {.connection = connection, .source = source, .encoder = encoder, .use = use, .state = state};
    SolError error;
    sol_progress_start(connection);
    bool succeeded = sol_try(execute, &execution, &error);
    sol_progress_stop();
    interruptible = NULL;
    sigaction(SIGINT, &before, NULL);
    sol_free_arena_destroy(execution.scratch);
    sol_result_release(execution.result);
    soliton_script_free(execution.script);
    if (!succeeded)
        sol_shell_print_error(&error, source);
    return succeeded;
}

static void print_result(void *state, SolResult *result, SolArena *scratch) {
    const SolShell *shell = state;
    shell->format->print(result, scratch);
    if (fflush(stdout))
        sol_raise_errno(errno, "Cannot write the output");
}

bool sol_shell_run(SolShell *shell, const SolSource *source) {
    int64_t start = sol_clock_nanos();
    bool succeeded = sol_shell_execute(shell->connection, source, &shell->format->encoder, print_result, shell);
    if (succeeded && shell->shows_time) {
        SolText text = {.arena = shell->arena};
        sol_text_duration(&text, (uint64_t)(sol_clock_nanos() - start));
        fprintf(stderr, "Time: %s\n", sol_text_string(&text));
    }
    return succeeded;
}

void sol_shell_write_profile(soliton_connection *connection, uint64_t first_script, const char *path) {
    const char *extension = strrchr(path, '.');
    bool is_page = extension && (sol_name_equal(extension, ".html") || sol_name_equal(extension, ".htm"));
    SolText text = {.arena = sol_free_arena_create()};
    sol_profile_write(&text, connection, first_script, UINT64_MAX,
                      is_page ? SOLITON_PROFILE_HTML : SOLITON_PROFILE_JSON);
    FILE *file = fopen(path, "we");
    int failure = file && fwrite(text.data, 1, text.length, file) == text.length ? 0 : errno;
    if (file && fclose(file))
        failure = errno;
    sol_free_arena_destroy(text.arena);
    if (failure)
        sol_raise_errno(failure, "Cannot write the profile %s", path);
}
