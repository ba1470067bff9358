/* The vector engine's hash join operator. */
#include "runtime/classes.h"
#include "runtime/join/hash_join.h"

static void start(SolOperator *op) { sol_join_start(op, &sol_vector_join_engine); }

static void push(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    const SolHashJoin *join = (SolHashJoin *)op;
    SolBatch reduced = sol_evaluate(sol_join_reducer(op, worker, input), worker->scratch, batch);
    if (join->table && !join->spreads)
        join->base.engine->probe(sol_hash_join_prober(op, worker), worker, &reduced, SOL_ONLY_PASS);
    else
        sol_hash_join_keep(op, worker, input, &reduced);
}

const SolOperatorClass sol_hash_join_class = {
    .size = sizeof(SolHashJoin),
    .local_size = sizeof(SolHashJoinLocal),
    .start = start,
    .open_local = sol_join_open_local,
    .push = push,
    .input_ended = sol_hash_join_input_ended,
    .produce = sol_hash_join_produce,
    .produced = sol_hash_join_produced,
};
