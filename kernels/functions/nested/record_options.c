/* The options of JSON and CSV. One that is not known here is refused, since ignoring it could change results. */
#include "kernels/functions/nested/record_options.h"

#include "kernels/functions/calendar.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/nested/json.h"
#include "kernels/functions/spelling.h"

#include <stddef.h>

enum { JSON = SOL_READS_JSON | SOL_WRITES_JSON, CSV = SOL_READS_CSV | SOL_WRITES_CSV };

typedef enum OptionKind { FLAG, LIBERTY, TEXT, CHARACTER, PATTERN, ZONE, MODE, WITHOUT_EFFECT } OptionKind;

typedef struct Option {
    const char *names; /* in lower case */
    unsigned uses;
    OptionKind kind;
    size_t place; /* the member's offset, or the liberty */
} Option;

#define MEMBER(name) offsetof(SolRecordOptions, name)

static const Option known_options[] = {
    {"mode", JSON | CSV, MODE, 0},
    {"columnnameofcorruptrecord", JSON | CSV, TEXT, MEMBER(corrupt_column)},
    {"dateformat", JSON | CSV, PATTERN, MEMBER(date_format)},
    {"timestampformat", JSON | CSV, PATTERN, MEMBER(timestamp_format)},
    {"timestampntzformat", JSON | CSV, PATTERN, MEMBER(timestamp_ntz_format)},
    {"timezone", JSON | CSV, ZONE, 0},
    {"multiline inferschema samplingratio", JSON | CSV, WITHOUT_EFFECT, 0},
    {"ignorenullfields", JSON, FLAG, MEMBER(omits_null_fields)},
    {"pretty", JSON, FLAG, MEMBER(is_pretty)},
    {"primitivesasstring", JSON, FLAG, MEMBER(infers_only_strings)},
    {"prefersdecimal", JSON, FLAG, MEMBER(prefers_decimal)},
    {"dropfieldifallnull", JSON, FLAG, MEMBER(drops_null_fields)},
    {"allowsinglequotes", JSON, LIBERTY, SOL_JSON_SINGLE_QUOTES},
    {"allowunquotedcontrolchars", JSON, LIBERTY, SOL_JSON_CONTROL_CHARACTERS},
    {"allownonnumericnumbers", JSON, LIBERTY, SOL_JSON_NON_NUMBERS},
    {"allowcomments", JSON, LIBERTY, SOL_JSON_COMMENTS},
    {"allowunquotedfieldnames", JSON, LIBERTY, SOL_JSON_UNQUOTED_NAMES},
    {"allownumericleadingzeros", JSON, LIBERTY, SOL_JSON_LEADING_ZEROS},
    {"allowbackslashescapinganycharacter", JSON, LIBERTY, SOL_JSON_ANY_ESCAPE},
    {"header", CSV, WITHOUT_EFFECT, 0},
    {"sep delimiter", CSV, TEXT, MEMBER(separator)},
    {"quote", CSV, CHARACTER, MEMBER(quote)},
    {"escape", CSV, CHARACTER, MEMBER(escape)},
    {"nullvalue", CSV, TEXT, MEMBER(null_text)},
    {"nanvalue", CSV, TEXT, MEMBER(nan_text)},
    {"positiveinf", CSV, TEXT, MEMBER(positive_infinity_text)},
    {"negativeinf", CSV, TEXT, MEMBER(negative_infinity_text)},
    {"ignoreleadingwhitespace", CSV, FLAG, MEMBER(trims_start)},
    {"ignoretrailingwhitespace", CSV, FLAG, MEMBER(trims_end)},
    {"quoteall", CSV, FLAG, MEMBER(quotes_all)},
};

static bool is(SolSpan text, const char *words) { return sol_scanner_is(sol_scanner(text.data, text.length), words); }

static const SolDatetimePattern *compile(SolContext *context, SolSpan source, bool for_reading) {
    SolDatetimePattern pattern = sol_pattern_compile(context->arena, source, for_reading);
    if (pattern.error_class)
        sol_raise(pattern.error_class, "The format '%.*s' is invalid: %s", SOL_SPAN_ARGS(source), pattern.problem);
    return sol_arena_copy(context->arena, &pattern, sizeof pattern);
}

