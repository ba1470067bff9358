/* + - * and / on dates, times and intervals. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/temporal.h"

#include <math.h>

typedef struct Operation {
    const SolZone *zone;
    int sign; /* -1 to subtract or divide */
} Operation;

SOL_INLINE const Operation *operation_of(const SolCall *call) { return call->data; }

void sol_bind_zone(SolBinding *binding) { binding->data = sol_zone_of(binding->context, sol_bind_type(binding, 0)); }
void sol_bind_session_zone(SolBinding *binding) { binding->data = sol_zone_session(binding->context); }

SolValue sol_fail_datetime(SolCall *call) {
    return sol_fail(call, "DATETIME_OVERFLOW", "Datetime operation overflow in `%s`.", call->expr->call.function->name);
}

bool sol_timestamp_add(const SolZone *zone, int64_t micros, int64_t months, int64_t days, int64_t more_micros,
                       int64_t *result) {
    if (months || days) {
        int64_t local = sol_zone_to_local(zone, micros);
        int32_t day = sol_days_from_micros(local);
        if (months != (int32_t)months ||
            __builtin_add_overflow(months ? sol_add_months(day, months) : day, days, &days) ||
            !sol_micros_from_days(days, sol_floor_mod(local, SOL_MICROS_PER_DAY), &local))
            return false;
        micros = sol_zone_to_utc_near(zone, local, micros);
    }
    return !__builtin_add_overflow(micros, more_micros, result);
}

/* Any interval as months, days and microseconds, with the operation's sign. */
typedef struct Span {
    int64_t months;
    int64_t days;
    SolInt128 micros;
} Span;

SOL_INLINE Span span_of(const SolCall *call, const SolValue *interval) {
    int64_t sign = operation_of(call)->sign;
    switch (sol_arg_type(call, 1)->id) {
    case SOL_INTERVAL_MONTHS: return (Span){sign * interval->i32, 0, 0};
    case SOL_INTERVAL_MICROS:
        return (Span){0, sign * (interval->i64 / SOL_MICROS_PER_DAY), sign * (interval->i64 % SOL_MICROS_PER_DAY)};
    default:
        return (Span){sign * interval->interval.months, sign * interval->interval.days,
                      sign * (SolInt128)interval->interval.micros};
    }
}

static SolValue move_timestamp(SolCall *call, const SolValue *args) {
    Span span = span_of(call, &args[1]);
    int64_t result;
    bool fits =
        sol_timestamp_add(operation_of(call)->zone, args[0].i64, span.months, span.days, (int64_t)span.micros, &result);
    return fits ? SOL_VALUE(i64, result) : sol_fail_overflow(call);
}

/* Where the offset never changes, a day-time interval is a plain number of microseconds. */
static bool move_timestamp_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return sol_zone_is_fixed(operation_of(call)->zone) && args[1].type->id == SOL_INTERVAL_MICROS &&
           sol_numeric_kernels()->integers(operation_of(call)->sign < 0 ? SOL_SUBTRACT : SOL_ADD, SOL_LAYOUT_I64,
                                           sol_operand(&args[0]), sol_operand(&args[1]), rows, result->data);
}

SOL_INLINE SolValue move_date(SolCall *call, const SolValue *args) {
    Span span = span_of(call, &args[1]);
    if (span.micros)
        return sol_fail(call, "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
                        "Cannot add hours, minutes or seconds to a date.");
    int64_t days = (span.months ? sol_add_months(args[0].i32, span.months) : args[0].i32) + span.days;
    return days == (int32_t)days ? SOL_VALUE(i32, (int32_t)days) : sol_fail_overflow(call);
}

