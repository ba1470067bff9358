/* Finds the row groups of a file table that a request may need. Planning and scanning both start here. */
#pragma once

#include "io/parquet/binding.h"
#include "io/scan/request.h"

typedef struct SolLiveGroup {
    size_t file;
    const SolFooter *footer;
    const SolRowGroup *group;
} SolLiveGroup;

typedef SOL_LIST(SolLiveGroup) SolLiveGroups;

typedef struct SolFileTableState {
    SolMemory *memory;
    SolMutex mutex;
    _Atomic(const SolFooter *) *footers; /* one for each file, NULL until it is read */
    size_t footer_count;
    atomic_size_t footer_bytes;
    SOL_LIST(struct SolEstimate *) estimates; /* for the thread that plans */
} SolFileTableState;

/* Reads the footer the first time, and holds it for the table's life. Thread-safe. */
const SolFooter *sol_file_table_footer(SolFileTable *table, const SolContext *context, size_t file);

/* What the table knows of a field in one file, without its footer. */
SolBounds sol_data_file_bounds(const SolFileTable *table, const SolDataFile *file, size_t field);
/* How a file gives column `column` of the request. */
SolBinding sol_data_file_bind(SolFileTable *table, const SolContext *context, SolArena *arena, size_t file,
                              const SolFileRequest *request, size_t column);

/* The request's files that partition values and the table's own bounds do not rule out. */
SolIndexList sol_survey_files(const SolFileTable *table, const SolContext *context, SolArena *arena,
                              const SolScanRequest *request);
/* The row groups of `files` that have rows and that their statistics do not rule out. Footers are read in parallel. */
SolLiveGroups sol_survey_row_groups(SolFileTable *table, const SolContext *context, SolArena *arena, size_t threads,
                                    const SolFileRequest *request, SolIndexList files);
