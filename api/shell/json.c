/* The json format: one line for each result. */
#include "api/escape.h"
#include "api/shell/text_rows.h"
#include "kernels/functions/variant/variant.h"

#include <math.h>

static SolCellWriter write_json_cell;

static void write_json_entry(const SolContext *context, SolText *text, const SolType *type, const SolNested *nested,
                             size_t index) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (i)
            sol_put_byte(text, ',');
        if (type->id == SOL_STRUCT) {
            sol_text_json(text, type->fields[i].name, strlen(type->fields[i].name));
            sol_put_byte(text, ':');
        }
        SolValue field = sol_nested_get(nested, i, index);
        write_json_cell(context, text, type->fields[i].type, &field);
    }
}

static void write_json_nested(const SolContext *context, SolText *text, const SolType *type, const SolNested *nested) {
    if (type->id == SOL_STRUCT) {
        sol_put_byte(text, '{');
        write_json_entry(context, text, type, nested, 0);
        sol_put_byte(text, '}');
        return;
    }
    sol_put_byte(text, '[');
    for (size_t i = 0; i < nested->length; i++) {
        sol_text_puts(text, i ? "," : "");
        sol_text_puts(text, type->id == SOL_MAP ? "[" : "");
        write_json_entry(context, text, type, nested, i);
        sol_text_puts(text, type->id == SOL_MAP ? "]" : "");
    }
    sol_put_byte(text, ']');
}

static bool is_json_literal(const SolType *type, const SolValue *value) {
    if (sol_type_is_floating(type))
        return type->id == SOL_FLOAT ? isfinite(value->f32) : isfinite(value->f64);
    return type->id == SOL_BOOLEAN || sol_type_is_integer(type);
}

static void write_json_cell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null || is_json_literal(type, value)) {
        sol_spell_cell(context, text, type, value);
    } else if (type->is_variant) {
        sol_variant_write_json(text, sol_zone_session(context), sol_variant_of(&value->nested));
    } else if (sol_type_is_nested(type)) {
        write_json_nested(context, text, type, &value->nested);
    } else if (type->layout == SOL_LAYOUT_STRING) {
        sol_text_json(text, sol_string_data(&value->string), value->string.length);
    } else {
        /* No other type is spelled with a character that JSON escapes. */
        sol_put_byte(text, '"');
        sol_spell_cell(context, text, type, value);
        sol_put_byte(text, '"');
    }
}

static void append_json(void *piece, SolArena *scratch, const SolBatch *batch) {
    sol_text_rows_append(piece, scratch, batch, ",[", write_json_cell, ']');
}

static void print_json(SolResult *result, SolArena *scratch) {
    SolText header = {.arena = scratch};
    sol_text_puts(&header, "{\"columns\": [");
    for (size_t i = 0; i < result->schema->field_count; i++) {
        const SolField *field = &result->schema->fields[i];
        const char *type_name = sol_type_name(scratch, field->type);
        sol_text_puts(&header, i ? ", {\"name\": " : "{\"name\": ");
        sol_text_json(&header, field->name, strlen(field->name));
        sol_text_puts(&header, ", \"type\": ");
        sol_text_json(&header, type_name, strlen(type_name));
        sol_text_putc(&header, '}');
    }
    sol_text_puts(&header, "], \"rows\": [");
    sol_shell_write(header.data, header.length);
    sol_text_rows_print(result, strlen(","));
    sol_shell_write("]}\n", strlen("]}\n"));
}

const SolFormat sol_json_format = {"json", {sol_text_rows_begin, append_json}, print_json};
