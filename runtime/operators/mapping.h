/* The worker's state of an operator that evaluates expressions on each input row, on either engine. */
#pragma once

#include "kernels/expr/eval.h"
#include "runtime/classes.h"

typedef struct SolMapping {
    SolEvaluator *evaluator;
    const long *passed; /* for a filter: where each output column is in the input */
} SolMapping;

/* An `open_local` for FILTER and PROJECT nodes. */
void sol_mapping_open(SolOperator *op, void *local, SolArena *arena);

/* The worker's mapping, with its volatile functions at the present morsel. */
SOL_INLINE SolMapping *sol_mapping(SolOperator *op, const SolWorker *worker) {
    SolMapping *mapping = sol_local(op, worker);
    sol_evaluator_seek(mapping->evaluator, sol_morsel_seed(op, worker));
    return mapping;
}
