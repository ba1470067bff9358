/* Dynamic programming over connected sets of relations, with a greedy search for large or unconnected graphs. */
#include "planner/cost/join_order.h"

#include "planner/cost/cost.h"

#include <math.h>

enum { MAX_EXHAUSTIVE_RELATIONS = 10 };

/* Little more than a tie-breaker: relations whose columns are wanted further up are joined last, which lets an
 * aggregate move below just those joins. */
#define CARRY_BYTE 0.005

typedef enum Link { LINK_FORBIDDEN, LINK_NONE, LINK_CONDITION, LINK_KEY } Link;

static bool is_subset(SolRelationSet part, SolRelationSet whole) { return !(part & ~whole); }

/* The same whatever the order, which is what makes the best tree of a set part of the best tree of all. */
static double set_rows(const SolJoinGraph *graph, SolRelationSet set) {
    double log_rows = 0;
    for (SolRelationSet rest = set; rest; rest &= rest - 1) {
        const SolGraphRelation *relation = &graph->relations.items[sol_first_relation(rest)];
        log_rows += log(relation->required ? relation->factor : relation->rows);
    }
    SOL_EACH (key_class, graph->classes) {
        double smallest = INFINITY;
        SOL_EACH (member, key_class->members) {
            if (!(set & sol_relation_bit(member->relation)))
                continue;
            if (smallest != INFINITY)
                log_rows -= log(fmax(smallest, member->domain));
            smallest = fmin(smallest, member->domain);
        }
    }
    SOL_EACH (condition, graph->conditions) {
        if (is_subset(condition->relations, set))
            log_rows += log(condition->selectivity);
    }
    return exp(fmin(fmax(log_rows, 0), 100));
}

/* The relation, if the set is just one that must be a join's right side. */
static const SolGraphRelation *dependent_relation(const SolJoinGraph *graph, SolRelationSet set) {
    const SolGraphRelation *relation = &graph->relations.items[sol_first_relation(set)];
    return !(set & (set - 1)) && relation->required ? relation : NULL;
}

static Link find_link(const SolJoinGraph *graph, SolRelationSet left, SolRelationSet right) {
    if (dependent_relation(graph, left))
        return LINK_FORBIDDEN;
    const SolGraphRelation *dependent = dependent_relation(graph, right);
    if (dependent)
        return !is_subset(dependent->required, left) ? LINK_FORBIDDEN : dependent->has_keys ? LINK_KEY : LINK_CONDITION;
    SOL_EACH (key_class, graph->classes) {
        if ((key_class->relations & left) && (key_class->relations & right))
            return LINK_KEY;
    }
    Link link = LINK_NONE;
    SOL_EACH (condition, graph->conditions) {
        if (is_subset(condition->relations, left | right) && (condition->relations & left) &&
            (condition->relations & right))
            link = SOL_MAX(link, condition->is_equality ? LINK_KEY : LINK_CONDITION);
    }
    return link;
}

static SolJoinTree join_trees(const SolJoinTree *left, const SolJoinTree *right, Link link, double rows) {
    double cost = sol_join_cost(left->rows, right->rows, rows) + (link == LINK_KEY ? 0 : left->rows * right->rows);
    const SolJoinTree *build = left->rows < right->rows ? left : right;
    cost += sol_payload_cost(build->rows, build->width) + rows * (left->width + right->width) * CARRY_BYTE;
    return (SolJoinTree){left->relations | right->relations, left, right, rows, left->width + right->width,
                         left->cost + right->cost + cost};
}

static SolJoinTree single_relation(const SolJoinGraph *graph, size_t relation) {
    const SolGraphRelation *node = &graph->relations.items[relation];
    return (SolJoinTree){.relations = sol_relation_bit(relation), .rows = node->rows, .width = node->width};
}

/* NULL if the graph is not connected. */
static const SolJoinTree *search_exhaustively(SolArena *arena, const SolJoinGraph *graph) {
    SolRelationSet all = sol_relation_bit(graph->relations.count) - 1;
    SolJoinTree *best = SOL_NEW_ARRAY(arena, SolJoinTree, all + 1);
    for (size_t i = 0; i < graph->relations.count; i++)
        best[sol_relation_bit(i)] = single_relation(graph, i);
    for (SolRelationSet set = 1; set <= all; set++) {
        for (SolRelationSet right = (set - 1) & set; right; right = (right - 1) & set) {
            SolRelationSet left = set ^ right;
            /* An inner join costs the same either way round. */
            if (!best[left].relations || !best[right].relations || (left > right && !dependent_relation(graph, right)))
                continue;
            Link link = find_link(graph, left, right);
            if (link <= LINK_NONE)
                continue;
            double rows = best[set].relations ? best[set].rows : set_rows(graph, set);
            SolJoinTree tree = join_trees(&best[left], &best[right], link, rows);
            if (!best[set].relations || tree.cost < best[set].cost)
                best[set] = tree;
        }
    }
    return best[all].relations ? &best[all] : NULL;
}

/* Always joins the linked pair with the smallest result. */
static const SolJoinTree *search_greedily(SolArena *arena, const SolJoinGraph *graph) {
    const SolJoinTree *trees[SOL_MAX_RELATIONS];
    size_t count = graph->relations.count;
    for (size_t i = 0; i < count; i++) {
        SolJoinTree single = single_relation(graph, i);
        trees[i] = sol_arena_copy(arena, &single, sizeof single);
    }
    for (; count > 1; count--) {
        SolJoinTree best = {0};
        Link best_link = LINK_FORBIDDEN;
        size_t best_left = 0, best_right = 0;
        for (size_t pair = 0; pair < count * count; pair++) {
            size_t left = pair / count, right = pair % count;
            Link link =
                left == right ? LINK_FORBIDDEN : find_link(graph, trees[left]->relations, trees[right]->relations);
            if (link == LINK_FORBIDDEN || link < best_link)
                continue;
            double rows = set_rows(graph, trees[left]->relations | trees[right]->relations);
            if (link > best_link || rows < best.rows) {
                best = join_trees(trees[left], trees[right], link, rows);
                best_link = link;
                best_left = left;
                best_right = right;
            }
        }
        trees[best_left] = sol_arena_copy(arena, &best, sizeof best);
        trees[best_right] = trees[count - 1];
    }
    return trees[0];
}

const SolJoinTree *sol_order_joins(SolArena *arena, const SolJoinGraph *graph) {
    const SolJoinTree *tree =
        graph->relations.count <= MAX_EXHAUSTIVE_RELATIONS ? search_exhaustively(arena, graph) : NULL;
    return tree ? tree : search_greedily(arena, graph);
}
