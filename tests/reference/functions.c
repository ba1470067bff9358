/* Checks that the list at the end of docs/functions.md is that of the function tables; with --write, makes it so. */
#include "kernels/aggregate/aggregate.h"
#include "kernels/functions/function.h"

#include <stdio.h>

enum { LONGEST_PAGE = 1 << 20, LINE_WIDTH = 116 };

static const char marker[] = "<!-- The rest is written by `function_reference docs/functions.md --write`. -->\n";

static void add_code(SolText *page, const char *code, size_t length) {
    sol_text_putc(page, '`');
    for (size_t i = 0; i < length; i++)
        sol_text_printf(page, "%s%c", code[i] == '|' ? "\\" : "", code[i]);
    sol_text_putc(page, '`');
}

static void add_names(SolText *page, const SolFunction *function) {
    add_code(page, function->name, strlen(function->name));
    for (const char *alias = function->aliases; alias; alias = strchr(alias + 1, ' ')) {
        alias += *alias == ' ';
        sol_text_puts(page, ", ");
        add_code(page, alias, strcspn(alias, " "));
    }
}

static void add_family(SolText *page, const SolFamily *family) {
    sol_text_printf(page, "\n## %s\n\n| Function | Signature |\n|---|---|", family->title);
    for (const SolFunction *function = family->functions; function < family->functions + family->count; function++) {
        if (function > family->functions && !strcmp(function->name, function[-1].name)) {
            page->length -= strlen(" |");
            sol_text_puts(page, "; ");
        } else {
            sol_text_puts(page, "\n| ");
            add_names(page, function);
            sol_text_puts(page, " | ");
        }
        add_code(page, function->signature, strlen(function->signature));
        sol_text_puts(page, " |");
    }
    sol_text_putc(page, '\n');
}

static void add_aggregates(SolText *page) {
    sol_text_puts(page, "\n## Aggregates\n\n");
    size_t line_start = page->length;
    for (size_t i = 0; sol_aggregate_name_at(i); i++) {
        const char *name = sol_aggregate_name_at(i);
        bool is_full = page->length - line_start + strlen(name) > LINE_WIDTH;
        sol_text_puts(page, !i ? "" : is_full ? ",\n" : ", ");
        line_start = is_full ? page->length : line_start;
        add_code(page, name, strlen(name));
    }
    sol_text_putc(page, '\n');
}

static bool check_page(SolArena *arena, const char *path, bool writes) {
    char *present = SOL_NEW_ARRAY(arena, char, LONGEST_PAGE + 1);
    FILE *file = fopen(path, "r");
    if (!file || !fread(present, 1, LONGEST_PAGE, file) || fclose(file) || !strstr(present, marker))
        return false;
    SolText page = {.arena = arena};
    sol_text_append(&page, present, (size_t)(strstr(present, marker) - present) + strlen(marker));
    for (size_t i = 0; sol_family(i); i++)
        add_family(&page, sol_family(i));
    add_aggregates(&page);
    if (!writes)
        return !strcmp(sol_text_string(&page), present);
    file = fopen(path, "w");
    return file && fputs(sol_text_string(&page), file) >= 0 && !fclose(file);
}

int main(int argc, char **argv) {
    SolMemory *memory = sol_memory_create_root(SOL_GIB);
    bool is_current =
        argc > 1 && check_page(sol_arena_create(memory), argv[1], argc > 2 && !strcmp(argv[2], "--write"));
    sol_memory_destroy(memory);
    if (!is_current)
        fprintf(stderr, "The list of functions is missing or out of date. Run: %s docs/functions.md --write\n",
                argv[0]);
    return !is_current;
}
