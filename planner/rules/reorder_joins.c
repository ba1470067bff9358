/* Orders joins by cost. A region of joins is taken apart into relations and conditions, and built again as the
 * search chooses. Conditions that can raise go last, where they see no row that they did not see before. */
#include "core/error.h"
#include "planner/rules/join_region.h"
#include "planner/rules/rules.h"

/* The class's member in the largest relation of the set: a key filter on it removes the most rows. */
static const SolRegionMember *largest_member(const SolJoinRegion *region, size_t key_class, SolRelationSet set) {
    const SolRegionMember *largest = NULL;
    const SolGraphRelation *relations = region->graph.relations.items;
    SOL_EACH (member, region->members) {
        if (member->key_class == key_class && (set & sol_relation_bit(member->relation)) &&
            (!largest || relations[member->relation].rows > relations[largest->relation].rows))
            largest = member;
    }
    return largest;
}

/* The conditions that can first be applied where the two sets are joined; or, with no `left`, to one relation. */
static SolExprList conditions_between(const SolJoinRegion *region, SolRelationSet left, SolRelationSet right) {
    SolContext *context = region->rewriter->context;
    SolExprList conditions = {0};
    for (size_t key_class = 0; key_class < region->members.count; key_class++) {
        const SolRegionMember *first = largest_member(region, key_class, left);
        const SolRegionMember *second = largest_member(region, key_class, right);
        if (first && second)
            SOL_PUSH(context->arena, &conditions, sol_expr_compare(context, SOL_EQ, first->expr, second->expr));
    }
    bool right_is_dependent = left && region->relations.items[sol_first_relation(right)].join && !(right & (right - 1));
    for (size_t i = 0; i < region->residuals.count; i++) {
        SolRelationSet needed = region->graph.conditions.items[i].relations;
        if (!(needed & ~(left | right)) && (needed & right) && (!left || right_is_dependent || (needed & left)))
            SOL_PUSH(context->arena, &conditions, region->residuals.items[i]);
    }
    return conditions;
}

static SolPlan *reorder(SolRewriter *rewriter, SolPlan *plan);

static SolPlan *build(const SolJoinRegion *region, const SolJoinTree *tree, SolText *shown) {
    SolRewriter *rewriter = region->rewriter;
    SolContext *context = rewriter->context;
    if (!tree->left) {
        SolRegionRelation *relation = &region->relations.items[sol_first_relation(tree->relations)];
        sol_text_puts(shown, sol_show_source(relation->plan));
        sol_replace_plan(&relation->plan, reorder(rewriter, relation->plan));
        return relation->join
                   ? relation->plan
                   : sol_plan_filter(context, relation->plan, conditions_between(region, 0, tree->relations));
    }
    sol_text_putc(shown, '(');
    SolPlan *left = build(region, tree->left, shown);
    sol_text_puts(shown, ", ");
    SolPlan *right = build(region, tree->right, shown);
    sol_text_putc(shown, ')');
    SolExprList conditions = conditions_between(region, tree->left->relations, tree->right->relations);
    const SolPlan *dependent =
        tree->right->left ? NULL : region->relations.items[sol_first_relation(tree->right->relations)].join;
    SolPlan *join = sol_plan_new(context, SOL_PLAN_JOIN, left, right);
    join->join = dependent ? dependent->join : (SolJoinPlan){.kind = SOL_JOIN_INNER, .conditions = conditions};
    sol_join_pass_all(rewriter->arena, join);
    sol_join_find_keys(rewriter->arena, join);
    return dependent ? sol_plan_filter(context, join, conditions) : join;
}

static SolPlan *reorder(SolRewriter *rewriter, SolPlan *plan) {
    sol_check_stack();
    SolJoinRegion region = sol_join_region(rewriter, plan);
    if (region.relations.count < 3) {
        sol_rewrite_inputs(rewriter, plan, reorder);
        return plan;
    }
    sol_check_interrupt(rewriter->context);
    sol_join_region_link(&region);
    SolText shown = {.arena = rewriter->arena};
    SolPlan *joins = build(&region, sol_order_joins(rewriter->arena, &region.graph), &shown);
    sol_rule_fired(rewriter, "%s", sol_text_string(&shown));
    return sol_plan_with_output(rewriter->context, sol_plan_filter(rewriter->context, joins, region.late),
                                plan->output);
}

void sol_reorder_joins(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, reorder); }
