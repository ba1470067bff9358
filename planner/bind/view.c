/* A view is its text, bound anew for each statement in the time zone that it was made in. */
#include "kernels/functions/zoned_call.h"
#include "planner/bind/binder.h"
#include "planner/sql/parser.h"

typedef struct ViewBinding {
    SolBinder *binder;
    SolRelation relation;
    SolPlan *plan;
    const SolContext *zoned;             /* a copy of the context, in the view's zone */
    SOL_LIST(const SolShared *) settled; /* subplans whose zone needs no more care */
} ViewBinding;

static void bind_text(void *state) {
    ViewBinding *view = state;
    const SolSyntax *query = sol_parse_lone_statement(view->binder->arena, view->relation.view_sql);
    view->plan = sol_bind_renamed(view->binder, query, view->relation.view_columns);
}

static void keep_zone_of_expr(void *state, const SolExpr **expr) {
    ViewBinding *view = state;
    *expr = sol_expr_keep_zone(view->binder->context, view->zoned, *expr);
}

static void keep_zone(ViewBinding *view, SolPlan *plan) {
    sol_check_stack();
    sol_plan_each_expr(plan, keep_zone_of_expr, view);
    SOL_EACH (input, plan->inputs)
        keep_zone(view, *input);
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return;
    SOL_EACH (shared, view->settled)
        if (*shared == plan->read.shared)
            return;
    SOL_PUSH(view->binder->arena, &view->settled, plan->read.shared);
    keep_zone(view, plan->read.shared->plan);
}

/* Changes the context's zone, which the caller restores. */
static void bind_in_own_zone(void *state) {
    ViewBinding *view = state;
    SolContext *context = view->binder->context;
    for (const SolDefinition *earlier = view->binder->views; earlier; earlier = earlier->previous)
        SOL_PUSH(context->arena, &view->settled, &earlier->shared);
    memcpy(context->settings.time_zone, view->relation.view_zone, strlen(view->relation.view_zone) + 1);
    view->zoned = sol_arena_copy(context->arena, context, sizeof *context);
    bind_text(view);
    keep_zone(view, view->plan);
}

static void bind_view(void *state) {
    ViewBinding *view = state;
    SolSettings *settings = &view->binder->context->settings;
    if (!strcmp(view->relation.view_zone, settings->time_zone)) {
        bind_text(view);
        return;
    }
    const char *reader_zone = sol_strdup(view->binder->arena, settings->time_zone);
    SolError error;
    bool is_bound = sol_try(bind_in_own_zone, view, &error);
    memcpy(settings->time_zone, reader_zone, strlen(reader_zone) + 1);
    if (!is_bound)
        sol_rethrow(&error);
}

SolPlan *sol_bind_view(SolBinder *binder, const SolSyntax *reader, const char *name, SolRelation relation) {
    ViewBinding view = {.binder = binder, .relation = relation};
    sol_bind_kept(reader, "view", name, bind_view, &view);
    return view.plan;
}
