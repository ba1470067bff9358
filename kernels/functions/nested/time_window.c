/* window(time, duration, slide, offset): the windows that hold a time, as an array that the binder explodes. */
#include "kernels/functions/calendar.h"
#include "kernels/functions/nested/nested.h"
#include "kernels/functions/spelling.h"

typedef struct Windows {
    int64_t duration, slide, offset;
} Windows;

static int64_t bind_micros(const SolBinding *binding, size_t index) {
    const SolType *type = sol_bind_type(binding, index);
    SolValue given = sol_bind_constant(binding, index);
    if (!given.is_null && type->id == SOL_INTERVAL_MICROS)
        return given.i64;
    SolValue parsed;
    int64_t micros;
    if (given.is_null || type->id != SOL_STRING ||
        !sol_interval_parse(sol_type(SOL_INTERVAL_CALENDAR), sol_string_data(&given.string), given.string.length,
                            &parsed) ||
        parsed.interval.months || !sol_micros_from_days(parsed.interval.days, parsed.interval.micros, &micros))
        sol_raise("CANNOT_PARSE_INTERVAL",
                  "Argument %zu of `window` must be a length such as '10 minutes', in weeks or less.", index + 1);
    return micros;
}

void sol_bind_time_windows(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    Windows *windows = SOL_NEW(arena, Windows);
    windows->duration = bind_micros(binding, 1);
    windows->slide = binding->args.count > 2 ? bind_micros(binding, 2) : windows->duration;
    windows->offset = binding->args.count > 3 ? bind_micros(binding, 3) : 0;
    if (windows->duration <= 0 || windows->slide <= 0)
        sol_raise("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A window's duration and slide must be positive.");
    if (windows->slide > windows->duration || windows->offset >= windows->slide || windows->offset <= -windows->slide)
        sol_raise("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
                  "A window's slide cannot be over its duration, and its offset must be under its slide.");
    SolField fields[] = {{"start", sol_bind_type(binding, 0)}, {"end", sol_bind_type(binding, 0)}};
    binding->type = sol_type_array(arena, sol_type_struct(arena, fields, SOL_COUNT_OF(fields)));
    binding->data = windows;
}

/* The latest window comes first. At the ends of the range of timestamps, the bounds wrap as Spark's do. */
SolValue sol_time_windows(SolCall *call, const SolValue *args) {
    const Windows *windows = call->data;
    uint64_t time = (uint64_t)args[0].i64;
    int64_t elapsed = sol_floor_mod((int64_t)(time - (uint64_t)windows->offset), windows->slide);
    size_t count = sol_ceil_div((size_t)(windows->duration - elapsed), (size_t)windows->slide);
    SolEntries bounds = sol_entries_new(call->arena, sol_element_type(call->expr->type), count);
    for (size_t i = 0; i < count; i++) {
        uint64_t start = time - (uint64_t)elapsed - i * (uint64_t)windows->slide;
        sol_entries_set(&bounds, 0, i, &SOL_VALUE(i64, (int64_t)start));
        sol_entries_set(&bounds, 1, i, &SOL_VALUE(i64, (int64_t)(start + (uint64_t)windows->duration)));
    }
    return sol_struct_array(call, bounds.fields, 0, count);
}

/* The last microsecond of a window. */
void sol_bind_window_time(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr *window = binding->args.items[0];
    long end = sol_type_find_field(window->type, "end");
    if (end < 0 || !sol_type_is_timestamp(window->type->fields[end].type))
        sol_bind_mismatch(binding, 0, "STRUCT<start: TIMESTAMP, end: TIMESTAMP>");
    const SolExpr *microsecond = sol_expr_integer(context, sol_type(SOL_INTERVAL_MICROS), 1);
    binding->instead =
        sol_expr_call(context, "-", SOL_EXPRS(context, sol_expr_field(context, window, (size_t)end), microsecond));
}
