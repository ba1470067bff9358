/* Rewrites the rarer liberties that an option may allow in JSON, so that the cursor's loops need not know them. */
#include "kernels/functions/nested/json.h"

static bool is_name_character(char character) {
    return sol_digit_value(character) < 36 || (uint8_t)character >= 0x80 || (character && strchr("_$@#*+-", character));
}

static void copy_string(SolScanner *scanner, SolText *text, unsigned liberties) {
    char quote = *scanner->at++;
    sol_text_putc(text, quote);
    while (!sol_scan_done(scanner)) {
        char character = *scanner->at++;
        if (character == '\\' && !sol_scan_done(scanner)) {
            if (!(liberties & SOL_JSON_ANY_ESCAPE) || (*scanner->at && strchr("\"'\\/bfnrtu", *scanner->at)))
                sol_text_putc(text, character);
            sol_text_putc(text, *scanner->at++);
            continue;
        }
        sol_text_putc(text, character);
        if (character == quote)
            return;
    }
}

static bool skip_comment(SolScanner *scanner) {
    const char *closer = sol_scan_text(scanner, "//") ? "\n" : sol_scan_text(scanner, "/*") ? "*/" : NULL;
    while (closer && !sol_scan_done(scanner) && !sol_scan_text(scanner, closer))
        scanner->at++;
    return closer;
}

/* A name that has no quotes, a word such as `true`, or a number. */
static void copy_word(SolScanner *scanner, SolText *text, unsigned liberties) {
    const char *start = scanner->at;
    while (!sol_scan_done(scanner) && (is_name_character(*scanner->at) || *scanner->at == '.'))
        scanner->at++;
    SolSpan word = {start, (size_t)(scanner->at - start)};
    sol_scan_blanks(scanner);
    if (liberties & SOL_JSON_UNQUOTED_NAMES && !sol_scan_done(scanner) && *scanner->at == ':' &&
        !memchr(word.data, '.', word.length)) {
        sol_json_quote(text, word);
        return;
    }
    size_t sign = *start == '-';
    size_t first = sign;
    while (liberties & SOL_JSON_LEADING_ZEROS && first + 1 < word.length && start[first] == '0' &&
           sol_is_digit(start[first + 1]))
        first++;
    sol_text_append(text, start, sign);
    sol_text_append(text, start + first, (size_t)(scanner->at - start) - first);
}

SolSpan sol_json_standardize(SolArena *arena, SolSpan text, unsigned liberties) {
    SolScanner scanner = sol_scanner(text.data, text.length);
    SolText standard = {.arena = arena};
    while (!sol_scan_done(&scanner)) {
        if (*scanner.at == '"' || *scanner.at == '\'')
            copy_string(&scanner, &standard, liberties);
        else if (is_name_character(*scanner.at))
            copy_word(&scanner, &standard, liberties);
        else if (liberties & SOL_JSON_COMMENTS && skip_comment(&scanner))
            sol_text_putc(&standard, ' ');
        else
            sol_text_putc(&standard, *scanner.at++);
    }
    return (SolSpan){sol_text_string(&standard), standard.length};
}
