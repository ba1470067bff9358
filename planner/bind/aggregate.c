/* Aggregate calls, GROUP BY and grouping sets. */
#include "kernels/functions/nested/nested.h"
#include "planner/bind/binder.h"

enum { MOST_GROUPING_SETS = 4096, MOST_GROUPING_KEYS = 64 };

static bool reads_result(SolBlock *block, const SolExpr *expr, bool of_window) {
    SolDeferred *deferred = sol_find_deferred(block, expr);
    SolExprList args = deferred ? deferred->args : expr->args;
    if (deferred && deferred->kind == SOL_DEFERRED_GROUPING)
        return !of_window;
    size_t results = expr->kind != SOL_EXPR_COLUMN ? 0 : of_window ? block->windows.count : block->aggregates.count;
    for (size_t i = 0; i < results; i++)
        if (expr->column.id == (of_window ? block->windows.items[i].call.column : block->aggregates.items[i].column).id)
            return true;
    SOL_EACH (arg, args)
        if (reads_result(block, *arg, of_window))
            return true;
    return false;
}

bool sol_reads_aggregate(SolBinder *binder, const SolExpr *expr) { return reads_result(binder->block, expr, false); }

bool sol_reads_window(SolBinder *binder, const SolExpr *expr) { return reads_result(binder->block, expr, true); }

static bool counts_rows(const SolSyntax *call) {
    if (!sol_syntax_is_call(call, "count") || call->args.count != 1 || call->flags & SOL_FLAG_DISTINCT)
        return false;
    const SolSyntax *arg = call->args.items[0];
    if (arg->kind == SOL_SYNTAX_LITERAL)
        return !arg->value.is_null;
    return arg->kind == SOL_SYNTAX_STAR && !arg->names.count && !arg->args.count;
}

/* A collated key is sorted in lower case, which `mode` would give as its result. */
static SolSortKeyList bind_within_group(SolBinder *binder, const SolSyntax *call) {
    const SolSyntax *order = sol_syntax_clause(call, SOL_SYNTAX_ORDER_BY);
    const SolSyntax *key = order ? order->args.items[0] : NULL;
    if (key && sol_syntax_is_call(call, "mode") && sol_apply_collation(binder, key) != key)
        SOL_FAIL(key, SOL_UNSUPPORTED, "COLLATE UTF8_LCASE is not supported in `mode`.");
    return sol_bind_sort_keys(binder, order);
}

