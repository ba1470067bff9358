/* Scalar functions that the host supplies. Their arguments and results cross as Arrow. */
#include "api/arrow/export.h"
#include "api/arrow/held.h"
#include "api/arrow/import.h"
#include "api/connection.h"
#include "kernels/functions/function.h"
#include "planner/sql/parser.h"

#define FUNCTION_FAILED "FAILED_EXECUTE_UDF"

typedef struct HostFunction {
    SolFunction function;
    soliton_function host;    /* only its callbacks and state are kept valid */
    const SolType *arguments; /* a struct */
    const SolType *result;
    SolArrowLayout result_layout;
} HostFunction;

static void bind_host(SolBinding *binding) {
    const HostFunction *function = binding->data;
    size_t count = function->arguments->field_count;
    if (binding->args.count != count)
        sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "The function `%s` takes %zu arguments, not %zu.",
                  function->function.name, count, binding->args.count);
    for (size_t i = 0; i < count; i++)
        sol_bind_coerce(binding, i, function->arguments->fields[i].type);
    binding->type = function->result;
}

typedef struct Arguments {
    const SolType *schema;
    SolArena *scratch;
    SolBatch batch;
} Arguments;

static void *build_arguments(SolArena *arena, const void *argument) {
    const Arguments *arguments = argument;
    SolArrowBuilder *builder = sol_arrow_builder_create(arena, arguments->schema, arguments->batch.rows);
    sol_arrow_builder_append(builder, arguments->scratch, &arguments->batch);
    return builder;
}

/* The result borrows from the scope of `scratch`. */
static SolVector ask_host(const HostFunction *function, SolArena *scratch, SolBatch batch) {
    SolMemory *memory = sol_arena_memory(scratch);
    const char *name = function->function.name;
    struct ArrowSchema *schema = sol_arrow_hold_schema(memory);
    struct ArrowArray *arguments = sol_arrow_hold_array(memory);
    struct ArrowSchema *result_schema = sol_arrow_hold_schema(memory);
    struct ArrowArray *result = sol_arrow_hold_array(memory);
    sol_arrow_export_schema(function->arguments, schema);
    sol_arrow_builder_export(sol_free_arena_build(build_arguments, &(Arguments){function->arguments, scratch, batch}),
                             arguments);

    soliton_error error = {0};
    if (!function->host.call(function->host.state, schema, arguments, result_schema, result, &error))
        sol_raise(FUNCTION_FAILED, "The function `%s` failed: %.*s", name, (int)sizeof error.message, error.message);
    if (!result->release || result->length != (int64_t)batch.rows)
        sol_raise(FUNCTION_FAILED, "The function `%s` was given %zu rows, and must return as many.", name, batch.rows);
    SolArrowLayout *layout = SOL_NEW(scratch, SolArrowLayout);
    *layout = result_schema->release ? sol_arrow_layout(scratch, result_schema) : function->result_layout;
    if (!sol_type_equal(layout->type, function->result))
        sol_raise(FUNCTION_FAILED, "The function `%s` must return %s, not %s.", name,
                  sol_type_name(scratch, function->result), sol_type_name(scratch, layout->type));
    SolArrowData data = sol_arrow_prepare(scratch, layout, result, NULL);
    return sol_arrow_read(scratch, &data, 0, batch.rows);
}

static bool call_host(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const HostFunction *function = call->data;
    if (!rows)
        return true;
    sol_check_interrupt(call->context);
    SolMemory *memory = sol_memory_create(sol_arena_memory(call->arena));
    SolVector answer =
        ask_host(function, sol_arena_create(memory), (SolBatch){rows, call->arg_count, (SolVector *)args});
    answer = sol_vector_flatten(call->arena, &answer, rows);
    answer.type = function->result;
    *result = sol_vector_copy(call->arena, &answer, rows);
    sol_memory_destroy(memory);
    return true;
}

static const SolType *parse_type(SolArena *arena, const char *text) {
    sol_require(text, "type");
    return sol_parse_schema(arena, sol_strdup(arena, text));
}

static void read_types(HostFunction *function, SolArena *arena, SolArena *scratch) {
    const soliton_function *host = &function->host;
    if (host->argument_count)
        sol_require(host->argument_types, "argument_types");
    SolFieldList fields = {0};
    for (size_t i = 0; i < host->argument_count; i++)
        SOL_PUSH(arena, &fields,
                 (SolField){sol_sprintf(arena, "_%zu", i + 1), parse_type(arena, host->argument_types[i])});
    function->arguments = sol_type_struct(arena, fields.items, fields.count);
    function->result = parse_type(arena, host->result_type);

    struct ArrowSchema *schema = sol_arrow_hold_schema(sol_arena_memory(scratch));
    sol_arrow_export_schema(function->result, schema);
    function->result_layout = sol_arrow_layout(arena, schema);
}

typedef struct Registration {
    const soliton_function *host;
    bool owns_state;
} Registration;

static void register_function(soliton_connection *connection, SolArena *scratch, void *argument) {
    Registration *registration = argument;
    const soliton_function *host = registration->host;
    sol_require(host, "function");
    if (!host->call)
        sol_require(NULL, "call");
    SolObject *object = sol_connection_new_object(connection, scratch, SOL_OBJECT_FUNCTION, host->name);
    registration->owns_state = true;
    if (host->destroy)
        sol_memory_defer(object->memory, host->destroy, host->state);

    HostFunction *function = SOL_NEW(object->arena, HostFunction);
    function->host = *host;
    read_types(function, object->arena, scratch);
    function->function = (SolFunction){
        .name = object->name,
        .signature = "any?... -> any",
        .kernel = call_host,
        .bind = bind_host,
        .flags = SOL_RAISES | SOL_SEES_NULLS | (host->is_volatile ? SOL_VOLATILE : 0),
        .data = function,
    };
    object->function = &function->function;
    sol_connection_publish(connection, object);
}

soliton_status soliton_register_function(soliton_connection *connection, const soliton_function *function,
                                         soliton_error *error) {
    Registration registration = {.host = function};
    soliton_status status = sol_connection_call(connection, register_function, &registration, error);
    if (!registration.owns_state && function && function->destroy)
        function->destroy(function->state);
    return status;
}
