/* `_metadata` and input_file_name(). Only the tables of a SELECT that mentions them are given the columns. */
#include "io/file_columns.h"

#include "planner/bind/binder.h"

static const char column_name[] = "_metadata";

bool sol_mentions_file_columns(const SolSyntax *select) {
    if (select->kind == SOL_SYNTAX_NAME || select->kind == SOL_SYNTAX_STAR)
        return sol_names_find(select->names, column_name) >= 0;
    for (size_t i = 0; i < select->args.count + select->clauses.count; i++) {
        const SolSyntax *part =
            i < select->args.count ? select->args.items[i] : select->clauses.items[i - select->args.count];
        if (part->kind != SOL_SYNTAX_SELECT && sol_mentions_file_columns(part))
            return true;
    }
    return sol_syntax_is_call(select, "input_file_name");
}

SolSource sol_scan_with_file_columns(SolBinder *binder, SolTable *table) {
    SolContext *context = binder->context;
    SolFileTable *files = sol_as_file_table(table);
    SolSource source =
        sol_source_of(binder, sol_plan_scan(context, files ? sol_table_with_file_columns(context, files) : table));
    if (!files)
        return source;
    size_t width = table->schema->field_count;
    const SolExpr *facts =
        sol_make_struct(binder, (SolNamedList){source.columns.items + width, source.columns.count - width, 0});
    SolColumn column = sol_column_new(context, column_name, facts->type);
    source.plan = sol_extend(context, source.plan, column, facts);
    source.columns.count = width;
    SOL_PUSH(binder->arena, &source.columns,
             (SolNamed){.name = column_name, .value = sol_expr_column(context, column), .hidden = true});
    return source;
}

bool sol_is_file_column(const SolNamed *column) { return column->name == column_name; }

/* It spells the path with `file://`, where `_metadata` has `file:`. */
const SolExpr *sol_bind_input_file_name(SolBinder *binder, const SolSyntax *call) {
    SolContext *context = binder->context;
    const SolExpr *facts = NULL;
    sol_check_arg_count(call, call->args.count, 0, 0);
    SOL_EACH (column, binder->block->columns) {
        if (sol_is_file_column(column) && facts)
            SOL_FAIL(call, "MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION",
                     "input_file_name() cannot choose among tables. Use `t._metadata.file_path`.");
        facts = sol_is_file_column(column) ? column->value : facts;
    }
    if (!facts && !binder->block->columns.count)
        return sol_expr_string(context, "");
    if (!facts)
        SOL_FAIL(call, SOL_UNSUPPORTED,
                 "input_file_name() is supported only in a SELECT straight from a table of files.");
    const SolExpr *start = sol_expr_integer(context, sol_type(SOL_INT), sizeof "file:");
    const SolExpr *path =
        sol_expr_call(context, "substr", SOL_EXPRS(context, sol_expr_field(context, facts, 0), start));
    return sol_expr_call(context, "concat", SOL_EXPRS(context, sol_expr_string(context, "file://"), path));
}
