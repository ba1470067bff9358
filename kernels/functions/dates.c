/* Functions on dates. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/date_parts.h"
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/temporal.h"
#include "kernels/functions/text.h"

const char *const sol_month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                       "July",    "August",   "September", "October", "November", "December"};
const char *const sol_day_names[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

static const SolDatePart parts[] = {SOL_PART_YEAR, SOL_PART_QUARTER,     SOL_PART_MONTH,
                                    SOL_PART_DAY,  SOL_PART_MONTH_START, SOL_PART_DAY_OF_WEEK};

static SolValue date_part(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, sol_date_part(*(const SolDatePart *)call->data, args->i32, sol_date_from_days(args->i32),
                                        (uint32_t)sol_weekday(args->i32)));
}

static bool date_part_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return sol_date_kernels()->part(*(const SolDatePart *)call->data, args->data, rows, result->data);
}

SOL_INLINE SolValue weekday(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, sol_weekday(args->i32));
}
SOL_LOOP(weekday, int32_t, int32_t)

SOL_INLINE int32_t days_into_year(int32_t days) {
    return (int32_t)(days - sol_days_from_date(sol_date_from_days(days).year, 1, 1));
}

SOL_INLINE SolValue day_of_year(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, days_into_year(args->i32) + 1);
}
SOL_LOOP(day_of_year, int32_t, int32_t)

/* An ISO week belongs to the year of its Thursday. */
SOL_INLINE int32_t thursday_of(int32_t days) { return (int32_t)((int64_t)days + 3 - sol_weekday(days)); }

SOL_INLINE SolValue week_of_year(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, days_into_year(thursday_of(args->i32)) / 7 + 1);
}
SOL_LOOP(week_of_year, int32_t, int32_t)

static SolValue year_of_week(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, sol_date_from_days(thursday_of(args->i32)).year);
}

SOL_INLINE SolValue day_name(SOL_UNUSED SolCall *call, const SolValue *args) {
    return sol_string_value(sol_day_names[sol_weekday(args->i32)], 3);
}
SOL_LOOP(day_name, SolString, int32_t)

SOL_INLINE SolValue month_name(SOL_UNUSED SolCall *call, const SolValue *args) {
    return sol_string_value(sol_month_names[sol_date_from_days(args->i32).month - 1], 3);
}
SOL_LOOP(month_name, SolString, int32_t)

static const SolOperator adding = SOL_ADD;
static const SolOperator subtracting = SOL_SUBTRACT;

/* Like Spark, this wraps around. */
static SolValue combine_days(SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(args[0].i32 + (call->data == &adding ? 1 : -1) * (int64_t)args[1].i32));
}

static bool combine_days_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return sol_numeric_kernels()->integers(*(const SolOperator *)call->data, SOL_LAYOUT_I32, sol_operand(&args[0]),
                                           sol_operand(&args[1]), rows, result->data);
}

static void bind_day_count(SolBinding *binding) {
    SolTypeId id = sol_bind_type(binding, 1)->id;
    if (id > SOL_INT && id != SOL_STRING)
        sol_bind_mismatch(binding, 1, "INT");
    sol_bind_coerce(binding, 1, sol_type(SOL_INT));
}

SOL_INLINE SolValue date_value(SolCall *call, int64_t days) {
    return days == (int32_t)days ? SOL_VALUE(i32, (int32_t)days) : sol_fail_overflow(call);
}

SOL_INLINE SolValue add_months(SolCall *call, const SolValue *args) {
    return date_value(call, sol_add_months(args[0].i32, args[1].i32));
}
SOL_LOOP(add_months, int32_t, int32_t, int32_t)

SOL_INLINE SolValue last_day(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolDate date = sol_date_from_days(args->i32);
    return SOL_VALUE(i32, (int32_t)((int64_t)args->i32 + sol_days_in_month(date.year, date.month) - date.day));
}
SOL_LOOP(last_day, int32_t, int32_t)

static SolValue next_day(SolCall *call, const SolValue *args) {
    SolSpan name = sol_span(&args[1]);
    for (int day = 0; day < 7; day++) {
        bool is_abbreviation = name.length == 2 || name.length == 3;
        if ((is_abbreviation || name.length == strlen(sol_day_names[day])) &&
            !strncasecmp(name.data, sol_day_names[day], name.length))
            return date_value(call, (int64_t)args[0].i32 + 1 + (day + 6 - sol_weekday(args[0].i32)) % 7);
    }
    return sol_fail(call, "ILLEGAL_DAY_OF_WEEK", "Illegal input for day of week: %.*s.", SOL_SPAN_ARGS(name));
}

SOL_INLINE SolValue make_date(SolCall *call, const SolValue *args) {
    if (!sol_date_is_valid(args[0].i32, args[1].i32, args[2].i32))
        return sol_fail(call, "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
                        "There is no day %d of month %d in the year %d.", args[2].i32, args[1].i32, args[0].i32);
    return date_value(call, sol_days_from_date(args[0].i32, args[1].i32, args[2].i32));
}
SOL_LOOP(make_date, int32_t, int32_t, int32_t, int32_t)

