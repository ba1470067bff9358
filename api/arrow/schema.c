/* Between SQL types and Arrow schemas. */
#include "api/arrow/schema.h"

#include "api/arrow/owner.h"

#include <stdlib.h>

/* Field metadata for what a format cannot say: an interval's units, or a time's precision. */
static const char type_key[] = "soliton.type";

enum { MILLIS_PER_DAY = 86400000, MAX_TIME_PRECISION = 9 };

/* A type is exported in the first format listed for it. A format that ends in a colon takes a parameter. */
static const struct {
    const char *format;
    SolArrowKind kind;
    SolTypeId type;
    uint8_t width;
    bool is_unsigned;
    int64_t scaling;
} formats[] = {
    {"n", SOL_ARROW_NULL, SOL_VOID, 0, false, 0},
    {"b", SOL_ARROW_BITS, SOL_BOOLEAN, 1, false, 0},
    {"c", SOL_ARROW_INTEGER, SOL_TINYINT, 1, false, 0},
    {"s", SOL_ARROW_INTEGER, SOL_SMALLINT, 2, false, 0},
    {"i", SOL_ARROW_INTEGER, SOL_INT, 4, false, 0},
    {"l", SOL_ARROW_INTEGER, SOL_BIGINT, 8, false, 0},
    {"d:", SOL_ARROW_INTEGER, SOL_DECIMAL, 16, false, 0},
    {"C", SOL_ARROW_INTEGER, SOL_SMALLINT, 1, true, 0},
    {"S", SOL_ARROW_INTEGER, SOL_INT, 2, true, 0},
    {"I", SOL_ARROW_INTEGER, SOL_BIGINT, 4, true, 0},
    {"L", SOL_ARROW_INTEGER, SOL_DECIMAL, 8, true, 0},
    {"f", SOL_ARROW_FLOAT, SOL_FLOAT, 4, false, 0},
    {"g", SOL_ARROW_FLOAT, SOL_DOUBLE, 8, false, 0},
    {"e", SOL_ARROW_FLOAT, SOL_FLOAT, 2, false, 0},
    {"u", SOL_ARROW_BYTES, SOL_STRING, 4, false, 0},
    {"U", SOL_ARROW_BYTES, SOL_STRING, 8, false, 0},
    {"vu", SOL_ARROW_BYTES_VIEW, SOL_STRING, 16, false, 0},
    {"z", SOL_ARROW_BYTES, SOL_BINARY, 4, false, 0},
    {"Z", SOL_ARROW_BYTES, SOL_BINARY, 8, false, 0},
    {"vz", SOL_ARROW_BYTES_VIEW, SOL_BINARY, 16, false, 0},
    {"w:", SOL_ARROW_FIXED_BYTES, SOL_BINARY, 0, false, 0},
    {"tdD", SOL_ARROW_INTEGER, SOL_DATE, 4, false, 0},
    {"tdm", SOL_ARROW_INTEGER, SOL_DATE, 8, false, -MILLIS_PER_DAY},
    {"tsu:", SOL_ARROW_INTEGER, SOL_TIMESTAMP_NTZ, 8, false, 0},
    {"tsm:", SOL_ARROW_INTEGER, SOL_TIMESTAMP_NTZ, 8, false, 1000},
    {"tss:", SOL_ARROW_INTEGER, SOL_TIMESTAMP_NTZ, 8, false, 1000000},
    {"tsn:", SOL_ARROW_INTEGER, SOL_TIMESTAMP_NTZ_NANOS, 8, false, 0},
    {"ttn", SOL_ARROW_INTEGER, SOL_TIME, 8, false, 0},
    {"ttu", SOL_ARROW_INTEGER, SOL_TIME, 8, false, 1000},
    {"ttm", SOL_ARROW_INTEGER, SOL_TIME, 4, false, 1000000},
    {"tts", SOL_ARROW_INTEGER, SOL_TIME, 4, false, 1000000000},
    {"tDu", SOL_ARROW_INTEGER, SOL_INTERVAL_MICROS, 8, false, 0},
    {"tDn", SOL_ARROW_INTEGER, SOL_INTERVAL_MICROS, 8, false, -1000},
    {"tDm", SOL_ARROW_INTEGER, SOL_INTERVAL_MICROS, 8, false, 1000},
    {"tDs", SOL_ARROW_INTEGER, SOL_INTERVAL_MICROS, 8, false, 1000000},
    {"tiM", SOL_ARROW_INTEGER, SOL_INTERVAL_MONTHS, 4, false, 0},
    {"tin", SOL_ARROW_MONTHS_DAYS_NANOS, SOL_INTERVAL_CALENDAR, 16, false, 0},
    {"tiD", SOL_ARROW_DAYS_MILLIS, SOL_INTERVAL_CALENDAR, 8, false, 0},
    {"+l", SOL_ARROW_LIST, SOL_ARRAY, 4, false, 0},
    {"+L", SOL_ARROW_LIST, SOL_ARRAY, 8, false, 0},
    {"+vl", SOL_ARROW_LIST_VIEW, SOL_ARRAY, 4, false, 0},
    {"+vL", SOL_ARROW_LIST_VIEW, SOL_ARRAY, 8, false, 0},
    {"+w:", SOL_ARROW_FIXED_LIST, SOL_ARRAY, 0, false, 0},
    {"+m", SOL_ARROW_MAP, SOL_MAP, 4, false, 0},
    {"+s", SOL_ARROW_STRUCT, SOL_STRUCT, 0, false, 0},
    {"+r", SOL_ARROW_RUNS, SOL_VOID, 0, false, 0},
};

