/* The states of all of an aggregate's calls, side by side in each group. */
#include "kernels/aggregate/states.h"

#include "kernels/aggregate/buffer.h"

const SolStateLayout *sol_state_layout(SolArena *arena, const SolAggregateCall *calls, size_t count) {
    SolStateLayout *layout = SOL_NEW(arena, SolStateLayout);
    *layout = (SolStateLayout){.calls = calls, .call_count = count, .offsets = SOL_BUFFER(arena, size_t, count)};
    layout->serialized.kind = SOL_FEED_SERIALIZED;
    layout->words.kind = SOL_FEED_WORDS;
    for (size_t i = 0; i < count; i++) {
        layout->offsets[i] = layout->size;
        layout->size += calls[i].function->state_size;
        layout->is_ordered |= calls[i].function->is_ordered;
        layout->keeps_rows |= calls[i].function->keeps_rows;
        SolFeedCall fed = {.call = i, .filter = -1};
        SOL_PUSH(arena, &fed.args, i);
        SOL_PUSH(arena, &layout->serialized.calls, fed);
        SOL_PUSH(arena, &layout->serialized.types, sol_type(SOL_BINARY));
    }
    for (size_t offset = 0; offset < layout->size; offset += sizeof(uint64_t))
        SOL_PUSH(arena, &layout->words.types, sol_type(SOL_BIGINT));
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

static SolStates states_from_words(const SolStateLayout *layout, SolArena *scratch, SolOperand *const *columns,
                                   size_t count) {
    size_t width = layout->words.types.count;
    int64_t *states = SOL_BUFFER(scratch, int64_t, width * count);
    for (size_t word = 0; word < width; word++) {
        const int64_t *column = sol_operand_words(scratch, columns[word], count);
        for (size_t row = 0; row < count; row++)
            states[row * width + word] = column[row];
    }
    return (SolStates){(char *)states, layout->size, sol_sequence(scratch, 0, count)};
}

void sol_states_update(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolWordRows keys,
                       const SolFeed *feed, SolOperand *const *columns) {
    if (feed->kind == SOL_FEED_WORDS) {
        SolGroups groups = {keys, states_from_words(layout, scratch, columns, keys.count)};
        sol_states_merge(layout, table, scratch, groups);
        return;
    }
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
        if (feed->kind == SOL_FEED_SERIALIZED)
            merge_column(call, &update);
        else if (sol_aggregate_update_batch(call, update, fed->filter < 0 ? NULL : columns[fed->filter]))
            is_marked |= call->function->marks;
    }
    if (!is_marked)
        sol_group_table_mark(table, few.count ? few.groups : states.groups, few.count ? few.count : keys.count);
}

void sol_states_combine(const SolStateLayout *layout, SolArena *arena, SolStates targets, SolStates sources,
                        size_t count) {
    for (size_t i = 0; i < layout->call_count; i++)
        sol_aggregate_merge_batch(&layout->calls[i], arena, states_of_call(layout, targets, i),
                                  states_of_call(layout, sources, i), count);
}

void sol_states_merge(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolGroups groups) {
    SolStates states = sol_group_table_find(table, scratch, groups.keys);
    sol_states_combine(layout, table->arena, states, groups.states, groups.keys.count);
    sol_group_table_mark(table, states.groups, groups.keys.count);
}

static bool have_buffers(const SolStateLayout *layout, SolStates states, size_t count) {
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
        SolString *slots = vectors[i].data;
        SolStates own = states_of_call(layout, states, i);
        for (size_t row = 0; row < count && layout->calls[i].function->grows; row++)
            sol_buffer_prefetch(sol_state_at(own, row));
        for (size_t row = 0; row < count; row++)
            slots[row] = sol_aggregate_serialize(&layout->calls[i], arena, sol_state_at(own, row));
    }
}

const SolFeed *sol_states_as_columns(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                                     SolBatch *columns) {
    if (have_buffers(layout, states, count)) {
        *columns = sol_batch_new(arena, layout->call_count, count);
        sol_states_serialize(layout, arena, states, count, columns->columns);
        return &layout->serialized;
    }
    *columns = sol_batch_new(arena, layout->words.types.count, count);
    for (size_t word = 0; word < columns->column_count; word++) {
        columns->columns[word] = sol_vector_new(arena, sol_type(SOL_BIGINT), count);
        int64_t *words = columns->columns[word].data;
        for (size_t row = 0; row < count; row++)
            words[row] = ((const int64_t *)sol_state_at(states, row))[word];
    }
    return &layout->words;
}

void sol_states_results(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                        SolVector *vectors) {
    for (size_t i = 0; i < layout->call_count; i++)
        vectors[i] = sol_aggregate_result_batch(&layout->calls[i], arena, states_of_call(layout, states, i), count);
}
