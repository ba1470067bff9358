/* Fits bound expressions to their block's plan: subqueries become joins, and grouped expressions read the keys. */
#include "planner/bind/binder.h"
#include "planner/bind/correlation.h"

static bool is_same_call(const SolActiveFunction *a, const SolActiveFunction *b) {
    return a && b ? !strcmp(a->name, b->name) && sol_same_exprs(a->args, b->args) : a == b;
}

static bool is_repeat(const SolDeferred *known, const SolDeferred *added) {
    return known->text && added->text && known->kind == added->kind && known->is_negated == added->is_negated &&
           !strcmp(known->text, added->text) && sol_same_exprs(known->args, added->args) &&
           is_same_call(known->function, added->function);
}

/* A subquery that is written twice is one value: it is joined once, and matches itself in GROUP BY. */
const SolExpr *sol_defer(SolBinder *binder, SolDeferred deferred) {
    static const char *const names[] = {"subquery", "exists", "in", "alias", "grouping"};
    SOL_EACH (known, binder->block->deferred)
        if (is_repeat(known, &deferred))
            return sol_expr_column(binder->context, known->column);
    if (deferred.subquery && binder->block->deferred.count >= SOL_MAX_NESTING)
        sol_syntax_too_deep(deferred.position);
    deferred.column = sol_column_new(binder->context, names[deferred.kind], deferred.column.type);
    SOL_PUSH(binder->arena, &binder->block->deferred, deferred);
    return sol_expr_column(binder->context, deferred.column);
}

const SolExpr *sol_defer_alias(SolBinder *binder, const SolExpr *value) {
    return sol_defer(binder, (SolDeferred){.kind = SOL_DEFERRED_ALIAS,
                                           .column.type = value->type,
                                           .args = SOL_EXPRS(binder->context, value)});
}

SolDeferred *sol_find_deferred(SolBlock *block, const SolExpr *expr) {
    if (expr->kind == SOL_EXPR_COLUMN)
        SOL_EACH (deferred, block->deferred)
            if (deferred->column.id == expr->column.id)
                return deferred;
    return NULL;
}

/* A constant reads its key only if it is that very select item, and grouping sets can make it NULL. */
static const SolExpr *regroup(void *state, const SolExpr *expr) {
    SolBinder *binder = state;
    const SolGrouping *grouping = &binder->block->grouping;
    if (!grouping->is_placed)
        return NULL;
    for (size_t i = 0; i < grouping->keys.count; i++)
        if (expr->is_foldable ? grouping->sets.count && grouping->keys.items[i] == expr
                              : sol_same_meaning(grouping->keys.items[i], expr))
            return sol_expr_column(binder->context, grouping->key_columns.items[i]);
    if (expr->kind != SOL_EXPR_COLUMN || sol_column_find(&grouping->input, expr->column.id) < 0)
        return NULL;
    bool is_selected = binder->block->clause == SOL_IN_SELECT;
    SOL_EACH (item, binder->block->items)
        is_selected |= item->value == expr;
    const char *error_class = !is_selected           ? "UNRESOLVED_COLUMN.WITH_SUGGESTION"
                              : grouping->keys.count ? "MISSING_AGGREGATION"
                                                     : "MISSING_GROUP_BY";
    sol_raise(error_class, "The column `%s` is neither in GROUP BY nor inside an aggregate.", expr->column.name);
}

static SolExprReplacer place_node;

/* A copy of the subquery, since a grouped block may need it both below and above its aggregate. What it reads of the
 * block is placed too: through a SQL function's parameter, that can be any expression. */
static SolPlan *take_subquery(SolBinder *binder, const SolDeferred *deferred) {
    SolPlan *plan = sol_plan_clone(binder->context, deferred->subquery);
    binder->position = deferred->position;
    sol_replace_in_plan(binder->context, plan, place_node, binder);
    return plan;
}

