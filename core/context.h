/* What every layer knows about the statement that it works for. */
#pragma once

#include "core/settings.h"

#include <stdatomic.h>

/* Totals for history and the profile. */
typedef struct SolCounters {
    _Atomic uint64_t read_files, pruned_files;
    _Atomic uint64_t read_row_groups, pruned_row_groups;
    _Atomic uint64_t read_rows, pruned_rows;
    _Atomic uint64_t read_bytes, written_bytes, spilled_bytes;
    _Atomic uint64_t read_nanos; /* reading and decompressing, summed over threads */
} SolCounters;

typedef struct SolContext {
    SolMemory *memory;
    SolArena *arena; /* for plans; only the thread that plans may use it */
    SolSettings settings;
    int64_t now_micros;           /* current_timestamp() */
    uint64_t random_seed;         /* for rand() without a seed */
    uint32_t task;                /* its number in a cluster's job, which sets its volatile functions apart */
    int64_t deadline_nanos;       /* on sol_clock_nanos; 0 for none */
    const atomic_bool *cancelled; /* may be NULL */
    uint32_t last_column_id;
    SolCounters counters;
    _Atomic(const struct SolZone *) zones; /* time zones loaded so far: see kernels/functions/zone.h */
} SolContext;

/* A context in a new scope under `parent`; sol_memory_destroy(context->memory) ends it.
 * Sets this thread's instruction set from the settings. */
SolContext *sol_context_create(SolMemory *parent, const SolSettings *settings);

/* Raises if the statement was cancelled or is out of time. No loop may run for over 20 ms without calling it. */
void sol_check_interrupt(const SolContext *context);

/* Whether the holder of state that can spill should do so, and not take `wanted` more bytes. */
bool sol_should_spill(const SolContext *context, size_t wanted);

/* A monotonic clock. */
int64_t sol_clock_nanos(void);
