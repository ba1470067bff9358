/* From Java's syntax for regular expressions to PCRE2's. They differ in property names, \u, flags and nested classes.
 */
#include "kernels/functions/regex.h"
#include "kernels/functions/scanner.h"

static void add_property(SolText *out, SolScanner name, bool is_negated, bool in_class) {
    static const char *const renamed[][2] = {{"letter", "L"},
                                             {"digit", "Nd"},
                                             {"punctuation", "P"},
                                             {"control", "Cc"},
                                             {"javalowercase", "Lowercase"},
                                             {"javauppercase", "Uppercase"},
                                             {"javawhitespace", "White_Space"},
                                             {"javaletter", "L"},
                                             {"javadigit", "Nd"}};
    if (sol_scanner_is(name, "lower upper ascii alpha digit alnum punct graph print blank cntrl xdigit space")) {
        sol_text_printf(out, "%s[:%s", in_class ? "" : "[", is_negated ? "^" : "");
        while (!sol_scan_done(&name))
            sol_text_putc(out, sol_ascii_lower(*name.at++));
        sol_text_puts(out, in_class ? ":]" : ":]]");
        return;
    }
    if (!sol_scan_text(&name, "Is"))
        sol_scan_text(&name, "gc=");
    for (size_t i = 0; i < SOL_COUNT_OF(renamed); i++)
        if (sol_scanner_is(name, renamed[i][0]))
            name = sol_scanner(renamed[i][1], strlen(renamed[i][1]));
    sol_text_printf(out, "\\%c{%.*s}", is_negated ? 'P' : 'p', (int)sol_scan_left(&name), name.at);
}

static bool scan_code_unit(SolScanner *source, unsigned *unit) {
    if (sol_scan_left(source) < 5 || *source->at != 'u')
        return false;
    *unit = 0;
    for (size_t i = 1; i <= 4; i++) {
        if (sol_digit_value(source->at[i]) >= 16)
            return false;
        *unit = *unit << 4 | sol_digit_value(source->at[i]);
    }
    source->at += 5;
    return true;
}

/* After a backslash. */
static void add_escape(SolText *out, SolScanner *source, bool in_class) {
    const char *start = source->at;
    unsigned unit;
    unsigned low;
    if (sol_scan_char(source, 'K')) {
        sol_text_puts(out, "\\i"); /* an error in Java, and a way for a match to start before the search here */
        return;
    }
    if (scan_code_unit(source, &unit)) {
        if (unit >> 10 == 0xD800 >> 10 && sol_scan_char(source, '\\') && scan_code_unit(source, &low))
            unit = 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF);
        sol_text_printf(out, "\\x{%X}", unit);
        return;
    }
    if (sol_scan_word(source, "p{")) {
        const char *close = memchr(source->at, '}', sol_scan_left(source));
        if (close) {
            add_property(out, (SolScanner){source->at, close}, *start == 'P', in_class);
            source->at = close + 1;
            return;
        }
    } else if (sol_scan_char(source, 'Q')) {
        const char *close = memmem(source->at, sol_scan_left(source), "\\E", 2);
        source->at = close ? close + 2 : source->end;
    } else if (!sol_scan_done(source)) {
        source->at += sol_char_size((SolSpan){source->at, sol_scan_left(source)});
    }
    sol_text_putc(out, '\\');
    sol_text_append(out, start, (size_t)(source->at - start));
}

static void add_class(SolText *out, SolScanner *source);

/* One operand of `&&`: plain members, and nested classes as alternatives to them. Returns whether it is a plain class.
 */
static bool add_union(SolText *out, SolScanner *source, bool is_first) {
    SolText members = {.arena = out->arena};
    SolText nested = {.arena = out->arena};
    for (; !sol_scan_done(source) && (is_first || *source->at != ']'); is_first = false) {
        if (sol_scan_left(source) >= 2 && !memcmp(source->at, "&&", 2))
            break;
        char next = *source->at++;
        if (next == '[') {
            sol_text_putc(&nested, '|');
            add_class(&nested, source);
        } else if (next == '\\') {
            bool is_set = !sol_scan_done(source) && *source->at && strchr("dDsSwWhHvVpP", *source->at);
            add_escape(&members, source, true);
            if (is_set && sol_scan_char(source, '-'))
                sol_text_puts(&members, "\\-");
        } else {
            if (next && strchr("]^:.=", next))
                sol_text_putc(&members, '\\');
            sol_text_putc(&members, next);
        }
    }
    sol_text_puts(out, nested.length ? "(?:" : "");
    sol_text_puts(out, members.length ? "[" : "(?!)");
    sol_text_append(out, sol_text_string(&members), members.length);
    sol_text_puts(out, members.length ? "]" : "");
    sol_text_append(out, sol_text_string(&nested), nested.length);
    sol_text_puts(out, nested.length ? ")" : "");
    return members.length && !nested.length;
}

