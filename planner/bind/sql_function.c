/* Functions made by CREATE FUNCTION. A call is replaced by the body, in which the parameters stand for the arguments.
 */
#include "kernels/expr/build.h"
#include "planner/bind/binder.h"
#include "planner/sql/parser.h"

/* One use of a function. */
typedef struct Use {
    SolBinder *binder;
    const SolSyntax *definition;
    SolExprList args; /* the defaults are still to come */
    const SolExpr *value;
    SolPlan *plan;
} Use;

const SolSyntax *sol_find_sql_function(SolBinder *binder, const char *name) {
    const SolNamespace *names = binder->names;
    const char *text = names->find_function_sql ? names->find_function_sql(names->state, binder->context, name) : NULL;
    return text ? sol_parse_lone_statement(binder->arena, text) : NULL;
}

static SolNamedList bind_parameters(const Use *use) {
    SolBinder *binder = use->binder;
    SolNamedList parameters = {0};
    SolNameList qualifier = {0};
    SOL_PUSH(binder->arena, &qualifier, use->definition->name);
    for (size_t i = 0; i < use->definition->clauses.count; i++) {
        const SolSyntax *declaration = use->definition->clauses.items[i];
        const SolExpr *value =
            i < use->args.count ? use->args.items[i] : sol_bind_expression(binder, declaration->args.items[0]);
        value = sol_expr_cast(binder->context, value, declaration->type);
        SOL_PUSH(binder->arena, &parameters, (SolNamed){declaration->name, qualifier, value, false});
    }
    return parameters;
}

static void bind_scalar_body(void *state) {
    Use *use = state;
    SolBinder *binder = use->binder;
    binder->block->columns = bind_parameters(use);
    use->value = sol_bind_expression(binder, use->definition->args.items[0]);
    if (use->definition->type)
        use->value = sol_expr_cast(binder->context, use->value, use->definition->type);
}

