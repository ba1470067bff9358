/* The sources that need no table: VALUES and range(). */
#include "kernels/expr/eval.h"
#include "runtime/classes.h"

enum { RANGE_MORSEL_ROWS = 32 * SOL_BATCH_ROWS };

static void values_start(SolOperator *op) { sol_schedule(op, sol_ceil_div(op->plan->values.count, SOL_BATCH_ROWS)); }

static SolValue value_of(SolOperator *op, SolArena *arena, const SolExpr *expr, uint64_t seed) {
    if (expr->kind == SOL_EXPR_CONSTANT)
        return expr->constant;
    SolEvaluator *evaluator = sol_evaluator_create(op->context, arena, (SolExprList){&expr, 1, 1}, (SolColumnList){0});
    sol_evaluator_seek(evaluator, seed);
    SolValue value;
    sol_evaluate_row(evaluator, arena, NULL, &value);
    return value;
}

static void values_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    const SolPlan *plan = op->plan;
    size_t first = morsel * SOL_BATCH_ROWS;
    SolBatch batch =
        sol_batch_new(worker->scratch, plan->output.count, SOL_MIN(plan->values.count - first, SOL_BATCH_ROWS));
    uint64_t seed = sol_morsel_seed(op, worker) << 32;
    for (size_t column = 0; column < batch.column_count; column++) {
        batch.columns[column] = sol_vector_new_nulls(worker->scratch, plan->output.items[column].type, batch.rows);
        for (size_t row = 0; row < batch.rows; row++) {
            SolValue value = value_of(op, worker->scratch, plan->values.items[first + row].items[column], seed++);
            sol_vector_set(&batch.columns[column], row, &value);
        }
    }
    sol_emit(op, worker, &batch);
}

const SolOperatorClass sol_values_class = {
    .size = sizeof(SolOperator), .start = values_start, .produce = values_produce};

static void range_start(SolOperator *op) {
    uint64_t rows = sol_range_plan_rows(&op->plan->range);
    sol_schedule(op, rows / RANGE_MORSEL_ROWS + (rows % RANGE_MORSEL_ROWS != 0));
}

static void range_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    const SolRangePlan *range = &op->plan->range;
    uint64_t first = (uint64_t)morsel * RANGE_MORSEL_ROWS;
    size_t left = SOL_MIN(sol_range_plan_rows(range) - first, RANGE_MORSEL_ROWS);
    SolVector ids = sol_vector_new(worker->scratch, sol_type(SOL_BIGINT), SOL_MIN(left, SOL_BATCH_ROWS));
    uint64_t step = (uint64_t)range->step;
    uint64_t next = (uint64_t)range->start + first * step;
    while (left) {
        SolBatch batch = {SOL_MIN(left, SOL_BATCH_ROWS), op->plan->output.count, &ids};
        for (size_t i = 0; i < batch.rows; i++, next += step)
            SOL_SLOTS(uint64_t, &ids)[i] = next;
        left = sol_emit(op, worker, &batch) ? left - batch.rows : 0;
    }
}

const SolOperatorClass sol_range_class = {.size = sizeof(SolOperator), .start = range_start, .produce = range_produce};
