/* Binds calls: operators, scalar functions and their lambdas. Aggregates and windows are passed on. */
#include "kernels/functions/function.h"

#include "io/tables/delta/schema.h"
#include "planner/bind/binder.h"
#include "planner/sql/parser.h"

static const SolExpr *bind_lambda(SolBinder *binder, const SolSyntax *call, const SolSyntax *lambda,
                                  SolExprList earlier_args) {
    SolBlock *block = binder->block;
    binder->position = lambda->position;
    SolTypeList types = sol_lambda_parameter_types(binder->context, call->name, earlier_args, lambda->names.count);
    SolColumnList parameters = {0};
    size_t enclosing = block->lambda_parameters.count;
    for (size_t i = 0; i < types.count; i++) {
        const char *name = lambda->names.items[i];
        if (sol_names_find(lambda->names, name) != (long)i)
            SOL_FAIL(lambda, "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "Two parameters are named `%s`.",
                     name);
        SOL_PUSH(binder->arena, &parameters, sol_column_new(binder->context, name, types.items[i]));
        SOL_PUSH(binder->arena, &block->lambda_parameters,
                 (SolNamed){.name = name, .value = sol_expr_column(binder->context, parameters.items[i])});
    }
    const SolExpr *body = sol_bind_expression(binder, lambda->args.items[0]);
    block->lambda_parameters.count = enclosing;
    return sol_expr_lambda(binder->context, parameters, body);
}

static SolExprList bind_args(SolBinder *binder, const SolSyntax *call) {
    SolExprList args = {0};
    if (!sol_takes_lambda(call->name))
        args = sol_bind_expressions(binder, call->args);
    else
        SOL_EACH (arg, call->args)
            SOL_PUSH(binder->arena, &args,
                     (*arg)->kind == SOL_SYNTAX_LAMBDA ? bind_lambda(binder, call, *arg, args)
                                                       : sol_bind_expression(binder, *arg));
    binder->position = call->position;
    return args;
}

