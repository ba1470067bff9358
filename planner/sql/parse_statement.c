/* Statements other than queries, and the parser's entry point. */
#include "planner/sql/parser.h"

SolSyntax *sol_parse_new_statement(SolParser *parser, SolStatementKind kind) {
    SolSyntax *statement = sol_parse_node(parser, SOL_SYNTAX_STATEMENT);
    statement->variant = (int)kind;
    return statement;
}

static bool at_query(const SolParser *parser) {
    return sol_token_in(sol_peek(parser, 0), "SELECT WITH VALUES TABLE FROM") || sol_at_enclosed_query(parser);
}

void sol_parse_flag(SolParser *parser, SolSyntax *statement, const char *phrase, SolSyntaxFlag flag) {
    if (sol_take(parser, phrase))
        statement->flags |= flag;
}

void sol_parse_object_name(SolParser *parser, SolSyntax *statement) {
    statement->position = sol_here(parser);
    if (sol_at(parser, "IDENTIFIER (")) {
        sol_syntax_add_clause(parser->arena, statement, sol_parse_table_name(parser));
        return;
    }

    statement->name = sol_names_join(parser->arena, sol_parse_dotted_name(parser));
}

/* The text up to `stop` or the end, as written; but a lone string or quoted name loses its quotes. */
static const char *parse_raw_text(SolParser *parser, const char *stop) {
    const SolToken *first = sol_peek(parser, 0);
    while (!sol_at_end(parser) && !sol_at(parser, stop))
        sol_advance(parser);
    if (sol_peek(parser, 0) == first + 1 && strlen(first->text) == first->length)
        return first->text;
    return sol_parse_source(parser, first->start);
}

/* As a string literal, whose `text` still has any quotes. */
static SolSyntax *parse_setting_value(SolParser *parser) {
    long start = sol_here(parser);
    SolSyntax *value = sol_syntax_string(parser->arena, start, parse_raw_text(parser, ""));
    value->text = sol_parse_source(parser, (size_t)start);
    return value;
}

static SolSyntax *parse_set(SolParser *parser) {
    if (sol_take_any(parser, "VAR VARIABLE"))
        return sol_parse_set_variable(parser);
    SolSyntax *set = sol_parse_new_statement(parser, SOL_STATEMENT_SET);
    if (sol_take(parser, "- V") || sol_at_end(parser))
        return set;
    bool is_zone = sol_take(parser, "TIME ZONE");
    set->name = is_zone ? "time_zone" : parse_raw_text(parser, "=");
    if (is_zone && sol_take(parser, "LOCAL"))
        set->variant = SOL_STATEMENT_RESET;
    else if (is_zone || sol_take(parser, "="))
        sol_syntax_add(parser->arena, set, parse_setting_value(parser));
    return set;
}

static SolSyntax *parse_reset(SolParser *parser) {
    SolSyntax *reset = sol_parse_new_statement(parser, SOL_STATEMENT_RESET);
    reset->name = sol_at_end(parser) ? NULL : parse_raw_text(parser, "");
    return reset;
}

static SolSyntax *parse_explain(SolParser *parser) {
    SolSyntax *explain = sol_parse_new_statement(parser, SOL_STATEMENT_EXPLAIN);
    sol_parse_flag(parser, explain, "EXTENDED", SOL_FLAG_EXTENDED);
    sol_parse_flag(parser, explain, "ANALYZE", SOL_FLAG_ANALYZE);
    sol_take_any(parser, "FORMATTED COST");
    if (sol_token_in(sol_peek(parser, 0), "CODEGEN CREATE INSERT DROP"))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "EXPLAIN %s", sol_peek(parser, 0)->keyword));
    sol_syntax_add(parser->arena, explain, sol_parse_query(parser));
    return explain;
}

