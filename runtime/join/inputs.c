/* Reading and keeping a join's inputs. */
#include "runtime/join/inputs.h"

void sol_join_start(SolOperator *op, const SolJoinEngine *engine) {
    SolJoinOperator *join = (SolJoinOperator *)op;
    join->engine = engine;
    join->shape = sol_join_shape(op->arena, op->plan);
    join->file = sol_spill_create(op->context, op->memory);
    sol_start_input(op, SOL_BUILD);
}

void sol_join_open_local(SolOperator *op SOL_UNUSED, void *local, SolArena *arena) {
    ((SolJoinLocal *)local)->arena = arena;
}

SolEvaluator *sol_join_reducer(SolOperator *op, SolWorker *worker, size_t input) {
    const SolJoinOperator *join = (SolJoinOperator *)op;
    SolJoinLocal *local = sol_local(op, worker);
    if (!local->reducers[input])
        local->reducers[input] = sol_evaluator_create(op->context, local->arena, join->shape->sides[input].exprs,
                                                      op->plan->inputs.items[input]->output);
    sol_evaluator_seek(local->reducers[input], sol_morsel_seed(op, worker));
    return local->reducers[input];
}

SolStore *sol_join_new_store(SolOperator *op, size_t input) {
    const SolJoinOperator *join = (SolJoinOperator *)op;
    return sol_store_create(op->context, op->memory, join->file, join->shape->sides[input].types);
}

SolStore *sol_join_local_store(SolOperator *op, SolWorker *worker, size_t input) {
    SolJoinLocal *local = sol_local(op, worker);
    if (!local->kept)
        local->kept = sol_join_new_store(op, input);
    return local->kept;
}

SolStore *sol_join_collect_stores(SolOperator *op, size_t input) {
    SolStore *store = sol_join_new_store(op, input);
    for (size_t i = 0; i < op->threads; i++) {
        SolJoinLocal *local = sol_local_if_open(op, i);
        if (local && local->kept) {
            sol_store_absorb(store, local->kept);
            local->kept = NULL;
        }
    }
    return store;
}