void sol_check_arg_count(const SolSyntax *call, size_t count, size_t least, size_t most) {
    if (count < least || count > most)
        SOL_FAIL(call, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` cannot take %zu arguments.", call->name, count);
}

static const SolExpr *bind_struct(SolBinder *binder, const SolSyntax *call) {
    SolNamedList fields = {0};
    SOL_EACH (arg, call->args) {
        if ((*arg)->kind == SOL_SYNTAX_STAR) {
            sol_expand_star(binder, *arg, &fields);
            continue;
        }
        const char *name = sol_field_name(*arg);
        name = name ? name : sol_sprintf(binder->arena, "col%zu", fields.count + 1);
        SOL_PUSH(binder->arena, &fields, (SolNamed){.name = name, .value = sol_bind_expression(binder, *arg)});
    }
    return sol_make_struct(binder, fields);
}

/* The function is given each array after the name of its field. */
static const SolExpr *bind_arrays_zip(SolBinder *binder, const SolSyntax *call) {
    SolExprList args = {0};
    SOL_EACH (arg, call->args) {
        const char *name = sol_field_name(*arg);
        name = name ? name : sol_sprintf(binder->arena, "%zu", args.count / 2);
        SOL_PUSH(binder->arena, &args, sol_expr_string(binder->context, name));
        SOL_PUSH(binder->arena, &args, sol_bind_expression(binder, *arg));
    }
    binder->position = call->position;
    return sol_expr_call(binder->context, call->name, args);
}

typedef struct Schema {
    SolArena *arena;
    const char *text;
    const SolType *type;
} Schema;

static void parse_schema(void *state) {
    Schema *schema = state;
    const SolFieldMapping *unused;
    if (schema->text[strspn(schema->text, " \t\r\n")] == '{')
        schema->type = sol_delta_schema_parse(
            schema->arena, sol_json_parse(schema->arena, "the text", schema->text, strlen(schema->text)), "", &unused);
    else
        schema->type = sol_parse_schema(schema->arena, schema->text);
}

/* The type that an argument of the call spells, in SQL or in Spark's JSON. */
static const SolType *bind_schema(SolBinder *binder, const SolSyntax *call, const SolExpr *text) {
    Schema schema = {binder->arena, .text = sol_constant_text(binder, sol_expr_fold(binder->context, text))};
    if (!schema.text)
        SOL_FAIL(call, "INVALID_SCHEMA.NON_STRING_LITERAL", "The schema must be a constant string.");
    SolError error;
    if (!sol_try(parse_schema, &schema, &error))
        SOL_FAIL(call, sol_error_is_fatal(&error) ? error.error_class : "PARSE_SYNTAX_ERROR", "In the schema: %s",
                 error.message);
    return schema.type;
}

/* from_json and from_csv are given, in place of the schema's text, a NULL of that type. */
static const SolExpr *bind_record_reader(SolBinder *binder, const SolSyntax *call, SolExprList args) {
    sol_check_arg_count(call, args.count, 2, 3);
    args.items[1] = sol_expr_null(binder->context, bind_schema(binder, call, args.items[1]));
    sol_note_operands(binder, call, args);
    return sol_expr_call(binder->context, call->name, args);
}

/* A third argument names the type to cast to. */
static const SolExpr *bind_variant_get(SolBinder *binder, const SolSyntax *call, SolExprList args) {
    sol_check_arg_count(call, args.count, 2, 3);
    const SolType *type = args.count > 2 ? bind_schema(binder, call, args.items[--args.count]) : sol_type_variant();
    const SolExpr *part = sol_expr_call(binder->context, call->name, args);
    return (sol_syntax_is_call(call, "variant_get") ? sol_expr_cast : sol_expr_try_cast)(binder->context, part, type);
}

static const SolExpr *bind_identifier(SolBinder *binder, const SolSyntax *call) {
    sol_check_arg_count(call, call->args.count, 1, 1);
    return sol_bind_name(binder, sol_bind_identifier(binder, call->args.items[0]));
}

static const SolExpr *bind_grouping(SolBinder *binder, const SolSyntax *call) {
    bool is_one = sol_syntax_is_call(call, "grouping");
    if (binder->block->clause >= SOL_IN_GROUP_BY || binder->block->in_aggregate)
        SOL_FAIL(call, "UNSUPPORTED_GROUPING_EXPRESSION", "%s() cannot stand here.", call->name);
    sol_check_arg_count(call, call->args.count, is_one, is_one ? 1 : 64);
    SolDeferred grouping = {.kind = SOL_DEFERRED_GROUPING, .position = call->position, .args = bind_args(binder, call)};
    grouping.column.type = sol_type(is_one ? SOL_TINYINT : SOL_BIGINT);
    return sol_defer(binder, grouping);
}

static const SolExpr *bind_time_window(SolBinder *binder, const SolSyntax *call) {
    if (!binder->block->time_window)
        SOL_FAIL(call, "UNSUPPORTED_EXPR_FOR_OPERATOR", "%s() can stand only in the select list or GROUP BY.",
                 call->name);
    return binder->block->time_window;
}

typedef const SolExpr *SyntacticRule(SolBinder *binder, const SolSyntax *call);

/* The functions that need to see how their arguments were written, or the query around them. */
static SyntacticRule *find_syntactic(const char *name) {
    static const struct {
        const char *name;
        SyntacticRule *bind;
    } functions[] = {
        {"struct", bind_struct},
        {"arrays_zip", bind_arrays_zip},
        {"identifier", bind_identifier},
        {"grouping", bind_grouping},
        {"grouping_id", bind_grouping},
        {"window", bind_time_window},
        {"session_window", bind_time_window},
        {"collate", sol_bind_collate},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(functions); i++)
        if (!strcmp(name, functions[i].name))
            return functions[i].bind;
    return NULL;
}

/* The operators that are kinds of expression, and not functions. */
static const SolExpr *bind_operator(SolContext *context, const SolSyntax *call, SolExprList args) {
    static const char *const comparisons[] = {"=", "!=", "<", "<=", ">", ">=", "<=>"};
    for (size_t i = 0; i < SOL_COUNT_OF(comparisons); i++)
        if (!strcmp(call->name, comparisons[i])) {
            sol_check_arg_count(call, args.count, 2, 2);
            return sol_expr_compare(context, (SolComparison)i, args.items[0], args.items[1]);
        }
    if (sol_syntax_is_call(call, "and"))
        return sol_expr_and(context, args);
    if (sol_syntax_is_call(call, "or"))
        return sol_expr_or(context, args);
    if (sol_syntax_is_call(call, "in") && args.count > 1)
        return sol_expr_in(context, args);
    if (args.count != 1)
        return NULL;
    if (sol_syntax_is_call(call, "not"))
        return sol_expr_not(context, args.items[0]);
    if (sol_syntax_is_call(call, "isnotnull"))
        return sol_expr_not(context, sol_expr_is_null(context, args.items[0]));
    return sol_syntax_is_call(call, "isnull") ? sol_expr_is_null(context, args.items[0]) : NULL;
}

static _Noreturn void raise_unknown_function(SolBinder *binder, const SolSyntax *call) {
    SolNameList functions = sol_function_names(binder->arena);
    SolNameList names = {0};
    SOL_EACH (name, functions)
        if (sol_is_letter(**name))
            SOL_PUSH(binder->arena, &names, *name);
    for (size_t i = 0; sol_aggregate_name_at(i); i++)
        SOL_PUSH(binder->arena, &names, sol_aggregate_name_at(i));
    SOL_FAIL(call, "UNRESOLVED_ROUTINE", "The function `%.200s` is not known.%s", call->name,
             sol_suggest(binder->arena, call->name, names));
}

/* The functions that one of the host's may hide. */
static const SolExpr *bind_built_in(SolBinder *binder, const SolSyntax *call, SolExprList args) {
    if (sol_syntax_is_call(call, "from_json") || sol_syntax_is_call(call, "from_csv"))
        return bind_record_reader(binder, call, args);
    if (sol_syntax_is_call(call, "variant_get") || sol_syntax_is_call(call, "try_variant_get"))
        return bind_variant_get(binder, call, args);
    if (sol_syntax_is_call(call, "input_file_name"))
        return sol_bind_input_file_name(binder, call);
    if (!sol_function_exists(call->name))
        raise_unknown_function(binder, call);
    return sol_expr_call(binder->context, call->name, args);
}

static const SolExpr *bind_scalar(SolBinder *binder, const SolSyntax *call) {
    const SolNamespace *names = binder->names;
    SyntacticRule *rule = find_syntactic(call->name);
    if (rule)
        return rule(binder, call);
    const SolSyntax *definition = sol_find_sql_function(binder, call->name);
    if (definition)
        return sol_bind_sql_function(binder, call, definition);
    SolExprList args = bind_args(binder, call);
    sol_note_operands(binder, call, args);
    const SolExpr *result = bind_operator(binder->context, call, args);
    if (!result && names->call_host)
        result = names->call_host(names->state, binder->context, call->name, args);
    return result ? result : bind_built_in(binder, call, args);
}

bool sol_is_built_in(const char *function) {
    return sol_function_exists(function) || sol_aggregate_exists(function) || sol_is_window_function(function) ||
           sol_is_generator(function) || find_syntactic(function) || !strcmp(function, "input_file_name");
}

/* The function of that name takes all the group's values. */
static const SolExpr *bind_over_group(SolBinder *binder, const SolSyntax *call) {
    SolSyntax *collect = sol_arena_copy(binder->arena, call, sizeof *call);
    collect->name = "collect_list";
    return sol_expr_call(binder->context, call->name, SOL_EXPRS(binder->context, sol_bind_call(binder, collect)));
}

const SolExpr *sol_bind_call(SolBinder *binder, const SolSyntax *call) {
    call = sol_apply_collation(binder, sol_plain_call(binder, call));
    if (sol_syntax_is_call(call, "schema_of_variant_agg"))
        return bind_over_group(binder, call);
    if (sol_syntax_clause(call, SOL_SYNTAX_WINDOW))
        return sol_bind_window(binder, call);
    if (sol_aggregate_exists(call->name))
        return sol_bind_aggregate(binder, call);
    if (sol_is_window_function(call->name))
        SOL_FAIL(call, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "The window function `%s` needs OVER.", call->name);
    if (sol_is_generator(call->name))
        SOL_FAIL(call,
                 binder->block->clause == SOL_IN_SELECT ? "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS"
                                                        : "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
                 "The generator `%s` must be a whole select item, or stand in FROM.", call->name);
    const SolExpr *result = bind_scalar(binder, call);
    if (call->clauses.count || call->flags & (SOL_FLAG_DISTINCT | SOL_FLAG_IGNORE_NULLS))
        SOL_FAIL(call, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                 "`%s` is not an aggregate, so it takes no DISTINCT, FILTER, WITHIN GROUP or IGNORE NULLS.",
                 call->name);
    return result;
}
