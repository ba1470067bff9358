/* Compares what the guarded readers of a shared subplan read with what the others do. */
#include "planner/rules/sharing_errors.h"

#include "core/error.h"

/* For each column of the shared subplan, some of these bits. */
typedef enum Readers { GUARDED = 1, UNGUARDED = 2 } Readers;

static void note_raising(void *found, const SolExpr **expr) { *(bool *)found |= (*expr)->can_raise; }

/* Conditions do not count: every reader needs them. */
static bool computes_with_errors(const SolPlan *plan) {
    bool found = false;
    if (plan->kind != SOL_PLAN_SCAN && plan->kind != SOL_PLAN_FILTER && plan->kind != SOL_PLAN_JOIN)
        sol_plan_each_expr((SolPlan *)plan, note_raising, &found);
    return found;
}

/* Whether the expression reads the column on every row, and not just in some branch. */
static bool always_reads(const SolExpr *expr, SolColumnId column) {
    sol_check_stack();
    bool is_lazy = expr->kind == SOL_EXPR_CASE || expr->kind == SOL_EXPR_COALESCE || expr->kind == SOL_EXPR_AND ||
                   expr->kind == SOL_EXPR_OR;
    for (size_t i = 0; i < (is_lazy ? 1 : expr->args.count); i++) {
        if (always_reads(expr->args.items[i], column))
            return true;
    }
    return sol_expr_is_column(expr, column);
}

/* Whether column `index` of a read is one that can raise, and that its consumer would compute only in some branch. */
static bool is_guarded_by_branch(SolArena *arena, const SolPlan *consumer, const SolPlan *read, size_t index) {
    const SolPlan *source = read->read.shared->plan;
    if ((consumer->kind != SOL_PLAN_PROJECT && consumer->kind != SOL_PLAN_AGGREGATE) ||
        source->kind != SOL_PLAN_PROJECT || !source->project.items[read->read.positions.items[index]]->can_raise)
        return false;
    SolExprList exprs = sol_plan_exprs(arena, consumer);
    SOL_EACH (expr, exprs) {
        if (always_reads(*expr, read->output.items[index].id))
            return false;
    }
    return true;
}

static void note_readers(SolArena *arena, const SolPlan *plan, const SolPlan *consumer, const SolShared *shared,
                         uint8_t *readers) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        note_readers(arena, *input, plan, shared, readers);
    if (plan->kind != SOL_PLAN_SHARED_READ || plan->read.shared != shared)
        return;
    for (size_t i = 0; i < plan->output.count; i++) {
        bool is_guarded =
            consumer && (consumer->kind == SOL_PLAN_FILTER || is_guarded_by_branch(arena, consumer, plan, i));
        readers[plan->read.positions.items[i]] |= is_guarded ? GUARDED : UNGUARDED;
    }
}

bool sol_sharing_may_raise(const SolRewriter *rewriter, const SolShared *shared) {
    SolPlan *plan = shared->plan;
    SolPlanSlotList parts = sol_query_roots(rewriter->arena, &plan);
    bool can_raise = false;
    SOL_EACH (part, parts)
        can_raise |= sol_plan_has_node(**part, computes_with_errors);
    if (!can_raise)
        return false;
    uint8_t *readers = SOL_NEW_ARRAY(rewriter->arena, uint8_t, plan->output.count);
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        note_readers(rewriter->arena, **root, NULL, shared, readers);
    return memchr(readers, GUARDED, plan->output.count);
}
