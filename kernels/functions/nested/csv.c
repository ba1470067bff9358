/* from_csv, to_csv and schema_of_csv, each of which takes a value as one record. */
#include "kernels/functions/nested/inference.h"
#include "kernels/functions/nested/json.h"
#include "kernels/functions/nested/record_options.h"
#include "kernels/functions/spelling.h"

#include <math.h>

typedef struct Record {
    SolArena *arena;
    const SolRecordOptions *options;
    SolScanner scanner;
    bool has_ended;
} Record;

static Record record_of(SolArena *arena, const SolRecordOptions *options, const SolValue *text) {
    return (Record){arena, options, sol_scanner_of(&text->string), false};
}

static bool at_field_end(const Record *record) {
    SolScanner ahead = record->scanner;
    const char *separator = record->options->separator;
    return sol_scan_done(&ahead) || (*ahead.at == *separator && sol_scan_text(&ahead, separator));
}

static void skip_blanks(Record *record) {
    while (!at_field_end(record) && sol_is_blank(*record->scanner.at))
        record->scanner.at++;
}

static SolSpan trimmed(const SolRecordOptions *options, SolSpan text) {
    while (options->trims_start && text.length && sol_is_blank(*text.data))
        text = sol_span_from(text, 1);
    while (options->trims_end && text.length && sol_is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static SolSpan read_plain(Record *record) {
    const char *start = record->scanner.at;
    while (!at_field_end(record))
        record->scanner.at++;
    return trimmed(record->options, (SolSpan){start, (size_t)(record->scanner.at - start)});
}

/* After the opening quote. If text follows the closing one, the quotes are part of the value, which then goes on to
 * the next separator. */
static SolSpan read_quoted(Record *record) {
    const SolRecordOptions *options = record->options;
    SolScanner *scanner = &record->scanner;
    SolText text = {.arena = record->arena};
    sol_text_putc(&text, options->quote);
    while (!sol_scan_done(scanner)) {
        char character = *scanner->at++;
        if (character == options->escape &&
            (sol_scan_char(scanner, options->quote) || sol_scan_char(scanner, character)))
            character = scanner->at[-1];
        else if (character == options->quote)
            break;
        sol_text_putc(&text, character);
    }
    const char *after_quote = scanner->at;
    skip_blanks(record);
    if (at_field_end(record))
        return (SolSpan){text.data + 1, text.length - 1};
    sol_text_append(&text, after_quote - 1, (size_t)(scanner->at - after_quote) + 1);
    sol_text_add(&text, read_plain(record));
    return (SolSpan){text.data, text.length};
}

static SolSpan next_field(Record *record) {
    const SolRecordOptions *options = record->options;
    if (options->trims_start)
        skip_blanks(record);
    bool is_quoted =
        options->quote && sol_scan_left(&record->scanner) > 1 && sol_scan_char(&record->scanner, options->quote);
    SolSpan field = is_quoted ? read_quoted(record) : read_plain(record);
    record->has_ended = !sol_scan_text(&record->scanner, options->separator);
    return field;
}

static bool is_text(SolSpan field, const char *text) { return sol_span_same(field, sol_span_of(text)); }

static bool is_null(const SolRecordOptions *options, SolSpan field) {
    return !field.length || is_text(field, options->null_text);
}

static SolValue parse_as(SolCall *call, const SolType *type, SolSpan field) {
    SolValue value;
    return sol_value_parse(call->context, call->arena, type, field.data, field.length, &value) ? value : SOL_NULL_VALUE;
}

/* Of the words that CAST takes for a floating-point number, only Java's own and those of the options count. */
static SolValue read_floating(SolCall *call, const SolType *type, SolSpan field) {
    const SolRecordOptions *options = call->data;
    double special = is_text(field, options->nan_text)                 ? NAN
                     : is_text(field, options->positive_infinity_text) ? INFINITY
                     : is_text(field, options->negative_infinity_text) ? -INFINITY
                                                                       : 0;
    if (special != 0)
        return type->id == SOL_FLOAT ? SOL_VALUE(f32, (float)special) : SOL_VALUE(f64, special);
    SolScanner word = sol_scanner_trimmed(field.data, field.length);
    sol_scan_sign(&word);
    if (!sol_scan_done(&word) && sol_is_letter(*word.at) && !sol_scan_text(&word, "NaN") &&
        !sol_scan_text(&word, "Infinity"))
        return SOL_NULL_VALUE;
    return parse_as(call, type, field);
}

/* Gives NULL if the field, which is not empty, does not fit. */
static SolValue read_value(SolCall *call, const SolType *type, SolSpan field) {
    if (type->layout == SOL_LAYOUT_STRING)
        return sol_span_value(field);
    if (sol_type_is_datetime(type))
        return sol_record_read_datetime(call, type, field);
    if (type->id == SOL_DECIMAL)
        return sol_record_read_decimal(call, type, field);
    if (sol_type_is_floating(type))
        return read_floating(call, type, field);
    if (type->id == SOL_BOOLEAN && !sol_scanner_is(sol_scanner(field.data, field.length), "true false"))
        return SOL_NULL_VALUE;
    if (sol_type_is_integer(type) && (sol_is_blank(*field.data) || sol_is_blank(field.data[field.length - 1])))
        return SOL_NULL_VALUE;
    return parse_as(call, type, field);
}

static SolValue from_csv(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    Record record = record_of(call->arena, call->data, args);
    SolEntries row = sol_null_struct(call->arena, type);
    long corrupt_field = sol_record_corrupt_field(call);
    bool is_bad = false;
    for (size_t i = 0; i < type->field_count; i++) {
        if ((long)i == corrupt_field)
            continue;
        is_bad |= record.has_ended;
        SolSpan field = next_field(&record);
        if (is_null(record.options, field))
            continue;
        SolValue value = read_value(call, type->fields[i].type, field);
        is_bad |= value.is_null;
        sol_entries_set(&row, i, 0, &value);
    }
    if (is_bad || !record.has_ended) {
        sol_record_check_mode(call, args);
        if (corrupt_field >= 0)
            sol_entries_set(&row, (size_t)corrupt_field, 0, args);
    }
    return sol_entries_value(&row);
}

static void bind_from_csv(SolBinding *binding) {
    sol_bind_record_reader(binding, SOL_READS_CSV);
    const SolType *type = binding->type;
    if (!sol_type_is_struct(type))
        sol_raise("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema of a CSV record must be a struct.");
    for (size_t i = 0; i < type->field_count; i++)
        if (sol_type_is_nested(type->fields[i].type))
            sol_raise("UNSUPPORTED_DATATYPE", "The field `%s` is nested, which one of CSV cannot be.",
                      type->fields[i].name);
}

static void spell_value(SolCall *call, SolText *text, const SolType *type, const SolValue *value);

static void spell_nested(SolCall *call, SolText *text, const SolType *type, const SolNested *nested) {
    const SolRecordOptions *options = call->data;
    sol_check_stack();
    sol_text_putc(text, type->id == SOL_ARRAY ? '[' : '{');
    for (size_t entry = 0; entry < nested->length; entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            SolValue member = sol_entry(nested, field, entry);
            bool is_first = !entry && !field;
            sol_text_puts(text, is_first ? "" : type->id == SOL_MAP && field ? " ->" : ",");
            sol_text_puts(text, is_first || (member.is_null && !*options->null_text) ? "" : " ");
            spell_value(call, text, type->fields[field].type, &member);
        }
    }
    sol_text_putc(text, type->id == SOL_ARRAY ? ']' : '}');
}

static void spell_value(SolCall *call, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null) {
        sol_text_puts(text, ((const SolRecordOptions *)call->data)->null_text);
    } else if (sol_type_is_nested(type)) {
        spell_nested(call, text, type, &value->nested);
    } else if (sol_type_is_datetime(type)) {
        sol_text_add(text, sol_record_spell_datetime(call, type, value));
    } else if (type->id == SOL_DECIMAL) {
        sol_spell_big_decimal(text, type, value);
    } else if (type->id == SOL_BINARY) {
        SolSpan bytes = sol_span(value);
        sol_text_putc(text, '[');
        for (size_t i = 0; i < bytes.length; i++)
            sol_text_printf(text, "%s%02X", i ? " " : "", (uint8_t)bytes.data[i]);
        sol_text_putc(text, ']');
    } else {
        sol_value_spell(call->context, text, type, value);
    }
}

