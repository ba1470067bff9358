/* Function calls: the forms with keywords inside, and the windows and orders that may follow. */
#include "planner/sql/parser.h"

static void add_arg(SolParser *parser, SolSyntax *call) {
    sol_syntax_add(parser->arena, call, sol_parse_expression(parser));
}

static void add_word_as_string(SolParser *parser, SolSyntax *call) {
    const SolToken *word = sol_advance(parser);
    sol_syntax_add(parser->arena, call, sol_syntax_string(parser->arena, (long)word->start, word->text));
}

/* Whether one of `words` comes before the call's closing parenthesis, outside any inner one. */
static bool arguments_hold(const SolParser *parser, const char *words) {
    size_t end = parser->tokens.items[parser->at - 1].closer;
    for (size_t i = parser->at; i < end; i++) {
        const SolToken *token = &parser->tokens.items[i];
        if (sol_token_in(token, words))
            return true;
        if (token->keyword[0] == '(')
            i = token->closer;
    }
    return false;
}

/* Each of these parses what is inside the parentheses, or returns false if that is a plain list of arguments. */

static bool parse_cast(SolParser *parser, SolSyntax *call) {
    call->kind = SOL_SYNTAX_CAST;
    call->flags = call->name[0] == 't' ? SOL_FLAG_TRY : 0;
    call->name = NULL;
    add_arg(parser, call);
    sol_expect(parser, "AS");
    call->type = sol_parse_type(parser);
    return true;
}

static bool parse_extract(SolParser *parser, SolSyntax *call) {
    if (!sol_token_in(sol_peek(parser, 1), "FROM"))
        return false;
    add_word_as_string(parser, call);
    sol_advance(parser);
    add_arg(parser, call);
    return true;
}

static bool parse_position(SolParser *parser, SolSyntax *call) {
    if (arguments_hold(parser, ",") || !arguments_hold(parser, "IN"))
        return false;
    call->name = "locate";
    sol_syntax_add(parser->arena, call, sol_parse_operand(parser));
    sol_expect(parser, "IN");
    add_arg(parser, call);
    return true;
}

/* SUBSTRING(s FROM i FOR n) and OVERLAY(s PLACING t FROM i FOR n) */
static bool parse_slice(SolParser *parser, SolSyntax *call) {
    if (!arguments_hold(parser, "FROM"))
        return false;
    if (call->name[0] == 's')
        call->name = "substring";
    do
        add_arg(parser, call);
    while (sol_take_any(parser, "PLACING FROM FOR ,"));
    return true;
}

/* The result takes the characters first, as ltrim(characters, text) does. */
static bool parse_trim(SolParser *parser, SolSyntax *call) {
    if (!arguments_hold(parser, "FROM"))
        return false;
    call->name = sol_at(parser, "LEADING") ? "ltrim" : sol_at(parser, "TRAILING") ? "rtrim" : "trim";
    sol_take_any(parser, "LEADING TRAILING BOTH");
    if (!sol_at(parser, "FROM"))
        add_arg(parser, call);
    sol_expect(parser, "FROM");
    add_arg(parser, call);
    return true;
}

/* dateadd(DAY, n, t) and datediff(DAY, a, b), which become timestampadd and timestampdiff of a string. */
static bool parse_unit_first(SolParser *parser, SolSyntax *call) {
    if (!sol_token_in(sol_peek(parser, 1), ",") ||
        !sol_token_in(sol_peek(parser, 0),
                      "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND"))
        return false;
    const SolToken *first = sol_advance(parser);
    sol_advance(parser);
    const SolSyntax *second = sol_parse_expression(parser);
    bool has_unit = sol_take(parser, ",");
    const SolSyntax *leading = has_unit ? sol_syntax_string(parser->arena, (long)first->start, first->text)
                                        : sol_syntax_name(parser->arena, (long)first->start, first->text);
    sol_syntax_add(parser->arena, call, leading);
    sol_syntax_add(parser->arena, call, second);
    if (has_unit) {
        call->name = strstr(call->name, "add") ? "timestampadd" : "timestampdiff";
        add_arg(parser, call);
    }
    return true;
}

static bool parse_special_arguments(SolParser *parser, const SolToken *name, SolSyntax *call) {
    static const struct {
        const char *names;
        bool (*parse)(SolParser *parser, SolSyntax *call);
    } forms[] = {
        {"CAST TRY_CAST", parse_cast},
        {"EXTRACT", parse_extract},
        {"POSITION", parse_position},
        {"SUBSTRING SUBSTR OVERLAY", parse_slice},
        {"TRIM", parse_trim},
        {"TIMESTAMPADD DATEADD DATE_ADD TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF", parse_unit_first},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(forms); i++)
        if (sol_token_in(name, forms[i].names))
            return forms[i].parse(parser, call);
    return false;
}

SolSyntax *sol_parse_argument(SolParser *parser) {
    if (!sol_token_in(sol_peek(parser, 1), "=>"))
        return sol_parse_expression(parser);
    const char *name = sol_parse_identifier(parser);
    sol_advance(parser);
    SolSyntax *argument = sol_syntax_alias(parser->arena, sol_parse_expression(parser), name);
    argument->flags = SOL_FLAG_BY_NAME;
    return argument;
}

static void parse_null_treatment(SolParser *parser, SolSyntax *call) {
    if (sol_take(parser, "IGNORE NULLS"))
        call->flags |= SOL_FLAG_IGNORE_NULLS;
    else
        sol_take(parser, "RESPECT NULLS");
}

