/* The part of `share_subplans` that finds work written more than once: the same WITH in several statements, the same
 * subquery twice, or subplans that other rewrites have made equal. */
#include "core/error.h"
#include "planner/cost/cost.h"
#include "planner/rules/plan_equality.h"
#include "planner/rules/rules.h"

/* Subplans that are equal to each other. */
typedef struct Repeats {
    SolPlanSlotList slots;
    struct Repeats *same_hash;
} Repeats;

typedef struct Finder {
    SolRewriter *rewriter;
    SolPlanMap hashes;  /* by node */
    SolPlanMap classes; /* Repeats by hash */
    SOL_LIST(Repeats *) all;
} Finder;

static uint64_t hash_of(Finder *finder, const SolPlan *plan) {
    uint64_t *hash = sol_plan_map_ensure(&finder->hashes, (uintptr_t)plan, sizeof *hash);
    if (!*hash) {
        sol_check_stack();
        *hash = sol_plan_node_hash(plan);
        SOL_EACH (input, plan->inputs)
            *hash = sol_plan_hash_combine(*hash, hash_of(finder, *input));
    }
    return *hash;
}

/* Adds the subplan to those that it equals, and returns them. */
static const Repeats *classify(Finder *finder, SolPlan **slot) {
    SolRewriter *rewriter = finder->rewriter;
    uint64_t hash = hash_of(finder, *slot);
    Repeats *first = sol_plan_map_get(&finder->classes, hash);
    Repeats *repeats = first;
    while (repeats && !sol_plans_equal(rewriter->context, *repeats->slots.items[0], *slot))
        repeats = repeats->same_hash;
    if (!repeats) {
        repeats = SOL_NEW(rewriter->arena, Repeats);
        repeats->same_hash = first;
        sol_plan_map_put(&finder->classes, hash, repeats);
        SOL_PUSH(rewriter->arena, &finder->all, repeats);
    }
    SOL_PUSH(rewriter->arena, &repeats->slots, slot);
    return repeats;
}

static Finder new_finder(SolRewriter *rewriter) {
    return (Finder){rewriter, {.arena = rewriter->arena}, {.arena = rewriter->arena}, {0}};
}

static void merge_equal_definitions(SolRewriter *rewriter) {
    SolSharedUseList uses = sol_shared_uses(rewriter->arena, rewriter->queries);
    Finder finder = new_finder(rewriter);
    SolPlanMap owners = {.arena = rewriter->arena};
    for (size_t i = 0; uses.count > 1 && i < uses.count; i++) {
        const SolSharedUse *use = uses.items[i];
        sol_plan_map_put(&owners, (uintptr_t)&use->shared->plan, use->shared);
        SolShared *first = sol_plan_map_get(&owners, (uintptr_t)classify(&finder, &use->shared->plan)->slots.items[0]);
        SOL_EACH (reader, use->readers)
            (*reader)->read.shared = first;
    }
}

/* A cross join is not costly but unfinished: the filter above it still holds its keys. */
static bool is_costly(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_AGGREGATE:
    case SOL_PLAN_WINDOW: return true;
    case SOL_PLAN_JOIN: return plan->join.keys.count || plan->join.conditions.count;
    case SOL_PLAN_FILTER: return sol_plan_input(plan)->kind == SOL_PLAN_JOIN;
    default: return false;
    }
}

static void find_repeats(Finder *finder, SolPlan **slot) {
    sol_check_stack();
    if ((*slot)->kind == SOL_PLAN_RECURSION || (is_costly(*slot) && classify(finder, slot)->slots.count > 1))
        return;
    SOL_EACH (input, (*slot)->inputs)
        find_repeats(finder, input);
}

static bool pays(SolRewriter *rewriter, const SolPlan *plan) {
    return sol_plan_cost(rewriter->estimator, plan) > sol_spool_cost(rewriter->estimator, plan);
}

static void share(SolContext *context, const Repeats *repeats) {
    SolShared *shared = sol_share(context, "subplan", *repeats->slots.items[0]);
    SOL_EACH (slot, repeats->slots)
        sol_read_instead(context, *slot, shared);
}

/* Once the plans are final their costs are known; before, each repeat is only a candidate. */
static void share_repeats(SolRewriter *rewriter, bool is_final) {
    Finder finder = new_finder(rewriter);
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        find_repeats(&finder, *root);
    for (size_t i = 0; i < finder.all.count; i++) {
        const Repeats *repeats = finder.all.items[i];
        if (repeats->slots.count < 2 || (is_final && !pays(rewriter, *repeats->slots.items[0])))
            continue;
        if (is_final)
            sol_rule_fired(rewriter, "%zu equal subplans over %s are computed once", repeats->slots.count,
                           sol_show_source(*repeats->slots.items[0]));
        share(rewriter->context, repeats);
    }
}

void sol_find_repeated_subplans(SolRewriter *rewriter) {
    merge_equal_definitions(rewriter);
    share_repeats(rewriter, false);
}

void sol_share_repeated_subplans(SolRewriter *rewriter) { share_repeats(rewriter, true); }
