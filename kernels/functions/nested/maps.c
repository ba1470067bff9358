/* Functions over maps. A map's keys and values are arrays as they stand, so going between them copies nothing. */
#include "kernels/functions/nested/lambda.h"
#include "kernels/functions/nested/nested.h"

static void bind_map(SolBinding *binding) {
    size_t count = binding->args.count;
    if (count % 2)
        sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`map` takes keys and values in pairs.");
    const SolType *key = count ? sol_bind_unify(binding, 0, 2) : sol_type(SOL_VOID);
    binding->type = sol_bind_map_type(binding, key, count ? sol_bind_unify(binding, 1, 2) : key);
}

static SolValue map(SolCall *call, const SolValue *args) {
    SolEntries result = sol_entries_new(call->arena, call->expr->type, call->arg_count / 2);
    for (size_t i = 0; i < call->arg_count; i++)
        sol_entries_set(&result, i % 2, i / 2, &args[i]);
    result.count = call->arg_count / 2;
    return sol_checked_map(call, sol_entries_value(&result));
}

static void bind_from_arrays(SolBinding *binding) {
    binding->type = sol_bind_map_type(binding, sol_element_type(sol_bind_array(binding, 0)),
                                      sol_element_type(sol_bind_array(binding, 1)));
}

static SolValue map_from_arrays(SolCall *call, const SolValue *args) {
    uint32_t length = args[0].nested.length;
    if (length != args[1].nested.length)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.LENGTH", "`map_from_arrays` was given %u keys and %u values.",
                        length, args[1].nested.length);
    SolEntries result = sol_entries_new(call->arena, call->expr->type, 0);
    for (size_t i = 0; length && i < 2; i++)
        result.fields[i] = sol_vector_slice(args[i].nested.fields, args[i].nested.offset);
    result.count = length;
    sol_checked_map(call, sol_entries_value(&result)); /* Spark keeps these keys as they are, even -0.0 */
    return sol_entries_value(&result);
}

static void bind_from_entries(SolBinding *binding) {
    const SolType *entry = sol_element_type(sol_bind_array(binding, 0));
    if (!sol_type_is_struct(entry) || entry->field_count != 2)
        sol_bind_mismatch(binding, 0, "ARRAY of pair STRUCT");
    binding->type = sol_bind_map_type(binding, entry->fields[0].type, entry->fields[1].type);
}

static SolValue map_from_entries(SolCall *call, const SolValue *args) {
    SolEntries result = sol_entries_new(call->arena, call->expr->type, args[0].nested.length);
    for (size_t i = 0; i < args[0].nested.length; i++) {
        SolValue entry = sol_entry(&args[0].nested, 0, i);
        if (entry.is_null)
            return entry;
        sol_entries_append(&result, &entry.nested, 0, 1);
    }
    return sol_checked_map(call, sol_entries_value(&result));
}

static void bind_part(SolBinding *binding, size_t field) {
    binding->type = sol_type_array(binding->context->arena, sol_bind_map(binding, 0)->fields[field].type);
}

static void bind_keys(SolBinding *binding) { bind_part(binding, 0); }
static void bind_values(SolBinding *binding) { bind_part(binding, 1); }

SOL_INLINE SolValue map_keys(SolCall *call SOL_UNUSED, const SolValue *args) { return args[0]; }
SOL_LOOP(map_keys, SolNested, SolNested)

SOL_INLINE SolValue map_values(SolCall *call SOL_UNUSED, const SolValue *args) {
    SolValue values = args[0];
    if (values.nested.fields)
        values.nested.fields++;
    return values;
}
SOL_LOOP(map_values, SolNested, SolNested)

static void bind_entries(SolBinding *binding) {
    const SolType *type = sol_bind_map(binding, 0);
    SolField fields[] = {{"key", type->fields[0].type}, {"value", type->fields[1].type}};
    binding->type = sol_type_array(binding->context->arena, sol_type_struct(binding->context->arena, fields, 2));
}

static SolValue map_entries(SolCall *call, const SolValue *args) {
    return sol_struct_array(call, args[0].nested.fields, args[0].nested.offset, args[0].nested.length);
}

static void bind_concat(SolBinding *binding) {
    for (size_t i = 0; i < binding->args.count; i++)
        sol_bind_map(binding, i);
    const SolType *string = sol_type(SOL_STRING);
    binding->type = binding->args.count ? sol_bind_unify(binding, 0, 1) : sol_bind_map_type(binding, string, string);
}

