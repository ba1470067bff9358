/* Spark names a result column after its expression, printed in Spark's own way. */
#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/nested/nested.h"
#include "kernels/functions/spelling.h"
#include "planner/bind/binder.h"
#include "planner/sql/lexer.h"

typedef struct Printer {
    SolBinder *binder;
    SolText text;
    SolNameList lambda_parameters;
} Printer;

/* How a call with so many arguments is printed. */
typedef struct Form {
    const char *functions;
    int arg_count; /* or ANY */
    const char *pattern;
} Form;

enum { ANY = -1 };

static const Form forms[] = {
#include "planner/bind/column_names.def"
};

static bool lists(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at && length; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

const char *sol_field_name(const SolSyntax *syntax) {
    if (syntax->kind == SOL_SYNTAX_ALIAS || syntax->kind == SOL_SYNTAX_NAME)
        return syntax->names.items[syntax->names.count - 1];
    if (sol_syntax_is_call(syntax, ":") && syntax->names.count)
        return syntax->names.items[0];
    return syntax->kind == SOL_SYNTAX_FIELD ? syntax->name : NULL;
}

/* For a date or timestamp plus or minus something else, which Spark turns into other functions; or NULL. */
static const char *shift_pattern(bool adds, const SolType *left, const SolType *right) {
    bool is_swapped = adds && sol_type_is_datetime(right);
    const SolType *time = is_swapped ? right : left;
    const SolType *shift = is_swapped ? left : right;
    if (time->id == SOL_DATE && sol_type_is_integer(shift))
        return is_swapped ? "date_add($2, $1)" : adds ? "date_add($1, $2)" : "date_sub($1, $2)";
    if (!sol_type_is_interval(shift) || (!sol_type_is_datetime(time) && time->id != SOL_STRING))
        return NULL;
    if (time->id == SOL_DATE && shift->id == SOL_INTERVAL_MICROS && shift->last_unit == SOL_DAY)
        return is_swapped ? "date_add($2, extractansiintervaldays($1))"
               : adds     ? "date_add($1, extractansiintervaldays($2))"
                          : "date_add($1, (- extractansiintervaldays($2)))";
    return is_swapped ? "$2 + $1" : "$1 $f $2";
}

/* For the other calls that Spark prints by the types of their first two arguments; or NULL. */
static const char *typed_pattern(const SolSyntax *call, const SolType *first, const SolType *second) {
    if (sol_syntax_is_call(call, "*") && sol_type_is_interval(second))
        return "($2 * $1)";
    if ((sol_syntax_is_call(call, "to_char") || sol_syntax_is_call(call, "to_varchar")) && sol_type_is_datetime(first))
        return "date_format($*)";
    if (lists("make_timestamp_ltz try_make_timestamp_ltz", call->name) && first->id == SOL_DATE)
        return "make_timestamp($*)";
    if ((sol_syntax_is_call(call, "lpad") || sol_syntax_is_call(call, "rpad")) && first->id == SOL_BINARY)
        return call->args.count == 2 ? "$f($*, X'00')" : NULL;
    return sol_syntax_is_call(call, "from_json") && second->id == SOL_MAP ? "entries" : NULL;
}

/* Spark rounds a decimal literal that is ordered against an integer, and prints what it made of it. */
static const char *rounded_comparison(SolBinder *binder, const SolSyntax *call, SolExprList operands) {
    size_t side = operands.items[1]->type->id == SOL_DECIMAL;
    const SolExpr *literal = operands.items[side];
    if (!literal->is_literal || literal->constant.is_null || literal->type->id != SOL_DECIMAL ||
        !sol_type_is_integer(operands.items[!side]->type))
        return NULL;
    bool is_lower_bound = (call->name[0] == '>') == side;
    bool is_inclusive = call->name[1];
    SolInt128 unit = sol_powers_of_ten[literal->type->scale];
    SolInt128 number = sol_value_to_integer(literal->type, &literal->constant);
    SolInt128 whole = number / unit + (is_lower_bound == is_inclusive ? number % unit > 0 : -(number % unit < 0));
    if (whole != (int64_t)whole)
        return is_lower_bound == (whole < 0) ? "true" : "false";
    return sol_sprintf(binder->arena, side ? "($1 $f %lld)" : "(%lld $f $2)", (long long)whole);
}

void sol_note_operands(SolBinder *binder, const SolSyntax *syntax, SolExprList operands) {
    const char *pattern = NULL;
    if (syntax->kind == SOL_SYNTAX_FIELD)
        pattern = operands.items[0]->type->id == SOL_MAP ? "$1[$f]" : NULL;
    else if (syntax->kind == SOL_SYNTAX_SUBSCRIPT && operands.items[1]->type->id == SOL_STRING)
        pattern = operands.items[0]->type->id == SOL_MAP ? NULL : "$1.$2";
    else if (operands.count == 2 && (sol_syntax_is_call(syntax, "+") || sol_syntax_is_call(syntax, "-")))
        pattern = shift_pattern(syntax->name[0] == '+', operands.items[0]->type, operands.items[1]->type);
    else if (operands.count == 2 && syntax->kind == SOL_SYNTAX_CALL && lists("< <= > >=", syntax->name))
        pattern = rounded_comparison(binder, syntax, operands);
    else if (operands.count >= 2 && syntax->kind == SOL_SYNTAX_CALL)
        pattern = typed_pattern(syntax, operands.items[0]->type, operands.items[1]->type);
    if (pattern)
        SOL_PUSH(binder->arena, &binder->spellings, (SolSpelling){syntax, pattern});
}

/* A subquery is named by the outer columns that it reads. */
void sol_note_subquery(SolBinder *binder, const SolSyntax *syntax, SolPlan *subquery) {
    bool is_in = syntax->kind == SOL_SYNTAX_IN_SUBQUERY;
    SolColumnList columns = sol_free_columns(binder->context, subquery);
    SolText text = {.arena = binder->arena};
    sol_text_puts(&text, is_in                               ? "($+ IN (listquery("
                         : syntax->kind == SOL_SYNTAX_EXISTS ? "exists("
                                                             : "scalarsubquery(");
    SOL_EACH (column, columns) {
        const char *name = column->name;
        SOL_EACH (named, binder->block->columns)
            name = sol_expr_is_column(named->value, column->id) ? named->name : name;
        sol_text_puts(&text, column == columns.items ? "" : ", ");
        for (; *name; name++)
            sol_text_append(&text, *name == '$' ? "$$" : name, *name == '$' ? 2 : 1);
    }
    sol_text_puts(&text, is_in ? ")))" : ")");
    SOL_PUSH(binder->arena, &binder->spellings, (SolSpelling){syntax, sol_text_string(&text)});
}

static const char *noted_pattern(const SolBinder *binder, const SolSyntax *syntax) {
    for (size_t i = binder->spellings.count; i-- > 0;)
        if (binder->spellings.items[i].syntax == syntax)
            return binder->spellings.items[i].pattern;
    return NULL;
}

static void print(Printer *printer, const SolSyntax *syntax);

static void put(Printer *printer, const char *text) { sol_text_puts(&printer->text, text); }

static void print_list(Printer *printer, SolSyntaxList list, size_t first) {
    for (size_t i = first; i < list.count; i++) {
        put(printer, i > first ? ", " : "");
        print(printer, list.items[i]);
    }
}

static void print_constant(Printer *printer, const SolExpr *constant) {
    const SolType *type = constant->type;
    bool is_typed = type->id >= SOL_DATE && type->id <= SOL_TIME;
    if (constant->constant.is_null) {
        put(printer, "NULL");
    } else if (type->id == SOL_DECIMAL) {
        sol_spell_big_decimal(&printer->text, type, &constant->constant);
    } else if (type->id == SOL_BINARY) {
        const SolString *bytes = &constant->constant.string;
        put(printer, "X'");
        for (size_t i = 0; i < bytes->length; i++)
            sol_text_printf(&printer->text, "%02X", (uint8_t)sol_string_data(bytes)[i]);
        put(printer, "'");
    } else {
        if (is_typed)
            sol_text_printf(&printer->text, "%s '",
                            type->id == SOL_TIME ? "TIME" : sol_type_label(printer->binder->arena, type));
        sol_value_spell(printer->binder->context, &printer->text, type, &constant->constant);
        put(printer, is_typed ? "'" : "");
    }
}

static bool is_lateral_alias(SolBinder *binder, const SolSyntax *name) {
    size_t used;
    return !sol_find_named(binder, binder->block->columns, name, &used) &&
           sol_find_named(binder, binder->block->items, name, &used);
}

static void print_variable(Printer *printer, const char *name, const SolExpr *value) {
    sol_text_printf(&printer->text, "variablereference(system.session.%s=", name);
    sol_literal_print(printer->binder->context, &printer->text, value->type, &value->constant);
    put(printer, ")");
}

/* A column loses its qualifier, but keeps the path to a struct's field. */
static void print_name(Printer *printer, const SolSyntax *name) {
    size_t used = 1;
    const SolExpr *variable;
    if (sol_names_find(printer->lambda_parameters, name->names.items[0]) >= 0)
        put(printer, "namedlambdavariable()");
    else if (is_lateral_alias(printer->binder, name))
        sol_text_printf(&printer->text, "lateralAliasReference(%s)", name->names.items[0]);
    else if (sol_lookup_name(printer->binder, name, &used))
        put(printer, name->names.items[used - 1]);
    else if ((variable = sol_find_variable(printer->binder, name, &used)))
        print_variable(printer, name->names.items[used - 1], variable);
    else if (sol_name_equal(name->names.items[0], "grouping__id"))
        put(printer, "grouping__id");
    else
        print(printer, sol_syntax_call(printer->binder->arena, name->position,
                                       sol_lower_name(printer->binder->arena, name->names.items[0]), NULL, NULL));
    for (size_t i = SOL_MAX(used, 1); i < name->names.count; i++)
        sol_text_printf(&printer->text, ".%s", name->names.items[i]);
}

static void print_star(Printer *printer, const SolSyntax *star) {
    SolNamedList columns = {0};
    sol_expand_star(printer->binder, star, &columns);
    size_t used;
    bool is_of_struct = star->names.count && sol_lookup_name(printer->binder, star, &used);
    SOL_EACH (column, columns) {
        put(printer, column == columns.items ? "" : ", ");
        if (is_of_struct) {
            print_name(printer, star);
            sol_text_printf(&printer->text, ".%s AS ", column->name);
        }
        put(printer, column->name);
    }
}

static void print_lambda(Printer *printer, const SolSyntax *lambda) {
    SOL_EACH (name, lambda->names)
        SOL_PUSH(printer->binder->arena, &printer->lambda_parameters, *name);
    put(printer, "lambdafunction(");
    print(printer, lambda->args.items[0]);
    for (size_t i = 0; i < lambda->names.count; i++)
        put(printer, ", namedlambdavariable()");
    put(printer, ")");
    printer->lambda_parameters.count -= lambda->names.count;
}

static void print_case(Printer *printer, SolSyntaxList args) {
    put(printer, "CASE");
    for (size_t i = 0; i < args.count; i++) {
        put(printer, i % 2 ? " THEN " : i + 1 < args.count ? " WHEN " : " ELSE ");
        print(printer, args.items[i]);
    }
    put(printer, " END");
}

/* ((a AND b) AND c) */
static void print_chain(Printer *printer, const SolSyntax *call) {
    for (size_t i = 1; i < call->args.count; i++)
        put(printer, "(");
    for (size_t i = 0; i < call->args.count; i++) {
        put(printer, !i ? "" : call->name[0] == 'a' ? " AND " : " OR ");
        print(printer, call->args.items[i]);
        put(printer, i ? ")" : "");
    }
}

/* An operator is looked up by its symbol, after a backtick, before it is by its function's name. */
static const char *pattern_of(Printer *printer, const SolSyntax *call) {
    const char *symbol = call->text ? sol_sprintf(printer->binder->arena, "`%s", call->name) : "";
    for (size_t i = 0; i < SOL_COUNT_OF(forms); i++)
        if ((forms[i].arg_count == ANY || (size_t)forms[i].arg_count == call->args.count) &&
            (lists(forms[i].functions, call->name) || lists(forms[i].functions, symbol)))
            return forms[i].pattern;
    return "$f($*)";
}

static void print_pattern(Printer *printer, const SolSyntax *call, const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        if (*at != '$' || *++at == '$') {
            sol_text_putc(&printer->text, *at);
            continue;
        }
        if (*at == 'v') {
            put(printer, "namedlambdavariable()");
            continue;
        }
        if (*at == 'f' || *at == 'F') {
            put(printer, *at == 'f' ? call->name : sol_upper_name(printer->binder->arena, call->name));
            continue;
        }
        if (call->flags & SOL_FLAG_DISTINCT && (*at == '*' || *at == '1'))
            put(printer, "DISTINCT ");
        if (sol_is_digit(*at))
            print(printer, call->args.items[*at - '1']);
        else
            print_list(printer, call->args, *at == '+');
    }
}

