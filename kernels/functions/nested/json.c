/* The JSON cursor. */
#include "kernels/functions/nested/json.h"

#include "kernels/functions/spelling.h"

#include <utf8proc.h>

enum { DEEPEST = 1000, UNCHECKED_DEPTH = 16 };

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static __attribute__((cold)) bool fail(SolJson *json) {
    json->failed = true;
    json->at = json->end;
    return false;
}

/* The first quote, backslash or control character, eight bytes at a time; or the end. */
SOL_INLINE const char *find_special(const char *at, const char *end, char quote) {
    for (; end - at >= 8; at += 8) {
        uint64_t word = sol_load64(at);
        uint64_t below = ((word ^ EACH_BYTE(quote)) - EACH_BYTE(1)) | ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1)) |
                         (word - EACH_BYTE(' '));
        uint64_t found = below & ~word & EACH_BYTE(0x80);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && *at != quote && *at != '\\' && (uint8_t)*at >= ' ')
        at++;
    return at;
}

static int32_t read_code_unit(SolJson *json) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        if (json->at == json->end || sol_digit_value(*json->at) >= 16)
            return fail(json);
        unit = unit << 4 | (int32_t)sol_digit_value(*json->at++);
    }
    return unit;
}

/* What follows `\u`. Half of a surrogate pair becomes `?`, as when Java encodes it. */
static int32_t read_code_point(SolJson *json) {
    int32_t code = read_code_unit(json);
    if (code >> 10 == 0xD800 >> 10 && json->end - json->at >= 6 && !memcmp(json->at, "\\u", 2)) {
        SolJson ahead = *json;
        ahead.at += 2;
        int32_t low = read_code_unit(&ahead);
        if (low >> 10 == 0xDC00 >> 10) {
            json->at = ahead.at;
            return 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        }
    }
    return utf8proc_codepoint_valid(code) ? code : '?';
}

static const char escape_letters[] = "\"\\bfnrt/'";
static const char escape_meanings[] = "\"\\\b\f\n\r\t/'";

static void read_escape(SolJson *json, SolText *text) {
    char letter = json->at < json->end ? *json->at++ : '\0';
    const char *known = letter ? strchr(escape_letters, letter) : NULL;
    if (letter == 'u')
        text->length += (size_t)utf8proc_encode_char(read_code_point(json), (uint8_t *)sol_text_reserve(text, 4));
    else if (known)
        sol_text_putc(text, escape_meanings[known - escape_letters]);
    else
        fail(json);
}

static SOL_NOINLINE SolSpan read_escaped_string(SolJson *json, char quote) {
    SolText text = {.arena = json->arena};
    while (!json->failed) {
        const char *stop = find_special(json->at, json->end, quote);
        if (stop == json->end)
            break;
        sol_text_append(&text, json->at, (size_t)(stop - json->at));
        json->at = stop + 1;
        if (*stop == quote)
            return (SolSpan){sol_text_string(&text), text.length};
        if (*stop == '\\')
            read_escape(json, &text);
        else if (json->is_for_paths)
            sol_text_putc(&text, *stop);
        else
            break;
    }
    fail(json);
    return sol_span_of("");
}

SOL_INLINE SolSpan read_string(SolJson *json) {
    char quote = *json->at++;
    const char *start = json->at;
    const char *stop = find_special(start, json->end, quote);
    if (SOL_UNLIKELY(stop == json->end || *stop != quote))
        return read_escaped_string(json, quote);
    json->at = stop + 1;
    return (SolSpan){start, (size_t)(stop - start)};
}

SolSpan sol_json_string(SolJson *json) { return read_string(json); }

bool sol_json_open(SolJson *json, char bracket) {
    if (sol_json_peek(json) != bracket)
        return false;
    json->at++;
    json->just_opened = true;
    if (++json->depth > UNCHECKED_DEPTH)
        sol_check_stack();
    return json->depth <= DEEPEST || fail(json);
}

SOL_INLINE bool next(SolJson *json, char closer) {
    char character = sol_json_peek(json);
    bool is_first = json->just_opened;
    json->just_opened = false;
    if (character == closer) {
        json->at++;
        json->depth--;
        return false;
    }
    if (is_first ? !character : character != ',')
        return fail(json);
    json->at += !is_first;
    return true;
}

bool sol_json_next_element(SolJson *json) { return next(json, ']'); }

bool sol_json_next_member(SolJson *json, SolSpan *name) {
    if (!next(json, '}'))
        return false;
    if (!sol_json_at_string(json))
        return fail(json);
    *name = read_string(json);
    if (sol_json_peek(json) != ':')
        return fail(json);
    json->at++;
    return true;
}

