/* Dates and times to and from text, by pattern. */
#include "kernels/expr/build.h"
#include "kernels/functions/datetime_pattern.h"
#include "kernels/functions/families.h"
#include "kernels/functions/temporal.h"

typedef struct Format {
    const SolZone *zone;
    const SolDatetimePattern *pattern; /* if it is a sound constant */
} Format;

static void bind_format(SolBinding *binding, const SolZone *zone, bool for_parsing) {
    SolArena *arena = binding->context->arena;
    Format *format = SOL_NEW(arena, Format);
    const SolValue *source = sol_bind_known(binding, 1);
    SolDatetimePattern pattern =
        source ? sol_pattern_compile(arena, sol_span(source), for_parsing) : (SolDatetimePattern){0};
    format->zone = zone;
    format->pattern = source && !pattern.error_class ? sol_arena_copy(arena, &pattern, sizeof pattern) : NULL;
    binding->data = format;
    binding->can_raise = for_parsing;
    binding->raises_despite_try = !format->pattern;
}

static const SolDatetimePattern *compile_for_row(SolCall *call, const SolValue *source, bool for_parsing) {
    SolDatetimePattern pattern = sol_pattern_compile(call->arena, sol_span(source), for_parsing);
    if (pattern.error_class)
        sol_raise(pattern.error_class, "The datetime pattern '%.*s' is invalid: %s.", SOL_SPAN_ARGS(sol_span(source)),
                  pattern.problem);
    return sol_arena_copy(call->arena, &pattern, sizeof pattern);
}

SOL_INLINE SolValue formatted(SolCall *call, int64_t micros, const SolValue *source) {
    const Format *format = call->data;
    const SolDatetimePattern *pattern = format->pattern ? format->pattern : compile_for_row(call, source, false);
    char *buffer = sol_string_start(call, pattern->items.count * SOL_PATTERN_ITEM_BYTES);
    return sol_string_finish(call, sol_pattern_format(pattern, format->zone, micros, buffer));
}

SOL_INLINE SolValue date_format(SolCall *call, const SolValue *args) {
    return formatted(call, sol_arg_type(call, 0)->id == SOL_TIME ? args[0].i64 / 1000 : args[0].i64, &args[1]);
}
SOL_LOOP(date_format, SolString, int64_t, SolString)

static void bind_date_format(SolBinding *binding) {
    bind_format(binding, sol_zone_of(binding->context, sol_bind_type(binding, 0)), false);
}

SOL_INLINE SolValue from_unixtime(SolCall *call, const SolValue *args) {
    return formatted(call, (int64_t)((uint64_t)args[0].i64 * SOL_MICROS_PER_SECOND), &args[1]);
}
SOL_LOOP(from_unixtime, SolString, int64_t, SolString)

static void bind_from_unixtime(SolBinding *binding) { bind_format(binding, sol_zone_session(binding->context), false); }

/* Gives the call's type: a timestamp, a date, a time, or a BIGINT of seconds. */
SOL_INLINE SolValue parse(SolCall *call, const SolValue *args) {
    const Format *format = call->data;
    const SolZone *zone = format->zone;
    SolTypeId id = call->expr->type->id;
    int64_t local;
    if (!sol_pattern_parse(call->context, format->pattern ? format->pattern : compile_for_row(call, &args[1], true),
                           sol_span(&args[0]), &local, &zone))
        return sol_fail(call, id == SOL_TIME ? "CANNOT_PARSE_TIME" : "CANNOT_PARSE_TIMESTAMP",
                        "The text '%.*s' is no valid time in the pattern '%.*s'.", SOL_SPAN_ARGS(sol_span(&args[0])),
                        SOL_SPAN_ARGS(sol_span(&args[1])));
    switch (id) {
    case SOL_TIMESTAMP_NTZ: return SOL_VALUE(i64, local);
    case SOL_TIME: return SOL_VALUE(i64, sol_floor_mod(local, SOL_MICROS_PER_DAY) * 1000);
    case SOL_DATE:
        return SOL_VALUE(i32, sol_days_from_micros(sol_zone_to_local(format->zone, sol_zone_to_utc(zone, local))));
    case SOL_BIGINT: return SOL_VALUE(i64, sol_zone_to_utc(zone, local) / SOL_MICROS_PER_SECOND);
    default: return SOL_VALUE(i64, sol_zone_to_utc(zone, local));
    }
}

