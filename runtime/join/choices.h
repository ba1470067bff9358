/* A hash join's decisions, from the plan's estimates and the rows seen so far. */
#pragma once

#include "runtime/join/hash_join.h"

/* Called as build rows arrive, with the store of one worker. Sets `partition_count` once one table would not do. */
void sol_join_consider_partitions(SolHashJoin *join, const SolStore *sample, SolArena *scratch);

/* The rest are for a build side that has ended, and is to be one table. */

/* Whether the plan seems to have the sides the wrong way round. */
bool sol_join_doubts_sides(SolHashJoin *join);
/* Whether the probe rows kept since then have shown the plan right after all. */
bool sol_join_probe_side_is_large(const SolHashJoin *join);
bool sol_join_filters_may_pay(const SolHashJoin *join);
/* Whether probe rows are planned to be too few for a morsel on each thread, and each meets many build rows. */
bool sol_join_probes_are_costly(const SolHashJoin *join);
/* Whether the probe rows kept for that reason have shown the plan far wrong. */
bool sol_join_probes_are_many(const SolHashJoin *join);
