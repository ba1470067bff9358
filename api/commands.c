/* The statements that only report, and the choice among all. */
#include "api/commands.h"

#include "api/names.h"
#include "api/units.h"
#include "planner/explain.h"

#include <inttypes.h>
#include <stdlib.h>

typedef SOL_LIST(SolValue) ValueList;

static SolValue text_value(const char *text) { return (SolValue){.string = sol_string(text, strlen(text))}; }

static SolResult *pairs_result(SolRun *run, const char *first, const char *second, ValueList values) {
    SolField fields[] = {{first, sol_type(SOL_STRING)}, {second, sol_type(SOL_STRING)}};
    return sol_result_of_values(run, fields, SOL_COUNT_OF(fields), values.items, values.count);
}

static SolResult *describe(SolRun *run, const SolPlan *query) {
    SolArena *arena = run->context->arena;
    ValueList values = {0};
    SOL_EACH (column, query->output) {
        SOL_PUSH(arena, &values, text_value(column->name));
        SOL_PUSH(arena, &values, text_value(sol_type_name(arena, column->type)));
    }
    return pairs_result(run, "col_name", "data_type", values);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static SolResult *show_columns(SolRun *run, const SolPlan *query) {
    ValueList values = {0};
    SOL_EACH (column, query->output)
        SOL_PUSH(run->context->arena, &values, text_value(column->name));
    return sol_result_of_values(run, &(SolField){"col_name", sol_type(SOL_STRING)}, 1, values.items, values.count);
}

/* As Spark reads the pattern of SHOW: a regular expression that ignores case, in which `*` stands for any text. */
static bool is_listed(SolContext *context, const char *name, const char *pattern) {
    if (!pattern)
        return true;
    SolText regex = {.arena = context->arena};
    sol_text_puts(&regex, "(?i)^(");
    for (; *pattern; pattern++)
        sol_text_printf(&regex, "%s%c", *pattern == '*' ? "." : "", *pattern);
    sol_text_puts(&regex, ")$");
    SolExprList args =
        SOL_EXPRS(context, sol_expr_string(context, name), sol_expr_string(context, sol_text_string(&regex)));
    return sol_expr_value(context, sol_expr_call(context, "rlike", args)).boolean;
}

static void list_tables(SolRun *run, const SolStatement *statement, ValueList *values, bool temporary) {
    SolArena *arena = run->context->arena;
    const SolObjects *objects = &run->connection->objects;
    SolNameList names = temporary ? sol_objects_names(objects, arena) : sol_warehouse_list(run->context);
    if (names.count)
        qsort(names.items, names.count, sizeof names.items[0], compare_names);
    SOL_EACH (name, names) {
        bool is_view = temporary && sol_objects_find(objects, *name)->kind != SOL_OBJECT_TABLE;
        if ((statement->kind == SOL_STATEMENT_SHOW_VIEWS && !is_view) ||
            !is_listed(run->context, *name, statement->value))
            continue;
        SOL_PUSH(arena, values, text_value(temporary ? "" : "default"));
        SOL_PUSH(arena, values, text_value(*name));
        SOL_PUSH(arena, values, (SolValue){.boolean = temporary});
    }
}

static SolResult *show_tables(SolRun *run, const SolStatement *statement) {
    ValueList values = {0};
    list_tables(run, statement, &values, false);
    list_tables(run, statement, &values, true);
    SolField fields[] = {{"namespace", sol_type(SOL_STRING)},
                         {statement->kind == SOL_STATEMENT_SHOW_VIEWS ? "viewName" : "tableName", sol_type(SOL_STRING)},
                         {"isTemporary", sol_type(SOL_BOOLEAN)}};
    return sol_result_of_values(run, fields, SOL_COUNT_OF(fields), values.items, values.count);
}

static void list_setting(SolContext *context, ValueList *values, const char *name) {
    SOL_PUSH(context->arena, values, text_value(name));
    SOL_PUSH(context->arena, values, text_value(sol_settings_get(context->arena, &context->settings, name)));
}

static SolResult *show_settings(SolRun *run, const char *name) {
    ValueList values = {0};
    if (name)
        list_setting(run->context, &values, name);
    for (size_t i = 0; !name && sol_settings_name(i); i++)
        list_setting(run->context, &values, sol_settings_name(i));
    return pairs_result(run, "key", "value", values);
}

static void change_settings(SolRun *run, const SolStatement *statement) {
    SolSettings settings = run->connection->settings;
    if (statement->kind == SOL_STATEMENT_SET)
        sol_settings_set(&settings, statement->name, statement->value);
    else if (statement->name)
        sol_settings_reset(&settings, statement->name);
    else
        sol_settings_init(&settings);
    sol_connection_configure(run->connection, &settings);
}

static void add_heading(SolText *text, const char *heading) {
    if (text->length && text->data[text->length - 1] != '\n')
        sol_text_putc(text, '\n');
    sol_text_printf(text, "%s== %s ==\n", text->length ? "\n" : "", heading);
}

static void add_plan(SolText *text, const char *heading, const SolPlan *plan) {
    add_heading(text, heading);
    sol_explain(text, plan, NULL, NULL);
}

static void explain_plans(SolRun *run, SolText *text, const SolSyntax *syntax, const SolStatement *statement) {
    bool extended = statement->explain_mode == SOL_EXPLAIN_EXTENDED;
    SolPlanList queries = {0};
    SOL_PUSH(run->context->arena, &queries, statement->query);
    run->optimizer.run_early = NULL;
    if (extended) {
        add_heading(text, "Parsed Logical Plan");
        sol_syntax_print(text, syntax);
        add_plan(text, "Analyzed Logical Plan", queries.items[0]);
    }
    sol_optimize(&run->optimizer, &queries);
    if (extended)
        add_plan(text, "Optimized Logical Plan", queries.items[0]);
    sol_plan_physical(&run->optimizer, &queries);
    add_plan(text, "Physical Plan", queries.items[0]);
    if (extended) {
        add_heading(text, "Rewrites");
        SOL_EACH (note, run->optimizer.notes)
            sol_text_printf(text, "%s\n", *note);
    }
}

static void explain_analyze(SolRun *run, SolText *text, SolPlan *query) {
    SolContext *context = run->context;
    run->early_plans = SOL_NEW(context->arena, SolText);
    run->early_plans->arena = context->arena;
    SolOutput *counter = sol_output_create(context, NULL, sol_plan_schema(context->arena, query));
    SolPlan *plan = sol_run_plan_one(run, query);
    sol_run_execute(run, plan, sol_output_sink(counter));
    sol_output_settle(counter);

    add_heading(text, "Physical Plan");
    sol_run_explain_costs(run, text, plan);
    if (run->early_plans->length) {
        add_heading(text, "Run While Planning");
        sol_text_puts(text, sol_text_string(run->early_plans));
    }
    add_heading(text, "Totals");
    sol_text_printf(text, "rows=%" PRIu64 " time=", sol_output_rows(counter));
    sol_text_duration(text, (uint64_t)(sol_clock_nanos() - run->resumed_nanos));
    sol_text_puts(text, " task_time=");
    sol_text_duration(text, sol_profile_task_nanos(run->profile));
    sol_text_puts(text, " memory=");
    sol_text_bytes(text, sol_memory_peak(context->memory));
    sol_text_totals(text, &context->counters);
    sol_text_putc(text, '\n');
}

static SolResult *explain(SolRun *run, const SolSyntax *syntax, const SolStatement *statement) {
    SolText text = {.arena = run->context->arena};
    if (statement->explain_mode == SOL_EXPLAIN_ANALYZE)
        explain_analyze(run, &text, statement->query);
    else
        explain_plans(run, &text, syntax, statement);
    SolValue plan = text_value(sol_text_string(&text));
    SolResult *result = sol_result_of_values(run, &(SolField){"plan", sol_type(SOL_STRING)}, 1, &plan, 1);
    result->is_report = true;
    return result;
}

static SolResult *start_query(SolRun *run, SolPlan *bound) {
    const SolType *schema = sol_plan_schema(run->context->arena, bound);
    return sol_result_start(run, schema, sol_run_plan_one(run, bound));
}

SolResult *sol_run_statement(SolRun *run, const SolSyntax *syntax) {
    SolStatement statement = sol_run_bind(run, syntax);
    if (statement.kind == SOL_STATEMENT_CREATE_VIEW && sol_count_markers(syntax).has_any)
        sol_raise(SOL_UNSUPPORTED ".PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT", "A view cannot hold a parameter.");
    switch (statement.kind) {
    case SOL_STATEMENT_QUERY: return start_query(run, statement.query);
    case SOL_STATEMENT_EXPLAIN: return explain(run, syntax, &statement);
    case SOL_STATEMENT_DESCRIBE: return describe(run, statement.query);
    case SOL_STATEMENT_SHOW_TABLES:
    case SOL_STATEMENT_SHOW_VIEWS: return show_tables(run, &statement);
    case SOL_STATEMENT_SHOW_COLUMNS: return show_columns(run, statement.query);
    case SOL_STATEMENT_NOTHING: break;
    case SOL_STATEMENT_DECLARE: sol_declare(run, &statement); break;
    case SOL_STATEMENT_SET_VARIABLES: sol_set_variables(run, &statement); break;
    case SOL_STATEMENT_CREATE_FUNCTION: sol_create_function(run, &statement); break;
    case SOL_STATEMENT_DROP_VARIABLE:
    case SOL_STATEMENT_DROP_FUNCTION: sol_drop_variable_or_function(run, &statement); break;
    case SOL_STATEMENT_SET:
        if (!statement.value)
            return show_settings(run, statement.name);
        change_settings(run, &statement);
        break;
    case SOL_STATEMENT_RESET:
        change_settings(run, &statement);
        if (!statement.name)
            sol_reset_user_settings(run);
        break;
    case SOL_STATEMENT_CREATE_VIEW: sol_create_view(run, &statement); break;
    case SOL_STATEMENT_CREATE_TABLE: sol_create_table(run, &statement); break;
    case SOL_STATEMENT_INSERT: sol_insert(run, &statement); break;
    case SOL_STATEMENT_INSERT_DIRECTORY: sol_insert_directory(run, &statement); break;
    case SOL_STATEMENT_DROP_TABLE:
    case SOL_STATEMENT_DROP_VIEW: sol_drop(run, &statement); break;
    }
    return NULL;
}
