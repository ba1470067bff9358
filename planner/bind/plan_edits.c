/* Small ways to build and change plans. */
#include "planner/bind/plan_edits.h"

SolColumnList sol_fresh_columns(SolContext *context, SolColumnList columns) {
    SolColumnList fresh = {0};
    SOL_EACH (column, columns)
        SOL_PUSH(context->arena, &fresh, sol_column_new(context, column->name, column->type));
    return fresh;
}

SolColumnList sol_columns_among(SolContext *context, SolColumnList columns, SolColumnList others) {
    SolColumnList common = {0};
    SOL_EACH (column, columns)
        if (sol_column_find(&others, column->id) >= 0)
            SOL_PUSH(context->arena, &common, *column);
    return common;
}

bool sol_same_exprs(SolExprList a, SolExprList b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = sol_expr_equal(a.items[i], b.items[i]);
    return same;
}

SolExprList sol_null_safe_equalities(SolContext *context, SolColumnList left, SolColumnList right) {
    SolExprList equalities = {0};
    for (size_t i = 0; i < left.count; i++)
        SOL_PUSH(context->arena, &equalities,
                 sol_expr_compare(context, SOL_NULL_SAFE_EQ, sol_expr_column(context, left.items[i]),
                                  sol_expr_column(context, right.items[i])));
    return equalities;
}

typedef struct Replacement {
    SolContext *context;
    SolExprReplacer *replace;
    void *state;
} Replacement;

static void replace_expr(void *state, const SolExpr **expr) {
    const Replacement *replacement = state;
    *expr = sol_expr_replace(replacement->context, *expr, replacement->replace, replacement->state);
}

void sol_replace_in_plan(SolContext *context, SolPlan *plan, SolExprReplacer *replace, void *state) {
    sol_check_stack();
    sol_plan_each_expr(plan, replace_expr, &(Replacement){context, replace, state});
    SOL_EACH (input, plan->inputs)
        sol_replace_in_plan(context, *input, replace, state);
}

SolColumnList sol_node_free_columns(SolContext *context, SolPlan *node) {
    SolColumnList read = {0};
    SolColumnList free_columns = {0};
    sol_exprs_collect_columns(context->arena, sol_plan_exprs(context->arena, node), &read);
    SOL_EACH (column, read)
        if (!sol_plan_provider(node, column->id))
            SOL_PUSH(context->arena, &free_columns, *column);
    return free_columns;
}

SolColumnList sol_free_columns(SolContext *context, SolPlan *plan) {
    sol_check_stack();
    SolColumnList columns = sol_node_free_columns(context, plan);
    SOL_EACH (input, plan->inputs) {
        SolColumnList below = sol_free_columns(context, *input);
        SOL_EACH (column, below)
            if (sol_column_find(&columns, column->id) < 0)
                SOL_PUSH(context->arena, &columns, *column);
    }
    return columns;
}

/* Recursions are numbered in the order that they are begun, so an enclosing one has a lower id than any inside. */
static bool reads_recursion_before(const SolPlan *plan, uint32_t first_inside) {
    if (plan->kind == SOL_PLAN_RECURSION_READ)
        return plan->read.recursion_id < first_inside;
    if (plan->kind == SOL_PLAN_RECURSION)
        first_inside = SOL_MIN(first_inside, plan->recursion.id);
    SOL_EACH (input, plan->inputs)
        if (reads_recursion_before(*input, first_inside))
            return true;
    return false;
}

bool sol_plan_is_closed(SolContext *context, SolPlan *plan) {
    return !sol_free_columns(context, plan).count && !reads_recursion_before(plan, UINT32_MAX);
}

SolPlan *sol_passing_node(SolContext *context, SolPlanKind kind, SolPlan *input) {
    SolPlan *node = sol_plan_new(context, kind, input, NULL);
    SOL_EACH (column, input->output)
        SOL_PUSH(context->arena, &node->output, *column);
    return node;
}

/* For a list that another node may share. */
#define COPY_ON_NEXT_PUSH(list) ((list).capacity = (list).count)

void sol_pass_on(SolContext *context, SolPlan *node, SolColumn column) {
    if (sol_column_find(&node->output, column.id) >= 0)
        return;
    COPY_ON_NEXT_PUSH(node->output);
    SOL_PUSH(context->arena, &node->output, column);
    if (node->kind == SOL_PLAN_PROJECT) {
        COPY_ON_NEXT_PUSH(node->project);
        SOL_PUSH(context->arena, &node->project, sol_expr_column(context, column));
    }
}

SolPlan *sol_extend(SolContext *context, SolPlan *input, SolColumn column, const SolExpr *value) {
    SolPlan *project = sol_passing_node(context, SOL_PLAN_PROJECT, input);
    project->project = sol_columns_as_exprs(context, input->output);
    SOL_PUSH(context->arena, &project->project, value);
    SOL_PUSH(context->arena, &project->output, column);
    return project;
}

SolColumn sol_add_group_key(SolContext *context, SolPlan *aggregate, const SolExpr *key) {
    SolExprList *keys = &aggregate->aggregate.keys;
    for (size_t i = 0; i < keys->count; i++)
        if (sol_expr_equal(keys->items[i], key))
            return aggregate->output.items[i];
    SolColumn column = sol_column_new(context, key->kind == SOL_EXPR_COLUMN ? key->column.name : "key", key->type);
    COPY_ON_NEXT_PUSH(aggregate->output);
    SOL_PUSH(context->arena, &aggregate->output, column);
    SolColumn *place = &aggregate->output.items[keys->count];
    memmove(place + 1, place, aggregate->aggregate.calls.count * sizeof *place);
    *place = column;
    COPY_ON_NEXT_PUSH(*keys);
    SOL_PUSH(context->arena, keys, key);
    return column;
}

SolPlan *sol_window(SolContext *context, SolPlan *input, SolWindowPlan window) {
    SolPlan *plan = sol_passing_node(context, SOL_PLAN_WINDOW, input);
    plan->window = window;
    SOL_EACH (call, window.calls)
        SOL_PUSH(context->arena, &plan->output, call->column);
    return plan;
}

SolPlan *sol_number_rows(SolContext *context, SolPlan *input, SolExprList partition_keys, SolSortKeyList order_keys) {
    SolWindowPlan window = {.partition_keys = partition_keys, .order_keys = order_keys};
    SOL_PUSH(context->arena, &window.calls,
             (SolWindowCall){.column = sol_column_new(context, "row_number", sol_type(SOL_INT)),
                             .function = SOL_WINDOW_ROW_NUMBER,
                             .end.kind = SOL_EDGE_ROWS});
    return sol_window(context, input, window);
}
