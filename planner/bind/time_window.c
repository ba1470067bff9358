/* window() and session_window(), which give each row a span of time to be grouped by. */
#include "planner/bind/binder.h"

static bool is_time_window(const SolSyntax *syntax) {
    return sol_syntax_is_call(syntax, "window") || sol_syntax_is_call(syntax, "session_window");
}

/* Looks through expressions, but not into their subqueries. */
static void find_time_windows(const SolSyntax *syntax, SolArena *arena, SolSyntaxList *calls) {
    if (is_time_window(syntax))
        SOL_PUSH(arena, calls, syntax);
    SOL_EACH (arg, syntax->args)
        if ((*arg)->kind < SOL_SYNTAX_TABLE)
            find_time_windows(*arg, arena, calls);
}

/* Repeats each row for the windows that hold it. */
static const SolExpr *place_fixed_windows(SolBinder *binder, SolExprList args) {
    SolGeneratePlan node = {.collection = sol_expr_call(binder->context, "window", args)};
    SolColumn window = sol_column_new(binder->context, "window", node.collection->type->fields[0].type);
    SOL_PUSH(binder->arena, &node.entries, window);
    SOL_PUSH(binder->arena, &binder->block->generators, node);
    sol_place_generators(binder);
    return sol_expr_column(binder->context, window);
}

/* Adds max(value) over the frame that starts with the partition and ends at `end`. */
static const SolExpr *place_max(SolBinder *binder, const SolExpr *value, SolWindowPlan window, SolFrameEdge end) {
    SolContext *context = binder->context;
    SolWindowCall call = {
        .column = sol_column_new(context, "max", value->type),
        .aggregate = sol_aggregate_bind(context, &(SolAggregateRequest){"max", .args = SOL_EXPRS(context, value)}),
        .end = end};
    SOL_PUSH(binder->arena, &window.calls, call);
    binder->block->plan = sol_window(context, binder->block->plan, window);
    return sol_expr_column(context, call.column);
}

/* The select item that a key names by its alias, or else the key. The items are bound only after the sessions. */
static const SolSyntax *without_alias(SolBinder *binder, const SolSyntax *key) {
    size_t used;
    if (key->kind != SOL_SYNTAX_NAME || key->names.count > 1 || sol_lookup_name(binder, key, &used))
        return key;
    SOL_EACH (item, binder->block->select->args) {
        const char *name = (*item)->kind == SOL_SYNTAX_ALIAS ? sol_field_name(*item)
                           : is_time_window(*item)           ? (*item)->name
                                                             : NULL;
        if (name && sol_name_equal(name, key->names.items[0]))
            return (*item)->kind == SOL_SYNTAX_ALIAS ? (*item)->args.items[0] : *item;
    }
    return key;
}

static SolExprList other_keys(SolBinder *binder, const SolSyntax *group_by) {
    SolExprList keys = {0};
    SOL_EACH (written, group_by->args) {
        const SolSyntax *key = without_alias(binder, *written);
        if (is_time_window(key))
            continue;
        SolSyntaxList inner_windows = {0};
        find_time_windows(key, binder->arena, &inner_windows);
        if (inner_windows.count || (*written)->kind == SOL_SYNTAX_LITERAL || key->kind == SOL_SYNTAX_GROUPING_SETS ||
            sol_is_all(binder, key))
            SOL_FAIL(
                *written, SOL_UNSUPPORTED,
                "session_window must be a whole key, and is not supported beside positions, ALL or grouping sets.");
        SOL_PUSH(binder->arena, &keys,
                 sol_with_sorted_maps(binder, sol_place(binder, sol_bind_expression(binder, key))));
    }
    return keys;
}

/* A row opens a session if it comes after the end of all before it in its group. */
static void merge_sessions(SolBinder *binder, SolExprList keys, const SolExpr **start, const SolExpr **end) {
    SolContext *context = binder->context;
    SolWindowPlan window = {.partition_keys = keys};
    SOL_PUSH(binder->arena, &window.order_keys, (SolSortKey){.expr = *start});
    const SolExpr *earlier_end = place_max(binder, *end, window, (SolFrameEdge){SOL_EDGE_ROWS, .rows = -1});
    const SolExpr *continues = sol_expr_compare(context, SOL_LE, *start, earlier_end);
    const SolExpr *opening =
        sol_expr_case(context, SOL_EXPRS(context, continues, sol_expr_null(context, (*start)->type), *start));
    *start = place_max(binder, opening, window, (SolFrameEdge){.kind = SOL_EDGE_CURRENT});
    SolWindowPlan session = {.partition_keys = sol_expr_list(context, keys.items, keys.count)};
    SOL_PUSH(binder->arena, &session.partition_keys, *start);
    *end = place_max(binder, *end, session, (SolFrameEdge){.kind = SOL_EDGE_UNBOUNDED});
}

static const SolExpr *place_sessions(SolBinder *binder, const SolSyntax *call, SolExprList args) {
    SolContext *context = binder->context;
    SolBlock *block = binder->block;
    sol_check_arg_count(call, args.count, 2, 2);
    args = sol_place_all(binder, args);
    const SolType *type = sol_type(args.items[0]->type->id == SOL_TIMESTAMP_NTZ ? SOL_TIMESTAMP_NTZ : SOL_TIMESTAMP);
    const SolExpr *gap = args.items[1];
    if (gap->type->id == SOL_STRING)
        gap = sol_expr_cast(context, gap, sol_type(SOL_INTERVAL_CALENDAR));
    const SolExpr *start = sol_expr_cast(context, args.items[0], type);
    const SolExpr *end = sol_expr_call(context, "+", SOL_EXPRS(context, start, gap));
    block->plan =
        sol_plan_filter(context, block->plan, SOL_EXPRS(context, sol_expr_compare(context, SOL_GT, end, start)));
    const SolSyntax *group_by = sol_syntax_clause(block->select, SOL_SYNTAX_GROUP_BY);
    if (group_by)
        merge_sessions(binder, other_keys(binder, group_by), &start, &end);
    SolNamed bounds[] = {{"start", .value = start}, {"end", .value = end}};
    const SolExpr *session = sol_make_struct(binder, (SolNamedList){bounds, SOL_COUNT_OF(bounds), 0});
    SolColumn column = sol_column_new(context, call->name, session->type);
    block->plan = sol_extend(context, block->plan, column, session);
    return sol_expr_column(context, column);
}

void sol_bind_time_window(SolBinder *binder) {
    SolBlock *block = binder->block;
    const SolSyntax *group_by = sol_syntax_clause(block->select, SOL_SYNTAX_GROUP_BY);
    SolSyntaxList calls = {0};
    find_time_windows(block->select, binder->arena, &calls);
    if (group_by)
        find_time_windows(group_by, binder->arena, &calls);
    if (!calls.count)
        return;
    const SolSyntax *call = calls.items[0];
    SolExprList args = sol_bind_expressions(binder, call->args);
    SOL_EACH (other, calls)
        if (*other != call && (!sol_syntax_is_call(*other, call->name) ||
                               !sol_same_exprs(args, sol_bind_expressions(binder, (*other)->args))))
            SOL_FAIL(*other, "MULTIPLE_TIME_WINDOWS", "A SELECT can use only one time window.");
    block->time_window =
        sol_syntax_is_call(call, "window") ? place_fixed_windows(binder, args) : place_sessions(binder, call, args);
    SOL_PUSH(binder->arena, &block->columns,
             (SolNamed){.name = call->name, .value = block->time_window, .hidden = true});
}
