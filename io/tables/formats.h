/* The table formats. Each describes a snapshot as a SolFileTable. */
#pragma once

#include "io/catalog.h"
#include "io/file_table.h"

/* What a folder's name holds in place of a NULL partition value. */
#define SOL_HIVE_NULL "__HIVE_DEFAULT_PARTITION__"

/* "delta", "iceberg" or "hudi" if the folder is the root of such a table, else NULL. */
const char *sol_table_format_at(SolArena *arena, const char *folder);
/* Raises if the folder is a table's root, or one of its data folders. */
void sol_refuse_inside_table(SolArena *arena, const char *folder);
/* Whether readers of plain folders skip the name. */
bool sol_hive_is_hidden(const char *name);

/* A file, a glob, or a folder that may have Hive partitions. */
SolFileTable *sol_hive_open(SolContext *context, const char *path);
SolFileTable *sol_delta_open(SolContext *context, const char *root, SolAsOf as_of);
/* `path` is the table's root or one of its metadata files. */
SolFileTable *sol_iceberg_open(SolContext *context, const char *path, SolAsOf as_of);
bool sol_iceberg_is_metadata_file(const char *name);
SolFileTable *sol_hudi_open(SolContext *context, const char *root, SolAsOf as_of);

/* The type that a schema spells as `decimal(P,S)`. */
const SolType *sol_decimal_type_parse(const char *name, const char *path);
/* The value that a folder's name or a log spells as `text`; NULL if that is empty. `path` is for the error. */
SolValue sol_partition_value_parse(SolContext *context, const SolType *type, const char *text, size_t length,
                                   const char *path);