static const SolArrowLayout unreadable = {.kind = SOL_ARROW_UNREADABLE};

/* "precision,scale[,bits]" */
static SolArrowLayout with_decimal(SolArrowLayout layout, const char *parameters) {
    char *rest;
    long precision = strtol(parameters, &rest, 10);
    long scale = *rest == ',' ? strtol(rest + 1, &rest, 10) : -1;
    long bits = *rest == ',' ? strtol(rest + 1, &rest, 10) : 128;
    if (precision < 1 || precision > SOL_MAX_PRECISION || scale < 0 || scale > precision ||
        (bits != 32 && bits != 64 && bits != 128 && bits != 256))
        return unreadable;
    layout.type = sol_type_decimal((int)precision, (int)scale);
    layout.width = (size_t)bits / 8;
    return layout;
}

/* Settles what the table of formats leaves open. The types of nested layouts wait for their children. */
static SolArrowLayout with_parameters(SolArrowLayout layout, SolTypeId id, const char *parameters) {
    if (id == SOL_DECIMAL)
        return with_decimal(layout, layout.is_unsigned ? "20,0,64" : parameters);
    if (layout.kind == SOL_ARROW_FIXED_BYTES || layout.kind == SOL_ARROW_FIXED_LIST) {
        long size = strtol(parameters, NULL, 10);
        if (size < 0 || size > INT32_MAX)
            return unreadable;
        layout.width = (size_t)size;
    }
    if (id == SOL_TIME)
        layout.type = sol_type_time(!layout.scaling             ? 9
                                    : layout.scaling == 1000    ? 6
                                    : layout.scaling == 1000000 ? 3
                                                                : 0);
    else if (id == SOL_TIMESTAMP_NTZ && *parameters)
        layout.type = sol_type(SOL_TIMESTAMP);
    else if (id == SOL_TIMESTAMP_NTZ_NANOS && *parameters)
        layout.type = sol_type(SOL_TIMESTAMP_NANOS);
    else if (id < SOL_ARRAY)
        layout.type = sol_type(id);
    return layout;
}

static SolArrowLayout parse_format(const char *format) {
    for (size_t i = 0; i < SOL_COUNT_OF(formats); i++) {
        if (format[0] != formats[i].format[0])
            continue;
        size_t length = strlen(formats[i].format);
        if (strncmp(format, formats[i].format, length) || (format[length] && format[length - 1] != ':'))
            continue;
        SolArrowLayout layout = {.kind = formats[i].kind,
                                 .format = format,
                                 .width = formats[i].width,
                                 .is_unsigned = formats[i].is_unsigned,
                                 .scaling = formats[i].scaling};
        return with_parameters(layout, formats[i].type, format + length);
    }
    return unreadable;
}

/* ---- Import ---- */

