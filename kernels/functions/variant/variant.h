/* VARIANT values, in Parquet's encoding. Reading one that is damaged raises MALFORMED_VARIANT. */
#pragma once

#include "kernels/functions/nested/json.h"
#include "kernels/functions/zone.h"

/* The low two bits of a value's first byte. */
typedef enum SolVariantShape {
    SOL_VARIANT_PRIMITIVE,
    SOL_VARIANT_SHORT_STRING,
    SOL_VARIANT_OBJECT,
    SOL_VARIANT_ARRAY
} SolVariantShape;

/* The other six bits of a primitive's. */
typedef enum SolVariantTag {
    SOL_VARIANT_NULL,
    SOL_VARIANT_TRUE,
    SOL_VARIANT_FALSE,
    SOL_VARIANT_INT8,
    SOL_VARIANT_INT16,
    SOL_VARIANT_INT32,
    SOL_VARIANT_INT64,
    SOL_VARIANT_DOUBLE,
    SOL_VARIANT_DECIMAL4,
    SOL_VARIANT_DECIMAL8,
    SOL_VARIANT_DECIMAL16,
    SOL_VARIANT_DATE,
    SOL_VARIANT_TIMESTAMP,
    SOL_VARIANT_TIMESTAMP_NTZ,
    SOL_VARIANT_FLOAT,
    SOL_VARIANT_BINARY,
    SOL_VARIANT_STRING,
    SOL_VARIANT_TIME,
    SOL_VARIANT_TIMESTAMP_NANOS,
    SOL_VARIANT_TIMESTAMP_NTZ_NANOS,
    SOL_VARIANT_UUID,
} SolVariantTag;

enum { SOL_VARIANT_VERSION = 1 };

/* `value` is never empty, and may go on past the value's end. */
typedef struct SolVariant {
    SolSpan metadata, value;
} SolVariant;

/* An object, whose members are sorted by key, or an array. */
typedef struct SolVariantEntries {
    SolSpan metadata, values;
    const char *ids, *offsets;
    size_t count, id_size, offset_size;
} SolVariantEntries;

typedef struct SolVariantScalar {
    const SolType *type;
    SolValue value;
} SolVariantScalar;

/* variant.c. Between a slot that is not NULL and a view, each of which borrows the other's bytes. */
SolVariant sol_variant_of(const SolNested *slot);
SolValue sol_variant_value(SolArena *arena, SolVariant variant);
/* A BINARY field of a struct, which must be neither NULL nor empty. */
SolSpan sol_variant_bytes(const SolNested *slot, size_t field);

SOL_INLINE SolVariantShape sol_variant_shape(SolVariant variant) { return (uint8_t)*variant.value.data & 3; }
SOL_INLINE bool sol_variant_has_entries(SolVariant variant) { return sol_variant_shape(variant) >= SOL_VARIANT_OBJECT; }
SOL_INLINE bool sol_variant_is_null(SolVariant variant) { return !*variant.value.data; }

/* Any integer is a BIGINT, a decimal has no zeros after its last digit, and a UUID is a STRING. */
SolVariantScalar sol_variant_scalar(SolArena *arena, SolVariant variant);
SolVariantEntries sol_variant_entries(SolVariant variant);
SolVariant sol_variant_entry(const SolVariantEntries *entries, size_t index);
SolSpan sol_variant_key(const SolVariantEntries *object, size_t index);
/* The index of the member, or -1. */
long sol_variant_find(const SolVariantEntries *object, SolSpan key);

/* to_variant.c. The next JSON value; NULL, with `json` failed, if it is malformed or repeats a key. */
SolValue sol_variant_from_json(SolCall *call, SolJson *json);
/* Structs and maps become objects. */
SolValue sol_cast_to_variant(SolCall *call, const SolType *from, const SolValue *value);

/* from_variant.c */
SolValue sol_cast_from_variant(SolCall *call, const SolType *to, SolVariant variant);
void sol_variant_write_json(SolText *text, const SolZone *zone, SolVariant variant);

/* functions.c */
extern const SolFamily sol_variant_family;
