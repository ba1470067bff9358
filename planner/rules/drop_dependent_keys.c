/* Takes out of an aggregate's hash key what the other keys determine. A function of them is computed once a group
 * afterwards; a column that comes with a unique key is taken from the group's first row. */
#include "planner/cost/keys.h"
#include "planner/rules/aggregate_calls.h"
#include "planner/rules/rules.h"

enum { MAX_KEYS = 64 };

/* The keys other than `skipped` that are still in the hash key and are plain columns that grouping leaves intact. */
static SolColumnList remaining_columns(SolArena *arena, SolExprList keys, const bool *dropped, size_t skipped) {
    SolColumnList columns = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const SolExpr *key = keys.items[i];
        if (i != skipped && !dropped[i] && key->kind == SOL_EXPR_COLUMN && sol_equal_means_identical(key->type))
            SOL_PUSH(arena, &columns, key->column);
    }
    return columns;
}

static bool is_determined(SolRewriter *rewriter, const SolPlan *plan, const bool *dropped, size_t index) {
    const SolExpr *key = plan->aggregate.keys.items[index];
    if (!sol_expr_follows_equality(key) || !sol_equal_means_identical(key->type))
        return false;
    SolColumnList others = remaining_columns(rewriter->arena, plan->aggregate.keys, dropped, index);
    if (sol_expr_reads_only(key, &others))
        return true;
    SolColumnList determined = sol_determined_columns(rewriter->estimator, sol_plan_input(plan), others);
    return sol_expr_reads_only(key, &determined);
}

/* Marks the keys to drop, wide ones first, and returns them. One key always stays. */
static SolExprList choose_keys(SolRewriter *rewriter, const SolPlan *plan, bool *dropped) {
    SolExprList keys = plan->aggregate.keys;
    SolExprList chosen = {0};
    for (size_t width = sizeof(SolInt128); width; width /= 2) {
        for (size_t i = keys.count; i-- > 0 && chosen.count + 1 < keys.count;) {
            if (keys.items[i]->type->width == width && is_determined(rewriter, plan, dropped, i)) {
                dropped[i] = true;
                SOL_PUSH(rewriter->arena, &chosen, keys.items[i]);
            }
        }
    }
    return chosen;
}

static SolPlan *regroup(SolRewriter *rewriter, SolPlan *plan, const bool *dropped) {
    SolContext *context = rewriter->context;
    SolExprList keys = plan->aggregate.keys;
    SolColumnList output = plan->output;
    SolExprList results = sol_columns_as_exprs(context, output);
    SolColumnList sources = {0};
    SolExprList grouped = {0};
    plan->aggregate.keys = (SolExprList){0};
    plan->output = (SolColumnList){0};
    for (size_t i = 0; i < output.count; i++) {
        if (i < keys.count && dropped[i])
            continue;
        SOL_PUSH(rewriter->arena, &plan->output, output.items[i]);
        if (i >= keys.count)
            continue;
        SOL_PUSH(rewriter->arena, &plan->aggregate.keys, keys.items[i]);
        if (keys.items[i]->kind == SOL_EXPR_COLUMN) {
            SOL_PUSH(rewriter->arena, &sources, keys.items[i]->column);
            SOL_PUSH(rewriter->arena, &grouped, results.items[i]);
        }
    }
    for (size_t i = 0; i < keys.count; i++) {
        if (dropped[i] && sol_expr_reads_only(keys.items[i], &sources)) {
            results.items[i] = sol_expr_substitute(context, keys.items[i], sources, grouped);
        } else if (dropped[i]) {
            SOL_PUSH(rewriter->arena, &plan->aggregate.calls, sol_call_of(context, "first", keys.items[i], NULL));
            SOL_PUSH(rewriter->arena, &plan->output, output.items[i]);
        }
    }
    return sol_plan_project(context, plan, results, output);
}

static SolPlan *drop_keys(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_AGGREGATE || plan->aggregate.keys.count < 2 || plan->aggregate.keys.count > MAX_KEYS)
        return plan;
    bool dropped[MAX_KEYS] = {0};
    SolExprList chosen = choose_keys(rewriter, plan, dropped);
    if (!chosen.count)
        return plan;
    sol_rule_fired(rewriter, "the other keys determine [%s]", sol_show_exprs(rewriter, chosen));
    return regroup(rewriter, plan, dropped);
}

void sol_drop_dependent_keys(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, drop_keys); }
