/* Walks queries, and each shared subplan once. */
#include "planner/shared_uses.h"

#include "core/error.h"
#include "planner/plan_map.h"

static void collect_uses(SolPlanMap *seen, SolPlan *plan, SolSharedUseList *uses) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        collect_uses(seen, *input, uses);
    if (plan->kind != SOL_PLAN_SHARED_READ)
        return;
    SolSharedUse *use = sol_plan_map_ensure(seen, (uintptr_t)plan->read.shared, sizeof *use);
    if (!use->shared) {
        use->shared = plan->read.shared;
        collect_uses(seen, use->shared->plan, uses);
        SOL_PUSH(seen->arena, uses, use);
    }
    SOL_PUSH(seen->arena, &use->readers, plan);
}

SolSharedUseList sol_shared_uses(SolArena *arena, SolPlanList queries) {
    SolPlanMap seen = {.arena = arena};
    SolSharedUseList uses = {0};
    SOL_EACH (query, queries)
        collect_uses(&seen, *query, &uses);
    return uses;
}

SolPlanSlotList sol_plan_roots(SolArena *arena, SolPlanList queries) {
    SolPlanSlotList roots = {0};
    SOL_EACH (query, queries)
        SOL_PUSH(arena, &roots, query);
    SolSharedUseList uses = sol_shared_uses(arena, queries);
    for (size_t i = uses.count; i-- > 0;)
        SOL_PUSH(arena, &roots, &uses.items[i]->shared->plan);
    return roots;
}

SolPlanSlotList sol_query_roots(SolArena *arena, SolPlan **query) {
    return sol_plan_roots(arena, (SolPlanList){query, 1, 1});
}
