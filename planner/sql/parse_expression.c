/* Expressions, from the loosest operators to the tightest. */
#include "planner/sql/parser.h"

static SolSyntax *call(SolParser *parser, long position, const char *name, const SolSyntax *first,
                       const SolSyntax *second) {
    return sol_syntax_call(parser->arena, position, name, first, second);
}

static SolSyntax *negate_if(SolParser *parser, bool negated, SolSyntax *value) {
    return negated ? call(parser, value->position, "not", value, NULL) : value;
}

SolSyntax *sol_parse_column_name(SolParser *parser) {
    SolSyntax *name = sol_parse_node(parser, SOL_SYNTAX_NAME);
    name->names = sol_parse_dotted_name(parser);
    return name;
}

SolSyntax *sol_parse_spelled_name(SolArena *arena, const char *text, long position) {
    size_t length = strlen(text);
    size_t offset = 0;
    SolParser parser = {.arena = arena, .tokens = sol_tokenize(arena, text, length, &offset)};
    SOL_EACH (token, parser.tokens)
        token->start = (size_t)position;
    sol_check_stack();
    SolSyntax *name = sol_parse_column_name(&parser);
    if (!sol_at_end(&parser) || offset < length)
        sol_parse_fail(&parser, "the end of the identifier");
    return name;
}

static SolSyntax *parse_star(SolParser *parser, SolSyntax *star) {
    star->kind = SOL_SYNTAX_STAR;
    if (sol_at(parser, "EXCEPT (") && !sol_token_in(sol_peek(parser, 2), "SELECT WITH (")) {
        sol_advance(parser);
        sol_parse_enclosed_list(parser, star, sol_parse_column_name);
    }
    return star;
}

static SolSyntax *parse_name(SolParser *parser) {
    SolSyntax *name = sol_parse_node(parser, SOL_SYNTAX_NAME);
    name->flags = sol_peek(parser, 0)->kind == SOL_TOKEN_QUOTED ? SOL_FLAG_QUOTED : 0;
    do {
        if (sol_take(parser, "*"))
            return parse_star(parser, name);
        SOL_PUSH(parser->arena, &name->names, sol_parse_identifier(parser));
    } while (sol_take(parser, "."));
    if (sol_at(parser, "("))
        sol_raise_at(name->position, "UNRESOLVED_ROUTINE",
                     "The function `%.200s` is not known: no schema holds functions.",
                     sol_names_join(parser->arena, name->names));
    return name;
}

static SolSyntax *parse_case(SolParser *parser) {
    SolSyntax *node = sol_parse_node(parser, SOL_SYNTAX_CASE);
    sol_advance(parser);
    const SolSyntax *subject = sol_at(parser, "WHEN") ? NULL : sol_parse_expression(parser);
    do {
        sol_expect(parser, "WHEN");
        const SolSyntax *test = sol_parse_expression(parser);
        sol_syntax_add(parser->arena, node, subject ? call(parser, test->position, "=", subject, test) : test);
        sol_expect(parser, "THEN");
        sol_syntax_add(parser->arena, node, sol_parse_expression(parser));
    } while (sol_at(parser, "WHEN"));
    if (sol_take(parser, "ELSE"))
        sol_syntax_add(parser->arena, node, sol_parse_expression(parser));
    sol_expect(parser, "END");
    return node;
}

static SolSyntax *parse_subquery(SolParser *parser, SolSyntaxKind kind) {
    SolSyntax *node = sol_parse_node(parser, kind);
    int parameters = parser->positional_parameters;
    sol_syntax_add(parser->arena, node, sol_parse_enclosed_query(parser));
    if (parameters == parser->positional_parameters)
        node->text = sol_parse_source(parser, (size_t)node->position);
    return node;
}

