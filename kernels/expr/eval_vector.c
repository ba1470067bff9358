/* Evaluating a node for all the rows of a frame. */
#include "kernels/expr/mask.h"
#include "kernels/expr/node.h"
#include "kernels/expr/value_set.h"
#include "kernels/filter.h"

SolFrame sol_frame_root(SolEvaluator *evaluator, SolArena *scratch, const SolVector *columns, size_t rows) {
    uint64_t id = ++evaluator->last_frame;
    return (SolFrame){evaluator, scratch, id, rows, columns, .root_id = id};
}

SolFrame sol_frame_select(const SolFrame *parent, const uint8_t *mask) {
    SolFrame frame = *parent;
    uint32_t *positions = sol_positions_new(frame.scratch, parent->rows);
    frame.id = ++frame.evaluator->last_frame;
    frame.rows = sol_select_mask(mask, parent->rows, positions);
    frame.parent = parent;
    frame.in_parent = frame.in_root = positions;
    if (parent->parent) {
        uint32_t *in_root = SOL_BUFFER(frame.scratch, uint32_t, frame.rows);
        sol_gather(in_root, parent->in_root, positions, frame.rows, sizeof *in_root);
        frame.in_root = in_root;
    }
    return frame;
}

static SolVector constant_vector(const SolExpr *expr) {
    static const uint8_t is_valid = 0;
    return (SolVector){expr->type, SOL_CONSTANT, (void *)&expr->constant,
                       .valid = expr->constant.is_null ? (uint8_t *)&is_valid : NULL};
}

static SolVector evaluate_call(const SolFrame *frame, SolNode *node) {
    SolVector *args = SOL_BUFFER(frame->scratch, SolVector, node->arg_count);
    sol_node_evaluate_operands(frame, node, args);
    node->call.arena = frame->scratch;
    return sol_call_vector(&node->call, node->function, args, frame->rows);
}

static SolVector evaluate_flat(const SolFrame *frame, SolNode *node) {
    SolVector vector = sol_node_evaluate_uncoded(frame, node);
    return sol_vector_flatten(frame->scratch, &vector, frame->rows);
}

static SolVector evaluate_not(const SolFrame *frame, SolNode *node) {
    SolVector value = evaluate_flat(frame, node->args[0]);
    SolVector result = sol_vector_new(frame->scratch, value.type, frame->rows);
    sol_mask_kernels()->truth(result.data, value.data, NULL, false, frame->rows);
    result.valid = value.valid;
    return result;
}

static SolVector evaluate_is_null(const SolFrame *frame, SolNode *node) {
    SolVector value = sol_node_evaluate(frame, node->args[0]);
    if (value.form == SOL_CONSTANT || !sol_vector_may_have_nulls(&value))
        return sol_vector_constant(frame->scratch, node->expr->type,
                                   &SOL_VALUE(boolean, sol_vector_is_null_constant(&value)));
    SolVector result = sol_vector_new(frame->scratch, node->expr->type, frame->rows);
    if (value.form == SOL_CODED) {
        sol_gather(result.data, value.dictionary->values.valid, value.codes, frame->rows, 1);
        value.valid = result.data;
    }
    sol_mask_kernels()->truth(result.data, value.valid, NULL, false, frame->rows);
    return result;
}

static SolVector evaluate_in_set(const SolFrame *frame, SolNode *node) {
    const SolValueSet *set = node->expr->set;
    SolVector value = evaluate_flat(frame, node->args[0]);
    SolVector result = sol_vector_new(frame->scratch, node->expr->type, frame->rows);
    sol_value_set_probe(set, frame->scratch, &value, frame->rows, result.data);
    result.valid = sol_valid_both(frame->scratch, value.valid, set->has_null ? result.data : NULL, frame->rows);
    return result;
}

/* Whether the structs are consecutive rows of one table, as they are when they come from a file or a constructor. */
static bool is_one_run(const SolNested *structs, size_t rows) {
    uintptr_t differences = 0;
    for (size_t row = 1; row < rows; row++)
        differences |= ((uintptr_t)structs[row].fields ^ (uintptr_t)structs->fields) |
                       (structs[row].offset - structs->offset - (uint32_t)row) | (structs[row].length ^ 1);
    return structs->length == 1 && !differences;
}

