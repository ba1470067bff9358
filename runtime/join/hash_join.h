/* The course of a hash join, for both engines: it keeps the build side's rows, and then either builds one table that
 * probe rows stream past, or partitions both sides and joins the pairs. An engine's class supplies the pushing. */
#pragma once

#include "runtime/join/inputs.h"
#include "runtime/join/pairs.h"

typedef struct SolHashJoin {
    SolJoinOperator base;
    _Atomic uint64_t kept_rows[2], kept_bytes[2]; /* before any partitioning */
    atomic_bool has_judged_size;

    /* With one table. */
    const SolBuildSide *_Atomic table;
    SolStore *unbuilt;   /* the build rows, while it is open which side the table is made of */
    atomic_bool is_late; /* the probe side has proved large, and a worker is making the table */
    SolSpan replayed;    /* kept rows that are yet to meet the table */
    size_t replay_rows;  /* in each morsel */
    atomic_bool spreads; /* probe rows are so few and costly that they are kept, to be dealt out to all threads */
    bool is_finishing;

    /* With partitions. */
    _Atomic size_t partition_count; /* 0 until the join turns to them */
    SolStore **stores[2];
    size_t room_wanted;
    SolJoinPairs pairs;
} SolHashJoin;

typedef struct SolHashJoinLocal {
    SolJoinLocal base;
    void *prober;
    SolPartitioner *partitioner;
    SolStore **partitions; /* those of the side that has just ended */
} SolHashJoinLocal;

void sol_hash_join_input_ended(SolOperator *op, size_t input);
void sol_hash_join_produce(SolOperator *op, SolWorker *worker, size_t morsel);
void sol_hash_join_produced(SolOperator *op);

/* Takes reduced rows of the build side, or those of the probe side that came when there was no `table` or while it
 * `spreads`. */
void sol_hash_join_keep(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch);
/* The worker's prober of `table`. */
void *sol_hash_join_prober(SolOperator *op, SolWorker *worker);
