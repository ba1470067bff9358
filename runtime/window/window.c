/* The window operator. Its input is cut into ranges of the partition keys, and each range is a morsel that sorts its
 * rows and runs the calls. With no partition keys, ranges of the order keys are sorted in parallel first. */
#include "runtime/classes.h"
#include "runtime/sort/ranges.h"
#include "runtime/window/contenders.h"
#include "runtime/window/functions.h"

/* Where a call's expressions are kept; -1 for one that it lacks. */
typedef struct CallColumns {
    SolIndexList args;
    long filter, start, end;
} CallColumns;

typedef struct Window {
    SolRanges ranges;
    CallColumns *calls;
    SolBatch *sorted_ranges; /* with no partition keys */
} Window;

static long keep_if_present(SolSortLayout *layout, const SolExpr *expr) {
    return expr ? (long)sol_layout_keep(layout, expr) : -1;
}

static CallColumns keep_arguments(SolSortLayout *layout, const SolWindowCall *call) {
    CallColumns columns = {.filter = keep_if_present(layout, call->aggregate.filter),
                           .start = keep_if_present(layout, call->start.value),
                           .end = keep_if_present(layout, call->end.value)};
    SolExprList args = call->function == SOL_WINDOW_AGGREGATE ? call->aggregate.args : call->args;
    SOL_EACH (arg, args)
        SOL_PUSH(layout->op->arena, &columns.args, sol_layout_keep(layout, *arg));
    return columns;
}

static void window_start(SolOperator *op) {
    Window *window = (Window *)op;
    const SolWindowPlan *plan = &op->plan->window;
    SolSortLayout *layout = &window->ranges.layout;
    layout->op = op;
    SOL_EACH (key, plan->partition_keys)
        sol_layout_add_key(layout, (SolSortKey){.expr = *key, .nulls_first = true});
    SOL_EACH (key, plan->order_keys)
        sol_layout_add_key(layout, *key);
    sol_layout_keep_passed(layout);
    window->calls = SOL_BUFFER(op->arena, CallColumns, plan->calls.count);
    for (size_t i = 0; i < plan->calls.count; i++)
        window->calls[i] = keep_arguments(layout, &plan->calls.items[i]);
    sol_ranges_start(&window->ranges);
}

typedef struct Intake {
    SolEvaluator *evaluator;
    SolContenders *contenders; /* may be NULL */
} Intake;

static void window_open(SolOperator *op, void *local, SolArena *arena) {
    const SolSortLayout *layout = &((SolRanges *)op)->layout;
    *(Intake *)local = (Intake){sol_layout_evaluator(layout, arena), sol_contenders_create(layout, arena)};
}

static void window_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolRanges *ranges = (SolRanges *)op;
    Intake *intake = sol_local(op, worker);
    SolBatch kept = sol_layout_evaluate(&ranges->layout, worker, intake->evaluator, batch);
    if (intake->contenders)
        kept = sol_contenders_admit(intake->contenders, worker->scratch, &kept);
    sol_collector_add(ranges->collector, worker, &kept);
}

/* The range's rows in order; their slots are in `arena`, and what those point to is in the worker's scratch. */
static SolBatch sort_range(Window *window, SolWorker *worker, SolArena *arena, size_t range) {
    const SolRanges *ranges = &window->ranges;
    SolBatch rows = sol_range_read(ranges, worker->scratch, range);
    SolSortKeys keys = sol_layout_keys(&ranges->layout, worker->scratch, &rows, ranges->layout.keys.count);
    if (sol_range_is_tied(range)) {
        keys.columns += ranges->key_count;
        keys.column_count -= ranges->key_count;
    }
    return sol_batch_take(arena, &rows, sol_sort_rows(ranges->base.context, worker->scratch, &keys), rows.rows);
}

static void sort_and_keep_range(SolOperator *op, SolWorker *worker, size_t range) {
    Window *window = (Window *)op;
    SolArena *arena = sol_arena_create(op->memory);
    SolBatch *sorted = &window->sorted_ranges[range];
    *sorted = sort_range(window, worker, arena, range);
    for (size_t i = 0; i < sorted->column_count; i++)
        sol_vector_own(arena, &sorted->columns[i], sorted->rows);
}