/* An expression in parentheses, or a row of several. */
static SolSyntax *parse_parenthesized(SolParser *parser) {
    long position = (long)sol_advance(parser)->start;
    SolSyntax *first = sol_parse_named_expression(parser);
    if (first->kind != SOL_SYNTAX_ALIAS && sol_take(parser, ")"))
        return first;
    SolSyntax *row = call(parser, position, "struct", first, NULL);
    row->flags = SOL_FLAG_PARENTHESIZED;
    if (!sol_take(parser, ","))
        sol_parse_fail(parser, first->kind == SOL_SYNTAX_ALIAS ? "," : ")");
    sol_parse_list(parser, row, sol_parse_named_expression);
    sol_expect(parser, ")");
    return row;
}

static bool at_lambda(const SolParser *parser) {
    const SolToken *token = sol_peek(parser, 0);
    size_t size = sol_at(parser, "(") ? token->closer - parser->at + 1 : 1;
    return sol_token_in(sol_peek(parser, size), "->");
}

static SolSyntax *parse_lambda(SolParser *parser) {
    SolSyntax *lambda = sol_parse_node(parser, SOL_SYNTAX_LAMBDA);
    if (sol_at(parser, "("))
        lambda->names = sol_parse_identifier_list(parser);
    else
        SOL_PUSH(parser->arena, &lambda->names, sol_parse_identifier(parser));
    sol_expect(parser, "->");
    sol_syntax_add(parser->arena, lambda, sol_parse_expression(parser));
    return lambda;
}

static SolSyntax *parse_parameter(SolParser *parser) {
    SolSyntax *parameter = sol_parse_node(parser, SOL_SYNTAX_PARAMETER);
    if (sol_advance(parser)->keyword[0] == ':')
        parameter->name = sol_parse_identifier(parser);
    else
        parameter->variant = parser->positional_parameters++;
    parser->last_parameter = parser->at;
    return parameter;
}

/* Whether the word can only be the start of a clause here, and not a column's name. */
static bool at_misplaced_keyword(const SolParser *parser) {
    const SolToken *next = sol_peek(parser, 1);
    return sol_token_in(sol_peek(parser, 0), "FROM WHERE SELECT") && next->kind != SOL_TOKEN_END &&
           !sol_token_in(next, ", ) . = FROM AS");
}

static SolSyntax *parse_primary(SolParser *parser) {
    SolSyntax *literal = sol_parse_literal(parser);
    if (literal)
        return literal;
    if (at_lambda(parser))
        return parse_lambda(parser);
    if (sol_at(parser, "("))
        return sol_at_enclosed_query(parser) ? parse_subquery(parser, SOL_SYNTAX_SUBQUERY)
                                             : parse_parenthesized(parser);
    if (sol_token_in(sol_peek(parser, 0), "? :"))
        return parse_parameter(parser);
    if (sol_at(parser, "*"))
        return parse_name(parser);
    if (!sol_token_is_identifier(sol_peek(parser, 0)) || at_misplaced_keyword(parser))
        sol_parse_fail(parser, "an expression");
    if (sol_at(parser, "CASE") && !sol_token_in(sol_peek(parser, 1), ", ) . = FROM AS"))
        return parse_case(parser);
    if (sol_take(parser, "EXISTS")) {
        if (sol_at_enclosed_query(parser))
            return parse_subquery(parser, SOL_SYNTAX_EXISTS);
        parser->at--;
    }
    return sol_token_in(sol_peek(parser, 1), "(") ? sol_parse_call(parser) : parse_name(parser);
}

static void put_bracketed_key(SolParser *parser, SolText *path, const char *key) {
    char quote = strchr(key, '\'') ? '"' : '\'';
    if (strchr(key, quote))
        sol_parse_refuse(parser, "A key with both kinds of quotes");
    sol_text_printf(path, "[%c%s%c]", quote, key, quote);
}

