/* Arguments that see only the rows which those before left open: of AND, OR, CASE, COALESCE, IN, and after a NULL. */
#include "kernels/expr/mask.h"
#include "kernels/expr/node.h"
#include "kernels/functions/numeric.h"

/* Some rows of a frame. */
typedef struct Rows {
    uint8_t *mask;
    size_t count;
} Rows;

static Rows all_rows(const SolFrame *frame) {
    return (Rows){sol_mask_filled(frame->scratch, true, frame->rows), frame->rows};
}

static void keep(const SolFrame *frame, Rows *rows, const uint8_t *other, bool wanted) {
    rows->count = sol_mask_kernels()->keep(rows->mask, other, wanted, frame->rows);
}

/* The node's value, never coded, for every row of the frame; but it is arbitrary outside `wanted`. */
static SolVector evaluate_where(const SolFrame *frame, SolNode *node, Rows wanted) {
    if (sol_node_runs_dense(frame, node, wanted.count))
        return sol_node_evaluate_uncoded(frame, node);
    SolFrame part = sol_frame_select(frame, wanted.mask);
    SolVector values = sol_node_evaluate_uncoded(&part, node);
    if (values.form == SOL_CONSTANT)
        return values;
    SolVector spread = values;
    size_t width = values.form == SOL_NARROW ? sizeof(int64_t) : values.type->width;
    spread.data = sol_arena_calloc(frame->scratch, frame->rows, width);
    sol_scatter(spread.data, values.data, part.in_parent, part.rows, width);
    if (values.valid) {
        spread.valid = sol_mask_filled(frame->scratch, false, frame->rows);
        sol_scatter(spread.valid, values.valid, part.in_parent, part.rows, 1);
    }
    return spread;
}

typedef struct Attempt {
    const SolFrame *frame;
    SolNode *node;
    SolVector result;
} Attempt;

static void attempt_all_rows(void *argument) {
    Attempt *attempt = argument;
    attempt->result = sol_node_evaluate_uncoded(attempt->frame, attempt->node);
}

/* An operand whose errors count only on the `valid` rows. They are so rare that all rows are tried first. */
static SolVector evaluate_guarded(const SolFrame *frame, SolNode *node, const uint8_t *valid) {
    Attempt attempt = {frame, .node = node};
    if (sol_succeeds(attempt_all_rows, &attempt))
        return attempt.result;
    Rows wanted = all_rows(frame);
    keep(frame, &wanted, valid, true);
    return wanted.count ? evaluate_where(frame, node, wanted)
                        : sol_vector_constant(frame->scratch, node->expr->type, &SOL_NULL_VALUE);
}

void sol_node_evaluate_operands(const SolFrame *frame, SolNode *node, SolVector *operands) {
    bool is_guarded = node->expr->can_raise && sol_node_is_strict(node);
    uint8_t *valid = NULL;
    for (size_t turn = 0; turn < node->arg_count; turn++) {
        size_t index = sol_node_operand_at(node, turn);
        SolNode *arg = node->args[index];
        SolVector *operand = &operands[index];
        *operand =
            valid && arg->expr->can_raise ? evaluate_guarded(frame, arg, valid) : sol_node_evaluate_uncoded(frame, arg);
        if (!is_guarded || turn + 1 == node->arg_count)
            continue;
        valid = sol_vector_is_null_constant(operand)
                    ? sol_mask_filled(frame->scratch, false, frame->rows)
                    : sol_valid_both(frame->scratch, valid, sol_row_validity(operand), frame->rows);
    }
}

/* The mask of the rows on which a boolean is `wanted`. */
static uint8_t *rows_with(const SolFrame *frame, const SolVector *condition, bool wanted) {
    SolVector flat = sol_vector_flatten(frame->scratch, condition, frame->rows);
    uint8_t *mask = SOL_BUFFER(frame->scratch, uint8_t, frame->rows);
    sol_mask_kernels()->truth(mask, flat.data, flat.valid, wanted, frame->rows);
    return mask;
}

/* One `decisive` term settles an open row; otherwise a NULL term makes it NULL. With a `value`, the terms are its
 * equalities with the arguments after the first. */
static SolVector evaluate_junction(const SolFrame *frame, SolNode *node, bool decisive, Rows open,
                                   const SolVector *value) {
    uint8_t *known = NULL;
    for (size_t i = value ? 1 : 0; i < node->arg_count && open.count; i++) {
        SolVector term = evaluate_where(frame, node->args[i], open);
        term = value ? sol_compare_vectors(frame->scratch, SOL_EQ, *value, term, frame->rows)
                     : sol_vector_flatten(frame->scratch, &term, frame->rows);
        known = sol_valid_both(frame->scratch, known, term.valid, frame->rows);
        if (term.valid)
            keep(frame, &open, rows_with(frame, &term, decisive), false);
        else
            keep(frame, &open, term.data, !decisive);
    }
    SolVector result = {.type = node->expr->type, .data = open.mask};
    if (known) {
        result.valid = rows_with(frame, &result, false);
        sol_mask_kernels()->unite(result.valid, known, frame->rows);
    }
    if (decisive)
        sol_mask_kernels()->truth(open.mask, open.mask, NULL, false, frame->rows);
    return result;
}

static SolVector evaluate_in(const SolFrame *frame, SolNode *node) {
    SolVector value = sol_node_evaluate_uncoded(frame, node->args[0]);
    value = sol_vector_flatten(frame->scratch, &value, frame->rows);
    Rows open = all_rows(frame);
    if (value.valid)
        keep(frame, &open, value.valid, true);
    SolVector result = evaluate_junction(frame, node, true, open, &value);
    result.valid = sol_valid_both(frame->scratch, result.valid, value.valid, frame->rows);
    return result;
}