static bool needs_quotes(const SolRecordOptions *options, SolSpan field, bool is_first) {
    for (size_t i = 0; i < field.length; i++) {
        char character = field.data[i];
        SolScanner rest = sol_scanner(field.data + i, field.length - i);
        if (character == options->quote || character == '\n' || character == '\r' ||
            (character == *options->separator && sol_scan_text(&rest, options->separator)))
            return true;
    }
    return !field.length || options->quotes_all || (is_first && *field.data == '#');
}

static void write_field(const SolRecordOptions *options, SolText *text, SolSpan field, bool is_first) {
    if (!needs_quotes(options, field, is_first)) {
        sol_text_add(text, field);
        return;
    }
    sol_text_putc(text, options->quote);
    for (size_t i = 0; i < field.length; i++) {
        if (field.data[i] == options->quote || field.data[i] == options->escape)
            sol_text_putc(text, options->escape);
        sol_text_putc(text, field.data[i]);
    }
    sol_text_putc(text, options->quote);
}

static SolValue to_csv(SolCall *call, const SolValue *args) {
    const SolRecordOptions *options = call->data;
    const SolType *type = sol_arg_type(call, 0);
    SolText *text = sol_json_start(call);
    SolText spelled = {.arena = call->arena};
    for (size_t i = 0; i < type->field_count; i++) {
        SolValue value = sol_entry(&args->nested, i, 0);
        sol_text_puts(text, i ? options->separator : "");
        if (value.is_null && !*options->null_text && !options->quotes_all)
            continue;
        spelled.length = 0;
        spell_value(call, &spelled, type->fields[i].type, &value);
        write_field(options, text, trimmed(options, (SolSpan){spelled.data, spelled.length}), !i);
    }
    return text->length ? sol_json_finish(call, text) : SOL_NULL_VALUE;
}

