/* count, count_if and regr_count. */
#include "kernels/aggregate/count.h"

#include "kernels/aggregate/bind.h"

void sol_count_rows(const SolUpdate *update, size_t offset) {
    SolStates states = update->states;
    states.base += offset;
    const SolFewGroups *few = update->few;
    if (few->count) {
        states.groups = few->groups;
        for (size_t i = 0; i < few->count; i++)
            *(uint64_t *)sol_state_at(states, i) += few->rows[i];
        return;
    }
#pragma GCC unroll 4
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        ++*(uint64_t *)sol_state_at(states, row);
}

static void count_update(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state,
                         SOL_UNUSED const SolValue *args) {
    ++*(int64_t *)state;
}

static void count_merge(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target,
                        const void *source) {
    *(int64_t *)target += *(const int64_t *)source;
}

static void count_merge_batch(SOL_UNUSED SolArena *arena, SolStates targets, SolStates sources, size_t count) {
    for (size_t row = 0; row < count; row++)
        *(int64_t *)sol_state_at(targets, row) += *(int64_t *)sol_state_at(sources, row);
}

static SolValue count_result(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    return (SolValue){.i128 = *(uint64_t *)state};
}

static bool count_update_batch(SOL_UNUSED const SolAggregateCall *call, const SolUpdate *update) {
    sol_count_rows(update, 0);
    return true;
}

static bool count_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                               SolVector *result) {
    *result = sol_vector_new(arena, call->type, count);
    int64_t *counts = result->data;
    for (size_t row = 0; row < count; row++)
        counts[row] = *(int64_t *)sol_state_at(states, row);
    return true;
}

static const SolAggregateFunction count_function = {
    .name = "count",
    .state_size = sizeof(int64_t),
    .marks = true,
    .update = count_update,
    .merge = count_merge,
    .result = count_result,
    .merge_batch = count_merge_batch,
    .update_batch = count_update_batch,
    .result_batch = count_result_batch,
};

SolAggregateCall sol_count_all(void) { return (SolAggregateCall){&count_function, .type = sol_type(SOL_BIGINT)}; }

static void bind_count(SolAggregateBinding *binding) {
    SolAggregateCall *call = &binding->call;
    call->type = sol_type(SOL_BIGINT);
    const SolExpr *only = call->args.count == 1 ? call->args.items[0] : NULL;
    if (only && !call->distinct && only->kind == SOL_EXPR_CONSTANT && !only->constant.is_null)
        call->args.count = 0;
}

static void bind_count_if(SolAggregateBinding *binding) {
    sol_binding_need_boolean(binding, 0);
    sol_binding_add_filter(binding, binding->call.args.items[0]);
    binding->call.args.items[0] = sol_expr_boolean(binding->context, true);
    bind_count(binding);
}

static void bind_regr_count(SolAggregateBinding *binding) {
    sol_binding_need_number(binding, 0, false);
    sol_binding_need_number(binding, 1, false);
    bind_count(binding);
}

const SolAggregateEntry sol_count_entries[] = {
    {"count", 0, SIZE_MAX, bind_count, &count_function, SOL_PLAIN_CALL},
    {"count_if", 1, 1, bind_count_if, &count_function, SOL_PLAIN_CALL},
    {"regr_count", 2, 2, bind_regr_count, &count_function, SOL_PLAIN_CALL},
    {0},
};
