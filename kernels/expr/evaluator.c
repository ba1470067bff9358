/* Turning expressions into an evaluator's graph, and running the lambdas in it. */
#include "kernels/expr/node.h"
#include "kernels/functions/cast.h"

enum { FIRST_TABLE_SIZE = 16, MOST_COST = 1 << 20 };

static uint64_t mix(uint64_t hash, uint64_t bits) { return (hash ^ hash >> 29 ^ bits) * 0x9E3779B97F4A7C15U; }

static uint64_t hash_node(const SolExpr *expr, SolNode *const *args, size_t arg_count) {
    uint64_t hash = mix(expr->kind, expr->type->id);
    if (expr->kind == SOL_EXPR_COLUMN)
        hash = mix(hash, expr->column.id);
    else if (expr->kind == SOL_EXPR_CALL)
        hash = mix(hash, (uintptr_t)expr->call.function->name);
    else if (expr->kind == SOL_EXPR_CONSTANT && !sol_type_is_nested(expr->type))
        hash = mix(hash, (uint64_t)expr->constant.i64);
    for (size_t i = 0; i < arg_count; i++)
        hash = mix(hash, args[i]->hash);
    return hash;
}

static bool has_set(const SolExpr *expr) { return expr->kind == SOL_EXPR_IN && expr->set; }

static bool is_same(const SolNode *node, const SolExpr *expr, SolNode *const *args, size_t arg_count) {
    if (node->arg_count != arg_count || memcmp(node->args, args, arg_count * sizeof *args))
        return false;
    bool hides_args = has_set(expr) || expr->kind == SOL_EXPR_LAMBDA;
    return hides_args ? sol_expr_equal(node->expr, expr) : sol_expr_same_node(node->expr, expr);
}

static size_t first_slot(const SolEvaluator *evaluator, uint64_t hash) {
    return hash >> 32 & (evaluator->table_size - 1);
}
static size_t next_slot(const SolEvaluator *evaluator, size_t slot) { return (slot + 1) & (evaluator->table_size - 1); }

static void place(SolEvaluator *evaluator, SolNode *node) {
    size_t slot = first_slot(evaluator, node->hash);
    while (evaluator->table[slot])
        slot = next_slot(evaluator, slot);
    evaluator->table[slot] = node;
}

static void insert(SolEvaluator *evaluator, SolNode *node) {
    if (2 * ++evaluator->node_count > evaluator->table_size) {
        SolNode **old = evaluator->table;
        size_t old_size = evaluator->table_size;
        evaluator->table = SOL_NEW_ARRAY(evaluator->arena, SolNode *, 4 * old_size);
        evaluator->table_size = 4 * old_size;
        for (size_t slot = 0; slot < old_size; slot++)
            if (old[slot])
                place(evaluator, old[slot]);
    }
    place(evaluator, node);
}

static size_t own_cost(const SolNode *node) {
    const SolExpr *expr = node->expr;
    if (node->function)
        return node->function->flags & SOL_CHEAP ? SOL_COST_CHEAP : SOL_COST_CALL;
    if (expr->kind == SOL_EXPR_COMPARE || expr->kind == SOL_EXPR_IN) {
        bool is_short = expr->args.count <= 4 && expr->args.items[0]->type->width <= 8;
        return is_short ? SOL_COST_CHEAP : SOL_COST_DENSE_LIMIT + 1;
    }
    return node->arg_count ? SOL_COST_CHEAP : 0;
}

static void summarize_args(SolNode *node) {
    node->cost = own_cost(node);
    for (size_t i = 0; i < node->arg_count; i++) {
        const SolNode *arg = node->args[i];
        node->cost = SOL_MIN(node->cost + arg->cost, (size_t)MOST_COST);
        if (!arg->reads_columns)
            continue;
        node->sole_column = !node->reads_columns || node->sole_column == arg->sole_column ? arg->sole_column : NULL;
        node->reads_columns = true;
    }
}

static void prepare_call(SolEvaluator *evaluator, SolNode *node, SolLambda *lambdas) {
    const SolExpr *expr = node->expr;
    bool is_cast = expr->kind == SOL_EXPR_CAST;
    node->function = is_cast ? sol_cast_function(expr->args.items[0]->type, expr->type) : expr->call.function;
    node->call = sol_call_new(evaluator->context, evaluator->arena, expr);
    node->call.lambdas = lambdas;
    node->call.captured_count = node->arg_count - expr->args.count;
    if (expr->is_volatile)
        SOL_PUSH(evaluator->arena, &evaluator->volatiles, node);
}

static SolNode *intern(SolEvaluator *evaluator, const SolExpr *expr, SolNode **args, size_t arg_count,
                       SolLambda *lambdas) {
    uint64_t hash = hash_node(expr, args, arg_count);
    for (size_t slot = first_slot(evaluator, hash); evaluator->table[slot]; slot = next_slot(evaluator, slot)) {
        SolNode *known = evaluator->table[slot];
        if (known->hash == hash && is_same(known, expr, args, arg_count)) {
            known->is_shared = true;
            return known;
        }
    }
    SolNode *node = SOL_NEW(evaluator->arena, SolNode);
    node->expr = expr;
    node->args = args;
    node->arg_count = arg_count;
    node->hash = hash;
    if (expr->kind == SOL_EXPR_CALL || expr->kind == SOL_EXPR_CAST)
        prepare_call(evaluator, node, lambdas);
    summarize_args(node);
    if (expr->kind == SOL_EXPR_COLUMN) {
        long position = sol_column_find(&evaluator->input, expr->column.id);
        if (position < 0)
            sol_raise(SOL_INTERNAL_ERROR, "column %s#%u is not in the input",
                      expr->column.name ? expr->column.name : "", expr->column.id);
        node->position = (size_t)position;
        node->sole_column = node;
        node->reads_columns = true;
    }
    insert(evaluator, node);
    return node;
}

