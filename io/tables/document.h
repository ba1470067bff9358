/* Table metadata as a tree in an arena. JSON, Avro and rows of Parquet all become this, so a format reads each of
 * its structures once, whatever held it. */
#pragma once

#include "core/vector.h"

typedef enum SolDocumentKind {
    SOL_DOCUMENT_NULL,
    SOL_DOCUMENT_INTEGER, /* booleans too */
    SOL_DOCUMENT_REAL,
    SOL_DOCUMENT_TEXT, /* any bytes, with a NUL after them */
    SOL_DOCUMENT_ARRAY,
    SOL_DOCUMENT_OBJECT,
} SolDocumentKind;

typedef struct SolDocument {
    SolDocumentKind kind;
    const char *source; /* the file's path, for errors */
    const char *name;   /* of a member of an object */
    union {
        int64_t integer;
        double real;
        const char *text;
        struct SolDocument *items;
    };
    size_t count; /* of bytes or items */
} SolDocument;

typedef struct SolDocumentItems {
    const SolDocument *items;
    size_t count;
} SolDocumentItems;

const SolDocument *sol_json_parse(SolArena *arena, const char *source, const char *bytes, size_t size);
/* Returns NULL if the bytes are not JSON. */
const SolDocument *sol_json_try_parse(SolArena *arena, const char *source, const char *bytes, size_t size);
/* Appends the bytes as a JSON string. */
void sol_json_put_bytes(SolText *json, const char *bytes, size_t size);
void sol_json_put_text(SolText *json, const char *text);

/* Takes integers, booleans, strings and what nests them. Other values become NULL. */
SolDocument sol_document_from_value(SolArena *arena, const char *source, const SolType *type, const SolValue *value);
/* The reverse, for the same types. `document` may be NULL, and the value borrows its text. */
SolValue sol_document_to_value(SolArena *arena, const SolType *type, const SolDocument *document);
SolDocument sol_document_text(SolArena *arena, const char *source, const char *bytes, size_t size);

/* NULL if `object` is NULL or no object, or if the member is absent or null. */
const SolDocument *sol_member(const SolDocument *object, const char *name);
/* The items of an array or object; none if the member is absent. */
SolDocumentItems sol_member_items(const SolDocument *object, const char *name);
/* These raise if the member is of another kind, or is absent and has no fallback. */
const SolDocument *sol_member_required(const SolDocument *object, const char *name);
const char *sol_member_text(const SolDocument *object, const char *name);
const char *sol_member_text_or(const SolDocument *object, const char *name, const char *fallback);
int64_t sol_member_integer(const SolDocument *object, const char *name);
int64_t sol_member_integer_or(const SolDocument *object, const char *name, int64_t fallback);
/* Raises unless the document is of that kind. */
const SolDocument *sol_document_expect(const SolDocument *document, SolDocumentKind kind);
/* The first item whose integer member `name` is `wanted`, or NULL. */
const SolDocument *sol_document_find(SolDocumentItems items, const char *name, int64_t wanted);
