/* Iceberg's row-level deletes: position files, equality files and deletion vectors. */
#pragma once

#include "io/tables/iceberg/metadata.h"

/* What decides which deletes apply to a data file. */
typedef struct SolIcebergScope {
    const char *file;      /* the data file's path in the metadata, without a host */
    const char *partition; /* equal for equal specs and tuples; "" if the spec has no fields */
    int64_t sequence;
} SolIcebergScope;

typedef struct SolIcebergDeletes SolIcebergDeletes;

SolIcebergDeletes *sol_iceberg_deletes_create(SolContext *context, const SolIcebergMetadata *metadata);
/* `file` is the `data_file` of a manifest's entry. */
void sol_iceberg_deletes_add(SolIcebergDeletes *deletes, const SolDocument *file, SolIcebergScope scope);
/* Gives each file of the table, whose scope is `scopes[i]`, the deletes that apply to it. */
void sol_iceberg_deletes_attach(SolIcebergDeletes *deletes, SolFileTable *table, const SolIcebergScope *scopes);