/* Appends one step, and returns the key if it is one. */
static const char *parse_path_step(SolParser *parser, SolText *path) {
    const char *key = NULL;
    if (!sol_take(parser, "[")) {
        sol_take(parser, ".");
        key = sol_parse_identifier(parser);
        if (*key && !strpbrk(key, ".["))
            sol_text_printf(path, ".%s", key);
        else
            put_bracketed_key(parser, path, key);
        return key;
    }
    if (sol_peek(parser, 0)->kind == SOL_TOKEN_STRING) {
        key = sol_parse_string(parser);
        put_bracketed_key(parser, path, key);
    } else if (sol_take(parser, "*")) {
        sol_text_puts(path, "[*]");
    } else {
        sol_text_printf(path, "[%d]", sol_parse_small_integer(parser));
    }
    sol_expect(parser, "]");
    return key;
}

/* What follows the colon of `value:a.b[0]['c']`. */
static SolSyntax *parse_path(SolParser *parser, long position, const SolSyntax *value) {
    SolSyntax *extraction = call(parser, position, ":", value, NULL);
    SolText path = {.arena = parser->arena};
    const char *last_key = NULL;
    sol_text_putc(&path, '$');
    do {
        const char *key = parse_path_step(parser, &path);
        last_key = key ? key : last_key;
    } while (sol_token_in(sol_peek(parser, 0), ". ["));
    if (last_key)
        SOL_PUSH(parser->arena, &extraction->names, last_key);
    sol_syntax_add(parser->arena, extraction, sol_syntax_string(parser->arena, position, sol_text_string(&path)));
    return extraction;
}

static SolSyntax *parse_postfix(SolParser *parser) {
    SolSyntax *value = parse_primary(parser);
    for (;;) {
        long position = sol_here(parser);
        if (value->kind == SOL_SYNTAX_NAME && sol_take(parser, ".")) {
            SOL_PUSH(parser->arena, &value->names, sol_parse_identifier(parser));
        } else if (sol_take(parser, ".")) {
            value = sol_syntax_new(parser->arena, SOL_SYNTAX_FIELD, position, value, NULL);
            value->name = sol_parse_identifier(parser);
        } else if (sol_take(parser, "[")) {
            value = sol_syntax_new(parser->arena, SOL_SYNTAX_SUBSCRIPT, position, value, sol_parse_operand(parser));
            sol_expect(parser, "]");
        } else if (sol_at(parser, "::") || sol_at(parser, "? ::")) {
            value = sol_syntax_new(parser->arena, SOL_SYNTAX_CAST, position, value, NULL);
            value->flags = sol_take(parser, "?") ? SOL_FLAG_TRY : 0;
            sol_advance(parser);
            value->type = sol_parse_type(parser);
        } else if (sol_take(parser, ":")) {
            value = parse_path(parser, position, value);
        } else if (sol_token_is_identifier(sol_peek(parser, 1)) && !sol_at(parser, "COLLATE FROM") &&
                   sol_take(parser, "COLLATE")) {
            const char *collation = sol_parse_identifier(parser);
            value = call(parser, position, "collate", value, sol_syntax_string(parser->arena, position, collation));
        } else {
            return value;
        }
    }
}

static SolSyntax *parse_unary(SolParser *parser) {
    const SolToken *token = sol_peek(parser, 0);
    bool is_negative_number = token->keyword[0] == '-' && sol_peek(parser, 1)->kind == SOL_TOKEN_NUMBER;
    SolSyntax *value;
    sol_parse_descend(parser);
    if (!is_negative_number && sol_take_any(parser, "- + ~")) {
        const char *name = token->keyword[0] == '-' ? "negative" : token->keyword[0] == '+' ? "positive" : "~";
        value = call(parser, (long)token->start, name, parse_unary(parser), NULL);
        value->text = token->keyword;
    } else {
        value = parse_postfix(parser);
    }
    sol_parse_ascend(parser);
    return value;
}

typedef struct Operator {
    const char *phrase;
    const char *function;
    int precedence;
} Operator;

enum { COMPARISON = 1, BITWISE_OR, BITWISE_XOR, BITWISE_AND, SHIFT, ADDITIVE, MULTIPLICATIVE };

