/* Finds the shared subplans that queries read. */
#pragma once

#include "planner/plan.h"

/* A shared subplan and the nodes that read it. */
typedef struct SolSharedUse {
    SolShared *shared;
    SolPlanList readers;
} SolSharedUse;

typedef SOL_LIST(SolSharedUse *) SolSharedUseList;

/* The shared subplans that the queries reach. Each comes after all those that it reads. */
SolSharedUseList sol_shared_uses(SolArena *arena, SolPlanList queries);

typedef SOL_LIST(SolPlan **) SolPlanSlotList;

/* Where each query and then each shared subplan is held, readers before what they read. */
SolPlanSlotList sol_plan_roots(SolArena *arena, SolPlanList queries);
/* The same for one query. */
SolPlanSlotList sol_query_roots(SolArena *arena, SolPlan **query);
