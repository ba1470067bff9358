/* Reads the Parquet files that describe a table: checkpoints and delete files. */
#pragma once

#include "io/file_table.h"

typedef struct SolSideFile {
    const char *path;
    const SolType *schema;           /* the columns to read; those that the file lacks are NULL */
    const SolFieldMapping *mappings; /* may be NULL */
    void (*visit)(void *state, SolArena *scratch, const SolBatch *batch);
    void *state;
} SolSideFile;

/* Visits the rows in order, on the calling thread, which may be a worker. */
void sol_side_file_read(const SolContext *context, const SolSideFile *file);
