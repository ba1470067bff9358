/* Compares what the filtered readers of a shared subplan read with what the others do. */
#include "planner/rules/sharing_errors.h"

#include "core/error.h"

typedef enum Readers { FILTERED = 1, UNFILTERED = 2 } Readers;

static void note_raising(void *found, const SolExpr **expr) { *(bool *)found |= (*expr)->can_raise; }

/* Conditions do not count: every reader needs them. */
static bool computes_with_errors(const SolPlan *plan) {
    bool found = false;
    if (plan->kind != SOL_PLAN_SCAN && plan->kind != SOL_PLAN_FILTER && plan->kind != SOL_PLAN_JOIN)
        sol_plan_each_expr((SolPlan *)plan, note_raising, &found);
    return found;
}

static void note_readers(const SolPlan *plan, bool is_filtered, const SolShared *shared, uint8_t *readers) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        note_readers(*input, plan->kind == SOL_PLAN_FILTER, shared, readers);
    if (plan->kind != SOL_PLAN_SHARED_READ || plan->read.shared != shared)
        return;
    SOL_EACH (position, plan->read.positions)
        readers[*position] |= is_filtered ? FILTERED : UNFILTERED;
}

bool sol_sharing_may_raise(const SolRewriter *rewriter, const SolShared *shared) {
    SolPlan *plan = shared->plan;
    SolPlanSlotList parts = sol_plan_roots(rewriter->arena, (SolPlanList){&plan, 1, 1});
    bool can_raise = false;
    SOL_EACH (part, parts)
        can_raise |= sol_plan_has_node(**part, computes_with_errors);
    if (!can_raise)
        return false;
    uint8_t *readers = SOL_NEW_ARRAY(rewriter->arena, uint8_t, plan->output.count);
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        note_readers(**root, false, shared, readers);
    return memchr(readers, FILTERED, plan->output.count);
}
