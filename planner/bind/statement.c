/* Binds statements. Running them is the connection's work. */
#include "planner/bind/binder.h"

static void check_distinct_names(const SolSyntax *syntax, SolColumnList columns) {
    for (size_t i = 0; i < columns.count; i++)
        for (size_t j = 0; j < i; j++)
            if (sol_name_equal(columns.items[i].name, columns.items[j].name))
                SOL_FAIL(syntax, "COLUMN_ALREADY_EXISTS", "Two columns are named `%s`.", columns.items[i].name);
}

static void bind_create_view(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement) {
    SolSource source = sol_bind_relation(binder, syntax->args.items[0]);
    statement->query = sol_source_plan(binder, source);
    for (const SolDefinition *view = binder->views; view; view = view->previous)
        if (sol_name_equal(view->name, statement->name))
            SOL_FAIL(syntax, "RECURSIVE_VIEW", "The view `%s` would read itself.", statement->name);
    size_t width = statement->query->output.count;
    if (syntax->names.count && syntax->names.count != width)
        SOL_FAIL(syntax,
                 syntax->names.count < width ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
                                             : "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
                 "The view names %zu columns, but its query gives %zu.", syntax->names.count, width);
    statement->query = sol_source_plan(binder, sol_rename(binder, source, syntax));
    check_distinct_names(syntax, statement->query->output);
    statement->value = syntax->args.items[0]->text;
    statement->view_columns = syntax->names;
}

/* Spark's ANSI rule for storing a value in a column. */
static bool can_store(const SolType *from, const SolType *to) {
    if (from->is_variant || to->is_variant)
        return from->id == SOL_VOID || from->is_variant == to->is_variant || to->id == SOL_STRING;
    if (from->id == SOL_VOID || (sol_type_is_numeric(from) && sol_type_is_numeric(to)))
        return true;
    if (!sol_type_is_nested(from)) {
        bool are_datetimes = SOL_MIN(from->id, to->id) >= SOL_DATE && SOL_MAX(from->id, to->id) < SOL_TIME;
        return from->id == to->id || to->id == SOL_STRING || are_datetimes;
    }
    bool can = from->id == to->id && from->field_count == to->field_count;
    for (size_t i = 0; can && i < from->field_count; i++)
        can = can_store(from->fields[i].type, to->fields[i].type);
    return can;
}

static const SolExpr *store_as(SolBinder *binder, const SolExpr *value, const SolField *field) {
    if (!can_store(value->type, field->type))
        sol_raise("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "The column `%s` is %s, and cannot store %s.",
                  field->name, sol_type_name(binder->arena, field->type), sol_type_name(binder->arena, value->type));
    return sol_expr_cast(binder->context, value, field->type);
}

/* The column of the table that `name` stands for, which must not have a value yet. */
static size_t target_column(SolBinder *binder, const SolType *schema, SolNamedList values, const char *name) {
    long index = sol_type_find_field(schema, name);
    if (index < 0) {
        SolNameList names = {0};
        SOL_EACH (value, values)
            SOL_PUSH(binder->arena, &names, value->name);
        sol_raise("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The table has no column `%s`.%s", name,
                  sol_suggest(binder->arena, name, names));
    }
    if (values.items[index].value)
        sol_raise("COLUMN_ALREADY_EXISTS", "The column `%s` is given twice.", name);
    return (size_t)index;
}

/* The names of the columns that the query's own go to, in order. */
static SolNameList filled_columns(SolBinder *binder, const SolSyntax *syntax, const SolPlan *query,
                                  SolNamedList values) {
    SolNameList names = {0};
    if (syntax->names.count)
        return syntax->names;
    if (syntax->flags & SOL_FLAG_BY_NAME)
        SOL_EACH (column, query->output)
            SOL_PUSH(binder->arena, &names, column->name);
    else
        SOL_EACH (value, values)
            if (!value->value)
                SOL_PUSH(binder->arena, &names, value->name);
    return names;
}

