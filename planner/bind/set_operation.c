/* UNION, INTERSECT, EXCEPT and DISTINCT. */
#include "kernels/functions/nested/nested.h"
#include "planner/bind/binder.h"

static void check_comparable(SolBinder *binder, const SolPlan *plan) {
    SOL_EACH (column, plan->output)
        if (!sol_type_is_orderable(column->type))
            sol_raise(sol_type_holds_variant(column->type) ? "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE"
                                                           : "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
                      "DISTINCT and set operations cannot compare `%s`, which is %s.", column->name,
                      sol_type_name(binder->arena, column->type));
}

SolPlan *sol_distinct(SolBinder *binder, SolPlan *input) {
    check_comparable(binder, input);
    if (!input->output.count)
        return sol_limit(binder->context, input, (SolLimit){.count = 1});
    SolPlan *plan = sol_plan_aggregate(binder->context, input, sol_columns_as_exprs(binder->context, input->output),
                                       (SolAggregateCallList){0});
    for (size_t i = 0; i < input->output.count; i++)
        plan->output.items[i].name = input->output.items[i].name;
    return plan;
}

SolPlan *sol_cast_columns(SolBinder *binder, SolPlan *input, SolColumnList wanted) {
    SolSource source = sol_source_of(binder, input);
    for (size_t i = 0; i < wanted.count; i++)
        source.columns.items[i].value =
            sol_expr_cast(binder->context, source.columns.items[i].value, wanted.items[i].type);
    return sol_source_plan(binder, source);
}

static bool differ_only_in_names(const SolType *a, const SolType *b) {
    if (!sol_type_is_nested(a) || a->is_variant || b->is_variant)
        return sol_type_equal(a, b);
    bool same = a->id == b->id && a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++)
        same = differ_only_in_names(a->fields[i].type, b->fields[i].type);
    return same;
}

static const SolType *union_type(SolBinder *binder, const SolType *first, const SolType *next) {
    return differ_only_in_names(first, next) ? first : sol_common_type(binder->context, first, next);
}

static bool keeps_values(const SolType *from, const SolType *to) {
    return from->id == SOL_VOID || sol_type_equal(from, to) || sol_cast_is_lossless(from, to);
}

/* New columns with the first input's names, and types that hold the values of all. Spark widens the inputs in turn, so
 * a step that can change a value is applied here, before any later one. */
static SolColumnList common_columns(SolBinder *binder, const SolSyntax *operation, SolPlanList inputs) {
    SolColumnList columns = sol_fresh_columns(binder->context, inputs.items[0]->output);
    for (size_t input = 1; input < inputs.count; input++) {
        SolColumnList next = inputs.items[input]->output;
        const SolSyntax *query = operation->args.items[input];
        if (next.count != columns.count)
            SOL_FAIL(query, "NUM_COLUMNS_MISMATCH", "The first query has %zu columns, but this one has %zu.",
                     columns.count, next.count);
        bool is_lossless = true;
        bool has_changed = false;
        for (size_t i = 0; i < columns.count; i++) {
            const SolType *common = union_type(binder, columns.items[i].type, next.items[i].type);
            if (!common)
                SOL_FAIL(query, "INCOMPATIBLE_COLUMN_TYPE", "Column %zu is %s here, but %s before.", i + 1,
                         sol_type_name(binder->arena, next.items[i].type),
                         sol_type_name(binder->arena, columns.items[i].type));
            is_lossless &= keeps_values(columns.items[i].type, common) && keeps_values(next.items[i].type, common);
            has_changed |= !sol_type_equal(columns.items[i].type, common);
            columns.items[i].type = common;
        }
        for (size_t i = has_changed ? 0 : input; !is_lossless && i <= input; i++)
            inputs.items[i] = sol_cast_columns(binder, inputs.items[i], columns);
    }
    return columns;
}

/* Turns -0.0 into 0.0, as grouping does, by adding zero. */
static SolPlan *with_plain_zeros(SolBinder *binder, SolPlan *input) {
    SolContext *context = binder->context;
    SolSource source = sol_source_of(binder, input);
    SOL_EACH (column, source.columns) {
        const SolType *type = column->value->type;
        if (!sol_type_is_floating(type))
            continue;
        const SolExpr *zero = sol_expr_constant(context, type, SOL_VALUE(i128, 0));
        column->value = sol_expr_call(context, "+", SOL_EXPRS(context, column->value, zero));
    }
    return sol_source_plan(binder, source);
}

/* A semi or anti join on all the columns. With ALL, each side first numbers its copies of every row. */
static SolPlan *match_rows(SolBinder *binder, const SolSyntax *operation, SolPlan *left, SolPlan *right) {
    SolContext *context = binder->context;
    size_t width = left->output.count;
    bool all = operation->flags & SOL_FLAG_ALL;
    check_comparable(binder, left);
    if (all) {
        left = sol_number_rows(context, left, sol_columns_as_exprs(context, left->output), (SolSortKeyList){0});
        right = sol_number_rows(context, right, sol_columns_as_exprs(context, right->output), (SolSortKeyList){0});
    }
    SolPlan *join = sol_plan_join(context, operation->variant == SOL_INTERSECT ? SOL_JOIN_SEMI : SOL_JOIN_ANTI, left,
                                  right, sol_null_safe_equalities(context, left->output, right->output));
    join->output.count = width;
    return all ? with_plain_zeros(binder, join) : sol_distinct(binder, join);
}

static SolPlan *combine(SolBinder *binder, const SolSyntax *operation, SolPlanList inputs) {
    SolColumnList columns = common_columns(binder, operation, inputs);
    binder->position = operation->position;
    SOL_EACH (input, inputs)
        *input = sol_cast_columns(binder, *input, columns);
    if (operation->variant != SOL_UNION) {
        for (size_t i = 1; i < inputs.count; i++)
            inputs.items[0] = match_rows(binder, operation, inputs.items[0], inputs.items[i]);
        return inputs.items[0];
    }
    SolPlan *plan = sol_plan_new(binder->context, SOL_PLAN_UNION, NULL, NULL);
    plan->inputs = inputs;
    plan->output = columns;
    return operation->flags & SOL_FLAG_ALL ? plan : sol_distinct(binder, plan);
}

/* As in Spark, an ORDER BY may still use the qualifiers of the first query. */
SolSource sol_bind_set_operation(SolBinder *binder, const SolSyntax *operation) {
    SolSource first = sol_bind_relation(binder, operation->args.items[0]);
    SolPlanList inputs = {0};
    SOL_PUSH(binder->arena, &inputs, sol_source_plan(binder, first));
    for (size_t i = 1; i < operation->args.count; i++)
        SOL_PUSH(binder->arena, &inputs, sol_bind_query(binder, operation->args.items[i]));
    SolSource result = sol_source_of(binder, combine(binder, operation, inputs));
    for (size_t i = 0; first.columns.count == result.columns.count && i < result.columns.count; i++)
        result.columns.items[i].qualifier = first.columns.items[i].qualifier;
    return result;
}
