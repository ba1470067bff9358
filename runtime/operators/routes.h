/* Which task of the next stage each row of an Exchange goes to. Every task that sends must choose alike. */
#pragma once

#include "runtime/sort/layout.h"

typedef struct SolRoutes {
    SolSortLayout layout;            /* of the keys */
    SolSortKeys splitters;           /* for a RANGE */
    SOL_LIST(uint64_t) heavy_hashes; /* for the sides of a skewed join; ascending */
} SolRoutes;

SolRoutes sol_routes_create(SolOperator *exchange);
/* From a sealed store with the sample of keys, in any order. */
void sol_routes_learn(SolRoutes *routes, const SolStore *sample);
/* A reader for each row, or the number of readers for a row that all of them get. */
uint32_t *sol_routes_choose(const SolRoutes *routes, SolArena *scratch, const SolBatch *keys);
