/* The conversions, and the rules for which stored type may be read as which SQL type. */
#include "io/parquet/convert.h"

#include "io/parquet/rebase.h"
#include "io/parquet/schema.h"
#include "kernels/convert.h"
#include "kernels/decode/decode.h"
#include "kernels/functions/uuid.h"

enum { JULIAN_DAY_OF_1970 = 2440588 };

static const char out_of_range[] = "a value is outside the range of its type";

static void *aligned(SolArena *arena, const void *stored, size_t count, size_t width) {
    if ((uintptr_t)stored % SOL_MIN(width, 8) == 0)
        return (void *)stored;
    return memcpy(SOL_DECODE_BUFFER(arena, char, count *width), stored, count * width);
}

static const char *keep(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                        SolVector *result) {
    result->data = aligned(arena, stored, count, conversion->type->width);
    return NULL;
}

static const char *view_fixed_bytes(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                                    SolVector *result) {
    size_t width = (size_t)conversion->leaf->width;
    SolString *strings = result->data = SOL_DECODE_BUFFER(arena, SolString, count);
    for (size_t i = 0; i < count; i++)
        strings[i] = sol_string((const char *)stored + i * width, width);
    return NULL;
}

static const char *spell_uuids(const SolConversion *conversion SOL_UNUSED, SolArena *arena, const void *stored,
                               size_t count, SolVector *result) {
    SolString *strings = result->data = SOL_DECODE_BUFFER(arena, SolString, count);
    char *text = sol_arena_alloc(arena, count * SOL_UUID_LENGTH);
    for (size_t i = 0; i < count; i++, text += SOL_UUID_LENGTH)
        strings[i] = sol_string(sol_spell_uuid(text, (const char *)stored + i * SOL_UUID_SIZE), SOL_UUID_LENGTH);
    return NULL;
}

/* Three unsigned numbers: months, days and milliseconds. */
static const char *read_intervals(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                                  SolVector *result) {
    SolCalendarInterval *intervals = result->data = SOL_DECODE_BUFFER(arena, SolCalendarInterval, count);
    for (size_t i = 0; i < count; i++) {
        const char *parts = (const char *)stored + i * (size_t)conversion->leaf->width;
        intervals[i] = (SolCalendarInterval){(int32_t)sol_load32(parts), (int32_t)sol_load32(parts + 4),
                                             (int64_t)sol_load32(parts + 8) * 1000};
        if (intervals[i].months < 0 || intervals[i].days < 0)
            return out_of_range;
    }
    return NULL;
}

static const char *widen_to_floating(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                                     SolVector *result) {
    const SolParquetLeaf *leaf = conversion->leaf;
    const void *source = aligned(arena, stored, count, (size_t)leaf->width);
    result->data = SOL_DECODE_BUFFER(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        double value = leaf->physical == SOL_PHYSICAL_FLOAT ? (double)((const float *)source)[i]
                       : leaf->physical == SOL_PHYSICAL_INT32
                           ? (double)((const int32_t *)source)[i]
                           : (double)sol_float_from_half(((const uint16_t *)source)[i]);
        if (conversion->type->id == SOL_FLOAT)
            SOL_SLOTS(float, result)[i] = (float)value;
        else
            SOL_SLOTS(double, result)[i] = value;
    }
    return NULL;
}

static bool big_endian_number(const uint8_t *bytes, size_t size, SolInt128 *number) {
    SolUint128 bits = size && bytes[0] >= 0x80 ? ~(SolUint128)0 : 0;
    for (size_t i = 0; i < size; i++) {
        SolUint128 shifted = bits << 8 | bytes[i];
        if ((SolInt128)shifted >> 8 != (SolInt128)bits)
            return false;
        bits = shifted;
    }
    *number = (SolInt128)bits;
    return true;
}

