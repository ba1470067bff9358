/* ORDER BY: a stable sample sort, in which each range of keys is a morsel. */
#include "runtime/classes.h"
#include "runtime/sort/ranges.h"

static void sort_start(SolOperator *op) {
    SolRanges *ranges = (SolRanges *)op;
    ranges->layout.op = op;
    SOL_EACH (key, op->plan->sort.keys)
        sol_layout_add_key(&ranges->layout, *key);
    sol_layout_keep_passed(&ranges->layout);
    sol_ranges_start(ranges);
}

static void sort_open(SolOperator *op, void *local, SolArena *arena) {
    *(SolEvaluator **)local = sol_layout_evaluator(&((SolRanges *)op)->layout, arena);
}

static void sort_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolRanges *ranges = (SolRanges *)op;
    SolBatch kept = sol_layout_evaluate(&ranges->layout, worker, *(SolEvaluator **)sol_local(op, worker), batch);
    sol_collector_add(ranges->collector, worker, &kept);
}

static void sort_input_ended(SolOperator *op, SOL_UNUSED size_t input) {
    SolRanges *ranges = (SolRanges *)op;
    sol_ranges_end_input(ranges);
    sol_ranges_cut(ranges, ranges->layout.keys.count);
    sol_schedule(op, ranges->count);
}

static bool emit_rows(SolOperator *op, SolWorker *worker, const SolBatch *rows) {
    return sol_layout_emit(&((SolRanges *)op)->layout, worker, rows);
}

static void sort_produce(SolOperator *op, SolWorker *worker, size_t range) {
    SolRanges *ranges = (SolRanges *)op;
    SolLimit kept = sol_limit_within(&op->plan->sort.limit, ranges->starts[range], sol_range_rows(ranges, range));
    sol_range_stream(ranges, worker, range, kept, emit_rows);
}

const SolOperatorClass sol_sort_class = {.size = sizeof(SolRanges),
                                         .local_size = sizeof(SolEvaluator *),
                                         .start = sort_start,
                                         .open_local = sort_open,
                                         .push = sort_push,
                                         .input_ended = sort_input_ended,
                                         .produce = sort_produce};
