/* Visits the expressions of a node, and by that copies plans. */
#include "core/error.h"
#include "planner/plan.h"
#include "planner/plan_map.h"

/* Gives a list items of its own, so that changing it leaves the list that it was copied from alone. */
#define UNSHARE(context, list)                                                                                         \
    ((list).items = sol_arena_copy((context)->arena, (list).items, (list).count * sizeof *(list).items),               \
     (list).capacity = (list).count)

typedef struct Visitor {
    void (*visit)(void *state, const SolExpr **expr);
    void *state;
    SolContext *unshare; /* if set, each list gets items of its own before they are visited */
} Visitor;

#define EACH_VISITED(item, visitor, list)                                                                              \
    if ((visitor)->unshare)                                                                                            \
        UNSHARE((visitor)->unshare, list);                                                                             \
    SOL_EACH (item, list)

static void visit_expr(const Visitor *visitor, const SolExpr **expr) {
    if (*expr)
        visitor->visit(visitor->state, expr);
}

static void visit_list(const Visitor *visitor, SolExprList *exprs) {
    EACH_VISITED (expr, visitor, *exprs)
        visit_expr(visitor, expr);
}

static void visit_rows(const Visitor *visitor, SolExprRows *rows) {
    EACH_VISITED (row, visitor, *rows)
        visit_list(visitor, row);
}

static void visit_sort_keys(const Visitor *visitor, SolSortKeyList *keys) {
    EACH_VISITED (key, visitor, *keys)
        visit_expr(visitor, &key->expr);
}

static void visit_call(const Visitor *visitor, SolAggregateCall *call) {
    visit_list(visitor, &call->args);
    visit_expr(visitor, &call->filter);
}

static void visit_aggregate(const Visitor *visitor, SolAggregatePlan *aggregate) {
    visit_list(visitor, &aggregate->keys);
    EACH_VISITED (call, visitor, aggregate->calls)
        visit_call(visitor, call);
}

static void visit_join(const Visitor *visitor, SolJoinPlan *join) {
    EACH_VISITED (key, visitor, join->keys) {
        visit_expr(visitor, &key->left);
        visit_expr(visitor, &key->right);
    }
    visit_list(visitor, &join->conditions);
}

static void visit_window(const Visitor *visitor, SolWindowPlan *window) {
    visit_list(visitor, &window->partition_keys);
    visit_sort_keys(visitor, &window->order_keys);
    EACH_VISITED (call, visitor, window->calls) {
        visit_call(visitor, &call->aggregate);
        visit_list(visitor, &call->args);
        visit_expr(visitor, &call->start.value);
        visit_expr(visitor, &call->end.value);
    }
}

static void visit_node(const Visitor *visitor, SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_SCAN: visit_list(visitor, &plan->scan.request.filters); break;
    case SOL_PLAN_VALUES: visit_rows(visitor, &plan->values); break;
    case SOL_PLAN_FILTER: visit_list(visitor, &plan->filter); break;
    case SOL_PLAN_PROJECT: visit_list(visitor, &plan->project); break;
    case SOL_PLAN_AGGREGATE: visit_aggregate(visitor, &plan->aggregate); break;
    case SOL_PLAN_EXPAND: visit_rows(visitor, &plan->expand); break;
    case SOL_PLAN_JOIN: visit_join(visitor, &plan->join); break;
    case SOL_PLAN_SORT: visit_sort_keys(visitor, &plan->sort.keys); break;
    case SOL_PLAN_WINDOW: visit_window(visitor, &plan->window); break;
    case SOL_PLAN_GENERATE: visit_expr(visitor, &plan->generate.collection); break;
    case SOL_PLAN_EXCHANGE: visit_list(visitor, &plan->exchange.keys); break;
    default: break;
    }
}

void sol_plan_each_expr(SolPlan *plan, void (*visit)(void *state, const SolExpr **expr), void *state) {
    visit_node(&(Visitor){visit, state, NULL}, plan);
}

typedef struct Cloner {
    SolContext *context;
    SolPlanMap new_ids; /* by old column id */
} Cloner;

static void rename_column(Cloner *cloner, SolColumn *column) {
    if (!column->id)
        return;
    SolColumnId *new_id = sol_plan_map_ensure(&cloner->new_ids, column->id, sizeof *new_id);
    if (!*new_id)
        *new_id = sol_column_new(cloner->context, column->name, column->type).id;
    column->id = *new_id;
}

static void rename_columns(Cloner *cloner, SolColumnList *columns) {
    UNSHARE(cloner->context, *columns);
    SOL_EACH (column, *columns)
        rename_column(cloner, column);
}

/* Columns that the plan does not make, such as outer references and lambda parameters, keep their ids. */
static const SolExpr *renamed_reference(void *state, const SolExpr *expr) {
    Cloner *cloner = state;
    if (expr->kind != SOL_EXPR_COLUMN || !sol_plan_map_get(&cloner->new_ids, expr->column.id))
        return NULL;
    SolColumn column = expr->column;
    rename_column(cloner, &column);
    return sol_expr_column(cloner->context, column);
}

static void rename_references(void *state, const SolExpr **expr) {
    *expr = sol_expr_replace(((Cloner *)state)->context, *expr, renamed_reference, state);
}

static SolPlan *clone_node(Cloner *cloner, const SolPlan *original) {
    SolContext *context = cloner->context;
    sol_check_stack();
    SolPlan *plan = sol_arena_copy(context->arena, original, sizeof *plan);
    UNSHARE(context, plan->inputs);
    SOL_EACH (input, plan->inputs)
        *input = clone_node(cloner, *input);
    if (plan->kind == SOL_PLAN_SCAN) {
        rename_columns(cloner, &plan->scan.request.columns);
        UNSHARE(context, plan->scan.request.fields);
    }
    visit_node(&(Visitor){rename_references, cloner, context}, plan);
    rename_columns(cloner, &plan->output);
    if (plan->kind == SOL_PLAN_JOIN) {
        rename_column(cloner, &plan->join.mark);
    } else if (plan->kind == SOL_PLAN_WINDOW) {
        SOL_EACH (call, plan->window.calls)
            rename_column(cloner, &call->column);
    } else if (plan->kind == SOL_PLAN_GENERATE) {
        rename_columns(cloner, &plan->generate.entries);
        rename_column(cloner, &plan->generate.position);
    } else if (plan->kind == SOL_PLAN_SHARED_READ || plan->kind == SOL_PLAN_RECURSION_READ) {
        UNSHARE(context, plan->read.positions);
    }
    return plan;
}

SolPlan *sol_plan_clone(SolContext *context, const SolPlan *plan) {
    Cloner cloner = {context, {.arena = context->arena}};
    return clone_node(&cloner, plan);
}

static void note_volatile(void *found, const SolExpr **expr) { *(bool *)found |= (*expr)->is_volatile; }

bool sol_plan_is_volatile(const SolPlan *plan) {
    sol_check_stack();
    bool found = false;
    sol_plan_each_expr((SolPlan *)plan, note_volatile, &found);
    for (size_t i = 0; i < plan->inputs.count && !found; i++)
        found = sol_plan_is_volatile(plan->inputs.items[i]);
    return found;
}