/* Returns false if the option cannot have that value. */
static bool set_option(SolContext *context, SolRecordOptions *options, const Option *option, SolSpan value,
                       bool for_reading) {
    void *member = (char *)options + option->place;
    switch (option->kind) {
    case FLAG: *(bool *)member = is(value, "true"); return is(value, "true false");
    case LIBERTY:
        options->liberties &= ~(unsigned)option->place;
        options->liberties |= is(value, "true") ? (unsigned)option->place : 0;
        return is(value, "true false");
    case TEXT: *(const char **)member = sol_strndup(context->arena, value.data, value.length); return true;
    case CHARACTER: *(char *)member = value.length ? *value.data : '\0'; return value.length <= 1;
    case PATTERN: *(const SolDatetimePattern **)member = compile(context, value, for_reading); return true;
    case ZONE: options->zone = sol_zone_require(context, value.data, value.length); return true;
    case MODE:
        if (is(value, "dropmalformed"))
            sol_raise("PARSE_MODE_UNSUPPORTED", "The mode must be PERMISSIVE or FAILFAST.");
        options->fails_fast = is(value, "failfast");
        return is(value, "permissive failfast");
    case WITHOUT_EFFECT: return true;
    }
    SOL_UNREACHABLE();
}

static const Option *find_option(SolSpan name, SolRecordUse use) {
    for (size_t i = 0; i < SOL_COUNT_OF(known_options); i++)
        if (known_options[i].uses & use && is(name, known_options[i].names))
            return &known_options[i];
    return NULL;
}

static SolRecordOptions default_options(SolContext *context, SolRecordUse use) {
    bool writes = use & (SOL_WRITES_JSON | SOL_WRITES_CSV);
    SolRecordOptions options = {.corrupt_column = "_corrupt_record",
                                .zone = sol_zone_session(context),
                                .liberties = SOL_JSON_SINGLE_QUOTES | SOL_JSON_NON_NUMBERS,
                                .omits_null_fields = true,
                                .separator = ",",
                                .null_text = "",
                                .nan_text = "NaN",
                                .positive_infinity_text = "Inf",
                                .negative_infinity_text = "-Inf",
                                .quote = '"',
                                .escape = '\\',
                                .trims_start = writes,
                                .trims_end = writes};
    if (writes) {
        options.date_format = compile(context, sol_span_of("yyyy-MM-dd"), false);
        options.timestamp_format = compile(context, sol_span_of("yyyy-MM-dd'T'HH:mm:ss.SSSXXX"), false);
        options.timestamp_ntz_format = compile(context, sol_span_of("yyyy-MM-dd'T'HH:mm:ss.SSS"), false);
    }
    return options;
}

/* A separator may spell a tab as a backslash and `t`, but has no other use for a backslash here. */
static void check_separator(SolRecordOptions *options) {
    if (!strcmp(options->separator, "\\t"))
        options->separator = "\t";
    if (!*options->separator || strchr(options->separator, '\\'))
        sol_raise("INVALID_DELIMITER_VALUE", "The separator '%s' is empty or holds a backslash.", options->separator);
}

const SolRecordOptions *sol_bind_record_options(SolBinding *binding, size_t index, SolRecordUse use) {
    SolContext *context = binding->context;
    SolRecordOptions *options = SOL_NEW(context->arena, SolRecordOptions);
    *options = default_options(context, use);
    if (index >= binding->args.count)
        return options;
    const SolType *type = sol_bind_map(binding, index);
    SolNested given = sol_bind_constant(binding, index).nested;
    if (given.length && (type->fields[0].type->id != SOL_STRING || type->fields[1].type->id != SOL_STRING))
        sol_raise("INVALID_OPTIONS.NON_STRING_TYPE", "Options must be a map of strings to strings.");
    for (size_t i = 0; i < given.length; i++) {
        SolValue name = sol_entry(&given, 0, i);
        SolValue value = sol_entry(&given, 1, i);
        const Option *option = find_option(sol_span(&name), use);
        if (!option || !set_option(context, options, option, sol_span(&value), use & (SOL_READS_JSON | SOL_READS_CSV)))
            sol_raise(SOL_UNSUPPORTED, "The %s option %.*s = '%.*s' is not supported.", use & JSON ? "JSON" : "CSV",
                      SOL_SPAN_ARGS(sol_span(&name)), SOL_SPAN_ARGS(sol_span(&value)));
    }
    check_separator(options);
    return options;
}

