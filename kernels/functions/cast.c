/* The cast matrix. */
#include "kernels/functions/cast.h"

#include "kernels/expr/build.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/variant/variant.h"

#include <math.h>

/* A value on its way from one type to another. */
typedef struct Cast {
    SolCall *call;
    const SolType *from;
    const SolType *to;
    const SolValue *value;
} Cast;

const char *sol_quoted(SolCall *call, const SolType *type, const SolValue *value) {
    enum { LONGEST = 300 };
    if (call->is_try)
        return "";
    SolText text = {.arena = call->arena};
    sol_literal_print(call->context, &text, type, value);
    if (text.length > LONGEST) {
        text.length = LONGEST;
        sol_text_puts(&text, "...");
    }
    return sol_text_string(&text);
}

SolValue sol_fail_decimal(SolCall *call, const char *value, const SolType *type) {
    return sol_fail(call, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%s cannot be represented as Decimal(%d, %d).",
                    value, type->precision, type->scale);
}

static SolValue refuse(const Cast *cast, const char *error_class, const char *reason) {
    SolCall *call = cast->call;
    if (call->is_try)
        return SOL_NULL_VALUE;
    sol_raise(error_class,
              "The value %s of the type \"%s\" cannot be cast to \"%s\" %s. Use `try_cast` to return NULL instead.",
              sol_quoted(call, cast->from, cast->value), sol_type_label(call->arena, cast->from),
              sol_type_label(call->arena, cast->to), reason);
}

static SolValue malformed(const Cast *cast) { return refuse(cast, "CAST_INVALID_INPUT", "because it is malformed"); }

static SolValue overflow(const Cast *cast) {
    if (cast->to->id == SOL_DECIMAL)
        return sol_fail_decimal(cast->call, sol_quoted(cast->call, cast->from, cast->value), cast->to);
    return refuse(cast, "CAST_OVERFLOW", "due to an overflow");
}

/* The number as the slot of an integer layout. */
static SolValue checked(const Cast *cast, SolInt128 number) {
    SolValue result = sol_value_from_integer(cast->to, number);
    bool fits = cast->to->id == SOL_DECIMAL ? sol_decimal_fits(number, cast->to->precision)
                                            : sol_value_to_integer(cast->to, &result) == number;
    return fits ? result : overflow(cast);
}

static SolValue from_string(const Cast *cast) {
    const char *text = sol_string_data(&cast->value->string);
    size_t length = cast->value->string.length;
    SolValue result;
    if (sol_value_parse(cast->call->context, cast->call->arena, cast->to, text, length, &result))
        return result;
    SolInt128 unused;
    switch (cast->to->id == SOL_DECIMAL ? sol_parse_decimal(text, length, cast->to->precision, cast->to->scale, &unused)
                                        : SOL_MALFORMED) {
    case SOL_OUT_OF_RANGE: return overflow(cast);
    case SOL_TOO_MANY_DIGITS: return refuse(cast, "NUMERIC_OUT_OF_SUPPORTED_RANGE", "because it has over 38 digits");
    default: break;
    }
    if (cast->to->id == SOL_INTERVAL_CALENDAR)
        return SOL_NULL_VALUE;
    if (!sol_type_is_interval(cast->to))
        return malformed(cast);
    return refuse(cast,
                  cast->to->id == SOL_INTERVAL_MONTHS ? "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING"
                                                      : "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE",
                  "because it does not have those units");
}

static SolValue to_string(const Cast *cast) {
    SolText text = {.arena = cast->call->arena};
    sol_value_spell(cast->call->context, &text, cast->from, cast->value);
    return sol_text_value(&text);
}

static SolValue from_double(const Cast *cast, double real) {
    const SolType *to = cast->to;
    SolInt128 number;
    switch (to->id) {
    case SOL_BOOLEAN: return SOL_VALUE(boolean, real != 0);
    case SOL_FLOAT: return SOL_VALUE(f32, (float)real);
    case SOL_DOUBLE: return SOL_VALUE(f64, real);
    case SOL_DECIMAL:
        if (!isfinite(real))
            return SOL_NULL_VALUE;
        return sol_decimal_from_double(real, to->scale, SOL_HALF_UP, &number) ? checked(cast, number) : overflow(cast);
    case SOL_TIMESTAMP:
        if (!isfinite(real))
            return malformed(cast);
        real *= 1e6;
        break;
    default: break;
    }
    /* Java compares with the greatest long as a double, which is 2^63. */
    return fabs(real) <= 0x1p63 ? checked(cast, real == 0x1p63 ? INT64_MAX : (int64_t)real) : overflow(cast);
}

static float decimal_to_float(const Cast *cast, SolInt128 number, int scale) {
    double nearest = sol_decimal_to_double(number, scale);
    if (sol_may_tie_floats(nearest)) {
        SolValue text = to_string(cast);
        sol_parse_double(sol_string_data(&text.string), text.string.length, true, &nearest);
    }
    return (float)nearest;
}

