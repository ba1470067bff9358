/* The row engine's filter and projection. */
#include "runtime/operators/mapping.h"

static void filter_push_row(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolValue *row) {
    SolMapping *mapping = sol_mapping(op, worker);
    if (!sol_evaluate_row_filter(mapping->evaluator, worker->scratch, row))
        return;
    SolValue *passed = SOL_BUFFER(worker->scratch, SolValue, op->plan->output.count);
    for (size_t i = 0; i < op->plan->output.count; i++)
        passed[i] = row[mapping->passed[i]];
    sol_emit_row(op, worker, passed);
}

const SolOperatorClass sol_row_filter_class = {.size = sizeof(SolOperator),
                                               .local_size = sizeof(SolMapping),
                                               .open_local = sol_mapping_open,
                                               .push_row = filter_push_row};

static void project_push_row(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolValue *row) {
    SolValue *projected = SOL_BUFFER(worker->scratch, SolValue, op->plan->output.count);
    sol_evaluate_row(sol_mapping(op, worker)->evaluator, worker->scratch, row, projected);
    sol_emit_row(op, worker, projected);
}

const SolOperatorClass sol_row_project_class = {.size = sizeof(SolOperator),
                                                .local_size = sizeof(SolMapping),
                                                .open_local = sol_mapping_open,
                                                .push_row = project_push_row};
