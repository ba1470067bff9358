/* Table metadata as a tree in an arena. */
#include "io/tables/document.h"

#include "io/tables/filesystem.h"

#include <jansson.h>

SolDocument sol_document_text(SolArena *arena, const char *source, const char *bytes, size_t size) {
    char *text = sol_arena_alloc(arena, size + 1);
    memcpy(text, bytes, size);
    text[size] = '\0';
    return (SolDocument){.kind = SOL_DOCUMENT_TEXT, .source = source, .text = text, .count = size};
}

static SolDocument new_container(SolArena *arena, const char *source, SolDocumentKind kind, size_t count) {
    sol_check_stack();
    return (SolDocument){kind, source, .items = SOL_NEW_ARRAY(arena, SolDocument, count), .count = count};
}

static SolDocument from_json(SolArena *arena, const char *source, json_t *json) {
    if (json_is_string(json))
        return sol_document_text(arena, source, json_string_value(json), json_string_length(json));
    if (json_is_integer(json) || json_is_boolean(json))
        return (SolDocument){SOL_DOCUMENT_INTEGER, source,
                             .integer = json_is_true(json) ? 1 : json_integer_value(json)};
    if (json_is_real(json))
        return (SolDocument){SOL_DOCUMENT_REAL, source, .real = json_real_value(json)};
    if (json_is_array(json)) {
        SolDocument array = new_container(arena, source, SOL_DOCUMENT_ARRAY, json_array_size(json));
        for (size_t i = 0; i < array.count; i++)
            array.items[i] = from_json(arena, source, json_array_get(json, i));
        return array;
    }
    if (!json_is_object(json))
        return (SolDocument){.source = source};
    SolDocument object = new_container(arena, source, SOL_DOCUMENT_OBJECT, json_object_size(json));
    SolDocument *member = object.items;
    for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry), member++) {
        *member = from_json(arena, source, json_object_iter_value(entry));
        member->name = sol_strdup(arena, json_object_iter_key(entry));
    }
    return object;
}

static void release_json(void *json) { json_decref(json); }

static const SolDocument *parse(SolArena *arena, const char *source, const char *bytes, size_t size,
                                json_error_t *error) {
    SolDocument *document = SOL_NEW(arena, SolDocument);
    SolMemory *scope = sol_memory_create(sol_arena_memory(arena));
    json_t *json = json_loadb(bytes, size, JSON_ALLOW_NUL, error);
    if (json) {
        sol_memory_defer(scope, release_json, json);
        *document = from_json(arena, source, json);
    }
    sol_memory_destroy(scope);
    return json ? document : NULL;
}

const SolDocument *sol_json_try_parse(SolArena *arena, const char *source, const char *bytes, size_t size) {
    return parse(arena, source, bytes, size, NULL);
}

const SolDocument *sol_json_parse(SolArena *arena, const char *source, const char *bytes, size_t size) {
    json_error_t error;
    const SolDocument *document = parse(arena, source, bytes, size, &error);
    if (!document)
        sol_raise_damaged(source, "it holds bad JSON (%s)", error.text);
    return document;
}

void sol_json_put_bytes(SolText *json, const char *bytes, size_t size) {
    sol_text_putc(json, '"');
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            sol_text_putc(json, '\\');
        if ((uint8_t)bytes[i] < ' ')
            sol_text_printf(json, "\\u%04x", bytes[i]);
        else
            sol_text_putc(json, bytes[i]);
    }
    sol_text_putc(json, '"');
}

void sol_json_put_text(SolText *json, const char *text) { sol_json_put_bytes(json, text, strlen(text)); }

static SolDocument from_nested(SolArena *arena, const char *source, const SolType *type, const SolNested *nested) {
    bool is_struct = type->id == SOL_STRUCT;
    SolDocumentKind kind = type->id == SOL_ARRAY ? SOL_DOCUMENT_ARRAY : SOL_DOCUMENT_OBJECT;
    SolDocument document = new_container(arena, source, kind, is_struct ? type->field_count : nested->length);
    for (size_t i = 0; i < document.count; i++) {
        size_t field = is_struct ? i : type->field_count - 1;
        SolValue item = sol_nested_get(nested, field, is_struct ? 0 : i);
        document.items[i] = sol_document_from_value(arena, source, type->fields[field].type, &item);
        if (is_struct) {
            document.items[i].name = type->fields[i].name;
        } else if (type->id == SOL_MAP) {
            SolValue key = sol_nested_get(nested, 0, i);
            SolDocument name = sol_document_from_value(arena, source, type->fields[0].type, &key);
            document.items[i].name = sol_document_expect(&name, SOL_DOCUMENT_TEXT)->text;
        }
    }
    return document;
}