static SolSyntax *parse_describe(SolParser *parser) {
    SolSyntax *describe = sol_parse_new_statement(parser, SOL_STATEMENT_DESCRIBE);
    bool has_more = sol_peek(parser, 1)->kind != SOL_TOKEN_END;
    if (has_more && sol_token_in(sol_peek(parser, 0), "FUNCTION HISTORY DETAIL DATABASE SCHEMA"))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "DESCRIBE %s", sol_peek(parser, 0)->keyword));
    bool is_query = (has_more && sol_take(parser, "QUERY")) || (!sol_take(parser, "TABLE") && at_query(parser));
    if (!is_query && sol_peek(parser, 1)->kind != SOL_TOKEN_END)
        sol_take_any(parser, "EXTENDED FORMATTED");
    sol_syntax_add(parser->arena, describe, is_query ? sol_parse_query(parser) : sol_parse_table_name(parser));
    return describe;
}

void sol_parse_comment(SolParser *parser) {
    if (sol_take(parser, "COMMENT"))
        sol_parse_string(parser);
}

/* `format OPTIONS (path '...')`, as the query that it stands for. */
static SolSyntax *parse_view_of_path(SolParser *parser) {
    SolSyntax *table = sol_parse_node(parser, SOL_SYNTAX_TABLE);
    SOL_PUSH(parser->arena, &table->names, sol_parse_identifier(parser));
    sol_expect(parser, "OPTIONS (");
    if (!sol_name_equal(sol_peek(parser, 0)->text, "path"))
        sol_parse_refuse(parser, "An option other than path");
    sol_advance(parser);
    sol_take(parser, "=");
    SOL_PUSH(parser->arena, &table->names, sol_parse_string(parser));
    if (sol_at(parser, ","))
        sol_parse_refuse(parser, "An option other than path");
    sol_expect(parser, ")");
    SolText text = {.arena = parser->arena};
    SOL_EACH (name, table->names) {
        sol_text_puts(&text, text.length ? "." : "TABLE ");
        sol_put_quoted_name(&text, *name);
    }
    table->text = sol_text_string(&text);
    return table;
}

SolSyntax *sol_parse_kept(SolParser *parser, SolParseRule *rule) {
    size_t start = (size_t)sol_here(parser);
    size_t first = parser->at;
    SolSyntax *kept = rule(parser);
    if (parser->last_parameter > first)
        sol_raise_at((long)start, "UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT",
                     "A view or function cannot hold a parameter.");
    kept->text = sol_parse_source(parser, start);
    return kept;
}

static SolSyntax *parse_view(SolParser *parser, SolSyntax *create) {
    create->variant = SOL_STATEMENT_CREATE_VIEW;
    if (sol_take(parser, "(")) {
        do {
            SOL_PUSH(parser->arena, &create->names, sol_parse_identifier(parser));
            sol_parse_comment(parser);
        } while (sol_take(parser, ","));
        sol_expect(parser, ")");
    }
    sol_parse_comment(parser);
    if (sol_take(parser, "USING")) {
        sol_syntax_add(parser->arena, create, parse_view_of_path(parser));
        return create;
    }
    sol_expect(parser, "AS");
    sol_syntax_add(parser->arena, create, sol_parse_kept(parser, sol_parse_query));
    return create;
}

static SolSyntax *parse_declared_columns(SolParser *parser) {
    SolSyntax *columns = sol_parse_node(parser, SOL_SYNTAX_COLUMNS);
    sol_expect(parser, "(");
    size_t first = parser->at;
    columns->type = sol_parse_fields(parser);
    for (const SolToken *token = &parser->tokens.items[first]; token < sol_peek(parser, 0); token++) {
        if (sol_token_in(token, "NOT") && sol_token_in(token + 1, "NULL"))
            sol_raise_at((long)token->start, SOL_UNSUPPORTED, "NOT NULL is not supported.");
        if (sol_token_in(token, "CHAR CHARACTER") && sol_token_in(token + 1, "("))
            sol_raise_at((long)token->start, SOL_UNSUPPORTED,
                         "A CHAR column, which pads its values, is not supported. Use STRING.");
    }
    sol_expect(parser, ")");
    return columns;
}

