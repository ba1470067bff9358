/* to_json. */
#include "kernels/functions/nested/record_options.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/variant.h"

static void write_slot(SolCall *call, SolText *text, const SolType *type, const SolVector *vector, size_t slot);

void sol_spell_big_decimal(SolText *text, const SolType *type, const SolValue *value) {
    char buffer[SOL_SPELLING_CAPACITY];
    SolInt128 unscaled = sol_value_to_integer(type, value);
    int digits = (int)sol_spell_decimal(unscaled, 0, buffer) - (unscaled < 0);
    int exponent = digits - 1 - type->scale;
    sol_text_append(text, buffer, sol_spell_decimal(unscaled, exponent < -6 ? digits - 1 : type->scale, buffer));
    if (exponent < -6)
        sol_text_printf(text, "E%d", exponent);
}

/* As in Spark, a date, timestamp or interval key is written as the number that holds it. */
static void write_key(SolCall *call, SolText *text, const SolType *type, const SolValue *key) {
    SolText spelled = {.arena = call->arena};
    bool is_count = type->id >= SOL_DATE && type->id <= SOL_INTERVAL_MICROS;
    if (type->id != SOL_STRING)
        sol_value_spell(call->context, &spelled, is_count ? sol_type(type->width == 4 ? SOL_INT : SOL_BIGINT) : type,
                        key);
    sol_json_quote(text, type->id == SOL_STRING ? sol_span(key) : sol_span_of(sol_text_string(&spelled)));
}

static void write_nested(SolCall *call, SolText *text, const SolType *type, const SolNested *nested) {
    const SolRecordOptions *options = call->data;
    if (type->is_variant) {
        sol_variant_write_json(text, options->zone, sol_variant_of(nested));
        return;
    }
    bool is_struct = type->id == SOL_STRUCT;
    sol_check_stack();
    *sol_json_extend(text, 1) = type->id == SOL_ARRAY ? '[' : '{';
    for (size_t i = 0; i < (is_struct ? type->field_count : nested->length); i++) {
        sol_watch_step(i);
        size_t field = is_struct ? i : type->id == SOL_MAP;
        size_t slot = nested->offset + (is_struct ? 0 : i);
        if (is_struct && !sol_vector_is_valid(&nested->fields[field], slot) && options->omits_null_fields)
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
        write_nested(call, text, type, &SOL_SLOTS(SolNested, vector)[slot]);
    } else {
        SolValue value = sol_slot_load(vector->data, slot, type->width);
        if (type->id == SOL_BINARY)
            sol_json_write_bytes(text, sol_span(&value));
        else if (type->id == SOL_DECIMAL)
            sol_spell_big_decimal(text, type, &value);
        else if (sol_type_is_datetime(type))
            sol_json_quote(text, sol_record_spell_datetime(call, type, &value));
        else
            sol_json_write_scalar(text, type, &value);
    }
}

static void start_line(SolText *text, int depth) { sol_text_printf(text, "\n%*s", 2 * depth, ""); }

/* Lays JSON out as Jackson does: each member on a line of its own, and the elements of an array on one. */
static void write_pretty(SolJson *json, SolText *text, int depth) {
    size_t count = 0;
    if (sol_json_open(json, '{')) {
        sol_text_putc(text, '{');
        for (SolSpan name; sol_json_next_member(json, &name); write_pretty(json, text, depth + 1)) {
            sol_text_puts(text, count++ ? "," : "");
            start_line(text, depth + 1);
            sol_json_quote(text, name);
            sol_text_puts(text, " : ");
        }
        if (count)
            start_line(text, depth);
        sol_text_puts(text, count ? "}" : " }");
    } else if (sol_json_open(json, '[')) {
        sol_text_putc(text, '[');
        for (; sol_json_next_element(json); write_pretty(json, text, depth))
            sol_text_puts(text, count++ ? ", " : " ");
        sol_text_puts(text, " ]");
    } else {
        sol_text_add(text, sol_json_skip(json));
    }
}

SolValue sol_to_json(SolCall *call, const SolValue *args) {
    const SolRecordOptions *options = call->data;
    SolText *text = sol_json_start(call);
    write_nested(call, text, sol_arg_type(call, 0), &args->nested);
    if (!options->is_pretty || sol_arg_type(call, 0)->is_variant)
        return sol_json_finish(call, text);
    SolValue compact = sol_text_value(text);
    SolJson json = sol_json(call->arena, &compact, 0);
    SolText pretty = {.arena = call->arena};
    write_pretty(&json, &pretty, 0);
    return sol_text_value(&pretty);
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
        sol_raise("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", "`to_json` takes a struct, an array, a map or a VARIANT.");
    check_map_keys(sol_bind_type(binding, 0));
    binding->data = sol_bind_record_options(binding, 1, SOL_WRITES_JSON);
}
