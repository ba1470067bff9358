/* Places Exchanges where rows must be repartitioned or shared, and the sorts of merge joins. */
#pragma once

#include "planner/optimizer.h"

SOL_INLINE bool sol_is_exchange(const SolPlan *plan, SolExchangeKind kind) {
    return plan->kind == SOL_PLAN_EXCHANGE && plan->exchange.kind == kind;
}

/* An Exchange over `input`, with no keys yet. */
SolPlan *sol_plan_exchange(SolContext *context, SolPlan *input, SolExchangeKind kind);

/* Whether the join's right input goes whole to every thread or task. Needs `estimated_rows` and the method. */
bool sol_join_broadcasts(const SolContext *context, const SolPlan *join);
/* Whether it has keys, and none null-aware: a NULL in one of those concerns every row of the other side. */
bool sol_join_can_partition(const SolJoinPlan *join);

void sol_add_exchanges(const SolOptimizer *optimizer, SolPlan *root);
