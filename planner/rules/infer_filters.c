/* Adds filters that the query implies, so that they can reach more scans: across equal join keys, from each side's
 * part of an OR, from a condition that can raise and so cannot move, and into a shared subplan from what all of its
 * readers ask for. */
#include "core/error.h"
#include "planner/rules/rules.h"

enum { MAX_CONDITIONS = 16 }; /* on one key */

/* What is known about the value of one column, said of `subject`. */
typedef struct Knowledge {
    SolContext *context;
    const SolExpr *subject;
    SolExprList conditions;
} Knowledge;

/* What files can be pruned by. Anything costlier is left to the join's key filter. */
static bool only_compares(const SolExpr *expr) {
    sol_check_stack();
    SOL_EACH (arg, expr->args) {
        if (!only_compares(*arg))
            return false;
    }
    return expr->kind != SOL_EXPR_CALL && (expr->kind != SOL_EXPR_CAST || sol_cast_is_widening(expr));
}

static void learn_from(Knowledge *knowledge, SolExprList conjuncts, SolColumn column) {
    SolColumnList columns = sol_one_column(&column);
    SOL_EACH (conjunct, conjuncts) {
        bool is_null_check = (*conjunct)->kind == SOL_EXPR_NOT && (*conjunct)->args.items[0]->kind == SOL_EXPR_IS_NULL;
        if (is_null_check || !only_compares(*conjunct) || !sol_expr_belongs_to(*conjunct, &columns))
            continue;
        const SolExpr *condition =
            sol_expr_substitute(knowledge->context, *conjunct, columns, sol_one_expr(&knowledge->subject));
        if (knowledge->conditions.count < MAX_CONDITIONS && sol_exprs_find(&knowledge->conditions, condition) < 0)
            SOL_PUSH(knowledge->context->arena, &knowledge->conditions, condition);
    }
}

static void learn(Knowledge *knowledge, const SolPlan *plan, const SolExpr *value);

static void learn_from_join(Knowledge *knowledge, const SolPlan *join, const SolExpr *value) {
    const SolPlan *provider = sol_plan_provider(join, value->column.id);
    size_t side = provider == sol_join_right(join);
    if (!provider || sol_join_pads(join->join.kind, side))
        return;
    learn(knowledge, provider, value);
    if (join->join.kind != SOL_JOIN_INNER && join->join.kind != SOL_JOIN_SEMI)
        return;
    SOL_EACH (key, join->join.keys) {
        if (sol_expr_equal(sol_key_on(key, side), value))
            learn(knowledge, join->inputs.items[!side], sol_key_on(key, !side));
    }
}

/* Collects the conditions that filters below have put on a column of the plan's output. */
static void learn(Knowledge *knowledge, const SolPlan *plan, const SolExpr *value) {
    sol_check_stack();
    if (value->kind != SOL_EXPR_COLUMN)
        return;
    size_t position = sol_column_find(&plan->output, value->column.id);
    switch (plan->kind) {
    case SOL_PLAN_SCAN: learn_from(knowledge, plan->scan.request.filters, value->column); break;
    case SOL_PLAN_FILTER:
        learn_from(knowledge, plan->filter, value->column);
        learn(knowledge, sol_plan_input(plan), value);
        break;
    case SOL_PLAN_PROJECT: learn(knowledge, sol_plan_input(plan), plan->project.items[position]); break;
    case SOL_PLAN_AGGREGATE:
        if (position < plan->aggregate.keys.count)
            learn(knowledge, sol_plan_input(plan), plan->aggregate.keys.items[position]);
        break;
    case SOL_PLAN_JOIN: learn_from_join(knowledge, plan, value); break;
    default: break;
    }
}