SolDocument sol_document_from_value(SolArena *arena, const char *source, const SolType *type, const SolValue *value) {
    if (value->is_null)
        return (SolDocument){.source = source};
    if (sol_type_is_nested(type))
        return from_nested(arena, source, type, &value->nested);
    if (type->layout == SOL_LAYOUT_STRING)
        return sol_document_text(arena, source, sol_string_data(&value->string), value->string.length);
    if (sol_type_is_integer(type) || type->id == SOL_BOOLEAN)
        return (SolDocument){SOL_DOCUMENT_INTEGER, source, .integer = (int64_t)sol_value_to_integer(type, value)};
    return (SolDocument){.source = source};
}

static SolNested to_nested(SolArena *arena, const SolType *type, const SolDocument *document) {
    sol_document_expect(document, type->id == SOL_ARRAY ? SOL_DOCUMENT_ARRAY : SOL_DOCUMENT_OBJECT);
    size_t length = type->id == SOL_STRUCT ? 1 : document->count;
    SolVector *fields = sol_nested_new_fields(arena, type, length);
    for (size_t field = 0; field < type->field_count; field++) {
        for (size_t i = 0; i < length; i++) {
            const SolDocument *item =
                type->id == SOL_STRUCT ? sol_member(document, type->fields[field].name) : &document->items[i];
            SolValue value = type->id == SOL_MAP && field == 0
                                 ? (SolValue){.string = sol_string(item->name, strlen(item->name))}
                                 : sol_document_to_value(arena, type->fields[field].type, item);
            sol_vector_set(&fields[field], i, &value);
        }
    }
    return (SolNested){fields, 0, (uint32_t)length};
}

SolValue sol_document_to_value(SolArena *arena, const SolType *type, const SolDocument *document) {
    if (!document || document->kind == SOL_DOCUMENT_NULL)
        return SOL_NULL_VALUE;
    if (sol_type_is_nested(type))
        return (SolValue){.nested = to_nested(arena, type, document)};
    if (type->layout == SOL_LAYOUT_STRING)
        return (SolValue){.string =
                              sol_string(sol_document_expect(document, SOL_DOCUMENT_TEXT)->text, document->count)};
    return sol_value_from_integer(type, sol_document_expect(document, SOL_DOCUMENT_INTEGER)->integer);
}

const SolDocument *sol_member(const SolDocument *object, const char *name) {
    if (!object || object->kind != SOL_DOCUMENT_OBJECT)
        return NULL;
    for (const SolDocument *member = object->items; member < object->items + object->count; member++)
        if (*member->name == *name && !strcmp(member->name, name))
            return member->kind == SOL_DOCUMENT_NULL ? NULL : member;
    return NULL;
}

const SolDocument *sol_document_expect(const SolDocument *document, SolDocumentKind kind) {
    static const char *const names[] = {"null", "an integer", "a real number", "a string", "an array", "an object"};
    if (document->kind != kind)
        sol_raise_damaged(document->source, "'%s' is %s, and should be %s", document->name ? document->name : "an item",
                          names[document->kind], names[kind]);
    return document;
}

SolDocumentItems sol_member_items(const SolDocument *object, const char *name) {
    const SolDocument *member = sol_member(object, name);
    if (!member)
        return (SolDocumentItems){0};
    if (member->kind != SOL_DOCUMENT_OBJECT)
        sol_document_expect(member, SOL_DOCUMENT_ARRAY);
    return (SolDocumentItems){member->items, member->count};
}

const SolDocument *sol_member_required(const SolDocument *object, const char *name) {
    const SolDocument *member = sol_member(object, name);
    if (!member)
        sol_raise_damaged(object->source, "'%s' is missing", name);
    return member;
}

const char *sol_member_text(const SolDocument *object, const char *name) {
    return sol_document_expect(sol_member_required(object, name), SOL_DOCUMENT_TEXT)->text;
}

const char *sol_member_text_or(const SolDocument *object, const char *name, const char *fallback) {
    const SolDocument *member = sol_member(object, name);
    return member ? sol_document_expect(member, SOL_DOCUMENT_TEXT)->text : fallback;
}

int64_t sol_member_integer(const SolDocument *object, const char *name) {
    return sol_document_expect(sol_member_required(object, name), SOL_DOCUMENT_INTEGER)->integer;
}

int64_t sol_member_integer_or(const SolDocument *object, const char *name, int64_t fallback) {
    const SolDocument *member = sol_member(object, name);
    return member ? sol_document_expect(member, SOL_DOCUMENT_INTEGER)->integer : fallback;
}

const SolDocument *sol_document_find(SolDocumentItems items, const char *name, int64_t wanted) {
    SOL_EACH (item, items) {
        if (sol_member(item, name) && sol_member_integer(item, name) == wanted)
            return item;
    }
    return NULL;
}