static const char *find_metadata(SolArena *arena, const char *metadata, const char *key) {
    const char *at = metadata + sizeof(uint32_t);
    for (uint32_t left = sol_load32(metadata); left > 0; left--) {
        uint32_t key_length = sol_load32(at);
        const char *value = at + sizeof(uint32_t) + key_length;
        if (key_length == strlen(key) && !memcmp(at + sizeof(uint32_t), key, key_length))
            return sol_strndup(arena, value + sizeof(uint32_t), sol_load32(value));
        at = value + sizeof(uint32_t) + sol_load32(value);
    }
    return NULL;
}

/* The type of the same kind as `type` that is spelled `name`. */
static const SolType *refine_type(SolArena *arena, const SolType *type, const char *name) {
    const SolType *variant = sol_type_variant();
    if (!strcmp(name, "variant") && sol_type_equal(type, sol_type_struct(arena, variant->fields, variant->field_count)))
        return variant;
    for (int precision = 0; type->id == SOL_TIME && precision <= MAX_TIME_PRECISION; precision++)
        if (!strcmp(name, sol_type_name(arena, sol_type_time(precision))))
            return sol_type_time(precision);
    if (type->id != SOL_INTERVAL_MONTHS && type->id != SOL_INTERVAL_MICROS)
        return type;
    for (SolIntervalUnit first = type->first_unit; first <= type->last_unit; first++)
        for (SolIntervalUnit last = first; last <= type->last_unit; last++)
            if (!strcmp(name, sol_type_name(arena, sol_type_interval(first, last))))
                return sol_type_interval(first, last);
    return type;
}

static void expect(bool condition, const SolArrowLayout *layout) {
    if (!condition)
        sol_raise(SOL_INVALID_ARROW, "The Arrow schema of `%s` (format '%s') is malformed.", layout->name,
                  layout->format);
}

static bool is_plain_integer(const SolArrowLayout *layout) {
    return strchr("csilCSIL", layout->format[0]) && layout->kind == SOL_ARROW_INTEGER;
}

static const SolType *type_from_children(SolArena *arena, const SolArrowLayout *layout) {
    const SolArrowLayout *children = layout->children;
    switch (layout->kind) {
    case SOL_ARROW_STRUCT: {
        SolFieldList fields = {0};
        for (size_t i = 0; i < layout->child_count; i++)
            SOL_PUSH(arena, &fields, (SolField){children[i].name, children[i].type});
        return sol_type_struct(arena, fields.items, fields.count);
    }
    case SOL_ARROW_MAP:
        expect(layout->child_count == 1 && children->kind == SOL_ARROW_STRUCT && children->child_count == 2, layout);
        return sol_type_map(arena, children->children[0].type, children->children[1].type);
    case SOL_ARROW_RUNS:
        expect(layout->child_count == 2 && is_plain_integer(children), layout);
        return children[1].type;
    default: expect(layout->child_count == 1, layout); return sol_type_array(arena, children->type);
    }
}

SolArrowLayout sol_arrow_layout(SolArena *arena, const struct ArrowSchema *schema) {
    sol_check_stack();
    if (!schema || !schema->format || schema->n_children < 0 || (schema->n_children && !schema->children))
        sol_raise(SOL_INVALID_ARROW, "An Arrow schema is missing or malformed.");
    SolArrowLayout layout = parse_format(schema->format);
    layout.format = sol_strdup(arena, schema->format);
    layout.name = sol_strdup(arena, schema->name ? schema->name : "");
    if (layout.kind == SOL_ARROW_UNREADABLE) {
        layout.type = sol_type(SOL_BINARY);
    } else if (schema->dictionary) {
        expect(is_plain_integer(&layout), &layout);
        layout.kind = SOL_ARROW_DICTIONARY;
        layout.child_count = 1;
        layout.children = SOL_NEW(arena, SolArrowLayout);
        layout.children[0] = sol_arrow_layout(arena, schema->dictionary);
        layout.type = layout.children->type;
    } else if (layout.format[0] == '+') {
        layout.child_count = (size_t)schema->n_children;
        layout.children = SOL_NEW_ARRAY(arena, SolArrowLayout, layout.child_count);
        for (size_t i = 0; i < layout.child_count; i++)
            layout.children[i] = sol_arrow_layout(arena, schema->children[i]);
        layout.type = type_from_children(arena, &layout);
    }
    if (schema->metadata && !schema->dictionary) {
        const char *name = find_metadata(arena, schema->metadata, type_key);
        layout.type = name ? refine_type(arena, layout.type, name) : layout.type;
    }
    return layout;
}