/* Adds the conditions on the other side's key that do not yet hold for that of `side`. */
static void infer_across_key(SolContext *context, const SolPlan *join, const SolJoinKey *key, size_t side,
                             SolExprList *inferred) {
    const SolExpr *own = sol_key_on(key, side);
    if (own->kind != SOL_EXPR_COLUMN || key->equality == SOL_KEY_NULL_AWARE || !sol_equal_means_identical(own->type))
        return;
    Knowledge knowledge = {context, own, {0}};
    learn(&knowledge, join->inputs.items[side], own);
    size_t known = knowledge.conditions.count;
    learn(&knowledge, join->inputs.items[!side], sol_key_on(key, !side));
    for (size_t i = known; i < knowledge.conditions.count; i++)
        SOL_PUSH(context->arena, inferred, knowledge.conditions.items[i]);
}

/* The strongest harmless condition over `columns` that follows from `condition` by its ANDs and ORs, or NULL. */
static const SolExpr *implied_on(SolContext *context, const SolExpr *condition, const SolColumnList *columns) {
    sol_check_stack();
    if (sol_expr_is_harmless(condition) && sol_expr_reads_only(condition, columns))
        return condition;
    if (condition->kind != SOL_EXPR_AND && condition->kind != SOL_EXPR_OR)
        return NULL;
    SolExprList terms = {0};
    SOL_EACH (term, condition->args) {
        const SolExpr *implied = implied_on(context, *term, columns);
        if (implied)
            SOL_PUSH(context->arena, &terms, implied);
        else if (condition->kind == SOL_EXPR_OR)
            return NULL;
    }
    if (!terms.count)
        return NULL;
    return condition->kind == SOL_EXPR_OR ? sol_expr_or(context, terms) : sol_expr_and(context, terms);
}

/* The value with NULL in place of each error, or NULL if it is more than casts and arithmetic. */
static const SolExpr *without_errors(SolContext *context, const SolExpr *value) {
    static const char *const functions[][2] = {
        {"+", "try_add"}, {"-", "try_subtract"}, {"*", "try_multiply"}, {"/", "try_divide"}, {"%", "try_mod"}};
    if (!value->can_raise)
        return value;
    sol_check_stack();
    SolExprList args = {0};
    SOL_EACH (arg, value->args) {
        const SolExpr *safe = without_errors(context, *arg);
        if (!safe || sol_type_is_nested(safe->type) ||
            (value->kind == SOL_EXPR_CALL && !sol_type_is_numeric(safe->type)))
            return NULL;
        SOL_PUSH(context->arena, &args, safe);
    }
    const SolExpr *safe = NULL;
    if (value->kind == SOL_EXPR_CAST)
        safe = sol_expr_try_cast(context, args.items[0], value->type);
    for (size_t i = 0; i < SOL_COUNT_OF(functions); i++) {
        if (!strcmp(sol_expr_function_name(value), functions[i][0]))
            safe = sol_expr_call(context, functions[i][1], args);
    }
    return safe && !safe->can_raise && sol_type_equal(safe->type, value->type) ? safe : NULL;
}

/* A harmless condition that passes the rows on which a comparison is true or would raise, or NULL. */
static const SolExpr *unless_false(SolContext *context, const SolExpr *condition) {
    bool compares = condition->kind == SOL_EXPR_IN ||
                    (condition->kind == SOL_EXPR_COMPARE && condition->comparison != SOL_NULL_SAFE_EQ);
    if (!compares || !condition->can_raise || condition->is_volatile)
        return NULL;
    SolExprList args = {0};
    SOL_EACH (arg, condition->args) {
        const SolExpr *safe = without_errors(context, *arg);
        if (!safe)
            return NULL;
        SOL_PUSH(context->arena, &args, safe);
    }
    return sol_expr_call(
        context, "coalesce",
        SOL_EXPRS(context, sol_expr_with_args(context, condition, args), sol_expr_boolean(context, true)));
}

static void add_stand_ins(SolContext *context, SolExprList conditions, const SolPlan *input, SolExprList *inferred) {
    for (size_t i = 0; i < conditions.count && !conditions.items[i]->is_volatile; i++) {
        const SolExpr *condition = conditions.items[i];
        const SolExpr *stand_in =
            sol_expr_reads_only(condition, &input->output) ? unless_false(context, condition) : NULL;
        if (stand_in)
            SOL_PUSH(context->arena, inferred, stand_in);
    }
}

