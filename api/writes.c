/* The statements that change objects, tables and folders. */
#include "api/commands.h"
#include "api/names.h"
#include "io/memory_table.h"
#include "runtime/collector.h"

static const SolType *checked_schema(SolArena *arena, const SolPlan *query) {
    const SolType *schema = sol_plan_schema(arena, query);
    for (size_t i = 0; i < schema->field_count; i++)
        if (sol_type_find_field(schema, schema->fields[i].name) != (long)i)
            sol_raise("COLUMN_ALREADY_EXISTS", "The column `%s` occurs twice. Give one another name.",
                      schema->fields[i].name);
    return schema;
}

static SolObject *new_object(SolRun *run, SolObjectKind kind, const char *name) {
    return sol_object_create(run->connection->memory, run->context->memory, kind, name);
}

/* Whether a statement that creates a temporary object should go ahead. */
static bool may_create(const SolRun *run, const SolStatement *statement) {
    if (statement->or_replace || !sol_objects_find(&run->connection->objects, statement->name))
        return true;
    if (!statement->if_not_exists)
        sol_raise("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "A temporary table or view `%s` already exists.",
                  statement->name);
    return false;
}

void sol_create_view(SolRun *run, const SolStatement *statement) {
    if (!statement->temporary)
        sol_raise(SOL_UNSUPPORTED, "Permanent views are not supported. Use CREATE TEMP VIEW.");
    if (!may_create(run, statement))
        return;
    if (sol_run_has_read(run, statement->name))
        sol_raise("RECURSIVE_VIEW", "The view `%s` would read itself.", statement->name);
    if (!statement->view_columns.count)
        checked_schema(run->context->arena, statement->query);
    SolObject *view = new_object(run, SOL_OBJECT_VIEW, statement->name);
    view->relation.view_sql = sol_strdup(view->arena, statement->value);
    view->relation.view_zone = sol_strdup(view->arena, run->context->settings.time_zone);
    SOL_EACH (column, statement->view_columns)
        SOL_PUSH(view->arena, &view->relation.view_columns, sol_strdup(view->arena, *column));
    sol_objects_publish(&run->connection->objects, view);
}

/* ---- Temporary tables ---- */

static void destroy_unless_kept(void *resource) { sol_memory_destroy(*(SolMemory **)resource); }

/* Open results keep the table that they were planned on, so one that they hold must not grow. */
static SolTable *table_to_grow(SolObject *object) {
    enum { NAME_AND_THIS_RUN = 2 };
    SolTable *table = object->relation.table;
    if (object->references <= NAME_AND_THIS_RUN)
        return table;
    SolTable *copy = sol_memory_table_create(object->memory, object->name, table->schema);
    SOL_EACH (store, object->stores)
        sol_memory_table_add(copy, *store);
    return copy;
}

static void collect(void *collector, SolWorker *worker, const SolBatch *batch) {
    sol_collector_add(collector, worker, batch);
}

static void append_to_temporary(SolRun *run, SolObject *object, SolPlan *query) {
    SolContext *context = run->context;
    SolMemory **rows_memory = sol_alloc_zero(context->memory, sizeof *rows_memory);
    sol_memory_defer(context->memory, destroy_unless_kept, rows_memory);
    *rows_memory = sol_memory_create(object->memory);

    SolCollector *collector = sol_collector_create(context, *rows_memory, (size_t)context->settings.threads,
                                                   sol_plan_types(context->arena, query));
    sol_run_execute(run, sol_run_plan_one(run, query), (SolSink){collect, collector});
    const SolStore *rows = sol_collector_finish(collector);
    run->record->produced_rows = sol_store_rows(rows);

    /* Room in the list comes first, as nothing may fail once the table has the rows. */
    SOL_PUSH(object->arena, &object->stores, rows);
    object->stores.count--;
    SolTable *table = table_to_grow(object);
    sol_memory_table_add(table, rows);
    object->stores.count++;
    object->relation.table = table;
    *rows_memory = NULL;
}

