/* A call or cast in another time zone becomes a function that runs it under another context. Rewrites know nothing of
 * that function, so they cannot take it for the same call in the statement's zone. */
#include "kernels/functions/zoned_call.h"

#include "kernels/expr/build.h"
#include "kernels/functions/cast.h"

typedef struct ZonedCall {
    const SolContext *context;
    const SolExpr *expr;
    const SolFunction *function;
} ZonedCall;

static SolValue run_in_zone(SolCall *call, const SolValue *args) {
    const ZonedCall *zoned = call->data;
    SolCall *inner = SOL_STATE(call, SolCall);
    if (!inner->expr)
        *inner = sol_call_new(zoned->context, call->lasting, zoned->expr);
    inner->arena = call->arena;
    return sol_call_row(inner, zoned->function, args);
}

static bool holds_instant(const SolType *type) {
    sol_check_stack();
    bool holds = sol_type_is_instant(type) || type->is_variant;
    for (size_t i = 0; i < type->field_count && !holds; i++)
        holds = holds_instant(type->fields[i].type);
    return holds;
}

/* For a call or a cast. A function that takes a lambda leaves all such work to it. */
static bool may_read_zone(const SolExpr *expr) {
    const char *name = sol_expr_function_name(expr);
    bool reads = holds_instant(expr->type) || strstr(name, "unix") || !strcmp(name, "convert_timezone");
    SOL_EACH (arg, expr->args) {
        if ((*arg)->kind == SOL_EXPR_LAMBDA)
            return false;
        reads |= holds_instant((*arg)->type);
    }
    return reads;
}

typedef struct Tying {
    SolContext *context;
    const SolContext *zoned;
} Tying;

static const SolExpr *tie(void *state, const SolExpr *expr) {
    const Tying *tying = state;
    SolContext *context = tying->context;
    bool is_cast = expr->kind == SOL_EXPR_CAST;
    if ((!is_cast && expr->kind != SOL_EXPR_CALL) || !may_read_zone(expr))
        return NULL;
    const SolFunction *inner = is_cast ? sol_cast_function(expr->args.items[0]->type, expr->type) : expr->call.function;
    if (inner->body == run_in_zone || inner->flags & SOL_VOLATILE)
        return NULL;
    ZonedCall *zoned = SOL_NEW(context->arena, ZonedCall);
    *zoned = (ZonedCall){tying->zoned, expr, inner};
    SolFunction *function = SOL_NEW(context->arena, SolFunction);
    *function = (SolFunction){
        .name = sol_sprintf(context->arena, "%s@%s", is_cast ? "cast" : inner->name, tying->zoned->settings.time_zone),
        .body = run_in_zone,
        .flags = inner->flags & SOL_SEES_NULLS,
        .data = zoned};
    SolExprList args = sol_expr_list(context, expr->args.items, expr->args.count);
    SOL_EACH (arg, args)
        *arg = sol_expr_replace(context, *arg, tie, state);
    SolExpr call = {.kind = SOL_EXPR_CALL, .type = expr->type, .call = {function, zoned, .can_raise = expr->can_raise}};
    return sol_expr_with_args(context, &call, args);
}

const SolExpr *sol_expr_keep_zone(SolContext *context, const SolContext *zoned, const SolExpr *expr) {
    return sol_expr_replace(context, expr, tie, &(Tying){context, zoned});
}
