/* What stands in a FROM clause. */
#include "planner/sql/parser.h"

static SolSyntax *wrap(SolParser *parser, SolSyntaxKind kind, const SolSyntax *input) {
    return sol_syntax_new(parser->arena, kind, sol_here(parser), input, NULL);
}

static SolSyntax *parse_alias(SolParser *parser, SolSyntax *relation) {
    long position = sol_here(parser);
    const char *name = sol_parse_optional_alias(parser);
    if (!name)
        return relation;
    SolSyntax *rename = sol_syntax_new(parser->arena, SOL_SYNTAX_RENAME, position, relation, NULL);
    rename->name = name;
    if (sol_at(parser, "("))
        rename->names = sol_parse_identifier_list(parser);
    return rename;
}

static SolSyntax *parse_row(SolParser *parser) {
    SolSyntax *row = sol_parse_expression(parser);
    if (!sol_syntax_is_call(row, "struct"))
        return sol_syntax_new(parser->arena, SOL_SYNTAX_LIST, row->position, row, NULL);
    row->kind = SOL_SYNTAX_LIST;
    row->name = NULL;
    return row;
}

SolSyntax *sol_parse_values(SolParser *parser) {
    SolSyntax *values = sol_parse_node(parser, SOL_SYNTAX_VALUES);
    sol_expect(parser, "VALUES");
    return parse_alias(parser, sol_parse_list(parser, values, parse_row));
}

static SolSyntax *parse_as_of(SolParser *parser) {
    SolSyntax *as_of = sol_parse_node(parser, SOL_SYNTAX_AS_OF);
    size_t start = parser->at;
    sol_take(parser, "FOR");
    if (sol_take(parser, "TIMESTAMP AS OF") || sol_take(parser, "SYSTEM_TIME AS OF")) {
        as_of->flags = SOL_FLAG_TIMESTAMP;
    } else if (!sol_take(parser, "VERSION AS OF") && !sol_take(parser, "SYSTEM_VERSION AS OF")) {
        parser->at = start;
        return NULL;
    }
    sol_syntax_add(parser->arena, as_of, sol_parse_operand(parser));
    return as_of;
}

/* For IDENTIFIER(text), the table has that expression as its arg in place of names. */
SolSyntax *sol_parse_table_name(SolParser *parser) {
    SolSyntax *table = sol_parse_node(parser, SOL_SYNTAX_TABLE);
    if (sol_take(parser, "IDENTIFIER (")) {
        sol_syntax_add(parser->arena, table, sol_parse_expression(parser));
        sol_expect(parser, ")");
    } else {
        table->names = sol_parse_dotted_name(parser);
    }
    sol_syntax_add_clause(parser->arena, table, parse_as_of(parser));
    return table;
}

static SolSyntax *parse_table_function(SolParser *parser) {
    SolSyntax *function = sol_parse_node(parser, SOL_SYNTAX_TABLE_FUNCTION);
    function->name = sol_lower_name(parser->arena, sol_parse_identifier(parser));
    return sol_parse_enclosed_list(parser, function, sol_parse_argument);
}

static SolSyntax *parse_sample(SolParser *parser, SolSyntax *input) {
    SolArena *arena = parser->arena;
    long position = sol_here(parser);
    if (!sol_take(parser, "TABLESAMPLE ("))
        return input;
    bool by_bucket = sol_take(parser, "BUCKET");
    const SolSyntax *amount = sol_parse_operand(parser);
    SolSyntax *sample = wrap(parser, SOL_SYNTAX_SAMPLE, input);
    if (by_bucket) {
        sol_expect(parser, "OUT OF");
        sol_syntax_add(arena, sample, sol_syntax_call(arena, position, "/", amount, sol_parse_operand(parser)));
    } else if (sol_take(parser, "ROWS")) {
        sample->kind = SOL_SYNTAX_LIMIT;
        sol_syntax_add_clause(arena, sample, wrap(parser, SOL_SYNTAX_COUNT, amount));
    } else {
        sol_expect(parser, "PERCENT");
        const SolSyntax *hundred = sol_syntax_literal(arena, position, sol_type(SOL_DOUBLE), (SolValue){.f64 = 100});
        sol_syntax_add(arena, sample, sol_syntax_call(arena, position, "/", amount, hundred));
    }
    sol_expect(parser, ")");
    if (sol_take(parser, "REPEATABLE (")) {
        sol_syntax_add(arena, sample, sol_parse_operand(parser));
        sol_expect(parser, ")");
    }
    return sample;
}

