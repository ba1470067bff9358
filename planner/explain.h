/* Plans as text. */
#pragma once

#include "planner/plan.h"

/* A short operator name, such as `HashAggregate`, and the rest of the node's line. */
const char *sol_plan_title(const SolPlan *plan);
void sol_plan_describe(SolText *text, const SolPlan *plan);

/* Appends more to a node's line, such as measured times. */
typedef void SolPlanAnnotator(void *state, SolText *text, const SolPlan *plan);

/* Appends the tree, and after it each shared subplan once. `annotate` may be NULL. */
void sol_explain(SolText *text, const SolPlan *plan, SolPlanAnnotator *annotate, void *state);