static bool move_date_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    if (args[1].type->id == SOL_INTERVAL_MONTHS)
        return sol_loop(call, args, rows, result, move_date, sizeof(int32_t), sizeof(int32_t), sizeof(int32_t), 0);
    if (args[1].form != SOL_CONSTANT || args[1].type->id != SOL_INTERVAL_MICROS)
        return false;
    int32_t days = (int32_t)span_of(call, &SOL_VALUE(i64, *SOL_SLOTS(int64_t, &args[1]))).days;
    return sol_numeric_kernels()->integers(SOL_ADD, SOL_LAYOUT_I32, sol_operand(&args[0]), (SolOperand){&days, true},
                                           rows, result->data);
}

static SolValue move_time(SolCall *call, const SolValue *args) {
    SolInt128 nanos = args[0].i64 + (SolInt128)args[1].i64 * 1000 * operation_of(call)->sign;
    return nanos >= 0 && nanos < SOL_MICROS_PER_DAY * 1000 ? SOL_VALUE(i64, (int64_t)nanos) : sol_fail_datetime(call);
}

SOL_INLINE SolValue subtract_dates(SolCall *call, const SolValue *args) {
    int64_t micros;
    return sol_micros_from_days((int64_t)args[0].i32 - args[1].i32, 0, &micros) ? SOL_VALUE(i64, micros)
                                                                                : sol_fail_overflow(call);
}
SOL_LOOP(subtract_dates, int64_t, int32_t, int32_t)

SOL_INLINE SolValue subtract_timestamps(SolCall *call, const SolValue *args) {
    const SolZone *zone = operation_of(call)->zone;
    int64_t micros;
    bool overflows =
        __builtin_sub_overflow(sol_zone_to_local(zone, args[0].i64), sol_zone_to_local(zone, args[1].i64), &micros);
    return overflows ? sol_fail_overflow(call) : SOL_VALUE(i64, micros);
}
SOL_LOOP(subtract_timestamps, int64_t, int64_t, int64_t)

static SolValue subtract_times(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, (args[0].i64 - args[1].i64) / 1000);
}

static SolValue fail_interval(SolCall *call) {
    return sol_fail(call, "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION",
                    "Integer overflow while operating with intervals.");
}

static SolValue checked_interval(SolCall *call, SolInt128 amount) {
    SolValue result = sol_value_from_integer(call->expr->type, amount);
    return sol_value_to_integer(call->expr->type, &result) == amount ? result : fail_interval(call);
}

static SolValue calendar_interval(SolCall *call, SolInt128 months, SolInt128 days, SolInt128 micros) {
    SolCalendarInterval interval = {(int32_t)months, (int32_t)days, (int64_t)micros};
    bool fits = interval.months == months && interval.days == days && interval.micros == micros;
    return fits ? SOL_VALUE(interval, interval) : sol_fail_overflow(call);
}

static SolValue add_intervals(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    if (type->id != SOL_INTERVAL_CALENDAR)
        return checked_interval(call, sol_value_to_integer(type, &args[0]) +
                                          operation_of(call)->sign * sol_value_to_integer(type, &args[1]));
    Span span = span_of(call, &args[1]);
    return calendar_interval(call, args->interval.months + span.months, args->interval.days + span.days,
                             args->interval.micros + span.micros);
}

static SolValue fail_interval_division(SolCall *call) {
    return sol_fail(call, "INTERVAL_DIVIDED_BY_ZERO", "Division by zero. Use `try_divide` to return NULL instead.");
}

static double scaled(const SolCall *call, double amount, double factor) {
    return operation_of(call)->sign < 0 ? amount / factor : amount * factor;
}

static SolValue scale_calendar_interval(SolCall *call, SolCalendarInterval interval, double factor) {
    double months = scaled(call, interval.months, factor);
    double days = scaled(call, interval.days, factor);
    double micros =
        floor(scaled(call, (double)interval.micros, factor) + SOL_MICROS_PER_DAY * (days - trunc(days)) + 0.5);
    if (!(fabs(months) + fabs(days) + fabs(micros) < 0x1p100))
        return sol_fail_overflow(call);
    return calendar_interval(call, (SolInt128)months, (SolInt128)days, (SolInt128)micros);
}

