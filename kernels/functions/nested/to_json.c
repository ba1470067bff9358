/* to_json. */
#include "kernels/functions/calendar.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/nested/json.h"
#include "kernels/functions/spelling.h"

static void write_slot(SolCall *call, SolText *text, const SolType *type, const SolVector *vector, size_t slot);

static void write_datetime(SolCall *call, SolText *text, const SolType *type, const SolValue *value) {
    const SolJsonOptions *options = call->data;
    const SolDatetimePattern *format = sol_json_datetime_format(options, type);
    const SolType *wide = sol_type(sol_type_is_instant(type) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    int64_t micros = type->id == wide->id ? value->i64 : sol_cast_value(call, type, wide, value).i64;
    const SolZone *zone = sol_type_is_instant(type) ? options->zone : sol_zone_of(call->context, wide);
    char *buffer = sol_arena_alloc(call->arena, (format->items.count + 1) * SOL_PATTERN_ITEM_BYTES);
    sol_json_quote(text, (SolSpan){buffer, sol_pattern_format(format, zone, micros, buffer)});
}

/* Base64 on one line. */
static void write_bytes(SolCall *call, SolText *text, const SolValue *value) {
    SolValue encoded = sol_json_base64(call, value);
    SolSpan digits = sol_span(&encoded);
    sol_text_putc(text, '"');
    for (size_t i = 0; i < digits.length; i++)
        if (!sol_is_blank(digits.data[i]))
            sol_text_putc(text, digits.data[i]);
    sol_text_putc(text, '"');
}

void sol_spell_big_decimal(SolText *text, const SolType *type, const SolValue *value) {
    char buffer[SOL_SPELLING_CAPACITY];
    SolInt128 unscaled = sol_value_to_integer(type, value);
    int digits = (int)sol_spell_decimal(unscaled, 0, buffer) - (unscaled < 0);
    int exponent = digits - 1 - type->scale;
    sol_text_append(text, buffer, sol_spell_decimal(unscaled, exponent < -6 ? digits - 1 : type->scale, buffer));
    if (exponent < -6)
        sol_text_printf(text, "E%d", exponent);
}

static void write_scalar(SolText *text, const SolType *type, const SolValue *value) {
    char buffer[SOL_SPELLING_CAPACITY];
    SolSpan spelled = {buffer, sol_spell_scalar(NULL, type, value, buffer)};
    bool is_bare = type->id == SOL_BOOLEAN || (sol_type_is_numeric(type) && sol_is_digit(buffer[spelled.length - 1]));
    (is_bare ? sol_text_add : sol_json_quote)(text, spelled);
}

/* As in Spark, a date or timestamp key is written as the number that holds it. */
static void write_key(SolCall *call, SolText *text, const SolType *type, const SolValue *key) {
    SolText spelled = {.arena = call->arena};
    if (type->id != SOL_STRING)
        sol_value_spell(call->context, &spelled,
                        !sol_type_is_datetime(type) ? type : sol_type(type->id == SOL_DATE ? SOL_INT : SOL_BIGINT),
                        key);
    sol_json_quote(text, type->id == SOL_STRING ? sol_span(key) : sol_span_of(sol_text_string(&spelled)));
}

static void write_entries(SolCall *call, SolText *text, const SolType *type, const SolNested *nested) {
    const SolJsonOptions *options = call->data;
    bool is_struct = type->id == SOL_STRUCT;
    sol_check_stack();
    *sol_json_extend(text, 1) = type->id == SOL_ARRAY ? '[' : '{';
    for (size_t i = 0; i < (is_struct ? type->field_count : nested->length); i++) {
        size_t field = is_struct ? i : type->id == SOL_MAP;
        size_t slot = nested->offset + (is_struct ? 0 : i);
        if (is_struct && !sol_vector_is_valid(&nested->fields[field], slot) && !options->keeps_null_fields)
            continue;
        sol_json_separate(text);
        if (is_struct) {
            sol_json_quote(text, sol_span_of(type->fields[i].name));
        } else if (type->id == SOL_MAP) {
            SolValue key = sol_entry(nested, 0, i);
            write_key(call, text, type->fields[0].type, &key);
        }
        if (type->id != SOL_ARRAY)
            *sol_json_extend(text, 1) = ':';
        write_slot(call, text, type->fields[field].type, &nested->fields[field], slot);
    }
    *sol_json_extend(text, 1) = type->id == SOL_ARRAY ? ']' : '}';
}

static void write_slot(SolCall *call, SolText *text, const SolType *type, const SolVector *vector, size_t slot) {
    if (!sol_vector_is_valid(vector, slot)) {
        sol_text_puts(text, "null");
    } else if (type->id == SOL_STRING) {
        const SolString *string = &SOL_SLOTS(SolString, vector)[slot];
        sol_json_quote(text, (SolSpan){sol_string_data(string), string->length});
    } else if (sol_type_is_nested(type)) {
        write_entries(call, text, type, &SOL_SLOTS(SolNested, vector)[slot]);
    } else {
        SolValue value = sol_slot_load(vector->data, slot, type->width);
        if (type->id == SOL_BINARY)
            write_bytes(call, text, &value);
        else if (type->id == SOL_DECIMAL)
            sol_spell_big_decimal(text, type, &value);
        else if (sol_type_is_datetime(type))
            write_datetime(call, text, type, &value);
        else
            write_scalar(text, type, &value);
    }
}

SolValue sol_to_json(SolCall *call, const SolValue *args) {
    SolText *text = sol_json_start(call);
    write_entries(call, text, sol_arg_type(call, 0), &args->nested);
    return sol_json_finish(call, text);
}

/* Spark writes such keys as dumps of its own memory. */
static void check_map_keys(const SolType *type) {
    if (type->id == SOL_MAP && (sol_type_is_nested(type->fields[0].type) || type->fields[0].type->id == SOL_BINARY))
        sol_raise(SOL_UNSUPPORTED, "`to_json` does not support a map with nested or binary keys.");
    for (size_t i = 0; i < type->field_count; i++)
        check_map_keys(type->fields[i].type);
}

void sol_bind_to_json(SolBinding *binding) {
    if (!sol_type_is_nested(sol_bind_array(binding, 0)))
        sol_raise("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", "`to_json` takes a struct, an array or a map.");
    check_map_keys(sol_bind_type(binding, 0));
    binding->data = sol_bind_json_options(binding, 1, false);
}
