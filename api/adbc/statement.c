/* ADBC's statements: queries, parameters and ingestion. */
#include "api/adbc/driver.h"
#include "api/arrow/held.h"
#include "api/arrow/table.h"
#include "api/describe.h"
#include "api/stream.h"
#include "planner/sql/lexer.h"

typedef enum IngestMode { CREATE, APPEND, REPLACE, CREATE_APPEND, MODE_COUNT } IngestMode;

/* The rows that the host has bound. The next execution uses them up. */
typedef struct Bound {
    SolArena *arena;
    struct ArrowSchema *schema;
    SOL_LIST(struct ArrowArray *) batches;
    int64_t rows;
} Bound;

typedef struct Statement {
    SolArena *arena;
    soliton_connection *connection;
    char *sql, *target; /* at most one is set */
    IngestMode mode;
    bool is_temporary, binds_by_name;
    Bound bound;

    SolMutex mutex;         /* against a cancel from another thread */
    soliton_script *script; /* the last to start */
    bool is_cancelled;      /* since the execution began */
} Statement;

static void *allocate_statement(SolArena *arena, SOL_UNUSED const void *argument) {
    Statement *statement = SOL_NEW(arena, Statement);
    statement->arena = arena;
    return statement;
}

static void create_statement(SolAdbcCall *call) {
    soliton_connection *connection = sol_adbc_connection(call->other);
    Statement *statement = sol_free_arena_build(allocate_statement, NULL);
    statement->connection = connection;
    sol_connection_retain(connection);
    call->handle->private_data = statement;
}

static AdbcStatusCode statement_new(AdbcHandle *connection, AdbcHandle *statement, AdbcError *error) {
    return sol_adbc_call(create_statement, (SolAdbcCall){.handle = statement, .other = connection}, error);
}

static void unbind(void *resource) {
    Statement *statement = resource;
    sol_free_arena_destroy(statement->bound.arena);
    statement->bound = (Bound){0};
}

static void destroy_statement(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    unbind(statement);
    soliton_script_free(statement->script);
    sol_connection_release(statement->connection);
    sol_free_arena_destroy(statement->arena);
    call->handle->private_data = NULL;
}

static AdbcStatusCode statement_release(AdbcHandle *statement, AdbcError *error) {
    return sol_adbc_call(destroy_statement, (SolAdbcCall){.handle = statement}, error);
}

/* ---- Options ---- */

static void set_subject(Statement *statement, char **subject, const char *text) {
    sol_require(text, "text");
    char *copy = memcpy(sol_alloc(sol_arena_memory(statement->arena), strlen(text) + 1), text, strlen(text) + 1);
    sol_free(statement->sql);
    sol_free(statement->target);
    statement->sql = statement->target = NULL;
    *subject = copy;
}

static void set_sql(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    set_subject(statement, &statement->sql, call->value);
}

static AdbcStatusCode statement_set_sql(AdbcHandle *statement, const char *sql, AdbcError *error) {
    return sol_adbc_call(set_sql, (SolAdbcCall){.handle = statement, .value = sql}, error);
}

static size_t choose(const SolAdbcCall *call, const char *const *choices, size_t count) {
    sol_require(call->value, "value");
    for (size_t i = 0; i < count; i++)
        if (!strcmp(call->value, choices[i]))
            return i;
    sol_raise(SOL_INVALID_ARGUMENT, "'%s' is not a value of %s.", call->value, call->key);
}

