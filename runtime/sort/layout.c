/* Choosing the columns that are kept, and reading them back as one batch with its keys. */
#include "runtime/sort/layout.h"

size_t sol_layout_keep(SolSortLayout *layout, const SolExpr *expr) {
    for (size_t i = 0; i < layout->exprs.count; i++)
        if (sol_expr_equal(layout->exprs.items[i], expr))
            return i;
    SOL_PUSH(layout->op->arena, &layout->exprs, expr);
    SOL_PUSH(layout->op->arena, &layout->types, expr->type);
    return layout->exprs.count - 1;
}

void sol_layout_add_key(SolSortLayout *layout, SolSortKey key) {
    SolSortField field = {sol_layout_keep(layout, key.expr), key.descending, key.nulls_first};
    SOL_PUSH(layout->op->arena, &layout->keys, field);
}

void sol_layout_keep_passed(SolSortLayout *layout) {
    const SolPlan *plan = layout->op->plan;
    layout->passed = sol_column_positions(layout->op->arena, plan->output, plan->inputs.items[0]->output);
    for (size_t i = 0; i < plan->output.count; i++) {
        if (layout->passed[i] < 0)
            continue;
        SolExpr *column = SOL_NEW(layout->op->arena, SolExpr);
        *column =
            (SolExpr){.kind = SOL_EXPR_COLUMN, .type = plan->output.items[i].type, .column = plan->output.items[i]};
        layout->passed[i] = (long)sol_layout_keep(layout, column);
    }
}

SolEvaluator *sol_layout_evaluator(const SolSortLayout *layout, SolArena *arena) {
    return sol_evaluator_create(layout->op->context, arena, layout->exprs, layout->op->plan->inputs.items[0]->output);
}

SolBatch sol_layout_evaluate(const SolSortLayout *layout, SolWorker *worker, SolEvaluator *evaluator,
                             const SolBatch *input) {
    sol_evaluator_seek(evaluator, sol_morsel_seed(layout->op, worker));
    return sol_evaluate(evaluator, worker->scratch, input);
}

SolSortKeys sol_layout_keys(const SolSortLayout *layout, SolArena *arena, const SolBatch *kept, size_t key_count) {
    SolSortColumn *columns = SOL_BUFFER(arena, SolSortColumn, key_count);
    for (size_t i = 0; i < key_count; i++) {
        const SolSortField *field = &layout->keys.items[i];
        SolVector values = sol_vector_flatten(arena, &kept->columns[field->column], kept->rows);
        if (values.valid && !memchr(values.valid, 0, kept->rows))
            values.valid = NULL;
        columns[i] = (SolSortColumn){values, field->descending, field->nulls_first};
    }
    return (SolSortKeys){columns, key_count, kept->rows};
}

SolBatch sol_layout_concatenate(const SolSortLayout *layout, SolArena *arena, const SolBatch *batches, size_t count) {
    SolBatch all = sol_batch_new(arena, layout->types.count, 0);
    for (size_t i = 0; i < count; i++)
        all.rows += batches[i].rows;
    for (size_t column = 0; column < all.column_count; column++) {
        SolVector *target = &all.columns[column];
        *target = sol_vector_new(arena, layout->types.items[column], all.rows);
        for (size_t i = 0; i < count && !target->valid; i++)
            if (sol_vector_may_have_nulls(&batches[i].columns[column]))
                target->valid = sol_arena_alloc(arena, all.rows);
        for (size_t i = 0, offset = 0; i < count; offset += batches[i++].rows) {
            sol_check_interrupt(layout->op->context);
            sol_vector_write(target, offset, &batches[i].columns[column], batches[i].rows);
        }
    }
    return all;
}

SolBatch sol_layout_read(const SolSortLayout *layout, SolArena *arena, const SolStore *store, size_t first,
                         size_t end) {
    SolBatch *chunks = SOL_BUFFER(arena, SolBatch, end - first);
    for (size_t i = first; i < end; i++)
        chunks[i - first] = sol_store_read(store, i, arena);
    return sol_layout_concatenate(layout, arena, chunks, end - first);
}

bool sol_layout_emit(const SolSortLayout *layout, SolWorker *worker, const SolBatch *kept) {
    SolBatch passed = sol_batch_pick(worker->scratch, kept, layout->passed, layout->op->plan->output.count);
    return sol_emit(layout->op, worker, &passed);
}
