/* Values as bytes: a flag that is 0 for NULL, then the slot, or a length and what the slot points to. */
#include "kernels/aggregate/value_bytes.h"

size_t sol_value_bytes_size(const SolType *type, const SolValue *value) {
    if (value->is_null)
        return 1;
    if (!sol_type_is_indirect(type))
        return 1 + (size_t)type->width;
    size_t size = 1 + sizeof(uint32_t);
    if (type->layout == SOL_LAYOUT_STRING)
        return size + value->string.length;
    for (size_t field = 0; field < type->field_count; field++) {
        for (size_t i = 0; i < value->nested.length; i++) {
            SolValue item = sol_nested_get(&value->nested, field, i);
            size += sol_value_bytes_size(type->fields[field].type, &item);
        }
    }
    return size;
}

static char *put(char *bytes, const void *source, size_t size) { return (char *)memcpy(bytes, source, size) + size; }

char *sol_value_bytes_write(char *bytes, const SolType *type, const SolValue *value, bool canonical) {
    *bytes++ = (char)!value->is_null;
    if (value->is_null)
        return bytes;
    if (!sol_type_is_indirect(type)) {
        SolValue slot = *value;
        if (canonical && type->id == SOL_DOUBLE)
            slot.f64 = sol_double_canonical(slot.f64);
        else if (canonical && type->id == SOL_FLOAT)
            slot.f32 = (float)sol_double_canonical(slot.f32);
        return put(bytes, &slot, type->width);
    }
    if (type->layout == SOL_LAYOUT_STRING) {
        bytes = put(bytes, &value->string.length, sizeof(uint32_t));
        return put(bytes, sol_string_data(&value->string), value->string.length);
    }
    bytes = put(bytes, &value->nested.length, sizeof(uint32_t));
    for (size_t field = 0; field < type->field_count; field++) {
        for (size_t i = 0; i < value->nested.length; i++) {
            SolValue item = sol_nested_get(&value->nested, field, i);
            bytes = sol_value_bytes_write(bytes, type->fields[field].type, &item, canonical);
        }
    }
    return bytes;
}

SolValue sol_value_bytes_read(SolArena *arena, const SolType *type, const char **bytes) {
    SolValue value = {.is_null = !*(*bytes)++};
    if (value.is_null)
        return value;
    if (!sol_type_is_indirect(type)) {
        memcpy(&value, *bytes, type->width);
        *bytes += type->width;
        return value;
    }
    uint32_t length = sol_load32(*bytes);
    *bytes += sizeof length;
    if (type->layout == SOL_LAYOUT_STRING) {
        value.string = sol_string(*bytes, length);
        *bytes += length;
        return value;
    }
    SolVector *fields = sol_nested_new_fields(arena, type, length);
    for (size_t field = 0; field < type->field_count; field++) {
        for (size_t i = 0; i < length; i++) {
            SolValue item = sol_value_bytes_read(arena, type->fields[field].type, bytes);
            sol_vector_set(&fields[field], i, &item);
        }
    }
    value.nested = (SolNested){.fields = fields, .length = length};
    return value;
}

const char *sol_value_bytes_skip(const SolType *type, const char *bytes) {
    if (!*bytes++)
        return bytes;
    if (!sol_type_is_indirect(type))
        return bytes + type->width;
    uint32_t length = sol_load32(bytes);
    bytes += sizeof length;
    if (type->layout == SOL_LAYOUT_STRING)
        return bytes + length;
    for (size_t field = 0; field < type->field_count; field++)
        for (size_t i = 0; i < length; i++)
            bytes = sol_value_bytes_skip(type->fields[field].type, bytes);
    return bytes;
}

void sol_buffer_append_value(SolArena *arena, void *state, const SolType *type, const SolValue *value, bool canonical) {
    char *bytes = sol_buffer_extend(arena, state, sol_value_bytes_size(type, value));
    sol_value_bytes_write(bytes, type, value, canonical);
}
