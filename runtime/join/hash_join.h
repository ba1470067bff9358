/* The course of a hash join, for both engines: it keeps the build side's rows, and then either builds one table that
 * probe rows stream past, or partitions both sides and joins the pairs. An engine's class supplies the pushing. */
#pragma once

#include "runtime/join/inputs.h"
#include "runtime/join/pairs.h"

typedef struct SolHashJoin {
    SolJoinOperator base;
    _Atomic uint64_t kept_rows, kept_bytes; /* of the build side, before any partitioning */
    _Atomic size_t partition_count;         /* 0 until the join turns to partitions */
    atomic_bool has_judged_size;
    const SolBuildSide *table; /* set if probe rows stream */
    SolSpan *partitions[2];
    SolStore **stores[2]; /* behind `partitions` */
    size_t room_wanted;
    SolJoinPairs pairs;
} SolHashJoin;

typedef struct SolHashJoinLocal {
    SolJoinLocal base;
    SolPartitioner *partitioners[2];
    SolStore **partitions; /* those of the side that has just ended */
    void *prober;
} SolHashJoinLocal;

void sol_hash_join_input_ended(SolOperator *op, size_t input);
void sol_hash_join_produce(SolOperator *op, SolWorker *worker, size_t morsel);

/* Takes reduced rows of the build side, or of the probe side when there is no `table`. */
void sol_hash_join_keep(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch);
/* The worker's prober of `table`. */
void *sol_hash_join_prober(SolOperator *op, SolWorker *worker);
