/* The cast matrix. */
#include "kernels/functions/cast.h"

#include "kernels/expr/build.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/numeric.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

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

/* From number * 10^-scale. */
static SolValue from_exact(const Cast *cast, SolInt128 number, int scale) {
    const SolType *to = cast->to;
    SolInt128 result;
    switch (to->id) {
    case SOL_BOOLEAN: return SOL_VALUE(boolean, number != 0);
    case SOL_FLOAT: return SOL_VALUE(f32, scale ? (float)sol_decimal_to_double(number, scale) : (float)number);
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

static SolValue cast_any(SolCall *call, const SolValue *args) {
    return sol_cast_value(call, sol_arg_type(call, 0), call->expr->type, args);
}

/* The rest are faster ways for common pairs. What they do not handle, errors included, they leave to cast_any. */

static int scale_of(const SolType *type) { return type->id == SOL_DECIMAL ? type->scale : 0; }

static bool cast_exact_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    int shift = scale_of(result->type) - scale_of(args->type);
    SolVector narrow;
    SolRounding rounding = result->type->id == SOL_DECIMAL ? SOL_HALF_UP : SOL_DOWN;
    return sol_decimal_narrow(call->arena, args, rows, &narrow) &&
           sol_narrow_shift(call->arena, &narrow, shift, rounding, rows) &&
           sol_narrow_store(call->arena, &narrow, rows, result);
}

static bool cast_to_double_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolNumericKernels *kernels = sol_numeric_kernels();
    const int64_t exact = INT64_C(1) << 53;
    int scale = scale_of(args->type);
    SolVector source = *args;
    if (args->type->id != SOL_INT && args->type->id != SOL_FLOAT &&
        !sol_decimal_narrow(call->arena, args, rows, &source))
        return false;
    if (scale && (scale > SOL_MOST_EXACT_POWER || !kernels->all_within(source.data, rows, -exact, exact)))
        return false;
    kernels->to_double(source.type->layout, source.data, sol_exact_powers[scale], rows, result->data);
    return true;
}

static bool relabel_kernel(SOL_UNUSED SolCall *call, const SolVector *args, SOL_UNUSED size_t rows, SolVector *result) {
    result->data = args->data;
    return true;
}

static const SolZone *session_zone(SolCall *call) {
    if (!call->state)
        call->state = (void *)sol_zone_session(call->context);
    return call->state;
}

SOL_INLINE SolValue spell(SolCall *call, const SolValue *args) {
    const SolType *type = sol_arg_type(call, 0);
    const SolZone *zone = sol_type_is_instant(type) ? session_zone(call) : &sol_zone_utc;
    return sol_string_finish(call, sol_spell_scalar(zone, type, args, sol_string_start(call, SOL_SPELLING_CAPACITY)));
}
SOL_LOOP(spell, SolString, int64_t)

#define DEFINE_SPELL(name, Type, member, speller)                                                                      \
    SOL_INLINE SolValue name(SolCall *call, const SolValue *args) {                                                    \
        return sol_string_finish(call, speller(args->member, sol_string_start(call, SOL_SPELLING_CAPACITY)));          \
    }                                                                                                                  \
    SOL_LOOP(name, SolString, Type)

DEFINE_SPELL(spell_int, int32_t, i32, sol_spell_integer)
DEFINE_SPELL(spell_bigint, int64_t, i64, sol_spell_integer)
DEFINE_SPELL(spell_date, int32_t, i32, sol_spell_date)

SOL_INLINE SolValue parse_decimal(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    SolInt128 number;
    SolParsed outcome =
        sol_parse_decimal(sol_string_data(&args->string), args->string.length, type->precision, type->scale, &number);
    return outcome == SOL_PARSED ? SOL_VALUE(i64, (int64_t)number) : cast_any(call, args);
}
SOL_LOOP(parse_decimal, int64_t, SolString)

SOL_INLINE SolValue double_to_decimal(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    int64_t number;
    bool fits = sol_round_clear_of_ties(args->f64, type->scale, &number) &&
                llabs(number) < (int64_t)sol_powers_of_ten[type->precision];
    return SOL_LIKELY(fits) ? SOL_VALUE(i64, number) : cast_any(call, args);
}
SOL_LOOP(double_to_decimal, int64_t, double)

SOL_INLINE SolValue parse_int(SolCall *call, const SolValue *args) {
    int64_t number;
    bool fits =
        sol_parse_integer(sol_string_data(&args->string), args->string.length, &number) && number == (int32_t)number;
    return fits ? SOL_VALUE(i32, (int32_t)number) : cast_any(call, args);
}
SOL_LOOP(parse_int, int32_t, SolString)

SOL_INLINE SolValue parse_bigint(SolCall *call, const SolValue *args) {
    int64_t number;
    return sol_parse_integer(sol_string_data(&args->string), args->string.length, &number) ? SOL_VALUE(i64, number)
                                                                                           : cast_any(call, args);
}
SOL_LOOP(parse_bigint, int64_t, SolString)

SOL_INLINE SolValue parse_double(SolCall *call, const SolValue *args) {
    double real;
    return sol_parse_double(sol_string_data(&args->string), args->string.length, false, &real) ? SOL_VALUE(f64, real)
                                                                                               : cast_any(call, args);
}
SOL_LOOP(parse_double, double, SolString)

SOL_INLINE SolValue parse_date(SolCall *call, const SolValue *args) {
    int32_t days;
    return sol_parse_date(sol_string_data(&args->string), args->string.length, &days) ? SOL_VALUE(i32, days)
                                                                                      : cast_any(call, args);
}
SOL_LOOP(parse_date, int32_t, SolString)

