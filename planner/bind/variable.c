/* Session variables, EXECUTE IMMEDIATE and ${name}. To a statement, a variable is a constant. */
#include "kernels/expr/build.h"
#include "planner/bind/binder.h"
#include "planner/sql/parser.h"

static const SolVariable *find(SolBinder *binder, const char *name) {
    const SolNamespace *names = binder->names;
    return names->find_variable ? names->find_variable(names->state, binder->context, name) : NULL;
}

const SolExpr *sol_find_variable(SolBinder *binder, const SolSyntax *name, size_t *used) {
    SolNameList parts = name->names;
    size_t first = parts.count > 2 && sol_name_equal(parts.items[0], "system");
    first = parts.count > first + 1 && sol_name_equal(parts.items[first], "session") ? first + 1 : 0;
    const SolVariable *variable = find(binder, parts.items[first]);
    if (!variable || sol_is_user_setting(parts.items[first]))
        return NULL;
    *used = first + 1;
    return sol_expr_computed(binder->context, variable->type, variable->value);
}

const char *sol_variable_name(const SolSyntax *statement, const char *name) {
    SolScanner scanner = sol_scanner(name, strlen(name));
    if (!sol_scan_word(&scanner, "system.session."))
        sol_scan_word(&scanner, "session.");
    if (strchr(scanner.at, '.'))
        SOL_FAIL(statement, "UNRESOLVED_VARIABLE", "`%.200s` cannot be a variable: those are in system.session.", name);
    return scanner.at;
}

static bool holds_query(const SolSyntax *syntax) {
    bool holds = syntax->kind >= SOL_SYNTAX_TABLE;
    SOL_EACH (arg, syntax->args)
        holds = holds || holds_query(*arg);
    return holds;
}

static SolPlan *select_values(SolBinder *binder, const SolSyntax *statement, SolSyntaxList values) {
    return sol_bind_query(binder,
                          &(SolSyntax){.kind = SOL_SYNTAX_SELECT, .position = statement->position, .args = values});
}

