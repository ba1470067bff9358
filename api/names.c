/* What names mean to a statement. */
#include "api/names.h"

#include "api/script.h"
#include "kernels/functions/function.h"
#include "planner/sql/syntax.h"

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static const SolRelation *find_opened(const SolRun *run, const SolOpenedRelation *wanted) {
    SOL_EACH (opened, run->opened) {
        bool same_name =
            wanted->format ? same_text(opened->name, wanted->name) : sol_name_equal(opened->name, wanted->name);
        if (same_name && same_text(opened->format, wanted->format) && opened->as_of.kind == wanted->as_of.kind &&
            opened->as_of.value == wanted->as_of.value && same_text(opened->as_of.reference, wanted->as_of.reference))
            return &opened->relation;
    }
    return NULL;
}

bool sol_run_has_read(const SolRun *run, const char *name) {
    return find_opened(run, &(SolOpenedRelation){.name = name}) != NULL;
}

static SolTable *open_path(void *state, SolContext *context, const char *format, const char *path, SolAsOf as_of) {
    SolRun *run = state;
    SolOpenedRelation opened = {format ? format : "", sol_strdup(context->arena, path), as_of, {0}};
    const SolRelation *known = find_opened(run, &opened);
    if (known)
        return known->table;
    opened.relation.table = sol_table_open(context, format, path, as_of);
    SOL_PUSH(context->arena, &run->opened, opened);
    return opened.relation.table;
}

static SolRelation open_object(SolRun *run, SolObject *object, SolAsOf as_of) {
    sol_object_hold(object, run->context->memory);
    if (object->kind == SOL_OBJECT_PATH) {
        SolTable *table = open_path(run, run->context, NULL, object->path, as_of);
        table->name = object->name;
        return (SolRelation){.table = table};
    }
    if (as_of.kind != SOL_AS_OF_NOW)
        sol_raise(SOL_UNSUPPORTED ".TIME_TRAVEL", "`%s` is temporary, and has no earlier versions.", object->name);
    return object->relation;
}

static SolTable *open_history(SolRun *run) {
    run->reads_history = true;
    sol_lock(&run->connection->mutex);
    SolTable *table = sol_history_table(&run->connection->history, run->context);
    sol_unlock(&run->connection->mutex);
    return table;
}

static SolRelation find(void *state, SolContext *context, const char *name, SolAsOf as_of) {
    SolRun *run = state;
    SolOpenedRelation opened = {.name = sol_strdup(context->arena, name), .as_of = as_of};
    const SolRelation *known = find_opened(run, &opened);
    bool is_history = sol_name_equal(name, SOL_HISTORY_TABLE);
    if (known && !is_history)
        return *known;
    SolObject *object = sol_objects_find(&run->connection->objects, name);
    if (object)
        opened.relation = open_object(run, object, as_of);
    else if (is_history)
        opened.relation.table = open_history(run);
    else
        opened.relation.table = sol_warehouse_open(context, name, as_of);
    SOL_PUSH(context->arena, &run->opened, opened);
    return opened.relation;
}

SolNameList sol_table_names(const soliton_connection *connection, SolContext *context) {
    SolNameList names = sol_objects_names(&connection->objects, context->arena);
    SolNameList managed = sol_warehouse_list(context);
    SOL_EACH (name, managed)
        if (!sol_objects_find(&connection->objects, *name))
            SOL_PUSH(context->arena, &names, *name);
    return names;
}

static SolNameList list(void *state, SolContext *context) {
    return sol_table_names(((SolRun *)state)->connection, context);
}

static const SolExpr *call_host(void *state, SolContext *context, const char *name, SolExprList args) {
    const SolRun *run = state;
    SolObject *object = sol_objects_find_function(&run->connection->objects, name);
    if (!object || !object->function)
        return NULL;
    sol_object_hold(object, context->memory);
    return sol_expr_apply(context, object->function, args);
}

static const char *find_function_sql(void *state, SolContext *context, const char *name) {
    const SolObject *object = sol_objects_find_function(&((SolRun *)state)->connection->objects, name);
    return object && object->function_sql ? sol_strdup(context->arena, object->function_sql) : NULL;
}

static const SolVariable *find_variable(void *state, SolContext *context, const char *name) {
    SolObject *object = sol_objects_find_variable(&((SolRun *)state)->connection->objects, name);
    if (!object)
        return NULL;
    sol_object_hold(object, context->memory);
    return &object->variable;
}

SolNamespace sol_run_namespace(SolRun *run) {
    return (SolNamespace){.state = run,
                          .find = find,
                          .open_path = open_path,
                          .list = list,
                          .find_variable = find_variable,
                          .find_function_sql = find_function_sql,
                          .call_host = call_host};
}

SolMarkers sol_count_markers(const SolSyntax *syntax) {
    bool is_marker = syntax->kind == SOL_SYNTAX_PARAMETER;
    SolMarkers markers = {is_marker, is_marker && !syntax->name ? (size_t)syntax->variant + 1 : 0};
    for (size_t i = 0; i < syntax->args.count + syntax->clauses.count; i++) {
        SolMarkers inner = sol_count_markers(i < syntax->args.count ? syntax->args.items[i]
                                                                    : syntax->clauses.items[i - syntax->args.count]);
        markers.has_any |= inner.has_any;
        markers.positional = SOL_MAX(markers.positional, inner.positional);
    }
    return markers;
}

SolStatement sol_run_bind(SolRun *run, const SolSyntax *syntax) {
    SOL_LIST(SolParameter) unused = {0};
    size_t position = 0;
    SOL_EACH (parameter, run->script->parameters)
        if (parameter->name || position++ >= run->used_parameters)
            SOL_PUSH(run->context->arena, &unused, *parameter);
    run->names.parameters = unused.items;
    run->names.parameter_count = unused.count;
    if (position)
        run->used_parameters += sol_count_markers(syntax).positional;
    return sol_bind_statement(run->context, &run->names, syntax);
}
