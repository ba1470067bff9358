/* The Parquet files of one partition of a write. Threads hand in runs of rows, in any order, and whichever thread
 * completes a row group encodes it. Read in sequence, the files give the rows sorted by their runs' `order`. */
#pragma once

#include "io/parquet/write/row_group.h"
#include "io/store.h"
#include "io/tables/write/changes.h"

typedef struct SolWrittenFile {
    const char *path;
    size_t size, rows;
    /* For each column that is not nested. */
    const SolBounds *bounds;
    const size_t *nulls;
} SolWrittenFile;

/* What the partitions of one write share. */
typedef struct SolFileTarget {
    SolContext *context;
    SolChanges *changes;
    const SolFileLayout *layout;
    size_t file_bytes;  /* after which a new file starts */
    size_t group_bytes; /* of rows in memory, at which a row group ends */
} SolFileTarget;

/* One thread's means of writing. */
typedef struct SolFileWorker {
    SolArena *arena; /* lasts as long as the write */
    SolArena *scratch;
    SolRowGroupEncoder *encoder;
} SolFileWorker;

typedef struct SolPartitionFiles SolPartitionFiles;

/* The files' paths start with `stem`. */
SolPartitionFiles *sol_partition_files_create(SolArena *arena, const SolFileTarget *target, const char *stem);
/* Whether the rows are as many as a row group should hold. */
bool sol_run_is_full(const SolFileTarget *target, const SolStore *run);
/* Whether they are enough to make a row group by themselves. */
bool sol_run_is_long(const SolFileTarget *target, const SolStore *run);

/* These three are thread-safe. The first two take the store over; the first writes a long run at once. */
void sol_partition_files_add(SolPartitionFiles *files, SolFileWorker *worker, SolStore *run, uint64_t order);
void sol_partition_files_hold(SolPartitionFiles *files, SolStore *run, uint64_t order);
/* Writes the row groups that waiting runs fill, given that no run before `order` is yet to come. With UINT64_MAX,
 * writes all. */
void sol_partition_files_drain(SolPartitionFiles *files, SolFileWorker *worker, uint64_t order);

/* Ends the files, of which there is at least one, and returns their number. */
size_t sol_partition_files_finish(SolPartitionFiles *files, SolFileWorker *worker, const SolWrittenFile **written);
