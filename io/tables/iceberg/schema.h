/* Iceberg's schemas, partition specs and single values. */
#pragma once

#include "io/file_table.h"
#include "io/tables/document.h"

typedef struct SolIcebergSchema {
    const SolDocument *document;
    const SolType *type;
    const SolFieldMapping *mappings;
} SolIcebergSchema;

/* `name_mapping`, which may be NULL, names the fields in files that have no ids. */
SolIcebergSchema sol_iceberg_schema_parse(SolContext *context, const SolDocument *schema,
                                          const SolDocument *name_mapping);
/* The index of the top-level field with that id, or -1. */
long sol_iceberg_find_field(const SolIcebergSchema *schema, int64_t id);
/* A UUID is a STRING to us, but is stored, ordered and hashed as 16 bytes. */
bool sol_iceberg_is_uuid(const SolIcebergSchema *schema, size_t field);

/* From the binary form that bounds have, also that of a type from before a promotion. False if it is no such value. */
bool sol_iceberg_value_from_bytes(SolArena *arena, const SolType *type, const SolDocument *bytes, SolValue *value);
/* From a field of a manifest's partition tuple. */
SolValue sol_iceberg_value_from_avro(SolArena *arena, const SolType *type, bool is_uuid, const SolDocument *stored);