SolTimeUnit sol_time_unit(SolCall *call, const SolValue *name) {
    static const char *const names[] = {"microsecond", "millisecond", "second",       "minute",  "hour",
                                        "day dd",      "week",        "month mon mm", "quarter", "year yyyy yy"};
    typedef struct {
        SolString name;
        SolTimeUnit unit;
    } Last;
    Last *last = SOL_STATE(call, Last);
    if (!name->string.length || name->string.length > SOL_STRING_INLINE)
        return SOL_UNIT_UNKNOWN;
    if (!sol_string_equal(&last->name, &name->string)) {
        *last = (Last){name->string, 0};
        while (last->unit < SOL_UNIT_UNKNOWN && !sol_scanner_is(sol_scanner_of(&name->string), names[last->unit]))
            last->unit++;
    }
    return last->unit;
}

int64_t sol_truncate_date(int32_t days, SolTimeUnit unit) {
    if (unit <= SOL_UNIT_WEEK)
        return (int64_t)days - (unit == SOL_UNIT_WEEK ? sol_weekday(days) : 0);
    SolDate date = sol_date_from_days(days);
    if (unit == SOL_UNIT_MONTH)
        return (int64_t)days + 1 - date.day;
    return sol_days_from_date(date.year, unit == SOL_UNIT_YEAR ? 1 : (date.month - 1) / 3 * 3 + 1, 1);
}

static SolValue truncate_date(SolCall *call, const SolValue *args) {
    SolTimeUnit unit = sol_time_unit(call, &args[1]);
    if (unit < SOL_UNIT_WEEK || unit == SOL_UNIT_UNKNOWN)
        return SOL_NULL_VALUE;
    int64_t days = sol_truncate_date(args[0].i32, unit);
    return SOL_VALUE(i32, (int32_t)SOL_MAX(days, INT32_MIN));
}

static bool truncate_date_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    if (args[1].form == SOL_CONSTANT &&
        sol_time_unit(call, &SOL_VALUE(string, *SOL_SLOTS(SolString, &args[1]))) == SOL_UNIT_MONTH)
        return sol_date_kernels()->part(SOL_PART_MONTH_START, args->data, rows, result->data);
    return sol_loop(call, args, rows, result, truncate_date, sizeof(int32_t), sizeof(int32_t), sizeof(SolString), 0);
}

SOL_INLINE SolValue same_days(SOL_UNUSED SolCall *call, const SolValue *args) { return *args; }
SOL_LOOP(same_days, int32_t, int32_t)

static void bind_current_date(SolBinding *binding) {
    SolContext *context = binding->context;
    int64_t local = sol_zone_to_local(sol_zone_session(context), context->now_micros);
    binding->instead = sol_expr_computed(context, binding->type, SOL_VALUE(i32, sol_days_from_micros(local)));
}

#define DATE_PART(part) "date -> int", date_part, date_part_kernel, .data = &parts[part]
#define COMBINE_DAYS(operation) combine_days, combine_days_kernel, .flags = SOL_CHEAP, .data = &(operation)

static const SolFunction functions[] = {
    {"year", DATE_PART(SOL_PART_YEAR), .flags = SOL_CHEAP | SOL_INCREASING},
    {"quarter", DATE_PART(SOL_PART_QUARTER), .flags = SOL_CHEAP},
    {"month", DATE_PART(SOL_PART_MONTH), .flags = SOL_CHEAP},
    {"day", DATE_PART(SOL_PART_DAY), .flags = SOL_CHEAP, .aliases = "dayofmonth"},
    {"dayofweek", DATE_PART(SOL_PART_DAY_OF_WEEK), .flags = SOL_CHEAP},
    {"weekday", "date -> int", SOL_LOOPED(weekday)},
    {"dayofyear", "date -> int", SOL_LOOPED(day_of_year)},
    {"weekofyear", "date -> int", SOL_LOOPED(week_of_year)},
    {"yearofweek", "date -> int", .body = year_of_week},
    {"dayname", "date -> string", SOL_LOOPED(day_name)},
    {"monthname", "date -> string", SOL_LOOPED(month_name)},
    {"date_add", "date, any -> date", COMBINE_DAYS(adding), .bind = bind_day_count, .aliases = "dateadd"},
    {"date_sub", "date, any -> date", COMBINE_DAYS(subtracting), .bind = bind_day_count},
    {"datediff", "date, date -> int", COMBINE_DAYS(subtracting), .aliases = "date_diff"},
    {"add_months", "date, int -> date", SOL_LOOPED(add_months), .flags = SOL_RAISES | SOL_INCREASING},
    {"last_day", "date -> date", SOL_LOOPED(last_day)},
    {"next_day", "date, string -> date", next_day, .flags = SOL_RAISES},
    {"make_date", "int, int, int -> date", SOL_LOOPED(make_date), .flags = SOL_RAISES},
    {"trunc", "date, string -> date", truncate_date, truncate_date_kernel, .flags = SOL_INCREASING},
    {"unix_date", "date -> int", SOL_LOOPED(same_days), .flags = SOL_CHEAP | SOL_INCREASING},
    {"date_from_unix_date", "int -> date", SOL_LOOPED(same_days), .flags = SOL_CHEAP | SOL_INCREASING},
    {"current_date", "-> date", .bind = bind_current_date, .aliases = "curdate"},
};

const SolFamily sol_date_family = SOL_FAMILY("Dates", functions);
