/* A mark join and the join of a scalar subquery always build on the subquery's side. Where that side is far larger than
 * the outer one, a semi join with the outer rows first cuts it down, and its key filter reaches the subquery's scans.
 */
#include "planner/rules/rules.h"

#define MIN_SUBQUERY_ROWS 10000.0
#define MAX_OUTER_SHARE 0.1
#define MAX_MATCH_SHARE 0.25

/* The keys that a row of the subquery must match to have any effect, from its own side. */
static SolJoinKeyList reducing_keys(SolArena *arena, const SolJoinPlan *join) {
    SolJoinKeyList keys = {0};
    SOL_EACH (key, join->keys) {
        if (key->equality != SOL_KEY_NULL_AWARE)
            SOL_PUSH(arena, &keys, (SolJoinKey){key->right, key->left, key->equality});
    }
    return keys;
}

static bool is_worthwhile(SolEstimator *estimator, const SolPlan *join) {
    double rows = sol_estimate_rows(estimator, sol_join_right(join));
    return rows >= MIN_SUBQUERY_ROWS && sol_estimate_rows(estimator, sol_join_left(join)) <= MAX_OUTER_SHARE * rows &&
           sol_estimate_match_share(estimator, join, 1) <= MAX_MATCH_SHARE;
}

static SolPlan *reduce(SolRewriter *rewriter, SolPlan *plan) {
    if (!sol_plan_is_join(plan, SOL_JOIN_MARK) && !sol_plan_is_join(plan, SOL_JOIN_SINGLE))
        return plan;
    SolContext *context = rewriter->context;
    SolJoinKeyList keys = reducing_keys(rewriter->arena, &plan->join);
    if (!keys.count || !is_worthwhile(rewriter->estimator, plan))
        return plan;
    SolPlan *outer = sol_join_left(plan);
    SolShared *shared = sol_share(context, "outer rows", outer);
    SolPlan *again = sol_plan_shared_read(context, shared);
    SOL_EACH (key, keys)
        key->right =
            sol_expr_substitute(context, key->right, outer->output, sol_columns_as_exprs(context, again->output));
    SolPlan *reduced = sol_plan_join(context, SOL_JOIN_SEMI, sol_join_right(plan), again, (SolExprList){0});
    reduced->join.keys = keys;
    plan->inputs.items[1] = reduced;
    sol_read_instead(context, &plan->inputs.items[0], shared);
    sol_rule_fired(rewriter, "%s is cut down to the keys of %s", sol_show_source(reduced), sol_show_source(outer));
    return plan;
}

void sol_reduce_subqueries(SolRewriter *rewriter) { sol_rewrite_outside_recursions(rewriter, reduce); }