static const SolExpr *place_scalar(SolBinder *binder, const SolDeferred *deferred) {
    SolContext *context = binder->context;
    SolBlock *block = binder->block;
    SolPlan *subquery = take_subquery(binder, deferred);
    SolSingleRow row;
    if (sol_join_single_row(context, block->plan, subquery, &row)) {
        block->plan = row.plan;
        if (!row.conditions.count)
            return row.values.items[0];
        return sol_expr_case(context, SOL_EXPRS(context, sol_expr_and(context, row.conditions), row.values.items[0]));
    }
    SolColumn value = subquery->output.items[0];
    SolUnnested join = sol_unnest(context, block->plan, subquery);
    block->plan = sol_plan_join(context, SOL_JOIN_SINGLE, join.outer, join.inner, join.conditions);
    return sol_expr_column(context, value);
}

/* Drops what cannot change whether there is a row. */
static SolPlan *strip_for_exists(SolPlan *plan) {
    while (plan->kind == SOL_PLAN_PROJECT || plan->kind == SOL_PLAN_SORT ||
           (plan->kind == SOL_PLAN_AGGREGATE && plan->aggregate.keys.count) ||
           (plan->kind == SOL_PLAN_LIMIT && plan->limit.count && !plan->limit.offset))
        plan = plan->inputs.items[0];
    return plan;
}

/* Joins an EXISTS or IN subquery by a SEMI, ANTI or MARK join. */
static void place_test(SolBinder *binder, const SolDeferred *deferred, SolJoinKind kind, bool is_null_aware) {
    SolContext *context = binder->context;
    SolExprList sought = sol_place_all(binder, deferred->args);
    SolPlan *subquery = take_subquery(binder, deferred);
    SolExprList found = sol_columns_as_exprs(context, subquery->output);
    bool is_exists = deferred->kind == SOL_DEFERRED_EXISTS;
    SolUnnested join = sol_unnest(context, binder->block->plan, is_exists ? strip_for_exists(subquery) : subquery);
    if (is_exists && !join.conditions.count)
        join.inner = sol_limit(context, join.inner, (SolLimit){.count = 1});
    SolJoinKeyList keys = {0};
    for (size_t i = 0; i < sought.count; i++) {
        const SolType *type = sol_common_type(context, sought.items[i]->type, found.items[i]->type);
        SolJoinKey key = {sol_expr_cast(context, sought.items[i], type), sol_expr_cast(context, found.items[i], type),
                          SOL_KEY_NULL_AWARE};
        const SolExpr *equality = sol_expr_compare(context, SOL_EQ, key.left, key.right);
        if (is_null_aware)
            SOL_PUSH(binder->arena, &keys, key);
        else
            SOL_PUSH(binder->arena, &join.conditions, equality);
    }
    binder->block->plan = sol_plan_join(context, kind, join.outer, join.inner, join.conditions);
    binder->block->plan->join.keys = keys;
}

/* Where the standard gives NULL, Spark makes both IN and NOT IN false, unless the value sought is a NULL constant. */
static const SolExpr *place_mark(SolBinder *binder, const SolDeferred *deferred) {
    SolContext *context = binder->context;
    bool is_in = deferred->kind == SOL_DEFERRED_IN;
    const SolExpr *lone = deferred->args.count == 1 ? sol_expr_fold(context, deferred->args.items[0]) : NULL;
    bool seeks_null = lone && lone->kind == SOL_EXPR_CONSTANT && lone->constant.is_null;
    place_test(binder, deferred, SOL_JOIN_MARK, is_in && (deferred->is_negated || seeks_null));
    const SolExpr *mark = sol_expr_column(context, binder->block->plan->join.mark);
    if (!is_in || !deferred->is_negated || seeks_null)
        return mark;
    return sol_expr_call(context, "coalesce", SOL_EXPRS(context, mark, sol_expr_boolean(context, true)));
}

static const SolExpr *place_alias(SolBinder *binder, const SolDeferred *deferred) {
    SolColumn column = sol_column_new(binder->context, deferred->column.name, deferred->column.type);
    const SolExpr *value = sol_place(binder, deferred->args.items[0]);
    binder->block->plan = sol_extend(binder->context, binder->block->plan, column, value);
    return sol_expr_column(binder->context, column);
}

