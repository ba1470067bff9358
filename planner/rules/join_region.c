/* Takes joins apart, and describes them as a graph for the search. */
#include "planner/rules/join_region.h"

#include <math.h>

#define LEAST_SELECTIVITY 1e-12

static bool is_cross_join(const SolPlan *plan) {
    return sol_plan_is_join(plan, SOL_JOIN_INNER) && !plan->join.keys.count;
}

static bool can_move(SolArena *arena, const SolPlan *join) {
    SolExprList exprs = sol_plan_exprs(arena, join);
    SolJoinKind kind = join->join.kind;
    if (kind == SOL_JOIN_FULL || kind == SOL_JOIN_SINGLE || sol_exprs_are_volatile(exprs))
        return false;
    if (kind != SOL_JOIN_INNER)
        return sol_exprs_are_harmless(exprs);
    /* A join on a key that can raise moves only to undo a cross product below it. */
    SOL_EACH (key, join->join.keys) {
        if (key->left->can_raise || key->right->can_raise)
            return is_cross_join(sol_join_left(join)) || is_cross_join(sol_join_right(join));
    }
    return true;
}

/* Whether the node may drop rows on which a key above it would raise. */
static bool is_guard(const SolJoinRegion *region, const SolPlan *plan) {
    if (is_cross_join(plan) && !plan->join.conditions.count)
        return false;
    SOL_EACH (column, region->guarded) {
        if (sol_columns_contain(&plan->output, column->id))
            return true;
    }
    return false;
}

static void note_guarded_columns(SolJoinRegion *region, const SolPlan *join) {
    SOL_EACH (key, join->join.keys) {
        if (key->left->can_raise)
            sol_expr_collect_columns(region->rewriter->arena, key->left, &region->guarded);
        if (key->right->can_raise)
            sol_expr_collect_columns(region->rewriter->arena, key->right, &region->guarded);
    }
}

static bool can_take_apart(const SolJoinRegion *region, const SolPlan *plan) {
    if (is_guard(region, plan))
        return false;
    if (plan->kind == SOL_PLAN_FILTER && !plan->hint && !sol_exprs_are_volatile(plan->filter))
        plan = sol_plan_input(plan);
    return plan->kind == SOL_PLAN_JOIN && !(plan->hint && region->join_count) &&
           region->join_count + 1 < SOL_MAX_RELATIONS && can_move(region->rewriter->arena, plan);
}

/* The first `key_count` conjuncts are keys. */
static void add_conditions(SolJoinRegion *region, const SolPlan *plan, SolExprList conjuncts, size_t key_count) {
    SolRewriter *rewriter = region->rewriter;
    for (size_t i = 0; i < conjuncts.count; i++) {
        const SolExpr *expr = conjuncts.items[i];
        if (i >= key_count && (expr->can_raise || !sol_expr_reads_columns(expr))) {
            SOL_PUSH(rewriter->arena, &region->late, expr);
        } else {
            double selectivity = sol_selectivity(rewriter->estimator, plan, sol_one_expr(&expr));
            SOL_PUSH(rewriter->arena, &region->conditions,
                     (SolRegionCondition){expr, fmax(selectivity, LEAST_SELECTIVITY)});
        }
    }
}

/* The relations that make the columns which `expr` reads. */
static SolRelationSet relations_of(const SolJoinRegion *region, const SolExpr *expr) {
    SolRelationSet set = 0;
    for (size_t i = 0; i < region->relations.count; i++) {
        const SolRegionRelation *relation = &region->relations.items[i];
        bool is_mark = relation->join && relation->join->join.kind == SOL_JOIN_MARK;
        SolColumnList made = is_mark ? sol_one_column(&relation->join->join.mark) : relation->plan->output;
        if (sol_expr_reads_any(expr, &made))
            set |= sol_relation_bit(i);
    }
    return set;
}

static void add_relation(SolJoinRegion *region, SolPlan *plan, SolPlan *join, size_t first_on_left) {
    SolRewriter *rewriter = region->rewriter;
    SolGraphRelation node = {.rows = sol_estimate_rows(rewriter->estimator, plan)};
    SOL_EACH (column, plan->output) {
        if (sol_columns_contain(&region->output, column->id))
            node.width += sol_estimate_width(sol_one_column(column));
    }
    if (join) {
        SolExprList exprs = sol_plan_exprs(rewriter->arena, join);
        SOL_EACH (expr, exprs)
            node.required |= relations_of(region, *expr);
        if (!node.required)
            node.required = sol_relation_bit(first_on_left);
        node.factor =
            sol_estimate_rows(rewriter->estimator, join) / sol_estimate_rows(rewriter->estimator, sol_join_left(join));
        node.has_keys = join->join.keys.count;
    }
    SOL_PUSH(rewriter->arena, &region->relations, (SolRegionRelation){plan, join});
    SOL_PUSH(rewriter->arena, &region->graph.relations, node);
}

static void take_apart(SolJoinRegion *region, SolPlan *plan) {
    if (!can_take_apart(region, plan)) {
        add_relation(region, plan, NULL, 0);
        return;
    }
    size_t first = region->relations.count;
    if (plan->kind == SOL_PLAN_JOIN) {
        region->join_count++;
        note_guarded_columns(region, plan);
    }
    take_apart(region, sol_plan_input(plan));
    if (plan->kind == SOL_PLAN_FILTER) {
        add_conditions(region, plan, plan->filter, 0);
    } else if (plan->join.kind == SOL_JOIN_INNER) {
        take_apart(region, sol_join_right(plan));
        add_conditions(region, plan, sol_join_conjuncts(region->rewriter->context, plan), plan->join.keys.count);
    } else {
        add_relation(region, sol_join_right(plan), plan, first);
    }
}

