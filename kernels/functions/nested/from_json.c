/* from_json. A value that does not fit its type makes the nearest struct field NULL, and the rest is still read. */
#include "kernels/functions/calendar.h"
#include "kernels/functions/encodings.h"
#include "kernels/functions/nested/record_options.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/variant.h"

typedef struct Reader {
    SolCall *call;
    SolJson json;
    bool misfit;     /* a value did not fit, and no struct has taken that yet */
    bool had_misfit; /* a struct has */
} Reader;

static SolValue read_value(Reader *reader, const SolType *type);

static SolValue misfit(Reader *reader) {
    reader->misfit = true;
    return SOL_NULL_VALUE;
}

static SolValue parse_as(Reader *reader, const SolType *type, SolSpan text) {
    SolValue value;
    return sol_value_parse(reader->call->context, reader->call->arena, type, text.data, text.length, &value)
               ? value
               : misfit(reader);
}

static SolValue fitting(Reader *reader, SolValue value) { return value.is_null ? misfit(reader) : value; }

static SolValue from_string(Reader *reader, const SolType *type, SolSpan text) {
    if (type->id == SOL_STRING)
        return sol_span_value(text);
    if (type->id == SOL_BINARY)
        return fitting(reader, sol_decode_base64(reader->call, text));
    if (sol_type_is_datetime(type))
        return fitting(reader, sol_record_read_datetime(reader->call, type, text));
    if (type->id == SOL_DECIMAL)
        return fitting(reader, sol_record_read_decimal(reader->call, type, text));
    bool is_special = sol_type_is_floating(type) &&
                      sol_scanner_is(sol_scanner(text.data, text.length), "nan +inf -inf infinity +infinity -infinity");
    bool is_spelled = type->id == SOL_TIME || sol_type_is_interval(type);
    return is_special || is_spelled ? parse_as(reader, type, text) : misfit(reader);
}

static bool read_short_integer(SolSpan text, int64_t *number) {
    SolScanner scanner = sol_scanner(text.data, text.length);
    bool negative = sol_scan_char(&scanner, '-');
    sol_scan_digits(&scanner, SOL_MAX_NARROW_PRECISION, number);
    *number = negative ? -*number : *number;
    return sol_scan_done(&scanner);
}

/* `text` is any value but a string. */
static SolValue from_text(Reader *reader, const SolType *type, SolSpan text) {
    int64_t number = 0;
    if (!text.length || *text.data == 'n')
        return SOL_NULL_VALUE;
    if (type->id == SOL_BOOLEAN && (*text.data == 't' || *text.data == 'f'))
        return SOL_VALUE(boolean, *text.data == 't');
    bool is_short = sol_type_is_integer(type) && read_short_integer(text, &number);
    if (is_short && type->id == SOL_TINYINT && number >= 0 &&
        number <= UINT8_MAX) /* Spark takes an unsigned byte too */
        return SOL_VALUE(i128, number);
    if (is_short && (type->width == 8 || (type->width == 4 && number == (int32_t)number)))
        return SOL_VALUE(i128, type->width == 4 ? (uint32_t)number : (uint64_t)number);
    if (sol_type_is_numeric(type) && (sol_type_is_integer(type) ? sol_json_is_integer(text) : sol_json_is_number(text)))
        return parse_as(reader, type, text);
    if (type->id == SOL_TIMESTAMP && sol_json_is_integer(text) && sol_parse_integer(text.data, text.length, &number) &&
        !__builtin_mul_overflow(number, SOL_MICROS_PER_SECOND, &number))
        return SOL_VALUE(i64, number);
    return misfit(reader);
}

/* The search starts after the last match, since members mostly come in the schema's order. */
static long find_field(const SolType *type, SolSpan name, size_t start) {
    for (size_t i = 0; i < type->field_count; i++) {
        size_t field = start + i < type->field_count ? start + i : start + i - type->field_count;
        const char *wanted = type->fields[field].name;
        size_t same = 0;
        while (same < name.length && wanted[same] && wanted[same] == name.data[same])
            same++;
        if (same == name.length && !wanted[same])
            return (long)field;
    }
    return -1;
}