static SolSyntax *parse_primary(SolParser *parser) {
    SolSyntax *relation;
    if (sol_at(parser, "VALUES"))
        return sol_parse_values(parser);
    if (sol_at_enclosed_query(parser)) {
        /* A rename to no name hides the qualifiers inside. */
        relation = wrap(parser, SOL_SYNTAX_RENAME, sol_parse_enclosed_query(parser));
    } else if (sol_take(parser, "(")) {
        sol_parse_descend(parser);
        relation = sol_parse_from(parser);
        sol_parse_ascend(parser);
        sol_expect(parser, ")");
    } else if (sol_token_in(sol_peek(parser, 1), "(") && !sol_at(parser, "IDENTIFIER")) {
        relation = parse_table_function(parser);
    } else {
        relation = sol_parse_table_name(parser);
    }
    return parse_alias(parser, parse_sample(parser, relation));
}

/* Takes the words up to and including JOIN, or returns false if no join is next. */
static bool parse_join_kind(SolParser *parser, SolSyntax *join) {
    static const struct {
        const char *phrase;
        SolSyntaxJoin kind;
    } kinds[] = {
        {"JOIN", SOL_SYNTAX_INNER},
        {"INNER JOIN", SOL_SYNTAX_INNER},
        {"CROSS JOIN", SOL_SYNTAX_INNER},
        {"LEFT JOIN", SOL_SYNTAX_LEFT},
        {"LEFT OUTER JOIN", SOL_SYNTAX_LEFT},
        {"RIGHT JOIN", SOL_SYNTAX_RIGHT},
        {"RIGHT OUTER JOIN", SOL_SYNTAX_RIGHT},
        {"FULL JOIN", SOL_SYNTAX_FULL},
        {"FULL OUTER JOIN", SOL_SYNTAX_FULL},
        {"SEMI JOIN", SOL_SYNTAX_SEMI},
        {"LEFT SEMI JOIN", SOL_SYNTAX_SEMI},
        {"ANTI JOIN", SOL_SYNTAX_ANTI},
        {"LEFT ANTI JOIN", SOL_SYNTAX_ANTI},
    };
    if (sol_take(parser, "NATURAL"))
        join->flags = SOL_FLAG_NATURAL;
    for (size_t i = 0; i < SOL_COUNT_OF(kinds); i++)
        if (sol_take(parser, kinds[i].phrase)) {
            join->variant = (int)kinds[i].kind;
            return true;
        }
    if (join->flags)
        sol_parse_fail(parser, "JOIN");
    return false;
}

static SolSyntax *parse_join(SolParser *parser, const SolSyntax *left) {
    SolSyntax *join = sol_parse_node(parser, SOL_SYNTAX_JOIN);
    if (!parse_join_kind(parser, join))
        return NULL;
    if (sol_take(parser, "LATERAL"))
        join->flags |= SOL_FLAG_LATERAL;
    sol_syntax_add(parser->arena, join, left);
    sol_syntax_add(parser->arena, join, parse_primary(parser));
    if (join->flags & SOL_FLAG_NATURAL)
        return join;
    if (sol_take(parser, "USING"))
        join->names = sol_parse_identifier_list(parser);
    else
        sol_parse_clause(parser, join, "ON", SOL_SYNTAX_WHERE);
    return join;
}

static SolSyntax *parse_lateral_view(SolParser *parser, const SolSyntax *input) {
    SolSyntax *join = wrap(parser, SOL_SYNTAX_JOIN, input);
    join->flags = SOL_FLAG_LATERAL;
    bool outer = sol_take(parser, "OUTER");
    SolSyntax *generator = parse_table_function(parser);
    generator->flags = outer ? SOL_FLAG_OUTER : 0;
    SolSyntax *rename = wrap(parser, SOL_SYNTAX_RENAME, generator);
    rename->flags = SOL_FLAG_LATERAL;
    rename->name = sol_at(parser, "AS") ? NULL : sol_parse_optional_alias(parser);
    const char *column = sol_parse_optional_alias(parser);
    if (column) {
        SOL_PUSH(parser->arena, &rename->names, column);
        while (sol_take(parser, ","))
            SOL_PUSH(parser->arena, &rename->names, sol_parse_identifier(parser));
    }
    sol_syntax_add(parser->arena, join, rename);
    return join;
}

