/* Faster ways for the common casts. What they do not handle, errors included, they leave to the cast matrix. */
#include "kernels/expr/build.h"
#include "kernels/expr/mask.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/estimate.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/numeric.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

static SolValue cast_any(SolCall *call, const SolValue *args) {
    return sol_cast_value(call, sol_arg_type(call, 0), call->expr->type, args);
}

static int scale_of(const SolType *type) { return type->id == SOL_DECIMAL ? type->scale : 0; }

static bool cast_exact_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    int shift = scale_of(result->type) - scale_of(args->type);
    SolVector narrow;
    SolRounding rounding = result->type->id == SOL_DECIMAL ? SOL_HALF_UP : SOL_DOWN;
    if (sol_decimal_narrow(call->arena, args, rows, &narrow) &&
        sol_narrow_shift(call->arena, &narrow, shift, rounding, rows) &&
        sol_narrow_store(call->arena, &narrow, rows, result))
        return true;
    SolEstimates estimates;
    if (result->type->layout == SOL_LAYOUT_I128 &&
        sol_estimates_load(call->arena, args, SOL_MAX(shift, 0), rows, &estimates) &&
        sol_estimates_store(estimates, SOL_MAX(-shift, 0), rows, result))
        return true;
    const SolInt128 *wide = result->type->id == SOL_DECIMAL ? sol_decimal_widen(call->arena, args, 0, rows) : NULL;
    return wide && sol_wide_store(call->arena, wide, shift, rows, result);
}

static bool cast_floating_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolNumericKernels *kernels = sol_numeric_kernels();
    const int64_t exact = INT64_C(1) << 53;
    bool is_float = result->type->id == SOL_FLOAT;
    int scale = scale_of(args->type);
    SolVector source = *args;
    if (sol_type_is_exact(args->type) && args->type->id != SOL_INT) {
        /* What is rounded on the way must not be rounded again. */
        if (scale > SOL_MOST_EXACT_POWER || !sol_decimal_narrow(call->arena, args, rows, &source) ||
            ((scale || is_float) && !kernels->all_within(source.data, rows, -exact, exact)))
            return false;
    }
    double *doubles = args->type->id == SOL_DOUBLE ? args->data
                      : is_float                   ? SOL_BUFFER(call->arena, double, rows)
                                                   : result->data;
    if (args->type->id != SOL_DOUBLE)
        kernels->to_double(source.type->layout, source.data, sol_exact_powers[scale], rows, doubles);
    for (size_t row = 0; is_float && scale && row < rows; row++)
        if (sol_may_tie_floats(doubles[row]))
            return false;
    if (is_float)
        kernels->to_float(doubles, rows, result->data);
    return true;
}

static bool cast_boolean_kernel(SOL_UNUSED SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolInt128 zero = 0;
    sol_compare_slots(SOL_NE, args, &(SolVector){args->type, SOL_CONSTANT, .data = &zero}, rows, result->data);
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

/* SOL_LOOP for a result of either width. */
#define DECIMAL_LOOP(body, Type)                                                                                       \
    static bool body##_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {                    \
        return sol_loop(call, args, rows, result, body, result->type->width == 8 ? 8 : 16, sizeof(Type), 0, 0);        \
    }

SOL_INLINE SolValue parse_decimal(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    SolInt128 number;
    SolParsed outcome =
        sol_parse_decimal(sol_string_data(&args->string), args->string.length, type->precision, type->scale, &number);
    return outcome == SOL_PARSED ? sol_decimal_value(type, number) : cast_any(call, args);
}
DECIMAL_LOOP(parse_decimal, SolString)

SOL_INLINE SolValue double_to_decimal(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    int64_t number;
    bool fits =
        sol_round_clear_of_ties(args->f64, type->scale, &number) && llabs(number) < sol_powers_of_ten[type->precision];
    return SOL_LIKELY(fits) ? sol_decimal_value(type, number) : cast_any(call, args);
}
DECIMAL_LOOP(double_to_decimal, double)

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
    bool is_valid =
        sol_parse_timestamp(call->context, call->expr->type->id == SOL_TIMESTAMP ? session_zone(call) : NULL,
                            sol_string_data(&args->string), args->string.length, &micros);
    return is_valid ? SOL_VALUE(i64, micros) : cast_any(call, args);
}
SOL_LOOP(parse_timestamp, int64_t, SolString)

SOL_INLINE SolValue double_to_int(SolCall *call, const SolValue *args) {
    return SOL_LIKELY(fabs(args->f64) < 0x1p31) ? SOL_VALUE(i32, (int32_t)args->f64) : cast_any(call, args);
}
SOL_LOOP(double_to_int, int32_t, double)

SOL_INLINE SolValue float_to_int(SolCall *call, const SolValue *args) {
    return SOL_LIKELY(fabsf(args->f32) < 0x1p31F) ? SOL_VALUE(i32, (int32_t)args->f32) : cast_any(call, args);
}
SOL_LOOP(float_to_int, int32_t, float)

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
        {SOL_STRING, SOL_TIMESTAMP_NTZ, {"cast", SOL_LOOPED(parse_timestamp)}},
        {SOL_STRING, SOL_TIMESTAMP, {"cast", SOL_LOOPED(parse_timestamp)}},
        {SOL_FLOAT, SOL_INT, {"cast", SOL_LOOPED(float_to_int)}},
        {SOL_DOUBLE, SOL_INT, {"cast", SOL_LOOPED(double_to_int)}},
        {SOL_DOUBLE, SOL_BIGINT, {"cast", SOL_LOOPED(double_to_bigint)}},
        {SOL_TIMESTAMP, SOL_DATE, {"cast", SOL_LOOPED(timestamp_to_date)}},
        {SOL_TIMESTAMP_NTZ, SOL_DATE, {"cast", SOL_LOOPED(ntz_to_date)}},
        {SOL_DATE, SOL_TIMESTAMP, {"cast", SOL_LOOPED(date_to_timestamp)}},
        {SOL_TIMESTAMP_NTZ, SOL_TIMESTAMP, {"cast", SOL_LOOPED(ntz_to_timestamp)}},
    };
    static const SolFunction exact = {"cast", .body = cast_any, cast_exact_kernel,
                                      .flags = SOL_CHEAP | SOL_TAKES_NARROW};
    static const SolFunction floating = {"cast", .body = cast_any, cast_floating_kernel,
                                         .flags = SOL_CHEAP | SOL_TAKES_NARROW};
    static const SolFunction boolean = {"cast", .body = cast_any, cast_boolean_kernel, .flags = SOL_CHEAP};
    static const SolFunction relabel = {"cast", .body = cast_any, relabel_kernel, .flags = SOL_CHEAP};

    static const SolFunction spell_wide = {"cast", SOL_LOOPED(spell)};
    static const SolFunction general = {"cast", .body = cast_any};

    for (size_t i = 0; i < SOL_COUNT_OF(pairs); i++)
        if (pairs[i].from == from->id && pairs[i].to == to->id)
            return &pairs[i].function;
    if (sol_type_is_exact(to) && (sol_type_is_exact(from) || from->id == SOL_BOOLEAN))
        return &exact;
    if (sol_type_is_numeric(from) && (sol_type_is_floating(to) || to->id == SOL_BOOLEAN))
        return to->id == SOL_BOOLEAN ? &boolean : &floating;
    if (from->layout == SOL_LAYOUT_STRING && to->layout == SOL_LAYOUT_STRING)
        return &relabel;
    if (to->id == SOL_STRING && from->width == 8)
        return &spell_wide;
    return &general;
}