/* Makes the query give the table's columns. Those that it leaves out are NULL. */
static SolPlan *fit_to_table(SolBinder *binder, const SolSyntax *syntax, SolPlan *query, const SolType *schema) {
    SolContext *context = binder->context;
    const SolSyntax *partition = sol_syntax_clause(syntax, SOL_SYNTAX_PARTITION);
    SolNamedList values = {0};
    for (size_t i = 0; i < schema->field_count; i++)
        SOL_PUSH(binder->arena, &values, (SolNamed){.name = schema->fields[i].name});
    for (size_t i = 0; partition && i < partition->args.count; i++) {
        const SolSyntax *fixed = partition->args.items[i];
        const SolExpr *value = sol_bind_foldable(binder, fixed);
        if (!value)
            SOL_FAIL(fixed, "PARSE_SYNTAX_ERROR", "A partition's value must be a constant.");
        size_t index = target_column(binder, schema, values, fixed->names.items[0]);
        values.items[index].value = sol_expr_cast(context, value, schema->fields[index].type);
    }
    binder->position = syntax->position;
    SolNameList names = filled_columns(binder, syntax, query, values);
    if (names.count != query->output.count)
        SOL_FAIL(syntax,
                 names.count < query->output.count ? "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
                                                   : "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
                 "The table takes %zu columns, but the query gives %zu.", names.count, query->output.count);
    for (size_t i = 0; i < names.count; i++) {
        size_t index = target_column(binder, schema, values, names.items[i]);
        values.items[index].value =
            store_as(binder, sol_expr_column(context, query->output.items[i]), &schema->fields[index]);
    }
    for (size_t i = 0; i < values.count; i++)
        if (!values.items[i].value)
            values.items[i].value = sol_expr_null(context, schema->fields[i].type);
    return sol_project_named(binder, query, values);
}

static SolPlan *bind_insert(SolBinder *binder, const SolSyntax *syntax, const char *name) {
    const SolSyntax *partition = sol_syntax_clause(syntax, SOL_SYNTAX_PARTITION);
    if (partition && partition->args.count && syntax->flags & SOL_FLAG_OVERWRITE)
        SOL_FAIL(partition, SOL_UNSUPPORTED, "Overwriting only some partitions is not supported.");
    SolRelation target = binder->names->find(binder->names->state, binder->context, name, (SolAsOf){0});
    if (target.view_sql)
        SOL_FAIL(syntax, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "`%s` is a view, so it cannot be written.", name);
    if (!target.table)
        sol_raise_no_table(binder, syntax->position, name);
    binder->is_inserting = true;
    return fit_to_table(binder, syntax, sol_bind_query(binder, syntax->args.items[0]), target.table->schema);
}

/* The columns that CREATE TABLE declares, with no rows. */
static SolPlan *bind_declared_columns(SolBinder *binder, const SolSyntax *syntax) {
    SolPlan *plan = sol_plan_new(binder->context, SOL_PLAN_VALUES, NULL, NULL);
    SOL_EACH (clause, syntax->clauses)
        for (size_t i = 0; (*clause)->kind == SOL_SYNTAX_COLUMNS && i < (*clause)->type->field_count; i++) {
            const SolField *field = &(*clause)->type->fields[i];
            SOL_PUSH(binder->arena, &plan->output, sol_column_new(binder->context, field->name, field->type));
        }
    return plan;
}

static void bind_create_table(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement) {
    const SolSyntax *partition = sol_syntax_clause(syntax, SOL_SYNTAX_PARTITION);
    const SolSyntax *columns = sol_syntax_clause(syntax, SOL_SYNTAX_COLUMNS);
    if (columns && syntax->args.count)
        SOL_FAIL(columns, "PARSE_SYNTAX_ERROR", "CREATE TABLE ... AS takes its columns from the query.");
    statement->query = columns ? bind_declared_columns(binder, syntax) : sol_bind_query(binder, syntax->args.items[0]);
    check_distinct_names(syntax, statement->query->output);
    if (partition)
        statement->partition_by = partition->names;
}

static void bind_create_function(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement) {
    sol_check_sql_function(binder, syntax);
    statement->value = syntax->text;
}