static SolValue read_struct(Reader *reader, const SolType *type) {
    SolEntries row = sol_null_struct(reader->call->arena, type);
    bool earlier_misfit = reader->misfit;
    size_t next = 0;
    for (SolSpan name; sol_json_next_member(&reader->json, &name);) {
        long field = find_field(type, name, next);
        if (field < 0) {
            sol_json_skip(&reader->json);
            continue;
        }
        reader->misfit = false;
        SolValue value = read_value(reader, type->fields[field].type);
        reader->had_misfit |= reader->misfit;
        if (!reader->misfit)
            sol_entries_set(&row, (size_t)field, 0, &value);
        next = (size_t)field + 1;
    }
    reader->misfit = earlier_misfit;
    return sol_entries_value(&row);
}

static SolValue read_collection(Reader *reader, const SolType *type) {
    SolArena *arena = reader->call->arena;
    SolEntries entries = sol_entries_new(arena, type, SOL_FIRST_CAPACITY);
    bool is_map = type->id == SOL_MAP;
    for (SolSpan name; is_map ? sol_json_next_member(&reader->json, &name) : sol_json_next_element(&reader->json);) {
        sol_entries_grow(arena, type, &entries);
        if (is_map)
            sol_entries_set(&entries, 0, entries.count, &SOL_VALUE(string, sol_string(name.data, name.length)));
        SolValue value = read_value(reader, type->fields[is_map].type);
        sol_entries_set(&entries, is_map, entries.count++, &value);
    }
    return sol_entries_value(&entries);
}

static SolValue read_value(Reader *reader, const SolType *type) {
    SolJson *json = &reader->json;
    if (type->is_variant)
        return sol_variant_from_json(reader->call, json);
    if (sol_json_at_string(json))
        return from_string(reader, type, sol_json_string(json));
    if (type->id == SOL_STRING && sol_json_peek(json) != 'n') {
        SolText text = {.arena = json->arena};
        sol_json_copy(json, &text);
        return sol_text_value(&text);
    }
    if (!sol_type_is_nested(type) || !sol_json_open(json, type->id == SOL_ARRAY ? '[' : '{'))
        return from_text(reader, type, sol_json_skip(json));
    return type->id == SOL_STRUCT ? read_struct(reader, type) : read_collection(reader, type);
}

/* The fields that were read, if any. One named `_corrupt_record` gets the whole text. */
static SolValue bad_record(SolCall *call, const SolNested *read, const SolValue *text) {
    const SolType *type = call->expr->type;
    SolEntries row = sol_null_struct(call->arena, type);
    if (read) {
        row.count = 0;
        sol_entries_append(&row, read, 0, 1);
    }
    long field = sol_record_corrupt_field(call);
    if (field >= 0)
        sol_entries_set(&row, (size_t)field, 0, text);
    return sol_entries_value(&row);
}

SolValue sol_from_json(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    const SolRecordOptions *options = call->data;
    Reader reader = {call, .json = sol_json(call->arena, &args[0], options->liberties)};
    char first = sol_json_peek(&reader.json);
    if (reader.json.at == reader.json.end)
        return SOL_NULL_VALUE;
    bool is_lone_element = first == '{' && type->id == SOL_ARRAY && sol_type_is_struct(sol_element_type(type));
    SolValue value = read_value(&reader, is_lone_element ? sol_element_type(type) : type);
    bool is_malformed = reader.json.failed || reader.misfit || value.is_null;
    if (is_malformed || reader.had_misfit)
        sol_record_check_mode(call, args);
    if (sol_type_is_struct(type) && (is_malformed || reader.had_misfit))
        return bad_record(call, is_malformed ? NULL : &value.nested, args);
    if (is_malformed)
        return SOL_NULL_VALUE;
    return is_lone_element ? sol_struct_array(call, value.nested.fields, 0, 1) : value;
}

static void check_map_keys(const SolType *type) {
    if (type->id == SOL_MAP && type->fields[0].type->id != SOL_STRING)
        sol_raise("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE", "The keys of a map read from JSON must be strings.");
    for (size_t i = 0; i < type->field_count; i++)
        check_map_keys(type->fields[i].type);
}

void sol_bind_from_json(SolBinding *binding) {
    sol_bind_record_reader(binding, SOL_READS_JSON);
    if (!sol_type_is_nested(binding->type))
        sol_raise("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", "The schema must be a struct, an array, a map or VARIANT.");
    check_map_keys(binding->type);
}