SolJoinRegion sol_join_region(SolRewriter *rewriter, SolPlan *plan) {
    SolJoinRegion region = {.rewriter = rewriter, .output = plan->output};
    if (plan->kind == SOL_PLAN_JOIN && can_take_apart(&region, plan))
        take_apart(&region, plan);
    return region;
}

/* The index of the member for this side of an equality, or -1 if it is no value of one freely movable relation. */
static long find_member(SolJoinRegion *region, const SolExpr *expr) {
    SolRelationSet set = relations_of(region, expr);
    if (!set || (set & (set - 1)) || region->relations.items[sol_first_relation(set)].join)
        return -1;
    for (size_t i = 0; i < region->members.count; i++) {
        if (sol_expr_equal(region->members.items[i].expr, expr))
            return (long)i;
    }
    size_t relation = sol_first_relation(set);
    SolKeyFacts key = {expr->type,
                       sol_output_facts(region->rewriter->estimator, region->relations.items[relation].plan, expr)};
    SOL_PUSH(region->rewriter->arena, &region->members, (SolRegionMember){expr, relation, region->members.count, key});
    return (long)region->members.count - 1;
}

static SolRelationSet class_relations(const SolJoinRegion *region, size_t key_class) {
    SolRelationSet set = 0;
    SOL_EACH (member, region->members)
        set |= member->key_class == key_class ? sol_relation_bit(member->relation) : 0;
    return set;
}

/* Puts both sides of an equality in one class, unless a relation would then be in it twice. */
static bool equate(SolJoinRegion *region, const SolExpr *condition) {
    if (condition->kind != SOL_EXPR_COMPARE || condition->comparison != SOL_EQ)
        return false;
    long first = find_member(region, condition->args.items[0]);
    long second = find_member(region, condition->args.items[1]);
    if (first < 0 || second < 0 || first == second)
        return false;
    size_t kept = region->members.items[first].key_class, merged = region->members.items[second].key_class;
    if (kept != merged && (class_relations(region, kept) & class_relations(region, merged)))
        return false;
    SOL_EACH (member, region->members)
        member->key_class = member->key_class == merged ? kept : member->key_class;
    return true;
}

static double member_domain(const SolJoinRegion *region, const SolRegionMember *member) {
    double domain = member->key.facts.domain;
    SOL_EACH (other, region->members) {
        if (other->key_class == member->key_class)
            domain = fmin(domain, sol_key_domain(&member->key, &other->key));
    }
    return domain;
}

/* Two relations that share several keys have more matches than the keys' classes, taken one by one, suggest. */
static void correct_composite_key(SolJoinRegion *region, size_t first, size_t second) {
    SolArena *arena = region->rewriter->arena;
    SOL_LIST(SolKeyFacts) left = {0}, right = {0};
    double independent = 1;
    SOL_EACH (a, region->members) {
        if (a->relation != first)
            continue;
        SOL_EACH (b, region->members) {
            if (b->relation != second || a->key_class != b->key_class)
                continue;
            SOL_PUSH(arena, &left, a->key);
            SOL_PUSH(arena, &right, b->key);
            independent *= fmax(member_domain(region, a), member_domain(region, b));
        }
    }
    if (left.count > 1) {
        double correction = independent / sol_keys_divisor(left.items, right.items, left.count);
        SOL_PUSH(arena, &region->graph.conditions,
                 (SolGraphCondition){sol_relation_bit(first) | sol_relation_bit(second), correction, true});
    }
}

/* A relation that is joined on a wanted column counts as giving that column too. */
static void widen_by_wanted_keys(SolJoinRegion *region) {
    SOL_EACH (wanted, region->members) {
        if (!sol_expr_reads_any(wanted->expr, &region->output))
            continue;
        SOL_EACH (member, region->members) {
            if (member != wanted && member->key_class == wanted->key_class)
                region->graph.relations.items[member->relation].width += member->expr->type->width;
        }
    }
}

void sol_join_region_link(SolJoinRegion *region) {
    SolArena *arena = region->rewriter->arena;
    SOL_EACH (condition, region->conditions) {
        const SolExpr *expr = condition->expr;
        if (equate(region, expr))
            continue;
        bool is_equality =
            expr->kind == SOL_EXPR_COMPARE && (expr->comparison == SOL_EQ || expr->comparison == SOL_NULL_SAFE_EQ);
        SOL_PUSH(arena, &region->residuals, expr);
        SOL_PUSH(arena, &region->graph.conditions,
                 (SolGraphCondition){relations_of(region, expr), condition->selectivity, is_equality});
    }
    for (size_t i = 0; i < region->members.count; i++) {
        SolKeyClass key_class = {.relations = class_relations(region, i)};
        SOL_EACH (member, region->members) {
            if (member->key_class == i)
                SOL_PUSH(arena, &key_class.members, (SolKeyMember){member->relation, member_domain(region, member)});
        }
        if (key_class.members.count > 1)
            SOL_PUSH(arena, &region->graph.classes, key_class);
    }
    for (size_t second = 1; second < region->relations.count; second++) {
        for (size_t first = 0; first < second; first++)
            correct_composite_key(region, first, second);
    }
    widen_by_wanted_keys(region);
}
