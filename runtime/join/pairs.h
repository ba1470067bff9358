/* Joins stored rows a pair of spans at a time, within a budget of memory: hash partitions, or ranges of sorted keys. */
#pragma once

#include "runtime/join/engine.h"
#include "runtime/join/partitioner.h"
#include "runtime/join/span.h"

/* No row of a pair matches a row outside it. */
typedef struct SolJoinPair {
    const SolJoinShape *shape;
    SolSpan sides[2];
    bool is_sorted;
    size_t level; /* of partitioning that would split it further; SOL_PARTITION_LEVELS if none would */
} SolJoinPair;

typedef struct SolJoinPairs {
    SolOperator *op;
    const SolJoinEngine *engine;
    const SolJoinShape *shape;
    const SolJoinShape *mirror; /* NULL unless a pair may exchange its sides */
    SOL_LIST(SolJoinPair) list;
    bool has_exchanged;
    size_t budget; /* for one pair */
} SolJoinPairs;

/* The memory that a table of so many rows takes beside the store that they come from. */
size_t sol_join_table_bytes(const SolJoinShape *shape, uint64_t rows, size_t row_bytes);
/* The engine's table of loaded rows. */
const SolBuildSide *sol_join_build(const SolJoinEngine *engine, const SolJoinBuilder *builder,
                                   const SolJoinShape *shape, SolBatch rows, bool is_sorted);
/* Has the engine finish `count` build rows from `first`. */
bool sol_join_finish(const SolJoinEngine *engine, void *prober, SolWorker *worker, size_t first, size_t count);

SolJoinPairs sol_join_pairs(SolOperator *op, const SolJoinEngine *engine, const SolJoinShape *shape);
/* `pair.shape` is filled in here. */
void sol_join_pairs_add(SolJoinPairs *pairs, SolJoinPair pair);
/* The memory that the largest tables would take with every thread at work. */
size_t sol_join_pairs_peak_bytes(const SolJoinPairs *pairs);
/* Splits the pairs that would leave threads idle, and schedules a morsel for each. */
void sol_join_pairs_schedule(SolJoinPairs *pairs);
void sol_join_pairs_run(const SolJoinPairs *pairs, SolWorker *worker, size_t morsel);
