/* Binds a relation of any kind; the small kinds are here. */
#include "kernels/functions/nested/nested.h"
#include "planner/bind/binder.h"

static SolJoinHint hint_for(SolBinder *binder, const char *name) {
    static const struct {
        const char *name;
        SolJoinHint hint;
    } hints[] = {
        {"broadcast", SOL_HINT_BROADCAST},       {"broadcastjoin", SOL_HINT_BROADCAST},
        {"mapjoin", SOL_HINT_BROADCAST},         {"merge", SOL_HINT_MERGE},
        {"shuffle_merge", SOL_HINT_MERGE},       {"mergejoin", SOL_HINT_MERGE},
        {"shuffle_hash", SOL_HINT_SHUFFLE_HASH},
    };
    SOL_EACH (clause, binder->hints)
        for (size_t i = 0; (*clause)->kind == SOL_SYNTAX_HINT && i < SOL_COUNT_OF(hints); i++)
            if (!strcmp((*clause)->name, hints[i].name) && sol_names_find((*clause)->names, name) >= 0)
                return hints[i].hint;
    return SOL_HINT_NONE;
}

static const char *alias_count_error(const SolSyntax *rename) {
    if (!rename->args.count || rename->args.items[0]->kind != SOL_SYNTAX_TABLE_FUNCTION)
        return "ASSIGNMENT_ARITY_MISMATCH";
    return rename->flags & SOL_FLAG_LATERAL ? "UDTF_ALIAS_NUMBER_MISMATCH" : "NUM_TABLE_VALUE_ALIASES_MISMATCH";
}

SolSource sol_rename(SolBinder *binder, SolSource source, const SolSyntax *rename) {
    SolNameList qualifier = {0};
    SolSource renamed = {.plan = source.plan};
    if (rename->name)
        SOL_PUSH(binder->arena, &qualifier, rename->name);
    SOL_EACH (column, source.columns)
        if (!column->hidden)
            SOL_PUSH(binder->arena, &renamed.columns, (SolNamed){column->name, qualifier, column->value, false});
    if (rename->names.count && rename->names.count != renamed.columns.count)
        SOL_FAIL(rename, alias_count_error(rename), "%zu names were given for %zu columns.", rename->names.count,
                 renamed.columns.count);
    for (size_t i = 0; i < rename->names.count; i++)
        renamed.columns.items[i].name = rename->names.items[i];
    SOL_EACH (column, source.columns)
        if (sol_is_file_column(column))
            SOL_PUSH(binder->arena, &renamed.columns, (SolNamed){column->name, qualifier, column->value, true});
    return renamed;
}

static SolSource apply_hint(SolBinder *binder, SolSource source) {
    SolNameList qualifier = source.columns.count ? source.columns.items[0].qualifier : (SolNameList){0};
    SolJoinHint hint = qualifier.count ? hint_for(binder, qualifier.items[qualifier.count - 1]) : SOL_HINT_NONE;
    if (hint)
        source.plan->hint = hint;
    return source;
}

static SolExprRows bind_rows(SolBinder *binder, const SolSyntax *values) {
    SolExprRows rows = {0};
    SolBlock block;
    sol_enter_block(binder, &block, (SolSource){0}, SOL_IN_FROM);
    SOL_EACH (row, values->args) {
        SOL_PUSH(binder->arena, &rows, sol_bind_expressions(binder, (*row)->args));
        if (rows.items[rows.count - 1].count != rows.items[0].count)
            SOL_FAIL(*row, "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
                     "This row has %zu values, but the first has %zu.", rows.items[rows.count - 1].count,
                     rows.items[0].count);
        if (block.deferred.count)
            SOL_FAIL(*row, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES",
                     "VALUES cannot hold a subquery.");
    }
    sol_leave_block(binder);
    return rows;
}

