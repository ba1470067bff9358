/* What all the formats use. */
#include "api/shell/shell.h"

#include <errno.h>
#include <utf8proc.h>

const SolFormat *sol_shell_find_format(const char *name) {
    static const SolFormat *const formats[] = {&sol_table_format, &sol_csv_format, &sol_json_format};
    for (size_t i = 0; i < SOL_COUNT_OF(formats); i++)
        if (!strcmp(name, formats[i]->name))
            return formats[i];
    sol_raise(SOL_USAGE_ERROR, "The format must be table, csv or json, not '%s'.", name);
}

void sol_shell_write(const char *bytes, size_t size) {
    sol_progress_hide();
    if (size && fwrite(bytes, 1, size, stdout) != size)
        sol_raise_errno(errno, "Cannot write the output");
}

size_t sol_text_printable(SolText *text, const char *bytes, size_t length) {
    size_t width = 0;
    for (size_t at = 0; at < length;) {
        utf8proc_int32_t code_point;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)bytes + at, (utf8proc_ssize_t)(length - at), &code_point);
        if (size > 0 && utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC) {
            sol_text_append(text, bytes + at, (size_t)size);
            width += (size_t)utf8proc_charwidth(code_point);
            at += (size_t)size;
            continue;
        }
        size_t before = text->length;
        unsigned char byte = (unsigned char)bytes[at++];
        if (byte == '\n' || byte == '\r' || byte == '\t')
            sol_text_puts(text, byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : "\\t");
        else
            sol_text_printf(text, "\\x%02X", byte);
        width += text->length - before;
    }
    return width;
}
