/* The options of from_json and to_json. One that is not known here is refused, since ignoring it could change results.
 */
#include "kernels/functions/nested/json.h"

static bool is(const SolValue *text, const char *words) { return sol_scanner_is(sol_scanner_of(&text->string), words); }

static const SolDatetimePattern *compile(SolContext *context, SolSpan source, bool for_reading) {
    SolDatetimePattern pattern = sol_pattern_compile(context->arena, source, for_reading);
    if (pattern.error_class)
        sol_raise(pattern.error_class, "The format '%.*s' is invalid: %s", SOL_SPAN_ARGS(source), pattern.problem);
    return sol_arena_copy(context->arena, &pattern, sizeof pattern);
}

static void set_option(SolContext *context, SolJsonOptions *options, const SolValue *name, const SolValue *value,
                       bool for_reading) {
    SolSpan text = sol_span(value);
    if (is(name, "dateformat"))
        options->date_format = compile(context, text, for_reading);
    else if (is(name, "timestampformat"))
        options->timestamp_format = compile(context, text, for_reading);
    else if (is(name, "timestampntzformat"))
        options->timestamp_ntz_format = compile(context, text, for_reading);
    else if (is(name, "timezone"))
        options->zone = sol_zone_require(context, text.data, text.length);
    else if (is(name, "mode") && is(value, "permissive failfast"))
        options->fails_fast = is(value, "failfast");
    else if (is(name, "ignorenullfields") && is(value, "true false"))
        options->keeps_null_fields = is(value, "false");
    else
        sol_raise(SOL_UNSUPPORTED, "The JSON option %.*s = '%.*s' is not supported.", SOL_SPAN_ARGS(sol_span(name)),
                  SOL_SPAN_ARGS(text));
}

const SolJsonOptions *sol_bind_json_options(SolBinding *binding, size_t index, bool for_reading) {
    SolContext *context = binding->context;
    SolJsonOptions *options = SOL_NEW(context->arena, SolJsonOptions);
    SolColumn bytes = {.type = sol_type(for_reading ? SOL_STRING : SOL_BINARY), .name = ""};
    options->base64 = sol_expr_call(context, for_reading ? "unbase64" : "base64",
                                    SOL_EXPRS(context, sol_expr_column(context, bytes)));
    options->zone = sol_zone_session(context);
    if (!for_reading) {
        options->date_format = compile(context, sol_span_of("yyyy-MM-dd"), false);
        options->timestamp_format = compile(context, sol_span_of("yyyy-MM-dd'T'HH:mm:ss.SSSXXX"), false);
        options->timestamp_ntz_format = compile(context, sol_span_of("yyyy-MM-dd'T'HH:mm:ss.SSS"), false);
    }
    if (index >= binding->args.count)
        return options;
    const SolType *type = sol_bind_map(binding, index);
    SolNested given = sol_bind_constant(binding, index).nested;
    if (given.length && (type->fields[0].type->id != SOL_STRING || type->fields[1].type->id != SOL_STRING))
        sol_raise("INVALID_OPTIONS.NON_STRING_TYPE", "Options must be a map of strings to strings.");
    for (size_t i = 0; i < given.length; i++) {
        SolValue name = sol_entry(&given, 0, i);
        SolValue value = sol_entry(&given, 1, i);
        set_option(context, options, &name, &value, for_reading);
    }

    return options;
}

const SolDatetimePattern *sol_json_datetime_format(const SolJsonOptions *options, const SolType *type) {
    if (type->id == SOL_DATE)
        return options->date_format;
    return sol_type_is_instant(type) ? options->timestamp_format : options->timestamp_ntz_format;
}

SolValue sol_json_base64(SolCall *call, const SolValue *value) {
    const SolExpr *expr = ((const SolJsonOptions *)call->data)->base64;
    SolCall codec = sol_call_new(call->context, call->arena, expr);
    codec.is_try = true;
    return sol_call_row(&codec, expr->call.function, value);
}
