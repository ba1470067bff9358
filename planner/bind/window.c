/* Window functions and their frames. */
#include "planner/bind/binder.h"

typedef struct WindowFunction {
    const char *name;
    SolWindowFunction function;
    SolTypeId type; /* VOID for that of the first argument */
    size_t least_args, most_args;
} WindowFunction;

static const WindowFunction *find_function(const char *name) {
    static const WindowFunction functions[] = {
        {"row_number", SOL_WINDOW_ROW_NUMBER, SOL_INT, 0, 0},
        {"rank", SOL_WINDOW_RANK, SOL_INT, 0, 1},
        {"dense_rank", SOL_WINDOW_DENSE_RANK, SOL_INT, 0, 1},
        {"percent_rank", SOL_WINDOW_PERCENT_RANK, SOL_DOUBLE, 0, 1},
        {"cume_dist", SOL_WINDOW_CUME_DIST, SOL_DOUBLE, 0, 0},
        {"ntile", SOL_WINDOW_NTILE, SOL_INT, 0, 1},
        {"lead", SOL_WINDOW_LEAD, SOL_VOID, 1, 3},
        {"lag", SOL_WINDOW_LEAD, SOL_VOID, 1, 3},
        {"nth_value", SOL_WINDOW_NTH_VALUE, SOL_VOID, 2, 2},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(functions); i++)
        if (!strcmp(functions[i].name, name))
            return &functions[i];
    return NULL;
}

bool sol_is_window_function(const char *name) { return find_function(name); }

const SolSyntax *sol_window_of(SolBinder *binder, const SolSyntax *call) {
    const SolSyntax *window = sol_syntax_clause(call, SOL_SYNTAX_WINDOW);
    SolSyntaxList clauses = binder->block->select ? binder->block->select->clauses : (SolSyntaxList){0};
    for (size_t hops = 0; window->names.count; hops++) {
        const SolSyntax *named = NULL;
        SOL_EACH (clause, clauses)
            if ((*clause)->kind == SOL_SYNTAX_WINDOW && sol_name_equal((*clause)->name, window->names.items[0]))
                named = *clause;
        if (!named || hops > clauses.count)
            SOL_FAIL(window, "MISSING_WINDOW_SPECIFICATION", "The window `%s` is not defined.", window->names.items[0]);
        window = named;
    }
    return window;
}

static int64_t bind_count(SolBinder *binder, const SolSyntax *syntax, const char *what, int64_t least) {
    int64_t count = sol_bind_integer(binder, syntax, what);
    if (count < least || count > INT32_MAX)
        SOL_FAIL(syntax, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "%s cannot be %lld.", what, (long long)count);
    return count;
}

static void bind_offset_args(SolBinder *binder, const SolSyntax *syntax, SolWindowCall *call) {
    SolContext *context = binder->context;
    const SolSyntax *const *args = syntax->args.items;
    const SolExpr *value = sol_bind_expression(binder, args[0]);
    call->args = SOL_EXPRS(context, value);
    if (call->function == SOL_WINDOW_NTH_VALUE) {
        call->parameter = bind_count(binder, args[1], "The position", 1);
        return;
    }
    call->parameter = syntax->args.count > 1 ? bind_count(binder, args[1], "The offset", -INT32_MAX) : 1;
    if (sol_syntax_is_call(syntax, "lag"))
        call->parameter = -call->parameter;
    const SolExpr *fallback =
        syntax->args.count > 2 ? sol_bind_expression(binder, args[2]) : sol_expr_null(context, value->type);
    if (!sol_can_cast_implicitly(fallback->type, value->type))
        SOL_FAIL(syntax, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "The default is %s, but the value is %s.",
                 sol_type_name(binder->arena, fallback->type), sol_type_name(binder->arena, value->type));
    SOL_PUSH(binder->arena, &call->args, sol_expr_cast(context, fallback, value->type));
}

