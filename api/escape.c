/* Users' text inside other languages. */
#include "api/escape.h"

#include <utf8proc.h>

/* Appends the character that starts with a byte above ASCII, and returns how many bytes it took. */
static size_t append_wide(SolText *text, const char *bytes, size_t length) {
    utf8proc_int32_t code_point;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, &code_point);
    if (size <= 0) {
        sol_text_puts(text, "\xEF\xBF\xBD");
        return 1;
    }
    sol_text_append(text, bytes, (size_t)size);
    return (size_t)size;
}

static bool is_plain_json(unsigned char byte) { return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\'; }

void sol_text_json(SolText *text, const char *bytes, size_t length) {
    sol_text_putc(text, '"');
    for (size_t at = 0; at < length;) {
        size_t start = at;
        while (at < length && is_plain_json((unsigned char)bytes[at]))
            at++;
        sol_text_append(text, bytes + start, at - start);
        if (at == length)
            break;
        unsigned char byte = (unsigned char)bytes[at];
        if (byte >= 0x80) {
            at += append_wide(text, bytes + at, length - at);
            continue;
        }
        if (byte == '\n')
            sol_text_puts(text, "\\n");
        else
            sol_text_printf(text, byte < ' ' ? "\\u%04x" : "\\%c", byte);
        at++;
    }
    sol_text_putc(text, '"');
}

void sol_text_html(SolText *text, const char *string) {
    size_t length = strlen(string);
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)string[at];
        if (byte >= 0x80) {
            at += append_wide(text, string + at, length - at);
            continue;
        }
        sol_text_printf(text, strchr("<>&\"'", byte) ? "&#%d;" : "%c", byte);
        at++;
    }
}
