/* A query as tasks for other processes. Whoever runs the job only moves blocks (io/blocks.h) between them. */
#pragma once

#include "planner/optimizer.h"

enum { SOL_MOST_PARTITIONS = 1 << 16 };

/* Tasks that run the same plan, each on its share of the input. Exchanges are named by their ids. */
typedef struct SolJobStage {
    SOL_LIST(SolString) tasks; /* their descriptions, for sol_task_open */
    SolIndexList writes;       /* none for the last stage, whose tasks give the query's rows */
    SolIndexList shuffled;     /* each task needs the blocks of these exchanges that are addressed to it */
    SolIndexList broadcast;    /* and all blocks of these */
} SolJobStage;

/* Each stage comes after those that it reads. */
typedef SOL_LIST(SolJobStage) SolJob;

/* Plans a bound query for at most `partitions` tasks a stage, with the files that its tables have now.
 * Reads no rows, and raises if the query cannot run in other processes. */
SolJob sol_job_plan(SolOptimizer *optimizer, SolPlan *query, size_t partitions);
