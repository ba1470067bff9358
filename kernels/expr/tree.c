/* Walking, comparing, rebuilding and folding expressions. */
#include "kernels/expr/build.h"
#include "kernels/expr/eval.h"
#include "kernels/expr/node.h"
#include "kernels/expr/value_set.h"

static bool same_items(SolExprList a, SolExprList b) {
    return a.count == b.count && !memcmp(a.items + 1, b.items + 1, (a.count - 1) * sizeof *a.items);
}

const SolExpr *sol_expr_with_args(SolContext *context, const SolExpr *expr, SolExprList args) {
    SolExpr *copy = sol_expr_new(context, expr->kind, expr->type, args);
    size_t details = offsetof(SolExpr, constant);
    memcpy((char *)copy + details, (const char *)expr + details, sizeof *copy - details);
    if (expr->kind == SOL_EXPR_CALL) {
        bool is_volatile = expr->call.function->flags & SOL_VOLATILE;
        copy->can_raise |= expr->call.can_raise;
        copy->is_volatile |= is_volatile;
        copy->is_foldable &= !is_volatile;
    } else if (expr->kind == SOL_EXPR_CAST) {
        copy->can_raise |= !expr->cast.is_try && sol_cast_can_fail(args.items[0]->type, expr->type);
    } else if (expr->kind == SOL_EXPR_IN && !same_items(args, expr->args)) {
        copy->set = sol_value_set_create(context, args);
    }
    return copy;
}

static const SolExpr *replace_args(SolContext *context, const SolExpr *expr, SolExprReplacer *replace, void *state) {
    sol_check_stack();
    SolExprList args = expr->args;
    for (size_t i = 0; i < args.count; i++) {
        const SolExpr *arg = sol_expr_replace(context, args.items[i], replace, state);
        if (arg == args.items[i])
            continue;
        if (args.items == expr->args.items)
            args = sol_expr_list(context, args.items, args.count);
        args.items[i] = arg;
    }
    return args.items == expr->args.items ? expr : sol_expr_with_args(context, expr, args);
}

const SolExpr *sol_expr_replace(SolContext *context, const SolExpr *expr, SolExprReplacer *replace, void *state) {
    const SolExpr *replacement = replace(state, expr);
    return replacement ? replacement : replace_args(context, expr, replace, state);
}

SolValue sol_expr_value(SolContext *context, const SolExpr *expr) {
    if (expr->kind == SOL_EXPR_CONSTANT)
        return expr->constant;
    SolEvaluator *evaluator =
        sol_evaluator_create(context, context->arena, (SolExprList){&expr, 1, 1}, (SolColumnList){0});
    SolValue value;
    sol_evaluate_row(evaluator, context->arena, NULL, &value);
    return value;
}

typedef struct Folding {
    SolContext *context;
    const SolExpr *expr;
    SolValue value;
} Folding;

static void evaluate_folding(void *argument) {
    Folding *folding = argument;
    folding->value = sol_expr_value(folding->context, folding->expr);
}

static const SolExpr *fold_node(void *context, const SolExpr *expr) {
    if (expr->kind == SOL_EXPR_CONSTANT)
        return expr;
    if (!expr->is_foldable)
        return NULL;
    Folding folding = {.context = context, .expr = expr};
    return sol_succeeds(evaluate_folding, &folding) ? sol_expr_computed(context, expr->type, folding.value) : expr;
}

const SolExpr *sol_expr_fold(SolContext *context, const SolExpr *expr) {
    return sol_expr_replace(context, expr, fold_node, context);
}

/* Stricter than comparing: 0.0 and -0.0 print differently. */
static bool identical(const SolType *type, const SolValue *a, const SolValue *b) {
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (type->layout == SOL_LAYOUT_STRING)
        return sol_string_equal(&a->string, &b->string);
    if (!sol_type_is_nested(type))
        return a->i128 == b->i128;
    if (a->nested.length != b->nested.length)
        return false;
    for (size_t field = 0; field < type->field_count; field++) {
        for (size_t i = 0; i < a->nested.length; i++) {
            SolValue left = sol_nested_get(&a->nested, field, i);
            SolValue right = sol_nested_get(&b->nested, field, i);
            if (!identical(type->fields[field].type, &left, &right))
                return false;
        }
    }
    return true;
}