/* Stored decimal or 64-bit integer `index`, unscaled. */
static bool load_wide(const SolParquetLeaf *leaf, const uint8_t *stored, size_t index, SolInt128 *number) {
    const uint8_t *bytes = stored + index * sol_stored_size(leaf);
    if (leaf->physical == SOL_PHYSICAL_BYTE_ARRAY) {
        const SolString *string = (const SolString *)bytes;
        return big_endian_number((const uint8_t *)sol_string_data(string), string->length, number);
    }
    if (leaf->physical == SOL_PHYSICAL_INT32) {
        *number = leaf->is_unsigned ? (SolInt128)(sol_load32(bytes) & (UINT32_MAX >> (32 - leaf->integer_bits)))
                                    : (SolInt128)(int32_t)sol_load32(bytes);
    } else if (leaf->physical == SOL_PHYSICAL_INT64) {
        *number = leaf->is_unsigned ? (SolInt128)sol_load64(bytes) : (SolInt128)(int64_t)sol_load64(bytes);
    } else if (leaf->width > 8 && leaf->width <= 16) {
        int64_t high = (int64_t)__builtin_bswap64(sol_load64(bytes)) >> 8 * (16 - leaf->width);
        *number = (SolInt128)((SolUint128)high << 64 | __builtin_bswap64(sol_load64(bytes + leaf->width - 8)));
    } else {
        return big_endian_number(bytes, (size_t)leaf->width, number);
    }
    return true;
}

/* The way for decimals that do not all fit in 64 bits. */
static const char *convert_wide_numbers(const SolConversion *conversion, SolArena *arena, const void *stored,
                                        size_t count, SolVector *result) {
    if (conversion->type->layout != SOL_LAYOUT_I128)
        return out_of_range;
    SolInt128 max = conversion->max / conversion->multiplier;
    SolInt128 *numbers = result->data = SOL_DECODE_BUFFER(arena, SolInt128, count);
    for (size_t i = 0; i < count; i++) {
        SolInt128 number;
        if (!load_wide(conversion->leaf, stored, i, &number) || number > max || number < -max)
            return out_of_range;
        numbers[i] = number * conversion->multiplier;
    }
    return NULL;
}

/* Spark's own writer wraps around for the farthest timestamps, and so does this. */
static void load_int96(int64_t *micros, const uint8_t *stored, size_t count) {
    for (size_t i = 0; i < count; i++, stored += 12) {
        int64_t days = (int64_t)(int32_t)sol_load32(stored + 8) - JULIAN_DAY_OF_1970;
        micros[i] = (int64_t)((uint64_t)days * SOL_MICROS_PER_DAY + (uint64_t)((int64_t)sol_load64(stored) / 1000));
    }
}

/* The stored numbers in 64 bits, or NULL if they do not fit. The result may be `stored` itself. */
static const int64_t *load_numbers(const SolParquetLeaf *leaf, SolArena *arena, const void *stored, size_t count) {
    const SolSlotKernels *kernels = sol_slot_kernels();
    if (leaf->physical == SOL_PHYSICAL_INT64) {
        const int64_t *numbers = aligned(arena, stored, count, sizeof *numbers);
        return !leaf->is_unsigned || kernels->all_within(numbers, count, 0, INT64_MAX) ? numbers : NULL;
    }
    int64_t *numbers = SOL_DECODE_BUFFER(arena, int64_t, count);
    if (leaf->physical == SOL_PHYSICAL_INT32) {
        kernels->widen32(numbers, aligned(arena, stored, count, sizeof(int32_t)), count);
        int64_t mask = leaf->is_unsigned ? (INT64_C(1) << leaf->integer_bits) - 1 : -1;
        for (size_t i = 0; mask != -1 && i < count; i++)
            numbers[i] &= mask;
    } else if (leaf->physical == SOL_PHYSICAL_INT96) {
        load_int96(numbers, stored, count);
    } else if (leaf->width && leaf->width <= 16) {
        return kernels->load_big_endian(numbers, stored, count, (size_t)leaf->width) ? numbers : NULL;
    } else {
        for (size_t i = 0; i < count; i++) {
            SolInt128 number;
            if (!load_wide(leaf, stored, i, &number) || __builtin_add_overflow(number, 0, &numbers[i]))
                return NULL;
        }
    }
    return numbers;
}

