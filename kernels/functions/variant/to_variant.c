/* Makes variants, of JSON text and of SQL values. */
#include "kernels/functions/cast.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/builder.h"

static SolVariantBuilder *start(SolCall *call) {
    SolVariantBuilder *builder = SOL_STATE(call, SolVariantBuilder);
    sol_variant_start(builder, call->lasting);
    return builder;
}

/* A number with no exponent is exact, if 38 digits hold it. */
static void put_number(SolVariantBuilder *builder, SolSpan text) {
    SolValue number = {0};
    if (sol_json_is_integer(text) && sol_parse_integer(text.data, text.length, &number.i64)) {
        sol_variant_put_integer(builder, number.i64);
        return;
    }
    size_t scale = 0;
    bool is_plain = true;
    for (size_t i = 0; i < text.length; i++) {
        scale = text.data[i] == '.' ? text.length - i - 1 : scale;
        is_plain &= !sol_is_letter(text.data[i]);
    }
    if (is_plain && scale <= SOL_MAX_PRECISION &&
        sol_parse_decimal(text.data, text.length, SOL_MAX_PRECISION, (int)scale, &number.i128) == SOL_PARSED) {
        sol_variant_put_decimal(builder, number.i128, (int)scale);
        return;
    }
    sol_parse_double(text.data, text.length, false, &number.f64);
    sol_variant_put(builder, sol_type(SOL_DOUBLE), &number);
}

static void put_json_scalar(SolVariantBuilder *builder, SolSpan text) {
    if (sol_json_is_number(text))
        put_number(builder, text);
    else if (!text.length || *text.data == 'n')
        sol_variant_put(builder, sol_type(SOL_VOID), &SOL_NULL_VALUE);
    else
        sol_variant_put(builder, sol_type(SOL_BOOLEAN), &SOL_VALUE(boolean, *text.data == 't'));
}

static void put_json(SolVariantBuilder *builder, SolJson *json) {
    SolVariantMark mark = sol_variant_open(builder);
    char first = sol_json_peek(json);
    if (sol_json_at_string(json)) {
        sol_variant_put_string(builder, sol_json_string(json));
    } else if (first == '{' && sol_json_open(json, first)) {
        for (SolSpan key; sol_json_next_member(json, &key); put_json(builder, json))
            sol_variant_next_member(builder, key);
        json->failed |= sol_variant_close(builder, mark, SOL_VARIANT_OBJECT) != NULL;
    } else if (first == '[' && sol_json_open(json, first)) {
        for (; sol_json_next_element(json); put_json(builder, json))
            sol_variant_next_element(builder);
        sol_variant_close(builder, mark, SOL_VARIANT_ARRAY);
    } else {
        put_json_scalar(builder, sol_json_skip(json));
    }
}

SolValue sol_variant_from_json(SolCall *call, SolJson *json) {
    SolVariantBuilder *builder = start(call);
    put_json(builder, json);
    return json->failed ? SOL_NULL_VALUE : sol_variant_finish(builder, call->arena);
}

static void put_value(SolCall *call, SolVariantBuilder *builder, const SolType *type, const SolValue *value);

static SolSpan map_key(const SolNested *map, size_t index) {
    const SolString *key = &SOL_SLOTS(SolString, map->fields)[map->offset + index];
    return (SolSpan){sol_string_data(key), key->length};
}

static void put_nested(SolCall *call, SolVariantBuilder *builder, const SolType *type, const SolNested *nested) {
    sol_check_stack();
    SolVariantMark mark = sol_variant_open(builder);
    bool is_struct = type->id == SOL_STRUCT;
    for (size_t i = 0; i < (is_struct ? type->field_count : nested->length); i++) {
        if (type->id == SOL_ARRAY)
            sol_variant_next_element(builder);
        else
            sol_variant_next_member(builder, is_struct ? sol_span_of(type->fields[i].name) : map_key(nested, i));
        size_t field = is_struct ? i : type->id == SOL_MAP;
        SolValue entry = sol_entry(nested, field, is_struct ? 0 : i);
        put_value(call, builder, type->fields[field].type, &entry);
    }
    const SolSpan *repeated =
        sol_variant_close(builder, mark, type->id == SOL_ARRAY ? SOL_VARIANT_ARRAY : SOL_VARIANT_OBJECT);
    if (repeated)
        sol_raise("VARIANT_DUPLICATE_KEY", "An object cannot have the key `%.*s` twice.", SOL_SPAN_ARGS(*repeated));
}

static void put_value(SolCall *call, SolVariantBuilder *builder, const SolType *type, const SolValue *value) {
    if (type->id == SOL_TIMESTAMP_NANOS || type->id == SOL_TIMESTAMP_NTZ_NANOS) {
        const SolType *micros = sol_type(sol_type_is_instant(type) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
        SolValue time = sol_cast_value(call, type, micros, value);
        sol_variant_put(builder, micros, &time);
    } else if (value->is_null || !sol_type_is_nested(type)) {
        sol_variant_put(builder, type, value);
    } else if (type->is_variant) {
        sol_variant_put_variant(builder, call->arena, sol_variant_of(&value->nested));
    } else {
        put_nested(call, builder, type, &value->nested);
    }
}

SolValue sol_cast_to_variant(SolCall *call, const SolType *from, const SolValue *value) {
    SolVariantBuilder *builder = start(call);
    put_value(call, builder, from, value);
    return sol_variant_finish(builder, call->arena);
}