/* A result to be filled branch by branch. A wide decimal stays narrow until a branch does not fit. */
static SolVector start_result(const SolFrame *frame, const SolType *type) {
    bool is_narrow = type->id == SOL_DECIMAL && type->layout == SOL_LAYOUT_I128;
    void *slots = sol_arena_calloc(frame->scratch, frame->rows, is_narrow ? sizeof(int64_t) : type->width);
    return (SolVector){type, is_narrow ? SOL_NARROW : SOL_FLAT, .data = slots};
}

/* Copies the rows of `branch` that the mask picks. Their validity is copied too, unless they are known to have values.
 */
static void fill_result(const SolFrame *frame, SolVector *result, SolVector branch, const uint8_t *mask,
                        bool may_be_null) {
    const SolMaskKernels *kernels = sol_mask_kernels();
    SolVector narrow;
    if (result->form == SOL_NARROW && sol_decimal_narrow(frame->scratch, &branch, frame->rows, &narrow)) {
        branch = narrow;
    } else {
        *result = sol_vector_flatten(frame->scratch, result, frame->rows);
        branch = sol_vector_uncoded(frame->scratch, &branch, frame->rows);
    }
    bool is_constant = branch.form == SOL_CONSTANT;
    kernels->blend(result->data, branch.data, is_constant, branch.type->width, mask, frame->rows);
    if (!may_be_null || !branch.valid)
        return;
    if (!result->valid)
        result->valid = sol_mask_filled(frame->scratch, true, frame->rows);
    kernels->blend(result->valid, branch.valid, is_constant, 1, mask, frame->rows);
}

static SolNode *outcome(const SolNode *node, size_t branch) {
    return node->args[SOL_MIN(2 * branch + 1, node->arg_count - 1)];
}

/* The dictionary of a CASE that chooses among constant strings, whose result is then coded; else NULL. */
static const SolDictionary *find_outcomes(SolArena *arena, SolNode *node) {
    size_t count = node->arg_count / 2 + 1;
    if (node->outcomes || node->expr->type->layout != SOL_LAYOUT_STRING)
        return node->outcomes;
    for (size_t branch = 0; branch < count; branch++)
        if (outcome(node, branch)->expr->kind != SOL_EXPR_CONSTANT)
            return NULL;
    SolDictionary outcomes = {sol_vector_new_nulls(arena, node->expr->type, count), count, sol_dictionary_new_id()};
    for (size_t branch = 0; branch < count; branch++)
        sol_vector_set(&outcomes.values, branch, &outcome(node, branch)->expr->constant);
    if (!memchr(outcomes.values.valid, 0, count))
        outcomes.values.valid = NULL;
    return node->outcomes = sol_arena_copy(arena, &outcomes, sizeof outcomes);
}

/* Moves the open rows that take a branch into a set of their own. */
static Rows choose(const SolFrame *frame, SolNode *node, size_t branch, Rows *open) {
    Rows chosen = *open;
    if (branch == node->arg_count / 2) {
        open->count = 0;
        return chosen;
    }
    SolVector condition = evaluate_where(frame, node->args[2 * branch], *open);
    chosen.mask = rows_with(frame, &condition, true);
    keep(frame, &chosen, open->mask, true);
    keep(frame, open, chosen.mask, false);
    return chosen;
}

static SolVector evaluate_coded_case(const SolFrame *frame, SolNode *node) {
    uint32_t *codes = SOL_NEW_ARRAY(frame->scratch, uint32_t, frame->rows);
    Rows open = all_rows(frame);
    for (uint32_t branch = 0; open.count; branch++) {
        Rows chosen = choose(frame, node, branch, &open);
        if (chosen.count && branch)
            sol_mask_kernels()->blend(codes, &branch, true, sizeof branch, chosen.mask, frame->rows);
    }
    return (SolVector){node->expr->type, SOL_CODED, .codes = codes, .dictionary = node->outcomes};
}

static SolVector evaluate_case(const SolFrame *frame, SolNode *node) {
    if (find_outcomes(frame->evaluator->arena, node))
        return evaluate_coded_case(frame, node);
    SolVector result = start_result(frame, node->expr->type);
    Rows open = all_rows(frame);
    for (size_t branch = 0; open.count; branch++) {
        Rows chosen = choose(frame, node, branch, &open);
        if (chosen.count == frame->rows)
            return sol_node_evaluate(frame, outcome(node, branch));
        if (chosen.count)
            fill_result(frame, &result, evaluate_where(frame, outcome(node, branch), chosen), chosen.mask, true);
    }
    return result;
}

static SolVector evaluate_coalesce(const SolFrame *frame, SolNode *node) {
    SolVector first = sol_node_evaluate(frame, node->args[0]);
    if (!sol_vector_may_have_nulls(&first))
        return first;
    SolVector result = start_result(frame, node->expr->type);
    Rows open = all_rows(frame);
    for (size_t i = 0; open.count; i++) {
        SolVector value = evaluate_where(frame, node->args[i], open);
        bool is_last = i + 1 == node->arg_count;
        fill_result(frame, &result, value, open.mask, is_last);
        if (sol_vector_is_null_constant(&value) && !is_last)
            continue;
        if (is_last || !sol_row_validity(&value))
            break;
        keep(frame, &open, value.valid, false);
    }
    return result;
}

SolVector sol_node_evaluate_lazy(const SolFrame *frame, SolNode *node) {
    switch (node->expr->kind) {
    case SOL_EXPR_CASE: return evaluate_case(frame, node);
    case SOL_EXPR_COALESCE: return evaluate_coalesce(frame, node);
    case SOL_EXPR_IN: return evaluate_in(frame, node);
    default: return evaluate_junction(frame, node, node->expr->kind == SOL_EXPR_OR, all_rows(frame), NULL);
    }
}