static SolVector evaluate_field(const SolFrame *frame, SolNode *node) {
    SolVector value = evaluate_flat(frame, node->args[0]);
    const SolNested *structs = value.data;
    size_t field = node->expr->field;
    if (is_one_run(structs, frame->rows)) {
        SolVector result = sol_vector_slice(&structs->fields[field], structs->offset);
        result.valid = sol_valid_both(frame->scratch, result.valid, value.valid, frame->rows);
        return result;
    }
    SolVector result = sol_vector_new_nulls(frame->scratch, node->expr->type, frame->rows);
    for (size_t row = 0; row < frame->rows; row++) {
        if (sol_vector_is_valid(&value, row)) {
            SolValue member = sol_nested_get(&structs[row], field, 0);
            sol_vector_set(&result, row, &member);
        }
    }
    return result;
}

static SolVector compute(const SolFrame *frame, SolNode *node) {
    const SolExpr *expr = node->expr;
    sol_check_stack();
    switch (expr->kind) {
    case SOL_EXPR_CALL:
    case SOL_EXPR_CAST: return evaluate_call(frame, node);
    case SOL_EXPR_COMPARE: {
        SolVector operands[2];
        sol_node_evaluate_operands(frame, node, operands);
        return sol_compare_vectors(frame->scratch, expr->comparison, operands[0], operands[1], frame->rows);
    }
    case SOL_EXPR_NOT: return evaluate_not(frame, node);
    case SOL_EXPR_IS_NULL: return evaluate_is_null(frame, node);
    case SOL_EXPR_IN: return expr->set ? evaluate_in_set(frame, node) : sol_node_evaluate_lazy(frame, node);
    case SOL_EXPR_FIELD: return evaluate_field(frame, node);
    case SOL_EXPR_LAMBDA: return sol_vector_constant(frame->scratch, sol_type(SOL_BOOLEAN), &SOL_VALUE(boolean, true));
    default: return sol_node_evaluate_lazy(frame, node);
    }
}

/* Finds the node's result for this frame, or takes it from that for a frame above. */
static bool recall(const SolFrame *frame, SolNode *node, SolVector *result) {
    if (node->below_root.frame == frame->id) {
        *result = node->below_root.vector;
        return true;
    }
    if (node->at_root.frame == frame->root_id) {
        *result = node->at_root.vector;
        if (frame->parent) {
            *result = sol_vector_take(frame->scratch, result, frame->in_root, frame->rows);
            node->below_root = (SolRemembered){frame->id, *result};
        }
        return true;
    }
    if (!node->is_shared || !frame->parent || !recall(frame->parent, node, result))
        return false;
    *result = sol_vector_take(frame->scratch, result, frame->in_parent, frame->rows);
    return true;
}

SolVector sol_node_evaluate(const SolFrame *frame, SolNode *node) {
    const SolExpr *expr = node->expr;
    if (expr->kind == SOL_EXPR_CONSTANT)
        return constant_vector(expr);
    if (expr->kind == SOL_EXPR_COLUMN)
        node->at_root =
            (SolRemembered){frame->root_id, frame->entries ? *frame->entries : frame->columns[node->position]};
    SolVector result;
    if (recall(frame, node, &result))
        return result;
    if (!node->sole_column || !sol_node_evaluate_entries(frame, node, &result))
        result = compute(frame, node);
    *(frame->parent ? &node->below_root : &node->at_root) = (SolRemembered){frame->id, result};
    return result;
}

SolVector sol_node_evaluate_uncoded(const SolFrame *frame, SolNode *node) {
    if (node->uncoded.frame == frame->id)
        return node->uncoded.vector;
    SolVector result = sol_node_evaluate(frame, node);
    if (result.form == SOL_CODED) {
        result = sol_vector_flatten(frame->scratch, &result, frame->rows);
        node->uncoded = (SolRemembered){frame->id, result};
    }
    return result;
}

SolBatch sol_evaluate(SolEvaluator *evaluator, SolArena *scratch, const SolBatch *input) {
    SolBatch output = sol_batch_new(scratch, evaluator->root_count, input->rows);
    SolFrame frame = sol_frame_root(evaluator, scratch, input->columns, input->rows);
    for (size_t i = 0; i < evaluator->root_count; i++) {
        SolNode *root = evaluator->roots[i];
        output.columns[i] =
            input->rows ? sol_node_evaluate(&frame, root) : sol_vector_new(scratch, root->expr->type, 0);
    }
    return output;
}
