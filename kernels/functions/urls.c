/* URLs, split as java.net.URI splits them. */
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/text.h"

typedef enum Part { PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, QUERY, REF, FILE_AND_QUERY, PART_COUNT } Part;

/* A part that is absent has no data. */
typedef struct Url {
    SolSpan parts[PART_COUNT];
} Url;

/* Takes the text before the first `delimiter` off `rest`, with the delimiter; if there is none, takes nothing. */
static SolSpan take_before(SolSpan *rest, char delimiter) {
    const char *at = memchr(rest->data, delimiter, rest->length);
    SolSpan head = {at ? rest->data : NULL, at ? (size_t)(at - rest->data) : 0};
    *rest = at ? sol_span_from(*rest, head.length + 1) : *rest;
    return head;
}

/* Takes the first `delimiter`, and the text after it, off the end of `rest`. */
static SolSpan take_after(SolSpan *rest, char delimiter) {
    SolSpan tail = *rest;
    SolSpan head = take_before(&tail, delimiter);
    *rest = head.data ? head : *rest;
    return head.data ? tail : head;
}

static bool is_escape(SolSpan text, size_t at) {
    return at + 2 < text.length && sol_digit_value(text.data[at + 1]) < 16 && sol_digit_value(text.data[at + 2]) < 16;
}

static bool has_legal_characters(SolSpan text) {
    static const bool is_special[256] = {['"'] = 1, ['<'] = 1, ['>'] = 1, ['\\'] = 1, ['^'] = 1, ['`'] = 1,
                                         ['{'] = 1, ['|'] = 1, ['}'] = 1, [0x7F] = 1, ['%'] = 1};
    for (size_t i = 0; i < text.length; i++)
        if (SOL_UNLIKELY((uint8_t)text.data[i] <= ' ' || is_special[(uint8_t)text.data[i]]) &&
            (text.data[i] != '%' || !is_escape(text, i)))
            return false;
    return true;
}

static bool is_scheme(SolSpan text) {
    for (size_t i = 0; i < text.length; i++)
        if (sol_digit_value(text.data[i]) == 36 && !strchr("+-.", text.data[i]))
            return false;
    return text.length && sol_is_letter(*text.data);
}

/* Labels of letters, digits and inner hyphens, the last of several starting with a letter; or four numbers. */
static bool is_host(SolSpan text) {
    size_t labels = 0;
    size_t numbers = 0;
    char last_initial = 0;
    for (size_t start = 0, end = 0; start < text.length; start = ++end, labels++) {
        bool is_number = true;
        for (; end < text.length && text.data[end] != '.'; end++) {
            if (sol_digit_value(text.data[end]) == 36 && text.data[end] != '-')
                return false;
            is_number &= sol_is_digit(text.data[end]);
        }
        if (end == start || text.data[start] == '-' || text.data[end - 1] == '-')
            return false;
        numbers += is_number && (end - start < 3 || (end - start == 3 && memcmp(text.data + start, "255", 3) <= 0));
        last_initial = text.data[start];
    }
    return labels == 1 || sol_is_letter(last_initial) || (labels == 4 && numbers == 4);
}

/* An authority that is not user@host:port is legal, but has no host. */
static void split_authority(Url *url) {
    SolSpan host = url->parts[AUTHORITY];
    SolSpan user = take_before(&host, '@');
    const char *bracket = host.length && *host.data == '[' ? memchr(host.data, ']', host.length) : NULL;
    SolSpan after = bracket ? sol_span_from(host, (size_t)(bracket - host.data)) : host;
    SolSpan port = take_after(&after, ':');
    host.length = (size_t)(after.data + after.length - host.data);
    for (size_t i = 0; i < port.length; i++)
        if (!sol_is_digit(port.data[i]))
            return;
    if (bracket || is_host(host)) {
        url->parts[USERINFO] = user;
        url->parts[HOST] = host;
    }
}

static bool split_url(SolSpan rest, Url *url) {
    *url = (Url){0};
    if (!has_legal_characters(rest))
        return false;
    SolSpan *parts = url->parts;
    parts[REF] = take_after(&rest, '#');
    SolSpan after_scheme = rest;
    SolSpan scheme = take_before(&after_scheme, ':');
    if (parts[REF].data && memchr(parts[REF].data, '#', parts[REF].length))
        return false;
    if (scheme.data && !memchr(scheme.data, '/', scheme.length) && !memchr(scheme.data, '?', scheme.length)) {
        parts[PROTOCOL] = scheme;
        rest = after_scheme;
        if (!is_scheme(scheme) || !rest.length || *rest.data != '/')
            return is_scheme(scheme) && rest.length;
    }
    const char *end = rest.data + rest.length;
    parts[QUERY] = take_after(&rest, '?');
    if (rest.length >= 2 && !memcmp(rest.data, "//", 2)) {
        const char *slash = memchr(rest.data + 2, '/', rest.length - 2);
        size_t length = slash ? (size_t)(slash - rest.data) - 2 : rest.length - 2;
        if (length) {
            parts[AUTHORITY] = (SolSpan){rest.data + 2, length};
            split_authority(url);
        } else if (!slash && !parts[QUERY].data && !parts[REF].data) {
            return false;
        }
        rest = sol_span_from(rest, length + 2);
    }
    parts[PATH] = rest;
    parts[FILE_AND_QUERY] = (SolSpan){rest.data, (size_t)(end - rest.data)};
    return !memchr(rest.data, '[', rest.length) && !memchr(rest.data, ']', rest.length);
}

