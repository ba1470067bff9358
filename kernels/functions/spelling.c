/* Values as text. */
#include "kernels/functions/spelling.h"

#include "kernels/functions/calendar.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/variant/variant.h"

#include <math.h>
#include <stdlib.h>

/* The eight digits of a number below 10^8, as the values of bytes in reading order. */
SOL_INLINE uint64_t eight_digits(uint64_t value) {
    uint64_t halves = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = halves * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000F000F000F000F);
    return tens | (pairs - 10 * tens) << 8;
}

#define ZEROS UINT64_C(0x3030303030303030)

/* Up to eight digits, of which at least `width`. */
SOL_INLINE size_t spell_group(uint64_t value, size_t width, char *buffer) {
    uint64_t digits = eight_digits(value);
    size_t zeros = (size_t)__builtin_ctzll(digits | UINT64_C(1) << 8 * (8 - width)) / 8;
    digits = (digits | ZEROS) >> 8 * zeros;
    memcpy(buffer, &digits, sizeof digits);
    return 8 - zeros;
}

size_t sol_spell_padded(uint64_t value, size_t width, char *buffer) {
    if (value < 100000000 && width <= 8)
        return spell_group(value, SOL_MAX(width, 1), buffer);
    uint64_t high = value / 100000000;
    size_t high_width = width > 8 ? width - 8 : 1;
    size_t length = high < 100000000 && high_width <= 8 ? spell_group(high, high_width, buffer)
                                                        : sol_spell_padded(high, high_width, buffer);
    return length + spell_group(value % 100000000, 8, buffer + length);
}

size_t sol_spell_integer(int64_t value, char *buffer) {
    *buffer = '-';
    return (value < 0) + sol_spell_padded(value < 0 ? -(uint64_t)value : (uint64_t)value, 1, buffer + (value < 0));
}

static char *put(char *at, const char *text) { return mempcpy(at, text, strlen(text)); }
static char *put_padded(char *at, uint64_t value, size_t width) { return at + sol_spell_padded(value, width, at); }

SOL_INLINE char *put_pair(char *at, char before, unsigned value) {
    at[0] = before;
    at[1] = (char)('0' + value / 10);
    at[2] = (char)('0' + value % 10);
    return at + 3;
}

static char *put_wide(char *at, SolUint128 value, size_t width) {
    const uint64_t split = (uint64_t)sol_powers_of_ten[19];
    if (value >> 64 == 0)
        return put_padded(at, (uint64_t)value, width);
    return put_padded(put_padded(at, (uint64_t)(value / split), width > 19 ? width - 19 : 1), (uint64_t)(value % split),
                      19);
}

size_t sol_spell_decimal(SolInt128 value, int scale, char *buffer) {
    *buffer = '-';
    char *at = buffer + (value < 0);
    SolUint128 magnitude = sol_magnitude(value);
    if (!scale)
        return (size_t)(put_wide(at, magnitude, 1) - buffer);
    SolUint128 unit = (SolUint128)sol_powers_of_ten[scale];
    SolUint128 whole = (magnitude | unit) >> 64 ? magnitude / unit : (uint64_t)magnitude / (uint64_t)unit;
    at = put_wide(at, whole, 1);
    *at = '.';
    return (size_t)(put_wide(at + 1, magnitude - whole * unit, (size_t)scale) - buffer);
}

