/* The statements that change variables and functions. A change makes a new object, so open results keep the old one. */
#include "api/commands.h"
#include "core/serial.h"

/* What a query of at most two rows gave. */
typedef struct Row {
    _Atomic size_t count;
    SolText *columns; /* the first batch, serialized; only the thread that has it writes them */
} Row;

static void keep_row(void *state, SolWorker *worker, const SolBatch *batch) {
    Row *row = state;
    if (!batch->rows || atomic_fetch_add(&row->count, batch->rows))
        return;
    for (size_t i = 0; i < batch->column_count; i++)
        sol_batch_serialize(&row->columns[i], worker->scratch, &(SolBatch){batch->rows, 1, &batch->columns[i]});
}

static const SolText *run_for_row(SolRun *run, SolPlan *query) {
    SolArena *arena = sol_arena_create(run->context->memory);
    Row row = {.columns = SOL_NEW_ARRAY(arena, SolText, query->output.count)};
    for (size_t i = 0; i < query->output.count; i++)
        row.columns[i].arena = arena;
    sol_run_execute(run, sol_run_plan_one(run, query), (SolSink){keep_row, &row});
    if (row.count > 1)
        sol_raise("ROW_SUBQUERY_TOO_MANY_ROWS", "The query that sets variables gave more than one row.");
    return row.columns;
}

/* It is NULL if `column` is empty. */
static SolObject *new_variable(SolRun *run, const char *name, SolVariable declared, const SolText *column) {
    SolObject *object = sol_object_create(run->connection->memory, run->context->memory, SOL_OBJECT_VARIABLE, name);
    SolArena *arena = object->arena;
    SolVariable *variable = &object->variable;
    *variable =
        (SolVariable){sol_type_copy(arena, declared.type), SOL_NULL_VALUE, sol_strdup(arena, declared.default_sql)};
    if (column->length) {
        void *bytes = sol_arena_copy(arena, column->data, column->length);
        SolBatch batch = sol_batch_deserialize(arena, (SolTypeList){&variable->type, 1, 1}, bytes, column->length);
        variable->value = sol_vector_get(batch.columns, 0);
    }
    return object;
}

/* All the objects are made before any is published, so that a failure changes nothing. */
static void publish_all(SolRun *run, SolObject **objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        sol_objects_publish(&run->connection->objects, objects[i]);
}

void sol_declare(SolRun *run, const SolStatement *statement) {
    SolNameList names = statement->variables;
    SOL_EACH (name, names)
        if (!statement->or_replace && sol_objects_find_variable(&run->connection->objects, *name))
            sol_raise("VARIABLE_ALREADY_EXISTS", "The variable `%s` already exists. Use DECLARE OR REPLACE.", *name);
    SolVariable declared = {statement->query->output.items[0].type, .default_sql = statement->value};
    const SolText *column = run_for_row(run, statement->query);
    SolObject **variables = SOL_NEW_ARRAY(run->context->arena, SolObject *, names.count);
    for (size_t i = 0; i < names.count; i++)
        variables[i] = new_variable(run, names.items[i], declared, column);
    publish_all(run, variables, names.count);
}

void sol_set_variables(SolRun *run, const SolStatement *statement) {
    SolNameList names = statement->variables;
    const SolText *columns = run_for_row(run, statement->query);
    SolObject **variables = SOL_NEW_ARRAY(run->context->arena, SolObject *, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const SolObject *old = sol_objects_find_variable(&run->connection->objects, names.items[i]);
        variables[i] = new_variable(run, old->name, old->variable, &columns[i]);
    }
    publish_all(run, variables, names.count);
}

void sol_create_function(SolRun *run, const SolStatement *statement) {
    SolObjects *objects = &run->connection->objects;
    if (!statement->or_replace && sol_objects_find_function(objects, statement->name)) {
        if (!statement->if_not_exists)
            sol_raise("ROUTINE_ALREADY_EXISTS", "The function `%s` already exists.", statement->name);
        return;
    }
    SolObject *function =
        sol_object_create(run->connection->memory, run->context->memory, SOL_OBJECT_FUNCTION, statement->name);
    function->function_sql = sol_strdup(function->arena, statement->value);
    sol_objects_publish(objects, function);
}

void sol_drop_variable_or_function(SolRun *run, const SolStatement *statement) {
    SolObjects *objects = &run->connection->objects;
    bool is_variable = statement->kind == SOL_STATEMENT_DROP_VARIABLE;
    SolObject *object = (is_variable ? sol_objects_find_variable : sol_objects_find_function)(objects, statement->name);
    if (object)
        sol_objects_remove(objects, object);
    else if (!statement->if_exists)
        sol_raise(is_variable ? "VARIABLE_NOT_FOUND" : "ROUTINE_NOT_FOUND", "The %s `%s` cannot be found.",
                  is_variable ? "variable" : "function", statement->name);
}

/* They are kept as variables, and only their names have a dot. */
void sol_reset_user_settings(SolRun *run) {
    SolObjects *objects = &run->connection->objects;
    for (SolObject *object = objects->first, *next; object; object = next) {
        next = object->next;
        if (object->kind == SOL_OBJECT_VARIABLE && strchr(object->name, '.'))
            sol_objects_remove(objects, object);
    }
}
