/* What the parts of the recursive-descent parser share. A phrase is keywords or symbols with spaces between them,
 * such as "GROUP BY". As in Spark, almost no word is reserved: it is a keyword only where one may stand. */
#pragma once

#include "kernels/functions/text.h"
#include "planner/sql/lexer.h"
#include "planner/sql/syntax.h"
#include "planner/statement.h"

typedef struct SolParser {
    SolArena *arena;
    const char *text;
    SolTokenList tokens;
    size_t at;
    int depth;
    int positional_parameters;
    size_t last_parameter; /* the index of the token after it */
} SolParser;

/* parser.c: the cursor. */
const SolToken *sol_peek(const SolParser *parser, size_t ahead);
const SolToken *sol_advance(SolParser *parser);
bool sol_at_end(const SolParser *parser);
long sol_here(const SolParser *parser);
bool sol_at(const SolParser *parser, const char *phrase);
/* Whether the token is one of the words of `words`. */
bool sol_token_in(const SolToken *token, const char *words);
bool sol_token_is_identifier(const SolToken *token);
bool sol_take(SolParser *parser, const char *phrase);
/* Takes one of the words of `words`, if it is next. */
bool sol_take_any(SolParser *parser, const char *words);
void sol_expect(SolParser *parser, const char *phrase);
_Noreturn void sol_parse_fail(const SolParser *parser, const char *expected);
_Noreturn void sol_parse_refuse(const SolParser *parser, const char *construct);
/* Bracket each recursion that no parenthesis marks. */
void sol_parse_descend(SolParser *parser);
void sol_parse_ascend(SolParser *parser);
/* The text from byte `start` to the end of the last token taken. */
const char *sol_parse_source(const SolParser *parser, size_t start);
SolSyntax *sol_parse_node(SolParser *parser, SolSyntaxKind kind);

const char *sol_parse_identifier(SolParser *parser);
SolNameList sol_parse_dotted_name(SolParser *parser);
SolNameList sol_parse_identifiers(SolParser *parser);
/* (a, b, c) */
SolNameList sol_parse_identifier_list(SolParser *parser);
/* `[AS] name`, or NULL. */
const char *sol_parse_optional_alias(SolParser *parser);

typedef SolSyntax *SolParseRule(SolParser *parser);
/* Adds one or more args, with commas between them. */
SolSyntax *sol_parse_list(SolParser *parser, SolSyntax *node, SolParseRule *rule);
/* The same in parentheses, where there may be none. */
SolSyntax *sol_parse_enclosed_list(SolParser *parser, SolSyntax *node, SolParseRule *rule);
/* If `phrase` is next, gives `node` a clause that holds the expression after it. */
void sol_parse_clause(SolParser *parser, SolSyntax *node, const char *phrase, SolSyntaxKind kind);

/* parse_literal.c. Returns NULL if no literal is next. */
SolSyntax *sol_parse_literal(SolParser *parser);
const char *sol_parse_string(SolParser *parser);
int sol_parse_small_integer(SolParser *parser);

/* parse_type.c */
const SolType *sol_parse_type(SolParser *parser);
/* `name type, ...` as a struct. */
const SolType *sol_parse_fields(SolParser *parser);
/* A type, or a list of fields, written in a string as from_json takes it. */
const SolType *sol_parse_schema(SolArena *arena, const char *text);

/* parse_expression.c */
SolSyntax *sol_parse_expression(SolParser *parser);
/* An expression with no comparison or logic outside parentheses. */
SolSyntax *sol_parse_operand(SolParser *parser);
SolSyntax *sol_parse_named_expression(SolParser *parser);
SolSyntax *sol_parse_column_name(SolParser *parser);

/* The NAME that a text spells, as in IDENTIFIER. Errors point at `position`. */
SolSyntax *sol_parse_spelled_name(SolArena *arena, const char *text, long position);

/* parse_call.c */
/* An expression, or `name => expression`. */
SolSyntax *sol_parse_argument(SolParser *parser);
SolSyntax *sol_parse_call(SolParser *parser);
SolSyntax *sol_parse_window(SolParser *parser);
/* What follows ORDER BY. */
SolSyntax *sol_parse_order(SolParser *parser);

/* parse_query.c */
SolSyntax *sol_parse_query(SolParser *parser);
SolSyntax *sol_parse_enclosed_query(SolParser *parser);
bool sol_at_enclosed_query(const SolParser *parser);
/* A WITH clause that has no body yet, or NULL. */
SolSyntax *sol_parse_with(SolParser *parser);

/* parse_relation.c */
SolSyntax *sol_parse_from(SolParser *parser);
SolSyntax *sol_parse_values(SolParser *parser);
SolSyntax *sol_parse_table_name(SolParser *parser);
/* Applies the joins, lateral views, pivots and samples that follow. */
SolSyntax *sol_parse_relation_suffixes(SolParser *parser, SolSyntax *relation);

/* parse_statement.c */
/* A text that is just one statement, and in which ${name} has no meaning. */
const SolSyntax *sol_parse_lone_statement(SolArena *arena, const char *text);
/* The first ${name} whose name has a dot in it; or an empty span at the end. */
SolSpan sol_find_reference(SolSpan text, SolSpan *name);
SolSyntax *sol_parse_new_statement(SolParser *parser, SolStatementKind kind);
void sol_parse_flag(SolParser *parser, SolSyntax *statement, const char *phrase, SolSyntaxFlag flag);
void sol_parse_object_name(SolParser *parser, SolSyntax *statement);
void sol_parse_comment(SolParser *parser);
/* What follows a view's AS, or any other query whose text is kept to be parsed again. */
SolSyntax *sol_parse_kept(SolParser *parser, SolParseRule *rule);

/* parse_session.c. Each starts after the words of its name. */
SolSyntax *sol_parse_declare(SolParser *parser);
SolSyntax *sol_parse_set_variable(SolParser *parser);
SolSyntax *sol_parse_execute_immediate(SolParser *parser);
SolSyntax *sol_parse_create_function(SolParser *parser, SolSyntax *create);
/* SHOW, USE, CACHE and their kin; or NULL if another statement is next. */
SolSyntax *sol_parse_catalog_statement(SolParser *parser);
