/* Statements about the session: its variables, its functions, and what it shows of the catalog. */
#include "planner/sql/parser.h"

static const char *parse_variable_name(SolParser *parser) {
    return sol_names_join(parser->arena, sol_parse_dotted_name(parser));
}

static SolNameList parse_variable_names(SolParser *parser) {
    SolNameList names = {0};
    do
        SOL_PUSH(parser->arena, &names, parse_variable_name(parser));
    while (sol_take(parser, ","));
    return names;
}

SolSyntax *sol_parse_declare(SolParser *parser) {
    SolSyntax *declare = sol_parse_new_statement(parser, SOL_STATEMENT_DECLARE);
    sol_parse_flag(parser, declare, "OR REPLACE", SOL_FLAG_OR_REPLACE);
    if (sol_token_is_identifier(sol_peek(parser, 1)))
        sol_take_any(parser, "VARIABLE VAR");
    declare->names = parse_variable_names(parser);
    if (!sol_at_end(parser) && !sol_token_in(sol_peek(parser, 0), "DEFAULT ="))
        declare->type = sol_parse_type(parser);
    if (sol_take_any(parser, "DEFAULT =")) {
        size_t start = (size_t)sol_here(parser);
        SolSyntax *value = sol_syntax_alias(parser->arena, sol_parse_expression(parser), "default");
        value->text = sol_parse_source(parser, start);
        sol_syntax_add(parser->arena, declare, value);
    } else if (!declare->type) {
        sol_raise_at(declare->position, "INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED",
                     "A variable needs a type or a default.");
    }
    return declare;
}

static SolSyntax *parse_assignment(SolParser *parser) {
    const char *name = parse_variable_name(parser);
    sol_expect(parser, "=");
    return sol_syntax_alias(parser->arena, sol_parse_expression(parser), name);
}

SolSyntax *sol_parse_set_variable(SolParser *parser) {
    SolSyntax *set = sol_parse_new_statement(parser, SOL_STATEMENT_SET_VARIABLES);
    if (!sol_take(parser, "("))
        return sol_parse_list(parser, set, parse_assignment);
    set->names = parse_variable_names(parser);
    sol_expect(parser, ") =");
    sol_syntax_add(parser->arena, set, sol_parse_enclosed_query(parser));
    return set;
}

SolSyntax *sol_parse_execute_immediate(SolParser *parser) {
    SolSyntax *execute = sol_parse_node(parser, SOL_SYNTAX_EXECUTE);
    sol_syntax_add(parser->arena, execute, sol_parse_expression(parser));
    if (sol_take(parser, "INTO"))
        execute->names = parse_variable_names(parser);
    SolSyntax *values = sol_parse_node(parser, SOL_SYNTAX_USING);
    if (sol_take(parser, "USING")) {
        bool is_enclosed = sol_at(parser, "(") && sol_peek(parser, 0)->closer + 2 == parser->tokens.count;
        (is_enclosed ? sol_parse_enclosed_list : sol_parse_list)(parser, values, sol_parse_named_expression);
    }
    sol_syntax_add_clause(parser->arena, execute, values);
    return execute;
}

static SolSyntax *parse_declaration(SolParser *parser) {
    SolSyntax *declaration = sol_parse_node(parser, SOL_SYNTAX_DECLARATION);
    declaration->name = sol_parse_identifier(parser);
    declaration->type = sol_parse_type(parser);
    if (sol_take_any(parser, "DEFAULT ="))
        sol_syntax_add(parser->arena, declaration, sol_parse_expression(parser));
    sol_parse_comment(parser);
    return declaration;
}

static void parse_result_type(SolParser *parser, SolSyntax *create) {
    sol_parse_flag(parser, create, "RETURNS TABLE", SOL_FLAG_TABLE_VALUED);
    if (sol_take(parser, "RETURNS")) {
        create->type = sol_parse_type(parser);
    } else if (create->flags & SOL_FLAG_TABLE_VALUED && sol_take(parser, "(")) {
        create->type = sol_parse_fields(parser);
        sol_expect(parser, ")");
    }
}

