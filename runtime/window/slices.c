/* Evaluates a window a slice at a time, with what its frames need of the rows before and after. */
#include "runtime/window/slices.h"

#include "kernels/aggregate/function.h"

/* How the runs of one kind meet a slice. */
typedef struct Runs {
    bool continues; /* its first row is in the same run as the row before */
    bool is_one_run;
    SolOverhang head, tail;    /* its own rows in its first run, and in its last */
    SolOverhang before, after; /* the other slices' rows in those runs */
} Runs;

typedef struct Slice {
    size_t first_chunk, end_chunk;
    size_t rows;
    Runs runs[SOL_RUN_KINDS];
} Slice;

typedef struct SolSlices {
    SolCollector *collector;
    SolStore *sorted;
    uint64_t reach; /* how far a call looks by rows. No slice but the last is shorter, so its neighbours suffice */
    SOL_LIST(Slice) list;
} Slices;

static bool can_slice(const SolWindowCall *call) {
    if (call->function == SOL_WINDOW_AGGREGATE)
        return !call->aggregate.function->is_holistic && !call->start.value && !call->end.value;
    return call->function != SOL_WINDOW_NTH_VALUE && !call->ignore_nulls;
}

bool sol_window_can_slice(const SolWindowPlan *plan) {
    SOL_EACH (call, plan->calls)
        if (!can_slice(call))
            return false;
    return true;
}

static uint64_t distance(int64_t rows) { return rows < 0 ? -(uint64_t)rows : (uint64_t)rows; }

static uint64_t find_reach(const SolWindowPlan *plan) {
    uint64_t reach = 0;
    SOL_EACH (call, plan->calls) {
        if (call->function == SOL_WINDOW_LEAD)
            reach = SOL_MAX(reach, distance(call->parameter));
        if (call->function == SOL_WINDOW_AGGREGATE)
            reach = SOL_MAX(reach, SOL_MAX(distance(call->start.rows), distance(call->end.rows)));
    }
    return reach;
}

static bool store_rows(SolOperator *op, SolWorker *worker, const SolBatch *rows) {
    sol_collector_add(((SolWindow *)op)->slices->collector, worker, rows);
    return true;
}

static void store_range(SolOperator *op, SolWorker *worker, size_t range) {
    SolRanges *ranges = (SolRanges *)op;
    SolWorker in_range = {.index = worker->index, .scratch = worker->scratch, .order = range};
    sol_range_stream(ranges, &in_range, range, (SolLimit){.count = sol_range_rows(ranges, range)}, store_rows);
}

static void cut_slices(SolOperator *op, Slices *slices, uint64_t rows_each) {
    for (size_t chunk = 0; chunk < sol_store_chunk_count(slices->sorted); chunk++) {
        if (!chunk || slices->list.items[slices->list.count - 1].rows >= rows_each)
            SOL_PUSH(op->arena, &slices->list, (Slice){.first_chunk = chunk});
        Slice *slice = &slices->list.items[slices->list.count - 1];
        slice->end_chunk = chunk + 1;
        slice->rows += sol_store_chunk_rows(slices->sorted, chunk);
    }
}

static SolOverhang summarize(const SolWindow *window, SolArena *arena, const SolWindowRows *rows,
                             const SolBatch *sorted, size_t first, size_t end) {
    const SolWindowPlan *plan = &window->ranges.base.plan->window;
    SolOverhang summary = {end - first, 0, SOL_NEW_ARRAY(arena, void *, plan->calls.count)};
    for (size_t row = first; row < end; row++)
        summary.peer_runs += rows->starts_peers[row];
    for (size_t i = 0; i < plan->calls.count; i++) {
        SolWindowArguments arguments = sol_window_arguments(window, rows->arena, sorted, i);
        if (plan->calls.items[i].function == SOL_WINDOW_AGGREGATE)
            summary.states[i] =
                sol_window_accumulate(rows, arena, &plan->calls.items[i].aggregate, &arguments, first, end);
    }
    return summary;
}

