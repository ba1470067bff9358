/* Sliding with one row, merge and result at a time. */
#include "runtime/window/sliding.h"

typedef struct Queue {
    const SolAggregateCall *call;
    const SolWindowArguments *arguments;
    SolValue *args;
    size_t state_size;
    SolArena *arena; /* holds the states, and is reset when the stacks turn over */
    size_t older_first, newer_first, end;
    char *suffixes;
    void *newer;
    size_t steps; /* rows added so far */
    const SolContext *context;
} Queue;

static void add_row(Queue *queue, void *state, size_t row) {
    if (++queue->steps % SOL_BATCH_ROWS == 0)
        sol_check_interrupt(queue->context);
    const SolVector *filter = &queue->arguments->filter;
    if (filter->type && !(sol_vector_is_valid(filter, row) && SOL_SLOTS(bool, filter)[row]))
        return;
    for (size_t i = 0; i < queue->call->args.count; i++)
        queue->args[i] = sol_vector_get(&queue->arguments->args[i], row);
    sol_aggregate_update(queue->call, queue->arena, state, queue->args);
}

/* Starts again at row `start`, with the rows already taken in as the older ones. If states grow with their rows, a
 * state for each suffix would take quadratic memory and save no time, so those rows are taken in anew. */
static void turn_over(Queue *queue, size_t start) {
    sol_arena_reset(queue->arena);
    queue->older_first = start;
    queue->newer_first = queue->end = queue->call->function->is_holistic ? start : SOL_MAX(start, queue->end);
    size_t count = queue->end - start;
    queue->suffixes = sol_arena_calloc(queue->arena, count + 1, queue->state_size);
    queue->newer = queue->suffixes + count * queue->state_size;
    for (size_t i = count; i-- > 0;) {
        char *suffix = queue->suffixes + i * queue->state_size;
        add_row(queue, suffix, start + i);
        if (i + 1 < count)
            sol_aggregate_merge(queue->call, queue->arena, suffix, suffix + queue->state_size);
    }
}

static SolValue frame_result(Queue *queue, SolArena *scratch, size_t start, const void *before, const void *after) {
    const void *older =
        start < queue->newer_first ? queue->suffixes + (start - queue->older_first) * queue->state_size : NULL;
    if (!before && !older && !after)
        return sol_aggregate_result(queue->call, scratch, queue->newer);
    const void *parts[] = {before, older, queue->newer, after};
    void *state = sol_arena_calloc(scratch, 1, queue->state_size);
    for (size_t i = 0; i < SOL_COUNT_OF(parts); i++)
        if (parts[i])
            sol_aggregate_merge(queue->call, scratch, state, parts[i]);
    return sol_aggregate_result(queue->call, scratch, state);
}

SolVector sol_slide_by_rows(const SolSliding *sliding) {
    const SolWindowRows *rows = sliding->rows;
    const SolAggregateCall *call = sliding->call;
    const SolFrames frames = sliding->frames;
    const SolBeyond *before = &sliding->before;
    const SolBeyond *after = &sliding->after;
    SolMemory *memory = sol_arena_memory(rows->arena);
    Queue queue = {.call = call,
                   .context = rows->context,
                   .arguments = sliding->arguments,
                   .args = SOL_BUFFER(rows->arena, SolValue, call->args.count),
                   .state_size = sol_round_up(sol_aggregate_state_size(call), 8),
                   .arena = sol_arena_create(memory)};
    SolArena *scratch = sol_arena_create(memory);
    SolVector result = sol_vector_new_nulls(rows->arena, call->type, rows->count);
    bool indirect = sol_type_is_indirect(call->type);
    turn_over(&queue, 0);
    SolValue value = SOL_NULL_VALUE;
    for (size_t row = 0; row < rows->count; row++) {
        size_t start = frames.start[row];
        if (!row || row == before->end || row == after->first || start != frames.start[row - 1] ||
            frames.end[row] != frames.end[row - 1]) {
            if (call->function->is_holistic || row % 256 == 0)
                sol_check_interrupt(rows->context);
            if (start > queue.newer_first)
                turn_over(&queue, start);
            while (queue.end < frames.end[row])
                add_row(&queue, queue.newer, queue.end++);
            value = frame_result(&queue, scratch, start, sol_beyond_row(before, row), sol_beyond_row(after, row));
            if (indirect)
                value = sol_value_copy(rows->arena, call->type, &value);
            sol_arena_reset(scratch);
        }
        sol_vector_set(&result, row, &value);
    }
    sol_arena_destroy(scratch);
    sol_arena_destroy(queue.arena);
    return result;
}
