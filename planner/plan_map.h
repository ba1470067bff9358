/* A hash map from column ids, addresses or hashes to pointers, for what the planner notes beside a plan. */
#pragma once

#include "core/arena.h"

/* Start one as `SolPlanMap map = {.arena = arena}`. */
typedef struct SolPlanMap {
    SolArena *arena;
    struct SolPlanMapEntry *entries;
    size_t count;
    size_t capacity;
} SolPlanMap;

/* NULL if the key is absent. */
void *sol_plan_map_get(const SolPlanMap *map, uint64_t key);
/* `value` is not NULL. */
void sol_plan_map_put(SolPlanMap *map, uint64_t key, const void *value);
/* The key's value, which starts as `size` zeroed bytes. */
void *sol_plan_map_ensure(SolPlanMap *map, uint64_t key, size_t size);
