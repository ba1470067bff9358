/* The search for a good order of joins, on a graph that knows only sizes. Sets of relations are bit masks. */
#pragma once

#include "core/arena.h"

enum { SOL_MAX_RELATIONS = 64 };

typedef uint64_t SolRelationSet;

typedef struct SolGraphRelation {
    double rows;
    /* The right side of an outer, semi, anti or mark join can only be joined by itself, to a set that holds all of
     * `required`, whose rows it multiplies by `factor`. For other relations, `required` is empty. */
    SolRelationSet required;
    double factor;
    bool has_keys;
    double width; /* bytes of a row that must be carried through all the joins */
} SolGraphRelation;

typedef struct SolKeyMember {
    size_t relation;
    double domain;
} SolKeyMember;

/* Values that must all be equal, at most one from each relation. */
typedef struct SolKeyClass {
    SolRelationSet relations;
    SOL_LIST(SolKeyMember) members;
} SolKeyClass;

/* Any other condition. */
typedef struct SolGraphCondition {
    SolRelationSet relations;
    double selectivity;
    bool is_equality;
} SolGraphCondition;

typedef struct SolJoinGraph {
    SOL_LIST(SolGraphRelation) relations;
    SOL_LIST(SolKeyClass) classes;
    SOL_LIST(SolGraphCondition) conditions;
} SolJoinGraph;

typedef struct SolJoinTree {
    SolRelationSet relations;
    const struct SolJoinTree *left, *right; /* NULL for a single relation */
    double rows;
    double width;
    double cost;
} SolJoinTree;

SOL_INLINE SolRelationSet sol_relation_bit(size_t relation) { return (SolRelationSet)1 << relation; }
SOL_INLINE size_t sol_first_relation(SolRelationSet set) { return (size_t)__builtin_ctzll(set); }

/* The cheapest tree for a few relations, and a greedy one for many. */
const SolJoinTree *sol_order_joins(SolArena *arena, const SolJoinGraph *graph);
