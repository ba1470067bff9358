/* Merges a limit into the sort below it, which then keeps only the first rows, and passes it on to the inputs of
 * unions and outer joins. */
#include "core/error.h"
#include "planner/rules/rules.h"

/* A second sort pays only if it keeps no more than this share of its rows. */
#define MAX_KEPT_SHARE 0.25

/* `outer` applied to the rows that `inner` leaves. */
static SolLimit compose(SolLimit outer, SolLimit inner) {
    uint64_t left = inner.count == SOL_NO_LIMIT ? SOL_NO_LIMIT : inner.count - SOL_MIN(inner.count, outer.offset);
    SolLimit skipped = {.count = outer.offset, .offset = inner.offset};
    return (SolLimit){SOL_MIN(outer.count, left), sol_limit_end(&skipped)};
}

/* Puts a sort by the same keys, which keeps the rows that `sort` can need, above the plan in the slot. `columns` are
 * the names under which `sort` knows that plan's output. */
static void sort_early(SolRewriter *rewriter, const SolPlan *sort, SolPlan **slot, SolColumnList columns) {
    SolContext *context = rewriter->context;
    SolLimit needed = {.count = sol_limit_end(&sort->sort.limit)};
    if (sol_exprs_are_volatile(sol_plan_exprs(rewriter->arena, sort)) ||
        (double)needed.count > MAX_KEPT_SHARE * sol_estimate_rows(rewriter->estimator, *slot))
        return;
    SolPlan *first = sol_plan_new(context, SOL_PLAN_SORT, *slot, NULL);
    first->output = (*slot)->output;
    first->sort.limit = needed;
    SolExprList values = sol_columns_as_exprs(context, first->output);
    SOL_EACH (key, sort->sort.keys) {
        const SolExpr *value = sol_expr_substitute(context, key->expr, columns, values);
        SOL_PUSH(rewriter->arena, &first->sort.keys, (SolSortKey){value, key->descending, key->nulls_first});
    }
    sol_replace_plan(slot, first);
    sol_rule_fired(rewriter, "only the first rows of %s go on", sol_show_source(first));
}

/* A branch's own sort can give its scan a cutoff. */
static void sort_before_union(SolRewriter *rewriter, const SolPlan *sort) {
    SolPlan *input = sol_plan_input(sort);
    for (size_t i = 0; input->kind == SOL_PLAN_UNION && i < input->inputs.count; i++)
        sort_early(rewriter, sort, &input->inputs.items[i], input->output);
}

/* Each row of a left join's left side gives at least one row, so its first rows are all that the sort can need. */
static void sort_before_join(SolRewriter *rewriter, const SolPlan *sort) {
    SolExprList keys = sol_plan_exprs(rewriter->arena, sort);
    SolPlan **slot = &sort->inputs.items[0];
    while (sol_plan_is_join(*slot, SOL_JOIN_LEFT) && sol_exprs_read_only(keys, &sol_join_left(*slot)->output))
        slot = &(*slot)->inputs.items[0];
    if (slot != sort->inputs.items)
        sort_early(rewriter, sort, slot, (*slot)->output);
}

static SolPlan *apply_limit(SolRewriter *rewriter, SolPlan *plan, SolLimit limit);

static void limit_input(SolRewriter *rewriter, SolPlan **input, SolLimit limit) {
    sol_replace_plan(input, apply_limit(rewriter, *input, limit));
}

static SolPlan *apply_limit(SolRewriter *rewriter, SolPlan *plan, SolLimit limit) {
    sol_check_stack();
    SolLimit needed = {.count = sol_limit_end(&limit)};
    if (plan->kind == SOL_PLAN_SORT) {
        plan->sort.limit = compose(limit, plan->sort.limit);
        sol_rule_fired(rewriter, "a sort keeps only its first rows");
        sort_before_join(rewriter, plan);
        sort_before_union(rewriter, plan);
        return plan;
    }
    if (plan->kind == SOL_PLAN_LIMIT) {
        plan->limit = compose(limit, plan->limit);
        return plan;
    }
    if (plan->kind == SOL_PLAN_PROJECT && !sol_exprs_are_volatile(plan->project)) {
        limit_input(rewriter, &plan->inputs.items[0], limit);
        return plan;
    }
    if (needed.count != SOL_NO_LIMIT && plan->kind == SOL_PLAN_UNION) {
        SOL_EACH (input, plan->inputs)
            limit_input(rewriter, input, needed);
        sol_rule_fired(rewriter, "into the branches of a union");
    } else if (needed.count != SOL_NO_LIMIT && sol_plan_is_join(plan, SOL_JOIN_LEFT) && !limit.offset) {
        limit_input(rewriter, &plan->inputs.items[0], needed);
        sol_rule_fired(rewriter, "into the preserved side of an outer join");
    }
    SolPlan *limited = sol_plan_new(rewriter->context, SOL_PLAN_LIMIT, plan, NULL);
    limited->limit = limit;
    limited->output = plan->output;
    return limited;
}

/* With no condition, one row decides EXISTS, and a second one is all that a scalar subquery needs to fail. */
static void limit_subquery(SolRewriter *rewriter, SolPlan *join) {
    SolJoinKind kind = join->join.kind;
    bool tests_existence = kind == SOL_JOIN_SEMI || kind == SOL_JOIN_ANTI || kind == SOL_JOIN_MARK;
    if (join->join.keys.count || join->join.conditions.count || !(tests_existence || kind == SOL_JOIN_SINGLE))
        return;
    limit_input(rewriter, &join->inputs.items[1], (SolLimit){tests_existence ? 1 : 2, 0});
    sol_rule_fired(rewriter, "a subquery stops at its first rows");
}

static SolPlan *push_limit(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind == SOL_PLAN_JOIN)
        limit_subquery(rewriter, plan);
    if (plan->kind != SOL_PLAN_LIMIT)
        return plan;
    return sol_plan_with_output(rewriter->context, apply_limit(rewriter, sol_plan_input(plan), plan->limit),
                                plan->output);
}

void sol_push_limits(SolRewriter *rewriter) { sol_rewrite_nodes(rewriter, push_limit); }