static void set_option(SolAdbcCall *call) {
    static const char *const booleans[] = {"false", "true"};
    static const char *const modes[MODE_COUNT] = {"adbc.ingest.mode.create", "adbc.ingest.mode.append",
                                                  "adbc.ingest.mode.replace", "adbc.ingest.mode.create_append"};
    Statement *statement = sol_adbc_state(call->handle);
    sol_require(call->key, "key");
    if (!strcmp(call->key, "adbc.ingest.target_table"))
        set_subject(statement, &statement->target, call->value);
    else if (!strcmp(call->key, "adbc.ingest.mode"))
        statement->mode = (IngestMode)choose(call, modes, MODE_COUNT);
    else if (!strcmp(call->key, "adbc.ingest.temporary"))
        statement->is_temporary = choose(call, booleans, SOL_COUNT_OF(booleans));
    else if (!strcmp(call->key, "adbc.statement.bind_by_name"))
        statement->binds_by_name = choose(call, booleans, SOL_COUNT_OF(booleans));
    else if (!strcmp(call->key, "adbc.ingest.target_catalog"))
        sol_adbc_check_namespace(call->value, NULL);
    else if (!strcmp(call->key, "adbc.ingest.target_db_schema"))
        sol_adbc_check_namespace(NULL, call->value);
    else
        sol_raise(SOL_UNSUPPORTED, "The option %s is not supported.", call->key);
}

static AdbcStatusCode statement_set_option(AdbcHandle *statement, const char *key, const char *value,
                                           AdbcError *error) {
    return sol_adbc_call(set_option, (SolAdbcCall){.handle = statement, .key = key, .value = value}, error);
}

static void get_double(SolAdbcCall *call) {
    const Statement *statement = sol_adbc_state(call->handle);
    sol_require(call->key, "key");
    sol_require(call->out, "value");
    double progress = soliton_progress(statement->connection);
    if (!strcmp(call->key, "adbc.statement.exec.progress"))
        *(double *)call->out = SOL_MAX(progress, 0);
    else if (!strcmp(call->key, "adbc.statement.exec.max_progress"))
        *(double *)call->out = 1;
    else
        sol_raise("OPTION_NOT_FOUND", "There is no option %s.", call->key);
}

static AdbcStatusCode statement_get_double(AdbcHandle *statement, const char *key, double *value, AdbcError *error) {
    return sol_adbc_call(get_double, (SolAdbcCall){.handle = statement, .key = key, .out = value}, error);
}

/* ---- Binding ---- */

static Bound *begin_binding(Statement *statement) {
    unbind(statement);
    Bound *bound = &statement->bound;
    bound->arena = sol_free_arena_create();
    bound->schema = sol_arrow_hold_schema(sol_arena_memory(bound->arena));
    return bound;
}

static void add_batch(Bound *bound, struct ArrowArray *batch) {
    SOL_PUSH(bound->arena, &bound->batches, batch);
    bound->rows += batch->length;
}

static void bind_batch(SolAdbcCall *call) {
    struct ArrowArray *array = call->out;
    struct ArrowSchema *schema = call->more;
    sol_require(array, "values");
    sol_require(schema, "schema");
    Bound *bound = begin_binding(sol_adbc_state(call->handle));
    struct ArrowArray *batch = sol_arrow_hold_array(sol_arena_memory(bound->arena));
    SOL_SWAP(*bound->schema, *schema);
    SOL_SWAP(*batch, *array);
    add_batch(bound, batch);
}

static AdbcStatusCode statement_bind(AdbcHandle *statement, struct ArrowArray *values, struct ArrowSchema *schema,
                                     AdbcError *error) {
    return sol_adbc_call(bind_batch, (SolAdbcCall){.handle = statement, .out = values, .more = schema}, error);
}

static void bind_stream(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    sol_require(call->out, "stream");
    Bound *bound = begin_binding(statement);
    SolMemory *memory = sol_arena_memory(bound->arena);
    bound->schema = sol_arrow_stream_schema(memory, call->out);
    for (struct ArrowArray *batch; (batch = sol_arrow_stream_next(memory, call->out));)
        add_batch(bound, batch);
}

static AdbcStatusCode statement_bind_stream(AdbcHandle *statement, struct ArrowArrayStream *stream, AdbcError *error) {
    AdbcStatusCode status = sol_adbc_call(bind_stream, (SolAdbcCall){.handle = statement, .out = stream}, error);
    if (status != ADBC_STATUS_OK && statement && statement->private_data)
        unbind(statement->private_data);
    sol_arrow_release_stream(stream);
    return status;
}

/* ---- Running ---- */

static void cancel(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    sol_lock(&statement->mutex);
    statement->is_cancelled = true;
    soliton_script_cancel(statement->script);
    sol_unlock(&statement->mutex);
}

