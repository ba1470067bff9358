/* The columns that a sort or window keeps of each input row: the values of some expressions, each once. */
#pragma once

#include "kernels/expr/eval.h"
#include "kernels/sort/sort.h"
#include "runtime/operator.h"

typedef struct SolSortField {
    size_t column;
    bool descending, nulls_first;
} SolSortField;

/* Start one as `{.op = op}`; it lives in the operator's arena. */
typedef struct SolSortLayout {
    SolOperator *op;
    SolExprList exprs;
    SolTypeList types;
    SOL_LIST(SolSortField) keys;
    long *passed; /* for each output column, where it is kept; -1 for one that the operator makes */
} SolSortLayout;

/* Keeps the expression, and returns its column. */
size_t sol_layout_keep(SolSortLayout *layout, const SolExpr *expr);
void sol_layout_add_key(SolSortLayout *layout, SolSortKey key);
/* Keeps the input's columns that the operator passes on. */
void sol_layout_keep_passed(SolSortLayout *layout);

/* The kept columns of an input batch, through a worker's own evaluator. */
SolBatch sol_layout_evaluate(const SolSortLayout *layout, SolWorker *worker, SolEvaluator *evaluator,
                             const SolBatch *input);
SolEvaluator *sol_layout_evaluator(const SolSortLayout *layout, SolArena *arena);

/* The first `key_count` keys of a batch of kept columns. */
SolSortKeys sol_layout_keys(const SolSortLayout *layout, SolArena *arena, const SolBatch *kept, size_t key_count);

/* The batches end to end, in flat vectors that borrow what the slots point to. */
SolBatch sol_layout_concatenate(const SolSortLayout *layout, SolArena *arena, const SolBatch *batches, size_t count);
/* Likewise for the chunks of a store from `first` up to `end`. */
SolBatch sol_layout_read(const SolSortLayout *layout, SolArena *arena, const SolStore *store, size_t first, size_t end);

/* Emits the passed columns. Returns as sol_emit does. */
bool sol_layout_emit(const SolSortLayout *layout, SolWorker *worker, const SolBatch *kept);