static void bind_to_csv(SolBinding *binding) {
    const SolType *type = sol_bind_type(binding, 0);
    if (!sol_type_is_struct(type) || sol_type_holds_variant(type))
        sol_raise("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "`to_csv` takes a struct that holds no VARIANT.");
    const SolRecordOptions *options = sol_bind_record_options(binding, 1, SOL_WRITES_CSV);
    if (!options->quote || !options->escape)
        sol_raise(SOL_UNSUPPORTED, "`to_csv` with no quote or no escape is not supported.");
    binding->data = options;
}

/* The first type that the field fits. */
static const SolType *infer(SolCall *call, SolSpan field) {
    static const SolTypeId candidates[] = {SOL_INT, SOL_BIGINT, SOL_DOUBLE, SOL_DATE, SOL_TIMESTAMP, SOL_BOOLEAN};
    const SolRecordOptions *options = call->data;
    size_t digits = field.length - (field.length && *field.data == '-');
    for (size_t i = 0; i < SOL_COUNT_OF(candidates) && !is_null(options, field); i++) {
        if (candidates[i] == SOL_DOUBLE && sol_json_is_integer(field) && digits <= SOL_MAX_PRECISION)
            return sol_type_decimal((int)digits, 0);
        bool is_whole_date = options->date_format || field.length == strlen("yyyy-MM-dd");
        if ((candidates[i] != SOL_DATE || is_whole_date) && !read_value(call, sol_type(candidates[i]), field).is_null)
            return sol_type(candidates[i]);
    }
    return sol_type(SOL_STRING);
}

static void bind_schema_of_csv(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    SolCall call = {binding->context, .data = sol_bind_record_options(binding, 1, SOL_READS_CSV), .arena = arena};
    SolValue sample = sol_bind_sample(binding);
    SolFieldList fields = {0};
    for (Record record = record_of(arena, call.data, &sample); !record.has_ended;)
        SOL_PUSH(arena, &fields,
                 (SolField){sol_sprintf(arena, "_c%zu", fields.count), infer(&call, next_field(&record))});
    SolText text = {.arena = arena};
    sol_print_inferred(&text, sol_type_struct(arena, fields.items, fields.count), "STRUCT");
    binding->instead = sol_expr_string(binding->context, sol_text_string(&text));
}

static const SolFunction functions[] = {
    {"from_csv", "string, any, map? -> struct", .body = from_csv, .bind = bind_from_csv},
    {"to_csv", "any, map? -> string", .body = to_csv, .bind = bind_to_csv},
    {"schema_of_csv", "string, map? -> string", .bind = bind_schema_of_csv},
};

const SolFamily sol_csv_family = SOL_FAMILY("CSV", functions);