static SolValue scale_interval(SolCall *call, const SolValue *args) {
    const SolType *factor_type = sol_arg_type(call, 1);
    bool divides = operation_of(call)->sign < 0;
    if (factor_type->id == SOL_DOUBLE ? divides && args[1].f64 == 0 : divides && args[1].i128 == 0)
        return fail_interval_division(call);
    if (call->expr->type->id == SOL_INTERVAL_CALENDAR)
        return scale_calendar_interval(call, args[0].interval, args[1].f64);
    SolInt128 amount = sol_value_to_integer(call->expr->type, &args[0]);
    if (factor_type->id == SOL_DOUBLE) {
        double real = round(scaled(call, (double)amount, args[1].f64));
        return fabs(real) < 0x1p100 ? sol_checked_integer(call, (SolInt128)real) : sol_fail_overflow(call);
    }
    SolInt128 factor = sol_decimal_get(factor_type, &args[1]);
    bool fits = divides ? sol_decimal_divide(amount, factor_type->scale, factor, SOL_HALF_UP, &amount)
                        : sol_decimal_multiply(amount, factor, factor_type->scale, &amount);
    return fits ? sol_checked_integer(call, amount) : sol_fail_overflow(call);
}

static SolValue interval_quotient(SolCall *call, const SolValue *args) {
    SolInt128 divisor = sol_value_to_integer(sol_arg_type(call, 1), &args[1]);
    return divisor ? sol_checked_integer(call, sol_value_to_integer(sol_arg_type(call, 0), &args[0]) / divisor)
                   : sol_fail_division(call);
}

static bool choose(SolBinding *binding, const SolType *type, SolBody *body, SolKernel *kernel, unsigned flags) {
    SolFunction function = {.body = body, .kernel = kernel, .flags = flags};
    binding->function = sol_arena_copy(binding->context->arena, &function, sizeof function);
    binding->type = type;
    binding->can_raise = true;
    return true;
}

static void coerce_both(SolBinding *binding, const SolType *type) {
    sol_bind_coerce(binding, 0, type);
    sol_bind_coerce(binding, 1, type);
}

