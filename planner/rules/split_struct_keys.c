/* A part of `prune_fields`: groups by the fields of a struct, which pack and keep their dictionary codes, and makes the
 * struct again once for each group. */
#include "core/error.h"
#include "planner/rules/rules.h"

enum { MAX_FIELDS = 32 };

static bool can_split(const SolType *type) {
    return type->id == SOL_STRUCT && !type->is_variant && type->field_count && type->field_count <= MAX_FIELDS;
}

/* Only a column or a field of one is cheap to repeat. */
static bool is_stored_struct(const SolExpr *key) {
    const SolExpr *root = key;
    while (root->kind == SOL_EXPR_FIELD)
        root = root->args.items[0];
    return can_split(key->type) && root->kind == SOL_EXPR_COLUMN;
}

/* Adds keys that together stand for `key`, and returns its value in a group. */
static const SolExpr *group_by(SolContext *context, SolPlan *aggregate, const SolExpr *key) {
    sol_check_stack();
    if (!is_stored_struct(key)) {
        SolColumn column = sol_column_new(context, "key", key->type);
        SOL_PUSH(context->arena, &aggregate->aggregate.keys, key);
        SOL_PUSH(context->arena, &aggregate->output, column);
        return sol_expr_column(context, column);
    }
    const SolExpr *is_null = group_by(context, aggregate, sol_expr_is_null(context, key));
    SolExprList fields = {0};
    for (size_t i = 0; i < key->type->field_count; i++) {
        SOL_PUSH(context->arena, &fields, sol_expr_string(context, key->type->fields[i].name));
        const SolExpr *field = group_by(context, aggregate, sol_expr_field(context, key, i));
        SOL_PUSH(context->arena, &fields, field);
    }
    const SolExpr *whole = sol_expr_call(context, "named_struct", fields);
    return sol_expr_case(context, SOL_EXPRS(context, is_null, sol_expr_null(context, key->type), whole));
}

static SolPlan *split_keys(SolRewriter *rewriter, SolPlan *plan) {
    bool has_structs = false;
    for (size_t i = 0; plan->kind == SOL_PLAN_AGGREGATE && i < plan->aggregate.keys.count; i++)
        has_structs |= is_stored_struct(plan->aggregate.keys.items[i]);
    if (!has_structs)
        return plan;
    SolContext *context = rewriter->context;
    SolExprList keys = plan->aggregate.keys;
    SolColumnList output = plan->output;
    SolExprList results = sol_columns_as_exprs(context, output);
    plan->aggregate.keys = (SolExprList){0};
    plan->output = (SolColumnList){0};
    for (size_t i = 0; i < output.count; i++) {
        if (i < keys.count)
            results.items[i] = group_by(context, plan, keys.items[i]);
        else
            SOL_PUSH(context->arena, &plan->output, output.items[i]);
    }
    sol_rule_fired(rewriter, "groups by the fields of [%s]", sol_show_exprs(rewriter, keys));
    return sol_plan_project(context, plan, results, output);
}

void sol_split_struct_keys(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, split_keys); }
