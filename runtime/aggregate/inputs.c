/* What an aggregate node computes from each input row. */
#include "runtime/aggregate/inputs.h"

/* The position of the expression among those from `first` on, to which it is added if need be. */
static size_t position_of(SolArena *arena, SolExprList *exprs, size_t first, const SolExpr *expr) {
    for (size_t i = first; i < exprs->count; i++)
        if (sol_expr_equal(exprs->items[i], expr))
            return i;
    SOL_PUSH(arena, exprs, expr);
    return exprs->count - 1;
}

static void add_plain_call(SolArena *arena, SolAggregateInputs *inputs, size_t index) {
    const SolAggregateCall *call = &inputs->layout->calls[index];
    size_t first = inputs->key_types.count;
    SolFeedCall fed = {.call = index, .filter = -1};
    for (size_t i = 0; i < call->args.count; i++)
        SOL_PUSH(arena, &fed.args, position_of(arena, &inputs->exprs, first, call->args.items[i]) - first);
    if (call->filter && inputs->feed.kind == SOL_FEED_ARGUMENTS)
        fed.filter = (long)(position_of(arena, &inputs->exprs, first, call->filter) - first);
    SOL_PUSH(arena, &inputs->feed.calls, fed);
}

static SolDistinctSet *find_set(SolArena *arena, SolAggregateInputs *inputs, SolDistinctSet wanted) {
    SOL_EACH (set, inputs->distinct_sets)
        if (set->filter == wanted.filter && set->keys.count == wanted.keys.count &&
            !memcmp(set->keys.items, wanted.keys.items, wanted.keys.count * sizeof(size_t)))
            return set;
    for (size_t i = 0; i < wanted.keys.count; i++) {
        const SolType *type = inputs->exprs.items[wanted.keys.items[i]]->type;
        SOL_PUSH(arena, &wanted.key_types, type);
        if (i >= inputs->key_types.count)
            SOL_PUSH(arena, &wanted.feed.types, type);
    }
    SOL_PUSH(arena, &inputs->distinct_sets, wanted);
    return &inputs->distinct_sets.items[inputs->distinct_sets.count - 1];
}

static void add_distinct_call(SolArena *arena, SolAggregateInputs *inputs, size_t index) {
    const SolAggregateCall *call = &inputs->layout->calls[index];
    SolDistinctSet wanted = {.filter = call->filter ? (long)position_of(arena, &inputs->exprs, 0, call->filter) : -1};
    SolFeedCall fed = {.call = index, .filter = -1};
    for (size_t key = 0; key < inputs->key_types.count; key++)
        SOL_PUSH(arena, &wanted.keys, key);
    for (size_t i = 0; i < call->args.count; i++) {
        if (!call->function->takes_counts || i + 1 < call->args.count)
            SOL_PUSH(arena, &wanted.keys, position_of(arena, &inputs->exprs, 0, call->args.items[i]));
        SOL_PUSH(arena, &fed.args, i);
    }
    SolDistinctSet *set = find_set(arena, inputs, wanted);
    SOL_PUSH(arena, &set->feed.calls, fed);
    if (call->function->takes_counts && !set->counts) {
        set->counts = true;
        SOL_PUSH(arena, &set->feed.types, sol_type(SOL_BIGINT));
    }
}

static bool is_distinct(const SolAggregatePlan *plan, size_t call) {
    return plan->calls.items[call].distinct && plan->phase != SOL_AGGREGATE_FINAL;
}

static bool is_better_over_distinct(const SolAggregateCall *call, bool rows_fit) {
    return call->function->over_distinct && !call->distinct && call->args.count == 1 &&
           !(call->function->keeps_rows && rows_fit);
}

SolAggregatePlan sol_aggregate_over_distinct(SolArena *arena, const SolAggregatePlan *plan, bool rows_fit) {
    SolAggregatePlan result = *plan;
    result.calls.items = sol_arena_copy(arena, plan->calls.items, plan->calls.count * sizeof(SolAggregateCall));
    SOL_EACH (call, result.calls) {
        if (plan->phase != SOL_AGGREGATE_WHOLE || !is_better_over_distinct(call, rows_fit))
            continue;
        call->function = call->function->over_distinct;
        call->distinct = true;
        if (call->function->takes_counts) {
            SolExpr *count = SOL_NEW(arena, SolExpr); /* only stands for the argument: it is not evaluated */
            count->type = sol_type(SOL_BIGINT);
            call->args.capacity = 0;
            SOL_PUSH(arena, &call->args, count);
        }
    }
    return result;
}

SolAggregateInputs sol_aggregate_inputs(SolArena *arena, const SolAggregatePlan *plan) {
    SolAggregateInputs inputs = {.layout = sol_state_layout(arena, plan->calls.items, plan->calls.count)};
    inputs.feed.kind = plan->phase == SOL_AGGREGATE_FINAL ? SOL_FEED_SERIALIZED : SOL_FEED_ARGUMENTS;
    for (size_t key = 0; key < plan->keys.count; key++) {
        SOL_PUSH(arena, &inputs.exprs, plan->keys.items[key]);
        SOL_PUSH(arena, &inputs.key_types, plan->keys.items[key]->type);
    }
    for (size_t call = 0; call < plan->calls.count; call++)
        if (!is_distinct(plan, call))
            add_plain_call(arena, &inputs, call);
    for (size_t i = plan->keys.count; i < inputs.exprs.count; i++)
        SOL_PUSH(arena, &inputs.feed.types, inputs.exprs.items[i]->type);
    for (size_t call = 0; call < plan->calls.count; call++)
        if (is_distinct(plan, call))
            add_distinct_call(arena, &inputs, call);

    /* Partial states cannot tell a value that another task has counted. */
    SOL_ASSERT(!inputs.distinct_sets.count || plan->phase == SOL_AGGREGATE_WHOLE);
    bool sets_see_all = false;
    SOL_EACH (set, inputs.distinct_sets)
        sets_see_all |= set->filter < 0;
    inputs.needs_feed = inputs.feed.calls.count || !sets_see_all;
    return inputs;
}
