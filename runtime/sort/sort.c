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
    sol_ranges_cut(ranges, ranges->layout.keys.count);
    sol_schedule(op, ranges->count);
}

/* Rows that all tie are in order already, and may be more than fit in memory. */
static void emit_in_pieces(SolRanges *ranges, SolWorker *worker, size_t range) {
    SolOperator *op = &ranges->base;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    uint64_t first_row = ranges->starts[range];
    for (size_t index = 0; index < sol_range_piece_count(ranges); index++) {
        SolBatch piece = sol_range_piece(ranges, worker->scratch, range, index);
        SolLimit kept = sol_limit_within(&op->plan->sort.limit, first_row, piece.rows);
        first_row += piece.rows;
        if (kept.count) {
            piece = sol_batch_slice(worker->scratch, &piece, kept.offset, kept.count);
            piece = sol_batch_pick(worker->scratch, &piece, ranges->layout.passed, op->plan->output.count);
            if (!sol_emit(op, worker, &piece))
                return;
        }
        sol_arena_rewind(worker->scratch, mark);
    }
}

static void sort_produce(SolOperator *op, SolWorker *worker, size_t range) {
    SolRanges *ranges = (SolRanges *)op;
    SolLimit kept = sol_limit_within(&op->plan->sort.limit, ranges->starts[range], sol_range_rows(ranges, range));
    if (!kept.count)
        return;
    if (sol_range_is_tied(range)) {
        emit_in_pieces(ranges, worker, range);
        return;
    }
    SolBatch rows = sol_range_read(ranges, worker->scratch, range);
    SolSortKeys keys = sol_layout_keys(&ranges->layout, worker->scratch, &rows, ranges->layout.keys.count);
    uint32_t *positions = sol_sort_rows(op->context, worker->scratch, &keys);
    sol_layout_emit(&ranges->layout, worker, &rows, positions + kept.offset, kept.count);
}

const SolOperatorClass sol_sort_class = {.size = sizeof(SolRanges),
                                         .local_size = sizeof(SolEvaluator *),
                                         .start = sort_start,
                                         .open_local = sort_open,
                                         .push = sort_push,
                                         .input_ended = sort_input_ended,
                                         .produce = sort_produce};
