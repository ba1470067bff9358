/* From a file's flattened schema to a tree of fields, and from those to SQL types. */
#pragma once

#include "io/parquet/footer.h"

typedef SOL_LIST(SolParquetLeaf *) SolParquetLeaves;

/* Parses the list of SchemaElements into the footer's `root` and `has_field_ids`. Returns the leaves by column. */
SolParquetLeaves sol_schema_parse(SolArena *arena, SolThrift *thrift, SolThriftField list, const char *path,
                                  SolFooter *footer);

/* The type that holds a leaf's values without loss, or NULL if there is none. */
const SolType *sol_leaf_type(const SolParquetLeaf *leaf);
/* The stored type, for messages: `INT32 DECIMAL(9,2)`. */
const char *sol_leaf_describe(SolArena *arena, const SolParquetLeaf *leaf);
/* A leaf without a type is given BINARY, and is refused when a query reads it. Names are copied. */
const SolType *sol_parquet_field_type(SolArena *arena, const SolParquetField *field);
/* The same for a group, but that a VARIANT is the struct of its members. */
const SolType *sol_parquet_members_type(SolArena *arena, const SolParquetField *field);
/* The type of the root, in which Spark's intervals are intervals again. */
const SolType *sol_footer_schema(SolArena *arena, const SolFooter *footer, const char *path);
