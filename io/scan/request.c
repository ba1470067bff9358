/* What a scan makes of its request. */
#include "io/scan/request.h"

#include "kernels/expr/ranges.h"

typedef struct Lifter {
    SolArena *arena;
    const SolFileTable *table;
    const SolScanRequest *original;
    SolFileRequest *request;
    SolExprList lifted; /* the field behind each added column */
} Lifter;

/* A default stands in for a missing field only where the struct around it is not NULL, so the struct must be read. */
static bool has_defaults(const SolFieldMapping *mapping, const SolType *type) {
    bool found = mapping->missing_value && !mapping->missing_value->is_null;
    for (size_t i = 0; mapping->children && i < type->field_count; i++)
        found |= has_defaults(&mapping->children[i], type->fields[i].type);
    return found;
}

/* The column for a chain of field accesses, or NULL if it does not start from a column that allows one. */
static const SolColumn *column_for_field(Lifter *lifter, const SolExpr *field) {
    SolScanRequest *scan = &lifter->request->scan;
    size_t first_added = lifter->original->columns.count;
    for (size_t i = 0; i < lifter->lifted.count; i++)
        if (sol_expr_equal(lifter->lifted.items[i], field))
            return &scan->columns.items[first_added + i];

    const SolType *path = field->type;
    const SolExpr *root = field;
    for (; root->kind == SOL_EXPR_FIELD; root = root->args.items[0]) {
        SolField member = {root->args.items[0]->type->fields[root->field].name, path};
        path = sol_type_struct(lifter->arena, &member, 1);
    }
    long place = root->kind == SOL_EXPR_COLUMN ? sol_column_find(&lifter->original->columns, root->column.id) : -1;
    if (place < 0)
        return NULL;
    size_t index = scan->fields.items[place];
    const SolFileTable *table = lifter->table;
    if (table->mappings && has_defaults(&table->mappings[index], table->table.schema->fields[index].type))
        return NULL;

    /* The statement's own ids count up from 1. */
    SolColumnId id = UINT32_MAX - (SolColumnId)lifter->lifted.count;
    SOL_PUSH(lifter->arena, &lifter->lifted, field);
    SOL_PUSH(lifter->arena, &lifter->request->bound_types, path);
    SOL_PUSH(lifter->arena, &scan->fields, index);
    SOL_PUSH(lifter->arena, &scan->columns, (SolColumn){id, field->type, root->column.name});
    return &scan->columns.items[scan->columns.count - 1];
}

/* This does not use sol_expr_replace, since scans open on any thread and so must leave the context's arena alone. */
static const SolExpr *lift_fields(Lifter *lifter, const SolExpr *expr) {
    sol_check_stack();
    bool is_leaf_field = expr->kind == SOL_EXPR_FIELD && !sol_type_is_nested(expr->type);
    const SolColumn *column = is_leaf_field ? column_for_field(lifter, expr) : NULL;
    SolExpr lifted = *expr;
    if (column)
        lifted = (SolExpr){.kind = SOL_EXPR_COLUMN, .type = expr->type, .column = *column};
    lifted.args = (SolExprList){0};
    for (size_t i = 0; !column && i < expr->args.count; i++)
        SOL_PUSH(lifter->arena, &lifted.args, lift_fields(lifter, expr->args.items[i]));
    return sol_arena_copy(lifter->arena, &lifted, sizeof lifted);
}

SolFileRequest sol_file_request(SolArena *arena, const SolFileTable *table, const SolScanRequest *request) {
    SolFileRequest made = {.scan = *request};
    /* With no spare capacity, a push leaves the caller's lists as they are. */
    made.scan.columns.capacity = 0;
    made.scan.fields.capacity = 0;
    /* What rand() gives a row must not depend on timing. */
    SOL_EACH (filter, request->filters)
        made.scan.cutoff = (*filter)->is_volatile ? NULL : made.scan.cutoff;
    bool has_structs = false;
    SOL_EACH (column, request->columns) {
        SOL_PUSH(arena, &made.bound_types, column->type);
        has_structs |= column->type->id == SOL_STRUCT;
    }
    if (has_structs) {
        Lifter lifter = {.arena = arena, .table = table, .original = request, .request = &made};
        made.scan.filters = (SolExprList){0};
        SOL_EACH (filter, request->filters)
            SOL_PUSH(arena, &made.scan.filters, lift_fields(&lifter, *filter));
    }
    made.filter_columns = sol_request_filter_columns(arena, &made.scan);
    return made;
}

SolIndexList sol_request_filter_columns(SolArena *arena, const SolScanRequest *request) {
    SolColumnList read = {0};
    SOL_EACH (filter, request->filters)
        sol_expr_collect_columns(arena, *filter, &read);
    SolIndexList places = {0};
    for (size_t i = 0; i < request->columns.count; i++) {
        SolColumnId id = request->columns.items[i].id;
        bool is_read = sol_column_find(&read, id) >= 0 || (request->cutoff && request->cutoff->column.id == id);
        SOL_EACH (key, request->key_filters)
            is_read |= key->column == id;
        if (is_read)
            SOL_PUSH(arena, &places, i);
    }
    return places;
}

bool sol_request_may_match(const SolContext *context, SolArena *scratch, const SolScanRequest *request,
                           const SolBounds *bounds) {
    SolKnownBounds known = {request->columns, bounds};
    SOL_EACH (filter, request->filters)
        if (sol_expr_verdict(context, scratch, *filter, &known) == SOL_NO_ROWS)
            return false;
    SOL_EACH (key, request->key_filters) {
        long column = sol_column_find(&request->columns, key->column);
        if (column >= 0 && !sol_key_filter_may_match(key->filter, &bounds[column]))
            return false;
    }
    const SolCutoff *cutoff = request->cutoff;
    return !cutoff || sol_cutoff_may_match(cutoff, &bounds[sol_column_find(&request->columns, cutoff->column.id)]);
}