static void bind_table_body(void *state) {
    Use *use = state;
    SolBinder *binder = use->binder;
    const SolSyntax *body = use->definition->args.items[0];
    const SolType *row = use->definition->type;
    if (body->kind != SOL_SYNTAX_SUBQUERY)
        SOL_FAIL(body, "USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "The body must be a query.");
    binder->block->columns = bind_parameters(use);
    SolSource source = sol_source_of(binder, sol_bind_query(binder, body->args.items[0]));
    if (row && row->field_count != source.columns.count)
        SOL_FAIL(body, "USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH",
                 "The function declares %zu columns, but its query gives %zu.", row->field_count, source.columns.count);
    for (size_t i = 0; row && i < row->field_count; i++) {
        SolNamed *column = &source.columns.items[i];
        column->name = row->fields[i].name;
        column->value = sol_expr_cast(binder->context, column->value, row->fields[i].type);
    }
    use->plan = sol_source_plan(binder, source);
}

/* The body's subqueries join the caller's block, but it sees none of the names there. */
static void bind_body(Use *use, const SolSyntax *call) {
    SolBinder *binder = use->binder;
    const char *name = use->definition->name;
    for (const SolActiveFunction *outer = binder->function; outer; outer = outer->caller)
        if (!strcmp(outer->name, name))
            SOL_FAIL(call, "CYCLIC_FUNCTION_REFERENCE", "The function `%s` would call itself.", name);
    sol_check_interrupt(binder->context);
    SolBlock *block = binder->block;
    SolBlock caller = *block;
    SolDefinition *ctes = binder->ctes;
    SolActiveFunction *active = SOL_NEW(binder->arena, SolActiveFunction);
    *active = (SolActiveFunction){binder->function, name, use->args};
    block->outer = NULL;
    block->columns = block->items = block->lambda_parameters = (SolNamedList){0};
    SOL_EACH (parameter, caller.lambda_parameters)
        SOL_PUSH(binder->arena, &block->lambda_parameters, (SolNamed){.name = "", .value = parameter->value});
    binder->ctes = NULL;
    binder->function = active;
    sol_bind_kept(call, "function", name,
                  use->definition->flags & SOL_FLAG_TABLE_VALUED ? bind_table_body : bind_scalar_body, use);
    binder->function = active->caller;
    binder->ctes = ctes;
    block->outer = caller.outer;
    block->columns = caller.columns;
    block->items = caller.items;
    block->lambda_parameters = caller.lambda_parameters;
}

static Use bind_use(SolBinder *binder, const SolSyntax *call, const SolSyntax *definition) {
    Use use = {binder, definition, .args = sol_bind_expressions(binder, call->args)};
    size_t required = 0;
    SOL_EACH (declaration, definition->clauses)
        required += !(*declaration)->args.count;
    sol_check_arg_count(call, use.args.count, required, definition->clauses.count);
    SOL_EACH (arg, use.args) {
        if (!(*arg)->is_volatile)
            continue;
        if (!binder->block->plan || binder->block->lambda_parameters.count)
            SOL_FAIL(call, SOL_UNSUPPORTED, "A random argument of a SQL function is not supported here.");
        *arg = sol_defer_alias(binder, *arg);
    }
    return use;
}

const SolExpr *sol_bind_sql_function(SolBinder *binder, const SolSyntax *call, const SolSyntax *definition) {
    if (definition->flags & SOL_FLAG_TABLE_VALUED)
        SOL_FAIL(call, "UNRESOLVED_ROUTINE", "`%s` gives a table, so it can stand only in FROM.", call->name);
    Use use = bind_use(binder, call, definition);
    bind_body(&use, call);
    return use.value->is_literal ? sol_expr_computed(binder->context, use.value->type, use.value->constant) : use.value;
}

SolSource sol_bind_sql_table_function(SolBinder *binder, const SolSyntax *call, const SolSyntax *definition) {
    SolBlock block;
    sol_enter_block(binder, &block, (SolSource){0}, SOL_IN_FROM);
    Use use = bind_use(binder, call, definition);
    if (block.deferred.count)
        SOL_FAIL(call, SOL_UNSUPPORTED, "A subquery as the argument of a table function is not supported.");
    bind_body(&use, call);
    sol_leave_block(binder);
    return sol_rename(binder, sol_source_of(binder, use.plan), &(SolSyntax){.name = call->name});
}

static void check_parameters(SolBinder *binder, const SolSyntax *definition) {
    SolNameList names = {0};
    bool has_defaults = false;
    SOL_EACH (clause, definition->clauses) {
        const SolSyntax *declaration = *clause;
        if (sol_names_find(names, declaration->name) >= 0)
            SOL_FAIL(declaration, "DUPLICATE_ROUTINE_PARAMETER_NAMES", "Two parameters are named `%s`.",
                     declaration->name);
        SOL_PUSH(binder->arena, &names, declaration->name);
        if (has_defaults && !declaration->args.count)
            SOL_FAIL(declaration, "USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION",
                     "A parameter after one with a default needs a default too.");
        has_defaults |= declaration->args.count;
        if (has_defaults && !sol_bind_foldable(binder, declaration->args.items[0]))
            SOL_FAIL(declaration, "USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_EXPRESSION",
                     "A default must be a constant.");
    }
}

void sol_check_sql_function(SolBinder *binder, const SolSyntax *definition) {
    if (sol_is_built_in(definition->name))
        SOL_FAIL(definition, "ROUTINE_ALREADY_EXISTS", "`%s` is a built-in function.", definition->name);
    check_parameters(binder, definition);
    Use use = {binder, .definition = definition};
    SOL_EACH (declaration, definition->clauses) {
        SolColumn parameter = sol_column_new(binder->context, (*declaration)->name, (*declaration)->type);
        SOL_PUSH(binder->arena, &use.args, sol_expr_column(binder->context, parameter));
    }
    SolBlock block;
    sol_enter_block(binder, &block, sol_source_of_nothing(binder), SOL_IN_SELECT);
    bind_body(&use, definition);
    bool is_complex = use.value && (sol_reads_aggregate(binder, use.value) || sol_reads_window(binder, use.value));
    sol_leave_block(binder);
    if (is_complex)
        SOL_FAIL(definition, "USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS",
                 "A function can hold an aggregate or a window only inside a query.");
}
