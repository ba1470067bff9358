/* SELECT. All its clauses are bound first, since any of them may add an aggregate or window; then the plan is built. */
#include "planner/bind/binder.h"

typedef struct Select {
    SolBlock block;
    SolExprList item_values; /* as bound */
    const SolExpr *having, *qualify;
    SolSortKeyList order;
} Select;

const SolExpr *sol_bind_ordinal(SolBinder *binder, const SolSyntax *syntax, const char *error_class) {
    SolNamedList items = binder->block->items;
    if (syntax->kind != SOL_SYNTAX_LITERAL || syntax->type->id != SOL_INT || syntax->value.is_null)
        return NULL;
    if (syntax->value.i32 < 1 || (size_t)syntax->value.i32 > items.count)
        SOL_FAIL(syntax, error_class, "Position %d is not in the select list, which has %zu items.", syntax->value.i32,
                 items.count);
    return items.items[syntax->value.i32 - 1].value;
}

bool sol_is_all(SolBinder *binder, const SolSyntax *syntax) {
    size_t used;
    return syntax->kind == SOL_SYNTAX_NAME && syntax->names.count == 1 && !(syntax->flags & SOL_FLAG_QUOTED) &&
           sol_name_equal(syntax->names.items[0], "all") && !sol_lookup_name(binder, syntax, &used);
}

static void bind_generator_item(SolBinder *binder, const SolSyntax *item, const SolSyntax *call) {
    SolNamedList columns = sol_bind_generator(binder, call, false);
    if (item != call && item->names.count != columns.count)
        SOL_FAIL(item, "UDTF_ALIAS_NUMBER_MISMATCH", "`%s` makes %zu columns, but %zu names were given.", call->name,
                 columns.count, item->names.count);
    for (size_t i = 0; i < columns.count; i++) {
        if (item != call)
            columns.items[i].name = item->names.items[i];
        SOL_PUSH(binder->arena, &binder->block->items, columns.items[i]);
    }
}

static bool has_later_readers(const SolSyntax *select) {
    return sol_syntax_clause(select, SOL_SYNTAX_HAVING) || sol_syntax_clause(select, SOL_SYNTAX_QUALIFY) ||
           sol_syntax_clause(select, SOL_SYNTAX_ORDER_BY);
}

static void bind_item(SolBinder *binder, const SolSyntax *item) {
    const SolSyntax *value = sol_syntax_unaliased(item);
    if (item->kind == SOL_SYNTAX_STAR) {
        sol_expand_star(binder, item, &binder->block->items);
    } else if (value->kind == SOL_SYNTAX_CALL && sol_is_generator(value->name)) {
        bind_generator_item(binder, item, value);
    } else if (item != value && item->names.count > 1) {
        SOL_FAIL(item, "MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator can take several names.");
    } else {
        SolNamed named = {.value = sol_bind_expression(binder, value)};
        named.name = item != value ? item->names.items[0] : sol_column_name(binder, value);
        if (named.value->is_volatile && has_later_readers(binder->block->select))
            named.value = sol_defer_alias(binder, named.value);
        SOL_EACH (column, binder->block->columns)
            if (item->kind == SOL_SYNTAX_NAME && column->value == named.value && !named.qualifier.count)
                named.qualifier = column->qualifier;
        SOL_PUSH(binder->arena, &binder->block->items, named);
    }
}

static SolSortKeyList bind_order(SolBinder *binder, const SolSyntax *order_by) {
    SolSortKeyList keys = {0};
    SOL_EACH (key, order_by->args) {
        const SolSyntax *syntax = (*key)->args.items[0];
        if (order_by->args.count == 1 && sol_is_all(binder, syntax)) {
            SOL_EACH (item, binder->block->items)
                SOL_PUSH(binder->arena, &keys, sol_sort_key(binder, *key, item->value));
            break;
        }
        const SolExpr *item = sol_bind_ordinal(binder, syntax, "ORDER_BY_POS_OUT_OF_RANGE");
        syntax = sol_apply_collation(binder, *key)->args.items[0];
        SOL_PUSH(binder->arena, &keys, sol_sort_key(binder, *key, item ? item : sol_bind_expression(binder, syntax)));
    }
    return keys;
}

