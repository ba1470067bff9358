/* Queries: WITH, SELECT, set operations, ordering, limits and pipe operators. */
#include "planner/sql/parser.h"

static bool is_enclosed_query(const SolParser *parser, size_t ahead) {
    const SolToken *first = sol_peek(parser, ahead + 1);
    if (!sol_token_in(sol_peek(parser, ahead), "("))
        return false;
    if (sol_token_in(first, "SELECT WITH FROM"))
        return true;
    if (sol_token_in(first, "VALUES TABLE"))
        return !sol_token_in(sol_peek(parser, ahead + 2), ", ) . = IS");
    return sol_token_in(first, "(") &&
           sol_token_in(sol_peek(parser, first->closer + 1 - parser->at),
                        ") UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>") &&
           is_enclosed_query(parser, ahead + 1);
}

bool sol_at_enclosed_query(const SolParser *parser) { return is_enclosed_query(parser, 0); }

SolSyntax *sol_parse_enclosed_query(SolParser *parser) {
    sol_expect(parser, "(");
    SolSyntax *query = sol_parse_query(parser);
    sol_expect(parser, ")");
    query->flags |= SOL_FLAG_PARENTHESIZED;
    return query;
}

/* Keeps each hint's name and the identifiers among its arguments. */
static void parse_hints(SolParser *parser, SolSyntax *select) {
    while (sol_take(parser, "/*+"))
        while (!sol_take(parser, "*/")) {
            SolSyntax *hint = sol_parse_node(parser, SOL_SYNTAX_HINT);
            hint->name = sol_lower_name(parser->arena, sol_parse_identifier(parser));
            if (sol_at(parser, "("))
                sol_parse_enclosed_list(parser, hint, sol_parse_expression);
            SOL_EACH (arg, hint->args)
                if ((*arg)->kind == SOL_SYNTAX_NAME)
                    SOL_PUSH(parser->arena, &hint->names, (*arg)->names.items[(*arg)->names.count - 1]);
            sol_syntax_add_clause(parser->arena, select, hint);
            sol_take(parser, ",");
        }
}

static SolSyntax *parse_grouping_element(SolParser *parser);

/* One expression, or any number in parentheses. */
static SolSyntax *parse_grouping_set(SolParser *parser) {
    SolSyntax *set = sol_parse_node(parser, SOL_SYNTAX_LIST);
    if (sol_take(parser, "( )"))
        return set;
    SolSyntax *element = parse_grouping_element(parser);
    if (element->kind == SOL_SYNTAX_GROUPING_SETS)
        return element;
    if (sol_syntax_is_call(element, "struct") && element->flags & SOL_FLAG_PARENTHESIZED)
        element->kind = SOL_SYNTAX_LIST;
    else
        sol_syntax_add(parser->arena, set, element);
    return set->args.count ? set : element;
}

static SolSyntax *parse_grouping_element(SolParser *parser) {
    if (!sol_at(parser, "ROLLUP (") && !sol_at(parser, "CUBE (") && !sol_at(parser, "GROUPING SETS"))
        return sol_parse_expression(parser);
    SolSyntax *sets = sol_parse_node(parser, SOL_SYNTAX_GROUPING_SETS);
    if (!sol_take(parser, "GROUPING SETS"))
        sets->variant = sol_advance(parser)->keyword[0] == 'R' ? SOL_ROLLUP : SOL_CUBE;
    sol_parse_descend(parser);
    sol_parse_enclosed_list(parser, sets, parse_grouping_set);
    sol_parse_ascend(parser);
    if (!sets->args.count)
        sol_parse_fail(parser, "a grouping set");
    return sets;
}

static SolSyntax *parse_group_by(SolParser *parser) {
    SolArena *arena = parser->arena;
    SolSyntax *group = sol_parse_node(parser, SOL_SYNTAX_GROUP_BY);
    if (sol_take(parser, "( )"))
        return group;
    sol_parse_list(parser, group, parse_grouping_element);
    SolSyntax *sets = sol_parse_node(parser, SOL_SYNTAX_GROUPING_SETS);
    if (sol_at(parser, "GROUPING SETS")) {
        /* `GROUP BY a, b GROUPING SETS (...)`: the list only declares the keys. */
        sets = parse_grouping_element(parser);
        sol_syntax_add_clause(arena, sets, group);
    } else if (sol_take(parser, "WITH ROLLUP") || sol_take(parser, "WITH CUBE")) {
        sets->variant = parser->tokens.items[parser->at - 1].keyword[0] == 'R' ? SOL_ROLLUP : SOL_CUBE;
        SOL_EACH (key, group->args)
            sol_syntax_add(arena, sets, sol_syntax_new(arena, SOL_SYNTAX_LIST, (*key)->position, *key, NULL));
    } else {
        return group;
    }
    return sol_syntax_new(arena, SOL_SYNTAX_GROUP_BY, group->position, sets, NULL);
}

