/* Puts named arguments in their places. */
#include "planner/bind/binder.h"
#include "planner/sql/lexer.h"

static bool is_named(const SolSyntax *argument) {
    return argument->kind == SOL_SYNTAX_ALIAS && argument->flags & SOL_FLAG_BY_NAME;
}

static void add_parameter(SolArena *arena, SolSyntaxList *parameters, const char *name, const SolSyntax *preset) {
    SolSyntax *declaration = sol_syntax_new(arena, SOL_SYNTAX_DECLARATION, SOL_NO_POSITION, preset, NULL);
    declaration->name = name;
    SOL_PUSH(arena, parameters, declaration);
}

/* The DECLARATIONs of a built-in function whose parameters have names. */
static SolSyntaxList built_in_parameters(SolArena *arena, const SolSyntax *call) {
    static const char *const masks[][2] = {{"upperChar", "X"}, {"lowerChar", "x"}, {"digitChar", "n"}};
    SolSyntaxList parameters = {0};
    if (!strcmp(call->name, "mask")) {
        add_parameter(arena, &parameters, "str", NULL);
        for (size_t i = 0; i < SOL_COUNT_OF(masks); i++)
            add_parameter(arena, &parameters, masks[i][0], sol_syntax_string(arena, call->position, masks[i][1]));
        add_parameter(arena, &parameters, "otherChar",
                      sol_syntax_literal(arena, call->position, sol_type(SOL_VOID), SOL_NULL_VALUE));
    } else if (sol_is_generator(call->name) && (strstr(call->name, "inline") || strstr(call->name, "variant"))) {
        add_parameter(arena, &parameters, "input", NULL);
    } else if (sol_is_generator(call->name) && strstr(call->name, "explode")) {
        add_parameter(arena, &parameters, "collection", NULL);
    } else if (sol_is_built_in(call->name)) {
        SOL_FAIL(call, "NAMED_PARAMETERS_NOT_SUPPORTED", "The parameters of `%s` have no names.", call->name);
    } else {
        SOL_FAIL(call, "UNRESOLVED_ROUTINE", "No function `%.200s` with named parameters is known.", call->name);
    }
    return parameters;
}

static size_t place_of(SolBinder *binder, const SolSyntax *argument, SolSyntaxList parameters) {
    SolNameList names = {0};
    SOL_EACH (parameter, parameters)
        SOL_PUSH(binder->arena, &names, (*parameter)->name);
    long place = sol_names_find(names, argument->names.items[0]);
    if (place < 0)
        SOL_FAIL(argument, "UNRECOGNIZED_PARAMETER_NAME", "The function has no parameter `%s`.%s",
                 argument->names.items[0], sol_suggest(binder->arena, argument->names.items[0], names));
    return (size_t)place;
}

static SolSyntaxList arranged(SolBinder *binder, const SolSyntax *call, SolSyntaxList parameters) {
    SolSyntaxList arguments = {SOL_NEW_ARRAY(binder->arena, const SolSyntax *, parameters.count), parameters.count,
                               parameters.count};
    size_t positional = 0;
    for (size_t i = 0; i < call->args.count; i++) {
        const SolSyntax *argument = call->args.items[i];
        if (!is_named(argument) && positional++ != i)
            SOL_FAIL(argument, "UNEXPECTED_POSITIONAL_ARGUMENT", "An argument after a named one needs a name too.");
        sol_check_arg_count(call, positional, 0, parameters.count);
        size_t place = is_named(argument) ? place_of(binder, argument, parameters) : i;
        if (arguments.items[place])
            SOL_FAIL(argument,
                     place < positional ? "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED"
                                        : "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
                     "The parameter `%s` is given twice.", parameters.items[place]->name);
        arguments.items[place] = is_named(argument) ? argument->args.items[0] : argument;
    }
    for (size_t i = 0; i < parameters.count; i++) {
        const SolSyntax *parameter = parameters.items[i];
        if (!arguments.items[i] && !parameter->args.count)
            SOL_FAIL(call, "REQUIRED_PARAMETER_NOT_FOUND", "The parameter `%s` needs a value.", parameter->name);
        arguments.items[i] = arguments.items[i] ? arguments.items[i] : parameter->args.items[0];
    }
    return arguments;
}

static const SolSyntax *with_spelled_name(SolBinder *binder, const SolSyntax *call, const SolSyntax *identifier) {
    SolSyntax *named = sol_arena_copy(binder->arena, call, sizeof *call);
    named->name =
        sol_lower_name(binder->arena, sol_names_join(binder->arena, sol_bind_identifier(binder, identifier)->names));
    named->clauses.items++;
    named->clauses.count--;
    return named;
}

const SolSyntax *sol_plain_call(SolBinder *binder, const SolSyntax *call) {
    const SolSyntax *identifier = sol_syntax_clause_arg(call, SOL_SYNTAX_TABLE);
    call = identifier ? with_spelled_name(binder, call, identifier) : call;
    bool has_names = false;
    SOL_EACH (argument, call->args)
        has_names |= is_named(*argument);
    if (!has_names)
        return call;
    const SolSyntax *definition = sol_find_sql_function(binder, call->name);
    SolSyntax *plain = sol_arena_copy(binder->arena, call, sizeof *call);
    plain->args = arranged(binder, call, definition ? definition->clauses : built_in_parameters(binder->arena, call));
    return plain;
}
