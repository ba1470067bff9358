/* Turns rows into Parquet files, one set for each partition. What becomes of the files is the caller's matter. */
#pragma once

#include "io/catalog.h"
#include "io/tables/write/partition_files.h"

typedef struct SolWrittenPartition {
    const char *const *values; /* as a Delta log spells them; NULL for NULL */
    const SolWrittenFile *files;
    size_t file_count;
} SolWrittenPartition;

typedef struct SolWrite {
    SolFileTarget target;
    const char *root;
    bool hides_files; /* from readers of plain folders, until they are renamed */
    const SolType *schema;
    SolIndexList partition_by; /* these columns are not stored in the files */
    SOL_LIST(SolWrittenPartition) partitions;
    /* Makes the finished files visible. */
    void (*publish)(struct SolWrite *write);
    void *state;
} SolWrite;

/* Of `write`, the caller sets `target.context`, `target.file_bytes`, and all from `root` on but `partitions`. */
SolTableWriter *sol_table_writer_create(SolWrite write);
