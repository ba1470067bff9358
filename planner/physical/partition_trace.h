/* Follows the keys of a join, aggregate or window down to the scans whose files they keep apart. */
#pragma once

#include "io/file_table.h"
#include "planner/plan_map.h"
#include "planner/plan_tools.h"

/* Where a trace ends: at a partitioned scan, or at any other input of a join, whose rows must be dealt out. */
typedef struct SolTraceLeaf {
    SolPlan *plan;
    SolPlan **slot;            /* where its consumer holds it, until sorts are added */
    SolExprList keys;          /* over the leaf's columns; one for each of the region's transforms */
    const SolIndexList *files; /* that the scan's filters leave; NULL if its rows are dealt */
    bool can_split;            /* its files may be divided among groups that each repeat all other leaves */
    bool is_built;             /* some join holds its rows in memory */
} SolTraceLeaf;

/* A subtree whose result is the union of its results for each value of the transformed keys. */
typedef struct SolRegion {
    SOL_LIST(SolTraceLeaf) leaves;
    SolPartitionSpec transforms; /* their `field` means nothing */
    SolPlanList joins;
} SolRegion;

typedef struct SolTracer {
    SolContext *context;
    bool may_deal;
    SolPlanMap files;    /* by scan */
    const char *refusal; /* why the last trace failed; NULL if it met no partitioned table */
} SolTracer;

/* The best region with `plan` at its top. It has no leaves if there is none. */
SolRegion sol_trace_region(SolTracer *tracer, SolPlan *plan);

/* The schema field that a key of a scan reads, or -1 if it does not read exactly one. */
long sol_scan_key_field(SolArena *arena, const SolPlan *scan, const SolExpr *key);
/* Finds the field of `spec` that tells of `key` and fits `*transform` best, and coarsens that to agree with it.
 * Returns the field's index, or -1. */
long sol_spec_find_key(const SolPartitionSpec *spec, size_t field, const SolExpr *key, SolPartitionField *transform);
