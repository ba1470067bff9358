/* Functions that take a regular expression as their second argument. */
#include "kernels/functions/families.h"
#include "kernels/functions/regex.h"
#include "kernels/functions/scanner.h"

/* Text to insert for a match, and then a group, unless that is negative. */
typedef struct Insertion {
    SolSpan text;
    long group;
} Insertion;

typedef SOL_LIST(Insertion) Replacement;

/* What is known from constant arguments. */
typedef struct Prepared {
    const SolRegex *regex;
    Replacement replacement;
} Prepared;

SOL_INLINE SolMatches start(SolCall *call, const SolValue *args) {
    return sol_matches_start(call, ((const Prepared *)call->data)->regex, sol_span(&args[1]), sol_span(&args[0]));
}

static Prepared *prepare(SolBinding *binding) {
    Prepared *prepared = SOL_NEW(binding->context->arena, Prepared);
    const SolValue *pattern = sol_bind_known(binding, 1);
    prepared->regex = pattern ? sol_regex_compile(binding->context->arena, sol_span(pattern)) : NULL;
    binding->data = prepared;
    binding->can_raise = !prepared->regex;
    return prepared;
}

static void bind_pattern(SolBinding *binding) { prepare(binding); }

SOL_INLINE SolValue rlike(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    return SOL_VALUE(boolean, sol_matches_next(&matches));
}
SOL_LOOP(rlike, bool, SolString, SolString)

static void bind_rlike(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolRegex *regex = prepare(binding)->regex;
    if (!regex || !sol_regex_literal(regex).length)
        return;
    const SolExpr *literal = sol_expr_constant(context, sol_type(SOL_STRING), sol_span_value(sol_regex_literal(regex)));
    binding->instead = sol_expr_call(context, "contains", SOL_EXPRS(context, binding->args.items[0], literal));
}

static SolSpan checked_group(const SolCall *call, const SolMatches *matches, int32_t group) {
    size_t count = sol_regex_group_count(matches->regex);
    if (group < 0 || (size_t)group > count)
        sol_raise("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
                  "`%s` expects a group index between 0 and %zu, but got %d.", call->expr->call.function->name, count,
                  group);
    return sol_matches_group(matches, (size_t)group);
}

SOL_INLINE SolValue extract(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    return sol_matches_next(&matches) ? sol_span_value(checked_group(call, &matches, args[2].i32))
                                      : sol_string_value("", 0);
}
SOL_LOOP(extract, SolString, SolString, SolString, int32_t)

static SolValue extract_all(SolCall *call, const SolValue *args) {
    SolStringList found = {0};
    for (SolMatches matches = start(call, args); sol_matches_next(&matches);)
        SOL_PUSH(call->arena, &found, sol_span_value(checked_group(call, &matches, args[2].i32)).string);
    return sol_string_array(call, found);
}

static void bind_extract(SolBinding *binding) {
    const SolRegex *regex = prepare(binding)->regex;
    const SolValue *group = sol_bind_known(binding, 2);
    binding->can_raise = !regex || !group || (size_t)group->i32 > sol_regex_group_count(regex);
    if (!binding->type)
        sol_bind_string_array(binding);
}

static SolValue substring(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    return sol_matches_next(&matches) && sol_matches_group(&matches, 0).length
               ? sol_span_value(sol_matches_group(&matches, 0))
               : SOL_NULL_VALUE;
}

static SolValue count(SolCall *call, const SolValue *args) {
    int32_t found = 0;
    for (SolMatches matches = start(call, args); sol_matches_next(&matches);)
        found++;
    return SOL_VALUE(i32, found);
}

static SolValue position(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    return SOL_VALUE(i32, sol_matches_next(&matches)
                              ? (int32_t)sol_char_count((SolSpan){matches.text.data, matches.bounds[0]}) + 1
                              : 0);
}

/* After a dollar sign: {name}, or as many digits as name a group. Negative if there is no such group. */
static long scan_group(SolScanner *source, const SolRegex *regex) {
    if (sol_scan_char(source, '{')) {
        const char *close = memchr(source->at, '}', sol_scan_left(source));
        SolSpan name = {source->at, close ? (size_t)(close - source->at) : 0};
        source->at += name.length + (close != NULL);
        return close ? sol_regex_group_named(regex, name) : -1;
    }
    long group = -1;
    for (; !sol_scan_done(source) && sol_is_digit(*source->at); source->at++) {
        long longer = 10 * SOL_MAX(group, 0) + *source->at - '0';
        if ((size_t)longer > sol_regex_group_count(regex))
            break;
        group = longer;
    }
    return group;
}

/* Empty if it is invalid. */
static Replacement compile_replacement(SolArena *arena, const SolRegex *regex, SolSpan template) {
    Replacement replacement = {0};
    SolScanner source = sol_scanner(template.data, template.length);
    char *bytes = SOL_BUFFER(arena, char, template.length);
    Insertion insertion = {{bytes, 0}, -1};
    while (!sol_scan_done(&source)) {
        if (sol_scan_char(&source, '$')) {
            insertion.group = scan_group(&source, regex);
            if (insertion.group < 0)
                return (Replacement){0};
            SOL_PUSH(arena, &replacement, insertion);
            insertion = (Insertion){{bytes, 0}, -1};
        } else if (sol_scan_char(&source, '\\') && sol_scan_done(&source)) {
            return (Replacement){0};
        } else {
            *bytes++ = *source.at++;
            insertion.text.length++;
        }
    }
    if (insertion.text.length || !replacement.count)
        SOL_PUSH(arena, &replacement, insertion);
    return replacement;
}

