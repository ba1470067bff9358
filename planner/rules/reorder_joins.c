/* Orders joins by cost. A region of joins is taken apart into relations and conditions, and built again as the
 * search chooses. Conditions that can raise go last, where they see no row that they did not see before. */
#include "core/error.h"
#include "planner/cost/join_order.h"
#include "planner/rules/rules.h"

#include <math.h>

#define LEAST_SELECTIVITY 1e-12

typedef struct Relation {
    SolPlan *plan;
    SolPlan *join; /* the join whose right side it must stay, or NULL */
} Relation;

typedef struct Condition {
    const SolExpr *expr;
    double selectivity;
} Condition;

/* A value of one relation that is equated with others. */
typedef struct Member {
    const SolExpr *expr;
    size_t relation;
    size_t key_class; /* the index of the first member of its class */
    SolKeyFacts key;
} Member;

typedef struct Region {
    SolRewriter *rewriter;
    SolColumnList output;
    size_t join_count;
    SOL_LIST(Relation) relations;
    SOL_LIST(Condition) conditions;
    SolExprList late;
    SolColumnList guarded; /* what the keys that can raise read */
    SOL_LIST(Member) members;
    SolExprList residuals; /* in step with the first of the graph's conditions */
    SolJoinGraph graph;
} Region;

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
static bool is_guard(const Region *region, const SolPlan *plan) {
    if (is_cross_join(plan) && !plan->join.conditions.count)
        return false;
    SOL_EACH (column, region->guarded) {
        if (sol_columns_contain(&plan->output, column->id))
            return true;
    }
    return false;
}

static void note_guarded_columns(Region *region, const SolPlan *join) {
    SOL_EACH (key, join->join.keys) {
        if (key->left->can_raise)
            sol_expr_collect_columns(region->rewriter->arena, key->left, &region->guarded);
        if (key->right->can_raise)
            sol_expr_collect_columns(region->rewriter->arena, key->right, &region->guarded);
    }
}

static bool can_take_apart(const Region *region, const SolPlan *plan) {
    if (is_guard(region, plan))
        return false;
    if (plan->kind == SOL_PLAN_FILTER && !plan->hint && !sol_exprs_are_volatile(plan->filter))
        plan = sol_plan_input(plan);
    return plan->kind == SOL_PLAN_JOIN && !(plan->hint && region->join_count) &&
           region->join_count + 1 < SOL_MAX_RELATIONS && can_move(region->rewriter->arena, plan);
}

/* The first `key_count` conjuncts are keys. */
static void add_conditions(Region *region, const SolPlan *plan, SolExprList conjuncts, size_t key_count) {
    SolRewriter *rewriter = region->rewriter;
    for (size_t i = 0; i < conjuncts.count; i++) {
        const SolExpr *expr = conjuncts.items[i];
        if (i >= key_count && (expr->can_raise || !sol_expr_reads_columns(expr))) {
            SOL_PUSH(rewriter->arena, &region->late, expr);
        } else {
            double selectivity = sol_selectivity(rewriter->estimator, plan, sol_one_expr(&expr));
            SOL_PUSH(rewriter->arena, &region->conditions, (Condition){expr, fmax(selectivity, LEAST_SELECTIVITY)});
        }
    }
}

/* The relations that make the columns which `expr` reads. */
static SolRelationSet relations_of(const Region *region, const SolExpr *expr) {
    SolRelationSet set = 0;
    for (size_t i = 0; i < region->relations.count; i++) {
        const Relation *relation = &region->relations.items[i];
        bool is_mark = relation->join && relation->join->join.kind == SOL_JOIN_MARK;
        SolColumnList made = is_mark ? sol_one_column(&relation->join->join.mark) : relation->plan->output;
        if (sol_expr_reads_any(expr, &made))
            set |= sol_relation_bit(i);
    }
    return set;
}

