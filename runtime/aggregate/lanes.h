/* One worker's packed rows, sorted into a lane for each partition. A lane is a list of chunks. A chunk holds its
 * rows' long strings too, so it goes to the spill file as it is. */
#pragma once

#include "io/spill.h"
#include "kernels/aggregate/states.h"

/* What follows the key in a row. */
typedef struct SolRowFormat {
    const SolFeed *feed;
    const SolPacking *arguments; /* the feed's columns */
    size_t width;                /* of the whole row, in words */
    SolIndexList views;          /* the words at which string views start */
} SolRowFormat;

typedef struct SolChunk {
    struct SolChunk *next;
    const SolRowFormat *format;
    size_t size; /* with this header */
    size_t rows;
    uint64_t words[]; /* rows from the front, and strings from the back */
} SolChunk;

/* Oldest first. */
typedef struct SolChunkList {
    SolChunk *first, *last;
    size_t rows;
    size_t bytes;
} SolChunkList;

void sol_chunks_append(SolChunkList *list, SolChunkList more);

typedef struct SolSpilledChunk {
    uint64_t offset;
    size_t size;
    uintptr_t address; /* where it lay, which its views still point into */
} SolSpilledChunk;

enum { SOL_CHUNK_BYTES = 16 * 1024 };

typedef struct SolLanes SolLanes;

SolLanes *sol_lanes_create(SolMemory *memory, size_t count);

/* Copies row i to lane `targets[i]`. Returns the lanes in which a chunk was filled; the list lasts until the next
 * call. */
SolIndexList sol_lanes_append(SolLanes *lanes, const SolRowFormat *format, SolWordRows rows, const uint32_t *targets);
/* The bytes of a lane's full chunks. */
size_t sol_lanes_pending(const SolLanes *lanes, size_t lane);
/* Removes a lane's full chunks, or all of them. Threads may take different lanes at once. */
SolChunkList sol_lanes_take(SolLanes *lanes, size_t lane, bool all);
/* Gives back a list of taken chunks, for reuse. */
void sol_lanes_recycle(SolLanes *lanes, SolChunk *chunks);

size_t sol_lanes_memory(const SolLanes *lanes);
/* Frees the memory of all chunks, none of which may be in use. */
void sol_lanes_release(SolLanes *lanes);

SolSpilledChunk sol_chunk_spill(const SolChunk *chunk, SolSpillFile *file);
SolChunk *sol_chunk_load(const SolSpilledChunk *spilled, SolSpillFile *file, SolArena *arena);