SOL_INLINE void add(SolText *text, SolSpan span) {
    if (text->length + span.length > text->capacity)
        sol_text_reserve(text, span.length);
    text->length = (size_t)(sol_put_bytes(text->data + text->length, span) - text->data);
}

static SolValue replace(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    matches.next = sol_char_offset(matches.text, (size_t)args[3].i32 - 1);
    if ((matches.next && matches.next == matches.text.length) || !sol_matches_next(&matches))
        return args[0];
    Replacement replacement = ((const Prepared *)call->data)->replacement;
    if (!replacement.count)
        replacement = compile_replacement(call->arena, matches.regex, sol_span(&args[2]));
    if (!replacement.count)
        return sol_fail(call, "INVALID_REGEXP_REPLACE",
                        "The replacement '%.*s' names a group that the pattern lacks, or ends in a backslash.",
                        SOL_SPAN_ARGS(sol_span(&args[2])));
    size_t room = matches.text.length + args[2].string.length + 8;
    SolText text = {call->arena, sol_string_start(call, room), 0, room};
    size_t copied = 0;
    do {
        add(&text, (SolSpan){matches.text.data + copied, matches.bounds[0] - copied});
        SOL_EACH (insertion, replacement) {
            add(&text, insertion->text);
            if (insertion->group >= 0)
                add(&text, sol_matches_group(&matches, (size_t)insertion->group));
        }
        copied = matches.bounds[1];
    } while (sol_matches_next(&matches));
    add(&text, sol_span_from(matches.text, copied));
    return text.data == call->room ? sol_string_finish(call, text.length) : sol_text_value(&text);
}

static void bind_replace(SolBinding *binding) {
    Prepared *prepared = prepare(binding);
    SolValue from = sol_bind_constant(binding, 3);
    if (!from.is_null && from.i32 < 1)
        sol_raise("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The position of `regexp_replace` must be positive, not %d.",
                  from.i32);
    const SolValue *template = sol_bind_known(binding, 2);
    if (prepared->regex && template)
        prepared->replacement = compile_replacement(binding->context->arena, prepared->regex, sol_span(template));
    binding->can_raise = !prepared->replacement.count;
}

static SolValue split(SolCall *call, const SolValue *args) {
    SolMatches matches = start(call, args);
    size_t most = args[2].i32 > 0 ? (size_t)args[2].i32 : SIZE_MAX;
    SolStringList parts = {0};
    size_t begin = 0;
    while (parts.count + 1 < most && sol_matches_next(&matches)) {
        /* An empty match cuts nothing off the start; and the empty pattern, nothing off the end. */
        if (!matches.bounds[1] || (!args[1].string.length && matches.bounds[1] == matches.text.length))
            continue;
        SOL_PUSH(call->arena, &parts, sol_string(matches.text.data + begin, matches.bounds[0] - begin));
        begin = matches.bounds[1];
    }
    SOL_PUSH(call->arena, &parts, sol_span_value(sol_span_from(matches.text, begin)).string);
    return sol_string_array(call, parts);
}

/* At one byte, into arrays that share one vector of elements. */
static bool split_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolRegex *regex = ((const Prepared *)call->data)->regex;
    if (!regex || sol_regex_literal(regex).length != 1 || args[2].form != SOL_CONSTANT ||
        *SOL_SLOTS(int32_t, &args[2]) > 0)
        return false;
    SolVector *elements = SOL_BUFFER(call->arena, SolVector, 1);
    *elements = (SolVector){.type = sol_type(SOL_STRING)};
    sol_text_kernels()->split(call->arena, args->data, rows, *sol_regex_literal(regex).data, elements, result->data);
    return true;
}

static void bind_split(SolBinding *binding) {
    prepare(binding);
    sol_bind_string_array(binding);
}

static const SolFunction functions[] = {
    {"rlike", "string, string -> boolean", SOL_LOOPED(rlike), .bind = bind_rlike, .aliases = "regexp regexp_like"},
    {"regexp_extract", "string, string, int=1 -> string", SOL_LOOPED(extract), .bind = bind_extract},
    {"regexp_extract_all", "string, string, int=1 -> array", extract_all, .bind = bind_extract},
    {"regexp_substr", "string, string -> string", substring, .bind = bind_pattern},
    {"regexp_count", "string, string -> int", count, .bind = bind_pattern},
    {"regexp_instr", "string, string, int? -> int", position, .bind = bind_pattern},
    {"regexp_replace", "string, string, string, int=1 -> string", replace, .bind = bind_replace},
    {"split", "string, string, int=-1 -> array", split, split_kernel, .bind = bind_split},
};

const SolFamily sol_regex_family = SOL_FAMILY("Regular expressions", functions);