/* PARTITIONED BY (a, b), or (a INT, b DATE), which also declares the columns. */
static void parse_partitioning(SolParser *parser, SolSyntax *create) {
    SolSyntax *partition = sol_parse_node(parser, SOL_SYNTAX_PARTITION);
    if (sol_token_in(sol_peek(parser, 2), "("))
        sol_parse_refuse(parser, "Partitioning by a transform");
    if (sol_token_is_identifier(sol_peek(parser, 2))) {
        const SolSyntax *columns = parse_declared_columns(parser);
        for (size_t i = 0; i < columns->type->field_count; i++)
            SOL_PUSH(parser->arena, &partition->names, columns->type->fields[i].name);
        sol_syntax_add_clause(parser->arena, create, columns);
    } else {
        partition->names = sol_parse_identifier_list(parser);
    }
    sol_syntax_add_clause(parser->arena, create, partition);
}

static void expect_format(SolParser *parser, const char *format) {
    if (!sol_take(parser, format))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "Writing %s here, and not %s,", sol_peek(parser, 0)->text,
                                             sol_lower_name(parser->arena, format)));
}

static SolSyntax *parse_table(SolParser *parser, SolSyntax *create) {
    if (sol_at(parser, "(") && !sol_at_enclosed_query(parser))
        sol_syntax_add_clause(parser->arena, create, parse_declared_columns(parser));
    if (sol_take(parser, "USING"))
        expect_format(parser, "DELTA");
    sol_parse_comment(parser);
    if (sol_take(parser, "PARTITIONED BY"))
        parse_partitioning(parser, create);
    sol_parse_comment(parser);
    if (sol_token_in(sol_peek(parser, 0), "LOCATION OPTIONS TBLPROPERTIES CLUSTER CLUSTERED STORED LIKE"))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "CREATE TABLE ... %s", sol_peek(parser, 0)->keyword));
    if (sol_take(parser, "AS") || !sol_syntax_clause(create, SOL_SYNTAX_COLUMNS))
        sol_syntax_add(parser->arena, create, sol_parse_query(parser));
    return create;
}

static SolSyntax *parse_create(SolParser *parser) {
    SolSyntax *create = sol_parse_new_statement(parser, SOL_STATEMENT_CREATE_TABLE);
    sol_parse_flag(parser, create, "OR REPLACE", SOL_FLAG_OR_REPLACE);
    sol_parse_flag(parser, create, "GLOBAL", SOL_FLAG_GLOBAL);
    if (create->flags & SOL_FLAG_GLOBAL && !sol_at(parser, "TEMP VIEW") && !sol_at(parser, "TEMPORARY VIEW"))
        sol_parse_fail(parser, "TEMPORARY VIEW");
    sol_parse_flag(parser, create, "TEMP", SOL_FLAG_TEMPORARY);
    sol_parse_flag(parser, create, "TEMPORARY", SOL_FLAG_TEMPORARY);
    if (sol_take(parser, "FUNCTION"))
        return sol_parse_create_function(parser, create);
    bool is_view = sol_at(parser, "VIEW");
    if (!sol_token_is_identifier(sol_peek(parser, 0)))
        sol_parse_fail(parser, "TABLE or VIEW");
    if (!sol_take_any(parser, "TABLE VIEW"))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "CREATE %s", sol_peek(parser, 0)->keyword));
    if (!(create->flags & SOL_FLAG_OR_REPLACE))
        sol_parse_flag(parser, create, "IF NOT EXISTS", SOL_FLAG_IF_NOT_EXISTS);
    sol_parse_object_name(parser, create);
    return is_view ? parse_view(parser, create) : parse_table(parser, create);
}