/* From number * 10^-scale. */
static SolValue from_exact(const Cast *cast, SolInt128 number, int scale) {
    const SolType *to = cast->to;
    SolInt128 result;
    switch (to->id) {
    case SOL_BOOLEAN: return SOL_VALUE(boolean, number != 0);
    case SOL_FLOAT: return SOL_VALUE(f32, scale ? decimal_to_float(cast, number, scale) : (float)number);
    case SOL_DOUBLE: return SOL_VALUE(f64, sol_decimal_to_double(number, scale));
    case SOL_DECIMAL:
        return sol_decimal_shift(number, to->scale - scale, SOL_HALF_UP, &result) ? checked(cast, result)
                                                                                  : overflow(cast);
    case SOL_TIMESTAMP:
        if (!sol_decimal_shift(number, 6 - scale, SOL_DOWN, &result))
            return overflow(cast);
        return checked(cast, cast->from->id == SOL_DECIMAL ? result : SOL_MAX(SOL_MIN(result, INT64_MAX), INT64_MIN));
    case SOL_INTERVAL_MONTHS:
    case SOL_INTERVAL_MICROS:
        return sol_decimal_multiply(number, sol_interval_unit_size(to->last_unit), scale, &result)
                   ? checked(cast, result)
                   : overflow(cast);
    default: return checked(cast, scale ? number / sol_powers_of_ten[scale] : number);
    }
}

/* `fractions` is a number of seconds with `scale` places. Integers take the whole seconds. */
static SolValue from_seconds(const Cast *cast, int64_t fractions, int scale) {
    if (sol_type_is_integer(cast->to))
        return checked(cast, sol_floor_div(fractions, (int64_t)sol_powers_of_ten[scale]));
    return cast->from->id == SOL_TIME ? from_exact(cast, fractions, scale)
                                      : from_double(cast, (double)fractions / sol_exact_powers[scale]);
}

static SolValue from_datetime(const Cast *cast) {
    const SolType *from = cast->from;
    const SolType *to = cast->to;
    int64_t micros = from->id >= SOL_TIMESTAMP_NANOS ? sol_floor_div(cast->value->i64, 1000) : cast->value->i64;
    if (from->id == SOL_DATE && !sol_micros_from_days(cast->value->i32, 0, &micros))
        return refuse(cast, "ARITHMETIC_OVERFLOW", "due to an overflow");
    if (sol_type_is_numeric(to))
        return from_seconds(cast, micros, 6);
    if (sol_type_is_instant(from) != sol_type_is_instant(to)) {
        const SolZone *zone = sol_zone_session(cast->call->context);
        micros = sol_type_is_instant(from) ? sol_zone_to_local(zone, micros) : sol_zone_to_utc(zone, micros);
    }
    if (to->id == SOL_DATE)
        return SOL_VALUE(i32, sol_days_from_micros(micros));
    return checked(cast, (SolInt128)micros * (to->id >= SOL_TIMESTAMP_NANOS ? 1000 : 1));
}

static SolValue from_interval(const Cast *cast, int64_t amount) {
    const SolType *to = cast->to;
    if (to->id == cast->from->id)
        return checked(cast,
                       to->last_unit == SOL_SECOND ? amount : amount - amount % sol_interval_unit_size(to->last_unit));
    if (cast->from->last_unit == SOL_SECOND)
        return from_exact(cast, amount, 6);
    return from_exact(cast, amount / sol_interval_unit_size(cast->from->last_unit), 0);
}

static SolValue from_nested(const Cast *cast) {
    const SolNested *nested = &cast->value->nested;
    sol_check_stack();
    SolVector *fields = sol_nested_new_fields(cast->call->arena, cast->to, nested->length);
    for (size_t field = 0; field < cast->to->field_count; field++) {
        for (size_t i = 0; i < nested->length; i++) {
            SolValue member = sol_nested_get(nested, field, i);
            member = sol_cast_value(cast->call, cast->from->fields[field].type, cast->to->fields[field].type, &member);
            if (member.is_null && cast->to->id == SOL_MAP && field == 0)
                return sol_fail(cast->call, "NULL_MAP_KEY", "Cannot use null as map key.");
            sol_vector_set(&fields[field], i, &member);
        }
    }
    return SOL_VALUE(nested, (SolNested){fields, 0, nested->length});
}

SolValue sol_cast_value(SolCall *call, const SolType *from, const SolType *to, const SolValue *value) {
    Cast cast = {call, from, to, value};
    if (value->is_null || from->id == SOL_VOID)
        return SOL_NULL_VALUE;
    if (from == to || (from->layout == SOL_LAYOUT_STRING && to->layout == SOL_LAYOUT_STRING))
        return *value;
    if (from->is_variant)
        return sol_cast_from_variant(call, to, sol_variant_of(&value->nested));
    if (to->is_variant)
        return sol_cast_to_variant(call, from, value);
    if (to->id == SOL_STRING)
        return to_string(&cast);
    if (sol_type_is_datetime(from))
        return from_datetime(&cast);
    if (sol_type_is_nested(from))
        return from_nested(&cast);
    switch (from->id) {
    case SOL_STRING: return from_string(&cast);
    case SOL_FLOAT: return from_double(&cast, value->f32);
    case SOL_DOUBLE: return from_double(&cast, value->f64);
    case SOL_INTERVAL_MONTHS: return from_interval(&cast, value->i32);
    case SOL_INTERVAL_MICROS: return from_interval(&cast, value->i64);
    case SOL_INTERVAL_CALENDAR: return *value;
    case SOL_TIME:
        if (to->id != SOL_TIME)
            return from_seconds(&cast, value->i64, 9);
        return SOL_VALUE(i64, value->i64 - value->i64 % (int64_t)sol_powers_of_ten[9 - to->precision]);
    default: return from_exact(&cast, sol_value_to_integer(from, value), from->id == SOL_DECIMAL ? from->scale : 0);
    }
}