/* Returns the result's type. */
static const SolType *bind_function(SolBinder *binder, const SolSyntax *syntax, SolBoundWindow *window) {
    const WindowFunction *function = find_function(syntax->name);
    SolWindowCall *call = &window->call;
    if (!function && !sol_aggregate_exists(syntax->name))
        SOL_FAIL(syntax, "UNSUPPORTED_EXPR_FOR_WINDOW", "`%s` is not an aggregate or window function.", syntax->name);
    if (syntax->flags & SOL_FLAG_DISTINCT)
        SOL_FAIL(syntax, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A window function cannot take DISTINCT.");
    if (!function) {
        call->aggregate = sol_bind_aggregate_call(binder, syntax);
        return call->aggregate.type;
    }
    call->function = function->function;
    call->ignore_nulls = syntax->flags & SOL_FLAG_IGNORE_NULLS;
    if (syntax->args.count < function->least_args || syntax->args.count > function->most_args)
        SOL_FAIL(syntax, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` cannot take %zu arguments.", syntax->name,
                 syntax->args.count);
    if (syntax->clauses.count > 1 || (call->ignore_nulls && function->type != SOL_VOID))
        SOL_FAIL(syntax, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`%s` does not take this clause.",
                 syntax->name);
    if (!window->order_keys.count)
        SOL_FAIL(syntax, "WINDOW_FUNCTION_FRAME_NOT_ORDERED", "`%s` needs a window with ORDER BY.", syntax->name);
    if (call->function == SOL_WINDOW_NTILE)
        call->parameter = syntax->args.count ? bind_count(binder, syntax->args.items[0], "The bucket count", 1) : 1;
    if (function->type != SOL_VOID)
        return sol_type(function->type);
    bind_offset_args(binder, syntax, call);
    return call->args.items[0]->type;
}

/* The order key, moved by the edge's distance. */
static const SolExpr *bind_range_edge(SolBinder *binder, const SolSyntax *edge, SolSortKeyList order) {
    SolContext *context = binder->context;
    if (order.count != 1)
        SOL_FAIL(edge,
                 order.count ? "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER"
                             : "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER",
                 "A RANGE frame with a distance needs exactly one ORDER BY key.");
    const SolExpr *key = order.items[0].expr;
    const SolExpr *distance = sol_bind_foldable(binder, edge->args.items[0]);
    if (!distance || distance->constant.is_null)
        SOL_FAIL(edge, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "The distance must be a constant.");
    bool is_interval = distance->type->id >= SOL_INTERVAL_MONTHS && distance->type->id <= SOL_INTERVAL_CALENDAR;
    bool is_temporal = key->type->id >= SOL_DATE && key->type->id <= SOL_INTERVAL_MICROS;
    bool splits_days = key->type->id == SOL_DATE && is_interval && distance->type->last_unit > SOL_DAY;
    if (sol_type_is_numeric(key->type) && !is_interval)
        distance = sol_expr_cast(context, distance, key->type);
    else if (!(is_temporal && is_interval && !splits_days) &&
             !(key->type->id == SOL_DATE && distance->type->id == SOL_INT))
        SOL_FAIL(edge, "DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE",
                 "A distance of type %s does not fit a key of type %s.", sol_type_name(binder->arena, distance->type),
                 sol_type_name(binder->arena, key->type));
    bool adds = (edge->variant == SOL_FOLLOWING) != order.items[0].descending;
    return sol_expr_cast(context, sol_expr_call(context, adds ? "+" : "-", SOL_EXPRS(context, key, distance)),
                         key->type);
}

static SolFrameEdge bind_edge(SolBinder *binder, const SolSyntax *edge, bool is_range, SolSortKeyList order) {
    if (edge->variant == SOL_CURRENT_ROW)
        return (SolFrameEdge){.kind = is_range ? SOL_EDGE_CURRENT : SOL_EDGE_ROWS};
    if (!edge->args.count)
        return (SolFrameEdge){.kind = SOL_EDGE_UNBOUNDED};
    if (is_range)
        return (SolFrameEdge){.kind = SOL_EDGE_VALUE, .value = bind_range_edge(binder, edge, order)};
    int64_t rows = bind_count(binder, edge->args.items[0], "The number of rows", -INT32_MAX);
    return (SolFrameEdge){.kind = SOL_EDGE_ROWS, .rows = rows * edge->variant};
}

/* A decimal order key, widened so that moving it by a distance does not overflow. */
static const SolExpr *with_room(SolContext *context, const SolExpr *key) {
    const SolType *type = key->type;
    if (type->id != SOL_DECIMAL)
        return key;
    int precision = type->precision < SOL_MAX_NARROW_PRECISION ? SOL_MAX_NARROW_PRECISION : SOL_MAX_PRECISION;
    return sol_expr_cast(context, key, sol_type_decimal(precision, type->scale));
}

static void bind_frame(SolBinder *binder, const SolSyntax *frame, SolBoundWindow *window) {
    SolWindowCall *call = &window->call;
    if (!frame) {
        call->end.kind = window->order_keys.count ? SOL_EDGE_CURRENT : SOL_EDGE_UNBOUNDED;
        return;
    }
    const SolSyntax *start = frame->args.items[0];
    const SolSyntax *end = frame->args.items[1];
    if (frame->flags & SOL_FLAG_RANGE && !window->order_keys.count &&
        (start->variant == SOL_CURRENT_ROW || end->variant == SOL_CURRENT_ROW))
        SOL_FAIL(frame, "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER", "This RANGE frame needs ORDER BY.");
    if (frame->flags & SOL_FLAG_RANGE && (start->args.count || end->args.count) && window->order_keys.count)
        window->order_keys.items[0].expr = with_room(binder->context, window->order_keys.items[0].expr);
    call->start = bind_edge(binder, start, frame->flags & SOL_FLAG_RANGE, window->order_keys);
    call->end = bind_edge(binder, end, frame->flags & SOL_FLAG_RANGE, window->order_keys);
    if ((start->variant == SOL_FOLLOWING && !start->args.count) || (end->variant == SOL_PRECEDING && !end->args.count))
        SOL_FAIL(frame, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "The frame ends before it starts.");
    if (call->start.kind == SOL_EDGE_ROWS && call->end.kind == SOL_EDGE_ROWS && call->start.rows > call->end.rows &&
        start->args.count && end->args.count)
        SOL_FAIL(frame, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON",
                 "The frame ends before it starts.");
    bool is_running = call->start.kind == SOL_EDGE_UNBOUNDED && end->variant == SOL_CURRENT_ROW;
    if (call->function != SOL_WINDOW_AGGREGATE && call->function != SOL_WINDOW_NTH_VALUE &&
        (!is_running || call->function == SOL_WINDOW_LEAD))
        SOL_FAIL(frame, "WINDOW_FUNCTION_AND_FRAME_MISMATCH", "This window function cannot take this frame.");
}

const SolExpr *sol_bind_window(SolBinder *binder, const SolSyntax *call) {
    SolBlock *block = binder->block;
    if (block->clause >= SOL_IN_GROUP_BY || block->clause == SOL_IN_HAVING || block->in_aggregate)
        SOL_FAIL(call, "UNSUPPORTED_EXPR_FOR_OPERATOR",
                 "A window function can stand only in the select list, QUALIFY or ORDER BY, outside any aggregate.");
    const SolSyntax *syntax = sol_window_of(binder, call);
    SolNamedList lambda_parameters = block->lambda_parameters;
    block->lambda_parameters = (SolNamedList){0};
    SolBoundWindow window = {.partition_keys = sol_bind_expressions(binder, syntax->args)};
    SOL_EACH (key, window.partition_keys)
        if (!sol_type_is_orderable((*key)->type))
            SOL_FAIL(syntax, "EXPRESSION_TYPE_IS_NOT_ORDERABLE",
                     "A window cannot be partitioned by a map or a VARIANT.");
    window.order_keys = sol_bind_sort_keys(binder, sol_syntax_clause(syntax, SOL_SYNTAX_ORDER_BY));
    const SolType *type = bind_function(binder, call, &window);
    bind_frame(binder, sol_syntax_clause(syntax, SOL_SYNTAX_FRAME), &window);
    block->lambda_parameters = lambda_parameters;
    window.call.column = sol_column_new(binder->context, call->name, type);
    SOL_PUSH(binder->arena, &block->windows, window);
    return sol_expr_column(binder->context, window.call.column);
}

static bool same_window(const SolBoundWindow *a, const SolBoundWindow *b) {
    bool same = sol_same_exprs(a->partition_keys, b->partition_keys) && a->order_keys.count == b->order_keys.count;
    for (size_t i = 0; same && i < a->order_keys.count; i++) {
        const SolSortKey *first = &a->order_keys.items[i];
        const SolSortKey *second = &b->order_keys.items[i];
        same = first->descending == second->descending && first->nulls_first == second->nulls_first &&
               sol_expr_equal(first->expr, second->expr);
    }
    return same;
}

/* Whether the call's arguments read another window, which must then be computed first. */
static bool needs_window(SolBinder *binder, const SolWindowCall *call) {
    SolExprList args = call->function == SOL_WINDOW_AGGREGATE ? call->aggregate.args : call->args;
    SOL_EACH (arg, args)
        if (sol_reads_window(binder, *arg))
            return true;
    return call->aggregate.filter && sol_reads_window(binder, call->aggregate.filter);
}

static SolWindowCall place_call(SolBinder *binder, SolWindowCall call) {
    call.args = sol_place_all(binder, call.args);
    call.aggregate.args = sol_place_all(binder, call.aggregate.args);
    call.aggregate.filter = sol_place(binder, call.aggregate.filter);
    call.start.value = sol_place(binder, call.start.value);
    call.end.value = sol_place(binder, call.end.value);
    return call;
}

/* Calls over the same partitions and order share a node. */
void sol_place_windows(SolBinder *binder) {
    SolBlock *block = binder->block;
    bool *placed = SOL_NEW_ARRAY(binder->arena, bool, block->windows.count);
    for (size_t first = 0; first < block->windows.count; first++) {
        const SolBoundWindow *window = &block->windows.items[first];
        if (placed[first])
            continue;
        SolWindowPlan node = {.partition_keys = sol_place_all(binder, window->partition_keys)};
        SOL_EACH (key, window->order_keys)
            SOL_PUSH(binder->arena, &node.order_keys,
                     (SolSortKey){sol_place(binder, key->expr), key->descending, key->nulls_first});
        for (size_t i = first; i < block->windows.count; i++) {
            const SolBoundWindow *other = &block->windows.items[i];
            if (i > first && (placed[i] || !same_window(window, other) || needs_window(binder, &other->call)))
                continue;
            placed[i] = true;
            SOL_PUSH(binder->arena, &node.calls, place_call(binder, other->call));
        }
        block->plan = sol_window(binder->context, block->plan, node);
    }
}