static void parse_arguments(SolParser *parser, SolSyntax *call) {
    if (sol_take(parser, "DISTINCT"))
        call->flags |= SOL_FLAG_DISTINCT;
    else if (!sol_token_in(sol_peek(parser, 1), ", ) ."))
        sol_take(parser, "ALL");
    if (!sol_at(parser, ")"))
        sol_parse_list(parser, call,
                       sol_syntax_is_call(call, "struct") ? sol_parse_named_expression : sol_parse_argument);
    parse_null_treatment(parser, call);
}

static void parse_call_clauses(SolParser *parser, SolSyntax *call) {
    if (sol_take(parser, "WITHIN GROUP (")) {
        sol_expect(parser, "ORDER BY");
        sol_syntax_add_clause(parser->arena, call, sol_parse_order(parser));
        sol_expect(parser, ")");
    }
    if (sol_at(parser, "FILTER ( WHERE")) {
        sol_parse_clause(parser, call, "FILTER ( WHERE", SOL_SYNTAX_WHERE);
        sol_expect(parser, ")");
    }
    parse_null_treatment(parser, call);
    if (sol_take(parser, "OVER"))
        sol_syntax_add_clause(parser->arena, call, sol_parse_window(parser));
}

/* IDENTIFIER(text)(arguments) */
static SolSyntax *parse_call_by_spelled_name(SolParser *parser, const SolSyntax *identifier) {
    SolSyntax *call = sol_syntax_call(parser->arena, identifier->position, identifier->name, NULL, NULL);
    sol_syntax_add_clause(
        parser->arena, call,
        sol_syntax_new(parser->arena, SOL_SYNTAX_TABLE, call->position, identifier->args.items[0], NULL));
    sol_expect(parser, "(");
    parse_arguments(parser, call);
    sol_expect(parser, ")");
    parse_call_clauses(parser, call);
    return call;
}

SolSyntax *sol_parse_call(SolParser *parser) {
    const SolToken *name = sol_advance(parser);
    SolSyntax *call =
        sol_syntax_call(parser->arena, (long)name->start, sol_lower_name(parser->arena, name->text), NULL, NULL);
    sol_expect(parser, "(");
    if (!parse_special_arguments(parser, name, call))
        parse_arguments(parser, call);
    sol_expect(parser, ")");
    if (sol_syntax_is_call(call, "identifier") && call->args.count == 1 && sol_at(parser, "("))
        return parse_call_by_spelled_name(parser, call);
    if (call->kind == SOL_SYNTAX_CALL)
        parse_call_clauses(parser, call);
    return call;
}

static unsigned parse_direction(SolParser *parser) {
    bool descending = sol_at(parser, "DESC");
    sol_take_any(parser, "ASC DESC");
    bool nulls_first = sol_take(parser, "NULLS FIRST") || (!sol_take(parser, "NULLS LAST") && !descending);
    return (descending ? SOL_FLAG_DESCENDING : 0U) | (nulls_first ? SOL_FLAG_NULLS_FIRST : 0U);
}

static SolSyntax *parse_sort_key(SolParser *parser) {
    SolSyntax *key = sol_parse_node(parser, SOL_SYNTAX_SORT_KEY);
    add_arg(parser, key);
    key->flags = parse_direction(parser);
    return key;
}

SolSyntax *sol_parse_order(SolParser *parser) {
    return sol_parse_list(parser, sol_parse_node(parser, SOL_SYNTAX_ORDER_BY), parse_sort_key);
}

static SolSyntax *parse_frame_edge(SolParser *parser) {
    SolSyntax *edge = sol_parse_node(parser, SOL_SYNTAX_FRAME_EDGE);
    if (sol_take(parser, "CURRENT ROW"))
        return edge;
    if (!sol_take(parser, "UNBOUNDED"))
        sol_syntax_add(parser->arena, edge, sol_parse_operand(parser));
    edge->variant = sol_at(parser, "PRECEDING") ? SOL_PRECEDING : SOL_FOLLOWING;
    if (!sol_take_any(parser, "PRECEDING FOLLOWING"))
        sol_parse_fail(parser, "PRECEDING or FOLLOWING");
    return edge;
}

static SolSyntax *parse_frame(SolParser *parser) {
    SolSyntax *frame = sol_parse_node(parser, SOL_SYNTAX_FRAME);
    frame->flags = sol_at(parser, "RANGE") ? SOL_FLAG_RANGE : 0;
    if (!sol_take_any(parser, "ROWS RANGE"))
        return NULL;
    bool has_end = sol_take(parser, "BETWEEN");
    sol_syntax_add(parser->arena, frame, parse_frame_edge(parser));
    if (has_end)
        sol_expect(parser, "AND");
    sol_syntax_add(parser->arena, frame,
                   has_end ? parse_frame_edge(parser) : sol_parse_node(parser, SOL_SYNTAX_FRAME_EDGE));
    return frame;
}

SolSyntax *sol_parse_window(SolParser *parser) {
    SolSyntax *window = sol_parse_node(parser, SOL_SYNTAX_WINDOW);
    bool enclosed = sol_take(parser, "(");
    if (!enclosed || (sol_token_is_identifier(sol_peek(parser, 0)) && sol_token_in(sol_peek(parser, 1), ")"))) {
        SOL_PUSH(parser->arena, &window->names, sol_parse_identifier(parser));
    } else {
        if (sol_take(parser, "PARTITION BY") || sol_take(parser, "DISTRIBUTE BY") || sol_take(parser, "CLUSTER BY"))
            sol_parse_list(parser, window, sol_parse_expression);
        if (sol_take(parser, "ORDER BY") || sol_take(parser, "SORT BY"))
            sol_syntax_add_clause(parser->arena, window, sol_parse_order(parser));
        sol_syntax_add_clause(parser->arena, window, parse_frame(parser));
    }
    if (enclosed)
        sol_expect(parser, ")");
    return window;
}
