/* Drops every column that nothing above reads. Ids are unique, so one set of wanted ids serves a whole plan. */
#include "core/error.h"
#include "planner/rules/rules.h"

typedef struct Pruner {
    SolRewriter *rewriter;
    SolPlanMap wanted;
} Pruner;

static bool is_wanted(const Pruner *pruner, SolColumn column) { return sol_plan_map_get(&pruner->wanted, column.id); }

static void want_columns(Pruner *pruner, SolColumnList columns) {
    SOL_EACH (column, columns)
        sol_plan_map_put(&pruner->wanted, column->id, pruner);
}

static void want_what_is_read(void *state, const SolExpr **expr) {
    Pruner *pruner = state;
    sol_check_stack();
    if ((*expr)->kind == SOL_EXPR_COLUMN)
        sol_plan_map_put(&pruner->wanted, (*expr)->column.id, pruner);
    SOL_EACH (arg, (*expr)->args)
        want_what_is_read(pruner, arg);
}

static SolColumnList pick_columns(SolArena *arena, SolColumnList columns, SolIndexList positions) {
    SolColumnList picked = {0};
    SOL_EACH (position, positions)
        SOL_PUSH(arena, &picked, columns.items[*position]);
    return picked;
}

static SolExprRows pick_from_rows(SolArena *arena, SolExprRows rows, SolIndexList positions) {
    SolExprRows picked = {0};
    SOL_EACH (row, rows) {
        SolExprList exprs = {0};
        SOL_EACH (position, positions)
            SOL_PUSH(arena, &exprs, row->items[*position]);
        SOL_PUSH(arena, &picked, exprs);
    }
    return picked;
}

static void prune_calls(Pruner *pruner, SolPlan *plan) {
    SolArena *arena = pruner->rewriter->arena;
    size_t key_count = plan->aggregate.keys.count;
    SolColumnList output = {plan->output.items, key_count, key_count};
    SolAggregateCallList calls = {0};
    for (size_t i = key_count; i < plan->output.count; i++) {
        if (is_wanted(pruner, plan->output.items[i])) {
            SOL_PUSH(arena, &output, plan->output.items[i]);
            SOL_PUSH(arena, &calls, plan->aggregate.calls.items[i - key_count]);
        }
    }
    plan->aggregate.calls = calls;
    plan->output = output;
}

static void prune_window_calls(Pruner *pruner, SolWindowPlan *window) {
    size_t kept = 0;
    SOL_EACH (call, window->calls) {
        if (is_wanted(pruner, call->column))
            window->calls.items[kept++] = *call;
    }
    window->calls.count = kept;
}

static SolPlan *prune(Pruner *pruner, SolPlan *plan);

/* For consumers that take columns by position. */
static void prune_to(Pruner *pruner, SolPlan **slot, SolColumnList columns) {
    want_columns(pruner, columns);
    sol_replace_plan(slot, sol_plan_with_output(pruner->rewriter->context, prune(pruner, *slot), columns));
}

/* Leaves the node with the columns at these positions, if it can do without the others. */
static SolPlan *narrow(Pruner *pruner, SolPlan *plan, SolIndexList positions) {
    SolContext *context = pruner->rewriter->context;
    SolColumnList columns = pick_columns(context->arena, plan->output, positions);
    switch (plan->kind) {
    case SOL_PLAN_VALUES: plan->values = pick_from_rows(context->arena, plan->values, positions); break;
    case SOL_PLAN_EXPAND: plan->expand = pick_from_rows(context->arena, plan->expand, positions); break;
    case SOL_PLAN_RANGE:
    case SOL_PLAN_UNION: break;
    case SOL_PLAN_RECURSION:
    case SOL_PLAN_RECURSION_READ: return plan;
    case SOL_PLAN_AGGREGATE: prune_calls(pruner, plan); return plan->output.count ? plan : sol_plan_one_row(context);
    case SOL_PLAN_SCAN:
        sol_rule_fired(pruner->rewriter, "left out columns of %s", plan->scan.table->name);
        return sol_plan_with_output(context, plan, columns);
    default:
        if (!sol_plan_passes_columns(plan))
            return sol_plan_with_output(context, plan, columns);
    }
    plan->output = columns;
    return plan;
}

static SolPlan *prune(Pruner *pruner, SolPlan *plan) {
    sol_check_stack();
    SolContext *context = pruner->rewriter->context;
    SolIndexList positions = {0};
    for (size_t i = 0; i < plan->output.count; i++) {
        if (is_wanted(pruner, plan->output.items[i]) || plan->kind == SOL_PLAN_RECURSION)
            SOL_PUSH(context->arena, &positions, i);
    }
    if (positions.count < plan->output.count)
        plan = narrow(pruner, plan, positions);
    if (plan->kind == SOL_PLAN_UNION || plan->kind == SOL_PLAN_RECURSION) {
        SOL_EACH (input, plan->inputs)
            prune_to(pruner, input, pick_columns(context->arena, (*input)->output, positions));
        return plan;
    }
    if (plan->kind == SOL_PLAN_WINDOW) {
        prune_window_calls(pruner, &plan->window);
        if (!plan->window.calls.count)
            return sol_plan_with_output(context, prune(pruner, sol_plan_input(plan)), plan->output);
    }
    if (plan->inputs.count)
        sol_plan_each_expr(plan, want_what_is_read, pruner);
    SOL_EACH (input, plan->inputs)
        sol_replace_plan(input, prune(pruner, *input));
    return plan;
}

/* Cuts a shared subplan down to what its readers, already pruned, still read. */
static void prune_shared(SolRewriter *rewriter, const SolSharedUse *use) {
    SolColumnList all = use->shared->plan->output;
    SolColumnList columns = {0};
    SOL_EACH (reader, use->readers) {
        SolIndexList positions = {0};
        SOL_EACH (position, (*reader)->read.positions) {
            SolColumn column = all.items[*position];
            if (!sol_columns_contain(&columns, column.id))
                SOL_PUSH(rewriter->arena, &columns, column);
            SOL_PUSH(rewriter->arena, &positions, (size_t)sol_column_find(&columns, column.id));
        }
        (*reader)->read.positions = positions;
    }
    prune_to(&(Pruner){rewriter, {.arena = rewriter->arena}}, &use->shared->plan, columns);
}

void sol_prune_columns(SolRewriter *rewriter) {
    SolSharedUseList uses = sol_shared_uses(rewriter->arena, rewriter->queries);
    SOL_EACH (query, rewriter->queries)
        prune_to(&(Pruner){rewriter, {.arena = rewriter->arena}}, query, (*query)->output);
    for (size_t i = uses.count; i-- > 0;)
        prune_shared(rewriter, uses.items[i]);
}
