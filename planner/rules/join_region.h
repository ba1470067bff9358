/* A tree of joins that may run in any order, taken apart into relations and conditions. */
#pragma once

#include "planner/cost/join_order.h"
#include "planner/rules/rewriter.h"

typedef struct SolRegionRelation {
    SolPlan *plan;
    SolPlan *join; /* the join whose right side it must stay, or NULL */
} SolRegionRelation;

typedef struct SolRegionCondition {
    const SolExpr *expr;
    double selectivity;
} SolRegionCondition;

/* A value of one relation that is equated with others. */
typedef struct SolRegionMember {
    const SolExpr *expr;
    size_t relation;
    size_t key_class; /* the index of the first member of its class */
    SolKeyFacts key;
} SolRegionMember;

typedef struct SolJoinRegion {
    SolRewriter *rewriter;
    SolColumnList output;
    size_t join_count;
    SOL_LIST(SolRegionRelation) relations;
    SOL_LIST(SolRegionCondition) conditions;
    SolExprList late;      /* conditions that can raise, which go above all the joins */
    SolColumnList guarded; /* what the keys that can raise read */
    SOL_LIST(SolRegionMember) members;
    SolExprList residuals; /* in step with the first of the graph's conditions */
    SolJoinGraph graph;
} SolJoinRegion;

/* The largest region with `plan` at its top. It has no relations unless `plan` is a join that can move. */
SolJoinRegion sol_join_region(SolRewriter *rewriter, SolPlan *plan);
/* Fills `members`, `residuals` and the rest of `graph`. */
void sol_join_region_link(SolJoinRegion *region);
