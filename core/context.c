/* Making a statement's context, and the checks for cancellation, timeout and memory that long loops make. */
#include "core/context.h"

#include "core/fault.h"

#include <sys/random.h>
#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t sol_clock_nanos(void) { return read_clock(CLOCK_MONOTONIC); }

typedef struct Creation {
    SolMemory *memory;
    SolContext *context;
} Creation;

static void allocate_context(void *argument) {
    Creation *creation = argument;
    creation->context = sol_alloc_zero(creation->memory, sizeof(SolContext));
    creation->context->memory = creation->memory;
    creation->context->arena = sol_arena_create(creation->memory);
}

SolContext *sol_context_create(SolMemory *parent, const SolSettings *settings) {
    Creation creation = {.memory = sol_memory_create(parent)};
    SolError error;
    if (!sol_try(allocate_context, &creation, &error)) {
        sol_memory_destroy(creation.memory);
        sol_rethrow(&error);
    }
    SolContext *context = creation.context;
    context->settings = *settings;
    context->now_micros = read_clock(CLOCK_REALTIME) / 1000;
    if (getentropy(&context->random_seed, sizeof context->random_seed))
        context->random_seed = (uint64_t)sol_clock_nanos();
    if (settings->timeout_ms)
        context->deadline_nanos = sol_clock_nanos() + settings->timeout_ms * 1000000;
    sol_isa_use(settings->isa);
    return context;
}

void sol_check_interrupt(const SolContext *context) {
    if ((context->cancelled && atomic_load_explicit(context->cancelled, memory_order_relaxed)) ||
        sol_fault_due(SOL_FAULT_CANCEL))
        sol_raise(SOL_CANCELLED, "The statement was cancelled.");
    if (context->deadline_nanos && sol_clock_nanos() > context->deadline_nanos)
        sol_raise(SOL_TIMED_OUT, "The statement ran past its timeout of %lld ms.",
                  (long long)context->settings.timeout_ms);
}

bool sol_should_spill(const SolContext *context, size_t wanted) {
    return context->settings.force_spill == SOL_ON || wanted >= sol_memory_headroom(context->memory);
}