void sol_bind_declare(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement) {
    SOL_EACH (name, syntax->names)
        SOL_PUSH(binder->arena, &statement->variables, sol_variable_name(syntax, *name));
    const SolSyntax *first = syntax->args.count
                                 ? syntax->args.items[0]
                                 : sol_syntax_literal(binder->arena, syntax->position, syntax->type, SOL_NULL_VALUE);
    if (holds_query(first))
        SOL_FAIL(first, "INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "A default cannot hold a subquery. Use SET VAR.");
    statement->value = syntax->args.count ? first->text : "NULL";
    statement->query = select_values(binder, syntax, (SolSyntaxList){&first, 1, 1});
    if (syntax->type)
        statement->query =
            sol_cast_columns(binder, statement->query, (SolColumnList){&(SolColumn){.type = syntax->type}, 1, 1});
}

static const SolVariable *require(SolBinder *binder, const SolSyntax *syntax, const char *name) {
    const SolVariable *variable = find(binder, sol_variable_name(syntax, name));
    if (!variable)
        SOL_FAIL(syntax, "UNRESOLVED_VARIABLE", "The variable `%.200s` is not declared.", name);
    return variable;
}

/* Two rows are enough to show that there are too many. */
static void assign(SolBinder *binder, const SolSyntax *syntax, SolNameList names, SolStatement *statement) {
    SolColumnList wanted = {0};
    SOL_EACH (written, names) {
        const char *name = sol_variable_name(syntax, *written);
        if (sol_names_find(statement->variables, name) >= 0)
            SOL_FAIL(syntax, "DUPLICATE_ASSIGNMENTS", "The variable `%s` is set twice.", name);
        SOL_PUSH(binder->arena, &statement->variables, name);
        SOL_PUSH(binder->arena, &wanted, (SolColumn){.type = require(binder, syntax, name)->type});
    }
    if (wanted.count != statement->query->output.count)
        SOL_FAIL(syntax, "ASSIGNMENT_ARITY_MISMATCH", "%zu variables cannot be set to %zu values.", wanted.count,
                 statement->query->output.count);
    statement->kind = SOL_STATEMENT_SET_VARIABLES;
    statement->query =
        sol_limit(binder->context, sol_cast_columns(binder, statement->query, wanted), (SolLimit){.count = 2});
}

/* A select item under the variable's name, so that later assignments see the new value. */
static const SolSyntax *assigned_value(SolBinder *binder, const SolSyntax *assignment) {
    const SolSyntax *value = assignment->args.items[0];
    const SolVariable *variable = require(binder, assignment, assignment->names.items[0]);
    if (value->kind == SOL_SYNTAX_NAME && !(value->flags & SOL_FLAG_QUOTED) &&
        sol_name_equal(sol_names_join(binder->arena, value->names), "default")) {
        const char *text = sol_sprintf(binder->arena, "SELECT %s", variable->default_sql);
        value = sol_parse_lone_statement(binder->arena, text)->args.items[0];
    }
    return sol_syntax_alias(binder->arena, value, sol_variable_name(assignment, assignment->names.items[0]));
}

void sol_bind_set_variables(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement) {
    SolNameList names = syntax->names;
    SolSyntaxList values = {0};
    for (size_t i = 0; !syntax->names.count && i < syntax->args.count; i++) {
        SOL_PUSH(binder->arena, &names, syntax->args.items[i]->names.items[0]);
        SOL_PUSH(binder->arena, &values, assigned_value(binder, syntax->args.items[i]));
    }
    statement->query =
        values.count ? select_values(binder, syntax, values) : sol_bind_query(binder, syntax->args.items[0]);
    assign(binder, syntax, names, statement);
}

typedef struct Execution {
    SolBinder binder;
    const char *text;
    SolStatement statement;
} Execution;

static void bind_executed_text(void *state) {
    Execution *execution = state;
    const SolSyntax *syntax = sol_parse_lone_statement(execution->binder.arena, execution->text);
    execution->statement = sol_bind_any(&execution->binder, syntax);
}

/* A value serves the `?` of its position, and also the marker of its name if it has one. */
static SolNamespace with_parameters(SolBinder *binder, SolSyntaxList values) {
    SOL_LIST(SolParameter) parameters = {0};
    SOL_EACH (syntax, values) {
        const SolExpr *value = sol_bind_foldable(binder, *syntax);
        if (!value)
            SOL_FAIL(*syntax, "UNSUPPORTED_EXPR_FOR_PARAMETER", "A parameter's value must be a constant.");
        SOL_PUSH(binder->arena, &parameters, (SolParameter){NULL, value->type, value->constant});
        if (sol_field_name(*syntax))
            SOL_PUSH(binder->arena, &parameters, (SolParameter){sol_field_name(*syntax), value->type, value->constant});
    }
    SolNamespace names = *binder->names;
    names.parameters = parameters.items;
    names.parameter_count = parameters.count;
    return names;
}

SolStatement sol_bind_execute(SolBinder *binder, const SolSyntax *execute) {
    sol_check_stack();
    const char *text = sol_constant_text(binder, sol_bind_foldable(binder, execute->args.items[0]));
    if (!text)
        SOL_FAIL(execute, "INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "The statement must be a constant string.");
    SolNamespace names = with_parameters(binder, sol_syntax_clause(execute, SOL_SYNTAX_USING)->args);
    Execution execution = {{binder->context, binder->arena, .names = &names}, .text = text};
    sol_bind_kept(execute, "text of", "EXECUTE IMMEDIATE", bind_executed_text, &execution);
    if (execute->names.count && execution.statement.kind != SOL_STATEMENT_QUERY)
        SOL_FAIL(execute, "INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query.");
    if (execute->names.count)
        assign(binder, execute, execute->names, &execution.statement);
    return execution.statement;
}

bool sol_is_user_setting(const char *name) {
    SolScanner scanner = sol_scanner(name, strlen(name));
    return strchr(name, '.') && !sol_scan_word(&scanner, "spark.");
}

/* It is kept as a STRING variable under its whole name, which no DECLARE can take. */
SolStatement sol_bind_user_setting(SolBinder *binder, const SolSyntax *syntax) {
    SolArena *arena = binder->arena;
    if (syntax->variant == SOL_STATEMENT_RESET)
        return (SolStatement){SOL_STATEMENT_DROP_VARIABLE, .name = syntax->name, .if_exists = true};
    if (syntax->args.count) {
        const SolSyntax *text = sol_syntax_string(arena, syntax->position, syntax->args.items[0]->text);
        SolStatement declare = {SOL_STATEMENT_DECLARE, select_values(binder, syntax, (SolSyntaxList){&text, 1, 1}),
                                .value = "NULL", .or_replace = true};
        SOL_PUSH(arena, &declare.variables, syntax->name);
        return declare;
    }
    const SolVariable *variable = find(binder, syntax->name);
    SolNamed pair[] = {{"key", .value = sol_expr_string(binder->context, syntax->name)},
                       {"value", .value = variable ? sol_expr_constant(binder->context, variable->type, variable->value)
                                                   : sol_expr_string(binder->context, "<undefined>")}};
    return (SolStatement){.query = sol_project_named(binder, sol_source_of_nothing(binder).plan,
                                                     (SolNamedList){pair, SOL_COUNT_OF(pair), 0})};
}

SolStatement sol_bind_template(SolBinder *binder, const SolSyntax *syntax) {
    SolText text = {.arena = binder->arena};
    for (SolSpan rest = sol_span_of(syntax->text); rest.length;) {
        SolSpan name;
        SolSpan reference = sol_find_reference(rest, &name);
        const SolVariable *variable =
            reference.length ? find(binder, sol_strndup(binder->arena, name.data, name.length)) : NULL;
        size_t before = (size_t)(reference.data - rest.data);
        sol_text_append(&text, rest.data, before);
        sol_text_add(&text, variable ? sol_span(&variable->value) : reference);
        rest = sol_span_from(rest, before + reference.length);
    }
    Execution execution = {*binder, .text = sol_text_string(&text)};
    sol_bind_kept(syntax, "text", execution.text, bind_executed_text, &execution);
    return execution.statement;
}
