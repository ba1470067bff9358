/* The vector operators that keep nothing between batches: filter, projection, expansion and UNION ALL. */
#include "runtime/operators/mapping.h"

#include "kernels/filter.h"

void sol_mapping_open(SolOperator *op, void *local, SolArena *arena) {
    const SolPlan *plan = op->plan;
    SolColumnList input = plan->inputs.items[0]->output;
    SolMapping *mapping = local;
    bool is_filter = plan->kind == SOL_PLAN_FILTER;
    mapping->evaluator = sol_evaluator_create(op->context, arena, is_filter ? plan->filter : plan->project, input);
    mapping->passed = is_filter ? sol_column_positions(arena, plan->output, input) : NULL;
}

static void filter_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolMapping *mapping = sol_mapping(op, worker);
    SolBatch passed = sol_batch_pick(worker->scratch, batch, mapping->passed, op->plan->output.count);
    SolBatch selected = sol_evaluate_passing(mapping->evaluator, worker->scratch, batch, &passed);
    if (selected.rows)
        sol_emit(op, worker, &selected);
}

const SolOperatorClass sol_filter_class = {
    .size = sizeof(SolOperator), .local_size = sizeof(SolMapping), .open_local = sol_mapping_open, .push = filter_push};

static void project_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolBatch projected = sol_evaluate(sol_mapping(op, worker)->evaluator, worker->scratch, batch);
    sol_emit(op, worker, &projected);
}

const SolOperatorClass sol_project_class = {.size = sizeof(SolOperator),
                                            .local_size = sizeof(SolMapping),
                                            .open_local = sol_mapping_open,
                                            .push = project_push};

/* All projections go through one evaluator, end to end, so that what they have in common is computed once. */
static void expand_open(SolOperator *op, void *local, SolArena *arena) {
    SolExprList all = {0};
    SOL_EACH (projection, op->plan->expand)
        SOL_EACH (expr, *projection)
            SOL_PUSH(arena, &all, *expr);
    ((SolMapping *)local)->evaluator = sol_evaluator_create(op->context, arena, all, op->plan->inputs.items[0]->output);
}

static void expand_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    SolBatch all = sol_evaluate(sol_mapping(op, worker)->evaluator, worker->scratch, batch);
    size_t width = op->plan->output.count;
    for (size_t i = 0; i < op->plan->expand.count; i++)
        sol_emit(op, worker, &(SolBatch){batch->rows, width, all.columns + i * width});
}

const SolOperatorClass sol_expand_class = {
    .size = sizeof(SolOperator), .local_size = sizeof(SolMapping), .open_local = expand_open, .push = expand_push};

static void union_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    sol_emit(op, worker, batch);
}

const SolOperatorClass sol_union_class = {.size = sizeof(SolOperator), .push = union_push};
