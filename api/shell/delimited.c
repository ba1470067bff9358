/* CSV and JSON. Workers spell the rows, so printing a large result is as parallel as making it. */
#include "api/escape.h"
#include "api/shell/shell.h"
#include "kernels/functions/spelling.h"

#include <errno.h>
#include <math.h>

void sol_shell_write(const char *bytes, size_t size) {
    sol_progress_hide();
    if (size && fwrite(bytes, 1, size, stdout) != size)
        sol_raise_errno(errno, "Cannot write the output");
}

/* The text of each batch. */
typedef struct TextPiece {
    const SolContext *context;
    SolArena *arena;
    SOL_LIST(SolText) blocks;
} TextPiece;

typedef void CellWriter(const SolContext *context, SolText *text, const SolType *type, const SolValue *value);

static void *begin_text(const SolContext *context, SolArena *arena, SOL_UNUSED const SolType *schema,
                        SOL_UNUSED size_t expected_rows) {
    TextPiece *piece = SOL_NEW(arena, TextPiece);
    piece->context = context;
    piece->arena = arena;
    return piece;
}

SOL_INLINE void put(SolText *text, char character) {
    if (SOL_UNLIKELY(text->length + 1 >= text->capacity))
        sol_text_reserve(text, 1);
    text->data[text->length++] = character;
}

/* sol_vector_get for a flat vector, inlined. */
SOL_INLINE SolValue value_at(const SolVector *column, size_t row) {
    SolValue value = {.is_null = !sol_vector_is_valid(column, row)};
    size_t width = column->type->width;
    const char *slot = (const char *)column->data + row * width;
    if (width == sizeof(int32_t))
        memcpy(&value, slot, sizeof(int32_t));
    else if (width == sizeof(int64_t))
        memcpy(&value, slot, sizeof(int64_t));
    else
        memcpy(&value, slot, width);
    return value;
}

/* sol_value_spell, with a short way for numbers and dates. */
SOL_INLINE void spell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null || (!sol_type_is_numeric(type) && type->id != SOL_DATE)) {
        sol_value_spell(context, text, type, value);
        return;
    }
    if (SOL_UNLIKELY(text->length + SOL_SPELLING_CAPACITY >= text->capacity))
        sol_text_reserve(text, SOL_SPELLING_CAPACITY);
    text->length += sol_spell_scalar(NULL, type, value, text->data + text->length);
}

SOL_INLINE void append_rows(TextPiece *piece, SolArena *scratch, const SolBatch *batch, const char *row_start,
                            CellWriter *write_cell, char row_end) {
    SolVector *columns = SOL_BUFFER(scratch, SolVector, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        columns[i] = sol_vector_flatten(scratch, &batch->columns[i], batch->rows);
    SolText text = {.arena = scratch};
    for (size_t row = 0; row < batch->rows; row++) {
        for (const char *character = row_start; *character; character++)
            put(&text, *character);
        for (size_t i = 0; i < batch->column_count; i++) {
            if (i)
                put(&text, ',');
            SolValue value = value_at(&columns[i], row);
            write_cell(piece->context, &text, columns[i].type, &value);
        }
        put(&text, row_end);
    }
    SolText block = {.data = sol_arena_copy(piece->arena, text.data, text.length), .length = text.length};
    SOL_PUSH(piece->arena, &piece->blocks, block);
}

/* Prints all rows but for the first `skip` bytes. */
static void print_rows(SolResult *result, size_t skip) {
    SolPiece piece;
    while (sol_result_next(result, &piece)) {
        const TextPiece *rows = piece.data;
        SOL_EACH (block, rows->blocks) {
            sol_shell_write(block->data + skip, block->length - skip);
            skip = 0;
        }
        sol_free_arena_destroy(piece.arena);
    }
}

/* ---- CSV ---- */

/* Quotes the field that runs from `start` to the end of the text, if it needs that. */
static void quote_field(SolText *text, size_t start) {
    size_t quotes = 0;
    bool needs_quotes = text->length == start;
    for (size_t at = start; at < text->length; at++) {
        char character = text->data[at];
        quotes += character == '"';
        needs_quotes |= character == ',' || character == '\n' || character == '\r';
    }
    if (!needs_quotes && !quotes)
        return;
    char *from = sol_text_reserve(text, quotes + 2);
    text->length += quotes + 2;
    char *to = text->data + text->length;
    *--to = '"';
    while (from > text->data + start)
        if ((*--to = *--from) == '"')
            *--to = '"';
    *--to = '"';
}

static void write_csv_cell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null)
        return;
    size_t start = text->length;
    spell(context, text, type, value);
    if (sol_type_is_indirect(type))
        quote_field(text, start);
}

static void append_csv(void *piece, SolArena *scratch, const SolBatch *batch) {
    append_rows(piece, scratch, batch, "", write_csv_cell, '\n');
}

static void print_csv(SolResult *result, SolArena *scratch) {
    SolText header = {.arena = scratch};
    for (size_t i = 0; i < result->schema->field_count; i++) {
        sol_text_puts(&header, i ? "," : "");
        size_t start = header.length;
        sol_text_puts(&header, result->schema->fields[i].name);
        quote_field(&header, start);
    }
    sol_text_putc(&header, '\n');
    sol_shell_write(header.data, header.length);
    print_rows(result, 0);
}

const SolFormat sol_csv_format = {"csv", {begin_text, append_csv}, print_csv};

/* ---- JSON ---- */

static CellWriter write_json_cell;

static void write_json_entry(const SolContext *context, SolText *text, const SolType *type, const SolNested *nested,
                             size_t index) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (i)
            put(text, ',');
        if (type->id == SOL_STRUCT) {
            sol_text_json(text, type->fields[i].name, strlen(type->fields[i].name));
            put(text, ':');
        }
        SolValue field = sol_nested_get(nested, i, index);
        write_json_cell(context, text, type->fields[i].type, &field);
    }
}

static void write_json_nested(const SolContext *context, SolText *text, const SolType *type, const SolNested *nested) {
    if (type->id == SOL_STRUCT) {
        put(text, '{');
        write_json_entry(context, text, type, nested, 0);
        put(text, '}');
        return;
    }
    put(text, '[');
    for (size_t i = 0; i < nested->length; i++) {
        sol_text_puts(text, i ? "," : "");
        sol_text_puts(text, type->id == SOL_MAP ? "[" : "");
        write_json_entry(context, text, type, nested, i);
        sol_text_puts(text, type->id == SOL_MAP ? "]" : "");
    }
    put(text, ']');
}

static bool is_json_literal(const SolType *type, const SolValue *value) {
    if (sol_type_is_floating(type))
        return type->id == SOL_FLOAT ? isfinite(value->f32) : isfinite(value->f64);
    return type->id == SOL_BOOLEAN || sol_type_is_integer(type);
}

static void write_json_cell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null || is_json_literal(type, value)) {
        spell(context, text, type, value);
    } else if (sol_type_is_nested(type)) {
        write_json_nested(context, text, type, &value->nested);
    } else if (type->layout == SOL_LAYOUT_STRING) {
        sol_text_json(text, sol_string_data(&value->string), value->string.length);
    } else {
        /* No other type is spelled with a character that JSON escapes. */
        put(text, '"');
        spell(context, text, type, value);
        put(text, '"');
    }
}

static void append_json(void *piece, SolArena *scratch, const SolBatch *batch) {
    append_rows(piece, scratch, batch, ",[", write_json_cell, ']');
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
    print_rows(result, strlen(","));
    sol_shell_write("]}\n", strlen("]}\n"));
}

const SolFormat sol_json_format = {"json", {begin_text, append_json}, print_json};
