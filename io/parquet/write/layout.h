/* How a schema is laid out in the files that we write: every field optional but map keys, and three-level lists. */
#pragma once

#include "io/parquet/write/thrift_writer.h"

#include "core/value.h"

typedef struct SolLeafLayout {
    const SolType *type;
    SolPhysicalType physical;
    size_t stored_width; /* in bytes; 0 for strings */
    SolNameList path;
    SolIndexList fields; /* the way down from the schema, as an index at each level */
    uint8_t max_definition, max_repetition;
} SolLeafLayout;

typedef struct SolFileLayout {
    const SolType *schema;
    SOL_LIST(SolLeafLayout) leaves;
    size_t element_count;
    SolText elements; /* the footer's SchemaElements */
} SolFileLayout;

/* Raises if the type itself cannot be stored, whatever its fields hold. `name` is for the error. */
void sol_check_storable(SolArena *arena, const SolType *type, const char *name);
/* Raises if the struct type cannot be stored. */
const SolFileLayout *sol_file_layout_create(SolArena *arena, const SolType *schema);

/* A TIME is held in nanoseconds, but Spark reads only microseconds. */
SOL_INLINE bool sol_is_stored_in_micros(const SolType *type) { return type->id == SOL_TIME && type->precision <= 6; }