/* What they claim is worked out from the body. */
static void skip_characteristics(SolParser *parser) {
    static const char *const phrases[] = {"LANGUAGE SQL",        "DETERMINISTIC",  "NOT DETERMINISTIC",
                                          "CONTAINS SQL",        "READS SQL DATA", "CALLED ON NULL INPUT",
                                          "SQL SECURITY INVOKER"};
    for (size_t start = SIZE_MAX; start != parser->at;) {
        start = parser->at;
        sol_parse_comment(parser);
        for (size_t i = 0; i < SOL_COUNT_OF(phrases); i++)
            sol_take(parser, phrases[i]);
    }
    if (sol_token_in(sol_peek(parser, 0), "LANGUAGE AS"))
        sol_parse_refuse(parser, "A function in a language other than SQL");
}

static SolSyntax *parse_body(SolParser *parser) {
    if (!sol_token_in(sol_peek(parser, 0), "SELECT WITH VALUES FROM"))
        return sol_parse_expression(parser);
    SolSyntax *subquery = sol_parse_node(parser, SOL_SYNTAX_SUBQUERY);
    sol_syntax_add(parser->arena, subquery, sol_parse_query(parser));
    return subquery;
}

SolSyntax *sol_parse_create_function(SolParser *parser, SolSyntax *create) {
    create->variant = SOL_STATEMENT_CREATE_FUNCTION;
    sol_parse_flag(parser, create, "IF NOT EXISTS", SOL_FLAG_IF_NOT_EXISTS);
    create->position = sol_here(parser);
    create->name = sol_lower_name(parser->arena, sol_parse_identifier(parser));
    if (!(create->flags & SOL_FLAG_TEMPORARY))
        sol_raise_at(create->position, SOL_UNSUPPORTED,
                     "Permanent functions are not supported. Use CREATE TEMPORARY FUNCTION.");
    if (sol_at(parser, "AS"))
        sol_parse_refuse(parser, "A function in a language other than SQL");
    const SolSyntax *parameters =
        sol_parse_enclosed_list(parser, sol_parse_node(parser, SOL_SYNTAX_LIST), parse_declaration);
    SOL_EACH (parameter, parameters->args)
        sol_syntax_add_clause(parser->arena, create, *parameter);
    parse_result_type(parser, create);
    skip_characteristics(parser);
    sol_expect(parser, "RETURN");
    sol_syntax_add(parser->arena, create, sol_parse_kept(parser, parse_body));
    return create;
}

/* There is one catalog, with one schema. */
static void expect_known_place(SolParser *parser, bool is_catalog) {
    long position = sol_here(parser);
    const char *name =
        sol_peek(parser, 0)->kind == SOL_TOKEN_STRING ? sol_parse_string(parser) : parse_variable_name(parser);
    if (sol_name_equal(name, "spark_catalog") ||
        (!is_catalog && (sol_name_equal(name, "default") || sol_name_equal(name, "spark_catalog.default"))))
        return;
    sol_raise_at(position, is_catalog ? "CATALOG_NOT_FOUND" : "SCHEMA_NOT_FOUND",
                 "`%.200s` cannot be found: the only schema is spark_catalog.default.", name);
}

static SolSyntax *parse_listing(SolParser *parser, SolStatementKind kind) {
    SolSyntax *show = sol_parse_new_statement(parser, kind);
    if (sol_take_any(parser, "IN FROM"))
        expect_known_place(parser, false);
    if (sol_take(parser, "LIKE") || !sol_at_end(parser))
        sol_syntax_add(parser->arena, show, sol_syntax_string(parser->arena, show->position, sol_parse_string(parser)));
    return show;
}