SOL_INLINE bool skip_digits(SolScanner *scanner) {
    const char *start = scanner->at;
    while (!sol_scan_done(scanner) && sol_is_digit(*scanner->at))
        scanner->at++;
    return scanner->at > start;
}

SOL_INLINE bool skip_number(SolScanner *scanner) {
    sol_scan_char(scanner, '-');
    if (!sol_scan_char(scanner, '0') && !skip_digits(scanner))
        return false;
    if (sol_scan_char(scanner, '.') && !skip_digits(scanner))
        return false;
    if (!sol_scan_char(scanner, 'e') && !sol_scan_char(scanner, 'E'))
        return true;
    sol_scan_sign(scanner);
    return skip_digits(scanner);
}

static void skip_scalar(SolJson *json) {
    SolScanner scanner = {json->at, json->end};
    bool is_valid = skip_number(&scanner);
    if (!is_valid) {
        scanner.at = json->at;
        is_valid =
            sol_scan_text(&scanner, "true") || sol_scan_text(&scanner, "false") || sol_scan_text(&scanner, "null");
    }
    if (!is_valid && !json->is_for_paths)
        is_valid = sol_scan_text(&scanner, "NaN") || sol_scan_text(&scanner, "Infinity") ||
                   sol_scan_text(&scanner, "-Infinity");
    json->at = scanner.at;
    if (!is_valid || (!sol_scan_done(&scanner) && sol_digit_value(*scanner.at) < 36))
        fail(json);
}

SolSpan sol_json_skip(SolJson *json) {
    char first = sol_json_peek(json);
    const char *start = json->at;
    SolSpan name;
    if (first == '"' || first == '\'')
        read_string(json);
    else if (first == '{' && sol_json_open(json, first))
        while (sol_json_next_member(json, &name))
            sol_json_skip(json);
    else if (first == '[' && sol_json_open(json, first))
        while (sol_json_next_element(json))
            sol_json_skip(json);
    else
        skip_scalar(json);
    return (SolSpan){start, json->failed ? 0 : (size_t)(json->at - start)};
}

bool sol_json_is_number(SolSpan text) {
    return text.length && (sol_is_digit(*text.data) || *text.data == '-' || *text.data == 'N' || *text.data == 'I');
}

bool sol_json_is_integer(SolSpan text) {
    SolScanner scanner = sol_scanner(text.data, text.length);
    sol_scan_char(&scanner, '-');
    return skip_digits(&scanner) && sol_scan_done(&scanner);
}

void sol_json_quote(SolText *text, SolSpan string) {
    const char *end = string.data + string.length;
    sol_text_putc(text, '"');
    for (const char *at = string.data; at < end;) {
        const char *stop = find_special(at, end, '"');
        sol_text_append(text, at, (size_t)(stop - at));
        if (stop == end)
            break;
        const char *known = *stop ? strchr(escape_meanings, *stop) : NULL;
        if (known)
            sol_text_append(text, (char[]){'\\', escape_letters[known - escape_meanings]}, 2);
        else
            sol_text_printf(text, "\\u%04X", *stop);
        at = stop + 1;
    }
    sol_text_putc(text, '"');
}

void sol_json_separate(SolText *text) {
    if (text->length && text->data[text->length - 1] != '[' && text->data[text->length - 1] != '{')
        sol_text_putc(text, ',');
}

static void copy_scalar(SolSpan scalar, SolText *text) {
    SolValue number = {0};
    if (!sol_json_is_number(scalar) || sol_json_is_integer(scalar)) {
        sol_text_add(text, sol_span_equal(scalar, sol_span_of("-0")) ? sol_span_from(scalar, 1) : scalar);
    } else if (sol_parse_double(scalar.data, scalar.length, false, &number.f64)) {
        char buffer[SOL_SPELLING_CAPACITY];
        SolSpan spelled = {buffer, sol_spell_scalar(NULL, sol_type(SOL_DOUBLE), &number, buffer)};
        (__builtin_isfinite(number.f64) ? sol_text_add : sol_json_quote)(text, spelled);
    }
}

void sol_json_copy(SolJson *json, SolText *text) {
    if (sol_json_at_string(json)) {
        sol_json_quote(text, read_string(json));
    } else if (sol_json_open(json, '{')) {
        sol_text_putc(text, '{');
        for (SolSpan name; sol_json_next_member(json, &name); sol_json_copy(json, text)) {
            sol_json_separate(text);
            sol_json_quote(text, name);
            sol_text_putc(text, ':');
        }
        sol_text_putc(text, '}');
    } else if (sol_json_open(json, '[')) {
        sol_text_putc(text, '[');
        for (; sol_json_next_element(json); sol_json_copy(json, text))
            sol_json_separate(text);
        sol_text_putc(text, ']');
    } else {
        copy_scalar(sol_json_skip(json), text);
    }
}
