/* One task of a job (planner/cluster/job.h), made into an ordinary physical plan. */
#pragma once

#include "planner/plan.h"

typedef struct SolJobTask SolJobTask;

/* Gives `context` the job's settings, clock and seed, but for those that belong to this machine. */
SolJobTask *sol_task_open(SolContext *context, const void *description, size_t size);
/* Copies in blocks, in any order: rows with the columns of io/blocks.h. Empty and foreign ones are ignored. */
void sol_task_add_blocks(SolJobTask *task, const SolBatch *blocks);
/* Once all blocks are in. The plan gives blocks, or in the last stage the query's rows. */
SolPlan *sol_task_plan(SolJobTask *task);
