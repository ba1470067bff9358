/* Compiling and matching. PCRE2's objects belong to a memory scope, and nothing raises inside its calls.
 *
 * A call can be interrupted only at a callout, and callouts make it many times slower. So calls are kept short instead:
 * each tries a window of starting places, with a limit on the steps from each. Only a search that needs more steps than
 * that goes on with callouts. */
#include "kernels/functions/regex.h"

#include "kernels/functions/scanner.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define FOR_ANY_TEXT (PCRE2_UTF | PCRE2_MATCH_INVALID_UTF)

enum {
    MOST_STACK_BYTES = 64 << 20,
    MOST_STEPS = 50 * 1000 * 1000,
    RUNS_BETWEEN_INTERRUPT_CHECKS = 4,
    WORK_OF_A_CALL = 64 << 20, /* in bytes looked at */
    LEAST_STEP_WORK = 64,
    LONG_TEXT = 4096,
    USUAL_STEPS = 128, /* from one start */
    NARROWING = 16,
    LONGEST_GROUP_NAME = 32
};

typedef struct Program {
    pcre2_code *code;
    bool is_machine_code;
    bool is_anchored; /* to a line's start or the search's, so that its starts cannot be divided into windows */
} Program;

struct SolRegex {
    Program general;
    Program for_ascii; /* matches bytes, which is faster; may have no code */
    SolSpan pattern;
    SolSpan literal;
    uint32_t group_count;
    char problem[120];
};

/* One thread's scratch space, and the last pattern that it compiled. */
typedef struct SolMatcher {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    SolArena *arena;
    SolArena *pattern_arena;
    SolSpan pattern;
    SolRegex regex;
    Program watched[2]; /* with callouts, for any text and for ASCII, compiled when first needed */
    size_t literal_bounds[2];
    const SolContext *statement;
    unsigned runs;
    size_t unchecked_work; /* the most that can have been done since a callout last checked */
} SolMatcher;

static void free_programs(void *resource) {
    SolRegex *regex = resource;
    pcre2_code_free(regex->general.code);
    pcre2_code_free(regex->for_ascii.code);
    *regex = (SolRegex){0};
}

static void forget_pattern(SolMatcher *matcher) {
    free_programs(&matcher->regex);
    for (size_t i = 0; i < SOL_COUNT_OF(matcher->watched); i++)
        pcre2_code_free(matcher->watched[i].code);
    memset(matcher->watched, 0, sizeof matcher->watched);
    matcher->pattern.data = NULL;
}

static void free_matcher(void *resource) {
    SolMatcher *matcher = resource;
    forget_pattern(matcher);
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
}

static void *allocated(void *object) {
    if (!object)
        sol_raise(SOL_OUT_OF_MEMORY, "Out of memory for a regular expression.");
    return object;
}

static bool is_anchored(const pcre2_code *code, SolSpan source) {
    enum { STARTS_LINE = 2 };
    uint32_t options;
    uint32_t first_kind;
    pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODETYPE, &first_kind);
    return options & PCRE2_ANCHORED || first_kind == STARTS_LINE ||
           sol_find(source, sol_span_of("\\G")) != SOL_NOT_FOUND;
}

static Program compile_program(SolSpan source, uint32_t options, bool is_reused, int *error) {
    pcre2_compile_context *context = allocated(pcre2_compile_context_create(NULL));
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source.data, source.length,
                      options | PCRE2_NEVER_BACKSLASH_C | PCRE2_USE_OFFSET_LIMIT, error, &offset, context);
    pcre2_compile_context_free(context);
    if (!code)
        return (Program){0};
    return (Program){code, is_reused && pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0, is_anchored(code, source)};
}

static SolSpan literal_of(SolArena *arena, SolSpan pattern) {
    SolText text = {.arena = arena};
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.data[i] == '\\' && i + 1 < pattern.length && sol_digit_value(pattern.data[i + 1]) == 36)
            i++;
        else if (strchr("\\.[]{}()*+?^$|", pattern.data[i]))
            return (SolSpan){0};
        sol_text_putc(&text, pattern.data[i]);
    }
    return (SolSpan){text.data, text.length};
}

