/* Functions on timestamps and times of day. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/temporal.h"
#include "kernels/functions/text.h"

#include <math.h>

/* Microseconds for the units up to a week, and months for the rest. */
static const int64_t unit_sizes[] = {1,
                                     1000,
                                     SOL_MICROS_PER_SECOND,
                                     SOL_MICROS_PER_MINUTE,
                                     SOL_MICROS_PER_HOUR,
                                     SOL_MICROS_PER_DAY,
                                     7 * SOL_MICROS_PER_DAY,
                                     1,
                                     3,
                                     12};

SOL_INLINE uint32_t second_of_day(const SolCall *call, int64_t slot) {
    int64_t micros = sol_arg_type(call, 0)->id == SOL_TIME ? slot / 1000 : sol_zone_to_local(call->data, slot);
    return (uint32_t)((uint64_t)sol_floor_mod(micros, SOL_MICROS_PER_DAY) / SOL_MICROS_PER_SECOND);
}

SOL_INLINE SolValue hour(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(second_of_day(call, args->i64) / 3600));
}
SOL_INLINE SolValue minute(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(second_of_day(call, args->i64) / 60 % 60));
}
SOL_INLINE SolValue second(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(second_of_day(call, args->i64) % 60));
}
SOL_LOOP(hour, int32_t, int64_t)
SOL_LOOP(minute, int32_t, int64_t)
SOL_LOOP(second, int32_t, int64_t)

/* Saturates, so that it never decreases. */
SOL_INLINE int64_t truncated(const SolZone *zone, int64_t micros, SolTimeUnit unit, int64_t size) {
    int64_t local = sol_zone_to_local(zone, micros);
    int64_t start;
    if (unit <= SOL_UNIT_DAY)
        return __builtin_sub_overflow(local, sol_floor_mod(local, size), &start)
                   ? INT64_MIN
                   : sol_zone_to_utc_near(zone, start, micros);
    return sol_micros_from_days(sol_truncate_date(sol_days_from_micros(local), unit), 0, &start)
               ? sol_zone_to_utc(zone, start)
               : INT64_MIN;
}

static SolValue date_trunc(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[1]);
    return unit == SOL_UNIT_UNKNOWN ? SOL_NULL_VALUE
                                    : SOL_VALUE(i64, truncated(call->data, args[0].i64, unit, unit_sizes[unit]));
}

SOL_INLINE void truncate_rows(const SolZone *zone, const int64_t *source, size_t rows, SolTimeUnit unit, int64_t size,
                              int64_t *target) {
    for (size_t row = 0; row < rows; row++)
        target[row] = truncated(zone, source[row], unit, size);
}

/* The common units get loops of their own, in which the divisor is a constant. */
static bool date_trunc_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    if (args[1].form != SOL_CONSTANT)
        return false;
    SolTimeUnit unit = sol_time_unit(call, &SOL_VALUE(string, *SOL_SLOTS(SolString, &args[1])));
    switch (unit) {
    case SOL_UNIT_UNKNOWN: return false;
    case SOL_UNIT_MINUTE: truncate_rows(call->data, args->data, rows, unit, SOL_MICROS_PER_MINUTE, result->data); break;
    case SOL_UNIT_HOUR: truncate_rows(call->data, args->data, rows, unit, SOL_MICROS_PER_HOUR, result->data); break;
    case SOL_UNIT_DAY: truncate_rows(call->data, args->data, rows, unit, SOL_MICROS_PER_DAY, result->data); break;
    default: truncate_rows(call->data, args->data, rows, unit, unit_sizes[unit], result->data); break;
    }
    return true;
}

/* The timestamp goes first, which is where pruning looks for it. */
static void bind_date_trunc(SolBinding *binding) {
    SOL_SWAP(binding->args.items[0], binding->args.items[1]);
    sol_bind_zone(binding);
}

static SolValue fail_unit(SolCall *call, const char *error_class, const SolValue *name) {
    return sol_fail(call, error_class, "`%s` does not take the unit '%.*s'.", call->expr->call.function->name,
                    SOL_SPAN_ARGS(sol_span(name)));
}