static bool same_parameters(SolColumnList a, SolColumnList b) {
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (a.items[i].id != b.items[i].id)
            return false;
    return a.count == b.count;
}

static bool same_function(const SolFunction *a, const SolFunction *b) {
    return a->name == b->name && a->body == b->body && a->kernel == b->kernel && a->data == b->data;
}

bool sol_expr_same_node(const SolExpr *a, const SolExpr *b) {
    if (a->kind != b->kind || a->args.count != b->args.count || a->is_volatile || b->is_volatile)
        return a == b;
    if (a->kind == SOL_EXPR_COLUMN)
        return a->column.id == b->column.id;
    if (!sol_type_equal(a->type, b->type))
        return false;
    switch (a->kind) {
    case SOL_EXPR_CONSTANT:
        return sol_type_identical(a->type, b->type) && identical(a->type, &a->constant, &b->constant);
    case SOL_EXPR_CALL: return same_function(a->call.function, b->call.function);
    case SOL_EXPR_CAST: return sol_type_identical(a->type, b->type) && a->cast.is_try == b->cast.is_try;
    case SOL_EXPR_COMPARE: return a->comparison == b->comparison;
    case SOL_EXPR_FIELD: return a->field == b->field;
    case SOL_EXPR_LAMBDA: return same_parameters(a->parameters, b->parameters);
    case SOL_EXPR_SUBQUERY: return a->subquery == b->subquery;
    default: return true;
    }
}

/* Pairs the parameters of the lambdas that enclose two expressions under comparison. */
typedef struct Renaming {
    SolColumnList a;
    SolColumnList b;
    const struct Renaming *outer;
} Renaming;

static bool equal_under(const Renaming *renaming, const SolExpr *a, const SolExpr *b) {
    if (a == b)
        return true;
    sol_check_stack();
    if (a->kind == SOL_EXPR_LAMBDA && b->kind == SOL_EXPR_LAMBDA)
        return a->parameters.count == b->parameters.count &&
               equal_under(&(Renaming){a->parameters, b->parameters, renaming}, a->args.items[0], b->args.items[0]);
    for (const Renaming *scope = renaming; scope && a->kind == SOL_EXPR_COLUMN; scope = scope->outer) {
        long position = sol_column_find(&scope->a, a->column.id);
        if (position >= 0)
            return b->kind == SOL_EXPR_COLUMN && b->column.id == scope->b.items[position].id;
    }
    if (!sol_expr_same_node(a, b))
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!equal_under(renaming, a->args.items[i], b->args.items[i]))
            return false;
    return true;
}

bool sol_expr_equal(const SolExpr *a, const SolExpr *b) { return equal_under(NULL, a, b); }

static void add_column(SolArena *arena, SolColumnList *columns, SolColumn column) {
    if (sol_column_find(columns, column.id) < 0)
        SOL_PUSH(arena, columns, column);
}

void sol_expr_collect_columns(SolArena *arena, const SolExpr *expr, SolColumnList *columns) {
    if (expr->is_foldable)
        return;
    sol_check_stack();
    if (expr->kind == SOL_EXPR_COLUMN) {
        add_column(arena, columns, expr->column);
    } else if (expr->kind == SOL_EXPR_LAMBDA) {
        SolColumnList inner = {0};
        sol_expr_collect_columns(arena, expr->args.items[0], &inner);
        SOL_EACH (column, inner)
            if (sol_column_find(&expr->parameters, column->id) < 0)
                add_column(arena, columns, *column);
    } else {
        SOL_EACH (arg, expr->args)
            sol_expr_collect_columns(arena, *arg, columns);
    }
}

void sol_expr_collect_conjuncts(SolArena *arena, const SolExpr *expr, SolExprList *conjuncts) {
    if (expr->kind != SOL_EXPR_AND) {
        SOL_PUSH(arena, conjuncts, expr);
        return;
    }
    SOL_EACH (term, expr->args)
        sol_expr_collect_conjuncts(arena, *term, conjuncts);
}

/* A function of the host's has none here, as it may hide a built-in one whose properties it lacks. */
const char *sol_expr_function_name(const SolExpr *expr) {
    return expr->kind == SOL_EXPR_CALL && expr->call.written_name ? expr->call.function->name : "";
}
