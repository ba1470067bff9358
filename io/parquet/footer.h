/* A Parquet file's metadata, checked and in the form that reading wants. It is immutable, so threads share it. */
#pragma once

#include "core/value.h"
#include "io/parquet/thrift.h"
#include "io/reads/file.h"

/* The stated limits: see docs/parquet.md. */
enum {
    SOL_PARQUET_MAX_FOOTER_SIZE = 256 << 20,
    SOL_PARQUET_MAX_PAGE_SIZE = 1 << 30,
    SOL_PARQUET_MAX_DEPTH = 200,
    SOL_PARQUET_MAX_SCHEMA_NODES = 1000000,
};

#define SOL_BAD_FOOTER "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"
#define SOL_BAD_FILE "FAILED_READ_FILE.NO_HINT"
#define SOL_TYPE_MISMATCH "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"

/* How one column is stored. Old annotations are translated into logical types. */
typedef struct SolParquetLeaf {
    SolPhysicalType physical;
    SolLogicalType logical;
    int32_t width; /* bytes of a value, or 0 for BYTE_ARRAY */
    int32_t precision;
    int32_t scale;
    SolParquetUnit unit;
    uint8_t integer_bits;
    bool is_unsigned;
    bool is_utc;
    bool has_unknown_order; /* so its bounds mean nothing to us */
} SolParquetLeaf;

/* A field as SQL sees it: the groups that only spell a list or a map are gone. */
typedef struct SolParquetField {
    const char *name;
    int32_t id;
    SolTypeId nesting;        /* ARRAY, MAP or STRUCT, or VOID for a leaf */
    uint8_t definition_level; /* from this level up, the field is not NULL; from the next, a list is not empty */
    uint8_t repetition_level; /* the number of lists that the field lies in */
    uint32_t column;          /* of a leaf, its chunk in each row group */
    uint32_t child_count;
    const struct SolParquetField *children;
    SolParquetLeaf leaf;
} SolParquetField;

/* A count that the file does not give is negative, and a bound that it does not give has a NULL cursor. */
typedef struct SolParquetStatistics {
    SolBytes min;
    SolBytes max;
    int64_t nulls;
    int64_t nans;
    bool are_exact;       /* the file states that rows hold both bounds */
    bool is_signed_order; /* the bounds are from the deprecated fields */
} SolParquetStatistics;

typedef struct SolFileRange {
    int64_t offset;
    int64_t size;
} SolFileRange;

/* Offsets are as the file gives them: they are checked when they are used, so a bad column spoils no other. */
typedef struct SolParquetChunk {
    SolFileRange pages;
    SolFileRange column_index;
    SolFileRange offset_index;
    int64_t bloom_offset;
    int64_t values;
    int64_t uncompressed_size;
    int64_t distinct;
    SolParquetStatistics statistics;
    SolCompression compression;
    bool is_encrypted;
    bool is_external;
} SolParquetChunk;

typedef struct SolRowGroup {
    uint64_t first_row;
    uint64_t rows;
    const SolParquetChunk *chunks;
    SolIndexList ascending_columns; /* the sort order that the writer declares, up to its first descending column */
} SolRowGroup;

typedef struct SolFooter {
    SolFileIdentity identity;
    SolParquetField root;
    bool has_field_ids;
    size_t column_count;
    size_t row_group_count;
    const SolRowGroup *row_groups;
    uint64_t rows;
    /* Whether Spark wrote these types in the hybrid Julian calendar, and in which zone; that may be NULL. */
    bool has_legacy_dates;
    bool has_legacy_int96;
    const char *writer_time_zone;
    SolBytes spark_schema; /* JSON, if Spark wrote the file */
} SolFooter;

/* Everything that the footer points to is in `arena`. */
SolFooter *sol_footer_read(SolArena *arena, const SolInputFile *file);

/* Whether a range that is not empty lies inside the file. */
bool sol_footer_covers(const SolFooter *footer, SolFileRange range);
