/* Delta's schemas, which are Spark's JSON form of a struct type. */
#include "io/tables/delta/schema.h"

#include "io/tables/filesystem.h"
#include "io/tables/formats.h"

static const char *const type_names[SOL_TYPE_ID_COUNT] = {
    [SOL_BOOLEAN] = "boolean", [SOL_TINYINT] = "byte",        [SOL_SMALLINT] = "short",
    [SOL_INT] = "integer",     [SOL_BIGINT] = "long",         [SOL_FLOAT] = "float",
    [SOL_DOUBLE] = "double",   [SOL_STRING] = "string",       [SOL_BINARY] = "binary",
    [SOL_DATE] = "date",       [SOL_TIMESTAMP] = "timestamp", [SOL_TIMESTAMP_NTZ] = "timestamp_ntz",
};

static const SolType *parse_primitive(const SolDocument *name) {
    for (SolTypeId id = 0; id < SOL_TYPE_ID_COUNT; id++)
        if (type_names[id] && !strcmp(name->text, type_names[id]))
            return sol_type(id);
    if (sol_starts_with(name->text, "decimal"))
        return sol_decimal_type_parse(name->text, name->source);
    if (sol_starts_with(name->text, "char(") || sol_starts_with(name->text, "varchar("))
        return sol_type(SOL_STRING);
    if (!strcmp(name->text, "variant"))
        return sol_type_variant();
    if (!strcmp(name->text, "void"))
        return sol_type(SOL_VOID);
    sol_raise(SOL_UNSUPPORTED, "The Delta type '%s' in '%s' is not supported.", name->text, name->source);
}

static SolFieldMapping *new_mappings(SolArena *arena, size_t count) {
    SolFieldMapping *mappings = SOL_NEW_ARRAY(arena, SolFieldMapping, count);
    for (size_t i = 0; i < count; i++)
        mappings[i].field_id = SOL_NO_FIELD_ID;
    return mappings;
}

static const SolType *parse_struct(SolArena *arena, const SolDocument *type, const char *mode,
                                   const SolFieldMapping **result) {
    SolDocumentItems items = sol_member_items(type, "fields");
    SolFieldMapping *mappings = new_mappings(arena, items.count);
    SolField *fields = SOL_NEW_ARRAY(arena, SolField, items.count);
    for (size_t i = 0; i < items.count; i++) {
        const SolDocument *item = &items.items[i];
        fields[i].name = sol_member_text(item, "name");
        fields[i].type = sol_delta_schema_parse(arena, sol_member_required(item, "type"), mode, &mappings[i].children);
        if (!strcmp(mode, "name") || !strcmp(mode, "id"))
            mappings[i].stored_name =
                sol_member_text(sol_member_required(item, "metadata"), "delta.columnMapping.physicalName");
        if (!strcmp(mode, "id"))
            mappings[i].field_id = (int32_t)sol_member_integer(sol_member(item, "metadata"), "delta.columnMapping.id");
    }
    *result = mappings;
    return sol_type_struct(arena, fields, items.count);
}

const SolType *sol_delta_schema_parse(SolArena *arena, const SolDocument *schema, const char *column_mapping,
                                      const SolFieldMapping **mappings) {
    sol_check_stack();
    if (schema->kind == SOL_DOCUMENT_TEXT)
        return parse_primitive(schema);
    const char *kind = sol_member_text(schema, "type");
    if (!strcmp(kind, "struct"))
        return parse_struct(arena, schema, column_mapping, mappings);
    if (!strcmp(kind, "udt"))
        return sol_delta_schema_parse(arena, sol_member_required(schema, "sqlType"), column_mapping, mappings);
    bool is_array = !strcmp(kind, "array");
    SolFieldMapping *children = new_mappings(arena, 2);
    *mappings = children;
    const SolDocument *first = sol_member_required(schema, is_array ? "elementType" : "keyType");
    const SolType *first_type = sol_delta_schema_parse(arena, first, column_mapping, &children[0].children);
    if (is_array)
        return sol_type_array(arena, first_type);
    const SolDocument *value = sol_member_required(schema, "valueType");
    return sol_type_map(arena, first_type, sol_delta_schema_parse(arena, value, column_mapping, &children[1].children));
}

static void put_struct(SolText *json, const SolType *type) {
    sol_text_puts(json, "{\"type\":\"struct\",\"fields\":[");
    for (size_t i = 0; i < type->field_count; i++) {
        sol_text_puts(json, i ? ",{\"name\":" : "{\"name\":");
        sol_json_put_text(json, type->fields[i].name);
        sol_text_puts(json, ",\"type\":");
        sol_delta_schema_put(json, type->fields[i].type);
        sol_text_puts(json, ",\"nullable\":true,\"metadata\":{}}");
    }
    sol_text_puts(json, "]}");
}

void sol_delta_schema_put(SolText *json, const SolType *type) {
    if (type->is_variant) {
        sol_text_puts(json, "\"variant\"");
    } else if (type->id == SOL_STRUCT) {
        put_struct(json, type);
    } else if (type->id == SOL_ARRAY) {
        sol_text_puts(json, "{\"type\":\"array\",\"elementType\":");
        sol_delta_schema_put(json, type->fields[0].type);
        sol_text_puts(json, ",\"containsNull\":true}");
    } else if (type->id == SOL_MAP) {
        sol_text_puts(json, "{\"type\":\"map\",\"keyType\":");
        sol_delta_schema_put(json, type->fields[0].type);
        sol_text_puts(json, ",\"valueType\":");
        sol_delta_schema_put(json, type->fields[1].type);
        sol_text_puts(json, ",\"valueContainsNull\":true}");
    } else if (type->id == SOL_DECIMAL) {
        sol_text_printf(json, "\"decimal(%d,%d)\"", type->precision, type->scale);
    } else if (type_names[type->id]) {
        sol_json_put_text(json, type_names[type->id]);
    } else {
        sol_raise("DELTA_UNSUPPORTED_DATA_TYPES", "A Delta table cannot hold the type %s.",
                  sol_type_name(json->arena, type));
    }
}