static SolSyntax *parse_drop(SolParser *parser) {
    sol_take_any(parser, "TEMP TEMPORARY");
    SolSyntax *drop = sol_parse_new_statement(parser, SOL_STATEMENT_DROP_TABLE);
    if (sol_take(parser, "VIEW"))
        drop->variant = SOL_STATEMENT_DROP_VIEW;
    else if (sol_take(parser, "FUNCTION"))
        drop->variant = SOL_STATEMENT_DROP_FUNCTION;
    else if (sol_take_any(parser, "VARIABLE VAR"))
        drop->variant = SOL_STATEMENT_DROP_VARIABLE;
    else if (!sol_take(parser, "TABLE"))
        sol_parse_fail(parser, "TABLE, VIEW, FUNCTION or VARIABLE");
    sol_parse_flag(parser, drop, "IF EXISTS", SOL_FLAG_IF_EXISTS);
    sol_parse_object_name(parser, drop);
    sol_take(parser, "PURGE");
    return drop;
}

/* PARTITION (a = 1, b) */
static SolSyntax *parse_insert_partition(SolParser *parser) {
    SolSyntax *partition = sol_parse_node(parser, SOL_SYNTAX_PARTITION);
    do {
        const char *name = sol_parse_identifier(parser);
        if (sol_take(parser, "="))
            sol_syntax_add(parser->arena, partition, sol_syntax_alias(parser->arena, sol_parse_operand(parser), name));
    } while (sol_take(parser, ","));
    sol_expect(parser, ")");
    return partition;
}

static void parse_insert_target(SolParser *parser, SolSyntax *insert) {
    sol_parse_flag(parser, insert, "OVERWRITE", SOL_FLAG_OVERWRITE);
    if (!insert->flags) {
        sol_expect(parser, "INTO");
    } else if (sol_take(parser, "DIRECTORY") || sol_take(parser, "LOCAL DIRECTORY")) {
        insert->variant = SOL_STATEMENT_INSERT_DIRECTORY;
        insert->name = sol_parse_string(parser);
        if (!sol_take(parser, "STORED AS"))
            sol_expect(parser, "USING");
        expect_format(parser, "PARQUET");
        if (sol_at(parser, "OPTIONS"))
            sol_parse_refuse(parser, "OPTIONS");
        return;
    }
    sol_take(parser, "TABLE");
    sol_parse_object_name(parser, insert);
    if (sol_take(parser, "PARTITION ("))
        sol_syntax_add_clause(parser->arena, insert, parse_insert_partition(parser));
    sol_parse_flag(parser, insert, "BY NAME", SOL_FLAG_BY_NAME);
    if (sol_at(parser, "(") && !sol_at_enclosed_query(parser))
        insert->names = sol_parse_identifier_list(parser);
}

/* `with` is the WITH clause before the statement, or NULL. */
static SolSyntax *parse_insert(SolParser *parser, SolSyntax *with) {
    SolSyntax *insert = sol_parse_new_statement(parser, SOL_STATEMENT_INSERT);
    parse_insert_target(parser, insert);
    SolSyntax *query = sol_parse_query(parser);
    if (with)
        sol_syntax_add(parser->arena, with, query);
    sol_syntax_add(parser->arena, insert, with ? with : query);
    return insert;
}

static bool is_insert(const SolParser *parser) {
    for (size_t i = 0; i + 1 < parser->tokens.count; i++) {
        const SolToken *token = &parser->tokens.items[i];
        if (sol_token_in(token, "INSERT") && sol_token_in(token + 1, "INTO OVERWRITE"))
            return true;
        if (token->keyword[0] == '(')
            i = token->closer;
    }
    return false;
}