/* The schema becomes its name: calls are told apart by their arguments, and here the case of a field's name matters. */
void sol_bind_record_reader(SolBinding *binding, SolRecordUse use) {
    const SolRecordOptions *options = sol_bind_record_options(binding, 2, use);
    binding->type = sol_bind_type(binding, 1);
    binding->args.items[1] = sol_expr_string(binding->context, sol_type_name(binding->context->arena, binding->type));
    binding->data = options;
    binding->can_raise = options->fails_fast;
}

SolValue sol_bind_sample(const SolBinding *binding) {
    SolValue sample = sol_bind_constant(binding, 0);
    if (sample.is_null)
        sol_raise("DATATYPE_MISMATCH.UNEXPECTED_NULL", "`%s` cannot take NULL.", binding->function->name);
    return sample;
}

static const SolDatetimePattern *format_for(const SolRecordOptions *options, const SolType *type) {
    if (type->id == SOL_DATE)
        return options->date_format;
    return sol_type_is_instant(type) ? options->timestamp_format : options->timestamp_ntz_format;
}

SolValue sol_record_read_datetime(SolCall *call, const SolType *type, SolSpan text) {
    const SolRecordOptions *options = call->data;
    const SolDatetimePattern *format = format_for(options, type);
    const SolZone *zone = sol_type_is_instant(type) ? options->zone : NULL;
    SolValue value = {0};
    if (!format) {
        value.is_null = type->id == SOL_DATE
                            ? !sol_parse_date(text.data, text.length, &value.i32)
                            : !sol_parse_timestamp(call->context, zone, text.data, text.length, &value.i64);
        return value.is_null ? SOL_NULL_VALUE : value;
    }
    if (!sol_pattern_parse(call->context, format, text, &value.i64, &zone))
        return SOL_NULL_VALUE;
    if (type->id == SOL_DATE)
        return SOL_VALUE(i32, sol_days_from_micros(value.i64));
    return sol_type_is_instant(type) ? SOL_VALUE(i64, sol_zone_to_utc(zone, value.i64)) : value;
}

SolValue sol_record_read_decimal(SolCall *call, const SolType *type, SolSpan text) {
    char *kept = sol_arena_alloc(call->arena, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (sol_is_blank(text.data[i]))
            return SOL_NULL_VALUE;
        if (text.data[i] != ',')
            kept[length++] = text.data[i];
    }
    SolValue value;
    return sol_value_parse(call->context, call->arena, type, kept, length, &value) ? value : SOL_NULL_VALUE;
}

SolSpan sol_record_spell_datetime(SolCall *call, const SolType *type, const SolValue *value) {
    const SolRecordOptions *options = call->data;
    const SolDatetimePattern *format = format_for(options, type);
    const SolType *wide = sol_type(sol_type_is_instant(type) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    int64_t micros = type->id == wide->id ? value->i64 : sol_cast_value(call, type, wide, value).i64;
    const SolZone *zone = sol_type_is_instant(type) ? options->zone : &sol_zone_utc;
    char *buffer = sol_arena_alloc(call->arena, (format->items.count + 1) * SOL_PATTERN_ITEM_BYTES);
    return (SolSpan){buffer, sol_pattern_format(format, zone, micros, buffer)};
}

long sol_record_corrupt_field(const SolCall *call) {
    const SolRecordOptions *options = call->data;
    const SolType *type = call->expr->type;
    for (size_t i = 0; i < type->field_count; i++)
        if (!strcmp(type->fields[i].name, options->corrupt_column) && type->fields[i].type->id == SOL_STRING)
            return (long)i;
    return -1;
}

void sol_record_check_mode(const SolCall *call, const SolValue *bad_text) {
    if (((const SolRecordOptions *)call->data)->fails_fast)
        sol_raise("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "This record does not fit the schema: %.*s",
                  SOL_SPAN_ARGS(sol_span(bad_text)));
}
