/* The format of SQL test files. record.py reads and writes the same. */
#include "tests/sql/script_file.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

static bool starts_with(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

static bool has_outer_order(const char *sql) {
    int depth = 0;
    for (const char *at = sql; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth && !strncasecmp(at, "ORDER BY", strlen("ORDER BY")))
            return true;
    }
    return false;
}

static void append_expanded(SolText *text, const char *line) {
    static const char variable[] = "${TESTS}";
    for (const char *found; (found = strstr(line, variable)); line = found + strlen(variable))
        sol_text_printf(text, "%.*s%s", (int)(found - line), line, TESTS_FOLDER);
    sol_text_printf(text, "%s\n", line);
}

static char *read_file(SolArena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        sol_raise_errno(errno, "Cannot open %s", path);
    SolText text = {.arena = arena};
    for (int byte; (byte = getc(file)) != EOF;)
        sol_text_putc(&text, (char)byte);
    fclose(file);
    return sol_text_string(&text);
}

BlockList read_script_file(SolArena *arena, const char *path) {
    BlockList blocks = {0};
    Block next = {.ordered = true};
    SolText sql = {.arena = arena};
    char *rest = read_file(arena, path);
    for (size_t number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (starts_with(line, "--> ") && blocks.count) {
            SOL_PUSH(arena, &blocks.items[blocks.count - 1].expected, line + strlen("--> "));
        } else if (starts_with(line, "--! ") && blocks.count) {
            blocks.items[blocks.count - 1].error_class = line + strlen("--! ");
        } else if (starts_with(line, "--")) {
            next.ordered &= !starts_with(line, "-- @unordered");
            next.approximate |= starts_with(line, "-- @approximate");
            next.any_names |= starts_with(line, "-- @anynames");
        } else if (*line) {
            next.line = next.line ? next.line : number;
            append_expanded(&sql, line);
            if (line[strlen(line) - 1] != ';')
                continue;
            next.sql = sol_text_string(&sql);
            next.ordered &= has_outer_order(next.sql);
            SOL_PUSH(arena, &blocks, next);
            next = (Block){.ordered = true};
            sql = (SolText){.arena = arena};
        }
    }
    if (sql.length)
        sol_raise("BAD_TEST", "%s:%zu: the statement has no semicolon", path, next.line);
    return blocks;
}

void append_escaped(SolText *text, const char *bytes, size_t length) {
    if (!length)
        sol_text_puts(text, "''");
    if ((length == 4 && !memcmp(bytes, "NULL", 4)) || (length == 2 && !memcmp(bytes, "''", 2)))
        sol_text_putc(text, '\\');
    for (size_t at = 0; at < length;) {
        utf8proc_int32_t code_point;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)bytes + at, (utf8proc_ssize_t)(length - at), &code_point);
        bool is_outer_space = code_point == ' ' && (at == 0 || at == length - 1);
        if (size <= 0 || code_point < ' ' || code_point == 0x7F || code_point == '|' || is_outer_space) {
            sol_text_printf(text, "\\x%02X", (unsigned char)bytes[at++]);
            continue;
        }
        sol_text_puts(text, code_point == '\\' ? "\\" : "");
        sol_text_append(text, bytes + at, (size_t)size);
        at += (size_t)size;
    }
}
