#include "runtime/profile.h"

enum { BUCKET_BITS = 7 };

typedef struct Entry {
    const SolPlan *plan;
    struct Entry *next;
    SolMetrics metrics;
} Entry;

struct SolProfile {
    _Atomic uint64_t task_nanos;
    SolMutex mutex; /* guards the rest */
    SolArena *arena;
    Entry *buckets[1 << BUCKET_BITS];
};

SolProfile *sol_profile_create(const SolContext *context) {
    SolArena *arena = sol_arena_create(context->memory);
    SolProfile *profile = SOL_NEW(arena, SolProfile);
    profile->arena = arena;
    return profile;
}

SolMetrics *sol_profile_metrics(SolProfile *profile, const SolPlan *plan) {
    sol_lock(&profile->mutex);
    Entry **link = &profile->buckets[(uintptr_t)plan * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    while (*link && (*link)->plan != plan)
        link = &(*link)->next;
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
