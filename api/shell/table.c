/* Aligned tables. Widths come from the first rows, so that the rest can stream. */
#include "api/shell/formats.h"
#include "api/shell/rows.h"
#include "api/units.h"
#include "kernels/functions/spelling.h"

#include <unistd.h>

enum { MEASURED_ROWS = 10000, TERMINAL_ROWS = 50, WIDEST_PADDING = 120 };

typedef struct Cell {
    const char *text;
    size_t width;
} Cell;

typedef struct Table {
    const SolContext *context;
    const SolType *schema;
    SolArena *arena;
    SolText spelled;
    size_t *widths;
    SOL_LIST(Cell) cells; /* of the rows that wait to be printed */
    uint64_t shown;
    bool has_header;
} Table;

static Cell make_cell(Table *table, const char *bytes, size_t length) {
    SolText text = {.arena = table->arena};
    size_t width = sol_text_printable(&text, bytes, length);
    return (Cell){sol_text_string(&text), width};
}

static void add_row(Table *table, const SolBatch *batch, size_t row) {
    for (size_t i = 0; i < batch->column_count; i++) {
        SolValue value = sol_vector_get(&batch->columns[i], row);
        table->spelled.length = 0;
        if (value.is_null)
            sol_text_puts(&table->spelled, "NULL");
        else
            sol_value_spell(table->context, &table->spelled, batch->columns[i].type, &value);
        SOL_PUSH(table->arena, &table->cells, make_cell(table, table->spelled.data, table->spelled.length));
    }
}

static void repeat(SolText *text, const char *string, size_t count) {
    while (count--)
        sol_text_puts(text, string);
}

static void draw_rule(const Table *table, SolText *text, const char *left, const char *middle, const char *right) {
    for (size_t i = 0; i < table->schema->field_count; i++) {
        sol_text_puts(text, i ? middle : left);
        repeat(text, "─", table->widths[i] + 2);
    }
    sol_text_printf(text, "%s\n", right);
}

static void draw_row(const Table *table, SolText *text, const Cell *cells) {
    for (size_t i = 0; i < table->schema->field_count; i++) {
        size_t padding = table->widths[i] - SOL_MIN(cells[i].width, table->widths[i]);
        bool to_right = sol_type_is_numeric(table->schema->fields[i].type);
        sol_text_puts(text, "│ ");
        repeat(text, " ", to_right ? padding : 0);
        sol_text_puts(text, cells[i].text);
        repeat(text, " ", to_right ? 1 : padding + 1);
    }
    sol_text_puts(text, "│\n");
}

static void draw_header(Table *table, SolText *text) {
    size_t count = table->schema->field_count;
    Cell *names = SOL_NEW_ARRAY(table->arena, Cell, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = make_cell(table, table->schema->fields[i].name, strlen(table->schema->fields[i].name));
        table->widths[i] = names[i].width;
        for (size_t cell = i; cell < table->cells.count; cell += count)
            table->widths[i] = SOL_MAX(table->widths[i], SOL_MIN(table->cells.items[cell].width, WIDEST_PADDING));
    }
    draw_rule(table, text, "┌", "┬", "┐");
    draw_row(table, text, names);
    draw_rule(table, text, "├", "┼", "┤");
    table->has_header = true;
}

static void flush_rows(Table *table) {
    SolText text = {.arena = table->arena};
    if (!table->has_header)
        draw_header(table, &text);
    for (size_t first = 0; first < table->cells.count; first += table->schema->field_count)
        draw_row(table, &text, &table->cells.items[first]);
    sol_shell_write(text.data, text.length);
    sol_arena_reset(table->arena);
    memset(&table->cells, 0, sizeof table->cells);
}

static void show_rows(Table *table, const SolBatch *batch, size_t count) {
    for (size_t row = 0; row < count; row++) {
        add_row(table, batch, row);
        if (++table->shown % MEASURED_ROWS == 0)
            flush_rows(table);
    }
}

static void print_footer(const Table *table, uint64_t rows) {
    SolText text = {.arena = table->arena};
    draw_rule(table, &text, "└", "┴", "┘");
    sol_text_count(&text, rows);
    sol_text_puts(&text, rows == 1 ? " row" : " rows");
    if (table->shown < rows)
        sol_text_printf(&text, ", the first %d shown (the csv format prints all)", (int)table->shown);
    sol_text_putc(&text, '\n');
    sol_shell_write(text.data, text.length);
}

static void print_report(SolResult *result, SolArena *scratch) {
    SolPiece piece;
    sol_result_next(result, &piece);
    SolValue report = sol_vector_get(&((const SolRows *)piece.data)->batches.items[0].columns[0], 0);
    const char *line = sol_strndup(scratch, sol_string_data(&report.string), report.string.length);
    sol_free_arena_destroy(piece.arena);
    SolText text = {.arena = scratch};
    while (*line) {
        size_t length = strcspn(line, "\n");
        sol_text_printable(&text, line, length);
        sol_text_putc(&text, '\n');
        line += length + (line[length] == '\n');
    }
    sol_shell_write(text.data, text.length);
}

static void print_table(SolResult *result, SolArena *scratch) {
    if (result->is_report) {
        print_report(result, scratch);
        return;
    }
    Table table = {
        .context = result->run->context,
        .schema = result->schema,
        .arena = sol_arena_create(sol_arena_memory(scratch)),
        .spelled = {.arena = scratch},
        .widths = SOL_NEW_ARRAY(scratch, size_t, result->schema->field_count),
    };
    uint64_t most_shown = isatty(STDOUT_FILENO) ? TERMINAL_ROWS : UINT64_MAX;
    uint64_t rows = 0;
    SolPiece piece;
    while (sol_result_next(result, &piece)) {
        SOL_EACH (batch, ((const SolRows *)piece.data)->batches)
            show_rows(&table, batch, SOL_MIN(batch->rows, most_shown - table.shown));
        rows += piece.rows;
        sol_free_arena_destroy(piece.arena);
    }
    flush_rows(&table);
    print_footer(&table, rows);
}

const SolFormat sol_table_format = {"table", {sol_rows_begin, sol_rows_append}, print_table};