/* Prepares the lambdas among a call's arguments, and adds the columns they capture to `operands`. */
static SolLambda *prepare_lambdas(SolEvaluator *evaluator, const SolExpr *call, SolExprList *operands) {
    SolArena *arena = evaluator->arena;
    SolLambda *lambdas = NULL;
    for (size_t i = 0; i < call->args.count; i++) {
        const SolExpr *lambda = call->args.items[i];
        if (lambda->kind != SOL_EXPR_LAMBDA)
            continue;
        if (!lambdas)
            lambdas = SOL_NEW_ARRAY(arena, SolLambda, call->args.count);
        SolColumnList input = lambda->parameters;
        input.capacity = 0; /* so that adding to it copies it */
        sol_expr_collect_columns(arena, lambda, &input);
        lambdas[i] = (SolLambda){sol_evaluator_create(evaluator->context, arena, lambda->args, input),
                                 lambda->parameters.count, operands->count, SOL_BUFFER(arena, SolValue, input.count)};
        lambdas[i].evaluator->is_lambda = true;
        for (size_t k = lambda->parameters.count; k < input.count; k++) {
            SolExpr column = {.kind = SOL_EXPR_COLUMN, .type = input.items[k].type, .column = input.items[k]};
            SOL_PUSH(arena, operands, sol_arena_copy(arena, &column, sizeof column));
        }
    }
    return lambdas;
}

static SolNode *compile(SolEvaluator *evaluator, const SolExpr *expr) {
    SOL_ASSERT(expr->kind != SOL_EXPR_SUBQUERY);
    sol_check_stack();
    size_t count = expr->kind == SOL_EXPR_LAMBDA ? 0 : has_set(expr) ? 1 : expr->args.count;
    SolExprList operands = {expr->args.items, count, count};
    SolLambda *lambdas = expr->kind == SOL_EXPR_CALL ? prepare_lambdas(evaluator, expr, &operands) : NULL;
    SolNode **args = SOL_BUFFER(evaluator->arena, SolNode *, operands.count);
    for (size_t i = 0; i < operands.count; i++)
        args[i] = compile(evaluator, operands.items[i]);
    return intern(evaluator, expr, args, operands.count, lambdas);
}

SolEvaluator *sol_evaluator_create(const SolContext *context, SolArena *arena, SolExprList exprs, SolColumnList input) {
    SolEvaluator *evaluator = SOL_NEW(arena, SolEvaluator);
    evaluator->context = context;
    evaluator->arena = arena;
    evaluator->input = input;
    evaluator->table = SOL_NEW_ARRAY(arena, SolNode *, FIRST_TABLE_SIZE);
    evaluator->table_size = FIRST_TABLE_SIZE;
    evaluator->roots = SOL_BUFFER(arena, SolNode *, exprs.count);
    evaluator->root_count = exprs.count;
    for (size_t i = 0; i < exprs.count; i++)
        evaluator->roots[i] = compile(evaluator, exprs.items[i]);
    return evaluator;
}

void sol_evaluator_seek(SolEvaluator *evaluator, uint64_t morsel) {
    if (morsel == evaluator->morsel)
        return;
    evaluator->morsel = morsel;
    SOL_EACH (node, evaluator->volatiles) {
        SolCall *call = &(*node)->call;
        call->morsel = morsel;
        call->sequence = 0;
        for (size_t i = 0; call->lambdas && i < call->arg_count; i++)
            if (call->lambdas[i].evaluator)
                sol_evaluator_seek(call->lambdas[i].evaluator, morsel);
    }
}

SolValue sol_lambda_apply(SolCall *call, const SolValue *args, size_t index, const SolValue *parameters) {
    SolLambda *lambda = &call->lambdas[index];
    for (size_t i = 0; i < lambda->evaluator->input.count; i++)
        lambda->input[i] =
            i < lambda->parameter_count ? parameters[i] : args[lambda->first_captured + i - lambda->parameter_count];
    SolValue result;
    sol_evaluate_row(lambda->evaluator, call->arena, lambda->input, &result);
    return result;
}

SolVector sol_lambda_map(SolCall *call, const SolVector *args, size_t index, const SolVector *parameters,
                         const uint32_t *owners, size_t count) {
    SolLambda *lambda = &call->lambdas[index];
    SolBatch input = sol_batch_new(call->arena, lambda->evaluator->input.count, count);
    for (size_t i = 0; i < input.column_count; i++) {
        input.columns[i] =
            i < lambda->parameter_count
                ? parameters[i]
                : sol_vector_take(call->arena, &args[lambda->first_captured + i - lambda->parameter_count], owners,
                                  count);
    }
    return sol_evaluate(lambda->evaluator, call->arena, &input).columns[0];
}