static AdbcStatusCode statement_cancel(AdbcHandle *statement, AdbcError *error) {
    return sol_adbc_call(cancel, (SolAdbcCall){.handle = statement}, error);
}

/* With a `batch`, that row of it gives the parameters. */
static soliton_script *start_script(Statement *statement, const char *sql, const struct ArrowArray *batch,
                                    int64_t row) {
    if (!sql)
        sol_raise(SOL_INVALID_STATE, "The statement has no SQL.");
    soliton_script *script = sol_script_create(statement->connection, sql, strlen(sql), &sol_arrow_encoder);
    sol_lock(&statement->mutex);
    SOL_SWAP(statement->script, script);
    statement->script->cancelled = statement->is_cancelled;
    sol_unlock(&statement->mutex);
    soliton_script_free(script);
    soliton_error error;
    if (batch)
        sol_check_status(soliton_script_bind_arrow(statement->script, statement->bound.schema, batch, row,
                                                   statement->binds_by_name, &error),
                         &error);
    return statement->script;
}

/* Returns the number of rows written or produced. */
static int64_t finish_script(soliton_script *script, struct ArrowArrayStream *out) {
    soliton_error error;
    sol_check_status(soliton_script_finish(script, out, &error), &error);
    sol_lock(&script->connection->mutex);
    uint64_t rows = sol_history_sum(&script->connection->history, script->id).produced_rows;
    sol_unlock(&script->connection->mutex);
    return (int64_t)rows;
}

/* A parameter's value can decide a type, as the scale of round() does. Columns are named after values too. */
static void require_same_columns(SolArena *scratch, const SolType *first, const SolType *later) {
    bool are_same = first->field_count == later->field_count;
    for (size_t i = 0; are_same && i < first->field_count; i++)
        are_same = sol_type_equal(first->fields[i].type, later->fields[i].type);
    if (!are_same)
        sol_raise(SOL_INVALID_ARGUMENT, "One row of parameters gives %s and another %s, which cannot be one result.",
                  sol_type_name(scratch, first), sol_type_name(scratch, later));
}

/* Runs the statement once for each row of parameters. */
static int64_t run_query(Statement *statement, SolArena *scratch, struct ArrowArrayStream *out) {
    const Bound *bound = &statement->bound;
    if (!bound->arena || !bound->schema->n_children)
        return finish_script(start_script(statement, statement->sql, NULL, 0), out);
    if (out && !bound->rows)
        sol_raise(SOL_INVALID_ARGUMENT, "A statement that returns rows needs at least one row of parameters.");
    SolStreamList results = {0};
    int64_t rows = 0;
    SOL_EACH (batch, bound->batches)
        for (int64_t row = 0; row < (*batch)->length; row++) {
            struct ArrowArrayStream *result = out ? sol_arrow_hold_stream(sol_arena_memory(scratch)) : NULL;
            rows += finish_script(start_script(statement, statement->sql, *batch, row), result);
            SOL_PUSH(scratch, &results, result);
            if (out)
                require_same_columns(scratch, sol_stream_schema(results.items[0]), sol_stream_schema(result));
        }
    if (out)
        sol_adbc_chain(results, out);
    return rows;
}

typedef struct Source {
    soliton_connection *connection;
    const char *name;
} Source;

static void forget_source(void *resource) {
    const Source *source = resource;
    soliton_unregister(source->connection, source->name, NULL);
}

/* Gives the bound rows a name for the length of the call, and returns it. */
static const char *name_bound_rows(Statement *statement, SolArena *scratch) {
    const Bound *bound = &statement->bound;
    if (!bound->arena)
        sol_raise(SOL_INVALID_STATE, "No rows are bound to ingest.");
    Source *source = SOL_NEW(scratch, Source);
    *source = (Source){statement->connection, sol_sprintf(scratch, "ingested_rows_%p", (void *)statement)};
    SolObject *object = sol_connection_new_object(statement->connection, scratch, SOL_OBJECT_ARROW, source->name);
    object->relation.table = sol_arrow_table_create(object->arena, object->name, bound->schema);
    SOL_EACH (batch, bound->batches)
        sol_arrow_table_add(object->relation.table, *batch);
    sol_memory_defer(sol_arena_memory(scratch), forget_source, source);
    sol_connection_publish(statement->connection, object);
    return source->name;
}