static void print_frame_edge(Printer *printer, const SolSyntax *edge) {
    if (edge->variant == SOL_PRECEDING && edge->args.count && edge->args.items[0]->kind != SOL_SYNTAX_LITERAL) {
        print_pattern(printer, edge, "(- $1) FOLLOWING");
        return;
    }
    if (edge->args.count)
        print(printer, edge->args.items[0]);
    else
        put(printer, edge->variant == SOL_CURRENT_ROW ? "CURRENT ROW" : "UNBOUNDED");
    put(printer, edge->variant == SOL_PRECEDING ? " PRECEDING" : edge->variant == SOL_FOLLOWING ? " FOLLOWING" : "");
}

static void print_default_frame(Printer *printer, const SolSyntax *call, bool is_ordered) {
    if (sol_syntax_is_call(call, "lead") || sol_syntax_is_call(call, "lag")) {
        long long offset = call->args.count > 1 ? sol_bind_integer(printer->binder, call->args.items[1], "") : 1;
        offset = sol_syntax_is_call(call, "lag") ? -offset : offset;
        sol_text_printf(&printer->text, "ROWS BETWEEN %lld FOLLOWING AND %lld FOLLOWING", offset, offset);
    } else if (!is_ordered) {
        put(printer, "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
    } else {
        put(printer,
            sol_is_window_function(call->name) && !lists("cume_dist nth_value", call->name) ? "ROWS" : "RANGE");
        put(printer, " BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW");
    }
}

static void print_window(Printer *printer, const SolSyntax *call) {
    const SolSyntax *window = sol_window_of(printer->binder, call);
    const SolSyntax *order = sol_syntax_clause(window, SOL_SYNTAX_ORDER_BY);
    const SolSyntax *frame = sol_syntax_clause(window, SOL_SYNTAX_FRAME);
    put(printer, " OVER (");
    if (window->args.count)
        print_pattern(printer, window, "PARTITION BY $* ");
    if (order)
        print_pattern(printer, order, "ORDER BY $* ");
    if (frame)
        print_pattern(printer, frame,
                      frame->flags & SOL_FLAG_RANGE ? "RANGE BETWEEN $1 AND $2" : "ROWS BETWEEN $1 AND $2");
    else
        print_default_frame(printer, call, order);
    put(printer, ")");
}

static void print_cast(Printer *printer, const SolSyntax *cast) {
    bool is_shown = !sol_type_is_nested(cast->type) || cast->type->is_variant;
    print_pattern(printer, cast, !is_shown ? "$1" : cast->flags & SOL_FLAG_TRY ? "TRY_CAST($1" : "CAST($1");
    if (is_shown)
        sol_text_printf(&printer->text, " AS %s)", sol_type_label(printer->binder->arena, cast->type));
}

/* LIKE ANY and LIKE ALL, which the parser made into a chain. */
static void print_quantified_like(Printer *printer, const SolSyntax *chain) {
    const SolSyntax *test = chain->args.items[0];
    bool negated = sol_syntax_is_call(test, "not");
    sol_text_printf(&printer->text, "%slike%s", negated ? "not" : "", chain->text);
    test = negated ? test->args.items[0] : test;
    print_pattern(printer, test, sol_syntax_is_call(test, "ilike") ? "(lower($1))" : "($1)");
}

static void print_row(Printer *printer, SolSyntaxList values) {
    for (size_t i = 0; i < values.count; i++) {
        const char *name = sol_field_name(values.items[i]);
        put(printer, i ? ", " : "named_struct(");
        put(printer, name ? name : sol_sprintf(printer->binder->arena, "col%zu", i + 1));
        put(printer, ", ");
        print(printer, values.items[i]);
    }
    put(printer, ")");
}

/* Percentiles and mode show only a descending order, and mode's is the reverse of what was written. */
static void print_within_group(Printer *printer, const SolSyntax *call, const SolSyntax *order) {
    bool is_mode = sol_syntax_is_call(call, "mode");
    bool descends = order->args.items[0]->flags & SOL_FLAG_DESCENDING;
    put(printer, " WITHIN GROUP (ORDER BY ");
    if (is_mode || strstr(call->name, "percentile"))
        print_pattern(printer, order->args.items[0], descends != is_mode ? "$1 DESC)" : "$1)");
    else
        print_pattern(printer, order, "$*)");
}

static void print_call(Printer *printer, const SolSyntax *call) {
    const SolSyntax *order = sol_syntax_clause(call, SOL_SYNTAX_ORDER_BY);
    const SolSyntax *filter = sol_syntax_clause(call, SOL_SYNTAX_WHERE);
    bool counts_rows = sol_syntax_is_call(call, "count") && call->args.count == 1 && !call->flags &&
                       call->args.items[0]->kind == SOL_SYNTAX_STAR && !call->args.items[0]->names.count;
    if (sol_syntax_is_call(call, "struct") && call->flags & SOL_FLAG_PARENTHESIZED)
        print_row(printer, call->args);
    else if (lists("and or", call->name) && call->text)
        print_quantified_like(printer, call);
    else if (lists("and or", call->name))
        print_chain(printer, call);
    else
        print_pattern(printer, call, counts_rows ? "count(1)" : pattern_of(printer, call));
    if (sol_syntax_is_call(call, ":") && call->names.count)
        sol_text_printf(&printer->text, " AS %s", call->names.items[0]);
    if (order)
        print_within_group(printer, call, order);
    if (call->flags & SOL_FLAG_IGNORE_NULLS && sol_syntax_is_call(call, "nth_value"))
        put(printer, " ignore nulls");
    if (filter)
        print_pattern(printer, filter, " FILTER (WHERE $1)");
    if (sol_syntax_clause(call, SOL_SYNTAX_WINDOW))
        print_window(printer, call);
}

/* Spark forgets the other name of a function when it applies IGNORE NULLS or WITHIN GROUP. */
static const SolSyntax *with_printed_name(SolBinder *binder, const SolSyntax *call) {
    SolSyntax *printed = sol_arena_copy(binder->arena, sol_plain_call(binder, call), sizeof *call);
    if (call->flags & SOL_FLAG_IGNORE_NULLS && lists("first_value last_value", call->name))
        printed->name = call->name[0] == 'f' ? "first" : "last";
    if (sol_syntax_is_call(call, "string_agg") && sol_syntax_clause(call, SOL_SYNTAX_ORDER_BY))
        printed->name = "listagg";
    return printed;
}

static void print(Printer *printer, const SolSyntax *syntax) {
    sol_check_stack();
    const char *noted = noted_pattern(printer->binder, syntax);
    if (noted) {
        print_pattern(printer, syntax, noted);
        return;
    }
    switch (syntax->kind) {
    case SOL_SYNTAX_LITERAL:
    case SOL_SYNTAX_PARAMETER: print_constant(printer, sol_bind_expression(printer->binder, syntax)); break;
    case SOL_SYNTAX_NAME: print_name(printer, syntax); break;
    case SOL_SYNTAX_STAR: print_star(printer, syntax); break;
    case SOL_SYNTAX_FIELD: print_pattern(printer, syntax, "$1.$f"); break;
    case SOL_SYNTAX_SUBSCRIPT: print_pattern(printer, syntax, "$1[$2]"); break;
    case SOL_SYNTAX_CALL: print_call(printer, with_printed_name(printer->binder, syntax)); break;
    case SOL_SYNTAX_CAST: print_cast(printer, syntax); break;
    case SOL_SYNTAX_CASE: print_case(printer, syntax->args); break;
    case SOL_SYNTAX_LAMBDA: print_lambda(printer, syntax); break;
    case SOL_SYNTAX_ALIAS:
        print(printer, syntax->args.items[0]);
        sol_text_printf(&printer->text, " AS %s", syntax->names.items[0]);
        break;
    case SOL_SYNTAX_SORT_KEY:
        print_pattern(printer, syntax, syntax->flags & SOL_FLAG_DESCENDING ? "$1 DESC" : "$1 ASC");
        put(printer, syntax->flags & SOL_FLAG_NULLS_FIRST ? " NULLS FIRST" : " NULLS LAST");
        break;
    case SOL_SYNTAX_FRAME_EDGE: print_frame_edge(printer, syntax); break;
    default: SOL_UNREACHABLE();
    }
}

/* What is under one CAST, or under any number of the functions that stand for one. */
static const SolSyntax *without_cast(const SolSyntax *syntax) {
    static const char *const cast_functions = "boolean tinyint smallint int bigint float double decimal date timestamp "
                                              "binary string";
    if (syntax->kind == SOL_SYNTAX_CAST)
        return syntax->args.items[0];
    while (syntax->kind == SOL_SYNTAX_CALL && syntax->args.count == 1 && lists(cast_functions, syntax->name))
        syntax = syntax->args.items[0];
    return syntax;
}

const char *sol_column_name(SolBinder *binder, const SolSyntax *syntax) {
    if (sol_syntax_is_call(syntax, "identifier") && !syntax->clauses.count)
        syntax = sol_bind_identifier(binder, syntax->args.items[0]);
    const SolSyntax *inner = without_cast(syntax);
    size_t used;
    if (inner->kind == SOL_SYNTAX_NAME && sol_lookup_name(binder, inner, &used) &&
        (inner == syntax || used == inner->names.count))
        return inner->names.items[inner->names.count - 1];
    if (sol_syntax_is_call(inner, ":") && inner->names.count)
        return inner->names.items[0];
    if (syntax->kind == SOL_SYNTAX_NAME && !sol_lookup_name(binder, syntax, &used) &&
        sol_find_variable(binder, syntax, &used))
        return sol_field_name(syntax);
    Printer printer = {.binder = binder, .text.arena = binder->arena};
    print(&printer, syntax);
    return sol_text_string(&printer.text);
}