SolAggregateCall sol_bind_aggregate_call(SolBinder *binder, const SolSyntax *call) {
    const SolSyntax *filter = sol_syntax_clause_arg(call, SOL_SYNTAX_WHERE);
    const SolExpr *pivot_filter = binder->block->pivot_filter;
    SolAggregateRequest request = {
        .name = call->name,
        .distinct = call->flags & SOL_FLAG_DISTINCT,
        .ignore_nulls = call->flags & SOL_FLAG_IGNORE_NULLS,
    };
    if (sol_syntax_is_call(call, "count") && !call->args.count)
        SOL_FAIL(call, "WRONG_NUM_ARGS.WITH_SUGGESTION", "count() needs an argument. Did you mean count(*)?");
    if (sol_syntax_is_call(call, "count") && call->args.count == 1 && !request.distinct &&
        call->args.items[0]->kind == SOL_SYNTAX_STAR && call->args.items[0]->names.count)
        SOL_FAIL(call, "INVALID_USAGE_OF_STAR_OR_REGEX", "count(t.*) is unclear. Use count(*), or name the columns.");
    if (!counts_rows(call))
        request.args = sol_bind_expressions(binder, call->args);
    SOL_EACH (arg, request.args)
        if (request.distinct && sol_type_holds_variant((*arg)->type))
            SOL_FAIL(call, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "DISTINCT cannot compare a VARIANT.");
    if (filter)
        request.filter = sol_bind_condition(binder, filter, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN");
    if (pivot_filter)
        request.filter = filter
                             ? sol_expr_and(binder->context, SOL_EXPRS(binder->context, pivot_filter, request.filter))
                             : pivot_filter;
    request.within_group = bind_within_group(binder, call);
    binder->position = call->position;
    return sol_aggregate_bind(binder->context, &request);
}

const SolExpr *sol_add_aggregate(SolBinder *binder, SolBlock *block, SolAggregateCall call, const char *name) {
    SOL_EACH (known, block->aggregates)
        if (sol_aggregate_equal(&known->call, &call))
            return sol_expr_column(binder->context, known->column);
    SolBoundAggregate aggregate = {sol_column_new(binder->context, name, call.type), call};
    SOL_PUSH(binder->arena, &block->aggregates, aggregate);
    return sol_expr_column(binder->context, aggregate.column);
}

/* An aggregate that reads only the enclosing query's columns belongs to that query. */
static SolBlock *owner_of(SolBinder *binder, const SolAggregateCall *call) {
    SolBlock *outer = binder->block->outer;
    SolColumnList columns = {0};
    if (!outer || !outer->plan || outer->clause >= SOL_IN_GROUP_BY)
        return binder->block;
    SOL_EACH (arg, call->args)
        sol_expr_collect_columns(binder->arena, *arg, &columns);
    if (call->filter)
        sol_expr_collect_columns(binder->arena, call->filter, &columns);
    SOL_EACH (column, columns)
        if (sol_column_find(&outer->plan->output, column->id) < 0)
            return binder->block;
    return columns.count ? outer : binder->block;
}

static _Noreturn void raise_misplaced(const SolBlock *block, const SolSyntax *call) {
    const char *error_class = block->clause == SOL_IN_WHERE      ? "INVALID_WHERE_CONDITION"
                              : block->clause == SOL_IN_GROUP_BY ? "GROUP_BY_AGGREGATE"
                                                                 : "UNSUPPORTED_EXPR_FOR_OPERATOR";
    SOL_FAIL(call, error_class, "The aggregate `%s` can stand only in the select list, HAVING, QUALIFY or ORDER BY.",
             call->name);
}

const SolExpr *sol_bind_aggregate(SolBinder *binder, const SolSyntax *call) {
    SolBlock *block = binder->block;
    if (block->in_aggregate)
        SOL_FAIL(call, "NESTED_AGGREGATE_FUNCTION", "An aggregate cannot stand inside another. Use a subquery.");
    SolNamedList lambda_parameters = block->lambda_parameters;
    block->lambda_parameters = (SolNamedList){0};
    block->in_aggregate = true;
    SolAggregateCall bound = sol_bind_aggregate_call(binder, call);
    const char *name = sol_column_name(binder, call);
    block->in_aggregate = false;
    block->lambda_parameters = lambda_parameters;
    for (size_t i = 0; i <= bound.args.count; i++) {
        const SolExpr *input = i < bound.args.count ? bound.args.items[i] : bound.filter;
        if (input && (sol_reads_aggregate(binder, input) || sol_reads_window(binder, input)))
            SOL_FAIL(call, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
                     "An aggregate cannot read the alias of an aggregate or window.");
    }
    SolBlock *owner = owner_of(binder, &bound);
    if (owner->clause >= SOL_IN_GROUP_BY)
        raise_misplaced(owner, call);
    return sol_add_aggregate(binder, owner, bound, name);
}

static size_t add_key(SolBinder *binder, const SolExpr *key) {
    SolExprList *keys = &binder->block->grouping.keys;
    for (size_t i = 0; i < keys->count; i++)
        if (sol_same_meaning(keys->items[i], key))
            return i;
    SOL_PUSH(binder->arena, keys, key);
    return keys->count - 1;
}

static size_t bind_key(SolBinder *binder, const SolSyntax *syntax) {
    const SolExpr *item = sol_bind_ordinal(binder, syntax, "GROUP_BY_POS_OUT_OF_RANGE");
    const SolExpr *key = item ? item : sol_bind_expression(binder, syntax);
    if (sol_reads_aggregate(binder, key) || sol_reads_window(binder, key))
        SOL_FAIL(syntax, item ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                 "GROUP BY cannot use an aggregate or a window.");

    SOL_EACH (named, binder->block->items)
        if (!item && key->is_foldable && sol_expr_equal(named->value, key))
            return add_key(binder, named->value);
    return add_key(binder, key);
}

static void add_set(SolBinder *binder, SolGroupingSets *sets, SolIndexList first, SolIndexList second) {
    if (sets->count >= MOST_GROUPING_SETS)
        sol_raise(SOL_LIMIT_EXCEEDED, "GROUP BY may make at most %d grouping sets.", MOST_GROUPING_SETS);
    SolIndexList set = {0};
    for (size_t i = 0; i < first.count + second.count; i++)
        SOL_PUSH(binder->arena, &set, i < first.count ? first.items[i] : second.items[i - first.count]);
    SOL_PUSH(binder->arena, sets, set);
}

/* Each set of `left` joined with each of `right`. */
static SolGroupingSets multiply(SolBinder *binder, SolGroupingSets left, SolGroupingSets right) {
    SolGroupingSets product = {0};
    SOL_EACH (first, left)
        SOL_EACH (second, right)
            add_set(binder, &product, *first, *second);
    return product;
}

static SolGroupingSets only_empty_set(SolBinder *binder) {
    SolGroupingSets sets = {0};
    SOL_PUSH(binder->arena, &sets, (SolIndexList){0});
    return sets;
}

static SolGroupingSets bind_sets(SolBinder *binder, const SolSyntax *syntax) {
    SolGroupingSets sets = only_empty_set(binder);
    if (syntax->kind != SOL_SYNTAX_LIST && syntax->kind != SOL_SYNTAX_GROUPING_SETS) {
        SOL_PUSH(binder->arena, &sets.items[0], bind_key(binder, syntax));
        return sets;
    }
    const SolSyntax *declared = sol_syntax_clause(syntax, SOL_SYNTAX_GROUP_BY);
    for (size_t i = 0; declared && i < declared->args.count; i++)
        bind_key(binder, declared->args.items[i]);
    if (syntax->kind == SOL_SYNTAX_GROUPING_SETS && syntax->variant == SOL_GROUPING_SETS)
        sets.count = 0;
    SOL_EACH (element, syntax->args) {
        SolGroupingSets next = bind_sets(binder, *element);
        if (syntax->kind == SOL_SYNTAX_LIST) {
            sets = multiply(binder, sets, next);
        } else if (syntax->variant == SOL_CUBE) {
            add_set(binder, &next, (SolIndexList){0}, (SolIndexList){0});
            sets = multiply(binder, sets, next);
        } else {
            SolIndexList prefix = syntax->variant == SOL_ROLLUP ? sets.items[sets.count - 1] : (SolIndexList){0};
            SOL_EACH (set, next)
                add_set(binder, &sets, prefix, *set);
        }
    }
    return sets;
}

void sol_bind_group_by(SolBinder *binder, const SolSyntax *group_by) {
    SolBlock *block = binder->block;
    if (group_by->args.count == 1 && sol_is_all(binder, group_by->args.items[0])) {
        SOL_EACH (item, block->items)
            if (!sol_reads_aggregate(binder, item->value) && !sol_reads_window(binder, item->value))
                add_key(binder, item->value);
        SOL_EACH (item, block->items)
            if (!block->grouping.keys.count && block->aggregates.count &&
                sol_expr_reads_any(item->value, &block->plan->output))
                SOL_FAIL(group_by, "UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL finds no item without an aggregate.");
        return;
    }
    SolGroupingSets sets = only_empty_set(binder);
    bool has_sets = false;
    SOL_EACH (element, group_by->args) {
        has_sets |= (*element)->kind == SOL_SYNTAX_GROUPING_SETS;
        sets = multiply(binder, sets, bind_sets(binder, *element));
    }
    if (has_sets && block->grouping.keys.count > MOST_GROUPING_KEYS)
        SOL_FAIL(group_by, "GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets may use at most %d keys.",
                 MOST_GROUPING_KEYS);
    if (has_sets)
        block->grouping.sets = sets;
}

static bool set_holds(SolIndexList set, size_t key) {
    SOL_EACH (member, set)
        if (*member == key)
            return true;
    return false;
}

/* Repeats each row for every grouping set. Returns the new keys, and points the calls at the copies of their inputs. */
static SolExprList place_expand(SolBinder *binder, SolExprList keys, SolAggregateCallList calls) {
    SolContext *context = binder->context;
    SolBlock *block = binder->block;
    SolColumnList inputs = {0};
    SOL_EACH (call, calls) {
        SOL_EACH (arg, call->args)
            sol_expr_collect_columns(binder->arena, *arg, &inputs);
        if (call->filter)
            sol_expr_collect_columns(binder->arena, call->filter, &inputs);
    }
    SolColumnList key_inputs = {0};
    SOL_EACH (key, keys) {
        SolColumn column =
            (*key)->kind == SOL_EXPR_COLUMN ? (*key)->column : sol_column_new(context, "key", (*key)->type);
        if ((*key)->kind != SOL_EXPR_COLUMN)
            block->plan = sol_extend(context, block->plan, column, *key);
        SOL_PUSH(binder->arena, &key_inputs, column);
    }
    SolPlan *expand = sol_plan_new(context, SOL_PLAN_EXPAND, block->plan, NULL);
    for (size_t index = 0; index < block->grouping.sets.count; index++) {
        SolExprList row = sol_columns_as_exprs(context, key_inputs);
        for (size_t key = 0; key < row.count; key++)
            if (!set_holds(block->grouping.sets.items[index], key))
                row.items[key] = sol_expr_null(context, row.items[key]->type);
        SOL_PUSH(binder->arena, &row, sol_expr_integer(context, sol_type(SOL_INT), (int64_t)index));
        SOL_EACH (input, inputs)
            SOL_PUSH(binder->arena, &row, sol_expr_column(context, *input));
        SOL_PUSH(binder->arena, &expand->expand, row);
    }
    expand->output = sol_fresh_columns(context, key_inputs);
    SOL_PUSH(binder->arena, &expand->output, sol_column_new(context, "grouping_set", sol_type(SOL_INT)));
    SolExprList expanded_keys = sol_columns_as_exprs(context, expand->output);
    SolColumnList copies = sol_fresh_columns(context, inputs);
    SOL_EACH (copy, copies)
        SOL_PUSH(binder->arena, &expand->output, *copy);
    SolExprList copied = sol_columns_as_exprs(context, copies);
    SOL_EACH (call, calls) {
        SOL_EACH (arg, call->args)
            *arg = sol_expr_substitute(context, *arg, inputs, copied);
        call->filter = call->filter ? sol_expr_substitute(context, call->filter, inputs, copied) : NULL;
    }
    block->plan = expand;
    return expanded_keys;
}

void sol_place_aggregate(SolBinder *binder) {
    SolBlock *block = binder->block;
    SolGrouping *grouping = &block->grouping;
    SolAggregateCallList calls = {0};
    SolExprList keys = sol_place_all(binder, grouping->keys);
    SOL_EACH (key, keys)
        *key = sol_with_sorted_maps(binder, *key);
    SOL_EACH (aggregate, block->aggregates) {
        SolAggregateCall call = aggregate->call;
        call.args = sol_place_all(binder, call.args);
        call.filter = sol_place(binder, call.filter);
        SOL_PUSH(binder->arena, &calls, call);
    }
    grouping->input = block->plan->output;
    if (grouping->sets.count)
        keys = place_expand(binder, keys, calls);
    block->plan = sol_plan_aggregate(binder->context, block->plan, keys, calls);
    for (size_t i = 0; i < calls.count; i++)
        block->plan->output.items[keys.count + i] = block->aggregates.items[i].column;
    grouping->key_columns = block->plan->output;
    grouping->is_placed = true;
    SOL_EACH (deferred, block->deferred)
        deferred->placed = NULL;
}

/* The keys that grouping() or grouping_id() asks about. */
static SolIndexList asked_keys(SolBinder *binder, const SolDeferred *call) {
    SolExprList keys = binder->block->grouping.keys;
    SolExprList args = call->args.count ? call->args : keys;
    SolIndexList asked = {0};
    SOL_EACH (arg, args)
        for (size_t key = 0; key < keys.count; key++)
            if (sol_same_meaning(*arg, keys.items[key]))
                SOL_PUSH(binder->arena, &asked, key);
    if (asked.count != args.count)
        sol_raise_at(call->position,
                     call->column.type->id == SOL_TINYINT ? "GROUPING_COLUMN_MISMATCH" : "GROUPING_ID_COLUMN_MISMATCH",
                     "The arguments must be among the grouping columns.");
    return asked;
}

const SolExpr *sol_place_grouping_id(SolBinder *binder, const SolDeferred *call) {
    SolContext *context = binder->context;
    const SolGrouping *grouping = &binder->block->grouping;
    if (!grouping->is_placed || !grouping->sets.count)
        sol_raise_at(call->position, "UNSUPPORTED_GROUPING_EXPRESSION",
                     "grouping() and grouping_id() need GROUPING SETS, CUBE or ROLLUP.");
    SolIndexList asked = asked_keys(binder, call);
    const SolExpr *set_index = sol_expr_column(context, grouping->key_columns.items[grouping->keys.count]);
    SolExprList branches = {0};
    const SolExpr *id = NULL;
    for (size_t index = 0; index < grouping->sets.count; index++) {
        uint64_t bits = 0;
        SOL_EACH (key, asked)
            bits = bits << 1 | !set_holds(grouping->sets.items[index], *key);
        id = sol_expr_integer(context, call->column.type, (int64_t)bits);
        if (index + 1 < grouping->sets.count)
            SOL_PUSH(binder->arena, &branches,
                     sol_expr_compare(context, SOL_EQ, set_index,
                                      sol_expr_integer(context, set_index->type, (int64_t)index)));
        SOL_PUSH(binder->arena, &branches, id);
    }
    return branches.count > 1 ? sol_expr_case(context, branches) : id;
}
