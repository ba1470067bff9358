/* Moves each conjunct of a filter or join towards the scans. One that can raise moves only where it sees no more
 * rows than before, and one that is volatile stays, with all that follow it. */
#include "core/error.h"
#include "planner/rules/rules.h"

/* Substitution repeats an expression for each use, which a stack of projections would make exponential. */
enum { MAX_SUBSTITUTED_NODES = 256 };
/* Past this many, a scan's filters are no longer searched for duplicates. */
enum { MAX_COMPARED_FILTERS = 64 };

/* The conjuncts that go below a node, and those that stay above it, in their first order. */
typedef struct Split {
    SolExprList moved, kept;
    bool is_closed;
} Split;

static bool may_move(const Split *split, const SolExpr *conjunct, bool same_rows) {
    if (split->is_closed || conjunct->is_volatile)
        return false;
    return !conjunct->can_raise || (same_rows && !split->kept.count);
}

static void keep(SolRewriter *rewriter, Split *split, const SolExpr *conjunct) {
    SOL_PUSH(rewriter->arena, &split->kept, conjunct);
    split->is_closed |= conjunct->is_volatile;
}

static void push_into_input(SolRewriter *rewriter, SolPlan *plan, size_t index, SolExprList conjuncts) {
    sol_replace_plan(&plan->inputs.items[index], sol_push_conjuncts(rewriter, plan->inputs.items[index], conjuncts));
}

/* Pushes the conjuncts that read only `columns`, for which the input has `values`. With `same_rows`, each row of the
 * input shows its values in the output. */
static SolPlan *push_through(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts, SolColumnList columns,
                             SolExprList values, bool same_rows) {
    Split split = {0};
    SOL_EACH (conjunct, conjuncts) {
        const SolExpr *below = NULL;
        if (sol_expr_reads_only(*conjunct, &columns))
            below = sol_expr_substitute(rewriter->context, *conjunct, columns, values);
        if (below && may_move(&split, below, same_rows) &&
            below->size <= (size_t)(*conjunct)->size + MAX_SUBSTITUTED_NODES)
            SOL_PUSH(rewriter->arena, &split.moved, below);
        else
            keep(rewriter, &split, *conjunct);
    }
    push_into_input(rewriter, plan, 0, split.moved);
    return sol_plan_filter(rewriter->context, plan, split.kept);
}

static SolPlan *push_through_columns(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts, SolColumnList columns,
                                     bool same_rows) {
    SolExprList values = conjuncts.count ? sol_columns_as_exprs(rewriter->context, columns) : (SolExprList){0};
    return push_through(rewriter, plan, conjuncts, columns, values, same_rows);
}

static SolPlan *stop_here(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    for (size_t i = 0; i < plan->inputs.count; i++)
        push_into_input(rewriter, plan, i, (SolExprList){0});
    return sol_plan_filter(rewriter->context, plan, conjuncts);
}

static SolPlan *push_into_scan(SolRewriter *rewriter, SolPlan *scan, SolExprList conjuncts) {
    SolExprList *filters = &scan->scan.request.filters;
    Split split = {.moved = sol_exprs_concat(rewriter->arena, *filters, (SolExprList){0})};
    SOL_EACH (conjunct, conjuncts) {
        if (!may_move(&split, *conjunct, true) || !sol_expr_reads_columns(*conjunct))
            keep(rewriter, &split, *conjunct);
        else if (split.moved.count > MAX_COMPARED_FILTERS || sol_exprs_find(&split.moved, *conjunct) < 0)
            SOL_PUSH(rewriter->arena, &split.moved, *conjunct);
    }
    if (split.moved.count > filters->count) {
        *filters = split.moved;
        sol_rule_fired(rewriter, "into the scan of %s", scan->scan.table->name);
    }
    return sol_plan_filter(rewriter->context, scan, split.kept);
}

static SolPlan *push_into_filter(SolRewriter *rewriter, SolPlan *filter, SolExprList conjuncts) {
    SolExprList all = sol_exprs_concat(rewriter->arena, filter->filter, conjuncts);
    SolPlan *pushed = sol_push_conjuncts(rewriter, sol_plan_input(filter), all);
    return sol_plan_with_output(rewriter->context, pushed, filter->output);
}

static SolPlan *push_into_union(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    if (!conjuncts.count || sol_exprs_are_volatile(conjuncts))
        return stop_here(rewriter, plan, conjuncts);
    for (size_t i = 0; i < plan->inputs.count; i++) {
        SolExprList values = sol_columns_as_exprs(rewriter->context, plan->inputs.items[i]->output);
        SolExprList below = {0};
        SOL_EACH (conjunct, conjuncts)
            SOL_PUSH(rewriter->arena, &below, sol_expr_substitute(rewriter->context, *conjunct, plan->output, values));
        push_into_input(rewriter, plan, i, below);
    }
    return plan;
}

static SolPlan *push_into_aggregate(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    SolColumnList columns = {0};
    SolExprList values = {0};
    for (size_t i = 0; i < plan->aggregate.keys.count; i++) {
        if (sol_equal_means_identical(plan->output.items[i].type)) {
            SOL_PUSH(rewriter->arena, &columns, plan->output.items[i]);
            SOL_PUSH(rewriter->arena, &values, plan->aggregate.keys.items[i]);
        }
    }
    return columns.count ? push_through(rewriter, plan, conjuncts, columns, values, true)
                         : stop_here(rewriter, plan, conjuncts);
}

