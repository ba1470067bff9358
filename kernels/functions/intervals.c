/* Making intervals, and extracting the fields of intervals, dates and timestamps. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/temporal.h"
#include "kernels/functions/text.h"

/* From hours, minutes and a decimal with six places. */
static SolInt128 clock_micros(const SolValue *fields) {
    return (SolInt128)fields[0].i32 * SOL_MICROS_PER_HOUR + (SolInt128)fields[1].i32 * SOL_MICROS_PER_MINUTE +
           fields[2].i64;
}

static SolValue make_interval(SolCall *call, const SolValue *args) {
    SolCalendarInterval interval;
    bool overflows = __builtin_add_overflow(12 * (int64_t)args[0].i32, args[1].i32, &interval.months) ||
                     __builtin_add_overflow(7 * (int64_t)args[2].i32, args[3].i32, &interval.days) ||
                     __builtin_add_overflow(clock_micros(&args[4]), 0, &interval.micros);
    return overflows ? sol_fail_overflow(call) : SOL_VALUE(interval, interval);
}

static SolValue fail_interval(SolCall *call) {
    return sol_fail(call, "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "The interval of `%s` overflows.",
                    call->expr->call.function->name);
}

static SolValue make_day_time(SolCall *call, const SolValue *args) {
    int64_t micros;
    return __builtin_add_overflow((SolInt128)args[0].i32 * SOL_MICROS_PER_DAY, clock_micros(&args[1]), &micros)
               ? fail_interval(call)
               : SOL_VALUE(i64, micros);
}

static SolValue make_year_month(SolCall *call, const SolValue *args) {
    int32_t months;
    return __builtin_add_overflow(12 * (int64_t)args[0].i32, args[1].i32, &months) ? fail_interval(call)
                                                                                   : SOL_VALUE(i32, months);
}

static void bind_last_as_seconds(SolBinding *binding) {
    sol_bind_coerce(binding, binding->args.count - 1, sol_type_decimal(18, 6));
}

static const SolIntervalUnit units[] = {SOL_YEAR, SOL_MONTH, SOL_DAY, SOL_HOUR, SOL_MINUTE, SOL_SECOND};

/* The arguments are the field's name and the interval. */
static SolValue interval_field(SolCall *call, const SolValue *args) {
    SolIntervalUnit unit = *(const SolIntervalUnit *)call->data;
    const SolType *type = sol_arg_type(call, 1);
    int64_t amount = unit <= SOL_MONTH                   ? args[1].i32
                     : type->id == SOL_INTERVAL_CALENDAR ? args[1].interval.micros
                                                         : args[1].i64;
    if (unit != SOL_YEAR && unit != SOL_DAY)
        amount %= sol_interval_unit_size(unit - 1);
    amount /= unit == SOL_SECOND ? 1 : sol_interval_unit_size(unit);
    return sol_value_from_integer(
        call->expr->type, amount + (unit == SOL_DAY && type->id == SOL_INTERVAL_CALENDAR ? args[1].interval.days : 0));
}

static SolValue seconds_with_fraction(SolCall *call, const SolValue *args) {
    int64_t micros =
        sol_arg_type(call, 1)->id == SOL_TIME ? args[1].i64 / 1000 : sol_zone_to_local(call->data, args[1].i64);
    return SOL_VALUE(i64, sol_floor_mod(micros, SOL_MICROS_PER_MINUTE));
}

/* The first six are the units of intervals, in order. */
static const struct {
    const char *names;
    const char *function;
} fields[] = {
    {"year y years yr yrs", "year"},
    {"month mon mons months", "month"},
    {"day d days", "day"},
    {"hour h hours hr hrs", "hour"},
    {"minute m min mins minutes", "minute"},
    {"second s sec seconds secs", NULL},
    {"yearofweek", "yearofweek"},
    {"quarter qtr", "quarter"},
    {"week w weeks", "weekofyear"},
    {"dayofweek dow", "dayofweek"},
    {"dayofweek_iso dow_iso", "weekday"},
    {"doy", "dayofyear"},
};

static bool has_field(const SolType *type, size_t field) {
    if (type->id == SOL_TIME)
        return field >= SOL_HOUR && field <= SOL_SECOND;
    if (type->id == SOL_INTERVAL_CALENDAR)
        return field <= SOL_SECOND;
    return sol_type_is_interval(type) ? field >= type->first_unit && field <= type->last_unit
                                      : field < SOL_COUNT_OF(fields);
}

static void bind_extract(SolBinding *binding) {
    static const SolFunction of_interval = {.body = interval_field};
    static const SolFunction seconds = {.body = seconds_with_fraction};
    SolContext *context = binding->context;
    SolValue name = sol_bind_constant(binding, 0);
    const SolType *type = sol_bind_type(binding, 1);
    if (name.is_null) {
        binding->instead = sol_expr_null(context, sol_type(SOL_DOUBLE));
        return;
    }
    size_t field = 0;
    while (field < SOL_COUNT_OF(fields) && !sol_scanner_is(sol_scanner_of(&name.string), fields[field].names))
        field++;
    if (!has_field(type, field))
        sol_raise("INVALID_EXTRACT_FIELD", "Cannot extract `%.*s` from \"%s\".", SOL_SPAN_ARGS(sol_span(&name)),
                  sol_type_label(context->arena, type));
    binding->type = field == SOL_SECOND ? sol_type_decimal(8, 6)
                                        : sol_type(field == SOL_YEAR || field == SOL_DAY ? SOL_INT : SOL_TINYINT);
    if (sol_type_is_interval(type)) {
        binding->function = &of_interval;
        binding->data = &units[field];
    } else if (field == SOL_SECOND) {
        if (type->id != SOL_TIME && type->id != SOL_TIMESTAMP_NTZ)
            sol_bind_coerce(binding, 1, sol_type(SOL_TIMESTAMP));
        binding->function = &seconds;
        binding->data = sol_zone_of(context, sol_bind_type(binding, 1));
    } else {
        binding->instead = sol_expr_call(context, fields[field].function, SOL_EXPRS(context, binding->args.items[1]));
        if (!strcmp(fields[field].function, "weekday"))
            binding->instead = sol_expr_call(
                context, "+", SOL_EXPRS(context, binding->instead, sol_expr_integer(context, sol_type(SOL_INT), 1)));
    }
}

#define MAKE_INTERVAL                                                                                                  \
    "int=0, int=0, int=0, int=0, int=0, int=0, numeric=0 -> interval", make_interval, .bind = bind_last_as_seconds

static const SolFunction functions[] = {
    {"make_interval", MAKE_INTERVAL, .flags = SOL_RAISES},
    {"try_make_interval", MAKE_INTERVAL, .flags = SOL_TRY},
    {"make_dt_interval", "int=0, int=0, int=0, numeric=0 -> day_time", make_day_time, .bind = bind_last_as_seconds,
     .flags = SOL_RAISES},
    {"make_ym_interval", "int=0, int=0 -> year_month", make_year_month, .flags = SOL_RAISES},
    {"extract", "string, any -> numeric", .bind = bind_extract, .aliases = "date_part datepart"},
};

const SolFamily sol_interval_family = SOL_FAMILY("Intervals and fields", functions);
