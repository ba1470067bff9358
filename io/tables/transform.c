/* Iceberg's partition transforms. */
#include "io/tables/transform.h"

#include "kernels/functions/calendar.h"

#include <murmurhash.h>

enum { EPOCH_YEAR = 1970, NANOS_PER_MICRO = 1000, HOURS_PER_DAY = 24, MONTHS_PER_YEAR = 12 };

static bool is_temporal(SolTransform transform) {
    return transform >= SOL_TRANSFORM_YEAR && transform <= SOL_TRANSFORM_HOUR;
}

static bool counts_nanos(const SolType *type) {
    return type->id == SOL_TIMESTAMP_NANOS || type->id == SOL_TIMESTAMP_NTZ_NANOS || type->id == SOL_TIME;
}

const SolType *sol_transform_type(const SolPartitionField *field, const SolType *source) {
    bool is_timestamp = source->id >= SOL_TIMESTAMP && source->id <= SOL_TIMESTAMP_NTZ_NANOS;
    bool is_exact = sol_type_is_integer(source) || source->id == SOL_DECIMAL || source->layout == SOL_LAYOUT_STRING;
    bool is_date = source->id == SOL_DATE;
    switch (field->transform) {
    case SOL_TRANSFORM_IDENTITY: return sol_type_is_nested(source) ? NULL : source;
    case SOL_TRANSFORM_BUCKET:
        return field->parameter > 0 && (is_exact || is_timestamp || is_date || source->id == SOL_TIME)
                   ? sol_type(SOL_INT)
                   : NULL;
    case SOL_TRANSFORM_TRUNCATE: return field->parameter > 0 && is_exact ? source : NULL;
    case SOL_TRANSFORM_VOID: return NULL;
    default: return is_timestamp || (is_date && field->transform != SOL_TRANSFORM_HOUR) ? sol_type(SOL_INT) : NULL;
    }
}

static uint32_t murmur(const void *bytes, size_t size) {
    uint32_t hash;
    lmmh_x86_32(bytes, (unsigned)size, 0, &hash);
    return hash;
}

/* A decimal is hashed as the fewest big-endian bytes that hold it. */
static uint32_t hash_decimal(SolInt128 number) {
    uint8_t bytes[sizeof number];
    size_t start = sizeof bytes;
    do {
        bytes[--start] = (uint8_t)number;
        number >>= 8;
    } while (start && number != ((int8_t)bytes[start] < 0 ? -1 : 0));
    return murmur(bytes + start, sizeof bytes - start);
}

static uint32_t hash_value(const SolType *type, const SolValue *value) {
    if (type->layout == SOL_LAYOUT_STRING)
        return murmur(sol_string_data(&value->string), value->string.length);
    if (type->id == SOL_DECIMAL)
        return hash_decimal(sol_value_to_integer(type, value));
    int64_t number =
        counts_nanos(type) ? sol_floor_div(value->i64, NANOS_PER_MICRO) : (int64_t)sol_value_to_integer(type, value);
    return murmur(&number, sizeof number);
}

static SolValue truncate_value(const SolType *type, int32_t width, const SolValue *value) {
    if (type->layout != SOL_LAYOUT_STRING) {
        SolInt128 number = sol_value_to_integer(type, value);
        return sol_value_from_integer(type, number - (number % width + width) % width);
    }
    const char *bytes = sol_string_data(&value->string);
    size_t length = 0;
    for (int32_t taken = 0; length < value->string.length; length++)
        if ((type->id == SOL_BINARY || (bytes[length] & 0xC0) != 0x80) && taken++ == width)
            break;
    return (SolValue){.string = sol_string(bytes, length)};
}

/* From a count of hours, days or months since 1970 to a count of the same or a larger unit. */
static SolValue coarsen_time(SolTransform from, SolTransform to, int64_t count) {
    if (from == SOL_TRANSFORM_HOUR && to < SOL_TRANSFORM_HOUR)
        count = sol_floor_div(count, HOURS_PER_DAY);
    if (from >= SOL_TRANSFORM_DAY && to < SOL_TRANSFORM_DAY) {
        SolDate date = sol_date_from_days((int32_t)count);
        count = (int64_t)(date.year - EPOCH_YEAR) * MONTHS_PER_YEAR + date.month - 1;
    }
    if (from >= SOL_TRANSFORM_MONTH && to < SOL_TRANSFORM_MONTH)
        count = sol_floor_div(count, MONTHS_PER_YEAR);
    return (SolValue){.i32 = (int32_t)count};
}

SolValue sol_transform_apply(const SolPartitionField *field, const SolType *source, const SolValue *value) {
    if (value->is_null || field->transform == SOL_TRANSFORM_IDENTITY)
        return *value;
    if (field->transform == SOL_TRANSFORM_BUCKET)
        return (SolValue){.i32 = (int32_t)(hash_value(source, value) & INT32_MAX) % field->parameter};
    if (field->transform == SOL_TRANSFORM_TRUNCATE)
        return truncate_value(source, field->parameter, value);
    if (source->id == SOL_DATE)
        return coarsen_time(SOL_TRANSFORM_DAY, field->transform, value->i32);
    int64_t hours = sol_floor_div(value->i64, SOL_MICROS_PER_HOUR * (counts_nanos(source) ? NANOS_PER_MICRO : 1));
    return coarsen_time(SOL_TRANSFORM_HOUR, field->transform, hours);
}

static int32_t greatest_common_divisor(int32_t a, int32_t b) { return b ? greatest_common_divisor(b, a % b) : a; }

