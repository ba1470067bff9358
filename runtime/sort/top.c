/* ORDER BY with a small LIMIT. Each worker keeps the best rows so far, and lets in only those that beat the worst of
 * them. A last key, the morsel's order, makes ties between workers fall as they would in a stable sort. */
#include "kernels/filter.h"
#include "runtime/classes.h"
#include "runtime/sort/layout.h"

typedef struct Top {
    SolOperator base;
    SolSortLayout layout;
    size_t order_column;
    size_t needed;
    SolCutoff *cutoff; /* may be NULL */
} Top;

typedef struct Candidates {
    SolEvaluator *evaluator;
    SolArena *arena; /* holds the rest */
    SOL_LIST(SolBatch) batches;
    size_t rows;
    SolSortKeys worst; /* no rows until `needed` have been seen */
} Candidates;

static void top_start(SolOperator *op) {
    Top *top = (Top *)op;
    if (!op->plan->sort.limit.count) {
        sol_end(op);
        return;
    }
    SolSortLayout *layout = &top->layout;
    layout->op = op;
    SOL_EACH (key, op->plan->sort.keys)
        sol_layout_add_key(layout, *key);
    sol_layout_keep_passed(layout);
    top->order_column = layout->types.count;
    SOL_PUSH(op->arena, &layout->types, sol_type(SOL_BIGINT));
    SOL_PUSH(op->arena, &layout->keys, (SolSortField){.column = top->order_column});
    top->needed = sol_limit_end(&op->plan->sort.limit);
    op->metrics->path = "top rows";
    bool is_volatile = false;
    SOL_EACH (key, op->plan->sort.keys)
        is_volatile |= key->expr->is_volatile;
    if (!is_volatile && op->plan->sort.keys.count &&
        sol_rewrite_enabled(&op->context->settings, SOL_REWRITE_KEY_FILTERS))
        top->cutoff = sol_offer_cutoff(op, op->plan->sort.keys.items[0]);
    sol_start_input(op, 0);
}

static void top_open(SolOperator *op, void *local, SolArena *arena) {
    *(Candidates *)local = (Candidates){.evaluator = sol_layout_evaluator(&((Top *)op)->layout, arena),
                                        .arena = sol_arena_create(op->memory)};
}

static void keep_rows(Candidates *candidates, const SolBatch *rows) {
    SolBatch copy = sol_batch_new(candidates->arena, rows->column_count, rows->rows);
    for (size_t i = 0; i < rows->column_count; i++)
        copy.columns[i] = sol_vector_copy(candidates->arena, &rows->columns[i], rows->rows);
    SOL_PUSH(candidates->arena, &candidates->batches, copy);
    candidates->rows += rows->rows;
}

static uint32_t *sort_batches(Top *top, SolArena *scratch, const SolBatch *batches, size_t count, SolBatch *all) {
    *all = sol_layout_concatenate(&top->layout, scratch, batches, count);
    SolSortKeys keys = sol_layout_keys(&top->layout, scratch, all, top->layout.keys.count);
    return sol_sort_rows(top->base.context, scratch, &keys);
}

static void drop_losers(Top *top, SolArena *scratch, Candidates *candidates) {
    SolBatch all;
    uint32_t *positions = sort_batches(top, scratch, candidates->batches.items, candidates->batches.count, &all);
    SolBatch best = sol_batch_take(scratch, &all, positions, top->needed);
    SolArena *old_arena = candidates->arena;
    *candidates = (Candidates){.evaluator = candidates->evaluator, .arena = sol_arena_create(top->base.memory)};
    keep_rows(candidates, &best);
    sol_arena_destroy(old_arena);
    SolBatch last = sol_batch_slice(candidates->arena, candidates->batches.items, top->needed - 1, 1);
    candidates->worst = sol_layout_keys(&top->layout, candidates->arena, &last, top->layout.keys.count - 1);
    if (top->cutoff) {
        SolValue first_key = sol_vector_get(&last.columns[top->layout.keys.items[0].column], 0);
        sol_cutoff_tighten(top->cutoff, &first_key);
    }
}

static SolBatch better_rows(Top *top, SolArena *scratch, const SolSortKeys *worst, const SolBatch *rows) {
    SolSortKeys keys = sol_layout_keys(&top->layout, scratch, rows, worst->column_count);
    uint32_t *places = SOL_BUFFER(scratch, uint32_t, rows->rows);
    sol_place_rows(scratch, &keys, worst, places);
    uint8_t *better = SOL_BUFFER(scratch, uint8_t, rows->rows);
    for (size_t i = 0, count = rows->rows; i < count; i++)
        better[i] = places[i] == 0;
    uint32_t *positions = sol_positions_new(scratch, rows->rows);
    return sol_batch_compact(scratch, rows, positions, sol_select_mask(better, rows->rows, positions));
}

static void top_push(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t input, const SolBatch *batch) {
    Top *top = (Top *)op;
    Candidates *candidates = sol_local(op, worker);
    SolBatch kept = sol_layout_evaluate(&top->layout, worker, candidates->evaluator, batch);
    if (candidates->worst.rows)
        kept = better_rows(top, worker->scratch, &candidates->worst, &kept);
    if (!kept.rows)
        return;
    SolBatch rows = sol_batch_new(worker->scratch, top->order_column + 1, kept.rows);
    memcpy(rows.columns, kept.columns, top->order_column * sizeof *rows.columns);
    rows.columns[top->order_column] =
        sol_vector_constant(worker->scratch, sol_type(SOL_BIGINT), &(SolValue){.i64 = (int64_t)worker->order});
    keep_rows(candidates, &rows);
    if (candidates->rows >= 2 * top->needed)
        drop_losers(top, worker->scratch, candidates);
}

static void top_input_ended(SolOperator *op, SOL_UNUSED size_t input) { sol_schedule(op, 1); }

static void top_produce(SolOperator *op, SolWorker *worker, SOL_UNUSED size_t morsel) {
    Top *top = (Top *)op;
    SOL_LIST(SolBatch) batches = {0};
    for (size_t i = 0; i < op->threads; i++) {
        const Candidates *candidates = sol_local_if_open(op, i);
        for (size_t j = 0; candidates && j < candidates->batches.count; j++)
            SOL_PUSH(worker->scratch, &batches, candidates->batches.items[j]);
    }
    SolBatch all;
    uint32_t *positions = sort_batches(top, worker->scratch, batches.items, batches.count, &all);
    SolLimit kept = sol_limit_within(&op->plan->sort.limit, 0, all.rows);
    SolBatch best = sol_batch_take(worker->scratch, &all, positions + kept.offset, kept.count);
    sol_layout_emit(&top->layout, worker, &best);
}

const SolOperatorClass sol_top_class = {.size = sizeof(Top),
                                        .local_size = sizeof(Candidates),
                                        .start = top_start,
                                        .open_local = top_open,
                                        .push = top_push,
                                        .input_ended = top_input_ended,
                                        .produce = top_produce};