/* Reads the chunk before the slice too, to see which runs go on. */
static void survey_slice(SolOperator *op, SolWorker *worker, size_t index) {
    SolWindow *window = (SolWindow *)op;
    Slice *slice = &window->slices->list.items[index];
    SolBatch sorted = sol_layout_read(&window->ranges.layout, worker->scratch, window->slices->sorted,
                                      slice->first_chunk - (index > 0), slice->end_chunk);
    SolWindowRows rows = sol_window_find_runs(window, worker->scratch, &sorted);
    SolArena *arena = sol_arena_create(op->memory);
    size_t first = sorted.rows - slice->rows;
    for (SolRunKind kind = 0; kind < SOL_RUN_KINDS; kind++) {
        const uint8_t *starts = sol_window_starts(&rows, kind);
        size_t head_end = sol_window_run_end(starts, first);
        Runs *runs = &slice->runs[kind];
        runs->continues = !starts[first];
        runs->is_one_run = head_end == sorted.rows;
        runs->head = summarize(window, arena, &rows, &sorted, first, head_end);
        runs->tail = runs->is_one_run
                         ? runs->head
                         : summarize(window, arena, &rows, &sorted, sol_window_last_run(&rows, starts), sorted.rows);
    }
}

static SolOverhang join_overhangs(SolOperator *op, SolOverhang earlier, SolOverhang later) {
    if (!earlier.rows || !later.rows)
        return earlier.rows ? earlier : later;
    const SolWindowPlan *plan = &op->plan->window;
    SolOverhang both = {earlier.rows + later.rows, earlier.peer_runs + later.peer_runs,
                        SOL_NEW_ARRAY(op->arena, void *, plan->calls.count)};
    for (size_t i = 0; i < plan->calls.count; i++) {
        const SolAggregateCall *call = &plan->calls.items[i].aggregate;
        if (!earlier.states[i])
            continue;
        both.states[i] = sol_arena_calloc(op->arena, 1, sol_round_up(sol_aggregate_state_size(call), 8));
        sol_aggregate_merge(call, op->arena, both.states[i], earlier.states[i]);
        sol_aggregate_merge(call, op->arena, both.states[i], later.states[i]);
    }
    return both;
}

static void find_overhangs(SolOperator *op, Slice *slices, size_t count, SolRunKind kind) {
    for (size_t i = 1; i < count; i++) {
        const Runs *previous = &slices[i - 1].runs[kind];
        if (slices[i].runs[kind].continues)
            slices[i].runs[kind].before =
                previous->is_one_run ? join_overhangs(op, previous->before, previous->tail) : previous->tail;
    }
    for (size_t i = count - 1; i > 0; i--) {
        const Runs *next = &slices[i].runs[kind];
        if (next->continues)
            slices[i - 1].runs[kind].after =
                next->is_one_run ? join_overhangs(op, next->head, next->after) : next->head;
    }
}

size_t sol_slices_prepare(SolWindow *window) {
    SolRanges *ranges = &window->ranges;
    SolOperator *op = &ranges->base;
    Slices *slices = window->slices = SOL_NEW(op->arena, Slices);
    slices->reach = find_reach(&op->plan->window);
    uint64_t rows_each = SOL_MAX(sol_ranges_rows_at_once(ranges), slices->reach);
    sol_ranges_cut(ranges, ranges->layout.keys.count);
    slices->collector = sol_collector_create(op->context, op->memory, op->threads, ranges->layout.types);
    sol_run_tasks(op, ranges->count, store_range);
    slices->sorted = sol_collector_finish(slices->collector);
    sol_ranges_release(ranges);
    cut_slices(op, slices, sol_window_can_slice(&op->plan->window) ? rows_each : UINT64_MAX);
    if (slices->list.count > 1) {
        op->metrics->path = "slices";
        sol_run_tasks(op, slices->list.count, survey_slice);
        for (SolRunKind kind = 0; kind < SOL_RUN_KINDS; kind++)
            find_overhangs(op, slices->list.items, slices->list.count, kind);
    }
    return slices->list.count;
}

void sol_slices_emit(SolWindow *window, SolWorker *worker, size_t index) {
    const Slices *slices = window->slices;
    const Slice *slice = &slices->list.items[index];
    const Slice *first = slice - (slices->reach && index > 0);
    const Slice *last = slice + (slices->reach && index + 1 < slices->list.count);
    SolBatch sorted =
        sol_layout_read(&window->ranges.layout, worker->scratch, slices->sorted, first->first_chunk, last->end_chunk);
    SolWindowRows rows = sol_window_find_runs(window, worker->scratch, &sorted);
    for (SolRunKind kind = 0; kind < SOL_RUN_KINDS; kind++) {
        rows.before[kind] = first->runs[kind].before;
        rows.after[kind] = last->runs[kind].after;
    }
    sol_window_emit(window, worker, &rows, &sorted, (SolLimit){slice->rows, first < slice ? first->rows : 0});
}