/* Makes the clause of that kind current, if the SELECT has it. */
static const SolSyntax *enter_clause(SolBinder *binder, SolSyntaxKind kind, SolClause clause) {
    const SolSyntax *syntax = sol_syntax_clause(binder->block->select, kind);
    if (syntax) {
        binder->block->clause = clause;
        binder->position = syntax->position;
    }
    return syntax;
}

static const SolExpr *bind_filter(SolBinder *binder, SolSyntaxKind kind, SolClause clause) {
    const SolSyntax *syntax = enter_clause(binder, kind, clause);
    return syntax ? sol_bind_condition(binder, syntax->args.items[0], "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN") : NULL;
}

static void bind_clauses(SolBinder *binder, Select *select) {
    SolBlock *block = &select->block;
    const SolExpr *where = bind_filter(binder, SOL_SYNTAX_WHERE, SOL_IN_WHERE);
    if (where)
        sol_place_filter(binder, where);
    block->clause = SOL_IN_GROUP_BY;
    sol_bind_time_window(binder);
    block->clause = SOL_IN_SELECT;
    SOL_EACH (item, block->select->args) {
        bind_item(binder, *item);
        while (block->item_syntax.count < block->items.count)
            SOL_PUSH(binder->arena, &block->item_syntax, *item);
    }
    const SolSyntax *group_by = enter_clause(binder, SOL_SYNTAX_GROUP_BY, SOL_IN_GROUP_BY);
    if (group_by)
        sol_bind_group_by(binder, group_by);
    bool is_grouped = group_by || block->aggregates.count || sol_syntax_clause(block->select, SOL_SYNTAX_HAVING);
    select->having = bind_filter(binder, SOL_SYNTAX_HAVING, SOL_IN_HAVING);
    select->qualify = bind_filter(binder, SOL_SYNTAX_QUALIFY, SOL_IN_QUALIFY);
    const SolSyntax *order_by = enter_clause(binder, SOL_SYNTAX_ORDER_BY, SOL_IN_ORDER_BY);
    if (order_by)
        select->order = bind_order(binder, order_by);
    if (!is_grouped && block->aggregates.count)
        sol_raise("UNSUPPORTED_EXPR_FOR_OPERATOR", "Only a query that groups its rows can be ordered by an aggregate.");
    if (is_grouped)
        sol_place_aggregate(binder);
}

static void place_filter(SolBinder *binder, const SolExpr *condition, SolSyntaxKind kind, SolClause clause) {
    if (enter_clause(binder, kind, clause))
        sol_place_filter(binder, condition);
    binder->block->clause = SOL_IN_SELECT;
}

typedef struct Ordering {
    SolBinder *binder;
    SolExprList items; /* as bound */
    SolColumnList columns;
    SolColumnList below; /* the columns that DISTINCT removed */
} Ordering;

