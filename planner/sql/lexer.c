/* Spark's lexical rules: nested comments, three kinds of quotes, backslash escapes and suffixed numbers. */
#include "planner/sql/lexer.h"

#include "planner/sql/syntax.h"

#include <utf8proc.h>

typedef struct Lexer {
    SolArena *arena;
    const char *text;
    size_t length, at;
    SolTokenList tokens;
    SolIndexList open_parentheses;
    bool in_hint;
} Lexer;

static char *change_case(SolArena *arena, const char *text, bool to_upper) {
    char *copy = sol_strdup(arena, text);
    for (char *at = copy; *at; at++)
        *at = to_upper ? sol_ascii_upper(*at) : sol_ascii_lower(*at);
    return copy;
}

char *sol_upper_name(SolArena *arena, const char *text) { return change_case(arena, text, true); }
char *sol_lower_name(SolArena *arena, const char *text) { return change_case(arena, text, false); }

void sol_put_quoted_name(SolText *text, const char *name) {
    sol_text_putc(text, '`');
    for (; *name; name++)
        sol_text_append(text, *name == '`' ? "``" : name, *name == '`' ? 2 : 1);
    sol_text_putc(text, '`');
}

static char peek(const Lexer *lexer, size_t ahead) {
    return lexer->at + ahead < lexer->length ? lexer->text[lexer->at + ahead] : '\0';
}

static bool looking_at(const Lexer *lexer, const char *prefix) {
    size_t length = strlen(prefix);
    return lexer->length - lexer->at >= length && !memcmp(lexer->text + lexer->at, prefix, length);
}

/* The character at the cursor, and its size in bytes. */
static size_t decode(const Lexer *lexer, int32_t *code_point) {
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)lexer->text + lexer->at,
                                             (utf8proc_ssize_t)(lexer->length - lexer->at), code_point);
    if (size <= 0)
        sol_raise_at((long)lexer->at, "PARSE_SYNTAX_ERROR", "The SQL text is not valid UTF-8.");
    return (size_t)size;
}

/* The size of the white space character at the cursor, or 0. A byte-order mark counts as one. */
static size_t space_size(const Lexer *lexer) {
    char first = peek(lexer, 0);
    if ((uint8_t)first < 0x80)
        return first == ' ' || (first >= '\t' && first <= '\r');
    int32_t code_point;
    size_t size = decode(lexer, &code_point);
    utf8proc_category_t category = utf8proc_category(code_point);
    return code_point == 0xFEFF || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) ? size : 0;
}

static bool at_word_character(const Lexer *lexer) {
    char character = peek(lexer, 0);
    if ((uint8_t)character >= 0x80)
        return !space_size(lexer);
    return sol_is_letter(character) || sol_is_digit(character) || character == '_';
}

static void skip_word(Lexer *lexer) {
    int32_t code_point;
    while (at_word_character(lexer))
        lexer->at += (uint8_t)peek(lexer, 0) < 0x80 ? 1 : decode(lexer, &code_point);
}

static void skip_block_comment(Lexer *lexer) {
    size_t start = lexer->at;
    size_t depth = 0;
    do {
        if (lexer->at >= lexer->length)
            sol_raise_at((long)start, "UNCLOSED_BRACKETED_COMMENT", "This comment has no closing */.");
        if (looking_at(lexer, "/*") && !(depth && peek(lexer, 2) == '+')) {
            depth++;
            lexer->at++;
        } else if (looking_at(lexer, "*/")) {
            depth--;
            lexer->at++;
        }
        lexer->at++;
    } while (depth);
}

static bool at_hint(const Lexer *lexer) {
    if (!looking_at(lexer, "/*+") || !lexer->tokens.count)
        return false;
    const char *previous = lexer->tokens.items[lexer->tokens.count - 1].keyword;
    return !strcmp(previous, "SELECT") || !strcmp(previous, "*/");
}

