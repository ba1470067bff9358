/* From stored minima and maxima to SolBounds. */
#include "io/parquet/bounds.h"

#include "io/parquet/rebase.h"
#include "kernels/decode/decode.h"

/* Whether the order in which the writer compared stored values is that of the values that we make of them. */
static bool is_ordered(const SolParquetLeaf *leaf, const SolParquetStatistics *statistics) {
    if (leaf->has_unknown_order || leaf->physical == SOL_PHYSICAL_INT96 || leaf->logical == SOL_LOGICAL_INTERVAL ||
        leaf->logical == SOL_LOGICAL_GEOMETRY || leaf->logical == SOL_LOGICAL_GEOGRAPHY)
        return false;
    return !statistics->is_signed_order || (leaf->physical < SOL_PHYSICAL_BYTE_ARRAY && !leaf->is_unsigned);
}

static bool decode_bound(SolArena *arena, const SolConversion *conversion, SolBytes bytes, SolValue *value) {
    size_t size = sol_bytes_left(&bytes);
    bool is_variable = conversion->leaf->physical == SOL_PHYSICAL_BYTE_ARRAY;
    if (!bytes.cursor || (!is_variable && size != (size_t)conversion->leaf->width))
        return false;
    void *stored = SOL_DECODE_BUFFER(arena, char, sol_stored_size(conversion->leaf));
    if (is_variable)
        *(SolString *)stored = sol_string((const char *)bytes.cursor, size);
    else
        memcpy(stored, bytes.cursor, size);
    SolVector vector;
    if ((conversion->type->id == SOL_BOOLEAN && *bytes.cursor > 1) ||
        sol_convert(conversion, arena, stored, 1, &vector))
        return false;
    *value = sol_vector_get(&vector, 0);
    return true;
}

static bool is_nan(const SolType *type, const SolValue *value) {
    return type->id == SOL_FLOAT ? __builtin_isnan(value->f32) : type->id == SOL_DOUBLE && __builtin_isnan(value->f64);
}

/* Rebasing does not keep the order of all timestamps. */
static bool may_be_reordered(const SolConversion *conversion, const SolValue *min) {
    return conversion->writer_zone && min->i64 < SOL_FIRST_UNREBASED_MICROS + SOL_MICROS_PER_DAY;
}

SolBounds sol_statistics_bounds(SolArena *arena, const SolBinding *binding, const SolParquetStatistics *statistics,
                                uint64_t rows) {
    const SolConversion *conversion = &binding->conversion;
    const SolType *type = binding->type;
    bool is_required = !binding->field->definition_level;
    SolBounds bounds = {.no_nulls = is_required || statistics->nulls == 0,
                        .only_nulls = !is_required && statistics->nulls == (int64_t)rows};
    SolValue min;
    SolValue max;
    if (bounds.only_nulls || !is_ordered(conversion->leaf, statistics) ||
        !decode_bound(arena, conversion, statistics->min, &min) ||
        !decode_bound(arena, conversion, statistics->max, &max) || is_nan(type, &min) || is_nan(type, &max) ||
        sol_value_compare(type, &min, &max) > 0 || may_be_reordered(conversion, &min))
        return bounds;
    bounds.has_min = true;
    bounds.min = min;
    /* Writers leave NaN, our greatest value, out of the bounds. */
    bounds.has_max =
        !sol_type_is_floating(type) || conversion->leaf->physical == SOL_PHYSICAL_INT32 || statistics->nans == 0;
    bounds.max = max;
    return bounds;
}

SolBounds sol_constant_bounds(const SolType *type, const SolValue *value) {
    if (value->is_null || sol_type_is_nested(type))
        return (SolBounds){.no_nulls = !value->is_null, .only_nulls = value->is_null};
    return (SolBounds){.has_min = true, .has_max = true, .no_nulls = true, .min = *value, .max = *value};
}

SolBounds sol_row_group_bounds(SolArena *arena, const SolBinding *binding, const SolRowGroup *group) {
    if (!binding->field)
        return sol_constant_bounds(binding->type, &binding->constant);
    if (!sol_binding_is_leaf(binding))
        return (SolBounds){.no_nulls = !binding->field->definition_level};
    return sol_statistics_bounds(arena, binding, &group->chunks[binding->field->column].statistics, group->rows);
}