static SolSyntax *select_text(SolParser *parser, const char *column, const char *text) {
    SolSyntax *select = sol_parse_node(parser, SOL_SYNTAX_SELECT);
    sol_syntax_add(parser->arena, select,
                   sol_syntax_alias(parser->arena, sol_syntax_string(parser->arena, select->position, text), column));
    return select;
}

static SolSyntax *about_table(SolParser *parser, SolStatementKind kind) {
    SolSyntax *statement = sol_parse_new_statement(parser, kind);
    sol_syntax_add(parser->arena, statement, sol_parse_table_name(parser));
    return statement;
}

static SolSyntax *parse_show(SolParser *parser) {
    if (sol_take(parser, "SHOW TABLES"))
        return parse_listing(parser, SOL_STATEMENT_SHOW_TABLES);
    if (sol_take(parser, "SHOW VIEWS"))
        return parse_listing(parser, SOL_STATEMENT_SHOW_VIEWS);
    if (sol_take(parser, "SHOW COLUMNS IN") || sol_take(parser, "SHOW COLUMNS FROM"))
        return about_table(parser, SOL_STATEMENT_SHOW_COLUMNS);
    if (sol_take(parser, "SHOW DATABASES") || sol_take(parser, "SHOW SCHEMAS"))
        return select_text(parser, "namespace", "default");
    return sol_take(parser, "SHOW CATALOGS") ? select_text(parser, "catalog", "spark_catalog") : NULL;
}

/* With a query, it makes a temporary table. */
static SolSyntax *parse_cache(SolParser *parser) {
    SolSyntax *cache = about_table(parser, SOL_STATEMENT_NOTHING);
    if (sol_take(parser, "OPTIONS") && sol_at(parser, "(")) {
        parser->at = sol_peek(parser, 0)->closer;
        sol_expect(parser, ")");
    }
    if (sol_at_end(parser))
        return cache;
    sol_take(parser, "AS");
    SolSyntax *create = sol_parse_new_statement(parser, SOL_STATEMENT_CREATE_TABLE);
    const SolSyntax *table = cache->args.items[0];
    create->flags = SOL_FLAG_TEMPORARY;
    create->name = sol_names_join(parser->arena, table->names);
    sol_syntax_add_clause(parser->arena, create, table);
    sol_syntax_add(parser->arena, create, sol_parse_query(parser));
    return create;
}

static SolSyntax *parse_analyze(SolParser *parser) {
    SolSyntax *analyze = about_table(parser, SOL_STATEMENT_NOTHING);
    sol_expect(parser, "COMPUTE STATISTICS");
    if (sol_take(parser, "FOR COLUMNS"))
        sol_parse_identifiers(parser);
    else if (!sol_take(parser, "FOR ALL COLUMNS"))
        sol_take(parser, "NOSCAN");
    return analyze;
}

SolSyntax *sol_parse_catalog_statement(SolParser *parser) {
    if (sol_take(parser, "CACHE TABLE") || sol_take(parser, "CACHE LAZY TABLE"))
        return parse_cache(parser);
    if (sol_take(parser, "ANALYZE TABLE"))
        return parse_analyze(parser);
    if (sol_take(parser, "UNCACHE TABLE IF EXISTS")) {
        sol_parse_table_name(parser);
    } else if (sol_take(parser, "UNCACHE TABLE") || sol_take(parser, "REFRESH TABLE")) {
        return about_table(parser, SOL_STATEMENT_NOTHING);
    } else if (sol_take(parser, "USE CATALOG") || sol_take(parser, "SET CATALOG")) {
        expect_known_place(parser, true);
    } else if (sol_take(parser, "USE")) {
        sol_take_any(parser, "SCHEMA DATABASE NAMESPACE");
        expect_known_place(parser, false);
    } else if (!sol_take(parser, "CLEAR CACHE")) {
        return parse_show(parser);
    }
    return sol_parse_new_statement(parser, SOL_STATEMENT_NOTHING);
}
