/* A hash join that has turned to partitions. */
#pragma once

#include "runtime/join/hash_join.h"

void sol_join_partition_rows(SolHashJoin *join, SolWorker *worker, size_t input, const SolBatch *batch);
/* Gathers the input's partitions from the workers. After the probe side, schedules the pairs. */
void sol_join_partitions_ended(SolHashJoin *join, size_t input);