/* The lexer leaves `>>` as two tokens, since it also closes nested types. */
static const Operator *find_operator(const SolParser *parser) {
    static const Operator operators[] = {
        {"*", "*", MULTIPLICATIVE},     {"/", "/", MULTIPLICATIVE}, {"%", "%", MULTIPLICATIVE},
        {"DIV", "div", MULTIPLICATIVE}, {"+", "+", ADDITIVE},       {"-", "-", ADDITIVE},
        {"||", "concat", ADDITIVE},     {"<<", "shiftleft", SHIFT}, {"> > >", "shiftrightunsigned", SHIFT},
        {"> >", "shiftright", SHIFT},   {"&", "&", BITWISE_AND},    {"^", "^", BITWISE_XOR},
        {"|", "|", BITWISE_OR},         {"=", "=", COMPARISON},     {"==", "=", COMPARISON},
        {"<=>", "<=>", COMPARISON},     {"<>", "!=", COMPARISON},   {"!=", "!=", COMPARISON},
        {"<", "<", COMPARISON},         {"<=", "<=", COMPARISON},   {"!>", "<=", COMPARISON},
        {">", ">", COMPARISON},         {">=", ">=", COMPARISON},   {"!<", ">=", COMPARISON},
    };
    char first = sol_peek(parser, 0)->keyword[0];
    for (size_t i = 0; i < SOL_COUNT_OF(operators); i++)
        if (operators[i].phrase[0] == first && sol_at(parser, operators[i].phrase))
            return &operators[i];
    return NULL;
}

static SolSyntax *parse_binary(SolParser *parser, int least_precedence) {
    SolSyntax *left = parse_unary(parser);
    for (const Operator *next; (next = find_operator(parser)) && next->precedence >= least_precedence;) {
        long position = sol_here(parser);
        sol_take(parser, next->phrase);
        left = call(parser, position, next->function, left, parse_binary(parser, next->precedence + 1));
        left->text = next->phrase;
    }
    return left;
}

SolSyntax *sol_parse_operand(SolParser *parser) { return parse_binary(parser, COMPARISON); }

static SolSyntax *parse_in(SolParser *parser, long position, const SolSyntax *value) {
    if (!sol_at_enclosed_query(parser)) {
        sol_expect(parser, "(");
        SolSyntax *node = sol_parse_list(parser, call(parser, position, "in", value, NULL), sol_parse_expression);
        sol_expect(parser, ")");
        return node;
    }
    SolSyntax *node = parse_subquery(parser, SOL_SYNTAX_IN_SUBQUERY);
    if (!sol_syntax_is_call(value, "struct"))
        sol_syntax_add(parser->arena, node, value);
    else
        for (size_t i = 0; i < value->args.count; i++)
            sol_syntax_add(parser->arena, node, value->args.items[i]);
    return node;
}

static SolSyntax *parse_like(SolParser *parser, long position, const char *name, const SolSyntax *value, bool negated) {
    if (sol_token_in(sol_peek(parser, 0), "ANY SOME ALL") && sol_token_in(sol_peek(parser, 1), "(")) {
        SolSyntax *chain = call(parser, position, sol_at(parser, "ALL") ? "and" : "or", NULL, NULL);
        chain->text = sol_advance(parser)->keyword[1] == 'L' ? "all" : "any";
        sol_expect(parser, "(");
        do {
            SolSyntax *test = call(parser, position, name, value, sol_parse_expression(parser));
            sol_syntax_add(parser->arena, chain, negate_if(parser, negated, test));
        } while (sol_take(parser, ","));
        sol_expect(parser, ")");
        return chain;
    }
    SolSyntax *test = call(parser, position, name, value, sol_parse_operand(parser));

    if (sol_take(parser, "ESCAPE"))
        sol_syntax_add(parser->arena, test, sol_syntax_string(parser->arena, position, sol_parse_string(parser)));
    return negate_if(parser, negated, test);
}