static SolStatement bind_command(SolBinder *binder, const SolSyntax *syntax) {
    const SolSyntax *arg = syntax->args.count ? syntax->args.items[0] : NULL;
    SolStatement statement = {
        .kind = (SolStatementKind)syntax->variant,
        .name = syntax->name,
        .explain_mode = syntax->flags & SOL_FLAG_ANALYZE    ? SOL_EXPLAIN_ANALYZE
                        : syntax->flags & SOL_FLAG_EXTENDED ? SOL_EXPLAIN_EXTENDED
                                                            : SOL_EXPLAIN_PHYSICAL,
        .temporary = syntax->flags & SOL_FLAG_TEMPORARY,
        .or_replace = syntax->flags & SOL_FLAG_OR_REPLACE,
        .if_exists = syntax->flags & SOL_FLAG_IF_EXISTS,
        .if_not_exists = syntax->flags & SOL_FLAG_IF_NOT_EXISTS,
        .overwrite = syntax->flags & SOL_FLAG_OVERWRITE,
    };
    const SolSyntax *identifier = sol_syntax_clause_arg(syntax, SOL_SYNTAX_TABLE);
    if (identifier)
        statement.name = sol_names_join(binder->arena, sol_bind_identifier(binder, identifier)->names);
    if (statement.kind >= SOL_STATEMENT_CREATE_VIEW && statement.kind != SOL_STATEMENT_INSERT_DIRECTORY)
        statement.name = sol_local_name(statement.name);
    if (syntax->flags & SOL_FLAG_GLOBAL)
        statement.name = sol_sprintf(binder->arena, "global_temp.%s", statement.name);
    if (statement.kind == SOL_STATEMENT_CREATE_VIEW)
        bind_create_view(binder, syntax, &statement);
    else if (statement.kind == SOL_STATEMENT_CREATE_TABLE)
        bind_create_table(binder, syntax, &statement);
    else if (statement.kind == SOL_STATEMENT_INSERT)
        statement.query = bind_insert(binder, syntax, statement.name);
    else if (statement.kind == SOL_STATEMENT_DECLARE)
        sol_bind_declare(binder, syntax, &statement);
    else if (statement.kind == SOL_STATEMENT_SET_VARIABLES)
        sol_bind_set_variables(binder, syntax, &statement);
    else if (statement.kind == SOL_STATEMENT_DROP_VARIABLE)
        statement.name = sol_variable_name(syntax, statement.name);
    else if (statement.kind == SOL_STATEMENT_CREATE_FUNCTION)
        bind_create_function(binder, syntax, &statement);
    else if (arg && arg->kind == SOL_SYNTAX_LITERAL)
        statement.value = sol_strndup(binder->arena, sol_string_data(&arg->value.string), arg->value.string.length);
    else if (arg)
        statement.query = sol_bind_query(binder, arg);
    if (statement.kind == SOL_STATEMENT_INSERT_DIRECTORY && statement.query)
        check_distinct_names(syntax, statement.query->output);
    return statement;
}

SolStatement sol_bind_any(SolBinder *binder, const SolSyntax *syntax) {
    if (sol_syntax_is_query(syntax))
        return (SolStatement){.query = sol_bind_query(binder, syntax)};
    if (syntax->kind != SOL_SYNTAX_STATEMENT)
        return (syntax->kind == SOL_SYNTAX_EXECUTE ? sol_bind_execute : sol_bind_template)(binder, syntax);
    bool is_setting = syntax->variant == SOL_STATEMENT_SET || syntax->variant == SOL_STATEMENT_RESET;
    if (is_setting && syntax->name && sol_is_user_setting(syntax->name))
        return sol_bind_user_setting(binder, syntax);
    return bind_command(binder, syntax);
}

typedef struct Job {
    SolBinder binder;
    const SolSyntax *syntax;
    SolStatement statement;
} Job;

static void bind_any(void *state) {
    Job *job = state;
    job->statement = sol_bind_any(&job->binder, job->syntax);
}

SolStatement sol_bind_statement(SolContext *context, const SolNamespace *names, const SolSyntax *syntax) {
    Job job = {.binder = {context, context->arena, names, .position = syntax->position}, .syntax = syntax};
    SolError error;
    if (sol_try(bind_any, &job, &error))
        return job.statement;
    if (error.position == SOL_NO_POSITION && !sol_error_is_fatal(&error))
        error.position = job.binder.position;
    sol_rethrow(&error);
}
