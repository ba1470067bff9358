/* The states of all of an aggregate's calls, side by side in each group. */
#include "kernels/aggregate/states.h"

#include "kernels/aggregate/buffer.h"

const SolStateLayout *sol_state_layout(SolArena *arena, const SolAggregateCall *calls, size_t count) {
    SolStateLayout *layout = SOL_NEW(arena, SolStateLayout);
    *layout = (SolStateLayout){.calls = calls, .call_count = count, .offsets = SOL_BUFFER(arena, size_t, count)};
    layout->serialized.merges = true;
    for (size_t i = 0; i < count; i++) {
        layout->offsets[i] = layout->size;
        layout->size += calls[i].function->state_size;
        layout->is_ordered |= calls[i].function->is_ordered;
        SolFeedCall fed = {.call = i, .filter = -1};
        SOL_PUSH(arena, &fed.args, i);
        SOL_PUSH(arena, &layout->serialized.calls, fed);
        SOL_PUSH(arena, &layout->serialized.types, sol_type(SOL_BINARY));
    }
    return layout;
}

static SolStates states_of_call(const SolStateLayout *layout, SolStates states, size_t call) {
    states.base += layout->offsets[call];
    return states;
}

static void merge_column(const SolAggregateCall *call, const SolUpdate *update) {
    SolVector flat = sol_vector_flatten(update->scratch, &update->args[0]->vector, update->rows);
    for (size_t row = 0; row < update->rows; row++)
        if (sol_vector_is_valid(&flat, row))
            sol_aggregate_merge_serialized(call, update->arena, update->scratch, sol_state_at(update->states, row),
                                           &SOL_SLOTS(SolString, &flat)[row]);
}

void sol_states_update(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolWordRows keys,
                       const SolFeed *feed, SolOperand *const *columns) {
    SolStates states = sol_group_table_find(table, scratch, keys);
    SolFewGroups few = sol_few_groups(states.groups, keys.count, table->limit);
    bool is_marked = false;
    for (size_t i = 0; i < feed->calls.count; i++) {
        const SolFeedCall *fed = &feed->calls.items[i];
        const SolAggregateCall *call = &layout->calls[fed->call];
        SolOperand **args = SOL_BUFFER(scratch, SolOperand *, fed->args.count);
        for (size_t argument = 0; argument < fed->args.count; argument++)
            args[argument] = columns[fed->args.items[argument]];
        SolUpdate update = {table->arena, scratch, states_of_call(layout, states, fed->call), keys.count, args, &few};
        if (feed->merges)
            merge_column(call, &update);
        else if (sol_aggregate_update_batch(call, update, fed->filter < 0 ? NULL : columns[fed->filter]))
            is_marked |= call->function->marks;
    }
    if (!is_marked)
        sol_group_table_mark(table, few.count ? few.groups : states.groups, few.count ? few.count : keys.count);
}

void sol_states_merge(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolGroups groups) {
    size_t count = groups.keys.count;
    SolStates states = sol_group_table_find(table, scratch, groups.keys);
    for (size_t i = 0; i < layout->call_count; i++)
        sol_aggregate_merge_batch(&layout->calls[i], table->arena, states_of_call(layout, states, i),
                                  states_of_call(layout, groups.states, i), count);
    sol_group_table_mark(table, states.groups, count);
}

bool sol_states_have_buffers(const SolStateLayout *layout, SolStates states, size_t count) {
    SolBufferLink links = 0;
    for (size_t i = 0; i < layout->call_count; i++)
        for (size_t row = 0; row < count && layout->calls[i].function->grows; row++)
            links |= *(SolBufferLink *)sol_state_at(states_of_call(layout, states, i), row);
    return links & SOL_LINKED;
}

void sol_states_serialize(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                          SolVector *vectors) {
    for (size_t i = 0; i < layout->call_count; i++) {
        vectors[i] = sol_vector_new(arena, sol_type(SOL_BINARY), count);
        for (size_t row = 0; row < count; row++)
            SOL_SLOTS(SolString, &vectors[i])
            [row] =
                sol_aggregate_serialize(&layout->calls[i], arena, sol_state_at(states_of_call(layout, states, i), row));
    }
}

void sol_states_results(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                        SolVector *vectors) {
    for (size_t i = 0; i < layout->call_count; i++)
        vectors[i] = sol_aggregate_result_batch(&layout->calls[i], arena, states_of_call(layout, states, i), count);
}
