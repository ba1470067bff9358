/* The JSON cursor. */
#include "kernels/functions/nested/json.h"

#include "kernels/functions/spelling.h"

#include <nettle/base64.h>
#include <utf8proc.h>

enum { DEEPEST = 1000, UNCHECKED_DEPTH = 16, SHORTEST_MEMBER = 5 };

typedef uint8_t Block __attribute__((vector_size(16)));

static __attribute__((cold)) bool fail(SolJson *json) {
    json->failed = true;
    json->at = json->end;
    return false;
}

/* The index of the first quote, backslash or control character among the next 16 bytes, or 16. */
SOL_INLINE size_t find_in_block(const char *at, char quote) {
    Block block;
    uint64_t halves[2];
    memcpy(&block, at, sizeof block);
    block = (Block)((block == (uint8_t)quote) | (block == '\\') | (block < ' '));
    memcpy(halves, &block, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? 8 + (size_t)__builtin_ctzll(halves[1]) / 8
                       : sizeof block;
}

/* The first such character, or the end. */
SOL_INLINE const char *find_special(const char *at, const char *end, char quote) {
    for (; (size_t)(end - at) >= sizeof(Block); at += sizeof(Block)) {
        size_t index = find_in_block(at, quote);
        if (index < sizeof(Block))
            return at + index;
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
    else if (known && (letter != '\'' || json->liberties & SOL_JSON_SINGLE_QUOTES))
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
        else if (json->liberties & SOL_JSON_CONTROL_CHARACTERS)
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

static SOL_NOINLINE bool next_member_in_full(SolJson *json, SolSpan *name) {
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

/* Most members start `,"name":`. Names repeat from row to row, so a loop whose end is predicted beats a block search.
 */
bool sol_json_next_member(SolJson *json, SolSpan *name) {
    const char *at = json->at;
    const char *end = json->end;
    if (at < end && *at == '}')
        return next(json, '}');
    if (end - at < SHORTEST_MEMBER || (!json->just_opened && *at++ != ','))
        return next_member_in_full(json, name);
    if (*at == ' ')
        at++;
    const char *stop = at + 1;
    while (stop < end - 2 && (uint8_t)*stop > '"' && *stop != '\\')
        stop++;
    if (*at != '"' || memcmp(stop, "\":", 2))
        return next_member_in_full(json, name);
    *name = (SolSpan){at + 1, (size_t)(stop - at - 1)};
    json->at = stop + 2;
    json->just_opened = false;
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

/* The end of the word that is next, or NULL. */
static const char *find_word_end(const SolJson *json) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    SolScanner scanner = {json->at, json->end};
    for (size_t i = 0; i < (json->liberties & SOL_JSON_NON_NUMBERS ? SOL_COUNT_OF(words) : 3); i++)
        if (!sol_scan_done(&scanner) && *scanner.at == words[i][0] && sol_scan_text(&scanner, words[i]))
            return scanner.at;
    return NULL;
}

SOL_INLINE void skip_scalar(SolJson *json) {
    SolScanner scanner = {json->at, json->end};
    const char *end = skip_number(&scanner) ? scanner.at : find_word_end(json);
    if (!end || (end < json->end && sol_digit_value(*end) < 36))
        fail(json);
    else
        json->at = end;
}

static SOL_NOINLINE void skip_container(SolJson *json, char bracket) {
    SolSpan name;
    sol_json_open(json, bracket);
    while (bracket == '{' ? sol_json_next_member(json, &name) : next(json, ']'))
        sol_json_skip(json);
}

static SOL_NOINLINE SolSpan skip_in_full(SolJson *json) {
    char first = sol_json_peek(json);
    const char *start = json->at;
    if (sol_json_at_string(json))
        read_string(json);
    else if (first == '{' || first == '[')
        skip_container(json, first);
    else
        skip_scalar(json);
    return (SolSpan){start, json->failed ? 0 : (size_t)(json->at - start)};
}

/* The end of the digits at `at`, if it is within the next word; else `at`. */
SOL_INLINE const char *end_of_few_digits(const char *at, const char *end) {
    if (end - at < (ptrdiff_t)sizeof(uint64_t)) {
        const char *stop = at;
        while (stop < end && sol_is_digit(*stop))
            stop++;
        return stop < end ? stop : at;
    }
    uint64_t word = sol_load64(at) ^ 0x3030303030303030U;
    uint64_t others = (word | (word + 0x7676767676767676U)) & 0x8080808080808080U;
    return others ? at + __builtin_ctzll(others) / 8 : at;
}

/* The end of the value at `at`, if it is a short number or a string without escapes; else NULL. */
SOL_INLINE const char *end_of_plain_value(const char *at, const char *end) {
    if (at == end)
        return NULL;
    if (*at == '"') {
        const char *stop = find_special(at + 1, end, '"');
        return stop < end && *stop == '"' ? stop + 1 : NULL;
    }
    const char *stop = end_of_few_digits(at, end);
    if (stop == at || (*at == '0' && stop > at + 1))
        return NULL;
    if (*stop == '.')
        stop = end_of_few_digits(stop + 1, end);
    return stop[-1] != '.' && (*stop == ',' || *stop == '}' || *stop == ']') ? stop : NULL;
}

SolSpan sol_json_skip(SolJson *json) {
    const char *start = json->at;
    const char *stop = end_of_plain_value(start, json->end);
    if (!stop)
        return skip_in_full(json);
    json->at = stop;
    return (SolSpan){start, (size_t)(stop - start)};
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
    if (find_special(string.data, end, '"') == end) {
        char *target = sol_json_extend(text, string.length + 2);
        *target = '"';
        *sol_put_bytes(target + 1, string) = '"';
        return;
    }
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

void sol_json_write_bytes(SolText *text, SolSpan bytes) {
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *target = sol_json_extend(text, length + 2);
    base64_encode_raw(target + 1, bytes.length, (const uint8_t *)bytes.data);
    target[0] = target[length + 1] = '"';
}

void sol_json_write_scalar(SolText *text, const SolType *type, const SolValue *value) {
    char buffer[SOL_SPELLING_CAPACITY];
    SolSpan spelled = {buffer, sol_spell_scalar(&sol_zone_utc, type, value, buffer)};
    bool is_bare = type->id == SOL_BOOLEAN || (sol_type_is_numeric(type) && sol_is_digit(buffer[spelled.length - 1]));
    (is_bare ? sol_text_add : sol_json_quote)(text, spelled);
}

static void copy_scalar(SolSpan scalar, SolText *text) {
    SolValue number = {0};
    if (!sol_json_is_number(scalar) || sol_json_is_integer(scalar)) {
        sol_text_add(text, sol_span_equal(scalar, sol_span_of("-0")) ? sol_span_from(scalar, 1) : scalar);
    } else if (sol_parse_double(scalar.data, scalar.length, false, &number.f64)) {
        sol_json_write_scalar(text, sol_type(SOL_DOUBLE), &number);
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
