/* The csv format: RFC 4180, with a header for each result. */
#include "api/shell/text_rows.h"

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
    sol_spell_cell(context, text, type, value);
    if (sol_type_is_indirect(type))
        quote_field(text, start);
}

static void append_csv(void *piece, SolArena *scratch, const SolBatch *batch) {
    sol_text_rows_append(piece, scratch, batch, "", write_csv_cell, '\n');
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
    sol_text_rows_print(result, 0);
}

const SolFormat sol_csv_format = {"csv", {sol_text_rows_begin, append_csv}, print_csv};