static SolValue timestamp_add(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[0]);
    if (unit == SOL_UNIT_UNKNOWN)
        return fail_unit(call, "INVALID_PARAMETER_VALUE.DATETIME_UNIT", &args[0]);
    int64_t amount;
    int64_t result;
    bool in_months = unit >= SOL_UNIT_MONTH;
    bool fits =
        !__builtin_mul_overflow(args[1].i64, unit_sizes[unit], &amount) &&
        sol_timestamp_add(call->data, args[2].i64, in_months ? amount : 0, in_months ? 0 : amount / SOL_MICROS_PER_DAY,
                          in_months ? 0 : amount % SOL_MICROS_PER_DAY, &result);
    return fits ? SOL_VALUE(i64, result) : sol_fail_datetime(call);
}

static void bind_timestamp_add(SolBinding *binding) {
    const SolValue *unit = sol_bind_known(binding, 0);
    if (unit && sol_scanner_is(sol_scanner_of(&unit->string), "dayofyear"))
        binding->args.items[0] = sol_expr_string(binding->context, "DAY");
    binding->type = sol_bind_type(binding, 2);
    binding->data = sol_zone_of(binding->context, binding->type);
}

static int64_t whole_months_between(int64_t start, int64_t end) {
    int32_t start_day = sol_days_from_micros(start);
    int32_t end_day = sol_days_from_micros(end);
    int time_order = SOL_ORDER(sol_floor_mod(end, SOL_MICROS_PER_DAY), sol_floor_mod(start, SOL_MICROS_PER_DAY));
    if (SOL_ORDER(end_day, start_day) == -time_order)
        end_day += time_order; /* the last day is not complete */
    SolDate from = sol_date_from_days(start_day);
    SolDate to = sol_date_from_days(end_day);
    return (((int64_t)(to.year - from.year) * 12 + to.month - from.month) * 32 + to.day - from.day) / 32;
}

SOL_INLINE SolValue timestamp_diff(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[0]);
    if (unit == SOL_UNIT_UNKNOWN)
        return fail_unit(call, "INVALID_PARAMETER_VALUE.DATETIME_UNIT", &args[0]);
    int64_t start = sol_zone_to_local(call->data, args[1].i64);
    int64_t end = sol_zone_to_local(call->data, args[2].i64);
    int64_t amount;
    if (unit >= SOL_UNIT_MONTH)
        amount = whole_months_between(start, end);
    else if (__builtin_sub_overflow(end, start, &amount))
        return sol_fail_overflow(call);
    return SOL_VALUE(i64, amount / unit_sizes[unit]);
}
SOL_LOOP(timestamp_diff, int64_t, SolString, int64_t, int64_t)

static SolValue months_between(SolCall *call, const SolValue *args) {
    SolDate dates[2];
    int64_t seconds[2];
    bool both_end_months = true;
    for (size_t i = 0; i < 2; i++) {
        int32_t day = sol_days_from_micros(sol_zone_to_local(call->data, args[i].i64));
        int64_t midnight = sol_zone_to_utc(call->data, (int64_t)((uint64_t)day * SOL_MICROS_PER_DAY));
        dates[i] = sol_date_from_days(day);
        seconds[i] = dates[i].day * SOL_SECONDS_PER_DAY +
                     (int64_t)((uint64_t)args[i].i64 - (uint64_t)midnight) / SOL_MICROS_PER_SECOND;
        both_end_months &= dates[i].day == sol_days_in_month(dates[i].year, dates[i].month);
    }
    double months = (dates[0].year - dates[1].year) * 12 + dates[0].month - dates[1].month;
    if (dates[0].day == dates[1].day || both_end_months)
        return SOL_VALUE(f64, months);
    months += (double)(seconds[0] - seconds[1]) / (31 * SOL_SECONDS_PER_DAY);
    return SOL_VALUE(f64, args[2].boolean ? floor(months * 1e8 + 0.5) / 1e8 : months);
}

SOL_INLINE SolValue unix_seconds(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, sol_floor_div(args->i64, SOL_MICROS_PER_SECOND));
}
SOL_INLINE SolValue unix_millis(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, sol_floor_div(args->i64, 1000));
}
SOL_INLINE SolValue unix_micros(SOL_UNUSED SolCall *call, const SolValue *args) { return *args; }
SOL_LOOP(unix_seconds, int64_t, int64_t)
SOL_LOOP(unix_millis, int64_t, int64_t)
SOL_LOOP(unix_micros, int64_t, int64_t)

