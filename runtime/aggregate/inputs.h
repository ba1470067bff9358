/* What an aggregate node computes from each input row, and which calls those values feed. Both engines use it. */
#pragma once

#include "kernels/aggregate/states.h"
#include "planner/plan.h"

/* The DISTINCT calls that have the same arguments and filter. Their rows are first grouped by the keys and arguments
 * together, and each such group then feeds them once. */
typedef struct SolDistinctSet {
    SolTypeList key_types; /* the node's keys, then the arguments */
    SolIndexList keys;     /* positions in `exprs` */
    long filter;           /* likewise, or -1 */
    bool counts;           /* the rows of each such group */
    SolFeed feed;          /* its columns are the arguments, and then any count */
} SolDistinctSet;

typedef struct SolAggregateInputs {
    SolExprList exprs; /* the keys, then the columns of `feed`, then what only DISTINCT calls need */
    SolTypeList key_types;
    const SolStateLayout *layout;
    SolFeed feed; /* of the other calls */
    SOL_LIST(SolDistinctSet) distinct_sets;
    bool needs_feed; /* false if the distinct sets bring every group and update every call */
} SolAggregateInputs;

SolAggregateInputs sol_aggregate_inputs(SolArena *arena, const SolAggregatePlan *plan);

/* The same aggregate, with DISTINCT calls in place of those that would each keep a set of values in a state. If the
 * rows will not fit in memory, so too for those that would keep every row, in the hope that values repeat. */
SolAggregatePlan sol_aggregate_over_distinct(SolArena *arena, const SolAggregatePlan *plan, bool rows_fit);