static SolSyntax *parse_any(SolParser *parser) {
    if (sol_at(parser, "INSERT") || (sol_at(parser, "WITH") && is_insert(parser))) {
        SolSyntax *with = sol_parse_with(parser);
        sol_expect(parser, "INSERT");
        return parse_insert(parser, with);
    }
    if (sol_take(parser, "EXPLAIN"))
        return parse_explain(parser);
    if (sol_take_any(parser, "DESCRIBE DESC"))
        return parse_describe(parser);
    SolSyntax *catalog_statement = sol_parse_catalog_statement(parser);
    if (catalog_statement)
        return catalog_statement;
    if (sol_take(parser, "DECLARE"))
        return sol_parse_declare(parser);
    if (sol_take(parser, "EXECUTE IMMEDIATE"))
        return sol_parse_execute_immediate(parser);
    if (sol_take(parser, "SET"))
        return parse_set(parser);
    if (sol_take(parser, "RESET"))
        return parse_reset(parser);
    if (sol_take(parser, "CREATE"))
        return parse_create(parser);
    if (sol_take(parser, "DROP"))
        return parse_drop(parser);
    if (sol_token_in(sol_peek(parser, 0),
                     "ADD ALTER ANALYZE BEGIN CALL COMMENT COPY DELETE GRANT LOAD MERGE MSCK OPTIMIZE "
                     "REFRESH REPLACE RESTORE REVOKE SHOW TRUNCATE UPDATE VACUUM"))
        sol_parse_refuse(parser, sol_sprintf(parser->arena, "This %s statement", sol_peek(parser, 0)->keyword));
    return sol_parse_query(parser);
}

SolSpan sol_find_reference(SolSpan text, SolSpan *name) {
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), "${", 2)); at++) {
        SolScanner scanner = {at + 2, end};
        if (!sol_scan_text(&scanner, "hiveconf:") && !sol_scan_text(&scanner, "hivevar:"))
            sol_scan_text(&scanner, "spark:");
        const char *start = scanner.at;
        while (!sol_scan_done(&scanner) &&
               (sol_digit_value(*scanner.at) < 36 || *scanner.at == '_' || *scanner.at == '.'))
            scanner.at++;
        *name = (SolSpan){start, (size_t)(scanner.at - start)};
        if (memchr(start, '.', name->length) && sol_scan_char(&scanner, '}'))
            return (SolSpan){at, (size_t)(scanner.at - at)};
    }
    return (SolSpan){end, 0};
}

static bool take_template(SolParser *parser) {
    size_t start = parser->tokens.items[0].start;
    size_t end = parser->tokens.items[parser->tokens.count - 1].end;
    bool found = sol_find_reference((SolSpan){parser->text + start, end - start}, &(SolSpan){0}).length;
    parser->at = found ? parser->tokens.count - 1 : 0;
    return found;
}

static const SolSyntax *parse_next(SolArena *arena, SolSpan text, size_t *offset, bool may_be_template) {
    while (*offset < text.length) {
        SolParser parser = {arena, text.data, .tokens = sol_tokenize(arena, text.data, text.length, offset)};
        if (sol_at_end(&parser))
            continue;
        SolSyntax *statement = sol_parse_node(&parser, SOL_SYNTAX_TEMPLATE);
        if (!may_be_template || !take_template(&parser))
            statement = parse_any(&parser);
        if (!sol_at_end(&parser))
            sol_parse_fail(&parser, "the end of the statement");
        statement->text = sol_parse_source(&parser, parser.tokens.items[0].start);
        return statement;
    }
    return NULL;
}

const SolSyntax *sol_parse_statement(SolArena *arena, const char *text, size_t length, size_t *offset) {
    return parse_next(arena, (SolSpan){text, length}, offset, true);
}

const SolSyntax *sol_parse_lone_statement(SolArena *arena, const char *text) {
    size_t offset = 0;
    const SolSyntax *statement = parse_next(arena, sol_span_of(text), &offset, false);
    if (!statement || parse_next(arena, sol_span_of(text), &offset, false))
        sol_raise("PARSE_SYNTAX_ERROR", "The text must be one statement.");
    return statement;
}