static SolSpan query_value(SolSpan query, SolSpan key) {
    while (query.data) {
        SolSpan pair = query;
        query = take_after(&pair, '&');
        if (pair.length > key.length && pair.data[key.length] == '=' && !memcmp(pair.data, key.data, key.length))
            return sol_span_from(pair, key.length + 1);
    }
    return query;
}

static SolValue parse_url(SolCall *call, const SolValue *args) {
    static const SolSpan names[] = {{"PROTOCOL", 8}, {"AUTHORITY", 9}, {"USERINFO", 8}, {"HOST", 4},
                                    {"PATH", 4},     {"QUERY", 5},     {"REF", 3},      {"FILE", 4}};
    Part part = 0;
    while (part < PART_COUNT && !sol_span_equal(sol_span(&args[1]), names[part]))
        part++;
    if (call->arg_count == 3 && part != QUERY)
        return SOL_NULL_VALUE;
    Url url;
    if (!split_url(sol_span(args), &url))
        return sol_fail(call, "INVALID_URL", "The URL is invalid: %.*s. Use `try_parse_url` to return NULL instead.",
                        SOL_SPAN_ARGS(sol_span(args)));
    SolSpan found = part == PART_COUNT     ? (SolSpan){0}
                    : call->arg_count == 3 ? query_value(url.parts[QUERY], sol_span(&args[2]))
                                           : url.parts[part];
    return found.data ? sol_span_value(found) : SOL_NULL_VALUE;
}

/* For each byte, up to three characters and then their number. */
static void bind_url_encode(SolBinding *binding) {
    char(*spellings)[4] = sol_arena_alloc(binding->context->arena, 256 * sizeof *spellings);
    for (int code = 0; code < 256; code++) {
        char byte = (char)code;
        bool is_plain = sol_digit_value(byte) < 36 || (byte && strchr(".-_* ", byte));
        char spelling[] = {!is_plain     ? '%'
                           : byte == ' ' ? '+'
                                         : byte,
                           "0123456789ABCDEF"[code >> 4], "0123456789ABCDEF"[code & 15], is_plain ? 1 : 3};
        memcpy(spellings[code], spelling, sizeof spelling);
    }
    binding->data = spellings;
}

static SolValue url_encode(SolCall *call, const SolValue *args) {
    const uint32_t *spellings = call->data;
    SolSpan source = sol_span(args);
    char *text = sol_string_start(call, 3 * source.length);
    size_t length = 0;
    for (size_t i = 0; i < source.length; i++) {
        uint32_t spelling = spellings[(uint8_t)source.data[i]];
        memcpy(text + length, &spelling, sizeof spelling);
        length += spelling >> 24;
    }
    return sol_string_finish(call, length);
}

static SolValue url_decode(SolCall *call, const SolValue *args) {
    SolSpan source = sol_span(args);
    char *text = sol_string_buffer(call, source.length);
    size_t length = 0;
    for (size_t i = 0; i < source.length; i++) {
        char byte = source.data[i] == '+' ? ' ' : source.data[i];
        if (byte == '%') {
            if (!is_escape(source, i))
                return sol_fail(call, "CANNOT_DECODE_URL", "The URL cannot be decoded: %.*s.", SOL_SPAN_ARGS(source));
            byte = (char)(sol_digit_value(source.data[i + 1]) << 4 | sol_digit_value(source.data[i + 2]));
            i += 2;
        }
        text[length++] = byte;
    }
    return sol_well_formed_value(call, (SolSpan){text, length});
}

static const SolFunction functions[] = {
    {"parse_url", "string, string, string? -> string", parse_url, .flags = SOL_RAISES},
    {"try_parse_url", "string, string, string? -> string", parse_url, .flags = SOL_TRY},
    {"url_encode", "string -> string", url_encode, .bind = bind_url_encode},
    {"url_decode", "string -> string", url_decode, .flags = SOL_RAISES},
    {"try_url_decode", "string -> string", url_decode, .flags = SOL_TRY},
};

const SolFamily sol_url_family = SOL_FAMILY("URLs", functions);
