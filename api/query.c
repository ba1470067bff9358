/* The public functions that run SQL. */
#include "api/arrow/import.h"
#include "api/script.h"
#include "api/stream.h"
#include "api/value.h"

typedef struct Creation {
    soliton_connection *connection;
    const char *sql;
    soliton_script **script;
} Creation;

static void create_script(void *argument) {
    const Creation *creation = argument;
    sol_require(creation->script, "script");
    *creation->script = NULL;
    sol_require(creation->connection, "connection");
    sol_require(creation->sql, "sql");
    *creation->script =
        sol_script_create(creation->connection, creation->sql, strlen(creation->sql), &sol_arrow_encoder);
}

soliton_status soliton_script_create(soliton_connection *connection, const char *sql, soliton_script **script,
                                     soliton_error *error) {
    return sol_call(create_script, &(Creation){connection, sql, script}, error);
}

typedef struct Binding {
    soliton_script *script;
    const char *name;
    soliton_value value;
} Binding;

static void add_parameter(soliton_script *script, SolParameter parameter) {
    SOL_EACH (bound, script->parameters)
        if (parameter.name && bound->name && !strcmp(bound->name, parameter.name)) {
            *bound = parameter;
            return;
        }
    SOL_PUSH(script->arena, &script->parameters, parameter);
}

static void bind_value(void *argument) {
    const Binding *binding = argument;
    sol_require(binding->script, "script");
    SolParameter parameter = sol_import_value(binding->script->arena, &binding->value);
    parameter.name = binding->name ? sol_strdup(binding->script->arena, binding->name) : NULL;
    add_parameter(binding->script, parameter);
}

soliton_status soliton_script_bind(soliton_script *script, const char *name, soliton_value value,
                                   soliton_error *error) {
    return sol_call(bind_value, &(Binding){script, name, value}, error);
}

typedef struct RowBinding {
    soliton_script *script;
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
    int64_t row;
    bool by_name;
} RowBinding;

static void bind_row(void *argument) {
    const RowBinding *binding = argument;
    sol_require(binding->script, "script");
    SolArena *arena = binding->script->arena;
    SolArrowLayout layout = sol_arrow_batch_layout(arena, binding->schema);
    SolArrowData data = sol_arrow_prepare_batch(arena, &layout, binding->batch, NULL);
    if (binding->row < 0 || binding->row >= binding->batch->length)
        sol_raise(SOL_INVALID_ARGUMENT, "Parameters must be one of the rows of a record batch.");
    for (size_t i = 0; i < layout.child_count; i++) {
        SolVector column = sol_arrow_read_field(arena, &data, i, (size_t)binding->row, 1);
        SolValue value = sol_vector_get(&column, 0);
        const char *name = binding->by_name ? layout.children[i].name : NULL;
        add_parameter(binding->script, (SolParameter){name, column.type, sol_value_copy(arena, column.type, &value)});
    }
}

soliton_status soliton_script_bind_arrow(soliton_script *script, const struct ArrowSchema *schema,
                                         const struct ArrowArray *batch, int64_t row, bool by_name,
                                         soliton_error *error) {
    return sol_call(bind_row, &(RowBinding){script, schema, batch, row, by_name}, error);
}

typedef struct Request {
    soliton_script *script;
    struct ArrowArrayStream *stream;
    SolResult *dropped; /* being drained */
    bool ended;
} Request;

static void next_result(void *argument) {
    Request *request = argument;
    sol_require(request->stream, "result");
    request->stream->release = NULL;
    sol_require(request->script, "script");
    SolResult *result;
    do
        result = sol_script_step(request->script);
    while (!result && sol_script_has_more(request->script));
    request->ended = !result;
    if (result)
        sol_stream_export(result, request->stream);
}

soliton_status soliton_script_next(soliton_script *script, struct ArrowArrayStream *result, soliton_error *error) {
    Request request = {.script = script, .stream = result};
    soliton_status status = sol_call(next_result, &request, error);
    return request.ended ? SOLITON_DONE : status;
}

static void finish_script(void *argument) {
    Request *request = argument;
    if (request->stream)
        request->stream->release = NULL;
    sol_require(request->script, "script");
    if (!request->stream)
        request->script->encoder = NULL;
    do {
        SolResult *result = sol_script_step(request->script);
        if (request->stream && !sol_script_has_more(request->script)) {
            sol_stream_export(result, request->stream);
        } else if (result) {
            request->dropped = result;
            sol_result_drain(result);
            request->dropped = NULL;
            sol_result_release(result);
        }
    } while (sol_script_has_more(request->script));
}

soliton_status soliton_script_finish(soliton_script *script, struct ArrowArrayStream *result, soliton_error *error) {
    Request request = {.script = script, .stream = result};
    soliton_status status = sol_call(finish_script, &request, error);
    sol_result_release(request.dropped);
    return status;
}

soliton_status soliton_query(soliton_connection *connection, const char *sql, struct ArrowArrayStream *result,
                             soliton_error *error) {
    if (result)
        result->release = NULL;
    soliton_script *script;
    soliton_status status = soliton_script_create(connection, sql, &script, error);
    if (status == SOLITON_OK)
        status = soliton_script_finish(script, result, error);
    soliton_script_free(script);
    return status;
}