static void replace_temporary(SolRun *run, const char *name, const SolType *schema, SolPlan *query) {
    SolObject *object = new_object(run, SOL_OBJECT_TABLE, name);
    object->relation.table = sol_memory_table_create(object->memory, name, schema);
    append_to_temporary(run, object, query);
    sol_objects_publish(&run->connection->objects, object);
}

/* ---- Files ---- */

typedef struct Write {
    SolTableWriter *writer;
    _Atomic uint64_t rows;
} Write;

static void write_batch(void *state, SolWorker *worker, const SolBatch *batch) {
    Write *write = state;
    sol_table_writer_append(write->writer, worker->index, worker->order, worker->scratch, batch);
    write->rows += batch->rows;
}

static void write_files(SolRun *run, SolTableWriter *writer, SolPlan *query) {
    Write write = {.writer = writer};
    sol_run_execute(run, sol_run_plan_one(run, query), (SolSink){write_batch, &write});
    sol_table_writer_commit(writer);
    run->record->produced_rows = write.rows;
}

static SolTablesRead tables_read(const SolRun *run) {
    SolTablesRead read = {0};
    SOL_EACH (opened, run->opened) {
        if (opened->relation.table && opened->as_of.kind == SOL_AS_OF_NOW && !opened->as_of.reference)
            SOL_PUSH(run->context->arena, &read, opened->relation.table);
    }
    return read;
}

void sol_create_table(SolRun *run, const SolStatement *statement) {
    SolContext *context = run->context;
    const SolType *schema = checked_schema(context->arena, statement->query);
    if (statement->temporary) {
        if (statement->partition_by.count)
            sol_raise(SOL_UNSUPPORTED, "A temporary table cannot be partitioned.");
        if (may_create(run, statement))
            replace_temporary(run, statement->name, schema, statement->query);
        return;
    }
    const char *name = statement->name;
    if (statement->if_not_exists && sol_warehouse_open(context, name, (SolAsOf){0}))
        return;
    SolWriteMode mode = statement->or_replace ? SOL_WRITE_REPLACE : SOL_WRITE_CREATE;
    write_files(run, sol_warehouse_begin_write(context, name, mode, schema, statement->partition_by, tables_read(run)),
                statement->query);
}

void sol_insert(SolRun *run, const SolStatement *statement) {
    SolObject *object = sol_objects_find(&run->connection->objects, statement->name);
    if (object ? object->kind != SOL_OBJECT_TABLE : sol_name_equal(statement->name, SOL_HISTORY_TABLE))
        sol_raise("UNSUPPORTED_INSERT.NOT_ALLOWED",
                  "`%s` is neither a temporary nor a managed table, so it takes no rows.", statement->name);
    SolTable *table = run->names.find(run, run->context, statement->name, (SolAsOf){0}).table;
    SOL_ASSERT(table);
    if (!object)
        write_files(run, sol_warehouse_begin_insert(run->context, table, statement->overwrite, tables_read(run)),
                    statement->query);
    else if (statement->overwrite)
        replace_temporary(run, object->name, table->schema, statement->query);
    else
        append_to_temporary(run, object, statement->query);
}

void sol_insert_directory(SolRun *run, const SolStatement *statement) {
    const SolType *schema = checked_schema(run->context->arena, statement->query);
    write_files(run, sol_directory_begin_write(run->context, statement->name, schema), statement->query);
}

/* Dropping a registered name only forgets it, so either statement may. */
void sol_drop(SolRun *run, const SolStatement *statement) {
    bool drops_view = statement->kind == SOL_STATEMENT_DROP_VIEW;
    SolObject *object = sol_objects_find(&run->connection->objects, statement->name);
    if (drops_view && (object ? object->kind == SOL_OBJECT_TABLE
                              : sol_warehouse_open(run->context, statement->name, (SolAsOf){0}) != NULL))
        sol_raise("WRONG_COMMAND_FOR_OBJECT_TYPE", "`%s` is a table. Use DROP TABLE.", statement->name);
    if (object)
        sol_objects_remove(&run->connection->objects, object);
    else if ((drops_view || !sol_warehouse_drop(run->context, statement->name)) && !statement->if_exists)
        sol_raise("TABLE_OR_VIEW_NOT_FOUND", "The table or view `%s` cannot be found.", statement->name);
}
