/* What each plan node cost. All runs of a node, in any partition or round, add up. Thread-safe. */
#pragma once

#include "planner/plan.h"

typedef struct SolMetrics {
    _Atomic uint64_t task_nanos; /* in this node alone, summed over threads */
    _Atomic uint64_t rows;       /* that it gave */
    _Atomic uint64_t peak_bytes;
    const char *_Atomic path; /* the kernel path last taken, as static text; may be NULL */
    SolCounters counters;     /* of a scan; the context gets the same amounts */
} SolMetrics;

typedef struct SolProfile SolProfile;

/* Lives in the context's scope. */
SolProfile *sol_profile_create(const SolContext *context);
SolMetrics *sol_profile_metrics(SolProfile *profile, const SolPlan *plan);
uint64_t sol_profile_task_nanos(SolProfile *profile);
/* For the scheduler: the total also holds the time of sinks, which are no plan's node. */
void sol_profile_add_time(SolProfile *profile, uint64_t nanos);