static SolPlan *bind_values(SolBinder *binder, const SolSyntax *values) {
    SolContext *context = binder->context;
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_VALUES, NULL, NULL);
    plan->values = bind_rows(binder, values);
    for (size_t column = 0; column < plan->values.items[0].count; column++) {
        const SolType *type = plan->values.items[0].items[column]->type;
        for (size_t row = 1; row < plan->values.count; row++) {
            const SolType *next = plan->values.items[row].items[column]->type;
            const SolType *common = sol_member_type(context, type, next);
            if (!common)
                SOL_FAIL(values->args.items[row], "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                         "Column %zu of VALUES mixes %s and %s.", column + 1, sol_type_name(binder->arena, type),
                         sol_type_name(binder->arena, next));
            type = common;
        }
        SOL_EACH (row, plan->values)
            row->items[column] = sol_expr_cast(context, row->items[column], type);
        const char *name = sol_sprintf(binder->arena, "col%zu", column + 1);
        SOL_PUSH(binder->arena, &plan->output, sol_column_new(context, name, type));
    }
    return plan;
}

static int64_t bind_range_argument(SolBinder *binder, const SolSyntax *syntax) {
    SolSyntax *cast = sol_syntax_new(binder->arena, SOL_SYNTAX_CAST, syntax->position, syntax, NULL);
    cast->type = sol_type(SOL_BIGINT);
    return sol_bind_integer(binder, cast, "An argument of range");
}

