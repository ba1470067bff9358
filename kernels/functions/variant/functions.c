/* The functions that make and read VARIANT values. */
#include "kernels/functions/nested/inference.h"
#include "kernels/functions/nested/json_path.h"
#include "kernels/functions/variant/variant.h"

static SolValue parse_json(SolCall *call, const SolValue *args) {
    SolJson json = sol_json(call->arena, args, 0);
    bool is_number = sol_json_is_number((SolSpan){&(char){sol_json_peek(&json)}, 1});
    SolValue result = sol_variant_from_json(call, &json);
    if (result.is_null || (is_number && json.at < json.end && !sol_is_blank(*json.at)))
        return sol_fail(call, "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                        "This is not JSON, or has an object that repeats a key: %.*s", SOL_SPAN_ARGS(sol_span(args)));
    return result;
}

static void bind_parse_json(SolBinding *binding) {
    const SolType *type = binding->args.items[0]->type;
    if (type->id != SOL_STRING && type->id != SOL_VOID)
        sol_bind_mismatch(binding, 0, "STRING");
    sol_bind_coerce(binding, 0, sol_type(SOL_STRING));
}

static void bind_to_variant_object(SolBinding *binding) {
    const SolType *type = sol_bind_type(binding, 0);
    if (!sol_type_is_nested(type) || type->is_variant || !sol_variant_can_hold(type))
        sol_raise("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "`to_variant_object` cannot take a value of type %s.",
                  sol_type_label(binding->context->arena, type));
}

static SolValue to_variant_object(SolCall *call, const SolValue *args) {
    return sol_cast_to_variant(call, sol_arg_type(call, 0), args);
}

static const SolJsonStep *parse_path(SolArena *arena, SolSpan text) {
    const SolJsonStep *path = sol_json_path_parse(arena, text, SOL_PATH_OF_VARIANT);
    if (!path)
        sol_raise("INVALID_VARIANT_GET_PATH",
                  "`%.*s` is not a path into a VARIANT, which is $ and then steps such as .a, ['b'] or [0].",
                  SOL_SPAN_ARGS(text));
    return path;
}

static void bind_variant_get(SolBinding *binding) {
    const SolValue *path = sol_bind_known(binding, 1);
    binding->data = path ? parse_path(binding->context->arena, sol_span(path)) : NULL;
    binding->can_raise = !path;
}

static SolValue variant_get(SolCall *call, const SolValue *args) {
    const SolJsonStep *step = call->data ? call->data : parse_path(call->arena, sol_span(&args[1]));
    SolVariant variant = sol_variant_of(&args->nested);
    for (; step->kind != SOL_STEP_END; step++) {
        if (sol_variant_shape(variant) != (step->kind == SOL_STEP_MEMBER ? SOL_VARIANT_OBJECT : SOL_VARIANT_ARRAY))
            return SOL_NULL_VALUE;
        SolVariantEntries entries = sol_variant_entries(variant);
        size_t index = (size_t)(step->kind == SOL_STEP_MEMBER ? sol_variant_find(&entries, step->name) : step->index);
        if (index >= entries.count)
            return SOL_NULL_VALUE;
        variant = sol_variant_entry(&entries, index);
    }
    return sol_variant_value(call->arena, variant);
}

static SolValue is_variant_null(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(boolean, !args->is_null && sol_variant_is_null(sol_variant_of(&args->nested)));
}

/* The generator's rows, as an array of structs. */
static void bind_variant_explode(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    SolField fields[] = {{"pos", sol_type(SOL_INT)}, {"key", sol_type(SOL_STRING)}, {"value", sol_type_variant()}};
    binding->type = sol_type_array(arena, sol_type_struct(arena, fields, SOL_COUNT_OF(fields)));
}

static SolValue variant_explode(SolCall *call, const SolValue *args) {
    SolVariant variant = sol_variant_of(&args->nested);
    if (!sol_variant_has_entries(variant))
        return SOL_NULL_VALUE;
    SolVariantEntries entries = sol_variant_entries(variant);
    SolEntries rows = sol_entries_new(call->arena, sol_element_type(call->expr->type), entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        SolValue key = entries.id_size ? sol_span_value(sol_variant_key(&entries, i)) : SOL_NULL_VALUE;
        SolValue value = sol_variant_value(call->arena, sol_variant_entry(&entries, i));
        sol_entries_set(&rows, 0, i, &SOL_VALUE(i32, (int32_t)i));
        sol_entries_set(&rows, 1, i, &key);
        sol_entries_set(&rows, 2, i, &value);
    }
    return sol_struct_array(call, rows.fields, 0, entries.count);
}

static const SolType *infer(SolArena *arena, SolVariant variant) {
    if (!sol_variant_has_entries(variant))
        return sol_variant_scalar(arena, variant).type;
    sol_check_stack();
    SolVariantEntries entries = sol_variant_entries(variant);
    SolFieldList fields = {0};
    const SolType *element = sol_type(SOL_VOID);
    for (size_t i = 0; i < entries.count; i++) {
        const SolType *type = infer(arena, sol_variant_entry(&entries, i));
        if (!entries.id_size) {
            element = sol_merge_inferred(arena, element, type, sol_type_variant());
            continue;
        }
        SolSpan key = sol_variant_key(&entries, i);
        SOL_PUSH(arena, &fields, (SolField){sol_strndup(arena, key.data, key.length), type});
    }
    return entries.id_size ? sol_inferred_struct(arena, fields, sol_type_variant()) : sol_type_array(arena, element);
}

static SolValue spell_schema(SolCall *call, const SolType *type) {
    SolText text = {.arena = call->arena};
    sol_print_inferred(&text, type, "OBJECT");
    return sol_text_value(&text);
}

static SolValue schema_of_variant(SolCall *call, const SolValue *args) {
    return spell_schema(call, infer(call->arena, sol_variant_of(&args->nested)));
}

/* The binder collects the group's values for it. */
static void bind_schema_of_group(SolBinding *binding) {
    if (!sol_element_type(sol_bind_array(binding, 0))->is_variant)
        sol_bind_mismatch(binding, 0, "VARIANT");
}

static SolValue schema_of_group(SolCall *call, const SolValue *args) {
    const SolType *type = sol_type(SOL_VOID);
    for (size_t i = 0; i < args->nested.length; i++) {
        SolValue value = sol_entry(&args->nested, 0, i);
        if (!value.is_null)
            type = sol_merge_inferred(call->arena, type, infer(call->arena, sol_variant_of(&value.nested)),
                                      sol_type_variant());
    }
    return spell_schema(call, type);
}

static const SolFunction functions[] = {
    {"parse_json", "any -> variant", .body = parse_json, .bind = bind_parse_json, .flags = SOL_RAISES},
    {"try_parse_json", "any -> variant", .body = parse_json, .bind = bind_parse_json, .flags = SOL_TRY},
    {"to_variant_object", "any -> variant", .body = to_variant_object, .bind = bind_to_variant_object,
     .flags = SOL_RAISES},
    {"variant_get", "variant, string -> variant", .body = variant_get, .bind = bind_variant_get, .flags = SOL_RAISES,
     .aliases = "try_variant_get"},
    {"is_variant_null", "variant -> boolean", .body = is_variant_null, .flags = SOL_SEES_NULLS},
    {"variant_explode", "variant -> array", .body = variant_explode, .bind = bind_variant_explode},
    {"schema_of_variant", "variant -> string", .body = schema_of_variant},
    {"schema_of_variant_agg", "array -> string", .body = schema_of_group, .bind = bind_schema_of_group},
};

const SolFamily sol_variant_family = SOL_FAMILY("VARIANT", functions);
