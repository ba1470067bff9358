/* Finds a plan node's metrics by the node's address. */
#include "runtime/profile.h"

/* Entries form a tree, in which the bits of a hash choose the way down. They never move. */
typedef struct Entry {
    const SolPlan *plan;
    struct Entry *children[4];
    SolMetrics metrics;
} Entry;

struct SolProfile {
    _Atomic uint64_t task_nanos;
    SolMutex mutex; /* guards the rest */
    SolArena *arena;
    Entry *root;
};

SolProfile *sol_profile_create(const SolContext *context) {
    SolArena *arena = sol_arena_create(context->memory);
    SolProfile *profile = SOL_NEW(arena, SolProfile);
    profile->arena = arena;
    return profile;
}

SolMetrics *sol_profile_metrics(SolProfile *profile, const SolPlan *plan) {
    sol_lock(&profile->mutex);
    Entry **link = &profile->root;
    for (uint64_t hash = (uintptr_t)plan * 0x9E3779B97F4A7C15U; *link && (*link)->plan != plan; hash <<= 2)
        link = &(*link)->children[hash >> 62];
    if (!*link) {
        *link = SOL_NEW(profile->arena, Entry);
        (*link)->plan = plan;
    }
    SolMetrics *metrics = &(*link)->metrics;
    sol_unlock(&profile->mutex);
    return metrics;
}

uint64_t sol_profile_task_nanos(SolProfile *profile) { return profile->task_nanos; }
void sol_profile_add_time(SolProfile *profile, uint64_t nanos) { profile->task_nanos += nanos; }