static void add_filters(SolRewriter *rewriter, SolPlan **slot, SolExprList inferred) {
    if (!inferred.count)
        return;
    sol_rule_fired(rewriter, "%s", sol_show_exprs(rewriter, inferred));
    sol_replace_plan(slot, sol_push_conjuncts(rewriter, *slot, inferred));
}

static void infer_from_filter(SolRewriter *rewriter, SolExprList conjuncts, SolPlan *join) {
    for (size_t side = 0; side < 2; side++) {
        SolExprList inferred = {0};
        if (!sol_join_pads(join->join.kind, side))
            add_stand_ins(rewriter->context, conjuncts, join->inputs.items[side], &inferred);
        add_filters(rewriter, &join->inputs.items[side], inferred);
    }
}

static SolPlan *infer_at_joins(SolRewriter *rewriter, SolPlan *plan) {
    for (size_t side = 0; plan->kind == SOL_PLAN_JOIN && side < 2; side++) {
        if (!sol_join_drops_unmatched(plan->join.kind, side))
            continue;
        SolExprList inferred = {0};
        SOL_EACH (key, plan->join.keys)
            infer_across_key(rewriter->context, plan, key, side, &inferred);
        SOL_EACH (condition, plan->join.conditions) {
            const SolExpr *implied = implied_on(rewriter->context, *condition, &plan->inputs.items[side]->output);
            if (implied && implied != *condition)
                SOL_PUSH(rewriter->arena, &inferred, implied);
        }
        add_stand_ins(rewriter->context, plan->join.conditions, plan->inputs.items[side], &inferred);
        add_filters(rewriter, &plan->inputs.items[side], inferred);
    }
    if (plan->kind == SOL_PLAN_FILTER && sol_plan_input(plan)->kind == SOL_PLAN_JOIN)
        infer_from_filter(rewriter, plan->filter, sol_plan_input(plan));
    sol_rewrite_inputs(rewriter, plan, infer_at_joins);
    return plan;
}

/* What the readers of one shared subplan ask for. */
typedef struct Requests {
    SolExprList conditions;
    bool wants_all;
} Requests;

static void note_requests(SolContext *context, SolPlanMap *requests, const SolPlan *plan, SolExprList filter) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        note_requests(context, requests, *input, plan->kind == SOL_PLAN_FILTER ? plan->filter : (SolExprList){0});
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return;
    Requests *noted = sol_plan_map_ensure(requests, (uintptr_t)plan->read.shared, sizeof *noted);
    const SolExpr *condition = filter.count ? implied_on(context, sol_expr_and(context, filter), &plan->output) : NULL;
    noted->wants_all |= !condition || sol_exprs_are_volatile(filter);
    if (noted->wants_all)
        return;
    SolExprList sources = {0};
    SOL_EACH (position, plan->read.positions)
        SOL_PUSH(context->arena, &sources, sol_expr_column(context, plan->read.shared->plan->output.items[*position]));
    SOL_PUSH(context->arena, &noted->conditions, sol_expr_substitute(context, condition, plan->output, sources));
}

static void infer_in_root(SolRewriter *rewriter, SolPlanMap *requests, SolPlan **root) {
    infer_at_joins(rewriter, *root);
    note_requests(rewriter->context, requests, *root, (SolExprList){0});
}

void sol_infer_filters(SolRewriter *rewriter) {
    SolContext *context = rewriter->context;
    SolPlanMap requests = {.arena = rewriter->arena};
    SOL_EACH (query, rewriter->queries)
        infer_in_root(rewriter, &requests, query);
    SolSharedUseList uses = sol_shared_uses(rewriter->arena, rewriter->queries);
    for (size_t i = uses.count; i-- > 0;) {
        SolShared *shared = uses.items[i]->shared;
        const Requests *noted = sol_plan_map_get(&requests, (uintptr_t)shared);
        if (!noted->wants_all)
            add_filters(rewriter, &shared->plan, SOL_EXPRS(context, sol_expr_or(context, noted->conditions)));
        infer_in_root(rewriter, &requests, &shared->plan);
    }
}
