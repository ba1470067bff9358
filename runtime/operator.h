/* What an operator implements, and what it may ask of the scheduler.
 *
 * An operator is the run state of one plan node. Rows are pushed up from sources. `start`, `input_ended` and
 * `produced` run on the driving thread, one at a time, while no morsel runs; the other verbs run on workers.
 *
 *     a scan:        start: schedule its morsels.  produce: emit batches.  Then it ends.
 *     a filter:      push: emit.
 *     an aggregate:  push: accumulate.  input_ended: schedule a morsel for each partition.  produce: emit.
 *     a join:        start: start input 1.  input_ended(1): build, start input 0.  push(0): probe and emit.
 */
#pragma once

#include "runtime/execution.h"

typedef struct SolOperator SolOperator;

/* Only `size` is required. An operator has either `push` or `push_row`; the scheduler adapts between the two. */
typedef struct SolOperatorClass {
    size_t size;       /* of the operator's struct, which begins with a SolOperator; it starts zeroed */
    size_t local_size; /* of its state for each worker, which starts zeroed */
    /* The consumer is ready for rows. By default, starts every input. */
    void (*start)(SolOperator *op);
    /* Sets up a worker's state on its first use; `arena` is that worker's own, and lives as long as `op->memory`. */
    void (*open_local)(SolOperator *op, void *local, SolArena *arena);
    /* Rows of input number `input`, with the columns of that node's `output`. Batches are never empty. */
    void (*push)(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch);
    void (*push_row)(SolOperator *op, SolWorker *worker, size_t input, const SolValue *row);
    /* By default, the operator ends when all its inputs have. */
    void (*input_ended)(SolOperator *op, size_t input);
    void (*produce)(SolOperator *op, SolWorker *worker, size_t morsel);
    /* The scheduled morsels are done. It may schedule more; by default, the operator ends. */
    void (*produced)(SolOperator *op);
} SolOperatorClass;

struct SolOperator {
    const SolOperatorClass *class;
    const SolPlan *plan;
    const SolContext *context;
    const SolExecutionOptions *options; /* a template for nested executions */
    size_t threads;
    /* Both are made at the start and freed when the operator ends. The arena is for the driving thread. */
    SolMemory *memory;
    SolArena *arena;
    SolMetrics *metrics;
    struct SolNode *node; /* the scheduler's own */
};

/* The class that runs a node: see runtime/classes.c. */
const SolOperatorClass *sol_operator_class(const SolContext *context, const SolPlan *plan);

/* On the driving thread. */

void sol_start_input(SolOperator *op, size_t input);
/* Has `produce` called for each morsel, in parallel, started in order; then `produced`. There may be none. */
void sol_schedule(SolOperator *op, size_t morsel_count);
/* No more rows will come. Inputs that still run are dropped. Takes effect when the present verb returns. */
void sol_end(SolOperator *op);
/* Offers a filter on a column of an input that has not started, to the scans that it can safely reach.
 * It must live as long as that input runs. */
void sol_offer_key_filter(SolOperator *op, size_t input, SolColumnId column, const SolKeyFilter *filter);
/* For a scan or a PARTITIONED node: the filters that have reached it. */
SolScanKeyFilterList sol_offered_key_filters(const SolOperator *op);
/* Gives a cutoff on `key` to a scan that feeds the operator through filters, projections and probe sides.
 * Returns NULL if there is no such scan. */
SolCutoff *sol_offer_cutoff(SolOperator *op, SolSortKey key);
const SolCutoff *sol_offered_cutoff(const SolOperator *op);
/* Offers filters to the first plan of a nested execution that has not yet advanced. */
void sol_execution_offer_key_filters(SolExecution *execution, SolScanKeyFilterList filters);
/* Runs tasks that emit nothing, such as building a table, on the execution's workers, and waits. */
void sol_run_tasks(SolOperator *op, size_t count, void (*task)(SolOperator *op, SolWorker *worker, size_t index));
/* For a sink of a nested execution that runs on all threads: its worker `index` emits as this one. */
SolWorker *sol_operator_worker(SolOperator *op, size_t index);
/* The state of worker `index`, or NULL if it has never used this operator. */
void *sol_local_if_open(SolOperator *op, size_t index);

/* On workers. */

void *sol_local(SolOperator *op, const SolWorker *worker);
/* Pushes rows, with the columns of `plan->output`, to the consumer; an empty batch is skipped, and one over
 * `batch_rows` is cut. Checks for interruption. Returns false once the consumer wants no more from this morsel.
 * A loop that emits many batches rewinds the worker's scratch between them. */
bool sol_emit(SolOperator *op, SolWorker *worker, const SolBatch *batch);
bool sol_emit_row(SolOperator *op, SolWorker *worker, const SolValue *row);
/* From `push`: this operator needs no more rows from the worker's present morsel, nor from any later one. */
void sol_enough(SolOperator *op, const SolWorker *worker);

/* What to give sol_evaluator_seek for the worker's present morsel. */
SOL_INLINE uint64_t sol_morsel_seed(const SolOperator *op, const SolWorker *worker) {
    return op->options->seed * 0x9E3779B97F4A7C15U + worker->seed;
}

/* For each column of `wanted`, its position in `available`, or -1. */
long *sol_column_positions(SolArena *arena, SolColumnList wanted, SolColumnList available);
/* The columns of `batch` at `positions`, without a copy. */
SolBatch sol_batch_pick(SolArena *arena, const SolBatch *batch, const long *positions, size_t count);