static void skip_blanks(Lexer *lexer) {
    while (lexer->at < lexer->length) {
        size_t space = space_size(lexer);
        if (space) {
            lexer->at += space;
        } else if (looking_at(lexer, "--")) {
            while (lexer->at < lexer->length && peek(lexer, 0) != '\n' && peek(lexer, 0) != '\r')
                lexer->at++;
        } else if (looking_at(lexer, "/*") && !at_hint(lexer)) {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

/* The number spelled by `count` digits of `base` from `ahead` on, or -1. */
static long peek_digits(const Lexer *lexer, size_t ahead, size_t count, int base) {
    long number = 0;
    for (size_t i = 0; i < count; i++) {
        int digit = (int)sol_digit_value(peek(lexer, ahead + i));
        if (digit >= base)
            return -1;
        number = number * base + digit;
    }
    return number;
}

/* Reads \uXXXX, a surrogate pair of them, \UXXXXXXXX or \OOO. Returns -1 if the escape is none of these. */
static long read_numeric_escape(Lexer *lexer) {
    char kind = peek(lexer, 1);
    size_t size = kind == 'u' ? 6 : kind == 'U' ? 10 : 4;
    long code = size == 4 ? peek_digits(lexer, 1, 3, 8) : peek_digits(lexer, 2, size - 2, 16);
    if (code < 0 || (size == 4 && code > 0177))
        return -1;
    lexer->at += size;
    long low = looking_at(lexer, "\\u") ? peek_digits(lexer, 2, 4, 16) : -1;
    if (code >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
        lexer->at += 6;
        return 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    return code <= 0x10FFFF && utf8proc_codepoint_valid((int32_t)code) ? code : '?';
}

static void read_escape(Lexer *lexer, SolText *value) {
    static const char letters[] = "0bnrtZ\\'\"";
    static const char meanings[] = "\0\b\n\r\t\x1A\\'\"";
    long code = read_numeric_escape(lexer);
    if (code >= 0) {
        value->length += (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)sol_text_reserve(value, 4));
        return;
    }
    lexer->at++;
    char escaped = peek(lexer, 0);
    const char *letter = escaped ? strchr(letters, escaped) : NULL;
    if (letter) {
        sol_text_putc(value, meanings[letter - letters]);
        lexer->at++;
    } else if (escaped == '%' || escaped == '_') {
        sol_text_putc(value, '\\'); /* kept for LIKE */
    }
}

static void read_quoted(Lexer *lexer, SolToken *token, bool is_raw) {
    char quote = lexer->text[lexer->at++];
    SolText value = {.arena = lexer->arena};
    token->kind = quote == '`' ? SOL_TOKEN_QUOTED : SOL_TOKEN_STRING;
    for (;;) {
        if (lexer->at >= lexer->length)
            sol_raise_at((long)token->start, "PARSE_SYNTAX_ERROR", "This quotation has no closing %c.", quote);
        if (peek(lexer, 0) == quote) {
            lexer->at++;
            if (is_raw || peek(lexer, 0) != quote)
                break;
        } else if (peek(lexer, 0) == '\\' && !is_raw && quote != '`') {
            read_escape(lexer, &value);
            continue;
        }
        int32_t code_point;
        size_t size = decode(lexer, &code_point);
        if (!code_point && quote == '`')
            sol_raise_at((long)lexer->at, "PARSE_SYNTAX_ERROR", "An identifier cannot hold a NUL character.");
        sol_text_append(&value, lexer->text + lexer->at, size);
        lexer->at += size;
    }
    token->length = value.length;
    token->text = sol_text_string(&value);
}

static void skip_digits(Lexer *lexer) {
    while (sol_is_digit(peek(lexer, 0)))
        lexer->at++;
}

/* What starts with digits is an identifier, such as `30days`, unless it ends in a number's suffix. */
static SolTokenKind read_number(Lexer *lexer) {
    static const char *const suffixes[] = {"", "L", "S", "Y", "F", "D", "BD"};
    size_t start = lexer->at;
    skip_digits(lexer);
    if (peek(lexer, 0) == '.') {
        lexer->at++;
        skip_digits(lexer);
    }
    size_t sign = peek(lexer, 1) == '+' || peek(lexer, 1) == '-';
    if ((peek(lexer, 0) | 0x20) == 'e' && sol_is_digit(peek(lexer, 1 + sign))) {
        lexer->at += 1 + sign;
        skip_digits(lexer);
    }
    size_t digits_end = lexer->at;
    skip_word(lexer);
    const char *suffix = sol_strndup(lexer->arena, lexer->text + digits_end, lexer->at - digits_end);
    for (size_t i = 0; i < SOL_COUNT_OF(suffixes); i++)
        if (sol_name_equal(suffix, suffixes[i]))
            return SOL_TOKEN_NUMBER;
    lexer->at = start + (lexer->text[start] == '.');
    if (lexer->at > start)
        return SOL_TOKEN_SYMBOL;
    skip_word(lexer);
    return SOL_TOKEN_WORD;
}

static void read_symbol(Lexer *lexer) {
    static const char *const long_symbols[] = {"<=>", "<=", ">=", "<>", "!=", "!<", "!>",
                                               "==",  "||", "|>", "::", "->", "=>", "<<"};
    if (looking_at(lexer, lexer->in_hint ? "*/" : "/*+")) {
        lexer->at += lexer->in_hint ? 2 : 3;
        lexer->in_hint = !lexer->in_hint;
        return;
    }
    for (size_t i = 0; i < SOL_COUNT_OF(long_symbols); i++)
        if (long_symbols[i][0] == peek(lexer, 0) && looking_at(lexer, long_symbols[i])) {
            lexer->at += strlen(long_symbols[i]);
            return;
        }
    lexer->at++;
}

static SolToken read_token(Lexer *lexer) {
    SolToken token = {.kind = SOL_TOKEN_SYMBOL, .start = lexer->at, .keyword = ""};
    char first = peek(lexer, 0);
    bool is_raw = (first | 0x20) == 'r' && (peek(lexer, 1) == '\'' || peek(lexer, 1) == '"');
    if (is_raw || first == '\'' || first == '"' || first == '`') {
        lexer->at += is_raw;
        read_quoted(lexer, &token, is_raw);
        token.end = lexer->at;
        return token;
    }
    if (sol_is_digit(first) || (first == '.' && sol_is_digit(peek(lexer, 1)))) {
        token.kind = read_number(lexer);
    } else if (at_word_character(lexer)) {
        token.kind = SOL_TOKEN_WORD;
        skip_word(lexer);
    } else {
        read_symbol(lexer);
    }
    token.end = lexer->at;
    token.length = token.end - token.start;
    token.text = sol_strndup(lexer->arena, lexer->text + token.start, token.length);
    if (token.kind != SOL_TOKEN_NUMBER)
        token.keyword = token.kind == SOL_TOKEN_WORD ? sol_upper_name(lexer->arena, token.text) : token.text;
    return token;
}

static void pair_parentheses(Lexer *lexer, const SolToken *token) {
    SolIndexList *open = &lexer->open_parentheses;
    if (token->keyword[0] == '(') {
        if (open->count >= SOL_MAX_NESTING)
            sol_syntax_too_deep((long)token->start);
        SOL_PUSH(lexer->arena, open, lexer->tokens.count);
    } else if (token->keyword[0] == ')' && open->count) {
        lexer->tokens.items[open->items[--open->count]].closer = lexer->tokens.count;
    }
}

SolTokenList sol_tokenize(SolArena *arena, const char *text, size_t length, size_t *offset) {
    Lexer lexer = {.arena = arena, .text = text, .length = length, .at = *offset};
    for (skip_blanks(&lexer); lexer.at < length && text[lexer.at] != ';'; skip_blanks(&lexer)) {
        SolToken token = read_token(&lexer);
        pair_parentheses(&lexer, &token);
        SOL_PUSH(arena, &lexer.tokens, token);
    }
    SOL_EACH (open, lexer.open_parentheses)
        lexer.tokens.items[*open].closer = lexer.tokens.count;
    size_t end = lexer.tokens.count ? lexer.tokens.items[lexer.tokens.count - 1].end : lexer.at;
    SOL_PUSH(arena, &lexer.tokens, (SolToken){.start = end, .end = end, .text = "", .keyword = ""});
    *offset = SOL_MIN(lexer.at + 1, length);
    return lexer.tokens;
}
