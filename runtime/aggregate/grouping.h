/* Groups rows by key, on many workers at once and within the memory limit. */
#pragma once

#include "runtime/aggregate/spec.h"
#include "runtime/execution.h"

typedef struct SolGrouping SolGrouping;

/* Receives finished groups: a vector for each key, and their states. Returns whether it wants more. */
typedef struct SolGroupSink {
    bool (*consume)(void *state, SolWorker *worker, const SolBatch *keys, SolStates states);
    void *state;
} SolGroupSink;

/* Works out the spec's `collides` and `allowance`. The grouping lives in a scope below the spec's. */
SolGrouping *sol_grouping_create(SolGroupingSpec spec);
void sol_grouping_destroy(SolGrouping *grouping);

void sol_grouping_add(SolGrouping *grouping, SolWorker *worker, SolOperand *const *keys, size_t rows,
                      const SolFeed *feed, SolOperand *const *columns);

/* Ends the input, while no worker adds. Returns the number of parts, which is 0 only if there was no row. */
size_t sol_grouping_seal(SolGrouping *grouping);
/* Each part is read at most once, by any worker. */
void sol_grouping_read(SolGrouping *grouping, SolWorker *worker, size_t part, SolGroupSink sink);

/* How a sealed grouping was done, as static text for the profile. */
const char *sol_grouping_path(const SolGrouping *grouping);
