/* Evaluating one row at a time, for the row engine, folding and lambdas. */
#include "kernels/expr/mask.h"
#include "kernels/expr/node.h"
#include "kernels/expr/value_set.h"

typedef struct Row {
    SolEvaluator *evaluator;
    SolArena *scratch;
    const SolValue *input;
    uint64_t id;
} Row;

static SolValue compute(const Row *row, SolNode *node);

SOL_INLINE SolValue evaluate(const Row *row, SolNode *node) {
    if (node->expr->kind == SOL_EXPR_COLUMN)
        return row->input[node->position];
    if (node->expr->kind == SOL_EXPR_CONSTANT)
        return node->expr->constant;
    if (!node->is_shared)
        return compute(row, node);
    if (node->value_row != row->id) {
        node->value = compute(row, node);
        node->value_row = row->id;
    }
    return node->value;
}

static bool is_true(SolValue value) { return !value.is_null && value.boolean; }

static SolValue evaluate_call(const Row *row, SolNode *node) {
    if (!node->arg_values)
        node->arg_values = SOL_BUFFER(row->evaluator->arena, SolValue, node->arg_count);
    for (size_t turn = 0; turn < node->arg_count; turn++) {
        size_t index = sol_node_operand_at(node, turn);
        node->arg_values[index] = evaluate(row, node->args[index]);
        if (node->arg_values[index].is_null && index < node->call.arg_count && sol_node_is_strict(node))
            return SOL_NULL_VALUE;
    }
    node->call.arena = row->scratch;
    return sol_call_row(&node->call, node->function, node->arg_values);
}

static SolValue compare(SolComparison comparison, const SolType *type, SolValue left, SolValue right) {
    if ((left.is_null || right.is_null) && comparison != SOL_NULL_SAFE_EQ)
        return SOL_NULL_VALUE;
    return SOL_VALUE(boolean, sol_comparison_holds(comparison, sol_value_compare(type, &left, &right)));
}

static SolValue evaluate_junction(const Row *row, SolNode *node, bool decisive) {
    bool saw_null = false;
    for (size_t i = 0; i < node->arg_count; i++) {
        SolValue term = evaluate(row, node->args[i]);
        if (!term.is_null && term.boolean == decisive)
            return term;
        saw_null |= term.is_null;
    }
    return saw_null ? SOL_NULL_VALUE : SOL_VALUE(boolean, !decisive);
}

static SolValue evaluate_in(const Row *row, SolNode *node) {
    const SolValueSet *set = node->expr->set;
    SolValue value = evaluate(row, node->args[0]);
    if (value.is_null)
        return SOL_NULL_VALUE;
    bool found = set && sol_value_set_contains(set, &value);
    bool saw_null = set && set->has_null;
    for (size_t i = 1; i < node->arg_count && !found; i++) {
        SolValue equal = compare(SOL_EQ, node->args[0]->expr->type, value, evaluate(row, node->args[i]));
        found = is_true(equal);
        saw_null |= equal.is_null;
    }
    return saw_null && !found ? SOL_NULL_VALUE : SOL_VALUE(boolean, found);
}

static SolValue evaluate_case(const Row *row, SolNode *node) {
    size_t i = 0;
    while (i + 1 < node->arg_count && !is_true(evaluate(row, node->args[i])))
        i += 2;
    return evaluate(row, node->args[SOL_MIN(i + 1, node->arg_count - 1)]);
}

static SolValue evaluate_coalesce(const Row *row, SolNode *node) {
    SolValue value = SOL_NULL_VALUE;
    for (size_t i = 0; i < node->arg_count && value.is_null; i++)
        value = evaluate(row, node->args[i]);
    return value;
}

static SolValue compute(const Row *row, SolNode *node) {
    const SolExpr *expr = node->expr;
    if (node->cost > SOL_COST_CALL) /* only then can the tree be deep */
        sol_check_stack();
    switch (expr->kind) {
    case SOL_EXPR_CALL:
    case SOL_EXPR_CAST: return evaluate_call(row, node);
    case SOL_EXPR_AND: return evaluate_junction(row, node, false);
    case SOL_EXPR_OR: return evaluate_junction(row, node, true);
    case SOL_EXPR_IN: return evaluate_in(row, node);
    case SOL_EXPR_CASE: return evaluate_case(row, node);
    case SOL_EXPR_COALESCE: return evaluate_coalesce(row, node);
    case SOL_EXPR_LAMBDA: return SOL_VALUE(boolean, true);
    default: break;
    }
    SolValue first = evaluate(row, node->args[0]);
    switch (expr->kind) {
    case SOL_EXPR_COMPARE:
        if (first.is_null && sol_node_is_strict(node))
            return SOL_NULL_VALUE;
        return compare(expr->comparison, expr->args.items[0]->type, first, evaluate(row, node->args[1]));
    case SOL_EXPR_NOT: return first.is_null ? SOL_NULL_VALUE : SOL_VALUE(boolean, !first.boolean);
    case SOL_EXPR_IS_NULL: return SOL_VALUE(boolean, first.is_null);
    case SOL_EXPR_FIELD: return first.is_null ? SOL_NULL_VALUE : sol_nested_get(&first.nested, expr->field, 0);
    default: SOL_UNREACHABLE();
    }
}

void sol_evaluate_row(SolEvaluator *evaluator, SolArena *scratch, const SolValue *input, SolValue *results) {
    Row row = {evaluator, scratch, input, ++evaluator->last_frame};
    for (size_t i = 0; i < evaluator->root_count; i++)
        results[i] = evaluate(&row, evaluator->roots[i]);
}

static bool passes(const Row *row, SolNode *const *terms, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SolNode *term = terms[i];
        if (!(term->expr->kind == SOL_EXPR_AND ? passes(row, term->args, term->arg_count)
                                               : is_true(evaluate(row, term))))
            return false;
    }
    return true;
}

bool sol_evaluate_row_filter(SolEvaluator *evaluator, SolArena *scratch, const SolValue *input) {
    return passes(&(Row){evaluator, scratch, input, ++evaluator->last_frame}, evaluator->roots, evaluator->root_count);
}
