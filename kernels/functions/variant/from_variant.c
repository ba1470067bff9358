/* Turns variants into JSON text and SQL values. */
#include "kernels/functions/calendar.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/variant.h"

#include <stdlib.h>

static void write_instant(SolText *text, const SolZone *zone, const SolVariantScalar *instant) {
    char buffer[SOL_SPELLING_CAPACITY];
    int length = (int)sol_spell_scalar(zone, instant->type, &instant->value, buffer);
    int32_t offset = sol_zone_offset(zone, instant->value.i64);
    sol_text_printf(text, "\"%.*s%c%02d:%02d\"", length, buffer, offset < 0 ? '-' : '+', abs(offset) / 3600,
                    abs(offset) / 60 % 60);
}

static void write_scalar(SolText *text, const SolZone *zone, SolVariant variant) {
    SolVariantScalar scalar = sol_variant_scalar(text->arena, variant);
    switch (scalar.type->id) {
    case SOL_VOID: sol_text_puts(text, "null"); break;
    case SOL_STRING: sol_json_quote(text, sol_span(&scalar.value)); break;
    case SOL_BINARY: sol_json_write_bytes(text, sol_span(&scalar.value)); break;
    case SOL_TIMESTAMP: write_instant(text, zone, &scalar); break;
    default: sol_json_write_scalar(text, scalar.type, &scalar.value);
    }
}

void sol_variant_write_json(SolText *text, const SolZone *zone, SolVariant variant) {
    if (!sol_variant_has_entries(variant)) {
        write_scalar(text, zone, variant);
        return;
    }
    sol_check_stack();
    SolVariantEntries entries = sol_variant_entries(variant);
    *sol_json_extend(text, 1) = entries.id_size ? '{' : '[';
    for (size_t i = 0; i < entries.count; i++) {
        if (i)
            *sol_json_extend(text, 1) = ',';
        if (entries.id_size) {
            sol_json_quote(text, sol_variant_key(&entries, i));
            *sol_json_extend(text, 1) = ':';
        }
        sol_variant_write_json(text, zone, sol_variant_entry(&entries, i));
    }
    *sol_json_extend(text, 1) = entries.id_size ? '}' : ']';
}

static SolValue json_text(SolCall *call, SolVariant variant) {
    SolText text = {.arena = call->arena};
    sol_variant_write_json(&text, sol_zone_session(call->context), variant);
    return sol_text_value(&text);
}

static SolValue refuse(SolCall *call, const SolType *to, SolVariant variant) {
    if (call->is_try)
        return SOL_NULL_VALUE;
    SolValue text = json_text(call, variant);
    sol_raise("INVALID_VARIANT_CAST",
              "The variant value `%.*s` cannot be cast to \"%s\". Use `try_cast` to return NULL instead.",
              SOL_SPAN_ARGS(sol_span(&text)), sol_type_label(call->arena, to));
}

/* A plain cast of so many seconds would give the first or last timestamp. */
static bool overflows_timestamp(const SolVariantScalar *scalar, const SolType *to) {
    int64_t micros;
    return to->id == SOL_TIMESTAMP && scalar->type->id == SOL_BIGINT &&
           __builtin_mul_overflow(scalar->value.i64, SOL_MICROS_PER_SECOND, &micros);
}

static SolValue cast_scalar(SolCall *call, const SolType *to, SolVariant variant) {
    SolVariantScalar scalar = sol_variant_scalar(call->arena, variant);
    if (scalar.type == to)
        return scalar.value;
    if (!sol_can_cast(scalar.type, to) || overflows_timestamp(&scalar, to))
        return refuse(call, to, variant);
    bool was_try = call->is_try;
    call->is_try = true;
    SolValue result = sol_cast_value(call, scalar.type, to, &scalar.value);
    call->is_try = was_try;
    return result.is_null ? refuse(call, to, variant) : result;
}

static SolValue cast_to_struct(SolCall *call, const SolType *to, const SolVariantEntries *object) {
    SolEntries row = sol_null_struct(call->arena, to);
    for (size_t field = 0; field < to->field_count; field++) {
        long index = sol_variant_find(object, sol_span_of(to->fields[field].name));
        if (index < 0)
            continue;
        SolValue member = sol_cast_from_variant(call, to->fields[field].type, sol_variant_entry(object, (size_t)index));
        sol_entries_set(&row, field, 0, &member);
    }
    return sol_entries_value(&row);
}

static SolValue cast_to_collection(SolCall *call, const SolType *to, const SolVariantEntries *entries) {
    SolEntries result = sol_entries_new(call->arena, to, entries->count);
    bool is_map = to->id == SOL_MAP;
    for (; result.count < entries->count; result.count++) {
        if (is_map) {
            SolValue key = sol_span_value(sol_variant_key(entries, result.count));
            sol_entries_set(&result, 0, result.count, &key);
        }
        SolValue entry = sol_cast_from_variant(call, to->fields[is_map].type, sol_variant_entry(entries, result.count));
        sol_entries_set(&result, is_map, result.count, &entry);
    }
    return sol_entries_value(&result);
}

SolValue sol_cast_from_variant(SolCall *call, const SolType *to, SolVariant variant) {
    if (to->is_variant)
        return sol_variant_value(call->arena, variant);
    if (sol_variant_is_null(variant))
        return SOL_NULL_VALUE;
    if (!sol_variant_has_entries(variant))
        return cast_scalar(call, to, variant);
    if (to->id == SOL_STRING)
        return json_text(call, variant);
    if (!sol_type_is_nested(to) || (to->id == SOL_ARRAY) != (sol_variant_shape(variant) == SOL_VARIANT_ARRAY))
        return refuse(call, to, variant);
    sol_check_stack();
    SolVariantEntries entries = sol_variant_entries(variant);
    return to->id == SOL_STRUCT ? cast_to_struct(call, to, &entries) : cast_to_collection(call, to, &entries);
}
