/* Profiles as JSON, and the public functions that ask for one. */
#include "api/profile.h"

#include "api/escape.h"
#include "api/script.h"
#include "api/units.h"

#include <inttypes.h>

static void add_string(SolText *text, const char *key, const char *value) {
    sol_text_printf(text, ", \"%s\": ", key);
    if (value)
        sol_text_json(text, value, strlen(value));
    else
        sol_text_puts(text, "null");
}

static void add_number(SolText *text, const char *key, uint64_t value) {
    sol_text_printf(text, ", \"%s\": %" PRIu64, key, value);
}

static void add_millis(SolText *text, const char *key, uint64_t nanos) {
    sol_text_printf(text, ", \"%s\": ", key);
    sol_text_ratio(text, nanos, 1000000, 3);
}

static void add_indexes(SolText *text, const char *key, SolIndexList indexes) {
    sol_text_printf(text, ", \"%s\": [", key);
    for (size_t i = 0; i < indexes.count; i++)
        sol_text_printf(text, "%s%zu", i ? ", " : "", indexes.items[i]);
    sol_text_putc(text, ']');
}

static void add_operator(SolText *text, size_t id, const SolOperatorRecord *node) {
    sol_text_printf(text, "%s\n    {\"id\": %zu", id ? "," : "", id);
    add_string(text, "name", node->title);
    add_string(text, "detail", node->detail);
    add_indexes(text, "inputs", node->inputs);
    add_millis(text, "task_time_ms", node->task_nanos);
    if (node->read_nanos)
        add_millis(text, "read_time_ms", node->read_nanos);
    add_number(text, "rows", node->rows);
    add_number(text, "peak_memory_bytes", node->peak_bytes);
    add_string(text, "kernel_path", node->path);
    for (size_t i = 0; i < SOL_TOTAL_COUNT; i++)
        if (node->totals[i])
            add_number(text, sol_total_names[i], node->totals[i]);
    sol_text_putc(text, '}');
}

static void add_statement(SolText *text, const SolRecord *record) {
    sol_text_printf(text, "\n  {\"statement_id\": %" PRIu64, record->id);
    add_string(text, "statement_text", record->text);
    add_string(text, "execution_status", record->status);
    add_string(text, "error_message", record->error);
    add_millis(text, "total_duration_ms", record->duration_nanos);
    add_millis(text, "total_task_duration_ms", record->task_nanos);
    add_millis(text, "read_time_ms", record->read_nanos);
    add_number(text, "produced_rows", record->produced_rows);
    add_number(text, "peak_memory_bytes", record->peak_bytes);
    for (size_t i = 0; i < SOL_TOTAL_COUNT; i++)
        add_number(text, sol_total_names[i], record->totals[i]);
    add_indexes(text, "roots", record->roots);
    sol_text_puts(text, ", \"operators\": [");
    for (size_t i = 0; i < record->operators.count; i++)
        add_operator(text, i, &record->operators.items[i]);
    sol_text_puts(text, "]}");
}

static void write_json(SolText *text, SolRecordList records) {
    sol_text_puts(text, "{\"statements\": [");
    for (size_t i = 0; i < records.count; i++) {
        sol_text_puts(text, i ? "," : "");
        add_statement(text, records.items[i]);
    }
    sol_text_puts(text, "\n]}\n");
}

void sol_profile_write(SolText *text, soliton_connection *connection, uint64_t first, uint64_t last,
                       soliton_profile_format format) {
    SolRecordList records = {0};
    sol_lock(&connection->mutex);
    for (const SolRecord *record = connection->history.first; record; record = record->next)
        if (record->script_id >= first && record->script_id <= last)
            SOL_PUSH(text->arena, &records, record);
    if (format == SOLITON_PROFILE_HTML)
        sol_profile_page(text, records);
    else
        write_json(text, records);
    sol_unlock(&connection->mutex);
}

typedef struct Request {
    const soliton_script *script; /* NULL for the last */
    soliton_profile_format format;
    char **text;
} Request;

static void give_profile(soliton_connection *connection, SolArena *scratch, void *argument) {
    const Request *request = argument;
    sol_require(request->text, "text");
    sol_lock(&connection->mutex);
    const SolRecord *latest = connection->history.last;
    uint64_t id = request->script ? request->script->id : latest ? latest->script_id : 0;
    sol_unlock(&connection->mutex);
    SolText text = {.arena = scratch};
    sol_profile_write(&text, connection, id, id, request->format);
    *request->text = sol_text_for_host(sol_text_string(&text));
}

soliton_status soliton_script_profile(soliton_script *script, soliton_profile_format format, char **text,
                                      soliton_error *error) {
    return sol_connection_call(script ? script->connection : NULL, give_profile, &(Request){script, format, text},
                               error);
}

soliton_status soliton_profile(soliton_connection *connection, soliton_profile_format format, char **text,
                               soliton_error *error) {
    return sol_connection_call(connection, give_profile, &(Request){NULL, format, text}, error);
}
