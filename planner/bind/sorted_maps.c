/* Maps with the same entries are one grouping key, so each map inside a key is first sorted by its own keys. */
#include "planner/bind/binder.h"

static const SolExpr *sort_struct(SolBinder *binder, const SolExpr *value) {
    SolContext *context = binder->context;
    SolNamedList fields = sol_fields_of(binder, value);
    SOL_EACH (field, fields)
        field->value = sol_with_sorted_maps(binder, field->value);
    const SolExpr *is_present = sol_expr_not(context, sol_expr_is_null(context, value));
    return sol_expr_case(context, SOL_EXPRS(context, is_present, sol_make_struct(binder, fields)));
}

static const SolExpr *sort_map(SolBinder *binder, const SolExpr *map, SolColumn key) {
    SolContext *context = binder->context;
    const SolExpr *keys = sol_expr_call(
        context, "sort_array", SOL_EXPRS(context, sol_expr_call(context, "map_keys", SOL_EXPRS(context, map))));
    const SolExpr *value = sol_expr_call(context, "element_at", SOL_EXPRS(context, map, sol_expr_column(context, key)));
    const SolExpr *values = sol_transform(context, keys, key, sol_with_sorted_maps(binder, value));
    return sol_expr_call(context, "map_from_arrays", SOL_EXPRS(context, keys, values));
}

const SolExpr *sol_with_sorted_maps(SolBinder *binder, const SolExpr *value) {
    SolContext *context = binder->context;
    sol_check_stack();
    if (sol_type_is_orderable(value->type))
        return value;
    if (value->type->id == SOL_STRUCT)
        return sort_struct(binder, value);
    SolColumn entry = sol_column_new(context, "entry", value->type->fields[0].type);
    if (value->type->id == SOL_MAP)
        return sort_map(binder, value, entry);
    return sol_transform(context, value, entry, sol_with_sorted_maps(binder, sol_expr_column(context, entry)));
}