static const SolExpr *read_item(void *state, const SolExpr *expr) {
    Ordering *ordering = state;
    for (size_t i = 0; i < ordering->items.count; i++)
        if (sol_expr_equal(ordering->items.items[i], expr))
            return sol_expr_column(ordering->binder->context, ordering->columns.items[i]);
    if (expr->kind == SOL_EXPR_COLUMN &&
        (sol_column_find(&ordering->below, expr->column.id) >= 0 ||
         sol_column_find(&ordering->binder->block->grouping.input, expr->column.id) >= 0 ||
         sol_find_deferred(ordering->binder->block, expr)))
        sol_raise("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  "With SELECT DISTINCT, ORDER BY cannot use `%s`, which is not selected.", expr->column.name);
    return NULL;
}

/* The index among `values` of a sort key's value, which is added if it is no item. */
static size_t place_sort_key(SolBinder *binder, SolExprList items, const SolExpr *key, SolNamedList *values) {
    for (size_t i = 0; i < items.count; i++)
        if (sol_expr_equal(items.items[i], key))
            return i;
    SOL_PUSH(binder->arena, values, (SolNamed){.name = "order", .value = sol_place(binder, key)});
    return values->count - 1;
}

static SolPlan *place_output(SolBinder *binder, Select *select) {
    SolBlock *block = &select->block;
    bool distinct = block->select->flags & SOL_FLAG_DISTINCT;

    SolNamedList values = {0};
    for (size_t i = 0; i < block->items.count; i++) {
        const SolNamed *item = &block->items.items[i];
        binder->position = block->item_syntax.items[i]->position;
        SOL_PUSH(binder->arena, &select->item_values, item->value);
        SOL_PUSH(binder->arena, &values, (SolNamed){.name = item->name, .value = sol_place(binder, item->value)});
    }
    enter_clause(binder, SOL_SYNTAX_ORDER_BY, SOL_IN_ORDER_BY);
    size_t *key_indexes = SOL_NEW_ARRAY(binder->arena, size_t, select->order.count);
    for (size_t i = 0; !distinct && i < select->order.count; i++)
        key_indexes[i] = place_sort_key(binder, select->item_values, select->order.items[i].expr, &values);
    SolPlan *plan = sol_project_named(binder, block->plan, values);
    if (distinct)
        plan = sol_distinct(binder, plan);
    if (!select->order.count)
        return plan;
    Ordering ordering = {binder, select->item_values, plan->output, block->plan->output};
    for (size_t i = 0; i < select->order.count; i++) {
        const SolExpr **key = &select->order.items[i].expr;
        *key = distinct ? sol_expr_replace(binder->context, *key, read_item, &ordering)
                        : sol_expr_column(binder->context, plan->output.items[key_indexes[i]]);
    }
    plan = sol_passing_node(binder->context, SOL_PLAN_SORT, plan);
    plan->sort = (SolSortPlan){select->order, {.count = SOL_NO_LIMIT}};
    plan->output.count = block->items.count;
    return plan;
}

static SolSource bind_input(SolBinder *binder, const SolSyntax *syntax) {
    const SolSyntax *from = sol_syntax_clause_arg(syntax, SOL_SYNTAX_FROM);
    SolSyntaxList enclosing_hints = binder->hints;
    if (sol_syntax_clause(syntax, SOL_SYNTAX_HINT))
        binder->hints = syntax->clauses;
    bool enclosing_reads_files = binder->reads_file_columns;
    binder->reads_file_columns = sol_mentions_file_columns(syntax);
    SolSource input = from ? sol_bind_relation(binder, from) : sol_source_of_nothing(binder);
    binder->reads_file_columns = enclosing_reads_files;
    binder->hints = enclosing_hints;
    return input;
}

SolSource sol_bind_select(SolBinder *binder, const SolSyntax *syntax) {
    Select *select = SOL_NEW(binder->arena, Select);
    sol_enter_block(binder, &select->block, bind_input(binder, syntax), SOL_IN_SELECT);
    select->block.select = syntax;
    bind_clauses(binder, select);
    if (select->having && sol_reads_window(binder, select->having))
        SOL_FAIL(sol_syntax_clause(syntax, SOL_SYNTAX_HAVING), "UNSUPPORTED_EXPR_FOR_OPERATOR",
                 "HAVING cannot use a window function. Use QUALIFY.");
    place_filter(binder, select->having, SOL_SYNTAX_HAVING, SOL_IN_HAVING);
    if (!sol_generators_read_window(binder))
        sol_place_generators(binder);
    sol_place_windows(binder);
    sol_place_generators(binder);
    place_filter(binder, select->qualify, SOL_SYNTAX_QUALIFY, SOL_IN_QUALIFY);
    SolSource result = sol_source_of(binder, place_output(binder, select));
    sol_leave_block(binder);
    sol_merge_twins(result.columns, select->item_values);
    for (size_t i = 0; i < result.columns.count; i++)
        result.columns.items[i].qualifier = select->block.items.items[i].qualifier;
    return result;
}