SOL_INLINE SolValue from_units(SolCall *call, const SolValue *args) {
    int64_t micros;
    return __builtin_mul_overflow(args->i64, *(const int64_t *)call->data, &micros) ? sol_fail_overflow(call)
                                                                                    : SOL_VALUE(i64, micros);
}
SOL_LOOP(from_units, int64_t, int64_t)

static void bind_from_units(SolBinding *binding) { sol_bind_coerce(binding, 0, sol_type(SOL_BIGINT)); }

/* Unlike a cast, this saturates. */
SOL_INLINE SolValue from_real_seconds(SolCall *call SOL_UNUSED, const SolValue *args) {
    double micros = args->f64 * SOL_MICROS_PER_SECOND;
    if (!__builtin_isfinite(args->f64))
        return SOL_NULL_VALUE;
    return SOL_VALUE(i64, micros >= 0x1p63 ? INT64_MAX : micros <= -0x1p63 ? INT64_MIN : (int64_t)micros);
}
SOL_LOOP(from_real_seconds, int64_t, double)

static void bind_timestamp_seconds(SolBinding *binding) {
    static const SolFunction of_reals = {SOL_LOOPED(from_real_seconds)};
    if (sol_type_is_integer(sol_bind_type(binding, 0))) {
        bind_from_units(binding);
    } else if (sol_type_is_floating(sol_bind_type(binding, 0))) {
        sol_bind_coerce(binding, 0, sol_type(SOL_DOUBLE));
        binding->function = &of_reals;
        binding->can_raise = false;
    } else {
        binding->instead = sol_expr_cast(binding->context, binding->args.items[0], binding->type);
    }
}

static const SolZone *named_zone(SolCall *call, const SolValue *name) {
    return sol_zone_require(call->context, sol_string_data(&name->string), name->string.length);
}

SOL_INLINE SolValue from_utc(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, sol_zone_to_local(call->data ? call->data : named_zone(call, &args[1]), args[0].i64));
}
SOL_LOOP(from_utc, int64_t, int64_t, SolString)

SOL_INLINE SolValue to_utc(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, sol_zone_to_utc(call->data ? call->data : named_zone(call, &args[1]), args[0].i64));
}
SOL_LOOP(to_utc, int64_t, int64_t, SolString)

static void bind_named_zone(SolBinding *binding) {
    const SolValue *name = sol_bind_known(binding, 1);
    binding->data = name ? sol_zone_find(binding->context, sol_string_data(&name->string), name->string.length) : NULL;
    binding->can_raise = !binding->data;
}

static SolValue convert_timezone(SolCall *call, const SolValue *args) {
    const SolValue *target = &args[call->arg_count - 2];
    const SolZone *source = call->arg_count == 3 ? named_zone(call, &args[0]) : sol_zone_session(call->context);
    return SOL_VALUE(i64, sol_zone_to_local(named_zone(call, target), sol_zone_to_utc(source, target[1].i64)));
}

static SolValue fail_field(SolCall *call) {
    return sol_fail(call, "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", "A field of `%s` is out of its range.",
                    call->expr->call.function->name);
}

/* From an hour, a minute and a decimal with six places; -1 if they are out of range. */
static int64_t time_of_day(const SolValue *fields, int64_t most_micros) {
    if (fields[0].i32 < 0 || fields[0].i32 > 23 || fields[1].i32 < 0 || fields[1].i32 > 59 || fields[2].i64 < 0 ||
        fields[2].i64 > most_micros)
        return -1;
    return fields[0].i32 * SOL_MICROS_PER_HOUR + fields[1].i32 * SOL_MICROS_PER_MINUTE + fields[2].i64;
}

static SolValue timestamp_in_zone(SolCall *call, int64_t days, int64_t time, const SolValue *zone_name) {
    const SolZone *zone = sol_zone_of(call->context, call->expr->type);
    if (zone_name)
        zone = call->is_try ? sol_zone_find(call->context, sol_span(zone_name).data, zone_name->string.length)
                            : named_zone(call, zone_name);
    int64_t local;
    return zone && sol_micros_from_days(days, time, &local) ? SOL_VALUE(i64, sol_zone_to_utc(zone, local))
                                                            : sol_fail_overflow(call);
}

