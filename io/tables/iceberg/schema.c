/* Iceberg's schemas and single values. */
#include "io/tables/iceberg/schema.h"

#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/spelling.h"

enum { MICROSECOND_DIGITS = 6 };

static const SolType *parse_primitive(const SolDocument *name) {
    static const struct {
        const char *name;
        SolTypeId id;
    } types[] = {
        {"unknown", SOL_VOID},
        {"boolean", SOL_BOOLEAN},
        {"int", SOL_INT},
        {"long", SOL_BIGINT},
        {"float", SOL_FLOAT},
        {"double", SOL_DOUBLE},
        {"date", SOL_DATE},
        {"time", SOL_TIME},
        {"timestamp", SOL_TIMESTAMP_NTZ},
        {"timestamptz", SOL_TIMESTAMP},
        {"timestamp_ns", SOL_TIMESTAMP_NTZ_NANOS},
        {"timestamptz_ns", SOL_TIMESTAMP_NANOS},
        {"string", SOL_STRING},
        {"uuid", SOL_STRING},
        {"binary", SOL_BINARY},
        {"fixed", SOL_BINARY},
        {"geometry", SOL_BINARY},
        {"geography", SOL_BINARY},
    };
    size_t length = strcspn(name->text, "([");
    for (size_t i = 0; i < SOL_COUNT_OF(types); i++)
        if (strlen(types[i].name) == length && sol_starts_with(name->text, types[i].name))
            return sol_type(types[i].id);
    if (!strcmp(name->text, "variant"))
        return sol_type_variant();
    if (sol_starts_with(name->text, "decimal"))
        return sol_decimal_type_parse(name->text, name->source);
    sol_raise(SOL_UNSUPPORTED, "The Iceberg type '%s' in '%s' is not supported.", name->text, name->source);
}

static SolValue parse_default(SolContext *context, const SolType *type, const SolFieldMapping *children,
                              const SolDocument *json);

static SolValue parse_nested_default(SolContext *context, const SolType *type, const SolFieldMapping *children,
                                     const SolDocument *json) {
    SolDocumentItems entries[2] = {sol_member_items(json, "keys"), sol_member_items(json, "values")};
    if (type->id == SOL_ARRAY)
        entries[0] = (SolDocumentItems){json->items, sol_document_expect(json, SOL_DOCUMENT_ARRAY)->count};
    if (type->id == SOL_MAP && entries[0].count != entries[1].count)
        sol_raise_damaged(json->source, "a default map has not as many values as keys");
    size_t length = type->id == SOL_STRUCT ? 1 : entries[0].count;
    SolVector *fields = sol_nested_new_fields(context->arena, type, length);
    for (size_t field = 0; field < type->field_count; field++) {
        const SolFieldMapping *child = &children[field];
        for (size_t i = 0; i < length; i++) {
            const SolDocument *entry = type->id == SOL_STRUCT
                                           ? sol_member(json, sol_sprintf(context->arena, "%d", child->field_id))
                                           : &entries[field].items[i];
            SolValue value = child->missing_value ? *child->missing_value : SOL_NULL_VALUE;
            if (entry)
                value = parse_default(context, type->fields[field].type, child->children, entry);
            sol_vector_set(&fields[field], i, &value);
        }
    }
    return (SolValue){.nested = {fields, 0, (uint32_t)length}};
}

