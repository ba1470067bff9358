/* The search for a join order, on a graph whose best tree is known and on random ones. */
#include "planner/cost/join_order.h"
#include "tests/unit/support.h"

#include <math.h>

static void add_key(SolArena *arena, SolJoinGraph *graph, size_t first, size_t second, double domain) {
    SolKeyClass key_class = {.relations = sol_relation_bit(first) | sol_relation_bit(second)};
    SOL_PUSH(arena, &key_class.members, (SolKeyMember){first, domain});
    SOL_PUSH(arena, &key_class.members, (SolKeyMember){second, domain});
    SOL_PUSH(arena, &graph->classes, key_class);
}

static void the_most_selective_dimension_is_joined_first(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    SolJoinGraph graph = {0};
    const double rows[] = {1e8, 1000, 10, 500};
    for (size_t i = 0; i < SOL_COUNT_OF(rows); i++) {
        SOL_PUSH(arena, &graph.relations, (SolGraphRelation){.rows = rows[i]});
        if (i)
            add_key(arena, &graph, 0, i, 1000);
    }
    const SolJoinTree *tree = sol_order_joins(arena, &graph);
    assert_true(fabs(tree->rows - 5e5) < 1);
    const SolRelationSet expected[] = {0xF, 0xD, 0x5, 0x1};
    for (size_t i = 0; i < SOL_COUNT_OF(expected); i++) {
        assert_int_equal(tree->relations, expected[i]);
        if (tree->left)
            tree = tree->left->relations & 1 ? tree->left : tree->right;
    }
}

static void check_tree(const SolJoinGraph *graph, const SolJoinTree *tree, bool is_connected) {
    if (!tree->left)
        return;
    SolRelationSet left = tree->left->relations, right = tree->right->relations;
    assert_int_equal(left & right, 0);
    assert_int_equal(left | right, tree->relations);
    assert_false(!tree->left->left && graph->relations.items[sol_first_relation(left)].required);
    SolRelationSet required = tree->right->left ? 0 : graph->relations.items[sol_first_relation(right)].required;
    assert_int_equal(required & ~left, 0);
    bool is_linked = required;
    SOL_EACH (key_class, graph->classes)
        is_linked |= (key_class->relations & left) && (key_class->relations & right);
    assert_true(is_linked || !is_connected);
    check_tree(graph, tree->left, is_connected);
    check_tree(graph, tree->right, is_connected);
}

static void trees_hold_each_relation_once_and_cross_only_where_they_must(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    uint64_t seed = 1;
    for (size_t round = 0; round < 130; round++) {
        size_t count = round < 126 ? 2 + round % 14 : SOL_MAX_RELATIONS;
        bool is_connected = round % 3;
        SolJoinGraph graph = {0};
        for (size_t i = 0; i < count; i++) {
            SolGraphRelation relation = {.rows = (double)(1 << test_random(&seed) % 24)};
            size_t partner = i ? test_random(&seed) % i : 0;
            if (i && (test_random(&seed) % 4 == 0 || graph.relations.items[partner].required))
                relation = (SolGraphRelation){relation.rows, sol_relation_bit(partner), 0.5, true, 8};
            else if (i && (is_connected || test_random(&seed) % 2))
                add_key(arena, &graph, partner, i, relation.rows);
            SOL_PUSH(arena, &graph.relations, relation);
        }
        const SolJoinTree *tree = sol_order_joins(arena, &graph);
        assert_int_equal(tree->relations, UINT64_MAX >> (SOL_MAX_RELATIONS - count));
        check_tree(&graph, tree, is_connected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_most_selective_dimension_is_joined_first),
        TEST(trees_hold_each_relation_once_and_cross_only_where_they_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
