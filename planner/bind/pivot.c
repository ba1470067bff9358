/* PIVOT, as filtered aggregates, and UNPIVOT, as an EXPAND. */
#include "kernels/functions/nested/nested.h"
#include "kernels/functions/spelling.h"
#include "planner/bind/binder.h"

/* The visible input columns that read none of `used`. */
static SolNamedList other_columns(SolBinder *binder, SolExprList used) {
    SolColumnList read = {0};
    SolNamedList others = {0};
    SOL_EACH (expr, used)
        sol_expr_collect_columns(binder->arena, *expr, &read);
    SOL_EACH (named, binder->block->columns) {
        SolColumnList own = {0};
        sol_expr_collect_columns(binder->arena, named->value, &own);
        if (!named->hidden && !sol_columns_among(binder->context, own, read).count)
            SOL_PUSH(binder->arena, &others, *named);
    }
    return others;
}

/* The test that a row belongs to one pivot value. `*label` gets the value's name. */
static const SolExpr *bind_pivot_value(SolBinder *binder, SolExprList columns, const SolSyntax *syntax,
                                       const char **label) {
    SolContext *context = binder->context;
    const SolExpr *value = sol_bind_foldable(binder, syntax);
    if (!value)
        SOL_FAIL(syntax, "NON_LITERAL_PIVOT_VALUES", "A pivot value must be a constant.");
    SolExprList tests = {0};
    for (size_t i = 0; i < columns.count; i++) {
        bool is_row = sol_type_is_struct(value->type) && value->type->field_count == columns.count;
        const SolExpr *part = columns.count > 1 && is_row ? sol_expr_field(context, value, i) : value;
        if ((columns.count > 1 && !is_row) || !sol_can_cast(part->type, columns.items[i]->type))
            SOL_FAIL(syntax, "PIVOT_VALUE_DATA_TYPE_MISMATCH", "This value does not fit the pivot columns.");
        SOL_PUSH(binder->arena, &tests,
                 sol_expr_compare(context, SOL_NULL_SAFE_EQ, columns.items[i],
                                  sol_expr_cast(context, part, columns.items[i]->type)));
    }
    SolText text = {.arena = binder->arena};
    sol_value_spell(context, &text, value->type, &value->constant);
    *label = syntax->kind == SOL_SYNTAX_ALIAS ? syntax->names.items[0] : sol_text_string(&text);
    return sol_expr_and(context, tests);
}

/* Adds a column for each aggregate. Where all are numbers, Spark gives NULL for a value that no row has, even
 * from count. */
static void bind_pivot_cells(SolBinder *binder, SolSyntaxList aggregates, const char *label, SolNamedList *cells) {
    SolContext *context = binder->context;
    SolExprList values = sol_bind_expressions(binder, aggregates);
    bool all_numbers = true;
    SOL_EACH (value, values)
        all_numbers &= sol_type_is_numeric((*value)->type) || (*value)->type->id == SOL_BOOLEAN;
    const SolExpr *rows = sol_add_aggregate(
        binder, binder->block,
        sol_aggregate_bind(context, &(SolAggregateRequest){.name = "count", .filter = binder->block->pivot_filter}),
        "count");
    const SolExpr *present = sol_expr_compare(context, SOL_GT, rows, sol_expr_integer(context, rows->type, 0));
    for (size_t i = 0; i < aggregates.count; i++) {
        const SolSyntax *syntax = aggregates.items[i];
        if (syntax->kind == SOL_SYNTAX_STAR || !sol_reads_aggregate(binder, values.items[i]))
            SOL_FAIL(syntax, "AGGREGATE_FUNCTION_REQUIRED_FOR_PIVOT", "PIVOT needs an aggregate here.");
        SolNamed cell = {.name = label, .value = values.items[i]};
        if (aggregates.count > 1)
            cell.name = sol_sprintf(binder->arena, "%s_%s", label,
                                    syntax->kind == SOL_SYNTAX_ALIAS ? syntax->names.items[0]
                                                                     : sol_column_name(binder, syntax));
        if (all_numbers)
            cell.value = sol_expr_case(context, SOL_EXPRS(context, present, cell.value));
        SOL_PUSH(binder->arena, cells, cell);
    }
}

