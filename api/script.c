/* A text of statements, run one after another. */
#include "api/script.h"

#include "api/commands.h"
#include "api/group.h"
#include "api/names.h"

static void *allocate_script(SolArena *arena, const void *argument) {
    const SolText *text = argument;
    soliton_script *script = SOL_NEW(arena, soliton_script);
    script->arena = arena;
    script->text = sol_strndup(arena, text->data, text->length);
    script->length = text->length;
    return script;
}

soliton_script *sol_script_create(soliton_connection *connection, const char *text, size_t length,
                                  const SolEncoder *encoder) {
    soliton_script *script = sol_free_arena_build(allocate_script, &(SolText){.data = (char *)text, .length = length});
    script->references = 1;
    script->connection = connection;
    script->encoder = encoder;

    sol_connection_retain(connection);
    sol_lock(&connection->mutex);
    script->id = ++connection->last_script_id;
    script->next = connection->scripts;
    connection->scripts = script;
    sol_unlock(&connection->mutex);
    return script;
}

soliton_status sol_script_prepare(soliton_script **script, void (*prepare)(void *argument), void *argument,
                                  soliton_error *error) {
    soliton_status status = sol_call(prepare, argument, error);
    if (status != SOLITON_OK) {
        soliton_script_free(*script);
        *script = NULL;
    }
    return status;
}

void sol_script_retain(soliton_script *script) { atomic_fetch_add(&script->references, 1); }

void sol_script_release(soliton_script *script) {
    if (atomic_fetch_sub(&script->references, 1) > 1)
        return;
    soliton_connection *connection = script->connection;
    sol_lock(&connection->mutex);
    soliton_script **link = &connection->scripts;
    while (*link != script)
        link = &(*link)->next;
    *link = script->next;
    sol_unlock(&connection->mutex);
    sol_free_arena_destroy(script->arena);
    sol_connection_release(connection);
}

void soliton_script_free(soliton_script *script) {
    if (!script)
        return;
    sol_group_clear(&script->group);
    sol_script_release(script);
}

void soliton_script_cancel(soliton_script *script) {
    if (script)
        atomic_store(&script->cancelled, true);
}

bool soliton_cancel(soliton_connection *connection) {
    if (!connection)
        return false;
    sol_lock(&connection->mutex);
    bool any = connection->scripts != NULL;
    for (soliton_script *script = connection->scripts; script; script = script->next)
        soliton_script_cancel(script);
    sol_unlock(&connection->mutex);
    return any;
}

double soliton_progress(soliton_connection *connection) {
    double progress = -1;
    if (!connection)
        return progress;
    sol_lock(&connection->mutex);
    for (const soliton_script *script = connection->scripts; script && progress < 0; script = script->next)
        if (script->working)
            progress = sol_execution_progress(script->working);
    sol_unlock(&connection->mutex);
    return progress;
}

void sol_script_fail(soliton_script *script, const SolError *error) {
    sol_lock(&script->connection->mutex);
    if (!script->failed)
        script->error = *error;
    script->failed = true;
    sol_unlock(&script->connection->mutex);
}

static void parse_one(void *argument) {
    soliton_script *script = argument;
    size_t offset = script->parsed_length;
    const SolSyntax *syntax = sol_parse_statement(script->arena, script->text, script->length, &offset);
    script->parsed_length = syntax ? offset : script->length;
    if (syntax)
        script->ahead[script->ahead_count++] = syntax;
}

/* Parses until `count` statements are ahead. A syntax error is left to be raised when its turn comes. */
static bool look_ahead(soliton_script *script, size_t count) {
    SolError deferred;
    while (script->ahead_count < count && script->parsed_length < script->length)
        if (!sol_try(parse_one, script, &deferred))
            break;
    return script->ahead_count >= count;
}

bool sol_script_has_more(soliton_script *script) {
    return look_ahead(script, 1) || script->parsed_length < script->length;
}

static size_t count_queries_ahead(soliton_script *script) {
    size_t count = 0;
    while (count < SOL_GROUP_CAPACITY && look_ahead(script, count + 1) && sol_syntax_is_query(script->ahead[count]))
        count++;
    return count;
}

typedef struct Step {
    soliton_script *script;
    SolRun *run;
    SolResult *result;
} Step;

static void run_first_ahead(void *argument) {
    Step *step = argument;
    const soliton_script *script = step->script;
    step->result = (script->runner ? script->runner : sol_run_statement)(step->run, script->ahead[0]);
}

static void run_alone(Step *step) {
    soliton_script *script = step->script;
    if (!script->ahead_count) {
        const char *rest = script->text + script->parsed_length;
        sol_run_create(&step->run, script, rest + strspn(rest, " \t\r\n"));
        parse_one(script);
        if (!script->ahead_count)
            return;
    } else {
        sol_run_create(&step->run, script, sol_syntax_text(script->ahead[0]));
    }
    sol_check_interrupt(step->run->context);
    sol_watch(step->run->context, run_first_ahead, step);
}

static void run_next(void *argument) {
    Step *step = argument;
    soliton_script *script = step->script;
    sol_lock(&script->connection->turn);
    if (!script->group.count && !script->lone_count && !script->runner) {
        size_t count = count_queries_ahead(script);
        if (count > 1)
            script->lone_count = sol_group_run(script, count);
    }
    if (script->group.count)
        step->result = sol_group_take(&script->group);
    else
        run_alone(step);
    sol_unlock(&script->connection->turn);
    /* Most errors come before the first row, and the host should learn of those now. */
    if (step->result)
        sol_result_fill(step->result);
}

static void raise_earlier_failure(soliton_script *script) {
    sol_lock(&script->connection->mutex);
    if (script->failed)
        sol_rethrow(&script->error);
    sol_unlock(&script->connection->mutex);
}

SolResult *sol_script_step(soliton_script *script) {
    raise_earlier_failure(script);
    if (!sol_script_has_more(script))
        return NULL;
    Step step = {.script = script};
    SolError error;
    bool succeeded = sol_try(run_next, &step, &error);
    step.result = succeeded ? step.result : NULL;
    if (step.run) {
        sol_run_suspend(step.run);
        if (!step.result || !step.result->execution)
            sol_run_close(step.run, succeeded ? NULL : &error);
        if (!step.result)
            sol_run_release(step.run);
    }
    if (!succeeded) {
        sol_script_fail(script, &error);
        sol_rethrow(&error);
    }
    if (script->ahead_count && script->parameters.count)
        script->used_parameters += sol_count_markers(script->ahead[0]).positional;
    if (script->ahead_count)
        memmove(script->ahead, script->ahead + 1, --script->ahead_count * sizeof script->ahead[0]);
    script->lone_count -= script->lone_count > 0;
    return step.result;
}