/* range(end), or range(start, end [, step [, partitions]]). */
static SolPlan *bind_range(SolBinder *binder, const SolSyntax *call) {
    size_t count = call->args.count;
    if (count < 1 || count > 4)
        SOL_FAIL(call, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`range` takes from 1 to 4 arguments.");
    SolPlan *plan = sol_plan_new(binder->context, SOL_PLAN_RANGE, NULL, NULL);
    plan->range.start = count > 1 ? bind_range_argument(binder, call->args.items[0]) : 0;
    plan->range.end = bind_range_argument(binder, call->args.items[count > 1]);
    plan->range.step = count > 2 ? bind_range_argument(binder, call->args.items[2]) : 1;
    if (!plan->range.step)
        SOL_FAIL(call, "FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.");
    SOL_PUSH(binder->arena, &plan->output, sol_column_new(binder->context, "id", sol_type(SOL_BIGINT)));
    return plan;
}

static SolSource bind_table_function(SolBinder *binder, const SolSyntax *call) {
    if (!strcmp(call->name, "range"))
        return sol_source_of(binder, bind_range(binder, call));
    const SolSyntax *definition = sol_find_sql_function(binder, call->name);
    if (definition && definition->flags & SOL_FLAG_TABLE_VALUED)
        return sol_bind_sql_table_function(binder, sol_plain_call(binder, call), definition);
    if (!sol_is_generator(call->name))
        SOL_FAIL(call, "UNRESOLVABLE_TABLE_VALUED_FUNCTION",
                 "`%.200s` is not a table function. The built-in ones are range, explode, posexplode, inline, stack, "
                 "json_tuple and variant_explode.",
                 call->name);
    SolBlock block;
    sol_enter_block(binder, &block, sol_source_of_nothing(binder), SOL_IN_FROM);
    SolNamedList columns = sol_bind_generator(binder, call, call->flags & SOL_FLAG_OUTER);
    sol_place_generators(binder);
    sol_leave_block(binder);
    return (SolSource){block.plan, columns};
}

SolPlan *sol_limit(SolContext *context, SolPlan *input, SolLimit limit) {
    SolPlan *plan = sol_passing_node(context, SOL_PLAN_LIMIT, input);
    plan->limit = limit;
    return plan;
}

static uint64_t bind_row_count(SolBinder *binder, const SolSyntax *syntax, uint64_t otherwise) {
    if (!syntax)
        return otherwise;
    const SolExpr *value = sol_bind_foldable(binder, syntax);
    if (!value)
        SOL_FAIL(syntax, "INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "A row count must be a constant.");
    if (!sol_type_is_integer(value->type))
        SOL_FAIL(syntax, "INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "A row count must be an integer.");
    if (value->constant.is_null)
        SOL_FAIL(syntax, "INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL", "A row count cannot be NULL.");
    SolInt128 count = sol_value_to_integer(value->type, &value->constant);
    if (count < 0)
        SOL_FAIL(syntax, "INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "A row count cannot be negative.");
    return (uint64_t)count;
}

static SolSource bind_limit(SolBinder *binder, const SolSyntax *syntax) {
    SolSource source = sol_bind_relation(binder, syntax->args.items[0]);
    SolLimit limit = {bind_row_count(binder, sol_syntax_clause_arg(syntax, SOL_SYNTAX_COUNT), SOL_NO_LIMIT),
                      bind_row_count(binder, sol_syntax_clause_arg(syntax, SOL_SYNTAX_OFFSET), 0)};
    source.plan = sol_limit(binder->context, source.plan, limit);
    return source;
}

static SolSource bind_sample(SolBinder *binder, const SolSyntax *sample) {
    SolContext *context = binder->context;
    SolSource source = sol_bind_relation(binder, sample->args.items[0]);
    const SolExpr *fraction = sol_bind_foldable(binder, sample->args.items[1]);
    if (!fraction || fraction->type->id != SOL_DOUBLE || fraction->constant.is_null ||
        !(fraction->constant.f64 >= 0 && fraction->constant.f64 <= 1))
        SOL_FAIL(sample, "INVALID_FRACTION_OF_SAMPLE",
                 "A sample must be a constant share, from none to all of the rows.");
    SolExprList seed = {0};
    if (sample->args.count > 2)
        seed = SOL_EXPRS(context, sol_expr_integer(context, sol_type(SOL_BIGINT),
                                                   sol_bind_integer(binder, sample->args.items[2], "The seed")));
    const SolExpr *chosen = sol_expr_compare(context, SOL_LT, sol_expr_call(context, "rand", seed), fraction);
    source.plan = sol_plan_filter(context, source.plan, SOL_EXPRS(context, chosen));
    return source;
}

static SolSource bind_by_kind(SolBinder *binder, const SolSyntax *syntax) {
    switch (syntax->kind) {
    case SOL_SYNTAX_TABLE: return apply_hint(binder, sol_bind_table(binder, syntax));
    case SOL_SYNTAX_TABLE_FUNCTION: return bind_table_function(binder, syntax);
    case SOL_SYNTAX_VALUES: return sol_source_of(binder, bind_values(binder, syntax));
    case SOL_SYNTAX_RENAME:
        return apply_hint(binder, sol_rename(binder, sol_bind_relation(binder, syntax->args.items[0]), syntax));
    case SOL_SYNTAX_JOIN: return sol_bind_join(binder, syntax);
    case SOL_SYNTAX_SELECT: return sol_bind_select(binder, syntax);
    case SOL_SYNTAX_SET_OPERATION: return sol_bind_set_operation(binder, syntax);
    case SOL_SYNTAX_LIMIT: return bind_limit(binder, syntax);
    case SOL_SYNTAX_WITH: return sol_bind_with(binder, syntax);
    case SOL_SYNTAX_SAMPLE: return bind_sample(binder, syntax);
    case SOL_SYNTAX_PIVOT: return sol_bind_pivot(binder, syntax);
    case SOL_SYNTAX_UNPIVOT: return sol_bind_unpivot(binder, syntax);
    default: SOL_FAIL(syntax, "PARSE_SYNTAX_ERROR", "A relation is needed here.");
    }
}

SolSource sol_bind_relation(SolBinder *binder, const SolSyntax *syntax) {
    sol_check_stack();
    sol_check_interrupt(binder->context);
    binder->position = syntax->position;
    binder->depth++;
    binder->deepest = SOL_MAX(binder->deepest, binder->depth);
    SolSource source = bind_by_kind(binder, syntax);
    binder->depth--;
    if (binder->deepest > SOL_MAX_NESTING)
        sol_syntax_too_deep(syntax->position);
    return source;
}

SolPlan *sol_bind_query(SolBinder *binder, const SolSyntax *syntax) {
    return sol_source_plan(binder, sol_bind_relation(binder, syntax));
}