/* After the opening bracket. An intersection becomes a lookahead. */
static void add_class(SolText *out, SolScanner *source) {
    sol_check_stack();
    bool is_negated = sol_scan_char(source, '^');
    SolText set = {.arena = out->arena};
    bool is_plain = add_union(&set, source, true);
    while (sol_scan_text(source, "&&")) {
        SolText both = {.arena = out->arena};
        sol_text_puts(&both, "(?:(?=");
        add_union(&both, source, false);
        sol_text_putc(&both, ')');
        sol_text_append(&both, set.data, set.length);
        sol_text_putc(&both, ')');
        set = both;
        is_plain = false;
    }
    size_t skipped = is_negated && is_plain;
    sol_text_puts(out, !is_negated ? "" : is_plain ? "[^" : "(?:(?!");
    sol_text_append(out, set.data + skipped, set.length - skipped);
    sol_text_puts(out, is_negated && !is_plain ? ")(?s:.))" : "");
    if (!sol_scan_char(source, ']'))
        sol_text_putc(out, '['); /* for PCRE2 to report */
}

typedef struct Flags {
    bool has_unicode_classes; /* U, here a mode of the whole pattern */
    bool has_unicode_case;    /* u or U, without which Java folds only ASCII letters */
} Flags;

/* After "(?". PCRE2 has no letters for Java's u, U and d. */
static void add_flags(SolText *out, SolScanner *source, Flags *flags) {
    sol_text_puts(out, "(?");
    for (; !sol_scan_done(source) && *source->at && strchr("imsxudU-", *source->at); source->at++) {
        flags->has_unicode_classes |= *source->at == 'U';
        flags->has_unicode_case |= sol_ascii_lower(*source->at) == 'u';
        if (!strchr("udU", *source->at))
            sol_text_putc(out, *source->at);
    }
}

static void add_exact_character(SolText *out, SolScanner *source) {
    size_t size = sol_char_size((SolSpan){source->at, sol_scan_left(source)});
    sol_text_printf(out, "(?-i:%.*s)", (int)size, source->at);
    source->at += size;
}

/* For Java 17, the letters of every script make words. */
#define WORD "[\\p{L}\\p{Nd}_]"
/* Java's lines never end inside CRLF. */
#define OUTSIDE_CRLF "(?!(?<=\\r)\\n)"
/* Matches nothing, but unless a pattern mentions CR or LF, PCRE2 starts no match between the two. */
#define MENTION_OF_LF "\\n{0}"
/* No quantifier may follow this. */
#define BARRIER "(?)"

SolSpan sol_regex_translate(SolArena *arena, SolSpan pattern, bool for_ascii) {
    static const char unicode_mode[] = "(*UCP)";
    SolText out = {.arena = arena};
    sol_text_puts(&out, unicode_mode);
    sol_text_puts(&out, MENTION_OF_LF BARRIER);
    Flags flags = {0};
    for (SolScanner source = sol_scanner(pattern.data, pattern.length); !sol_scan_done(&source);) {
        if (!for_ascii && sol_scan_text(&source, "\\b"))
            sol_text_puts(&out, "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))");
        else if (!for_ascii && sol_scan_text(&source, "\\B"))
            sol_text_puts(&out, "(?(?<=" WORD ")(?=" WORD ")|(?!" WORD "))");
        else if (sol_scan_text(&source, "\\Z"))
            sol_text_puts(&out, OUTSIDE_CRLF "\\Z");
        else if (*source.at & 0x80 && !flags.has_unicode_case)
            add_exact_character(&out, &source);
        else if (sol_scan_char(&source, '\\'))
            add_escape(&out, &source, false);
        else if (sol_scan_char(&source, '^'))
            sol_text_puts(&out, "^" OUTSIDE_CRLF BARRIER);
        else if (sol_scan_char(&source, '$'))
            sol_text_puts(&out, OUTSIDE_CRLF "$");
        else if (sol_scan_char(&source, '['))
            add_class(&out, &source);
        else if (sol_scan_text(&source, "(?"))
            add_flags(&out, &source, &flags);
        else if (sol_scan_text(&source, "(*"))
            sol_text_puts(&out, "(|*"); /* an error in Java, and so no verb here */
        else
            sol_text_putc(&out, *source.at++);
    }
    return sol_span_from((SolSpan){out.data, out.length}, flags.has_unicode_classes ? 0 : strlen(unicode_mode));
}