static void parse_named_windows(SolParser *parser, SolSyntax *select) {
    if (!sol_take(parser, "WINDOW"))
        return;
    do {
        const char *name = sol_parse_identifier(parser);
        sol_expect(parser, "AS");
        SolSyntax *window = sol_parse_window(parser);
        window->name = name;
        sol_syntax_add_clause(parser->arena, select, window);
    } while (sol_take(parser, ","));
}

static void parse_select_items(SolParser *parser, SolSyntax *select) {
    sol_expect(parser, "SELECT");
    parse_hints(parser, select);
    if (sol_take(parser, "DISTINCT"))
        select->flags |= SOL_FLAG_DISTINCT;
    else if (!sol_token_in(sol_peek(parser, 1), ", . FROM"))
        sol_take(parser, "ALL");
    sol_parse_list(parser, select, sol_parse_named_expression);
}

static SolSyntax *parse_select_clauses(SolParser *parser, SolSyntax *select) {
    sol_parse_clause(parser, select, "WHERE", SOL_SYNTAX_WHERE);
    if (sol_take(parser, "GROUP BY"))
        sol_syntax_add_clause(parser->arena, select, parse_group_by(parser));
    sol_parse_clause(parser, select, "HAVING", SOL_SYNTAX_HAVING);
    parse_named_windows(parser, select);
    sol_parse_clause(parser, select, "QUALIFY", SOL_SYNTAX_QUALIFY);
    parse_named_windows(parser, select);
    return select;
}

static SolSyntax *parse_select(SolParser *parser) {
    SolSyntax *select = sol_parse_node(parser, SOL_SYNTAX_SELECT);
    parse_select_items(parser, select);
    SolSyntax *from = sol_parse_node(parser, SOL_SYNTAX_FROM);
    if (sol_take(parser, "FROM"))
        sol_syntax_add(parser->arena, from, sol_parse_from(parser));
    else if (sol_at(parser, "LATERAL VIEW"))
        sol_syntax_add(parser->arena, from,
                       sol_parse_relation_suffixes(parser, sol_parse_node(parser, SOL_SYNTAX_SELECT)));
    if (from->args.count)
        sol_syntax_add_clause(parser->arena, select, from);
    return parse_select_clauses(parser, select);
}

static SolSyntax *parse_primary(SolParser *parser) {
    if (sol_at(parser, "SELECT"))
        return parse_select(parser);
    if (sol_at(parser, "("))
        return sol_parse_enclosed_query(parser);
    if (sol_at(parser, "VALUES"))
        return sol_parse_values(parser);
    if (sol_take(parser, "TABLE"))
        return sol_parse_table_name(parser);
    if (!sol_take(parser, "FROM"))
        sol_parse_fail(parser, "a query");
    SolSyntax *input = sol_parse_from(parser);
    if (!sol_at(parser, "SELECT"))
        return input;
    SolSyntax *select = sol_syntax_select(parser->arena, input);
    parse_select_items(parser, select);
    return parse_select_clauses(parser, select);
}

/* Applies the set operator that is next. A run of one operator makes one node. */
static SolSyntax *parse_set_operation(SolParser *parser, SolSyntax *left, SolParseRule *parse_right) {
    const SolToken *word = sol_advance(parser);
    int variant = word->keyword[0] == 'U' ? SOL_UNION : word->keyword[0] == 'I' ? SOL_INTERSECT : SOL_EXCEPT;
    unsigned flags = sol_at(parser, "ALL") ? SOL_FLAG_ALL : 0;
    sol_take_any(parser, "ALL DISTINCT");
    if (left->kind != SOL_SYNTAX_SET_OPERATION || variant != SOL_UNION || left->variant != variant ||
        left->flags != flags) {
        left = sol_syntax_new(parser->arena, SOL_SYNTAX_SET_OPERATION, (long)word->start, left, NULL);
        left->variant = variant;
        left->flags = flags;
    }
    sol_syntax_add(parser->arena, left, parse_right(parser));
    return left;
}

