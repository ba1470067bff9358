/* `*`, `t.*`, `s.*` and `* EXCEPT (...)`. */
#include "planner/bind/binder.h"

SolNamedList sol_fields_of(SolBinder *binder, const SolExpr *value) {
    SolNamedList fields = {0};
    for (size_t i = 0; i < value->type->field_count; i++)
        SOL_PUSH(binder->arena, &fields,
                 (SolNamed){.name = value->type->fields[i].name, .value = sol_expr_field(binder->context, value, i)});
    return fields;
}

const SolExpr *sol_make_struct(SolBinder *binder, SolNamedList fields) {
    SolExprList args = {0};
    SOL_EACH (field, fields) {
        SOL_PUSH(binder->arena, &args, sol_expr_string(binder->context, field->name));
        SOL_PUSH(binder->arena, &args, field->value);
    }
    return sol_expr_call(binder->context, "named_struct", args);
}

/* Under a qualifier, the hidden columns of USING come first, as in Spark. */
static SolNamedList matching_columns(SolBinder *binder, SolNamedList columns, SolNameList qualifier) {
    SolNamedList matches = {0};
    for (int hidden = qualifier.count > 0; hidden >= 0; hidden--)
        SOL_EACH (column, columns)
            if (column->hidden == hidden && !sol_is_file_column(column) && sol_has_qualifier(column, qualifier)) {
                SOL_PUSH(binder->arena, &matches, *column);
                matches.items[matches.count - 1].hidden = false;
            }
    return matches;
}

static SolNamedList star_columns(SolBinder *binder, const SolSyntax *star) {
    SolNamedList matches = matching_columns(binder, binder->block->columns, star->names);
    if (matches.count || !star->names.count)
        return matches;
    for (SolBlock *outer = binder->block->outer; outer && !matches.count; outer = outer->outer)
        matches = matching_columns(binder, outer->columns, star->names);
    size_t used;
    if (!sol_lookup_name(binder, star, &used)) {
        if (matches.count)
            return matches;
        SOL_FAIL(star, "CANNOT_RESOLVE_STAR_EXPAND", "Cannot resolve `%s`.*: no table or struct has that name.",
                 sol_names_join(binder->arena, star->names));
    }
    const SolExpr *value = sol_bind_name(binder, star);
    if (!sol_type_is_struct(value->type))
        SOL_FAIL(star, "CANNOT_RESOLVE_STAR_EXPAND", "Only a struct can be expanded, and `%s` is %s.",
                 sol_names_join(binder->arena, star->names), sol_type_name(binder->arena, value->type));
    return sol_fields_of(binder, value);
}

static void remove_named(SolNamedList *list, SolNamed *named) {
    list->count--;
    memmove(named, named + 1, (size_t)(list->items + list->count - named) * sizeof *named);
}

/* Leaves out the field that the parts of `name` from `used` on lead to. */
static void leave_out(SolBinder *binder, SolNamedList *list, SolNamed *named, const SolSyntax *name, size_t used) {
    if (used == name->names.count) {
        remove_named(list, named);
        return;
    }
    binder->position = name->position;
    const SolExpr *field = sol_extract_field(binder, named->value, name->names.items[used]);
    if (field->kind != SOL_EXPR_FIELD)
        SOL_FAIL(name, "EXCEPT_NESTED_COLUMN_INVALID_TYPE", "EXCEPT can reach only into structs.");
    SolNamedList fields = sol_fields_of(binder, named->value);
    leave_out(binder, &fields, &fields.items[field->field], name, used + 1);
    named->value = sol_make_struct(binder, fields);
}

/* An edit is a NAME to leave out, or an ALIAS that replaces the column of its name. */
static void apply_edit(SolBinder *binder, SolNamedList *columns, const SolSyntax *edit) {
    size_t used;
    SolNamed *named = sol_find_named(binder, *columns, edit, &used);
    if (!named && sol_lookup_name(binder, edit, &used))
        SOL_FAIL(edit, "EXCEPT_OVERLAPPING_COLUMNS", "`%s` is not among the columns that are left.",
                 sol_names_join(binder->arena, edit->names));
    if (!named)
        sol_raise_unresolved(binder, edit);
    if (edit->kind == SOL_SYNTAX_ALIAS)
        *named = (SolNamed){.name = named->name, .value = sol_bind_expression(binder, edit->args.items[0])};
    else
        leave_out(binder, columns, named, edit, used);
}

void sol_expand_star(SolBinder *binder, const SolSyntax *star, SolNamedList *values) {
    SolNamedList columns = star_columns(binder, star);
    if (star->variant < 0 || (size_t)star->variant > columns.count)
        SOL_FAIL(star, "GROUP_BY_POS_OUT_OF_RANGE", "This position is not among the %zu columns.", columns.count);
    if (star->variant)
        columns = (SolNamedList){&columns.items[star->variant - 1], 1, 1};
    SOL_EACH (edit, star->args)
        apply_edit(binder, &columns, *edit);
    SOL_EACH (column, columns)
        SOL_PUSH(binder->arena, values, *column);
}