static SolValue make_timestamp(SolCall *call, const SolValue *args) {
    if (args[5].i64 > SOL_MICROS_PER_MINUTE && args[5].i64 < SOL_MICROS_PER_MINUTE + SOL_MICROS_PER_SECOND)
        return sol_fail(call, "INVALID_FRACTION_OF_SECOND", "The seconds must lie between 0 and 60.");
    int64_t time = time_of_day(&args[3], SOL_MICROS_PER_MINUTE);
    if (time < 0 || !sol_date_is_valid(args[0].i32, args[1].i32, args[2].i32))
        return fail_field(call);
    return timestamp_in_zone(call, sol_days_from_date(args[0].i32, args[1].i32, args[2].i32), time,
                             call->arg_count > 6 ? &args[6] : NULL);
}

static SolValue join_date_and_time(SolCall *call, const SolValue *args) {
    return timestamp_in_zone(call, args[0].i32, call->arg_count > 1 ? args[1].i64 / 1000 : 0,
                             call->arg_count > 2 ? &args[2] : NULL);
}

static SolValue make_time(SolCall *call, const SolValue *args) {
    int64_t time = time_of_day(args, SOL_MICROS_PER_MINUTE - 1);
    if (time < 0)
        return sol_fail(call, "DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION",
                        "A field of `make_time` is out of its range.");
    return SOL_VALUE(i64, time * 1000);
}

static void bind_seconds_field(SolBinding *binding) {
    sol_bind_coerce(binding, binding->args.count > 3 ? 5 : 2, sol_type_decimal(16, 6));
}

static SolValue time_diff(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[0]);
    if (unit > SOL_UNIT_HOUR)
        return fail_unit(call, "INVALID_PARAMETER_VALUE.TIME_UNIT", &args[0]);
    return SOL_VALUE(i64, (args[2].i64 - args[1].i64) / (1000 * unit_sizes[unit]));
}

static SolValue time_trunc(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[0]);
    if (unit > SOL_UNIT_HOUR)
        return fail_unit(call, "INVALID_PARAMETER_VALUE.TIME_UNIT", &args[0]);
    return SOL_VALUE(i64, args[1].i64 - args[1].i64 % (1000 * unit_sizes[unit]));
}