static SolSyntax *parse_intersections(SolParser *parser) {
    SolSyntax *query = parse_primary(parser);
    while (sol_at(parser, "INTERSECT"))
        query = parse_set_operation(parser, query, parse_primary);
    return query;
}

static SolSyntax *parse_cluster_key(SolParser *parser) {
    SolSyntax *key = sol_parse_node(parser, SOL_SYNTAX_SORT_KEY);
    sol_syntax_add(parser->arena, key, sol_parse_expression(parser));
    key->flags = SOL_FLAG_NULLS_FIRST;
    return key;
}

/* A result is one partition, so SORT BY and CLUSTER BY order all of it, and DISTRIBUTE BY asks for nothing. */
static SolSyntax *parse_ordering(SolParser *parser) {
    if (sol_take(parser, "DISTRIBUTE BY"))
        sol_parse_list(parser, sol_parse_node(parser, SOL_SYNTAX_LIST), sol_parse_expression);
    if (sol_take(parser, "CLUSTER BY"))
        return sol_parse_list(parser, sol_parse_node(parser, SOL_SYNTAX_ORDER_BY), parse_cluster_key);
    return sol_take(parser, "ORDER BY") || sol_take(parser, "SORT BY") ? sol_parse_order(parser) : NULL;
}

static SolSyntax *parse_order_and_limit(SolParser *parser, SolSyntax *query) {
    const SolSyntax *order = parse_ordering(parser);
    if (order) {
        if (query->kind != SOL_SYNTAX_SELECT || sol_syntax_clause(query, SOL_SYNTAX_ORDER_BY))
            query = sol_syntax_select_all(parser->arena, query);
        sol_syntax_add_clause(parser->arena, query, order);
    }
    if (query->kind == SOL_SYNTAX_SELECT)
        parse_named_windows(parser, query);
    SolSyntax *limit = sol_parse_node(parser, SOL_SYNTAX_LIMIT);
    if (!sol_take(parser, "LIMIT ALL"))
        sol_parse_clause(parser, limit, "LIMIT", SOL_SYNTAX_COUNT);
    sol_parse_clause(parser, limit, "OFFSET", SOL_SYNTAX_OFFSET);
    if (!limit->clauses.count)
        return query;
    sol_syntax_add(parser->arena, limit, query);
    return limit;
}

/* A position is among the input's columns, so it selects that one, and the key is then its place in the list. */
static void parse_pipe_key(SolParser *parser, SolSyntax *select, SolSyntax *group) {
    if (sol_at(parser, "ROLLUP (") || sol_at(parser, "CUBE (") || sol_at(parser, "GROUPING SETS"))
        sol_parse_refuse(parser, "A grouping set after |>");
    SolSyntax *item = sol_parse_named_expression(parser);
    if (item->kind == SOL_SYNTAX_STAR)
        sol_raise_at(item->position, "INVALID_USAGE_OF_STAR_OR_REGEX", "A * cannot stand here.");
    if (item->kind == SOL_SYNTAX_LITERAL && item->type->id == SOL_INT)
        *item = (SolSyntax){SOL_SYNTAX_STAR, item->value.i32 ? item->value.i32 : -1, .position = item->position};
    sol_syntax_add(parser->arena, select, item);
    SolValue place = {.i32 = (int32_t)select->args.count};
    sol_syntax_add(parser->arena, group, sol_syntax_literal(parser->arena, item->position, sol_type(SOL_INT), place));
}

/* AGGREGATE items GROUP BY keys, which gives the keys and then the items. */
static SolSyntax *parse_pipe_aggregate(SolParser *parser, const SolSyntax *input) {
    SolSyntax *select = sol_syntax_select(parser->arena, input);
    SolSyntax *items = sol_parse_node(parser, SOL_SYNTAX_LIST);
    SolSyntax *group = sol_parse_node(parser, SOL_SYNTAX_GROUP_BY);
    if (!sol_at(parser, "GROUP BY"))
        sol_parse_list(parser, items, sol_parse_named_expression);
    if (sol_take(parser, "GROUP BY"))
        do
            parse_pipe_key(parser, select, group);
        while (sol_take(parser, ","));
    SOL_EACH (item, items->args)
        sol_syntax_add(parser->arena, select, *item);
    sol_syntax_add_clause(parser->arena, select, group);
    return select;
}

