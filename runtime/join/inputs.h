/* What every join operator begins with: it reads the build side first, reduces each input's rows to the columns of
 * its side, and may keep them. */
#pragma once

#include "kernels/expr/eval.h"
#include "runtime/join/engine.h"

typedef struct SolJoinOperator {
    SolOperator op;
    const SolJoinEngine *engine;
    const SolJoinShape *shape;
    SolSpillFile *file;
} SolJoinOperator;

typedef struct SolJoinLocal {
    SolArena *arena;
    SolEvaluator *reducers[2];
    SolStore *kept; /* of the input that is being read; may be NULL */
} SolJoinLocal;

void sol_join_start(SolOperator *op, const SolJoinEngine *engine);
void sol_join_open_local(SolOperator *op, void *local, SolArena *arena);

/* Evaluates the expressions of the input's side. */
SolEvaluator *sol_join_reducer(SolOperator *op, SolWorker *worker, size_t input);

SolStore *sol_join_new_store(SolOperator *op, size_t input);
/* The worker's `kept`, made on first use. */
SolStore *sol_join_local_store(SolOperator *op, SolWorker *worker, size_t input);
/* Takes every worker's `kept` into one store. */
SolStore *sol_join_collect_stores(SolOperator *op, size_t input);
