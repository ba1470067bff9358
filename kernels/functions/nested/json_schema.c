/* schema_of_json: the type that from_json would need for a sample. */
#include "kernels/functions/nested/json.h"
#include "kernels/functions/spelling.h"

#include <stdlib.h>

static const SolType *merge(SolArena *arena, const SolType *a, const SolType *b);

static void add_field(SolArena *arena, SolFieldList *fields, SolField added) {
    SOL_EACH (field, *fields)
        if (!strcmp(field->name, added.name)) {
            field->type = merge(arena, field->type, added.type);
            return;
        }
    SOL_PUSH(arena, fields, added);
}

static int compare_fields(const void *a, const void *b) {
    return strcmp(((const SolField *)a)->name, ((const SolField *)b)->name);
}

static const SolType *sorted_struct(SolArena *arena, SolFieldList fields) {
    if (fields.count)
        qsort(fields.items, fields.count, sizeof *fields.items, compare_fields);
    return sol_type_struct(arena, fields.items, fields.count);
}

static const SolType *merge(SolArena *arena, const SolType *a, const SolType *b) {
    if (a->id == SOL_VOID || b->id == SOL_VOID)
        return a->id == SOL_VOID ? b : a;
    if (sol_type_is_numeric(a) && sol_type_is_numeric(b) && (a->id == SOL_DOUBLE || b->id == SOL_DOUBLE))
        return sol_type(SOL_DOUBLE);
    if (sol_type_is_numeric(a) && sol_type_is_numeric(b) && (a->id == SOL_DECIMAL || b->id == SOL_DECIMAL))
        return sol_type_decimal(SOL_MAX(sol_decimal_for_type(a)->precision, sol_decimal_for_type(b)->precision), 0);
    if (a->id != b->id)
        return sol_type(SOL_STRING);
    if (a->id == SOL_ARRAY)
        return sol_type_array(arena, merge(arena, sol_element_type(a), sol_element_type(b)));
    SolFieldList fields = {0};
    for (size_t i = 0; i < a->field_count + b->field_count; i++)
        add_field(arena, &fields, i < a->field_count ? a->fields[i] : b->fields[i - a->field_count]);
    return a->id == SOL_STRUCT ? sorted_struct(arena, fields) : a;
}

static const SolType *infer_scalar(SolSpan text) {
    int64_t number;
    if (!sol_json_is_number(text))
        return sol_type(!text.length || *text.data == 'n' ? SOL_VOID
                        : sol_is_letter(*text.data)       ? SOL_BOOLEAN
                                                          : SOL_STRING);
    size_t digits = text.length - (*text.data == '-');
    if (!sol_json_is_integer(text) || digits > SOL_MAX_PRECISION)
        return sol_type(SOL_DOUBLE);
    return sol_parse_integer(text.data, text.length, &number) ? sol_type(SOL_BIGINT) : sol_type_decimal((int)digits, 0);
}

static const SolType *infer(SolJson *json) {
    SolArena *arena = json->arena;
    if (sol_json_open(json, '[')) {
        const SolType *element = sol_type(SOL_VOID);
        while (sol_json_next_element(json))
            element = merge(arena, element, infer(json));
        return sol_type_array(arena, element);
    }
    if (!sol_json_open(json, '{'))
        return infer_scalar(sol_json_skip(json));
    SolFieldList fields = {0};
    for (SolSpan name; sol_json_next_member(json, &name);)
        add_field(arena, &fields, (SolField){sol_strndup(arena, name.data, name.length), infer(json)});
    return sorted_struct(arena, fields);
}

static void print_field_name(SolText *text, const char *name) {
    bool is_plain = *name && !sol_is_digit(*name);
    for (const char *at = name; *at; at++)
        is_plain &= sol_digit_value(*at) < 36 || *at == '_';
    sol_text_puts(text, is_plain ? "" : "`");
    for (const char *at = name; *at; at++)
        sol_text_append(text, *at == '`' ? "``" : at, *at == '`' ? 2 : 1);
    sol_text_puts(text, is_plain ? ": " : "`: ");
}

/* A struct with no fields is left out, and so is what holds nothing else. */
static bool is_empty(const SolType *type) {
    bool empty = sol_type_is_nested(type);
    for (size_t i = 0; empty && i < type->field_count; i++)
        empty = is_empty(type->fields[i].type);
    return empty;
}

static void print_type(SolText *text, const SolType *type) {
    if (!sol_type_is_nested(type)) {
        sol_text_puts(text, type->id == SOL_VOID ? "STRING" : sol_type_label(text->arena, type));
        return;
    }
    sol_text_puts(text, type->id == SOL_ARRAY ? "ARRAY<" : "STRUCT<");
    for (size_t i = 0; i < type->field_count; i++) {
        if (is_empty(type->fields[i].type))
            continue;
        sol_text_puts(text, text->data[text->length - 1] == '<' ? "" : ", ");
        if (type->id == SOL_STRUCT)
            print_field_name(text, type->fields[i].name);
        print_type(text, type->fields[i].type);
    }
    sol_text_putc(text, '>');
}

void sol_bind_schema_of_json(SolBinding *binding) {
    SolValue sample = sol_bind_constant(binding, 0);
    if (sample.is_null)
        sol_raise("DATATYPE_MISMATCH.UNEXPECTED_NULL", "`schema_of_json` cannot take NULL.");
    SolJson json = sol_json(binding->context->arena, &sample, false);
    const SolType *type = sol_json_peek(&json) ? infer(&json) : sol_type(SOL_STRING);
    if (json.failed)
        sol_raise("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "This is not JSON: %.*s",
                  SOL_SPAN_ARGS(sol_span(&sample)));
    SolText text = {.arena = binding->context->arena};
    print_type(&text, type);
    binding->instead = sol_expr_string(binding->context, sol_text_string(&text));
}