/* A point in time, plus or minus an interval. */
static bool bind_move(SolBinding *binding, Operation *operation) {
    SolContext *context = binding->context;
    const SolType *point = sol_bind_type(binding, 0);
    const SolType *interval = sol_bind_type(binding, 1);
    if (point->id == SOL_TIME && interval->id == SOL_INTERVAL_MICROS)
        return choose(binding, interval->last_unit == SOL_SECOND ? sol_type(SOL_TIME) : point, move_time, NULL, 0);
    if (point->id == SOL_DATE && (interval->id != SOL_INTERVAL_MICROS || interval->last_unit == SOL_DAY)) {
        choose(binding, point, move_date, move_date_kernel, SOL_INCREASING);
        return true;
    }
    if (point->id == SOL_STRING && interval->id != SOL_INTERVAL_MONTHS) {
        sol_bind_coerce(binding, 0, sol_type(SOL_TIMESTAMP));
        binding->instead =
            sol_expr_cast(context, sol_expr_call(context, binding->function->name, binding->args), point);
        return true;
    }
    bool subtracts_months = operation->sign < 0 && interval->id == SOL_INTERVAL_MONTHS;
    if (point->id == SOL_STRING || (sol_type_is_interval(point) && subtracts_months))
        return false;
    if (!sol_type_is_datetime(point))
        sol_bind_mismatch(binding, 0, "TIMESTAMP");
    const SolType *type =
        sol_type(point->id == SOL_DATE || sol_type_is_instant(point) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    sol_bind_coerce(binding, 0, type);
    operation->zone = sol_zone_of(context, type);
    return choose(binding, type, move_timestamp, move_timestamp_kernel,
                  interval->id == SOL_INTERVAL_MICROS ? SOL_INCREASING : 0);
}

static bool bind_difference(SolBinding *binding, Operation *operation) {
    const SolType *type = sol_common_type(binding->context, sol_bind_type(binding, 0), sol_bind_type(binding, 1));
    if (!type || !(sol_type_is_datetime(type) || type->id == SOL_TIME))
        return false;
    if (sol_type_is_timestamp(type))
        type = sol_type(sol_type_is_instant(type) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    coerce_both(binding, type);
    operation->zone = sol_zone_of(binding->context, type);
    if (type->id == SOL_TIME)
        return choose(binding, sol_type_interval(SOL_HOUR, SOL_SECOND), subtract_times, NULL, 0);
    if (type->id == SOL_DATE)
        return choose(binding, sol_type_interval(SOL_DAY, SOL_DAY), subtract_dates, subtract_dates_loop,
                      SOL_INCREASING);
    return choose(binding, sol_type(SOL_INTERVAL_MICROS), subtract_timestamps, subtract_timestamps_loop, 0);
}

static bool bind_sum(SolBinding *binding, Operation *operation) {
    const SolExpr **args = binding->args.items;
    const SolType *common = sol_common_type(binding->context, args[0]->type, args[1]->type);
    if (common && sol_type_is_interval(common)) {
        coerce_both(binding, common);
        return choose(binding, common, add_intervals, NULL, 0);
    }
    bool is_addition = operation->sign > 0;
    if (is_addition && (sol_type_is_interval(args[0]->type) ||
                        (sol_type_is_datetime(args[1]->type) && !sol_type_is_datetime(args[0]->type))))
        SOL_SWAP(args[0], args[1]);
    if (is_addition && sol_type_is_datetime(args[0]->type) && args[1]->type->id == SOL_VOID)
        sol_bind_coerce(binding, 1, sol_type(SOL_INTERVAL_MICROS));
    if (sol_type_is_interval(args[1]->type))
        return bind_move(binding, operation);
    if (!is_addition && bind_difference(binding, operation))
        return true;
    if (sol_type_is_interval(args[0]->type) && sol_type_is_datetime(args[1]->type))
        sol_bind_mismatch(binding, 1, sol_type_label(binding->context->arena, args[0]->type));
    if (args[0]->type->id == SOL_DATE)
        binding->instead = sol_expr_call(binding->context, is_addition ? "date_add" : "date_sub", binding->args);
    return binding->instead;
}

static bool bind_product(SolBinding *binding, const Operation *operation) {
    const SolExpr **args = binding->args.items;
    if (operation->sign > 0 && sol_type_is_interval(args[1]->type))
        SOL_SWAP(args[0], args[1]);
    SolTypeId id = args[0]->type->id;
    if (!sol_type_is_interval(args[0]->type))
        return false;
    bool is_exact = id != SOL_INTERVAL_CALENDAR && sol_type_is_exact(args[1]->type);
    sol_bind_coerce(binding, 1, is_exact ? sol_decimal_for_type(args[1]->type) : sol_type(SOL_DOUBLE));
    return choose(binding, sol_type(id), scale_interval, NULL, 0);
}

bool sol_bind_temporal_operator(SolBinding *binding, SolOperator kind) {
    const SolType *left = sol_bind_type(binding, 0);
    const SolType *right = sol_bind_type(binding, 1);
    if (left->id < SOL_DATE && right->id < SOL_DATE)
        return false;
    Operation *operation = SOL_NEW(binding->context->arena, Operation);
    operation->sign = kind == SOL_ADD || kind == SOL_MULTIPLY ? 1 : -1;
    bool is_bound = false;
    if (kind <= SOL_SUBTRACT)
        is_bound = bind_sum(binding, operation);
    else if (kind <= SOL_DIVIDE)
        is_bound = bind_product(binding, operation);
    else if (kind == SOL_QUOTIENT && left->id == right->id && sol_type_is_interval(left) &&
             left->id != SOL_INTERVAL_CALENDAR)
        is_bound = choose(binding, sol_type(SOL_BIGINT), interval_quotient, NULL, 0);
    binding->data = is_bound ? operation : binding->data;
    return is_bound;
}