static int64_t ingest(Statement *statement, SolArena *scratch) {
    const char *source = name_bound_rows(statement, scratch);
    const char *temporary = statement->is_temporary ? "TEMP" : "";
    SolText quoted = {.arena = scratch};
    sol_put_quoted_name(&quoted, statement->target);
    const char *target = sol_text_string(&quoted);

    SolText sql = {.arena = scratch};
    if (statement->mode == CREATE_APPEND)
        sol_text_printf(&sql, "CREATE %s TABLE IF NOT EXISTS %s AS SELECT * FROM %s LIMIT 0;", temporary, target,
                        source);
    if (statement->mode == CREATE_APPEND || statement->mode == APPEND)
        sol_text_printf(&sql, "INSERT INTO %s BY NAME SELECT * FROM %s", target, source);
    else
        sol_text_printf(&sql, "CREATE %s %s TABLE %s AS SELECT * FROM %s",
                        statement->mode == REPLACE ? "OR REPLACE" : "", temporary, target, source);
    return finish_script(start_script(statement, sol_text_string(&sql), NULL, 0), NULL);
}

static void execute(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    sol_memory_defer(sol_arena_memory(call->scratch), unbind, statement);
    sol_lock(&statement->mutex);
    statement->is_cancelled = false;
    sol_unlock(&statement->mutex);
    if (statement->target && call->out)
        sol_raise(SOL_INVALID_STATE, "Ingestion returns no rows.");
    int64_t rows =
        statement->target ? ingest(statement, call->scratch) : run_query(statement, call->scratch, call->out);
    if (call->more)
        *(int64_t *)call->more = call->out ? -1 : rows;
}

static AdbcStatusCode statement_execute(AdbcHandle *statement, struct ArrowArrayStream *out, int64_t *rows_affected,
                                        AdbcError *error) {
    return sol_adbc_call(execute, (SolAdbcCall){.handle = statement, .out = out, .more = rows_affected}, error);
}

static void execute_schema(SolAdbcCall *call) {
    Statement *statement = sol_adbc_state(call->handle);
    sol_require(call->out, "schema");
    const struct ArrowArray *parameters = statement->bound.rows ? statement->bound.batches.items[0] : NULL;
    soliton_script *script = start_script(statement, statement->sql, parameters, 0);
    sol_arrow_export_schema(sol_script_schema(script, call->scratch), call->out);
}

static AdbcStatusCode statement_execute_schema(AdbcHandle *statement, struct ArrowSchema *schema, AdbcError *error) {
    return sol_adbc_call(execute_schema, (SolAdbcCall){.handle = statement, .out = schema}, error);
}

/* Plans depend on the parameters and the data, so there is nothing to do ahead. */
static void prepare(SolAdbcCall *call) {
    const Statement *statement = sol_adbc_state(call->handle);
    if (!statement->sql)
        sol_raise(SOL_INVALID_STATE, "The statement has no SQL.");
}

static AdbcStatusCode statement_prepare(AdbcHandle *statement, AdbcError *error) {
    return sol_adbc_call(prepare, (SolAdbcCall){.handle = statement}, error);
}

void sol_adbc_add_statement_calls(AdbcDriver *driver) {
    driver->StatementNew = statement_new;
    driver->StatementRelease = statement_release;
    driver->StatementSetSqlQuery = statement_set_sql;
    driver->StatementSetOption = statement_set_option;
    driver->StatementGetOptionDouble = statement_get_double;
    driver->StatementBind = statement_bind;
    driver->StatementBindStream = statement_bind_stream;
    driver->StatementPrepare = statement_prepare;
    driver->StatementExecuteQuery = statement_execute;
    driver->StatementExecuteSchema = statement_execute_schema;
    driver->StatementCancel = statement_cancel;
}
