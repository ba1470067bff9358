/* The window operator. Its input is cut into ranges of the partition keys, and each range is a morsel that sorts its
 * rows and runs the calls. With no partition keys, or a partition too large for memory, it works in slices instead. */
#include "runtime/classes.h"
#include "runtime/window/contenders.h"
#include "runtime/window/slices.h"

static void window_start(SolOperator *op) {
    sol_window_lay_out((SolWindow *)op);
    sol_ranges_start((SolRanges *)op);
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

static void window_input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    SolWindow *window = (SolWindow *)op;
    SolRanges *ranges = &window->ranges;
    size_t partition_keys = op->plan->window.partition_keys.count;
    sol_ranges_end_input(ranges);
    if (!partition_keys ||
        (sol_window_can_slice(&op->plan->window) && sol_ranges_have_huge_tie(ranges, partition_keys))) {
        sol_schedule(op, sol_slices_prepare(window));
        return;
    }
    sol_ranges_cut(ranges, partition_keys);
    sol_schedule(op, ranges->count);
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

static void window_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    SolWindow *window = (SolWindow *)op;
    if (window->slices) {
        sol_slices_emit(window, worker, morsel);
        return;
    }
    if (!sol_range_rows(&window->ranges, morsel))
        return;
    SolBatch sorted;
    const uint32_t *positions = sol_range_sort(&window->ranges, worker->scratch, morsel, &sorted);
    sorted = sol_batch_take(worker->scratch, &sorted, positions, sorted.rows);
    SolWindowRows rows = sol_window_find_runs(window, worker->scratch, &sorted);
    if (op->plan->window.rank_limit) {
        sorted = drop_low_ranks(&rows, &sorted, op->plan->window.rank_limit);
        rows = sol_window_find_runs(window, worker->scratch, &sorted);
    }
    sol_window_emit(window, worker, &rows, &sorted, (SolLimit){.count = sorted.rows});
}

const SolOperatorClass sol_window_class = {.size = sizeof(SolWindow),
                                           .local_size = sizeof(Intake),
                                           .start = window_start,
                                           .open_local = window_open,
                                           .push = window_push,
                                           .input_ended = window_input_ended,
                                           .produce = window_produce};