SOL_INLINE SolValue parse_timestamp(SolCall *call, const SolValue *args) {
    int64_t micros;
    bool is_valid = sol_parse_timestamp(call->context, session_zone(call), sol_string_data(&args->string),
                                        args->string.length, &micros);
    return is_valid ? SOL_VALUE(i64, micros) : cast_any(call, args);
}
SOL_LOOP(parse_timestamp, int64_t, SolString)

SOL_INLINE SolValue double_to_int(SolCall *call, const SolValue *args) {
    return SOL_LIKELY(fabs(args->f64) < 0x1p31) ? SOL_VALUE(i32, (int32_t)args->f64) : cast_any(call, args);
}
SOL_LOOP(double_to_int, int32_t, double)

SOL_INLINE SolValue double_to_bigint(SolCall *call, const SolValue *args) {
    return SOL_LIKELY(fabs(args->f64) < 0x1p63) ? SOL_VALUE(i64, (int64_t)args->f64) : cast_any(call, args);
}
SOL_LOOP(double_to_bigint, int64_t, double)

SOL_INLINE SolValue timestamp_to_date(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, sol_days_from_micros(sol_zone_to_local(session_zone(call), args->i64)));
}
SOL_LOOP(timestamp_to_date, int32_t, int64_t)

SOL_INLINE SolValue ntz_to_date(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, sol_days_from_micros(args->i64));
}
SOL_LOOP(ntz_to_date, int32_t, int64_t)

SOL_INLINE SolValue date_to_timestamp(SolCall *call, const SolValue *args) {
    int64_t local;
    return sol_micros_from_days(args->i32, 0, &local) ? SOL_VALUE(i64, sol_zone_to_utc(session_zone(call), local))
                                                      : cast_any(call, args);
}
SOL_LOOP(date_to_timestamp, int64_t, int32_t)

SOL_INLINE SolValue ntz_to_timestamp(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, sol_zone_to_utc(session_zone(call), args->i64));
}
SOL_LOOP(ntz_to_timestamp, int64_t, int64_t)

const SolFunction *sol_cast_function(const SolType *from, const SolType *to) {
    static const struct {
        SolTypeId from;
        SolTypeId to;
        SolFunction function;
    } pairs[] = {
        {SOL_INT, SOL_STRING, {"cast", SOL_LOOPED(spell_int)}},
        {SOL_BIGINT, SOL_STRING, {"cast", SOL_LOOPED(spell_bigint)}},
        {SOL_DATE, SOL_STRING, {"cast", SOL_LOOPED(spell_date)}},
        {SOL_STRING, SOL_DECIMAL, {"cast", SOL_LOOPED(parse_decimal)}},
        {SOL_DOUBLE, SOL_DECIMAL, {"cast", SOL_LOOPED(double_to_decimal)}},
        {SOL_STRING, SOL_INT, {"cast", SOL_LOOPED(parse_int)}},
        {SOL_STRING, SOL_BIGINT, {"cast", SOL_LOOPED(parse_bigint)}},
        {SOL_STRING, SOL_DOUBLE, {"cast", SOL_LOOPED(parse_double)}},
        {SOL_STRING, SOL_DATE, {"cast", SOL_LOOPED(parse_date)}},
        {SOL_STRING, SOL_TIMESTAMP, {"cast", SOL_LOOPED(parse_timestamp)}},
        {SOL_DOUBLE, SOL_INT, {"cast", SOL_LOOPED(double_to_int)}},
        {SOL_DOUBLE, SOL_BIGINT, {"cast", SOL_LOOPED(double_to_bigint)}},
        {SOL_TIMESTAMP, SOL_DATE, {"cast", SOL_LOOPED(timestamp_to_date)}},
        {SOL_TIMESTAMP_NTZ, SOL_DATE, {"cast", SOL_LOOPED(ntz_to_date)}},
        {SOL_DATE, SOL_TIMESTAMP, {"cast", SOL_LOOPED(date_to_timestamp)}},
        {SOL_TIMESTAMP_NTZ, SOL_TIMESTAMP, {"cast", SOL_LOOPED(ntz_to_timestamp)}},
    };
    static const SolFunction exact = {"cast", .body = cast_any, cast_exact_kernel,
                                      .flags = SOL_CHEAP | SOL_TAKES_NARROW};
    static const SolFunction to_double = {"cast", .body = cast_any, cast_to_double_kernel,
                                          .flags = SOL_CHEAP | SOL_TAKES_NARROW};
    static const SolFunction relabel = {"cast", .body = cast_any, relabel_kernel, .flags = SOL_CHEAP};

    static const SolFunction spell_wide = {"cast", SOL_LOOPED(spell)};
    static const SolFunction general = {"cast", .body = cast_any};

    for (size_t i = 0; i < SOL_COUNT_OF(pairs); i++)
        if (pairs[i].from == from->id && pairs[i].to == to->id && to->layout != SOL_LAYOUT_I128)
            return &pairs[i].function;
    if (sol_type_is_exact(to) && (sol_type_is_exact(from) || from->id == SOL_BOOLEAN))
        return &exact;
    if (to->id == SOL_DOUBLE && sol_type_is_numeric(from))
        return &to_double;
    if (from->layout == SOL_LAYOUT_STRING && to->layout == SOL_LAYOUT_STRING)
        return &relabel;
    if (to->id == SOL_STRING && from->width == 8)
        return &spell_wide;
    return &general;
}