/* A name, or several in parentheses. */
static SolSyntax *parse_columns(SolParser *parser) {
    SolSyntax *list = sol_parse_node(parser, SOL_SYNTAX_LIST);
    if (sol_at(parser, "(") && !sol_at(parser, "( )"))
        return sol_parse_enclosed_list(parser, list, sol_parse_column_name);
    sol_syntax_add(parser->arena, list, sol_parse_column_name(parser));
    return list;
}

static SolSyntax *parse_pivot(SolParser *parser, const SolSyntax *input) {
    SolSyntax *pivot = wrap(parser, SOL_SYNTAX_PIVOT, input);
    sol_syntax_add(parser->arena, pivot,
                   sol_parse_list(parser, sol_parse_node(parser, SOL_SYNTAX_LIST), sol_parse_named_expression));
    sol_expect(parser, "FOR");
    sol_syntax_add(parser->arena, pivot, parse_columns(parser));
    sol_expect(parser, "IN (");
    sol_syntax_add(parser->arena, pivot,
                   sol_parse_list(parser, sol_parse_node(parser, SOL_SYNTAX_LIST), sol_parse_named_expression));
    sol_expect(parser, ") )");
    return parse_alias(parser, pivot);
}

static SolSyntax *parse_unpivot_group(SolParser *parser) {
    SolSyntax *group = parse_columns(parser);
    group->name = sol_parse_optional_alias(parser);
    return group;
}

static SolSyntax *parse_unpivot(SolParser *parser, const SolSyntax *input) {
    SolSyntax *unpivot = wrap(parser, SOL_SYNTAX_UNPIVOT, input);
    if (sol_take(parser, "INCLUDE NULLS"))
        unpivot->flags = SOL_FLAG_INCLUDE_NULLS;
    else
        sol_take(parser, "EXCLUDE NULLS");
    sol_expect(parser, "(");
    if (sol_at(parser, "("))
        unpivot->names = sol_parse_identifier_list(parser);
    else
        SOL_PUSH(parser->arena, &unpivot->names, sol_parse_identifier(parser));
    sol_expect(parser, "FOR");
    unpivot->name = sol_parse_identifier(parser);
    sol_expect(parser, "IN (");
    sol_parse_list(parser, unpivot, parse_unpivot_group);
    sol_expect(parser, ") )");
    return parse_alias(parser, unpivot);
}

SolSyntax *sol_parse_relation_suffixes(SolParser *parser, SolSyntax *relation) {
    for (;;) {
        SolSyntax *next;
        if (sol_take(parser, "LATERAL VIEW"))
            next = parse_lateral_view(parser, relation);
        else if (sol_take(parser, "PIVOT ("))
            next = parse_pivot(parser, relation);
        else if (sol_take(parser, "UNPIVOT"))
            next = parse_unpivot(parser, relation);
        else if (sol_at(parser, "TABLESAMPLE ("))
            next = parse_sample(parser, relation);
        else
            next = parse_join(parser, relation);
        if (!next)
            return relation;
        relation = next;
    }
}

/* As in Spark, a comma binds as tightly as JOIN, so an ON may name anything to its left. */
SolSyntax *sol_parse_from(SolParser *parser) {
    sol_take(parser, "LATERAL");
    SolSyntax *relation = sol_parse_relation_suffixes(parser, parse_primary(parser));
    while (sol_take(parser, ",")) {
        SolSyntax *join = wrap(parser, SOL_SYNTAX_JOIN, relation);
        join->flags = sol_take(parser, "LATERAL") ? SOL_FLAG_LATERAL : 0;
        sol_syntax_add(parser->arena, join, parse_primary(parser));
        relation = sol_parse_relation_suffixes(parser, join);
    }
    return relation;
}
