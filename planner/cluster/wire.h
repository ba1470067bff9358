/* A task's plan as bytes, for a process that runs the same build. */
#pragma once

#include "planner/plan.h"

/* Also holds the context's settings, clock and seed. A plan that must give the same rows in the same order in every
 * attempt is marked as `repeatable`, and runs on one thread. */
SolString sol_wire_write_task(SolContext *context, const SolPlan *plan, size_t task, bool repeatable);

/* Each leaf that is an EXCHANGE becomes a scan of the table that `open_exchange` gives for it. */
typedef SolTable *SolExchangeOpener(void *state, const SolPlan *exchange);
SolPlan *sol_wire_read_task(SolContext *context, const void *bytes, size_t size, SolExchangeOpener *open_exchange,
                            void *state);