static void add_relation(Region *region, SolPlan *plan, SolPlan *join, size_t first_on_left) {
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
    SOL_PUSH(rewriter->arena, &region->relations, (Relation){plan, join});
    SOL_PUSH(rewriter->arena, &region->graph.relations, node);
}

static void take_apart(Region *region, SolPlan *plan) {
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

/* The index of the member for this side of an equality, or -1 if it is no value of one freely movable relation. */
static long find_member(Region *region, const SolExpr *expr) {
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
    SOL_PUSH(region->rewriter->arena, &region->members, (Member){expr, relation, region->members.count, key});
    return (long)region->members.count - 1;
}

static SolRelationSet class_relations(const Region *region, size_t key_class) {
    SolRelationSet set = 0;
    SOL_EACH (member, region->members)
        set |= member->key_class == key_class ? sol_relation_bit(member->relation) : 0;
    return set;
}

/* Puts both sides of an equality in one class, unless a relation would then be in it twice. */
static bool equate(Region *region, const SolExpr *condition) {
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

static double member_domain(const Region *region, const Member *member) {
    double domain = member->key.facts.domain;
    SOL_EACH (other, region->members) {
        if (other->key_class == member->key_class)
            domain = fmin(domain, sol_key_domain(&member->key, &other->key));
    }
    return domain;
}

/* Two relations that share several keys have more matches than the keys' classes, taken one by one, suggest. */
static void correct_composite_key(Region *region, size_t first, size_t second) {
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
static void widen_by_wanted_keys(Region *region) {
    SOL_EACH (wanted, region->members) {
        if (!sol_expr_reads_any(wanted->expr, &region->output))
            continue;
        SOL_EACH (member, region->members) {
            if (member != wanted && member->key_class == wanted->key_class)
                region->graph.relations.items[member->relation].width += member->expr->type->width;
        }
    }
}

static void complete_graph(Region *region) {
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
}

/* The class's member in the largest relation of the set: a key filter on it removes the most rows. */
static const Member *largest_member(const Region *region, size_t key_class, SolRelationSet set) {
    const Member *largest = NULL;
    const SolGraphRelation *relations = region->graph.relations.items;
    SOL_EACH (member, region->members) {
        if (member->key_class == key_class && (set & sol_relation_bit(member->relation)) &&
            (!largest || relations[member->relation].rows > relations[largest->relation].rows))
            largest = member;
    }
    return largest;
}

/* The conditions that can first be applied where the two sets are joined; or, with no `left`, to one relation. */
static SolExprList conditions_between(const Region *region, SolRelationSet left, SolRelationSet right) {
    SolContext *context = region->rewriter->context;
    SolExprList conditions = {0};
    for (size_t key_class = 0; key_class < region->members.count; key_class++) {
        const Member *first = largest_member(region, key_class, left);
        const Member *second = largest_member(region, key_class, right);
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

static SolPlan *build(const Region *region, const SolJoinTree *tree, SolText *shown) {
    SolRewriter *rewriter = region->rewriter;
    SolContext *context = rewriter->context;
    if (!tree->left) {
        Relation *relation = &region->relations.items[sol_first_relation(tree->relations)];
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
    Region region = {.rewriter = rewriter, .output = plan->output};
    if (plan->kind == SOL_PLAN_JOIN && can_take_apart(&region, plan))
        take_apart(&region, plan);
    if (region.relations.count < 3) {
        sol_rewrite_inputs(rewriter, plan, reorder);
        return plan;
    }
    sol_check_interrupt(rewriter->context);
    complete_graph(&region);
    widen_by_wanted_keys(&region);
    SolText shown = {.arena = rewriter->arena};
    SolPlan *joins = build(&region, sol_order_joins(rewriter->arena, &region.graph), &shown);
    sol_rule_fired(rewriter, "%s", sol_text_string(&shown));
    return sol_plan_with_output(rewriter->context, sol_plan_filter(rewriter->context, joins, region.late),
                                plan->output);
}

void sol_reorder_joins(SolRewriter *rewriter) { sol_rewrite_roots(rewriter, reorder); }