bool sol_transform_common(const SolPartitionField *a, const SolPartitionField *b, SolPartitionField *common) {
    if (b->transform < a->transform)
        SOL_SWAP(a, b);
    SolPartitionField found = a->transform == SOL_TRANSFORM_IDENTITY ? *b : *a;
    if (a->transform == SOL_TRANSFORM_IDENTITY || (is_temporal(a->transform) && is_temporal(b->transform))) {
        *common = found;
        return true;
    }
    if (a->transform != b->transform)
        return false;
    int32_t smaller = SOL_MIN(a->parameter, b->parameter);
    int32_t divisor = greatest_common_divisor(a->parameter, b->parameter);
    if (a->transform == SOL_TRANSFORM_BUCKET)
        found.parameter = divisor > 1 ? divisor : 0;
    else if (a->type->layout == SOL_LAYOUT_STRING)
        found.parameter = smaller;
    else
        found.parameter = divisor == smaller ? SOL_MAX(a->parameter, b->parameter) : 0;
    if (found.parameter)
        *common = found;
    return found.parameter;
}

SolValue sol_transform_coarsen(const SolPartitionField *field, const SolPartitionField *coarser,
                               const SolValue *value) {
    if (value->is_null || field->transform == SOL_TRANSFORM_IDENTITY || field->transform == SOL_TRANSFORM_TRUNCATE)
        return sol_transform_apply(coarser, field->type, value);
    if (field->transform == SOL_TRANSFORM_BUCKET)
        return (SolValue){.i32 = value->i32 % coarser->parameter};
    return coarsen_time(field->transform, coarser->transform, value->i32);
}

/* The first value of the source's type in period number `count`. */
static SolInt128 period_start(SolTransform transform, const SolType *source, int64_t count) {
    if (transform < SOL_TRANSFORM_DAY)
        count = sol_add_months(0, transform == SOL_TRANSFORM_YEAR ? count * MONTHS_PER_YEAR : count);
    if (source->id == SOL_DATE)
        return count;
    SolInt128 micros = (SolInt128)count * (transform == SOL_TRANSFORM_HOUR ? SOL_MICROS_PER_HOUR : SOL_MICROS_PER_DAY);
    return counts_nanos(source) ? micros * NANOS_PER_MICRO : micros;
}

static void fill_bound(const SolType *type, SolInt128 number, bool *has_bound, SolValue *bound) {
    if (*has_bound)
        return;
    *bound = sol_value_from_integer(type, number);
    *has_bound = sol_value_to_integer(type, bound) == number;
}

void sol_transform_bound(const SolPartitionField *field, const SolType *source, const SolValue *value,
                         SolBounds *bounds) {
    bounds->only_nulls = value->is_null;
    bounds->no_nulls = !value->is_null;
    if (value->is_null)
        return;
    /* Early writers put times before 1970 into the period after their own. */
    if (is_temporal(field->transform)) {
        int64_t first = (int64_t)value->i32 - (value->i32 <= 0);
        fill_bound(source, period_start(field->transform, source, first), &bounds->has_min, &bounds->min);
        fill_bound(source, period_start(field->transform, source, (int64_t)value->i32 + 1) - 1, &bounds->has_max,
                   &bounds->max);
    } else if (field->transform == SOL_TRANSFORM_TRUNCATE && sol_type_is_integer(source)) {
        SolInt128 start = sol_value_to_integer(source, value);
        /* Truncating the very lowest integers wraps around to a value that is no multiple of the width. */
        if (start % field->parameter)
            return;
        fill_bound(source, start, &bounds->has_min, &bounds->min);
        fill_bound(source, start + field->parameter - 1, &bounds->has_max, &bounds->max);
    }
}

static bool filter_allows_bucket(const SolExpr *filter, SolColumnId column, const SolPartitionField *field,
                                 const SolValue *bucket) {
    if (filter->kind != SOL_EXPR_IN && (filter->kind != SOL_EXPR_COMPARE || filter->comparison != SOL_EQ))
        return true;
    size_t subject = filter->kind == SOL_EXPR_COMPARE && filter->args.items[0]->kind == SOL_EXPR_CONSTANT;
    if (filter->args.items[subject]->kind != SOL_EXPR_COLUMN || filter->args.items[subject]->column.id != column)
        return true;
    for (size_t i = 0; i < filter->args.count; i++) {
        const SolExpr *item = filter->args.items[i];
        if (i == subject)
            continue;
        if (item->kind != SOL_EXPR_CONSTANT)
            return true;
        SolValue wanted = sol_transform_apply(field, item->type, &item->constant);
        if (!sol_value_compare(field->type, &wanted, bucket))
            return true;
    }
    return false;
}

static bool filters_allow_bucket(const SolScanRequest *request, const SolPartitionField *field,
                                 const SolValue *bucket) {
    size_t position = 0;
    while (position < request->fields.count && request->fields.items[position] != field->field)
        position++;
    for (size_t i = 0; position < request->fields.count && i < request->filters.count; i++) {
        if (!filter_allows_bucket(request->filters.items[i], request->columns.items[position].id, field, bucket))
            return false;
    }
    return true;
}

bool sol_buckets_may_match(const SolFileTable *table SOL_UNUSED, const SolContext *context SOL_UNUSED,
                           SolArena *scratch SOL_UNUSED, const SolDataFile *file, const SolScanRequest *request) {
    for (size_t part = 0; part < file->spec->count; part++) {
        const SolPartitionField *field = &file->spec->items[part];
        if (field->transform == SOL_TRANSFORM_BUCKET &&
            !filters_allow_bucket(request, field, &file->partition_values[part]))
            return false;
    }
    return true;
}