static bool parse_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return sol_loop(call, args, rows, result, parse, result->type->width, sizeof(SolString), sizeof(SolString), 0);
}

/* Without a pattern, or on a date or timestamp, these functions are casts. */
static void bind_parse(SolBinding *binding) {
    const SolExpr *value = binding->args.items[0];
    bool is_number = sol_type_is_numeric(value->type) && binding->type->id == SOL_TIMESTAMP && binding->args.count == 1;
    if (!sol_type_is_datetime(value->type) && !is_number)
        sol_bind_coerce(binding, 0, sol_type(SOL_STRING));
    value = binding->args.items[0];
    if (binding->args.count == 2 && value->type->id == SOL_STRING)
        bind_format(binding, sol_zone_session(binding->context), true);
    else
        binding->instead = (binding->function->flags & SOL_TRY ? sol_expr_try_cast
                                                               : sol_expr_cast)(binding->context, value, binding->type);
}

SOL_INLINE SolValue whole_seconds(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, args->i64 / SOL_MICROS_PER_SECOND);
}
SOL_LOOP(whole_seconds, int64_t, int64_t)

static void bind_unix_timestamp(SolBinding *binding) {
    static const SolFunction of_timestamp = {SOL_LOOPED(whole_seconds), .flags = SOL_INCREASING};
    if (!binding->args.count)
        SOL_PUSH(binding->context->arena, &binding->args, sol_expr_call(binding->context, "now", binding->args));
    if (!sol_type_is_datetime(sol_bind_type(binding, 0))) {
        bind_parse(binding);
        return;
    }
    if (sol_bind_type(binding, 0)->id != SOL_TIMESTAMP_NTZ)
        sol_bind_coerce(binding, 0, sol_type(SOL_TIMESTAMP));
    binding->args.count = 1;
    binding->function = &of_timestamp;
}

#define PARSE(type) "any, string? -> " type, parse, parse_kernel, .bind = bind_parse
#define DATE_FORMAT(type) type ", string -> string", SOL_LOOPED(date_format), .bind = bind_date_format

static const SolFunction functions[] = {
    {"date_format", DATE_FORMAT("timestamp")},
    {"date_format", DATE_FORMAT("time")},
    {"to_char", DATE_FORMAT("timestamp"), .aliases = "to_varchar"},
    {"from_unixtime", "bigint, string='yyyy-MM-dd HH:mm:ss' -> string", SOL_LOOPED(from_unixtime),
     .bind = bind_from_unixtime},
    {"to_date", PARSE("date")},
    {"try_to_date", PARSE("date"), .flags = SOL_TRY},
    {"to_timestamp", PARSE("timestamp"), .aliases = "to_timestamp_ltz"},
    {"try_to_timestamp", PARSE("timestamp"), .flags = SOL_TRY},
    {"to_timestamp_ntz", PARSE("timestamp_ntz")},
    {"to_time", PARSE("time")},
    {"try_to_time", PARSE("time"), .flags = SOL_TRY},
    {"unix_timestamp", "-> bigint", .bind = bind_unix_timestamp},
    {"unix_timestamp", "any, string='yyyy-MM-dd HH:mm:ss' -> bigint", parse, parse_kernel, .bind = bind_unix_timestamp,
     .aliases = "to_unix_timestamp"},
};

const SolFamily sol_datetime_text_family = SOL_FAMILY("Dates and times as text", functions);
