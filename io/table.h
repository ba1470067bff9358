/* The one interface to whatever can be scanned: files, lakehouse tables, temporary tables and Arrow data.
 * A table is a snapshot, and lives no longer than the statement that opened it needs. */
#pragma once

#include "io/cutoff.h"
#include "kernels/expr/expr.h"
#include "kernels/key_filter.h"

typedef struct SolTable SolTable;
typedef struct SolScan SolScan;

typedef struct SolColumnStatistics {
    SolBounds bounds; /* trusted, and true of the whole table */
    double distinct;  /* an estimate; 0 if unknown */
    double width;     /* average bytes of a value; 0 if unknown */
    bool unique;      /* proven: no two rows hold the same value, NULL included */
} SolColumnStatistics;

typedef struct SolScanKeyFilter {
    SolColumnId column;
    const SolKeyFilter *filter;
} SolScanKeyFilter;

typedef SOL_LIST(SolScanKeyFilter) SolScanKeyFilterList;

/* What to read. The first `output_count` columns are returned; the rest serve only the filters. */
typedef struct SolScanRequest {
    SolColumnList columns; /* a nested column's type may lack struct fields, if the table can prune them */
    SolIndexList fields;   /* for each column, its index in the table's schema */
    size_t output_count;
    SolExprList filters;              /* applied exactly, with the error rule of sol_evaluate_filter */
    SolScanKeyFilterList key_filters; /* applied only where that pays */
    const SolCutoff *cutoff;          /* may be NULL, or be ignored; with one, morsels may come in any order */
    const SolIndexList *files;        /* of a file table: read only these, in this order; NULL for all */
} SolScanRequest;

typedef struct SolScanOptions {
    const SolContext *context;
    SolMemory *memory; /* the scan dies with it */
    size_t threads;
    SolCounters *counters;
} SolScanOptions;

typedef struct SolTableClass {
    /* These two are for the thread that plans. The estimate is of the rows left after pruning by the request's
     * filters but before applying them, and the statistics are of column `column` of the request in those rows. */
    double (*estimate_rows)(SolTable *table, SolContext *context, const SolScanRequest *request);
    SolColumnStatistics (*statistics)(SolTable *table, SolContext *context, const SolScanRequest *request,
                                      size_t column);
    /* Prunes, and cuts the rest into morsels. Thread-safe: several scans of one table may run at once. */
    SolScan *(*open_scan)(SolTable *table, const SolScanOptions *options, const SolScanRequest *request);
    bool prunes_nested_fields;
} SolTableClass;

struct SolTable {
    const SolTableClass *class;
    const char *name;      /* for EXPLAIN */
    const char *format;    /* "parquet", "delta", "memory" and so on */
    const SolType *schema; /* a struct */
};

/* Morsels are in the table's row order. Each thread reads one at a time, and may leave it unfinished. */
struct SolScan {
    size_t morsel_count;
    void (*begin_morsel)(SolScan *scan, size_t thread, size_t morsel);
    /* Gives the morsel's next batch, never empty, or returns false. The batch lives until this thread's next call;
     * the caller rewinds `scratch` between calls. */
    bool (*next_batch)(SolScan *scan, size_t thread, SolArena *scratch, SolBatch *batch);
};
