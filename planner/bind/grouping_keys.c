/* When an expression, or a value, counts as the same grouping key. */
#include "kernels/expr/mask.h"
#include "kernels/expr/node.h"
#include "planner/bind/binder.h"

enum { MOST_REORDERED = 64 };

/* The first of the arguments that may come in any order, or their count if none may. */
static size_t first_commuting(const SolExpr *expr) {
    const char *function = sol_expr_function_name(expr);
    bool commutes =
        expr->kind == SOL_EXPR_AND || expr->kind == SOL_EXPR_OR || !strcmp(function, "+") || !strcmp(function, "*");
    if (expr->args.count > MOST_REORDERED || (!commutes && expr->kind != SOL_EXPR_IN))
        return expr->args.count;
    return expr->kind == SOL_EXPR_IN;
}

static bool same_arguments(const SolExpr *a, const SolExpr *b) {
    size_t first = first_commuting(a);
    uint64_t taken = 0;
    for (size_t i = 0; i < a->args.count; i++) {
        size_t j = SOL_MIN(i, first);
        size_t end = i < first ? i + 1 : b->args.count;
        while (j < end && ((i >= first && taken >> j & 1) || !sol_same_meaning(a->args.items[i], b->args.items[j])))
            j++;
        if (j == end)
            return false;
        taken |= i < first ? 0 : UINT64_C(1) << j;
    }
    return true;
}

static bool are_mirrored(const SolExpr *a, const SolExpr *b) {
    return a->kind == SOL_EXPR_COMPARE && sol_comparison_mirrored(a->comparison) == b->comparison &&
           sol_same_meaning(a->args.items[0], b->args.items[1]) && sol_same_meaning(a->args.items[1], b->args.items[0]);
}

bool sol_same_meaning(const SolExpr *a, const SolExpr *b) {
    sol_check_stack();
    if (a->kind != b->kind || a->size != b->size || a->args.count != b->args.count)
        return false;
    if (!a->args.count || a->kind == SOL_EXPR_LAMBDA || a->is_volatile || b->is_volatile)
        return sol_expr_equal(a, b);
    return (sol_expr_same_node(a, b) && same_arguments(a, b)) || are_mirrored(a, b);
}

/* Where the key's arguments start among those of `expr`, or -1. */
static long find_run(const SolExpr *expr, const SolExpr *key) {
    for (size_t start = 0; start + key->args.count <= expr->args.count; start++) {
        size_t same = 0;
        while (same < key->args.count && sol_same_meaning(expr->args.items[start + same], key->args.items[same]))
            same++;
        if (same == key->args.count)
            return (long)start;
    }
    return -1;
}

const SolExpr *sol_replace_in_chain(SolContext *context, const SolExpr *expr, const SolExpr *key, SolColumn column) {
    bool concatenates =
        !strcmp(sol_expr_function_name(expr), "concat") && !strcmp(sol_expr_function_name(key), "concat");
    bool is_logic = expr->kind == key->kind && (expr->kind == SOL_EXPR_AND || expr->kind == SOL_EXPR_OR);
    long start = (concatenates || is_logic) && !key->is_foldable ? find_run(expr, key) : -1;
    if (start < 0)
        return NULL;
    SolExprList args = {0};
    for (size_t i = 0; i < expr->args.count; i += i == (size_t)start ? key->args.count : 1)
        SOL_PUSH(context->arena, &args, i == (size_t)start ? sol_expr_column(context, column) : expr->args.items[i]);
    return concatenates ? sol_expr_call(context, "concat", args)
                        : (expr->kind == SOL_EXPR_AND ? sol_expr_and : sol_expr_or)(context, args);
}

/* Whether the expression holds the name of a select item, and nothing that a trial could not bind cheaply. */
static bool names_item(const SolBlock *block, const SolSyntax *syntax, bool *is_plain) {
    bool found = false;
    *is_plain &=
        syntax->kind < SOL_SYNTAX_TABLE && !(syntax->kind == SOL_SYNTAX_CALL && sol_aggregate_exists(syntax->name));
    for (size_t i = 0; syntax->kind == SOL_SYNTAX_NAME && i < block->items.count; i++)
        found |= sol_name_equal(block->items.items[i].name, syntax->names.items[0]);
    for (size_t i = 0; *is_plain && i < syntax->args.count; i++)
        found |= names_item(block, syntax->args.items[i], is_plain);
    return found && *is_plain;
}

typedef struct Trial {
    SolBinder binder;
    SolBlock block;
    const SolSyntax *syntax;
    const SolExpr *value;
} Trial;

static void bind_over_input(void *state) {
    Trial *trial = state;
    trial->binder.block = &trial->block;
    trial->block.clause = SOL_IN_GROUP_BY;
    trial->value = sol_bind_expression(&trial->binder, trial->syntax);
}

const SolExpr *sol_find_written_key(SolBinder *binder, const SolSyntax *syntax) {
    if (!names_item(binder->block, syntax, &(bool){true}))
        return NULL;
    Trial *trial = SOL_NEW(binder->arena, Trial);
    *trial = (Trial){*binder, *binder->block, .syntax = syntax};
    sol_succeeds(bind_over_input, trial);
    SOL_EACH (key, binder->block->grouping.keys)
        if (trial->value && sol_same_meaning(*key, trial->value))
            return *key;
    return NULL;
}

static const SolExpr *sort_struct(SolBinder *binder, const SolExpr *value) {
    SolContext *context = binder->context;
    SolNamedList fields = sol_fields_of(binder, value);
    SOL_EACH (field, fields)
        field->value = sol_with_sorted_maps(binder, field->value);
    const SolExpr *is_present = sol_expr_not(context, sol_expr_is_null(context, value));
    return sol_expr_case(context, SOL_EXPRS(context, is_present, sol_make_struct(binder, fields)));
}

static const SolExpr *sort_map(SolBinder *binder, const SolExpr *map, SolColumn key) {
    SolContext *context = binder->context;
    const SolExpr *keys = sol_expr_call(
        context, "sort_array", SOL_EXPRS(context, sol_expr_call(context, "map_keys", SOL_EXPRS(context, map))));
    const SolExpr *value = sol_expr_call(context, "element_at", SOL_EXPRS(context, map, sol_expr_column(context, key)));
    const SolExpr *values = sol_transform(context, keys, key, sol_with_sorted_maps(binder, value));
    return sol_expr_call(context, "map_from_arrays", SOL_EXPRS(context, keys, values));
}

const SolExpr *sol_with_sorted_maps(SolBinder *binder, const SolExpr *value) {
    SolContext *context = binder->context;
    sol_check_stack();
    if (sol_type_is_orderable(value->type))
        return value;
    if (value->type->is_variant)
        sol_raise("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "A VARIANT cannot be a grouping key. Cast it first.");
    if (!sol_type_is_nested(value->type))
        return value;
    if (value->type->id == SOL_STRUCT)
        return sort_struct(binder, value);
    SolColumn entry = sol_column_new(context, "entry", value->type->fields[0].type);
    if (value->type->id == SOL_MAP)
        return sort_map(binder, value, entry);
    return sol_transform(context, value, entry, sol_with_sorted_maps(binder, sol_expr_column(context, entry)));
}