static void bind_now(SolBinding *binding) {
    SolContext *context = binding->context;
    int64_t now = context->now_micros;
    if (binding->type->id != SOL_TIMESTAMP)
        now = sol_zone_to_local(sol_zone_session(context), now);
    if (binding->type->id == SOL_TIME) {
        SolValue precision = sol_bind_constant(binding, 0);
        if (precision.is_null || precision.i32 < 0 || precision.i32 > 6)
            sol_raise("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                      "The precision of `current_time` must lie between 0 and 6.");
        binding->type = sol_type_time(precision.i32);
        now = (sol_floor_mod(now, SOL_MICROS_PER_DAY) - now % (int64_t)sol_powers_of_ten[6 - precision.i32]) * 1000;
    }
    binding->instead = sol_expr_computed(context, binding->type, SOL_VALUE(i64, now));
}

static void bind_current_timezone(SolBinding *binding) {
    binding->instead = sol_expr_string(binding->context, binding->context->settings.time_zone);
}

#define FIELDS "int, int, int, int, int, numeric"
#define MAKE_TIMESTAMP(more, type) FIELDS more " -> " type, make_timestamp, .bind = bind_seconds_field
#define FROM_UNITS(unit) SOL_LOOPED(from_units), .flags = SOL_RAISES | SOL_INCREASING, .data = &unit_sizes[unit]

static const SolFunction functions[] = {
    {"hour", "datetime -> int", SOL_LOOPED(hour), .bind = sol_bind_zone},
    {"hour", "time -> int", SOL_LOOPED(hour)},
    {"minute", "datetime -> int", SOL_LOOPED(minute), .bind = sol_bind_zone},
    {"minute", "time -> int", SOL_LOOPED(minute)},
    {"second", "datetime -> int", SOL_LOOPED(second), .bind = sol_bind_zone},
    {"second", "time -> int", SOL_LOOPED(second)},
    {"date_trunc", "string, timestamp -> timestamp", date_trunc, date_trunc_kernel, bind_date_trunc,
     .flags = SOL_INCREASING},
    {"timestampadd", "string, bigint, datetime -> datetime", timestamp_add, .bind = bind_timestamp_add,
     .flags = SOL_RAISES},
    {"timestampdiff", "string, timestamp, timestamp -> bigint", SOL_LOOPED(timestamp_diff),
     .bind = sol_bind_session_zone, .flags = SOL_RAISES},
    {"months_between", "timestamp, timestamp, boolean=true -> double", months_between, .bind = sol_bind_zone},
    {"unix_seconds", "timestamp -> bigint", SOL_LOOPED(unix_seconds), .flags = SOL_INCREASING},
    {"unix_millis", "timestamp -> bigint", SOL_LOOPED(unix_millis), .flags = SOL_INCREASING},
    {"unix_micros", "timestamp -> bigint", SOL_LOOPED(unix_micros), .flags = SOL_INCREASING},
    {"timestamp_seconds", "numeric -> timestamp", FROM_UNITS(SOL_UNIT_SECOND), .bind = bind_timestamp_seconds},
    {"timestamp_millis", "integral -> timestamp", FROM_UNITS(SOL_UNIT_MILLISECOND), .bind = bind_from_units},
    {"timestamp_micros", "integral -> timestamp", FROM_UNITS(SOL_UNIT_MICROSECOND), .bind = bind_from_units},
    {"from_utc_timestamp", "timestamp, string -> timestamp", SOL_LOOPED(from_utc), .bind = bind_named_zone},
    {"to_utc_timestamp", "timestamp, string -> timestamp", SOL_LOOPED(to_utc), .bind = bind_named_zone},
    {"convert_timezone", "string, timestamp_ntz -> timestamp_ntz", convert_timezone, .flags = SOL_RAISES},
    {"convert_timezone", "string, string, timestamp_ntz -> timestamp_ntz", convert_timezone, .flags = SOL_RAISES},
    {"make_timestamp", MAKE_TIMESTAMP(", string?", "timestamp"), .flags = SOL_RAISES, .aliases = "make_timestamp_ltz"},
    {"make_timestamp", "date, time?, string? -> timestamp", join_date_and_time, .flags = SOL_RAISES,
     .aliases = "make_timestamp_ltz"},
    {"try_make_timestamp", MAKE_TIMESTAMP(", string?", "timestamp"), .flags = SOL_TRY,
     .aliases = "try_make_timestamp_ltz"},
    {"try_make_timestamp", "date, time?, string? -> timestamp", join_date_and_time, .flags = SOL_TRY,
     .aliases = "try_make_timestamp_ltz"},
    {"make_timestamp_ntz", MAKE_TIMESTAMP("", "timestamp_ntz"), .flags = SOL_RAISES},
    {"make_timestamp_ntz", "date, time -> timestamp_ntz", join_date_and_time, .flags = SOL_RAISES},
    {"try_make_timestamp_ntz", MAKE_TIMESTAMP("", "timestamp_ntz"), .flags = SOL_TRY},
    {"try_make_timestamp_ntz", "date, time -> timestamp_ntz", join_date_and_time, .flags = SOL_TRY},
    {"make_time", "int, int, numeric -> time", make_time, .bind = bind_seconds_field, .flags = SOL_RAISES},
    {"time_diff", "string, time, time -> bigint", time_diff, .flags = SOL_RAISES},
    {"time_trunc", "string, time -> time", time_trunc, .flags = SOL_RAISES},
    {"current_timestamp", "-> timestamp", .bind = bind_now, .aliases = "now"},
    {"localtimestamp", "-> timestamp_ntz", .bind = bind_now},
    {"current_time", "int=6 -> time", .bind = bind_now},
    {"current_timezone", "-> string", .bind = bind_current_timezone},
};

const SolFamily sol_timestamp_family = SOL_FAMILY("Timestamps and times", functions);
