/* Reads in flight on io_uring. For one thread at a time. */
#pragma once

#include "io/reads/file.h"

typedef struct SolRing SolRing;

/* It and its target stay in place until the read has been waited for. */
typedef struct SolRingRead {
    const SolInputFile *file;
    uint64_t offset;
    size_t size;
    uint8_t *target;
    size_t done;
    bool in_flight;
} SolRingRead;

/* NULL if the system refuses a ring. The end of `memory` waits for all reads, so they and their targets may be
 * allocated in that scope, but not below it. */
SolRing *sol_ring_create(SolMemory *memory, unsigned depth);

/* A read for which the queue has no room is not started, and is left to sol_ring_finish. */
void sol_ring_start(SolRing *ring, SolRingRead *read);
/* Hands the reads started so far to the system. */
void sol_ring_submit(SolRing *ring);
bool sol_ring_is_done(SolRing *ring, const SolRingRead *read);
/* Waits until the system has let go of the read, however much of it was done. */
void sol_ring_abandon(SolRing *ring, SolRingRead *read);
/* Waits, and does synchronously whatever a short, interrupted or failed read left undone. */
void sol_ring_finish(SolRing *ring, SolRingRead *read);