/* A cast keeps six digits of a second, so the other three are read here. */
static bool parse_nanos(SolContext *context, const SolType *type, const SolDocument *json, SolValue *value) {
    const SolType *micros = sol_type(type->id == SOL_TIMESTAMP_NANOS ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    if (!sol_value_parse(context, context->arena, micros, json->text, json->count, value))
        return false;
    const char *point = strchr(json->text, '.');
    size_t digits = point ? strspn(point + 1, "0123456789") : 0;
    SolInt128 nanos = value->i64;
    for (size_t i = MICROSECOND_DIGITS; i < MICROSECOND_DIGITS + 3; i++)
        nanos = nanos * 10 + (i < digits ? point[1 + i] - '0' : 0);
    value->i64 = (int64_t)nanos;
    return value->i64 == nanos;
}

static bool parse_default_text(SolContext *context, const SolType *type, const SolDocument *json, SolValue *value) {
    if (type->id == SOL_TIMESTAMP_NANOS || type->id == SOL_TIMESTAMP_NTZ_NANOS)
        return parse_nanos(context, type, json, value);
    if (type->id != SOL_BINARY)
        return sol_value_parse(context, context->arena, type, json->text, json->count, value);
    char *bytes = sol_arena_alloc(context->arena, json->count / 2);
    for (size_t i = 0; i < json->count; i += 2) {
        int byte = sol_hex_byte(json->text + i);
        if (byte < 0)
            return false;
        bytes[i / 2] = (char)byte;
    }
    value->string = sol_string(bytes, json->count / 2);
    return true;
}

static SolValue parse_default(SolContext *context, const SolType *type, const SolFieldMapping *children,
                              const SolDocument *json) {
    if (json->kind == SOL_DOCUMENT_NULL)
        return SOL_NULL_VALUE;
    if (type->is_variant)
        sol_raise_damaged(json->source, "a variant has a default");
    if (sol_type_is_nested(type))
        return parse_nested_default(context, type, children, json);
    if (json->kind != SOL_DOCUMENT_TEXT)
        return sol_iceberg_value_from_avro(context->arena, type, false, json);
    SolValue value = {0};
    if (!parse_default_text(context, type, json, &value))
        sol_raise_damaged(json->source, "the default '%s' is not of type %s", json->text,
                          sol_type_name(context->arena, type));
    return value;
}

static const SolType *parse_type(SolContext *context, const SolDocument *type, SolDocumentItems names,
                                 const SolFieldMapping **children);

static const SolType *parse_field(SolContext *context, const SolDocument *owner, const char *id_member,
                                  const char *type_member, SolDocumentItems names, SolFieldMapping *mapping) {
    mapping->field_id = (int32_t)sol_member_integer(owner, id_member);
    const SolDocument *named = sol_document_find(names, "field-id", mapping->field_id);
    SolDocumentItems aliases = sol_member_items(named, "names");
    /* A rename adds a name, and an imported file has the one of its time. */
    SOL_EACH (alias, aliases) {
        const char *name = sol_document_expect(alias, SOL_DOCUMENT_TEXT)->text;
        if (mapping->stored_name)
            SOL_PUSH(context->arena, &mapping->later_names, name);
        else
            mapping->stored_name = name;
    }
    return parse_type(context, sol_member_required(owner, type_member), sol_member_items(named, "fields"),
                      &mapping->children);
}

static const SolType *parse_struct(SolContext *context, const SolDocument *type, SolDocumentItems names,
                                   const SolFieldMapping **children) {
    SolDocumentItems items = sol_member_items(type, "fields");
    SolFieldMapping *mappings = SOL_NEW_ARRAY(context->arena, SolFieldMapping, items.count);
    SolField *fields = SOL_NEW_ARRAY(context->arena, SolField, items.count);
    for (size_t i = 0; i < items.count; i++) {
        fields[i].name = sol_member_text(&items.items[i], "name");
        fields[i].type = parse_field(context, &items.items[i], "id", "type", names, &mappings[i]);
        const SolDocument *initial = sol_member(&items.items[i], "initial-default");
        if (initial) {
            SolValue value = parse_default(context, fields[i].type, mappings[i].children, initial);
            mappings[i].missing_value = sol_arena_copy(context->arena, &value, sizeof value);
        }
    }
    *children = mappings;
    return sol_type_struct(context->arena, fields, items.count);
}

static const SolType *parse_type(SolContext *context, const SolDocument *type, SolDocumentItems names,
                                 const SolFieldMapping **children) {
    sol_check_stack();
    if (type->kind == SOL_DOCUMENT_TEXT)
        return parse_primitive(type);
    const char *kind = sol_member_text(type, "type");
    if (!strcmp(kind, "struct"))
        return parse_struct(context, type, names, children);
    SolFieldMapping *mappings = SOL_NEW_ARRAY(context->arena, SolFieldMapping, 2);
    *children = mappings;
    if (!strcmp(kind, "list"))
        return sol_type_array(context->arena, parse_field(context, type, "element-id", "element", names, mappings));
    const SolType *key = parse_field(context, type, "key-id", "key", names, &mappings[0]);
    return sol_type_map(context->arena, key, parse_field(context, type, "value-id", "value", names, &mappings[1]));
}

SolIcebergSchema sol_iceberg_schema_parse(SolContext *context, const SolDocument *schema,
                                          const SolDocument *name_mapping) {
    SolIcebergSchema parsed = {.document = schema};
    SolDocumentItems names = {0};
    if (name_mapping)
        names = (SolDocumentItems){name_mapping->items, name_mapping->count};
    parsed.type = parse_struct(context, schema, names, &parsed.mappings);
    return parsed;
}

long sol_iceberg_find_field(const SolIcebergSchema *schema, int64_t id) {
    for (size_t i = 0; i < schema->type->field_count; i++)
        if (schema->mappings[i].field_id == id)
            return (long)i;
    return -1;
}

bool sol_iceberg_is_uuid(const SolIcebergSchema *schema, size_t field) {
    return schema->type->fields[field].type->id == SOL_STRING &&
           !strcmp(sol_member_text(&sol_member_items(schema->document, "fields").items[field], "type"), "uuid");
}

static bool from_integer(const SolType *type, SolInt128 number, SolValue *value) {
    if (type->id == SOL_TIME)
        number *= 1000;
    *value = sol_value_from_integer(type, number);
    return sol_value_to_integer(type, value) == number;
}

static bool from_decimal_bytes(const SolType *type, const SolDocument *bytes, SolValue *value) {
    if (!bytes->count || bytes->count > sizeof(SolInt128))
        return false;
    SolUint128 bits = (int8_t)bytes->text[0] < 0 ? ~(SolUint128)0 : 0;
    for (size_t i = 0; i < bytes->count; i++)
        bits = bits << 8 | (uint8_t)bytes->text[i];
    return from_integer(type, (SolInt128)bits, value);
}

bool sol_iceberg_value_from_bytes(SolArena *arena, const SolType *type, const SolDocument *bytes, SolValue *value) {
    *value = (SolValue){0};
    if (type->layout == SOL_LAYOUT_STRING) {
        value->string = sol_string_copy(arena, bytes->text, bytes->count);
        return true;
    }
    if (type->id == SOL_DECIMAL)
        return from_decimal_bytes(type, bytes, value);
    if (sol_type_is_nested(type) || type->id == SOL_VOID || (bytes->count != type->width && bytes->count != 4))
        return false;
    memcpy(value, bytes->text, bytes->count);
    bool was_promoted = bytes->count < type->width;
    if (type->id == SOL_DOUBLE && was_promoted)
        value->f64 = value->f32;
    if (sol_type_is_floating(type))
        return true;
    SolInt128 number = was_promoted ? value->i32 : sol_value_to_integer(type, value);
    if (was_promoted && type->id != SOL_BIGINT)
        number *= type->id == SOL_TIMESTAMP_NTZ_NANOS ? SOL_MICROS_PER_DAY * 1000 : SOL_MICROS_PER_DAY;
    return from_integer(type, number, value);
}

SolValue sol_iceberg_value_from_avro(SolArena *arena, const SolType *type, bool is_uuid, const SolDocument *stored) {
    SolValue value = SOL_NULL_VALUE;
    bool is_number = stored->kind == SOL_DOCUMENT_INTEGER || stored->kind == SOL_DOCUMENT_REAL;
    if (stored->kind == SOL_DOCUMENT_NULL)
        return value;
    if (sol_type_is_floating(type) && is_number) {
        double real = stored->kind == SOL_DOCUMENT_REAL ? stored->real : (double)stored->integer;
        return type->id == SOL_FLOAT ? (SolValue){.f32 = (float)real} : (SolValue){.f64 = real};
    }
    if (stored->kind == SOL_DOCUMENT_TEXT && is_uuid && stored->count == SOL_UUID_SIZE) {
        const char *text = sol_uuid_text(arena, stored->text);
        return (SolValue){.string = sol_string(text, strlen(text))};
    }
    if ((stored->kind == SOL_DOCUMENT_TEXT && sol_iceberg_value_from_bytes(arena, type, stored, &value)) ||
        (stored->kind == SOL_DOCUMENT_INTEGER && sol_type_is_int64_backed(type) &&
         from_integer(type, stored->integer, &value)))
        return value;
    sol_raise_damaged(stored->source, "a partition value or default is not of type %s", sol_type_name(arena, type));
}
