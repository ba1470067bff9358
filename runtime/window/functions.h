/* Window functions over whole partitions that are sorted and in memory. */
#pragma once

#include "kernels/sort/sort.h"
#include "planner/plan.h"

/* Sorted rows, of one partition or many. */
typedef struct SolWindowRows {
    const SolContext *context;
    SolArena *arena; /* for results and work space */
    size_t count;
    /* A byte a row: 1 where a partition starts, and where a run of peers does. Both have a 1 past the last row. */
    const uint8_t *starts_partition;
    const uint8_t *starts_peers;
    const SolSortColumn *order_key; /* the first, if there is one */
} SolWindowRows;

/* The flat values of a call's expressions; a vector has no type where the call lacks that expression. */
typedef struct SolWindowArguments {
    const SolVector *args;
    SolVector filter;
    SolVector start, end;
} SolWindowArguments;

/* The rows of each row's frame. Within a partition neither edge ever moves back, and `start` is at most `end`. */
typedef struct SolFrames {
    uint32_t *start, *end;
} SolFrames;

/* The first row after `row` at which `starts` is set. */
SOL_INLINE size_t sol_window_run_end(const uint8_t *starts, size_t row) {
    while (!starts[++row]) {
    }
    return row;
}

SolVector sol_window_evaluate(const SolWindowRows *rows, const SolWindowCall *call,
                              const SolWindowArguments *arguments);

SolFrames sol_window_frames(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments);
SolVector sol_window_aggregate(const SolWindowRows *rows, const SolWindowCall *call,
                               const SolWindowArguments *arguments);