static SolSyntax *parse_is(SolParser *parser, long position, const SolSyntax *value) {
    bool negated = sol_take_any(parser, "NOT !");
    if (sol_take_any(parser, "NULL UNKNOWN"))
        return call(parser, position, negated ? "isnotnull" : "isnull", value, NULL);
    if (sol_take(parser, "DISTINCT FROM"))
        return negate_if(parser, !negated, call(parser, position, "<=>", value, sol_parse_operand(parser)));
    if (!sol_token_in(sol_peek(parser, 0), "TRUE FALSE"))
        sol_parse_fail(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    return negate_if(parser, negated, call(parser, position, "<=>", value, sol_parse_literal(parser)));
}

static SolSyntax *parse_predicate(SolParser *parser) {
    SolSyntax *value = sol_parse_operand(parser);
    long position = sol_here(parser);
    if (sol_take(parser, "IS"))
        return parse_is(parser, position, value);
    bool negated = sol_token_in(sol_peek(parser, 0), "NOT !");
    if (!sol_token_in(sol_peek(parser, negated), "IN BETWEEN LIKE ILIKE RLIKE REGEXP"))
        return value;
    parser->at += negated;
    if (sol_take(parser, "IN"))
        return negate_if(parser, negated, parse_in(parser, position, value));
    if (sol_take_any(parser, "RLIKE REGEXP"))
        return negate_if(parser, negated, call(parser, position, "rlike", value, sol_parse_operand(parser)));
    if (!sol_take(parser, "BETWEEN"))
        return parse_like(parser, position, sol_advance(parser)->keyword[0] == 'I' ? "ilike" : "like", value, negated);
    SolSyntax *between = call(parser, position, "between", value, sol_parse_operand(parser));
    sol_expect(parser, "AND");
    sol_syntax_add(parser->arena, between, sol_parse_operand(parser));
    return negate_if(parser, negated, between);
}

static SolSyntax *parse_not(SolParser *parser) {
    long position = sol_here(parser);
    if (!sol_take_any(parser, "NOT !"))
        return parse_predicate(parser);
    sol_parse_descend(parser);
    SolSyntax *value = call(parser, position, "not", parse_not(parser), NULL);
    sol_parse_ascend(parser);
    return value;
}

static SolSyntax *parse_chain(SolParser *parser, const char *keyword, const char *function, SolParseRule *rule) {
    SolSyntax *first = rule(parser);
    if (!sol_at(parser, keyword))
        return first;
    SolSyntax *chain = call(parser, sol_here(parser), function, first, NULL);
    while (sol_take(parser, keyword))
        sol_syntax_add(parser->arena, chain, rule(parser));
    return chain;
}

static SolSyntax *parse_and(SolParser *parser) { return parse_chain(parser, "AND", "and", parse_not); }

SolSyntax *sol_parse_expression(SolParser *parser) { return parse_chain(parser, "OR", "or", parse_and); }

SolSyntax *sol_parse_named_expression(SolParser *parser) {
    if (sol_at(parser, "FROM") && at_misplaced_keyword(parser) && sol_token_in(sol_peek(parser, 0) - 1, ","))
        sol_raise_at(sol_here(parser), "TRAILING_COMMA_IN_SELECT", "There is a comma too many before FROM.");
    SolSyntax *value = sol_parse_expression(parser);
    if (sol_at(parser, "AS (")) {
        sol_advance(parser);
        SolSyntax *alias = sol_syntax_new(parser->arena, SOL_SYNTAX_ALIAS, value->position, value, NULL);
        alias->names = sol_parse_identifier_list(parser);
        return alias;
    }
    bool is_clause_word =
        sol_token_in(sol_peek(parser, 0), "INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI ON USING FOR");
    bool is_set_word = sol_token_in(sol_peek(parser, 0), "UNION INTERSECT EXCEPT MINUS");
    bool ends_item = sol_peek(parser, 1)->kind == SOL_TOKEN_END || sol_token_in(sol_peek(parser, 1), ", ) FROM");
    bool is_name = is_clause_word ? ends_item : is_set_word && sol_token_in(sol_peek(parser, 1), ",");
    const char *name = is_name ? sol_parse_identifier(parser) : sol_parse_optional_alias(parser);
    return name ? sol_syntax_alias(parser->arena, value, name) : value;
}
