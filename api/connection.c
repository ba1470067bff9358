/* Connections: opening, settings, and the names of paths. */
#include "api/connection.h"

#include "core/pages.h"

/* Idle huge pages that stay with the process after a connection that needed more. */
#define KEPT_AFTER_CLOSE (16 * SOL_MIB)

static void *allocate_connection(SolArena *arena, SOL_UNUSED const void *argument) {
    soliton_connection *connection = SOL_NEW(arena, soliton_connection);
    connection->references = 1;
    connection->arena = arena;
    sol_settings_init(&connection->settings);
    connection->memory = sol_memory_create_root((size_t)connection->settings.memory_limit);
    return connection;
}

static void open_connection(void *argument) {
    soliton_connection **connection = argument;
    sol_require(connection, "connection");
    *connection = NULL;
    *connection = sol_free_arena_build(allocate_connection, NULL);
}

soliton_status soliton_open(soliton_connection **connection, soliton_error *error) {
    return sol_call(open_connection, connection, error);
}

void sol_connection_retain(soliton_connection *connection) { atomic_fetch_add(&connection->references, 1); }

void sol_connection_release(soliton_connection *connection) {
    if (atomic_fetch_sub(&connection->references, 1) > 1)
        return;
    sol_history_clear(&connection->history);
    bool was_large = sol_memory_peak(connection->memory) > KEPT_AFTER_CLOSE;
    sol_memory_destroy(connection->memory);
    if (was_large)
        sol_pages_trim(KEPT_AFTER_CLOSE);
    sol_free_arena_destroy(connection->arena);
}

void soliton_close(soliton_connection *connection) {
    if (connection)
        sol_connection_release(connection);
}

void sol_connection_configure(soliton_connection *connection, const SolSettings *settings) {
    connection->settings = *settings;
    sol_memory_set_limit(connection->memory, (size_t)settings->memory_limit);
}

typedef struct Call {
    soliton_connection *connection;
    SolConnectionCall *body;
    void *argument;
    SolArena *scratch;
} Call;

static void make_call(void *argument) {
    Call *call = argument;
    sol_require(call->connection, "connection");
    call->scratch = sol_free_arena_create();
    call->body(call->connection, call->scratch, call->argument);
}

soliton_status sol_connection_call(soliton_connection *connection, SolConnectionCall *body, void *argument,
                                   soliton_error *error) {
    Call call = {.connection = connection, .body = body, .argument = argument};
    soliton_status status = sol_call(make_call, &call, error);
    sol_free_arena_destroy(call.scratch);
    return status;
}

typedef struct Arguments {
    const char *name;
    const char *text;
    char **result;
} Arguments;

static void set_setting(soliton_connection *connection, SOL_UNUSED SolArena *scratch, void *argument) {
    const Arguments *arguments = argument;
    sol_require(arguments->name, "name");
    sol_require(arguments->text, "value");
    sol_lock(&connection->turn);
    SolSettings settings = connection->settings;
    sol_settings_set(&settings, arguments->name, arguments->text);
    sol_connection_configure(connection, &settings);
    sol_unlock(&connection->turn);
}

soliton_status soliton_set(soliton_connection *connection, const char *name, const char *value, soliton_error *error) {
    return sol_connection_call(connection, set_setting, &(Arguments){.name = name, .text = value}, error);
}

static void get_setting(soliton_connection *connection, SolArena *scratch, void *argument) {
    const Arguments *arguments = argument;
    sol_require(arguments->name, "name");
    sol_require(arguments->result, "value");
    sol_lock(&connection->turn);
    *arguments->result = sol_text_for_host(sol_settings_get(scratch, &connection->settings, arguments->name));
    sol_unlock(&connection->turn);
}

soliton_status soliton_get(soliton_connection *connection, const char *name, char **value, soliton_error *error) {
    return sol_connection_call(connection, get_setting, &(Arguments){.name = name, .result = value}, error);
}

SolObject *sol_connection_new_object(soliton_connection *connection, SolArena *scratch, SolObjectKind kind,
                                     const char *name) {
    sol_require(name, "name");
    if (!*name)
        sol_raise(SOL_INVALID_ARGUMENT, "A name must not be empty.");
    return sol_object_create(connection->memory, sol_arena_memory(scratch), kind, name);
}

void sol_connection_publish(soliton_connection *connection, SolObject *object) {
    sol_lock(&connection->turn);
    sol_objects_publish(&connection->objects, object);
    sol_unlock(&connection->turn);
}

static void register_path(soliton_connection *connection, SolArena *scratch, void *argument) {
    const Arguments *arguments = argument;
    sol_require(arguments->text, "path");
    SolObject *object = sol_connection_new_object(connection, scratch, SOL_OBJECT_PATH, arguments->name);
    object->path = sol_strdup(object->arena, arguments->text);
    sol_connection_publish(connection, object);
}

soliton_status soliton_register_path(soliton_connection *connection, const char *name, const char *path,
                                     soliton_error *error) {
    return sol_connection_call(connection, register_path, &(Arguments){.name = name, .text = path}, error);
}

static void unregister(soliton_connection *connection, SOL_UNUSED SolArena *scratch, void *argument) {
    const Arguments *arguments = argument;
    sol_require(arguments->name, "name");
    sol_lock(&connection->turn);
    SolObject *object = sol_objects_find(&connection->objects, arguments->name);
    if (!object)
        sol_raise("TABLE_OR_VIEW_NOT_FOUND", "Nothing is registered as `%s`.", arguments->name);
    sol_objects_remove(&connection->objects, object);
    sol_unlock(&connection->turn);
}

soliton_status soliton_unregister(soliton_connection *connection, const char *name, soliton_error *error) {
    return sol_connection_call(connection, unregister, &(Arguments){.name = name}, error);
}
