/* Filters. Terms narrow one mask while most rows are left, and run on the survivors alone once few are. */
#include "kernels/expr/mask.h"
#include "kernels/expr/node.h"
#include "kernels/filter.h"

enum { BATCHES_BETWEEN_REORDERINGS = 16 };

static void collect_terms(SolEvaluator *evaluator, SolNode *node) {
    if (node->expr->kind != SOL_EXPR_AND) {
        SOL_PUSH(evaluator->arena, &evaluator->terms, (SolTerm){node, .cost = node->cost});
        return;
    }
    for (size_t i = 0; i < node->arg_count; i++)
        collect_terms(evaluator, node->args[i]);
}

/* What it costs the term to drop one row. */
static double price(const SolTerm *term) {
    double dropped = (double)(term->rows_seen - term->rows_passed + 1) / (double)(term->rows_seen + 2);
    return (double)(term->cost + 1) / dropped;
}

static bool is_pinned(const SolTerm *term) { return term->node->expr->can_raise || term->node->expr->is_volatile; }

/* Sorts by price between the terms that must see exactly the rows they do, and lets old counts fade. */
static void reorder_terms(SolEvaluator *evaluator) {
    SolTerm *terms = evaluator->terms.items;
    for (size_t next = 1; next < evaluator->terms.count; next++) {
        for (size_t i = next; i > 0 && !is_pinned(&terms[i]) && !is_pinned(&terms[i - 1]); i--) {
            if (price(&terms[i - 1]) <= price(&terms[i]))
                break;
            SOL_SWAP(terms[i - 1], terms[i]);
        }
    }
    SOL_EACH (term, evaluator->terms) {
        term->rows_seen /= 2;
        term->rows_passed /= 2;
    }
}

/* Clears the mask where the term is not true, and returns how many of its `count` rows are left. */
static size_t apply_term(const SolFrame *frame, SolTerm *term, uint8_t *mask, size_t count) {
    const SolMaskKernels *kernels = sol_mask_kernels();
    SolVector value = sol_node_evaluate(frame, term->node);
    term->cost = sol_node_cost(frame, term->node);
    term->rows_seen += count;
    if (value.form == SOL_CONSTANT) {
        count = sol_vector_is_valid(&value, 0) && *SOL_SLOTS(uint8_t, &value) ? count : 0;
    } else {
        if (value.form == SOL_CODED)
            value = sol_lookup_booleans(frame->scratch, &value, frame->rows);
        if (value.valid)
            kernels->keep(mask, value.valid, true, frame->rows);
        count = kernels->keep(mask, value.data, true, frame->rows);
    }
    term->rows_passed += count;
    return count;
}

/* The rows that passed, as a mask over the last frame. */
typedef struct Survivors {
    const SolFrame *frame;
    const uint8_t *mask;
    size_t count;
} Survivors;

static Survivors apply_terms(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input) {
    if (!evaluator->terms.count)
        for (size_t i = 0; i < evaluator->root_count; i++)
            collect_terms(evaluator, evaluator->roots[i]);
    if (evaluator->batches_filtered <= 1 || evaluator->batches_filtered % BATCHES_BETWEEN_REORDERINGS == 0)
        reorder_terms(evaluator);
    evaluator->batches_filtered++;

    SolFrame *frame = SOL_BUFFER(scratch, SolFrame, evaluator->terms.count + 1);
    *frame = sol_frame_root(evaluator, scratch, input->columns, input->rows);
    uint8_t *mask = sol_mask_filled(scratch, true, input->rows);
    size_t count = input->rows;
    for (size_t i = 0; i < evaluator->terms.count && count; i++) {
        SolTerm *term = &evaluator->terms.items[i];
        if (!sol_node_runs_dense(frame, term->node, count)) {
            frame[1] = sol_frame_select(frame, mask);
            frame++;
            memset(mask, true, count);
        }
        count = apply_term(frame, term, mask, count);
    }
    return (Survivors){frame, mask, count};
}

static size_t find_positions(Survivors survivors, uint32_t *positions) {
    if (!survivors.count)
        return 0;
    sol_select_mask(survivors.mask, survivors.frame->rows, positions);
    for (size_t i = 0; survivors.frame->parent && i < survivors.count; i++)
        positions[i] = survivors.frame->in_root[positions[i]];
    return survivors.count;
}

size_t sol_evaluate_filter(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input, uint32_t *positions) {
    return find_positions(apply_terms(evaluator, scratch, input), positions);
}

SolBatch sol_evaluate_passing(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input,
                              const SolBatch *output) {
    Survivors survivors = apply_terms(evaluator, scratch, input);
    if (!survivors.frame->parent)
        return sol_batch_compress(scratch, output, survivors.mask, survivors.count);
    uint32_t *positions = sol_positions_new(scratch, survivors.count);
    return sol_batch_compact(scratch, output, positions, find_positions(survivors, positions));
}
