/* Reads a table. */
#include "runtime/classes.h"

typedef struct Scan {
    SolOperator base;
    SolScanPlan source;
    SolScan *scan;
    SolCounters counters;
} Scan;

static void add_counters(SolCounters *total, const SolCounters *more) {
    for (size_t i = 0; i < sizeof *total / sizeof total->read_rows; i++)
        ((_Atomic uint64_t *)total)[i] += ((const _Atomic uint64_t *)more)[i];
}

/* Runs when the scan ends, however it does. */
static void report_counters(void *resource) {
    Scan *scan = resource;
    add_counters(&scan->base.metrics->counters, &scan->counters);
    add_counters((SolCounters *)&scan->base.context->counters, &scan->counters);
}

static void scan_start(SolOperator *op) {
    Scan *scan = (Scan *)op;
    const SolLeafOverride *leaves = &op->options->leaves;
    if (op->plan->kind == SOL_PLAN_SCAN)
        scan->source = op->plan->scan;
    if (leaves->apply)
        leaves->apply(leaves->state, op->plan, &scan->source);
    SOL_ASSERT(scan->source.table);
    scan->source.request.key_filters = sol_offered_key_filters(op);
    scan->source.request.cutoff = sol_offered_cutoff(op);
    sol_memory_defer(op->memory, report_counters, scan);
    SolScanOptions options = {op->context, op->memory, op->threads, &scan->counters};
    scan->scan = scan->source.table->class->open_scan(scan->source.table, &options, &scan->source.request);
    sol_schedule(op, scan->scan->morsel_count);
}

static void scan_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    SolScan *scan = ((Scan *)op)->scan;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    scan->begin_morsel(scan, worker->index, morsel);
    SolBatch batch;
    while (scan->next_batch(scan, worker->index, worker->scratch, &batch) && sol_emit(op, worker, &batch))
        sol_arena_rewind(worker->scratch, mark);
}

const SolOperatorClass sol_scan_class = {.size = sizeof(Scan), .start = scan_start, .produce = scan_produce};