static const SolExpr *place_deferred(SolBinder *binder, const SolDeferred *deferred) {
    switch (deferred->kind) {
    case SOL_DEFERRED_SCALAR: return place_scalar(binder, deferred);
    case SOL_DEFERRED_ALIAS: return place_alias(binder, deferred);
    case SOL_DEFERRED_GROUPING: return sol_place_grouping_id(binder, deferred);
    default: return place_mark(binder, deferred);
    }
}

static const SolExpr *place_node(void *state, const SolExpr *expr) {
    SolBinder *binder = state;
    const SolExpr *key = regroup(binder, expr);
    const SolGrouping *grouping = &binder->block->grouping;
    for (size_t i = 0; !key && grouping->is_placed && i < grouping->keys.count; i++)
        key = sol_place(binder, sol_replace_in_chain(binder->context, expr, grouping->keys.items[i],
                                                     grouping->key_columns.items[i]));
    SolDeferred *deferred = key ? NULL : sol_find_deferred(binder->block, expr);
    if (deferred && !deferred->placed)
        deferred->placed = place_deferred(binder, deferred);
    return deferred ? deferred->placed : key;
}

const SolExpr *sol_place(SolBinder *binder, const SolExpr *expr) {
    if (!expr || (!binder->block->deferred.count && !binder->block->grouping.is_placed))
        return expr;
    return sol_expr_replace(binder->context, expr, place_node, binder);
}

SolExprList sol_place_all(SolBinder *binder, SolExprList exprs) {
    SolExprList placed = {0};
    SOL_EACH (expr, exprs)
        SOL_PUSH(binder->arena, &placed, sol_place(binder, *expr));
    return placed;
}

static bool reads_subquery(SolBlock *block, const SolExpr *expr) {
    SolDeferred *deferred = sol_find_deferred(block, expr);
    if (deferred)
        return deferred->subquery;
    for (size_t i = 0; block->deferred.count && i < expr->args.count; i++)
        if (reads_subquery(block, expr->args.items[i]))
            return true;
    return false;
}

static void place_subquery_conjunct(SolBinder *binder, const SolExpr *conjunct) {
    SolBlock *block = binder->block;
    SolContext *context = binder->context;
    bool negated = conjunct->kind == SOL_EXPR_NOT;
    const SolDeferred *test = sol_find_deferred(block, negated ? conjunct->args.items[0] : conjunct);
    if (!test || test->kind == SOL_DEFERRED_SCALAR || regroup(binder, sol_expr_column(context, test->column))) {
        conjunct = sol_place(binder, conjunct);
    } else if (test->kind == SOL_DEFERRED_IN && negated) {
        place_test(binder, test, SOL_JOIN_MARK, true);
        conjunct = sol_expr_not(context, sol_expr_column(context, block->plan->join.mark));
    } else {
        place_test(binder, test, negated ? SOL_JOIN_ANTI : SOL_JOIN_SEMI, false);
        return;
    }
    block->plan = sol_plan_filter(context, block->plan, SOL_EXPRS(context, conjunct));
}

/* Plain conjuncts go first, so that subqueries are joined to fewer rows. */
void sol_place_filter(SolBinder *binder, const SolExpr *condition) {
    SolBlock *block = binder->block;
    SolExprList conjuncts = {0};
    SolExprList plain = {0};
    SolExprList with_subqueries = {0};
    sol_expr_collect_conjuncts(binder->arena, block->deferred.count ? condition : sol_place(binder, condition),
                               &conjuncts);
    SOL_EACH (conjunct, conjuncts)
        SOL_PUSH(binder->arena, reads_subquery(block, *conjunct) ? &with_subqueries : &plain, *conjunct);
    plain = sol_place_all(binder, plain);
    block->plan = sol_plan_filter(binder->context, block->plan, plain);
    SOL_EACH (conjunct, with_subqueries)
        place_subquery_conjunct(binder, *conjunct);
}