SolArrowLayout sol_arrow_batch_layout(SolArena *arena, const struct ArrowSchema *schema) {
    SolArrowLayout layout = sol_arrow_layout(arena, schema);
    if (layout.kind != SOL_ARROW_STRUCT)
        sol_raise(SOL_INVALID_ARROW, "Expected Arrow record batches, not arrays of the format '%s'.", layout.format);
    return layout;
}

/* ---- Export ---- */

static const char *export_format(SolArena *arena, const SolType *type) {
    switch (type->id) {
    case SOL_DECIMAL: return sol_sprintf(arena, "d:%d,%d", type->precision, type->scale);
    case SOL_TIMESTAMP: return "tsu:UTC";
    case SOL_TIMESTAMP_NANOS: return "tsn:UTC";
    case SOL_TIME: return type->precision > 6 ? "ttn" : type->precision > 3 ? "ttu" : type->precision ? "ttm" : "tts";
    default:
        for (size_t i = 0; i < SOL_COUNT_OF(formats); i++)
            if (formats[i].type == type->id)
                return formats[i].format;
        SOL_UNREACHABLE();
    }
}

SolArrowLayout sol_arrow_export_layout(SolArena *arena, const SolType *type) {
    return parse_format(export_format(arena, type));
}

static void append_sized(SolText *text, const char *string) {
    uint32_t length = (uint32_t)strlen(string);
    sol_text_append(text, &length, sizeof length);
    sol_text_puts(text, string);
}

static const char *type_metadata(SolArena *arena, const SolType *type) {
    SolText text = {.arena = arena};
    sol_text_append(&text, &(uint32_t){1}, sizeof(uint32_t));
    append_sized(&text, type_key);
    append_sized(&text, sol_type_name(arena, type));
    return text.data;
}

static struct ArrowSchema *new_schema(SolArrowOwner *owner, const char *name, const char *format, size_t child_count) {
    struct ArrowSchema *schema = SOL_NEW(owner->arena, struct ArrowSchema);
    schema->name = sol_strdup(owner->arena, name);
    schema->format = format;
    schema->n_children = (int64_t)child_count;
    schema->children = SOL_NEW_ARRAY(owner->arena, struct ArrowSchema *, child_count);
    sol_arrow_own_schema(owner, schema);
    return schema;
}

static struct ArrowSchema *export_field(SolArrowOwner *owner, const char *name, const SolType *type) {
    sol_check_stack();
    SolArrowLayout layout = sol_arrow_export_layout(owner->arena, type);
    struct ArrowSchema *schema = new_schema(owner, name, layout.format, type->id == SOL_MAP ? 1 : type->field_count);
    schema->flags = ARROW_FLAG_NULLABLE;
    if (type->id == SOL_ARRAY) {
        schema->children[0] = export_field(owner, "element", type->fields[0].type);
    } else if (type->id == SOL_MAP) {
        struct ArrowSchema *entries = schema->children[0] = new_schema(owner, "entries", "+s", 2);
        entries->children[0] = export_field(owner, "key", type->fields[0].type);
        entries->children[0]->flags = type->fields[0].type->id == SOL_VOID ? ARROW_FLAG_NULLABLE : 0;
        entries->children[1] = export_field(owner, "value", type->fields[1].type);
    } else if (type->id == SOL_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++)
            schema->children[i] = export_field(owner, type->fields[i].name, type->fields[i].type);
        if (type->is_variant)
            schema->metadata = type_metadata(owner->arena, type);
    } else if (!sol_type_equal(type, layout.type)) {
        schema->metadata = type_metadata(owner->arena, type);
    }
    return schema;
}

static void *build_schema(SolArena *arena, const void *type) {
    return export_field(sol_arrow_owner_create(arena), "", type);
}

void sol_arrow_export_schema(const SolType *type, struct ArrowSchema *schema) {
    *schema = *(struct ArrowSchema *)sol_free_arena_build(build_schema, type);
}