/* Machine code pays only for a pattern that many rows use. */
static bool compile(SolArena *arena, SolSpan pattern, bool is_reused, SolRegex *regex) {
    regex->literal = literal_of(arena, pattern);
    if (regex->literal.length)
        return true;
    regex->pattern = (SolSpan){sol_arena_copy(arena, pattern.data, pattern.length), pattern.length};
    SolSpan source = sol_regex_translate(arena, pattern, false);
    int error;
    regex->general = compile_program(source, FOR_ANY_TEXT, is_reused, &error);
    if (!regex->general.code) {
        pcre2_get_error_message(error, (PCRE2_UCHAR *)regex->problem, sizeof regex->problem);
        return false;
    }
    pcre2_pattern_info(regex->general.code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    if (is_reused && sol_is_ascii(source))
        regex->for_ascii = compile_program(sol_regex_translate(arena, pattern, true), 0, true, &error);
    return true;
}

/* From the scope and not the arena, which may be reset before the cleanup runs. */
static void *new_with_cleanup(SolArena *arena, size_t size, void (*cleanup)(void *)) {
    void *object = sol_alloc_zero(sol_arena_memory(arena), size);
    sol_memory_defer(sol_arena_memory(arena), cleanup, object);
    return object;
}

const SolRegex *sol_regex_compile(SolArena *arena, SolSpan pattern) {
    SolRegex *regex = new_with_cleanup(arena, sizeof *regex, free_programs);
    return compile(arena, pattern, true, regex) ? regex : NULL;
}

size_t sol_regex_group_count(const SolRegex *regex) { return regex->group_count; }
SolSpan sol_regex_literal(const SolRegex *regex) { return regex->literal; }

long sol_regex_group_named(const SolRegex *regex, SolSpan name) {
    char terminated[LONGEST_GROUP_NAME + 1] = {0};
    if (!regex->general.code || name.length > LONGEST_GROUP_NAME)
        return -1;
    return SOL_MAX(pcre2_substring_number_from_name(regex->general.code, memcpy(terminated, name.data, name.length)),
                   -1);
}

static const SolRegex *compile_for_row(SolCall *call, SolMatcher *matcher, SolSpan pattern) {
    if (matcher->pattern.data && sol_span_equal(matcher->pattern, pattern))
        return &matcher->regex;
    if (!matcher->pattern_arena)
        matcher->pattern_arena = sol_arena_create(sol_arena_memory(call->lasting));
    forget_pattern(matcher);
    sol_arena_reset(matcher->pattern_arena);
    if (!compile(matcher->pattern_arena, pattern, false, &matcher->regex))
        sol_raise("INVALID_PARAMETER_VALUE.PATTERN", "The pattern '%.*s' of `%s` is invalid: %s.",
                  SOL_SPAN_ARGS(pattern), call->expr->call.function->name, matcher->regex.problem);
    matcher->pattern = (SolSpan){sol_arena_copy(matcher->pattern_arena, pattern.data, pattern.length), pattern.length};
    return &matcher->regex;
}

static int stop_if_interrupted(pcre2_callout_block *block, void *state) {
    SolMatcher *matcher = state;
    matcher->unchecked_work += block->subject_length + LEAST_STEP_WORK;
    if (matcher->unchecked_work < SOL_MIB)
        return 0;
    matcher->unchecked_work = 0;
    const SolContext *statement = matcher->statement;
    bool is_late = statement->deadline_nanos && sol_clock_nanos() > statement->deadline_nanos;
    return is_late || (statement->cancelled && *statement->cancelled) ? PCRE2_ERROR_CALLOUT : 0;
}

SolMatches sol_matches_start(SolCall *call, const SolRegex *regex, SolSpan pattern, SolSpan text) {
    if (!call->state)
        call->state = new_with_cleanup(call->lasting, sizeof(SolMatcher), free_matcher);
    SolMatcher *matcher = call->state;
    if (!regex)
        regex = compile_for_row(call, matcher, pattern);
    if (regex->literal.length)
        return (SolMatches){regex, matcher, text, .bounds = matcher->literal_bounds};
    if (!matcher->context) {
        matcher->statement = call->context;
        matcher->context = allocated(pcre2_match_context_create(NULL));
        matcher->arena = call->lasting;
        pcre2_set_callout(matcher->context, stop_if_interrupted, matcher);
        pcre2_set_heap_limit(matcher->context, MOST_STACK_BYTES / SOL_KIB);
    }
    if (!matcher->data ||
        (!regex->general.is_machine_code && pcre2_get_ovector_count(matcher->data) <= regex->group_count)) {
        pcre2_match_data_free(matcher->data);
        matcher->data = NULL;
        matcher->data = allocated(pcre2_match_data_create(regex->group_count + 1, NULL));
    }
    return (SolMatches){regex, matcher, text, .is_ascii = regex->for_ascii.code && sol_is_ascii(text),
                        .bounds = pcre2_get_ovector_pointer(matcher->data)};
}

static const Program *plain_program(const SolMatches *matches) {
    return matches->is_ascii ? &matches->regex->for_ascii : &matches->regex->general;
}

/* The plain one, if callouts would make the pattern too large. */
static const Program *watched_program(const SolMatches *matches) {
    SolMatcher *matcher = matches->matcher;
    Program *program = &matcher->watched[matches->is_ascii];
    if (!program->code) {
        SolArenaMark mark = sol_arena_mark(matcher->arena);
        SolSpan source = sol_regex_translate(matcher->arena, matches->regex->pattern, matches->is_ascii);
        int error;
        *program = compile_program(source, (matches->is_ascii ? 0 : FOR_ANY_TEXT) | PCRE2_AUTO_CALLOUT, true, &error);
        sol_arena_rewind(matcher->arena, mark);
    }
    return program->code ? program : plain_program(matches);
}

/* Tries the starts from `first` to `last`, for at most `steps` from each. */
static int try_starts(const SolMatches *matches, const Program *program, size_t first, size_t last, uint32_t steps) {
    SolMatcher *matcher = matches->matcher;
    if (++matcher->runs % RUNS_BETWEEN_INTERRUPT_CHECKS == 0)
        sol_check_interrupt(matcher->statement);
    pcre2_set_offset_limit(matcher->context, last < matches->text.length ? last : PCRE2_UNSET);
    pcre2_set_match_limit(matcher->context, steps);
    int found = (program->is_machine_code ? pcre2_jit_match : pcre2_match)(
        program->code, (PCRE2_SPTR)matches->text.data, matches->text.length, first, 0, matcher->data, matcher->context);
    if (found != PCRE2_ERROR_JIT_STACKLIMIT || matcher->stack)
        return found;
    matcher->stack = allocated(pcre2_jit_stack_create(64 * SOL_KIB, MOST_STACK_BYTES, NULL));
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return try_starts(matches, program, first, last, steps);
}

/* The next window must not begin inside a character. */
static size_t window_end(SolSpan text, size_t end) {
    for (size_t most = end + 3; end < SOL_MIN(most, text.length) && (text.data[end] & 0xC0) == 0x80;)
        end++;
    return end;
}

/* Moves `*first` past the starts that have no match. A step may look at all of the text, though in a long one few do.
 */
static int try_windows(const SolMatches *matches, size_t *first) {
    const Program *program = plain_program(matches);
    uint32_t length = (uint32_t)(matches->text.length - *first) + 1;
    uint32_t all_steps = WORK_OF_A_CALL / (SOL_MIN(length, LONG_TEXT) + LEAST_STEP_WORK);
    if (program->is_anchored)
        return try_starts(matches, program, *first, SIZE_MAX, all_steps);
    if (length <= all_steps / USUAL_STEPS)
        return try_starts(matches, program, *first, SIZE_MAX, all_steps / length);
    uint32_t scans = WORK_OF_A_CALL / length + 1;
    int found = PCRE2_ERROR_MATCHLIMIT;
    /* The interpreter would check all of the text's UTF-8 for each window. */
    for (uint32_t width = program->is_machine_code ? SOL_MIN(all_steps / USUAL_STEPS, scans) : 0; width;) {
        size_t end = window_end(matches->text, *first + width);
        found = try_starts(matches, program, *first, end - 1, SOL_MIN(all_steps / width, scans));
        if (found == PCRE2_ERROR_MATCHLIMIT)
            width /= NARROWING;
        else if (found == PCRE2_ERROR_NOMATCH && end <= matches->text.length)
            *first = end;
        else
            break;
    }
    return found;
}

static bool run_program(const SolMatches *matches) {
    size_t first = matches->next;
    int found = try_windows(matches, &first);
    if (found == PCRE2_ERROR_MATCHLIMIT) {
        found = try_starts(matches, watched_program(matches), first, SIZE_MAX, MOST_STEPS);
        sol_check_interrupt(matches->matcher->statement);
    }
    if (found < 0 && found != PCRE2_ERROR_NOMATCH)
        sol_raise(SOL_LIMIT_EXCEEDED, "A regular expression backtracks too much on the text '%.*s'.",
                  SOL_SPAN_ARGS(matches->text));
    for (size_t group = (size_t)found; found > 0 && group <= matches->regex->group_count; group++)
        ((size_t *)matches->bounds)[2 * group] = SOL_NOT_FOUND;
    return found >= 0;
}

static bool find_literal(const SolMatches *matches) {
    size_t offset = sol_find(sol_span_from(matches->text, matches->next), matches->regex->literal);
    matches->matcher->literal_bounds[0] = matches->next + offset;
    matches->matcher->literal_bounds[1] = matches->next + offset + matches->regex->literal.length;
    return offset != SOL_NOT_FOUND;
}

bool sol_matches_next(SolMatches *matches) {
    if (matches->next > matches->text.length ||
        !(matches->regex->literal.length ? find_literal(matches) : run_program(matches)))
        return false;
    matches->next = matches->bounds[1];
    if (matches->bounds[0] >= matches->bounds[1])
        matches->next +=
            matches->next < matches->text.length ? sol_char_size(sol_span_from(matches->text, matches->next)) : 1;
    return true;
}
