/* The parser's cursor, and the small rules that all its parts use. */
#include "planner/sql/parser.h"

const SolToken *sol_peek(const SolParser *parser, size_t ahead) {
    return &parser->tokens.items[SOL_MIN(parser->at + ahead, parser->tokens.count - 1)];
}

const SolToken *sol_advance(SolParser *parser) {
    const SolToken *token = sol_peek(parser, 0);
    parser->at += token->kind != SOL_TOKEN_END;
    return token;
}

bool sol_at_end(const SolParser *parser) { return sol_peek(parser, 0)->kind == SOL_TOKEN_END; }

long sol_here(const SolParser *parser) { return (long)sol_peek(parser, 0)->start; }

/* If `words` starts with the token's keyword, returns the words after it. */
static const char *match_word(const SolToken *token, const char *words) {
    const char *keyword = token->keyword;
    while (*keyword && *keyword == *words) {
        keyword++;
        words++;
    }
    if (*keyword || keyword == token->keyword)
        return NULL;
    return *words == ' ' ? words + 1 : *words ? NULL : words;
}

/* The number of tokens in the phrase if it is next, or 0. */
static size_t match_phrase(const SolParser *parser, const char *phrase) {
    size_t count = 0;
    while (phrase && *phrase)
        phrase = match_word(sol_peek(parser, count++), phrase);
    return phrase ? count : 0;
}

bool sol_at(const SolParser *parser, const char *phrase) { return match_phrase(parser, phrase) > 0; }

bool sol_token_in(const SolToken *token, const char *words) {
    if (!token->keyword[0])
        return false;
    for (const char *word = strchr(words, token->keyword[0]); word; word = strchr(word + 1, token->keyword[0]))
        if ((word == words || word[-1] == ' ') && match_word(token, word))
            return true;
    return false;
}

bool sol_token_is_identifier(const SolToken *token) {
    return token->kind == SOL_TOKEN_WORD || token->kind == SOL_TOKEN_QUOTED;
}

bool sol_take(SolParser *parser, const char *phrase) {
    size_t count = match_phrase(parser, phrase);
    parser->at += count;
    return count > 0;
}

bool sol_take_any(SolParser *parser, const char *words) {
    bool found = sol_token_in(sol_peek(parser, 0), words);
    parser->at += found;
    return found;
}

void sol_expect(SolParser *parser, const char *phrase) {
    if (!sol_take(parser, phrase))
        sol_parse_fail(parser, phrase);
}

void sol_parse_fail(const SolParser *parser, const char *expected) {
    const SolToken *token = sol_peek(parser, 0);
    if (token->kind == SOL_TOKEN_END)
        sol_raise_at(sol_here(parser), "PARSE_SYNTAX_ERROR", "Syntax error at or near end of input: expected %s.",
                     expected);
    sol_raise_at(sol_here(parser), "PARSE_SYNTAX_ERROR", "Syntax error at or near '%.80s': expected %s.", token->text,
                 expected);
}

void sol_parse_refuse(const SolParser *parser, const char *construct) {
    sol_raise_at(sol_here(parser), SOL_UNSUPPORTED, "%s is not supported.", construct);
}

void sol_parse_descend(SolParser *parser) {
    sol_check_stack();
    if (++parser->depth > SOL_MAX_NESTING)
        sol_syntax_too_deep(sol_here(parser));
}

void sol_parse_ascend(SolParser *parser) { parser->depth--; }

const char *sol_parse_source(const SolParser *parser, size_t start) {
    size_t end = parser->at ? parser->tokens.items[parser->at - 1].end : 0;
    return sol_strndup(parser->arena, parser->text + start, end > start ? end - start : 0);
}

SolSyntax *sol_parse_node(SolParser *parser, SolSyntaxKind kind) {
    return sol_syntax_new(parser->arena, kind, sol_here(parser), NULL, NULL);
}

static const char *parse_spelled_identifier(SolParser *parser) {
    long position = sol_here(parser);
    SolNameList parts = sol_parse_spelled_name(parser->arena, sol_parse_string(parser), position)->names;
    if (parts.count > 1)
        sol_raise_at(position, "IDENTIFIER_TOO_MANY_NAME_PARTS", "This name can have only one part.");
    sol_expect(parser, ")");
    return parts.items[0];
}

const char *sol_parse_identifier(SolParser *parser) {
    if (sol_peek(parser, 2)->kind == SOL_TOKEN_STRING && sol_take(parser, "IDENTIFIER ("))
        return parse_spelled_identifier(parser);
    if (!sol_token_is_identifier(sol_peek(parser, 0)))
        sol_parse_fail(parser, "a name");
    return sol_advance(parser)->text;
}

static SolNameList parse_separated_names(SolParser *parser, const char *separator) {
    SolNameList names = {0};
    do
        SOL_PUSH(parser->arena, &names, sol_parse_identifier(parser));
    while (sol_take(parser, separator));
    return names;
}

SolNameList sol_parse_dotted_name(SolParser *parser) { return parse_separated_names(parser, "."); }

SolNameList sol_parse_identifiers(SolParser *parser) { return parse_separated_names(parser, ","); }

SolNameList sol_parse_identifier_list(SolParser *parser) {
    sol_expect(parser, "(");
    SolNameList names = sol_parse_identifiers(parser);
    sol_expect(parser, ")");
    return names;
}

/* Whether the next word starts a clause, and so is no alias. Many do only when a certain word follows. */
static bool at_clause(const SolParser *parser) {
    const SolToken *word = sol_peek(parser, 0);
    const SolToken *next = sol_peek(parser, 1);
    if (sol_token_in(word, "FROM WHERE HAVING UNION INTERSECT EXCEPT MINUS JOIN INNER LEFT RIGHT FULL CROSS NATURAL "
                           "SEMI ANTI ON USING LATERAL SELECT FOR"))
        return true;
    if (sol_token_in(word, "GROUP ORDER SORT CLUSTER DISTRIBUTE"))
        return sol_token_in(next, "BY");
    if (sol_token_in(word, "LIMIT OFFSET WINDOW QUALIFY PIVOT UNPIVOT TABLESAMPLE"))
        return next->kind != SOL_TOKEN_END && !sol_token_in(next, ", ) FROM WHERE");
    return false;
}

const char *sol_parse_optional_alias(SolParser *parser) {
    if (sol_take(parser, "AS") || (sol_token_is_identifier(sol_peek(parser, 0)) && !at_clause(parser)))
        return sol_parse_identifier(parser);
    return NULL;
}

SolSyntax *sol_parse_list(SolParser *parser, SolSyntax *node, SolParseRule *rule) {
    do
        sol_syntax_add(parser->arena, node, rule(parser));
    while (sol_take(parser, ","));
    return node;
}

SolSyntax *sol_parse_enclosed_list(SolParser *parser, SolSyntax *node, SolParseRule *rule) {
    sol_expect(parser, "(");
    if (!sol_at(parser, ")"))
        sol_parse_list(parser, node, rule);
    sol_expect(parser, ")");
    return node;
}

void sol_parse_clause(SolParser *parser, SolSyntax *node, const char *phrase, SolSyntaxKind kind) {
    if (!sol_take(parser, phrase))
        return;
    SolSyntax *clause = sol_parse_node(parser, kind);
    sol_syntax_add(parser->arena, clause, sol_parse_expression(parser));
    sol_syntax_add_clause(parser->arena, node, clause);
}
