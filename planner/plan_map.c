/* Open addressing with linear probing, at most half full. */
#include "planner/plan_map.h"

typedef struct SolPlanMapEntry {
    uint64_t key;
    void *value;
} Entry;

static Entry *find_entry(const SolPlanMap *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t slot = (key * 0x9E3779B97F4A7C15ULL >> 32) & mask;
    while (map->entries[slot].value && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

static void grow(SolPlanMap *map) {
    SolPlanMap old = *map;
    map->capacity = SOL_MAX(16, 2 * old.capacity);
    map->entries = SOL_NEW_ARRAY(map->arena, Entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value)
            *find_entry(map, old.entries[i].key) = old.entries[i];
    }
}

void *sol_plan_map_get(const SolPlanMap *map, uint64_t key) { return map->count ? find_entry(map, key)->value : NULL; }

void sol_plan_map_put(SolPlanMap *map, uint64_t key, const void *value) {
    if (2 * map->count >= map->capacity)
        grow(map);
    Entry *entry = find_entry(map, key);
    map->count += !entry->value;
    *entry = (Entry){key, (void *)value};
}

void *sol_plan_map_ensure(SolPlanMap *map, uint64_t key, size_t size) {
    void *value = sol_plan_map_get(map, key);
    if (!value) {
        value = sol_arena_calloc(map->arena, 1, size);
        sol_plan_map_put(map, key, value);
    }
    return value;
}
