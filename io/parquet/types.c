/* The SQL type of each stored type. */
#include "io/parquet/schema.h"

static const SolType *decimal_type(const SolParquetLeaf *leaf) {
    bool is_valid = leaf->precision >= 1 && leaf->precision <= SOL_MAX_PRECISION && leaf->scale >= 0 &&
                    leaf->scale <= leaf->precision;
    return is_valid ? sol_type_decimal(leaf->precision, leaf->scale) : NULL;
}

static const SolType *int32_type(const SolParquetLeaf *leaf) {
    switch (leaf->logical) {
    case SOL_LOGICAL_NONE: return sol_type(SOL_INT);
    case SOL_LOGICAL_DATE: return sol_type(SOL_DATE);
    case SOL_LOGICAL_DECIMAL: return decimal_type(leaf);
    case SOL_LOGICAL_TIME: return leaf->unit == SOL_PARQUET_MILLIS ? sol_type_time(3) : NULL;
    case SOL_LOGICAL_INTEGER:
        /* An unsigned type takes the next wider one. */
        switch (leaf->integer_bits) {
        case 8: return sol_type(SOL_TINYINT + leaf->is_unsigned);
        case 16: return sol_type(SOL_SMALLINT + leaf->is_unsigned);
        case 32: return sol_type(SOL_INT + leaf->is_unsigned);
        default: return NULL;
        }
    default: return NULL;
    }
}

static const SolType *int64_type(const SolParquetLeaf *leaf) {
    bool has_unit = leaf->unit >= SOL_PARQUET_MILLIS && leaf->unit <= SOL_PARQUET_NANOS;
    switch (leaf->logical) {
    case SOL_LOGICAL_NONE: return sol_type(SOL_BIGINT);
    case SOL_LOGICAL_INTEGER: return leaf->is_unsigned ? sol_type_decimal(20, 0) : sol_type(SOL_BIGINT);
    case SOL_LOGICAL_DECIMAL: return decimal_type(leaf);
    case SOL_LOGICAL_TIME: return has_unit ? sol_type_time(3 * (int)leaf->unit) : NULL;
    case SOL_LOGICAL_TIMESTAMP:
        if (leaf->unit == SOL_PARQUET_NANOS)
            return sol_type(leaf->is_utc ? SOL_TIMESTAMP_NANOS : SOL_TIMESTAMP_NTZ_NANOS);
        return has_unit ? sol_type(leaf->is_utc ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ) : NULL;
    default: return NULL;
    }
}

static const SolType *bytes_type(const SolParquetLeaf *leaf) {
    switch (leaf->logical) {
    case SOL_LOGICAL_NONE:
    case SOL_LOGICAL_BSON:
    case SOL_LOGICAL_GEOMETRY:
    case SOL_LOGICAL_GEOGRAPHY: return sol_type(SOL_BINARY);
    case SOL_LOGICAL_STRING:
    case SOL_LOGICAL_ENUM:
    case SOL_LOGICAL_JSON: return sol_type(SOL_STRING);
    case SOL_LOGICAL_DECIMAL: return decimal_type(leaf);
    case SOL_LOGICAL_UUID: return leaf->width == 16 ? sol_type(SOL_STRING) : NULL;
    case SOL_LOGICAL_FLOAT16: return leaf->width == 2 ? sol_type(SOL_FLOAT) : NULL;
    case SOL_LOGICAL_INTERVAL: return leaf->width == 12 ? sol_type(SOL_INTERVAL_CALENDAR) : NULL;
    default: return NULL;
    }
}

const SolType *sol_leaf_type(const SolParquetLeaf *leaf) {
    if (leaf->logical == SOL_LOGICAL_NULL)
        return sol_type(SOL_VOID);
    switch (leaf->physical) {
    case SOL_PHYSICAL_INT32: return int32_type(leaf);
    case SOL_PHYSICAL_INT64: return int64_type(leaf);
    case SOL_PHYSICAL_BYTE_ARRAY: return bytes_type(leaf);
    case SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY: return leaf->width > 0 ? bytes_type(leaf) : NULL;
    case SOL_PHYSICAL_BOOLEAN: return leaf->logical ? NULL : sol_type(SOL_BOOLEAN);
    case SOL_PHYSICAL_INT96: return leaf->logical ? NULL : sol_type(SOL_TIMESTAMP);
    case SOL_PHYSICAL_FLOAT: return leaf->logical ? NULL : sol_type(SOL_FLOAT);
    default: return leaf->logical ? NULL : sol_type(SOL_DOUBLE);
    }
}

const char *sol_leaf_describe(SolArena *arena, const SolParquetLeaf *leaf) {
    static const char *const physical_names[SOL_PHYSICAL_COUNT] = {
        "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
    static const char *const logical_names[SOL_LOGICAL_COUNT] = {
        "",      " STRING",    " MAP",      " LIST",     " ENUM",     " DECIMAL", " DATE",
        " TIME", " TIMESTAMP", " INTERVAL", " INTEGER",  " UNKNOWN",  " JSON",    " BSON",
        " UUID", " FLOAT16",   " VARIANT",  " GEOMETRY", " GEOGRAPHY"};
    SolText text = {.arena = arena};
    sol_text_puts(&text, physical_names[leaf->physical]);
    if (leaf->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        sol_text_printf(&text, "(%d)", leaf->width);
    sol_text_puts(&text, logical_names[leaf->logical]);
    if (leaf->logical == SOL_LOGICAL_DECIMAL)
        sol_text_printf(&text, "(%d,%d)", leaf->precision, leaf->scale);
    if (leaf->logical == SOL_LOGICAL_INTEGER)
        sol_text_printf(&text, "(%d,%s)", leaf->integer_bits, leaf->is_unsigned ? "unsigned" : "signed");
    return sol_text_string(&text);
}

const SolType *sol_parquet_field_type(SolArena *arena, const SolParquetField *field) {
    if (field->nesting == SOL_VOID) {
        const SolType *type = sol_leaf_type(&field->leaf);
        return type ? type : sol_type(SOL_BINARY);
    }
    return field->leaf.logical == SOL_LOGICAL_VARIANT ? sol_type_variant() : sol_parquet_members_type(arena, field);
}

const SolType *sol_parquet_members_type(SolArena *arena, const SolParquetField *field) {
    SolField *members = SOL_NEW_ARRAY(arena, SolField, field->child_count);
    for (size_t i = 0; i < field->child_count; i++) {
        const SolParquetField *child = &field->children[i];
        members[i] = (SolField){sol_strdup(arena, child->name), sol_parquet_field_type(arena, child)};
    }
    if (field->nesting == SOL_ARRAY)
        return sol_type_array(arena, members[0].type);
    if (field->nesting == SOL_MAP)
        return sol_type_map(arena, members[0].type, members[1].type);
    return sol_type_struct(arena, members, field->child_count);
}