/* SET a = x, b = y, or DROP a, b: each step is a star that replaces or leaves out a column. */
static SolSyntax *parse_pipe_edits(SolParser *parser, SolSyntax *query, bool assigns) {
    do {
        SolSyntax *edit = sol_parse_column_name(parser);
        if (assigns) {
            sol_expect(parser, "=");
            edit = sol_syntax_alias(parser->arena, sol_parse_expression(parser), edit->names.items[0]);
        }
        query = sol_syntax_select(parser->arena, query);

        sol_syntax_add(parser->arena, query,
                       sol_syntax_new(parser->arena, SOL_SYNTAX_STAR, edit->position, edit, NULL));
    } while (sol_take(parser, ","));
    return query;
}

static SolSyntax *parse_pipe_operator(SolParser *parser, SolSyntax *input) {
    size_t start = parser->at;
    if (sol_at(parser, "SELECT")) {
        SolSyntax *select = sol_syntax_select(parser->arena, input);
        parse_select_items(parser, select);
        parse_named_windows(parser, select);
        return select;
    }
    if (sol_take(parser, "AGGREGATE"))
        return parse_pipe_aggregate(parser, input);
    if (sol_token_in(sol_peek(parser, 0), "SET DROP"))
        return parse_pipe_edits(parser, input, sol_advance(parser)->keyword[0] == 'S');
    if (sol_token_in(sol_peek(parser, 0), "UNION INTERSECT EXCEPT MINUS"))
        return parse_set_operation(parser, input, parse_primary);
    if (sol_take(parser, "AS")) {
        SolSyntax *rename = sol_syntax_new(parser->arena, SOL_SYNTAX_RENAME, sol_here(parser), input, NULL);
        rename->name = sol_parse_identifier(parser);
        return rename;
    }
    SolSyntax *query = sol_parse_relation_suffixes(parser, input);
    if (query != input)
        return query;
    query = sol_syntax_select_all(parser->arena, input);
    if (sol_take(parser, "EXTEND"))
        return sol_parse_list(parser, query, sol_parse_named_expression);
    sol_parse_clause(parser, query, "WHERE", SOL_SYNTAX_WHERE);
    if (parser->at == start)
        query = parse_order_and_limit(parser, query);
    if (parser->at == start)
        sol_parse_fail(parser, "a pipe operator");
    return query;
}

SolSyntax *sol_parse_with(SolParser *parser) {
    SolSyntax *with = sol_parse_node(parser, SOL_SYNTAX_WITH);
    if (!sol_take(parser, "WITH"))
        return NULL;
    if (!sol_token_in(sol_peek(parser, 1), "AS (") && sol_take(parser, "RECURSIVE"))
        with->flags = SOL_FLAG_RECURSIVE;
    do {
        SolSyntax *cte = sol_parse_node(parser, SOL_SYNTAX_CTE);
        cte->name = sol_parse_identifier(parser);
        if (sol_at(parser, "(") && !sol_at_enclosed_query(parser))
            cte->names = sol_parse_identifier_list(parser);
        if (sol_take(parser, "MAX RECURSION LEVEL")) {
            SolSyntax *level = sol_parse_node(parser, SOL_SYNTAX_COUNT);
            level->variant = sol_parse_small_integer(parser);
            sol_syntax_add_clause(parser->arena, cte, level);
        }
        sol_take(parser, "AS");
        sol_syntax_add(parser->arena, cte, sol_parse_enclosed_query(parser));
        sol_syntax_add_clause(parser->arena, with, cte);
    } while (sol_take(parser, ","));
    return with;
}

SolSyntax *sol_parse_query(SolParser *parser) {
    sol_parse_descend(parser);
    SolSyntax *with = sol_parse_with(parser);
    SolSyntax *query = parse_intersections(parser);
    while (sol_token_in(sol_peek(parser, 0), "UNION EXCEPT MINUS"))
        query = parse_set_operation(parser, query, parse_intersections);
    query = parse_order_and_limit(parser, query);
    while (sol_take(parser, "|>"))
        query = parse_pipe_operator(parser, query);
    sol_parse_ascend(parser);
    if (!with)
        return query;
    sol_syntax_add(parser->arena, with, query);
    return with;
}
