/* An Iceberg table's metadata file, and the snapshot chosen from it. */
#pragma once

#include "io/catalog.h"
#include "io/tables/iceberg/schema.h"

typedef struct SolIcebergMetadata {
    const char *root;     /* where the table is now */
    const char *location; /* where its metadata says it is */
    const SolDocument *document;
    const SolDocument *snapshot;     /* NULL for a table that has none */
    const SolDocument *name_mapping; /* may be NULL */
    SolIcebergSchema schema;         /* the snapshot's when travelling in time, else the current one */
} SolIcebergMetadata;

/* `path` is the table's root or a metadata file. */
SolIcebergMetadata sol_iceberg_metadata_read(SolContext *context, const char *path, SolAsOf as_of);
/* Writers spell one place with and without its scheme and host, so paths are compared in this form. */
const char *sol_iceberg_without_host(const char *uri);
/* Where a file that the metadata names is now. */
const char *sol_iceberg_resolve(SolArena *arena, const SolIcebergMetadata *metadata, const char *uri);
/* The fields of a partition spec. */
SolDocumentItems sol_iceberg_spec_fields(const SolIcebergMetadata *metadata, int64_t spec_id);