static SolPlan *push_into_expand(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    SolColumnList columns = {0};
    SolExprList values = sol_expand_common_values(rewriter->arena, plan, &columns);
    return push_through(rewriter, plan, conjuncts, columns, values, true);
}

static SolPlan *push_into_window(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    SolColumnList columns = {0};
    SOL_EACH (key, plan->window.partition_keys) {
        if ((*key)->kind == SOL_EXPR_COLUMN && sol_equal_means_identical((*key)->type))
            SOL_PUSH(rewriter->arena, &columns, (*key)->column);
    }
    return push_through_columns(rewriter, plan, conjuncts, columns, true);
}

/* Whether the conjunct would end as a key of this inner join or of one below it. */
static bool ends_as_key(const SolPlan *plan, const SolExpr *conjunct) {
    sol_check_stack();
    if (plan->kind != SOL_PLAN_JOIN)
        return false;
    for (size_t side = 0; side < 2; side++) {
        const SolPlan *input = plan->inputs.items[side];
        if (sol_expr_reads_only(conjunct, &input->output))
            return !sol_join_pads(plan->join.kind, side) && ends_as_key(input, conjunct);
    }
    return plan->join.kind == SOL_JOIN_INNER && sol_is_join_key(plan, conjunct);
}

/* A key moves even if it can raise, or its join would be a cross product: unless what stays may be its guard. */
static bool may_cross_join(SolRewriter *rewriter, const SolPlan *join, const Split *split, const SolExpr *conjunct) {
    if (may_move(split, conjunct, false))
        return true;
    return !split->is_closed && ends_as_key(join, conjunct) &&
           !sol_may_be_guarded(rewriter->arena, conjunct, split->kept);
}

/* The input that alone can evaluate the conjunct, or -1. */
static int evaluating_side(const SolPlan *join, const SolExpr *conjunct) {
    if (sol_expr_reads_only(conjunct, &sol_join_left(join)->output))
        return 0;
    return sol_expr_reads_only(conjunct, &sol_join_right(join)->output) ? 1 : -1;
}

static SolPlan *push_into_join(SolRewriter *rewriter, SolPlan *join, SolExprList conjuncts) {
    SolArena *arena = rewriter->arena;
    SolJoinKind kind = join->join.kind;
    SolExprList below[2] = {0};
    SolExprList conditions = {0};
    SOL_EACH (condition, join->join.conditions)
        sol_expr_collect_conjuncts(arena, *condition, &conditions);
    Split own = {0};
    SOL_EACH (condition, conditions) {
        int side = evaluating_side(join, *condition);
        if (side >= 0 && sol_join_drops_unmatched(kind, side) && may_cross_join(rewriter, join, &own, *condition))
            SOL_PUSH(arena, &below[side], *condition);
        else if (!sol_expr_is_true(*condition))
            keep(rewriter, &own, *condition);
    }
    Split above = {.is_closed = own.is_closed};
    SOL_EACH (conjunct, conjuncts) {
        int side = evaluating_side(join, *conjunct);
        bool fits = side < 0 ? kind == SOL_JOIN_INNER : !sol_join_pads(kind, side);
        if (!fits || !may_cross_join(rewriter, join, &above, *conjunct))
            keep(rewriter, &above, *conjunct);
        else
            SOL_PUSH(arena, side < 0 ? &own.kept : &below[side], *conjunct);
    }
    join->join.conditions = own.kept;
    push_into_input(rewriter, join, 0, below[0]);
    push_into_input(rewriter, join, 1, below[1]);
    return sol_plan_filter(rewriter->context, join, above.kept);
}

SolPlan *sol_push_conjuncts(SolRewriter *rewriter, SolPlan *plan, SolExprList conjuncts) {
    sol_check_stack();
    SolExprList flat = {0};
    SOL_EACH (conjunct, conjuncts) {
        if (!sol_expr_is_true(*conjunct))
            sol_expr_collect_conjuncts(rewriter->arena, *conjunct, &flat);
    }
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return push_into_scan(rewriter, plan, flat);
    case SOL_PLAN_FILTER: return push_into_filter(rewriter, plan, flat);
    case SOL_PLAN_AGGREGATE: return push_into_aggregate(rewriter, plan, flat);
    case SOL_PLAN_EXPAND: return push_into_expand(rewriter, plan, flat);
    case SOL_PLAN_JOIN: return push_into_join(rewriter, plan, flat);
    case SOL_PLAN_UNION: return push_into_union(rewriter, plan, flat);
    case SOL_PLAN_WINDOW: return push_into_window(rewriter, plan, flat);
    case SOL_PLAN_GENERATE: return push_through_columns(rewriter, plan, flat, sol_plan_input(plan)->output, false);
    case SOL_PLAN_PROJECT:
        if (sol_exprs_are_volatile(plan->project))
            return stop_here(rewriter, plan, flat);
        return push_through(rewriter, plan, flat, plan->output, plan->project, true);
    case SOL_PLAN_SORT:
        if (sol_limit_cuts(plan->sort.limit))
            return stop_here(rewriter, plan, flat);
        return push_through_columns(rewriter, plan, flat, plan->output, true);
    default: return stop_here(rewriter, plan, flat);
    }
}

static SolPlan *push_root(SolRewriter *rewriter, SolPlan *root) {
    return sol_push_conjuncts(rewriter, root, (SolExprList){0});
}

void sol_push_filters(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, push_root); }