SolSource sol_bind_pivot(SolBinder *binder, const SolSyntax *pivot) {
    SolBlock block;
    sol_enter_block(binder, &block, sol_bind_relation(binder, pivot->args.items[0]), SOL_IN_SELECT);
    SolExprList columns = sol_bind_expressions(binder, pivot->args.items[2]->args);
    SolNamedList cells = {0};
    SOL_EACH (value, pivot->args.items[3]->args) {
        const char *label;
        block.pivot_filter = bind_pivot_value(binder, columns, *value, &label);
        bind_pivot_cells(binder, pivot->args.items[1]->args, label, &cells);
    }
    SolExprList used = {0};
    SOL_EACH (aggregate, block.aggregates) {
        SOL_EACH (arg, aggregate->call.args)
            SOL_PUSH(binder->arena, &used, *arg);
        if (aggregate->call.filter)
            SOL_PUSH(binder->arena, &used, aggregate->call.filter);
    }
    SolNamedList output = other_columns(binder, used);
    SOL_EACH (key, output)
        SOL_PUSH(binder->arena, &block.grouping.keys, key->value);
    SOL_EACH (cell, cells)
        SOL_PUSH(binder->arena, &output, *cell);
    sol_place_aggregate(binder);
    sol_place_windows(binder);
    SOL_EACH (column, output)
        column->value = sol_place(binder, column->value);
    sol_leave_block(binder);
    return sol_source_of(binder, sol_project_named(binder, block.plan, output));
}

/* Binds each group of columns, and returns the value columns with types that hold all of theirs. */
static SolColumnList bind_unpivot_groups(SolBinder *binder, const SolSyntax *unpivot, SolExprRows *groups) {
    SolColumnList values = {0};
    SOL_EACH (name, unpivot->names)
        SOL_PUSH(binder->arena, &values, sol_column_new(binder->context, *name, sol_type(SOL_VOID)));
    for (size_t i = 1; i < unpivot->args.count; i++) {
        const SolSyntax *syntax = unpivot->args.items[i];
        SolExprList group = sol_bind_expressions(binder, syntax->args);
        if (group.count != values.count)
            SOL_FAIL(syntax, "UNPIVOT_VALUE_SIZE_MISMATCH", "Each group must have %zu columns.", values.count);
        for (size_t j = 0; j < group.count; j++) {
            const SolType *known = values.items[j].type;
            const SolType *next = group.items[j]->type;
            values.items[j].type = sol_mixes_text(known, next) ? NULL : sol_common_type(binder->context, known, next);
            if (!values.items[j].type)
                SOL_FAIL(syntax, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "UNPIVOT cannot put %s and %s in one column.",
                         sol_type_name(binder->arena, known), sol_type_name(binder->arena, next));
        }
        SOL_PUSH(binder->arena, groups, group);
    }
    return values;
}

static const char *group_label(SolBinder *binder, const SolSyntax *group) {
    SolText text = {.arena = binder->arena};
    SOL_EACH (column, group->args)
        sol_text_printf(&text, "%s%s", text.length ? "_" : "", sol_column_name(binder, *column));
    return group->name ? group->name : sol_text_string(&text);
}

SolSource sol_bind_unpivot(SolBinder *binder, const SolSyntax *unpivot) {
    SolContext *context = binder->context;
    SolBlock block;
    sol_enter_block(binder, &block, sol_bind_relation(binder, unpivot->args.items[0]), SOL_IN_FROM);
    SolExprRows groups = {0};
    SolColumnList values = bind_unpivot_groups(binder, unpivot, &groups);
    SolExprList used = {0};
    SOL_EACH (group, groups)
        SOL_EACH (column, *group)
            SOL_PUSH(binder->arena, &used, *column);
    SolNamedList kept = other_columns(binder, used);
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_EXPAND, block.plan, NULL);
    for (size_t i = 0; i < groups.count; i++) {
        SolExprList row = {0};
        SOL_EACH (column, kept)
            SOL_PUSH(binder->arena, &row, column->value);
        SOL_PUSH(binder->arena, &row, sol_expr_string(context, group_label(binder, unpivot->args.items[i + 1])));
        for (size_t j = 0; j < values.count; j++)
            SOL_PUSH(binder->arena, &row, sol_expr_cast(context, groups.items[i].items[j], values.items[j].type));
        SOL_PUSH(binder->arena, &plan->expand, row);
    }
    sol_leave_block(binder);
    SOL_EACH (column, kept)
        SOL_PUSH(binder->arena, &plan->output, sol_column_new(context, column->name, column->value->type));
    SOL_PUSH(binder->arena, &plan->output, sol_column_new(context, unpivot->name, sol_type(SOL_STRING)));
    SolExprList has_value = {0};
    SOL_EACH (value, values) {
        SOL_PUSH(binder->arena, &plan->output, *value);
        SOL_PUSH(binder->arena, &has_value,
                 sol_expr_not(context, sol_expr_is_null(context, sol_expr_column(context, *value))));
    }
    if (!(unpivot->flags & SOL_FLAG_INCLUDE_NULLS))
        plan = sol_plan_filter(context, plan, SOL_EXPRS(context, sol_expr_or(context, has_value)));
    return sol_source_of(binder, plan);
}
