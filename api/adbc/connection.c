/* ADBC's databases and connections. A database is a list of options, which each of its connections starts from. */
#include "api/adbc/driver.h"

#include <inttypes.h>
#include <stdio.h>

static const char table_prefix[] = "table.";

typedef struct Option {
    const char *key, *value;
} Option;

/* Both kinds of handle. A database's connection only checks and answers for its options. */
typedef struct Session {
    SolArena *arena;
    soliton_connection *connection;
    SOL_LIST(Option) options;
    bool is_initialized;
} Session;

/* ADBC's own options, each of which has only one value here. */
static const Option fixed_options[] = {
    {"adbc.connection.autocommit", "true"},
    {"adbc.connection.readonly", "false"},
    {"adbc.connection.catalog", SOL_ADBC_CATALOG},
    {"adbc.connection.db_schema", SOL_ADBC_SCHEMA},
};

static const char *fixed_value(const char *key) {
    for (size_t i = 0; i < SOL_COUNT_OF(fixed_options); i++)
        if (!strcmp(key, fixed_options[i].key))
            return fixed_options[i].value;
    return NULL;
}

static void close_connection(void *connection) { soliton_close(connection); }

static void *allocate_session(SolArena *arena, SOL_UNUSED const void *argument) {
    Session *session = SOL_NEW(arena, Session);
    session->arena = arena;
    soliton_error error;
    sol_check_status(soliton_open(&session->connection, &error), &error);
    sol_memory_defer(sol_arena_memory(arena), close_connection, session->connection);
    return session;
}

static void create_session(SolAdbcCall *call) {
    call->handle->private_data = sol_free_arena_build(allocate_session, NULL);
}

static AdbcStatusCode session_new(AdbcHandle *handle, AdbcError *error) {
    return sol_adbc_call(create_session, (SolAdbcCall){.handle = handle}, error);
}

static void destroy_session(SolAdbcCall *call) {
    sol_free_arena_destroy(((Session *)sol_adbc_state(call->handle))->arena);
    call->handle->private_data = NULL;
}

static AdbcStatusCode session_release(AdbcHandle *handle, AdbcError *error) {
    return sol_adbc_call(destroy_session, (SolAdbcCall){.handle = handle}, error);
}

static void apply_option(soliton_connection *connection, Option option) {
    const char *fixed = fixed_value(option.key);
    soliton_error error;
    if (fixed && !strcmp(fixed, option.value))
        return;
    if (!strncmp(option.key, "adbc.", strlen("adbc.")))
        sol_raise(SOL_UNSUPPORTED, "The option %s=%s is not supported.", option.key, option.value);
    if (!strncmp(option.key, table_prefix, strlen(table_prefix)))
        sol_check_status(soliton_register_path(connection, option.key + strlen(table_prefix), option.value, &error),
                         &error);
    else
        sol_check_status(soliton_set(connection, option.key, option.value, &error), &error);
}

static void set_option(SolAdbcCall *call) {
    Session *session = sol_adbc_state(call->handle);
    sol_require(call->key, "key");
    sol_require(call->value, "value");
    Option option = {sol_strdup(session->arena, call->key), sol_strdup(session->arena, call->value)};
    apply_option(session->connection, option);
    SOL_PUSH(session->arena, &session->options, option);
}

static AdbcStatusCode session_set_option(AdbcHandle *handle, const char *key, const char *value, AdbcError *error) {
    return sol_adbc_call(set_option, (SolAdbcCall){.handle = handle, .key = key, .value = value}, error);
}

static AdbcStatusCode session_set_integer(AdbcHandle *handle, const char *key, int64_t value, AdbcError *error) {
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, value);
    return session_set_option(handle, key, text, error);
}

/* Writes the value only if it fits, and its size in any case. */
static void get_option(SolAdbcCall *call) {
    const Session *session = sol_adbc_state(call->handle);
    size_t *size = call->more;
    sol_require(call->key, "key");
    sol_require(size, "length");
    const char *value = fixed_value(call->key);
    char *setting = NULL;
    if (!value && soliton_get(session->connection, call->key, &setting, NULL) != SOLITON_OK)
        sol_raise("OPTION_NOT_FOUND", "There is no option %s.", call->key);
    value = value ? value : setting;
    size_t needed = strlen(value) + 1;
    if (call->out && needed <= *size)
        memcpy(call->out, value, needed);
    *size = needed;
    soliton_text_free(setting);
}

static AdbcStatusCode session_get_option(AdbcHandle *handle, const char *key, char *value, size_t *length,
                                         AdbcError *error) {
    return sol_adbc_call(get_option, (SolAdbcCall){.handle = handle, .key = key, .out = value, .more = length}, error);
}

/* The connection's own options, set earlier, win over the database's. */
static void initialize(SolAdbcCall *call) {
    Session *session = sol_adbc_state(call->handle);
    const Session *database = sol_adbc_state(call->other);
    SOL_EACH (option, database->options)
        apply_option(session->connection, *option);
    SOL_EACH (option, session->options)
        apply_option(session->connection, *option);
    session->is_initialized = true;
}

static AdbcStatusCode connection_init(AdbcHandle *connection, AdbcHandle *database, AdbcError *error) {
    return sol_adbc_call(initialize, (SolAdbcCall){.handle = connection, .other = database}, error);
}

static void check_database(SolAdbcCall *call) { sol_adbc_state(call->handle); }

static AdbcStatusCode database_init(AdbcHandle *database, AdbcError *error) {
    return sol_adbc_call(check_database, (SolAdbcCall){.handle = database}, error);
}

soliton_connection *sol_adbc_connection(const AdbcHandle *handle) {
    const Session *session = sol_adbc_state(handle);
    if (!session->is_initialized)
        sol_raise(SOL_INVALID_STATE, "The connection is not initialized.");
    return session->connection;
}

static void cancel(SolAdbcCall *call) { soliton_cancel(sol_adbc_connection(call->handle)); }

static AdbcStatusCode connection_cancel(AdbcHandle *connection, AdbcError *error) {
    return sol_adbc_call(cancel, (SolAdbcCall){.handle = connection}, error);
}

static void refuse_transaction(SOL_UNUSED SolAdbcCall *call) {
    sol_raise(SOL_INVALID_STATE, "There is no transaction: each statement commits by itself.");
}

static AdbcStatusCode end_transaction(AdbcHandle *connection, AdbcError *error) {
    return sol_adbc_call(refuse_transaction, (SolAdbcCall){.handle = connection}, error);
}

void sol_adbc_add_connection_calls(AdbcDriver *driver) {
    driver->DatabaseNew = driver->ConnectionNew = session_new;
    driver->DatabaseRelease = driver->ConnectionRelease = session_release;
    driver->DatabaseSetOption = driver->ConnectionSetOption = session_set_option;
    driver->DatabaseSetOptionInt = driver->ConnectionSetOptionInt = session_set_integer;
    driver->DatabaseGetOption = driver->ConnectionGetOption = session_get_option;
    driver->DatabaseInit = database_init;
    driver->ConnectionInit = connection_init;
    driver->ConnectionCancel = connection_cancel;
    driver->ConnectionCommit = driver->ConnectionRollback = end_transaction;
}
