/* Aggregates over frames. A frame is a queue, kept as two stacks: one state for each suffix of its older rows, and
 * one state for its newer rows. So any aggregate that can merge slides at a constant cost for each row. */
#include "kernels/aggregate/group_table.h"
#include "runtime/window/functions.h"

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

/* The state that the frames of the rows from `first` up to `end` have outside the rows at hand. */
typedef struct Beyond {
    const void *state;
    size_t first, end;
} Beyond;

static Beyond find_beyond(const SolWindowRows *rows, const SolFrameEdge *edge, bool is_end, size_t call) {
    SolRunKind kind = edge->kind == SOL_EDGE_UNBOUNDED ? SOL_RUN_PARTITION : SOL_RUN_PEERS;
    const SolOverhang *overhang = is_end ? &rows->after[kind] : &rows->before[kind];
    if (!overhang->rows || (edge->kind != SOL_EDGE_UNBOUNDED && edge->kind != SOL_EDGE_CURRENT))
        return (Beyond){0};
    const uint8_t *starts = sol_window_starts(rows, kind);
    return (Beyond){overhang->states[call], is_end ? sol_window_last_run(rows, starts) : 0,
                    is_end ? rows->count : sol_window_run_end(starts, 0)};
}

static const void *beyond_row(const Beyond *beyond, size_t row) {
    return row >= beyond->first && row < beyond->end ? beyond->state : NULL;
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

static SolVector slide(const SolWindowRows *rows, const SolWindowCall *window_call,
                       const SolWindowArguments *arguments) {
    const SolAggregateCall *call = &window_call->aggregate;
    SolFrames frames = sol_window_frames(rows, window_call, arguments);
    Beyond before = find_beyond(rows, &window_call->start, false, arguments->call);
    Beyond after = find_beyond(rows, &window_call->end, true, arguments->call);
    SolMemory *memory = sol_arena_memory(rows->arena);
    Queue queue = {.call = call,
                   .context = rows->context,
                   .arguments = arguments,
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
        if (!row || row == before.end || row == after.first || start != frames.start[row - 1] ||
            frames.end[row] != frames.end[row - 1]) {
            if (call->function->is_holistic || row % 256 == 0)
                sol_check_interrupt(rows->context);
            if (start > queue.newer_first)
                turn_over(&queue, start);
            while (queue.end < frames.end[row])
                add_row(&queue, queue.newer, queue.end++);
            value = frame_result(&queue, scratch, start, beyond_row(&before, row), beyond_row(&after, row));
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

/* The groups of `states` are those of the rows from `first` up to `end`. What states grow goes to `arena`. */
static void update_groups(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                          const SolWindowArguments *arguments, SolStates states, size_t first, size_t end) {
    SolArena *scratch = sol_arena_create(sol_arena_memory(rows->arena));
    SolBatch args = {rows->count, call->args.count, (SolVector *)arguments->args};
    for (; first < end; first += SOL_BATCH_ROWS, states.groups += SOL_BATCH_ROWS) {
        sol_check_interrupt(rows->context);
        SolBatch batch = sol_batch_slice(scratch, &args, first, SOL_MIN(end - first, SOL_BATCH_ROWS));
        SolOperand filter = {.vector =
                                 arguments->filter.type ? sol_vector_slice(&arguments->filter, first) : (SolVector){0}};
        SolUpdate update = {.arena = arena,
                            .scratch = scratch,
                            .states = states,
                            .rows = batch.rows,
                            .args = sol_operands(scratch, &batch),
                            .few = &(SolFewGroups){0}};
        sol_aggregate_update_batch(call, update, filter.vector.type ? &filter : NULL);
        sol_arena_reset(scratch);
    }
    sol_arena_destroy(scratch);
}

void *sol_window_accumulate(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                            const SolWindowArguments *arguments, size_t first, size_t end) {
    size_t size = sol_round_up(sol_aggregate_state_size(call), 8);
    SolStates states = {sol_arena_calloc(arena, 1, size), size, SOL_NEW_ARRAY(rows->arena, uint32_t, end - first)};
    update_groups(rows, arena, call, arguments, states, first, end);
    return states.base;
}

/* Where frames do not overlap, they are the groups of an ordinary aggregate. */
static SolVector aggregate_runs(const SolWindowRows *rows, const SolAggregateCall *call,
                                const SolWindowArguments *arguments, SolRunKind kind) {
    const uint8_t *starts = sol_window_starts(rows, kind);
    uint32_t *groups = SOL_BUFFER(rows->arena, uint32_t, rows->count);
    uint32_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        count += starts[row];
        groups[row] = count - 1;
    }
    size_t stride = sol_round_up(sol_aggregate_state_size(call), 8);
    /* A scope of their own, as large states are blocks that rewinding an arena would not free. */
    SolMemory *memory = sol_memory_create(sol_arena_memory(rows->arena));
    SolArena *arena = sol_arena_create(memory);
    SolStates states = {sol_arena_calloc(arena, count, stride), stride, groups};
    if (rows->before[kind].rows)
        sol_aggregate_merge(call, arena, states.base, rows->before[kind].states[arguments->call]);
    update_groups(rows, arena, call, arguments, states, 0, rows->count);
    if (rows->after[kind].rows)
        sol_aggregate_merge(call, arena, states.base + (count - 1) * stride, rows->after[kind].states[arguments->call]);
    states.groups = sol_sequence(arena, 0, count);
    SolVector results = sol_aggregate_result_batch(call, arena, states, count);
    if (sol_type_is_indirect(call->type))
        results = sol_vector_copy(rows->arena, &results, count);
    results = sol_vector_take(rows->arena, &results, groups, rows->count);
    sol_memory_destroy(memory);
    return results;
}

SolVector sol_window_aggregate(const SolWindowRows *rows, const SolWindowCall *call,
                               const SolWindowArguments *arguments) {
    bool spans_partition = call->start.kind == SOL_EDGE_UNBOUNDED && call->end.kind == SOL_EDGE_UNBOUNDED;
    if (spans_partition || (call->start.kind == SOL_EDGE_CURRENT && call->end.kind == SOL_EDGE_CURRENT))
        return aggregate_runs(rows, &call->aggregate, arguments, spans_partition ? SOL_RUN_PARTITION : SOL_RUN_PEERS);
    return slide(rows, call, arguments);
}
