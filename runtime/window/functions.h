/* Window functions over rows that are sorted and in memory. */
#pragma once

#include "kernels/sort/sort.h"
#include "planner/plan.h"

typedef enum SolRunKind { SOL_RUN_PARTITION, SOL_RUN_PEERS, SOL_RUN_KINDS } SolRunKind;

/* The part of a run that lies outside the rows at hand. */
typedef struct SolOverhang {
    uint64_t rows;
    uint64_t peer_runs; /* that start in it */
    void **states;      /* its aggregate for each call; NULL if it has no rows */
} SolOverhang;

/* Sorted rows, of one partition or many. */
typedef struct SolWindowRows {
    const SolContext *context;
    SolArena *arena; /* for results and work space */
    size_t count;
    /* A byte a row: 1 where a partition starts, and where a run of peers does. Both have a 1 past the last row. */
    const uint8_t *starts_partition;
    const uint8_t *starts_peers;
    const SolSortColumn *order_key; /* the first, if there is one */
    /* For a slice: more of the first row's runs, and of the last row's. */
    SolOverhang before[SOL_RUN_KINDS], after[SOL_RUN_KINDS];
} SolWindowRows;

/* The flat values of a call's expressions; a vector has no type where the call lacks that expression. */
typedef struct SolWindowArguments {
    size_t call; /* its number in the plan */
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

/* The last row at which `starts` is set. */
SOL_INLINE size_t sol_window_last_run(const SolWindowRows *rows, const uint8_t *starts) {
    return (size_t)((const uint8_t *)memrchr(starts, 1, rows->count) - starts);
}

SOL_INLINE const uint8_t *sol_window_starts(const SolWindowRows *rows, SolRunKind kind) {
    return kind == SOL_RUN_PARTITION ? rows->starts_partition : rows->starts_peers;
}

SolVector sol_window_evaluate(const SolWindowRows *rows, const SolWindowCall *call,
                              const SolWindowArguments *arguments);

SolFrames sol_window_frames(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments);
SolVector sol_window_aggregate(const SolWindowRows *rows, const SolWindowCall *call,
                               const SolWindowArguments *arguments);
/* A new state in `arena`, of the rows from `first` up to `end`. */
void *sol_window_accumulate(const SolWindowRows *rows, SolArena *arena, const SolAggregateCall *call,
                            const SolWindowArguments *arguments, size_t first, size_t end);