/* Java's notation: plain from 10^-3 up to 10^7, and scientific outside. */
static char *put_floating(char *at, double value, bool is_float) {
    if (!isfinite(value))
        return put(at, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
    *at = '-';
    at += signbit(value) != 0;
    SolDigits printed = is_float ? sol_float_digits((float)value) : sol_double_digits(value);
    int count = sol_decimal_digits(printed.digits);
    int point = count + printed.exponent;
    if (point <= 0 && point > -3)
        return put_padded(put(at, "0."), printed.digits, (size_t)-printed.exponent);
    bool is_plain = point > 0 && point <= 7;
    int places = count - (is_plain ? point : 1);
    uint64_t unit = (uint64_t)sol_powers_of_ten[abs(places)];
    at = put_padded(at, places > 0 ? printed.digits / unit : printed.digits * unit, 1);
    *at = '.';
    at = put_padded(at + 1, places > 0 ? printed.digits % unit : 0, (size_t)SOL_MAX(places, 1));
    if (is_plain)
        return at;
    *at++ = 'E';
    return at + sol_spell_integer(point - 1, at);
}

size_t sol_spell_date(int32_t days, char *buffer) {
    SolDate date = sol_date_from_days(days);
    char *at = buffer + 4;
    if (date.year >= 0 && date.year <= 9999) {
        spell_group((uint64_t)date.year, 4, buffer);
    } else {
        *buffer = date.year < 0 ? '-' : '+';
        at = put_padded(buffer + 1, (uint64_t)(date.year < 0 ? -date.year : date.year), 4);
    }
    return (size_t)(put_pair(put_pair(at, '-', (unsigned)date.month), '-', (unsigned)date.day) - buffer);
}

/* A point and the digits of `fraction` without their last zeros; nothing for 0. */
static char *put_fraction(char *at, uint64_t fraction, size_t places) {
    if (!fraction)
        return at;
    *at = '.';
    at = put_padded(at + 1, fraction, places);
    while (at[-1] == '0')
        at--;
    return at;
}

static char *put_time(char *at, int64_t nanos) {
    unsigned seconds = (unsigned)(nanos / 1000000000);
    at = put_pair(put_pair(put_padded(at, seconds / 3600, 2), ':', seconds / 60 % 60), ':', seconds % 60);
    return put_fraction(at, (uint64_t)(nanos % 1000000000), 9);
}

static char *put_timestamp(char *at, const SolZone *zone, int64_t micros, int64_t extra_nanos) {
    int64_t time = sol_floor_mod(micros, SOL_MICROS_PER_DAY) + sol_zone_offset(zone, micros) * SOL_MICROS_PER_SECOND;
    at += sol_spell_date(sol_days_from_micros(micros) + sol_days_from_micros(time), at);
    *at = ' ';
    return put_time(at + 1, sol_floor_mod(time, SOL_MICROS_PER_DAY) * 1000 + extra_nanos);
}

int64_t sol_interval_unit_size(SolIntervalUnit unit) {
    static const int64_t sizes[] = {
        12, 1, SOL_MICROS_PER_DAY, SOL_MICROS_PER_HOUR, SOL_MICROS_PER_MINUTE, SOL_MICROS_PER_SECOND};
    return sizes[unit];
}

static char *put_interval(char *at, const SolType *type, int64_t amount) {
    static const char *const units[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    at = put(at, amount < 0 ? "INTERVAL '-" : "INTERVAL '");
    uint64_t rest = amount < 0 ? -(uint64_t)amount : (uint64_t)amount;
    for (unsigned unit = type->first_unit; unit <= type->last_unit; unit++) {
        if (unit > type->first_unit)
            *at++ = unit == SOL_MONTH ? '-' : unit == SOL_HOUR ? ' ' : ':';
        at = put_padded(at, rest / (uint64_t)sol_interval_unit_size(unit), unit >= SOL_HOUR ? 2 : 1);
        rest %= (uint64_t)sol_interval_unit_size(unit);
    }
    at = put_fraction(at, type->last_unit == SOL_SECOND ? rest : 0, 6);
    at = put(put(at, "' "), units[type->first_unit]);
    return type->first_unit == type->last_unit ? at : put(put(at, " TO "), units[type->last_unit]);
}

static char *put_calendar_interval(char *at, SolCalendarInterval interval) {
    static const char *const units[] = {" years ", " months ", " days ", " hours ", " minutes "};
    int64_t amounts[] = {interval.months / 12, interval.months % 12, interval.days,
                         interval.micros / SOL_MICROS_PER_HOUR,
                         interval.micros % SOL_MICROS_PER_HOUR / SOL_MICROS_PER_MINUTE};
    const char *start = at;
    for (size_t i = 0; i < SOL_COUNT_OF(units); i++)
        if (amounts[i])
            at = put(at + sol_spell_integer(amounts[i], at), units[i]);
    int64_t micros = interval.micros % SOL_MICROS_PER_MINUTE;
    if (!micros && at > start)
        return at - 1;
    uint64_t magnitude = (uint64_t)sol_magnitude(micros);
    at = put_padded(put(at, micros < 0 ? "-" : ""), magnitude / SOL_MICROS_PER_SECOND, 1);
    return put(put_fraction(at, magnitude % SOL_MICROS_PER_SECOND, 6), " seconds");
}

static char *put_scalar(char *at, const SolZone *zone, const SolType *type, const SolValue *value) {
    switch (type->id) {
    case SOL_BOOLEAN: return put(at, value->boolean ? "true" : "false");
    case SOL_TINYINT: return at + sol_spell_integer(value->i8, at);
    case SOL_SMALLINT: return at + sol_spell_integer(value->i16, at);
    case SOL_INT: return at + sol_spell_integer(value->i32, at);
    case SOL_BIGINT: return at + sol_spell_integer(value->i64, at);
    case SOL_FLOAT: return put_floating(at, value->f32, true);
    case SOL_DOUBLE: return put_floating(at, value->f64, false);
    case SOL_DECIMAL: return at + sol_spell_decimal(sol_decimal_get(type, value), type->scale, at);
    case SOL_DATE: return at + sol_spell_date(value->i32, at);
    case SOL_TIMESTAMP:
    case SOL_TIMESTAMP_NTZ: return put_timestamp(at, zone, value->i64, 0);
    case SOL_TIMESTAMP_NANOS:
    case SOL_TIMESTAMP_NTZ_NANOS:
        return put_timestamp(at, zone, sol_floor_div(value->i64, 1000), sol_floor_mod(value->i64, 1000));
    case SOL_TIME: return put_time(at, sol_floor_mod(value->i64, 1000 * SOL_MICROS_PER_DAY));
    case SOL_INTERVAL_MONTHS: return put_interval(at, type, value->i32);
    case SOL_INTERVAL_MICROS: return put_interval(at, type, value->i64);
    case SOL_INTERVAL_CALENDAR: return put_calendar_interval(at, value->interval);
    default: return put(at, "null");
    }
}

size_t sol_spell_scalar(const SolZone *zone, const SolType *type, const SolValue *value, char *buffer) {
    return (size_t)(put_scalar(buffer, zone, type, value) - buffer);
}

static void spell_json(const SolContext *context, SolText *text, SolVariant variant) {
    sol_variant_write_json(text, sol_zone_of(context, sol_type(SOL_TIMESTAMP)), variant);
}

static void spell_variant(const SolContext *context, SolText *text, SolVariant variant) {
    if (sol_variant_has_entries(variant)) {
        spell_json(context, text, variant);
        return;
    }
    SolVariantScalar scalar = sol_variant_scalar(text->arena, variant);
    sol_value_spell(context, text, scalar.type, &scalar.value);
}

static void spell_nested(const SolContext *context, SolText *text, const SolType *type, const SolNested *nested) {
    sol_check_stack();
    sol_text_putc(text, type->id == SOL_ARRAY ? '[' : '{');
    for (size_t entry = 0; entry < nested->length; entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            if (entry || field)
                sol_text_puts(text, type->id == SOL_MAP && field ? " -> " : ", ");
            SolValue member = sol_nested_get(nested, field, entry);
            if (type->fields[field].type->is_variant && !member.is_null)
                spell_json(context, text, sol_variant_of(&member.nested));
            else
                sol_value_spell(context, text, type->fields[field].type, &member);
        }
    }
    sol_text_putc(text, type->id == SOL_ARRAY ? ']' : '}');
}

void sol_value_spell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null) {
        sol_text_puts(text, "null");
    } else if (type->layout == SOL_LAYOUT_STRING) {
        sol_text_append(text, sol_string_data(&value->string), value->string.length);
    } else if (type->is_variant) {
        spell_variant(context, text, sol_variant_of(&value->nested));
    } else if (sol_type_is_nested(type)) {
        spell_nested(context, text, type, &value->nested);
    } else {
        char buffer[SOL_SPELLING_CAPACITY];
        sol_text_append(text, buffer, sol_spell_scalar(sol_zone_of(context, type), type, value, buffer));
    }
}