static SolValue map_concat(SolCall *call, const SolValue *args) {
    return sol_checked_map(call, sol_concat_entries(call, args));
}

static void bind_contains(SolBinding *binding) {
    if (sol_bind_type(binding, 0)->id == SOL_VOID || sol_bind_type(binding, 1)->id == SOL_VOID)
        sol_raise("DATATYPE_MISMATCH.NULL_TYPE", "`map_contains_key` cannot take an untyped NULL.");
    sol_bind_with_member(binding, 1);
}

static SolValue map_contains_key(SolCall *call SOL_UNUSED, const SolValue *args) {
    return SOL_VALUE(boolean, sol_find_entry(&args[0].nested, &args[1]) >= 0);
}

static void bind_lookup(SolBinding *binding) {
    const SolType *type = sol_bind_map(binding, 0);
    const SolType *key = type->fields[0].type;
    if (key->id == SOL_STRING || sol_bind_type(binding, 1)->id == SOL_STRING)
        sol_bind_coerce(binding, 1, key->id == SOL_VOID ? sol_type(SOL_STRING) : key);
    sol_bind_with_member(binding, 1);
    binding->type = type->fields[1].type;
}

SOL_INLINE SolValue lookup(SolCall *call SOL_UNUSED, const SolValue *args) {
    long index = sol_find_entry(&args[0].nested, &args[1]);
    return index < 0 ? SOL_NULL_VALUE : sol_entry(&args[0].nested, 1, (size_t)index);
}

static bool lookup_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return sol_loop(call, args, rows, result, lookup, result->type->width, sizeof(SolNested), args[1].type->width, 0);
}

/* Both delimiters are regular expressions, so this is spelled with split. */
static void bind_str_to_map(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr **args = binding->args.items;
    const SolType *index = sol_type(SOL_INT);
    SolColumn parameter = sol_column_new(context, "pair", sol_type(SOL_STRING));
    const SolExpr *pair = sol_expr_column(context, parameter);
    const SolExpr *parts =
        sol_expr_call(context, "split", SOL_EXPRS(context, pair, args[2], sol_expr_integer(context, index, 2)));
    SolExprList fields = {0};
    for (int i = 0; i < 2; i++) {
        SOL_PUSH(context->arena, &fields, sol_expr_string(context, i ? "value" : "key"));
        SOL_PUSH(context->arena, &fields,
                 sol_expr_call(context, "get", SOL_EXPRS(context, parts, sol_expr_integer(context, index, i))));
    }

    const SolExpr *pairs = sol_expr_call(context, "split", SOL_EXPRS(context, args[0], args[1]));
    const SolExpr *entries = sol_transform(context, pairs, parameter, sol_expr_call(context, "named_struct", fields));
    binding->instead = sol_expr_call(context, "map_from_entries", SOL_EXPRS(context, entries));
}

static const SolFunction functions[] = {
    {"map", "any?... -> map", .body = map, .bind = bind_map, .flags = SOL_SEES_NULLS | SOL_RAISES},
    {"map_from_arrays", "array, array -> map", .body = map_from_arrays, .bind = bind_from_arrays, .flags = SOL_RAISES},
    {"map_from_entries", "array -> map", .body = map_from_entries, .bind = bind_from_entries, .flags = SOL_RAISES},
    {"map_concat", "map?... -> map", .body = map_concat, .bind = bind_concat, .flags = SOL_RAISES},
    {"str_to_map", "string, string=',', string=':' -> map", .bind = bind_str_to_map},
    {"map_keys", "map -> array", SOL_LOOPED(map_keys), .bind = bind_keys, .flags = SOL_CHEAP},
    {"map_values", "map -> array", SOL_LOOPED(map_values), .bind = bind_values, .flags = SOL_CHEAP},
    {"map_entries", "map -> array", .body = map_entries, .bind = bind_entries},
    {"map_contains_key", "map, any -> boolean", .body = map_contains_key, .bind = bind_contains},
    {"element_at", "map, any -> any", SOL_LOOPED(lookup), .bind = bind_lookup, .aliases = "try_element_at"},
};

const SolFamily sol_map_family = SOL_FAMILY("Maps", functions);
