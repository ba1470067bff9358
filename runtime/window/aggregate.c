/* Aggregates over windows: those whose frames do not overlap here, and the others in sliding.h. */
#include "kernels/aggregate/group_table.h"
#include "runtime/window/sliding.h"

void sol_window_update(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                       const SolWindowArguments *arguments, SolStates states, size_t first, size_t end) {
    SolArena *scratch = sol_arena_create(sol_arena_memory(rows->arena));
    SolBatch args = {rows->count, call->args.count, (SolVector *)arguments->args};
    for (; first < end; first += SOL_BATCH_ROWS, states.groups += SOL_BATCH_ROWS) {
        sol_check_interrupt(rows->context);
        SolBatch batch = sol_batch_slice(scratch, &args, first, SOL_MIN(end - first, SOL_BATCH_ROWS));
        SolOperand filter = {.vector =
                                 arguments->filter.type ? sol_vector_slice(&arguments->filter, first) : (SolVector){0}};
        SolFewGroups few = sol_few_groups(states.groups, batch.rows, SIZE_MAX);
        SolUpdate update = {.arena = arena,
                            .scratch = scratch,
                            .states = states,
                            .rows = batch.rows,
                            .args = sol_operands(scratch, &batch),
                            .few = &few};
        sol_aggregate_update_batch(call, update, filter.vector.type ? &filter : NULL);
        sol_arena_reset(scratch);
    }
    sol_arena_destroy(scratch);
}

void *sol_window_accumulate(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                            const SolWindowArguments *arguments, size_t first, size_t end) {
    size_t size = sol_round_up(sol_aggregate_state_size(call), 8);
    SolStates states = {sol_arena_calloc(arena, 1, size), size, SOL_NEW_ARRAY(rows->arena, uint32_t, end - first)};
    sol_window_update(rows, arena, call, arguments, states, first, end);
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
    sol_window_update(rows, arena, call, arguments, states, 0, rows->count);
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

static SolBeyond find_beyond(const SolWindowRows *rows, const SolFrameEdge *edge, bool is_end, size_t call) {
    SolRunKind kind = edge->kind == SOL_EDGE_UNBOUNDED ? SOL_RUN_PARTITION : SOL_RUN_PEERS;
    const SolOverhang *overhang = is_end ? &rows->after[kind] : &rows->before[kind];
    if (!overhang->rows || (edge->kind != SOL_EDGE_UNBOUNDED && edge->kind != SOL_EDGE_CURRENT))
        return (SolBeyond){0};
    const uint8_t *starts = sol_window_starts(rows, kind);
    return (SolBeyond){overhang->states[call], is_end ? sol_window_last_run(rows, starts) : 0,
                       is_end ? rows->count : sol_window_run_end(starts, 0)};
}

SolVector sol_window_aggregate(const SolWindowRows *rows, const SolWindowCall *call,
                               const SolWindowArguments *arguments) {
    bool spans_partition = call->start.kind == SOL_EDGE_UNBOUNDED && call->end.kind == SOL_EDGE_UNBOUNDED;
    if (spans_partition || (call->start.kind == SOL_EDGE_CURRENT && call->end.kind == SOL_EDGE_CURRENT))
        return aggregate_runs(rows, &call->aggregate, arguments, spans_partition ? SOL_RUN_PARTITION : SOL_RUN_PEERS);
    SolSliding sliding = {.rows = rows,
                          .call = &call->aggregate,
                          .arguments = arguments,
                          .frames = sol_window_frames(rows, call, arguments),
                          .before = find_beyond(rows, &call->start, false, arguments->call),
                          .after = find_beyond(rows, &call->end, true, arguments->call)};
    const SolAggregateFunction *function = call->aggregate.function;
    if (function->result_by_rank && call->aggregate.args.count == 1)
        return sol_slide_by_ranks(&sliding);
    /* Sums can grow too, but hardly ever do. */
    return !function->grows || function->result_batch ? sol_slide_in_batches(&sliding) : sol_slide_by_rows(&sliding);
}
