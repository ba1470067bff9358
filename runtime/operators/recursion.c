/* Recursive CTEs. Each round is a nested execution that reads the rows of the round before. A round runs only once
 * the last one's rows are emitted, so a LIMIT above ends an endless recursion. */
#include "io/memory_table.h"
#include "runtime/classes.h"

typedef struct Recursion {
    SolOperator base;
    int64_t round;
    SolMemory *round_memory;
    SolStore *round_rows;
    SolTable *last_round;
} Recursion;

static bool read_last_round(void *state, const SolPlan *leaf, SolScanPlan *scan) {
    Recursion *recursion = state;
    if (leaf->kind != SOL_PLAN_RECURSION_READ || leaf->read.recursion_id != recursion->base.plan->recursion.id) {
        const SolLeafOverride *outer = &recursion->base.options->leaves;
        return outer->apply && outer->apply(outer->state, leaf, scan);
    }
    *scan =
        (SolScanPlan){recursion->last_round,
                      {.columns = leaf->output, .fields = leaf->read.positions, .output_count = leaf->output.count}};
    return true;
}

static void run_round(SolOperator *op) {
    Recursion *recursion = (Recursion *)op;
    SolExecutionOptions options = *op->options;
    options.leaves = (SolLeafOverride){read_last_round, recursion};
    options.seed = options.seed * 31 + (uint64_t)recursion->round;
    SolMemory *memory = sol_memory_create(op->memory);
    SolStore *rows = sol_execute_to_store(&options, op->plan->inputs.items[recursion->round > 0], memory);
    sol_memory_destroy(recursion->round_memory);
    recursion->round_memory = memory;
    recursion->round_rows = rows;
    if (!sol_store_rows(rows)) {
        sol_end(op);
        return;
    }
    recursion->last_round =
        sol_memory_table_create(memory, "last round", sol_plan_schema(sol_arena_create(memory), op->plan));
    sol_memory_table_add(recursion->last_round, rows);
    sol_schedule(op, sol_store_chunk_count(rows));
}

static void recursion_produce(SolOperator *op, SolWorker *worker, size_t chunk) {
    SolBatch batch = sol_store_read(((Recursion *)op)->round_rows, chunk, worker->scratch);
    sol_emit(op, worker, &batch);
}

static void recursion_produced(SolOperator *op) {
    if (++((Recursion *)op)->round > op->plan->recursion.max_rounds)
        sol_raise("RECURSION_LEVEL_LIMIT_EXCEEDED",
                  "The recursion has not ended after %lld levels. Raise the recursion_limit setting, or give the CTE a "
                  "MAX RECURSION LEVEL.",
                  (long long)op->plan->recursion.max_rounds);
    run_round(op);
}

const SolOperatorClass sol_recursion_class = {
    .size = sizeof(Recursion), .start = run_round, .produce = recursion_produce, .produced = recursion_produced};
