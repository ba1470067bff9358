/* A table made of Parquet files. Each format in io/tables describes its snapshot this way, and one scan reads all. */
#pragma once

#include "io/table.h"

/* How a field of the table's schema is found in files. It mirrors the field's type. */
typedef struct SolFieldMapping {
    const char *stored_name;                /* NULL: the field's own name, ignoring case */
    SolNameList later_names;                /* tried in turn if a file lacks the stored name */
    int32_t field_id;                       /* if not SOL_NO_FIELD_ID, wins over names in files that have ids */
    const SolValue *missing_value;          /* for files that lack the field; NULL means SQL's NULL */
    const struct SolFieldMapping *children; /* one for each field of a nested type; NULL: all by name */
} SolFieldMapping;

typedef enum SolTransform {
    SOL_TRANSFORM_IDENTITY,
    SOL_TRANSFORM_YEAR,
    SOL_TRANSFORM_MONTH,
    SOL_TRANSFORM_DAY,
    SOL_TRANSFORM_HOUR,
    SOL_TRANSFORM_BUCKET,
    SOL_TRANSFORM_TRUNCATE,
    SOL_TRANSFORM_VOID,
} SolTransform;

typedef struct SolPartitionField {
    size_t field; /* in the table's schema */
    SolTransform transform;
    int32_t parameter;   /* buckets, or the width to truncate to */
    const SolType *type; /* of the partition value */
} SolPartitionField;

typedef SOL_LIST(SolPartitionField) SolPartitionSpec;

/* Rows of one file that no longer count. */
typedef struct SolDeletedRows {
    const uint64_t *positions; /* ascending and distinct, counting all the file's rows */
    size_t count;
} SolDeletedRows;

typedef struct SolDataFile {
    const char *path;
    int64_t rows; /* before deletes; -1 if only the footer knows */
    /* A field that the spec partitions by identity takes its value from here, and is never read from the file. */
    const SolPartitionSpec *spec;
    const SolValue *partition_values;
    const SolBounds *bounds; /* NULL, or one for each field of the schema */
    SolIndexList ascending;  /* fields of the schema by which the table says that the rows are sorted */
    const void *deletes;     /* NULL, or what the table's load_deletes needs */
    /* If `share_count` is not 0, the row groups are dealt into that many runs, and only run `share` is scanned. */
    uint32_t share;
    uint32_t share_count;
} SolDataFile;

/* The value that the file's partition gives a field in every row, or NULL if the file holds the field. */
const SolValue *sol_data_file_constant(const SolDataFile *file, size_t field);

typedef struct SolFileTable SolFileTable;

struct SolFileTable {
    SolTable table;
    const SolFieldMapping *mappings; /* NULL, or one for each field of the schema */
    SOL_LIST(SolDataFile) files;
    /* The rest may be NULL, and are thread-safe. */
    SolDeletedRows (*load_deletes)(const SolFileTable *table, const SolContext *context, SolArena *arena,
                                   const SolDataFile *file);
    /* Whether the file can hold rows for the request, judged by what bounds cannot say, such as its bucket. */
    bool (*may_match)(const SolFileTable *table, const SolContext *context, SolArena *scratch, const SolDataFile *file,
                      const SolScanRequest *request);
    const void *format_state;
    struct SolFileTableState *state; /* the scan's own: footers read so far */
};

/* An empty table in the context's arena, for the caller to fill before any other use. */
SolFileTable *sol_file_table_create(SolContext *context, const char *name, const char *format, const SolType *schema);
/* NULL if `table` is of another class. */
SolFileTable *sol_as_file_table(SolTable *table);

/* The files that the request's filters do not rule out by partition values and `bounds`. Reads no footer. */
SolIndexList sol_file_table_prune(SolFileTable *table, SolContext *context, const SolScanRequest *request);
/* The rows of a file before deletes, from its footer if need be. */
int64_t sol_file_table_rows(SolFileTable *table, SolContext *context, size_t file);
/* Whether the table, or each row group, declares that a file ascends by `fields`. Nothing has checked that. */
bool sol_file_table_declares_order(SolFileTable *table, SolContext *context, size_t file, SolIndexList fields);

/* What footers state exactly about one column. */
typedef struct SolColumnSummary {
    int64_t values; /* that are not NULL; -1 if unknown */
    bool has_extremes;
    SolValue min; /* both are NULL if there is no value */
    SolValue max;
} SolColumnSummary;

/* For a request without filters: fills a summary for each output column, and returns the exact number of rows.
 * Returns -1 instead if a file has deletes or shares. */
int64_t sol_file_table_summarize(SolFileTable *table, SolContext *context, const SolScanRequest *request,
                                 SolColumnSummary *summaries);

/* The schema of one Parquet file, as a struct in the context's arena. */
const SolType *sol_parquet_schema(SolContext *context, const char *path);