static void window_input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    Window *window = (Window *)op;
    SolRanges *ranges = &window->ranges;
    size_t partition_keys = op->plan->window.partition_keys.count;
    sol_ranges_cut(ranges, partition_keys ? partition_keys : ranges->layout.keys.count);
    if (!partition_keys && ranges->count > 1) {
        window->sorted_ranges = SOL_BUFFER(op->arena, SolBatch, ranges->count);
        sol_run_tasks(op, ranges->count, sort_and_keep_range);
    }
    sol_schedule(op, window->sorted_ranges ? 1 : ranges->count);
}

static SolWindowRows find_runs(Window *window, SolArena *arena, const SolBatch *sorted) {
    const SolOperator *op = &window->ranges.base;
    const SolSortLayout *layout = &window->ranges.layout;
    size_t partition_keys = op->plan->window.partition_keys.count;
    SolSortKeys keys = sol_layout_keys(layout, arena, sorted, layout->keys.count);
    uint8_t *starts_partition = SOL_NEW_ARRAY(arena, uint8_t, sorted->rows + 1);
    starts_partition[0] = starts_partition[sorted->rows] = 1;
    for (size_t i = 0; i < partition_keys; i++)
        sol_mark_changes(&keys.columns[i].values, sorted->rows, starts_partition);
    uint8_t *starts_peers = sol_arena_copy(arena, starts_partition, sorted->rows + 1);
    for (size_t i = partition_keys; i < keys.column_count; i++)
        sol_mark_changes(&keys.columns[i].values, sorted->rows, starts_peers);
    return (SolWindowRows){op->context,      arena,        sorted->rows,
                           starts_partition, starts_peers, keys.columns + partition_keys};
}

static SolBatch drop_low_ranks(const SolWindowRows *rows, const SolBatch *sorted, uint64_t rank_limit) {
    uint32_t *positions = SOL_BUFFER(rows->arena, uint32_t, rows->count);
    size_t count = 0;
    for (size_t first = 0; first < rows->count; first = sol_window_run_end(rows->starts_partition, first)) {
        size_t row = first;
        do
            positions[count++] = (uint32_t)row++;
        while (!rows->starts_partition[row] && (row - first < rank_limit || !rows->starts_peers[row]));
    }
    return sol_batch_take(rows->arena, sorted, positions, count);
}

static SolVector column_if_present(const SolBatch *batch, long column) {
    return column < 0 ? (SolVector){0} : batch->columns[column];
}

static SolVector run_call(Window *window, const SolWindowRows *rows, const SolBatch *sorted, SolColumnId column) {
    const SolWindowCall *calls = window->ranges.base.plan->window.calls.items;
    size_t index = 0;
    while (calls[index].column.id != column)
        index++;
    const CallColumns *columns = &window->calls[index];
    SolVector *args = SOL_BUFFER(rows->arena, SolVector, columns->args.count);
    for (size_t i = 0; i < columns->args.count; i++)
        args[i] = sorted->columns[columns->args.items[i]];
    SolWindowArguments arguments = {args, column_if_present(sorted, columns->filter),
                                    column_if_present(sorted, columns->start), column_if_present(sorted, columns->end)};
    sol_check_interrupt(rows->context);
    return sol_window_evaluate(rows, &calls[index], &arguments);
}

static void window_produce(SolOperator *op, SolWorker *worker, size_t range) {
    Window *window = (Window *)op;
    const SolRanges *ranges = &window->ranges;
    if (!window->sorted_ranges && !sol_range_rows(ranges, range))
        return;
    SolBatch sorted = window->sorted_ranges ? sol_layout_concatenate(&ranges->layout, worker->scratch,
                                                                     window->sorted_ranges, ranges->count)
                                            : sort_range(window, worker, worker->scratch, range);
    SolWindowRows rows = find_runs(window, worker->scratch, &sorted);
    if (op->plan->window.rank_limit) {
        sorted = drop_low_ranks(&rows, &sorted, op->plan->window.rank_limit);
        rows = find_runs(window, worker->scratch, &sorted);
    }
    SolBatch output = sol_batch_new(worker->scratch, op->plan->output.count, sorted.rows);
    for (size_t i = 0; i < output.column_count; i++) {
        long passed = ranges->layout.passed[i];
        output.columns[i] =
            passed >= 0 ? sorted.columns[passed] : run_call(window, &rows, &sorted, op->plan->output.items[i].id);
    }
    sol_emit(op, worker, &output);
}

const SolOperatorClass sol_window_class = {.size = sizeof(Window),
                                           .local_size = sizeof(Intake),
                                           .start = window_start,
                                           .open_local = window_open,
                                           .push = window_push,
                                           .input_ended = window_input_ended,
                                           .produce = window_produce};
