/* Tables by path and by name. Names ignore case. */
#pragma once

#include "io/table.h"

/* Which snapshot to read. Zeroed, it is the newest. */
typedef struct SolAsOf {
    enum { SOL_AS_OF_NOW, SOL_AS_OF_VERSION, SOL_AS_OF_TIMESTAMP } kind;
    int64_t value;         /* a version or snapshot id, or microseconds since 1970 */
    const char *reference; /* in place of a version: an Iceberg branch or tag */
} SolAsOf;

/* Opens a file, glob, folder or table root for one statement. `format` is "parquet", "delta", "iceberg" or "hudi",
 * or NULL to tell from what is there. */
SolTable *sol_table_open(SolContext *context, const char *format, const char *path, SolAsOf as_of);

/* Managed tables are Delta tables under the `warehouse` setting. Returns NULL if there is none of that name. */
SolTable *sol_warehouse_open(SolContext *context, const char *name, SolAsOf as_of);
SolNameList sol_warehouse_list(SolContext *context);
/* Returns false if there is none of that name. */
bool sol_warehouse_drop(SolContext *context, const char *name);

typedef enum SolWriteMode { SOL_WRITE_CREATE, SOL_WRITE_REPLACE, SOL_WRITE_APPEND, SOL_WRITE_OVERWRITE } SolWriteMode;

/* A write in progress. Nothing is visible before the commit; without one, the end of the context removes its files. */
typedef struct SolTableWriter SolTableWriter;

/* The tables that a statement opened at their newest version. A write that discards rows fails if its table, by
 * whatever name or path it is listed here, has changed between that opening and the commit. */
typedef SOL_LIST(SolTable *) SolTablesRead;

/* `mode` is CREATE or REPLACE. */
SolTableWriter *sol_warehouse_begin_write(SolContext *context, const char *name, SolWriteMode mode,
                                          const SolType *schema, SolNameList partition_by, SolTablesRead read);
/* `table` is from sol_warehouse_open, and counts as read. */
SolTableWriter *sol_warehouse_begin_insert(SolContext *context, SolTable *table, bool overwrite, SolTablesRead read);
/* INSERT OVERWRITE DIRECTORY. */
SolTableWriter *sol_directory_begin_write(SolContext *context, const char *path, const SolType *schema);
/* `thread` is below the `threads` setting. `order` is the worker's, so that ordered input stays ordered. */
void sol_table_writer_append(SolTableWriter *writer, size_t thread, uint64_t order, SolArena *scratch,
                             const SolBatch *batch);
void sol_table_writer_commit(SolTableWriter *writer);