/* Changes the numbers' unit and calendar, or returns NULL if one cannot be kept exactly in 64 bits. */
static const int64_t *rescale(const SolConversion *conversion, SolArena *arena, const int64_t *numbers, size_t count) {
    if (conversion->multiplier > INT64_MAX)
        return NULL;
    int64_t multiplier = (int64_t)conversion->multiplier;
    int64_t divisor = conversion->divisor;
    bool rebases_days = conversion->is_legacy_calendar && !conversion->writer_zone;
    int64_t *scaled = SOL_DECODE_BUFFER(arena, int64_t, count);
    bool is_lossy = false;
    for (size_t i = 0; i < count; i++)
        is_lossy |=
            __builtin_mul_overflow(rebases_days ? sol_rebase_days(numbers[i]) : numbers[i], multiplier, &scaled[i]);
    for (size_t i = 0; divisor > 1 && i < count; i++) {
        is_lossy |= scaled[i] % divisor != 0;
        scaled[i] /= divisor;
    }
    for (size_t i = 0; conversion->writer_zone && i < count; i++)
        scaled[i] = sol_rebase_micros(conversion->writer_zone, scaled[i]);
    return is_lossy ? NULL : scaled;
}

static void store_numbers(SolArena *arena, const int64_t *numbers, size_t count, SolVector *result) {
    if (result->type->width >= sizeof(int64_t)) {
        result->form = result->type->layout == SOL_LAYOUT_I128 ? SOL_NARROW : SOL_FLAT;
        result->data = (void *)numbers;
        return;
    }
    void *slots = result->data = SOL_DECODE_BUFFER(arena, int32_t, count);
    switch (result->type->layout) {
    case SOL_LAYOUT_I8:
        for (size_t i = 0; i < count; i++)
            ((int8_t *)slots)[i] = (int8_t)numbers[i];
        break;
    case SOL_LAYOUT_I16:
        for (size_t i = 0; i < count; i++)
            ((int16_t *)slots)[i] = (int16_t)numbers[i];
        break;
    default:
        for (size_t i = 0; i < count; i++)
            ((int32_t *)slots)[i] = (int32_t)numbers[i];
    }
}

static bool needs_rescaling(const SolConversion *conversion) {
    return conversion->multiplier != 1 || conversion->divisor != 1 || conversion->is_legacy_calendar;
}

static const char *convert_numbers(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                                   SolVector *result) {
    const int64_t *numbers = load_numbers(conversion->leaf, arena, stored, count);
    if (numbers && needs_rescaling(conversion))
        numbers = rescale(conversion, arena, numbers, count);
    if (!numbers && conversion->divisor > 1)
        return "a timestamp has nanoseconds, but the table's type holds microseconds";
    if (!numbers)
        return convert_wide_numbers(conversion, arena, stored, count, result);
    if (conversion->max < INT64_MAX &&
        !sol_slot_kernels()->all_within(numbers, count, (int64_t)conversion->min, (int64_t)conversion->max))
        return out_of_range;
    store_numbers(arena, numbers, count, result);
    return NULL;
}

static bool is_timestamp(const SolType *type) {
    return type->id >= SOL_TIMESTAMP && type->id <= SOL_TIMESTAMP_NTZ_NANOS;
}

static bool is_bytes(const SolType *type) { return type->layout == SOL_LAYOUT_STRING; }

static bool plan_decimal(const SolType *stored, SolConversion *conversion) {
    static const int integer_digits[] = {[SOL_TINYINT] = 3, [SOL_SMALLINT] = 5, [SOL_INT] = 10, [SOL_BIGINT] = 19};
    const SolType *type = conversion->type;
    if (stored->id != SOL_DECIMAL && !sol_type_is_integer(stored))
        return false;
    int scale = stored->id == SOL_DECIMAL ? stored->scale : 0;
    int digits = stored->id == SOL_DECIMAL ? stored->precision - scale : integer_digits[stored->id];
    if (scale > type->scale || digits > type->precision - type->scale)
        return false;
    conversion->multiplier = sol_powers_of_ten[type->scale - scale];
    conversion->max = sol_powers_of_ten[type->precision] - 1;
    conversion->min = -conversion->max;
    return true;
}

static void plan_time_unit(SolConversion *conversion, SolParquetUnit unit) {
    const SolParquetLeaf *leaf = conversion->leaf;
    SolParquetUnit stored_unit = leaf->physical == SOL_PHYSICAL_INT96 ? SOL_PARQUET_MICROS : leaf->unit;
    if (unit >= stored_unit)
        conversion->multiplier = sol_powers_of_ten[3 * (unit - stored_unit)];
    else
        conversion->divisor = 1000;
}

