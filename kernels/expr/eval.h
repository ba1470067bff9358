/* Evaluation of bound expressions. An evaluator belongs to one thread, and keeps results for dictionaries by id.
 * Results live in `scratch` or borrow from the input or the evaluator, until its next call. */
#pragma once

#include "kernels/expr/expr.h"

typedef struct SolEvaluator SolEvaluator;

/* Prepares `exprs` for batches or rows with the columns `input`. It lives in `arena`, and does not touch the
 * context's arena, so workers may call it. */
SolEvaluator *sol_evaluator_create(const SolContext *context, SolArena *arena, SolExprList exprs, SolColumnList input);

/* Makes what volatile functions give from here on a function of `morsel`, so that a rerun gives the same.
 * Does nothing if `morsel` is the same as in the last call. */
void sol_evaluator_seek(SolEvaluator *evaluator, uint64_t morsel);

/* One column, in any form, for each expression. Common subexpressions are computed once. */
SolBatch sol_evaluate(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input);

/* Writes the positions of the rows on which all the expressions are true, and returns their number. An expression
 * that can raise sees only rows that passed those before it. `positions` comes from sol_positions_new. */
size_t sol_evaluate_filter(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input, uint32_t *positions);

/* Those rows of `output`, which has as many as `input`. Faster than compacting by their positions. */
SolBatch sol_evaluate_passing(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input,
                              const SolBatch *output);

/* The row engine's way: one value for each expression. */
void sol_evaluate_row(SolEvaluator *evaluator, SolArena *scratch, const SolValue *input, SolValue *results);
bool sol_evaluate_row_filter(SolEvaluator *evaluator, SolArena *scratch, const SolValue *input);
