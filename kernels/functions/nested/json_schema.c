/* schema_of_json: the type that from_json would need for a sample. */
#include "kernels/functions/decimal.h"
#include "kernels/functions/nested/inference.h"
#include "kernels/functions/nested/json.h"
#include "kernels/functions/nested/record_options.h"
#include "kernels/functions/spelling.h"

/* The decimal type of a number with a fraction and no exponent, or DOUBLE if there is none. */
static const SolType *infer_decimal(SolSpan text) {
    const char *point = memchr(text.data, '.', text.length);
    SolSpan fraction = point ? sol_span_from(text, (size_t)(point + 1 - text.data)) : sol_span_of("");
    SolInt128 digits;
    int scale = (int)fraction.length;
    if (!sol_json_is_integer(fraction) || scale > SOL_MAX_PRECISION ||
        sol_parse_decimal(text.data, text.length, SOL_MAX_PRECISION, scale, &digits) != SOL_PARSED)
        return sol_type(SOL_DOUBLE);
    return sol_type_decimal(SOL_MAX(sol_decimal_digits(digits), scale), scale);
}

static const SolType *infer_scalar(const SolRecordOptions *options, SolSpan text) {
    int64_t number;
    if (!text.length || *text.data == 'n')
        return sol_type(SOL_VOID);
    if (options->infers_only_strings || !sol_json_is_number(text))
        return sol_type(!options->infers_only_strings && sol_is_letter(*text.data) ? SOL_BOOLEAN : SOL_STRING);
    size_t digits = text.length - (*text.data == '-');
    if (!sol_json_is_integer(text) || digits > SOL_MAX_PRECISION)
        return options->prefers_decimal ? infer_decimal(text) : sol_type(SOL_DOUBLE);
    return sol_parse_integer(text.data, text.length, &number) ? sol_type(SOL_BIGINT) : sol_type_decimal((int)digits, 0);
}

static const SolType *infer(const SolRecordOptions *options, SolJson *json) {
    SolArena *arena = json->arena;
    if (sol_json_open(json, '[')) {
        const SolType *element = sol_type(SOL_VOID);
        while (sol_json_next_element(json))
            element = sol_merge_inferred(arena, element, infer(options, json), sol_type(SOL_STRING));
        return sol_type_array(arena, element);
    }
    if (!sol_json_open(json, '{'))
        return infer_scalar(options, sol_json_skip(json));
    SolFieldList fields = {0};
    for (SolSpan name; sol_json_next_member(json, &name);)
        SOL_PUSH(arena, &fields, (SolField){sol_strndup(arena, name.data, name.length), infer(options, json)});
    return sol_inferred_struct(arena, fields, sol_type(SOL_STRING));
}

/* What was only ever null is a STRING. Gives NULL for a struct with no fields, and for what holds nothing else. */
static const SolType *settle(SolArena *arena, const SolRecordOptions *options, const SolType *type) {
    if (type->id == SOL_VOID)
        return options->drops_null_fields ? NULL : sol_type(SOL_STRING);
    if (!sol_type_is_nested(type))
        return type;
    SolFieldList fields = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        SolField field = {type->fields[i].name, settle(arena, options, type->fields[i].type)};
        if (field.type)
            SOL_PUSH(arena, &fields, field);
    }
    if (!fields.count)
        return NULL;
    return type->id == SOL_ARRAY ? sol_type_array(arena, fields.items->type)
                                 : sol_type_struct(arena, fields.items, fields.count);
}

/* The outermost struct stays even if it has no fields, and so does an array of it. */
static const SolType *settle_outermost(SolArena *arena, const SolRecordOptions *options, const SolType *type) {
    const SolType *settled = settle(arena, options, type);
    if (settled)
        return settled;
    if (type->id == SOL_ARRAY && sol_element_type(type)->id == SOL_STRUCT)
        return sol_type_array(arena, sol_type_struct(arena, NULL, 0));
    return type->id == SOL_STRUCT ? sol_type_struct(arena, NULL, 0) : sol_type(SOL_STRING);
}

void sol_bind_schema_of_json(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    const SolRecordOptions *options = sol_bind_record_options(binding, 1, SOL_READS_JSON);
    SolValue sample = sol_bind_sample(binding);
    SolJson json = sol_json(arena, &sample, options->liberties);
    const SolType *type = sol_json_peek(&json) ? infer(options, &json) : sol_type(SOL_STRING);
    if (json.failed)
        sol_raise("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "This is not JSON: %.*s",
                  SOL_SPAN_ARGS(sol_span(&sample)));
    SolText text = {.arena = arena};
    sol_print_inferred(&text, settle_outermost(arena, options, type), "STRUCT");
    binding->instead = sol_expr_string(binding->context, sol_text_string(&text));
}