static bool plan_timestamp(const SolContext *context, const SolFooter *footer, const SolType *stored,
                           SolConversion *conversion) {
    SolTypeId id = conversion->type->id;
    bool has_nanos = id == SOL_TIMESTAMP_NANOS || id == SOL_TIMESTAMP_NTZ_NANOS;
    if (stored->id == SOL_DATE) {
        conversion->multiplier = (SolInt128)SOL_MICROS_PER_DAY * (has_nanos ? 1000 : 1);
        return id == SOL_TIMESTAMP_NTZ || id == SOL_TIMESTAMP_NTZ_NANOS;
    }
    if (!is_timestamp(stored))
        return false;
    bool is_int96 = conversion->leaf->physical == SOL_PHYSICAL_INT96;
    plan_time_unit(conversion, has_nanos ? SOL_PARQUET_NANOS : SOL_PARQUET_MICROS);
    if (id == SOL_TIMESTAMP && stored->id == SOL_TIMESTAMP &&
        (is_int96 ? footer->has_legacy_int96 : footer->has_legacy_dates)) {
        const char *name = footer->writer_time_zone;
        const SolZone *zone = name ? sol_zone_find(context, name, strlen(name)) : NULL;
        conversion->writer_zone = zone ? zone : sol_zone_session(context);
        conversion->is_legacy_calendar = true;
    }
    return true;
}

static bool plan_number(const SolContext *context, const SolFooter *footer, const SolType *stored,
                        SolConversion *conversion) {
    const SolType *type = conversion->type;
    conversion->max = ((SolInt128)1 << (8 * SOL_MIN(type->width, 8) - 1)) - 1;
    conversion->min = -conversion->max - 1;
    conversion->is_legacy_calendar = stored->id == SOL_DATE && footer->has_legacy_dates;
    if (is_timestamp(type))
        return plan_timestamp(context, footer, stored, conversion);
    switch (type->id) {
    case SOL_DECIMAL: return plan_decimal(stored, conversion);
    case SOL_DATE: return stored->id == SOL_DATE;
    case SOL_INTERVAL_MONTHS: return stored->id == SOL_INT;
    case SOL_INTERVAL_MICROS: return stored->id == SOL_BIGINT;
    case SOL_TIME:
        if (stored->id != SOL_TIME)
            return false;
        plan_time_unit(conversion, SOL_PARQUET_NANOS);
        conversion->min = 0;
        conversion->max = SOL_MICROS_PER_DAY * 1000;
        return stored->precision <= type->precision;
    default:
        /* Not every writer annotates small integers, so an INT is narrowed if its values allow. */
        return sol_type_is_integer(type) && sol_type_is_integer(stored) && stored->id <= SOL_MAX(type->id, SOL_INT);
    }
}

bool sol_conversion_plan(const SolContext *context, const SolFooter *footer, const SolParquetLeaf *leaf,
                         const SolType *type, SolConversion *conversion) {
    const SolType *stored = sol_leaf_type(leaf);
    *conversion = (SolConversion){.leaf = leaf, .type = type, .run = keep, .multiplier = 1, .divisor = 1};
    if (is_bytes(type)) {
        if (leaf->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY)
            conversion->run =
                leaf->logical == SOL_LOGICAL_UUID && type->id == SOL_STRING ? spell_uuids : view_fixed_bytes;
        return is_bytes(stored);
    }
    if (type->id == SOL_BOOLEAN || type->id == SOL_INTERVAL_CALENDAR) {
        conversion->run = type->id == SOL_BOOLEAN ? keep : read_intervals;
        return stored->id == type->id;
    }
    if (sol_type_is_floating(type)) {
        if (stored->id != type->id || leaf->logical == SOL_LOGICAL_FLOAT16)
            conversion->run = widen_to_floating;
        bool is_small_integer = sol_type_is_integer(stored) && stored->id <= SOL_INT;
        return stored->id == SOL_FLOAT || (type->id == SOL_DOUBLE && (stored->id == SOL_DOUBLE || is_small_integer));
    }
    if (!plan_number(context, footer, stored, conversion))
        return false;
    bool is_stored_as_slot = leaf->width == type->width && !leaf->is_unsigned && type->id != SOL_DECIMAL &&
                             type->id != SOL_TIME && !needs_rescaling(conversion);
    conversion->run = is_stored_as_slot ? keep : convert_numbers;
    return true;
}
