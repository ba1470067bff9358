/* The statement that each thread watches, and copies that stop to check it. */
#include "core/watch.h"

#include "core/context.h"

static _Thread_local const SolContext *watched;

void sol_watch(const SolContext *context, void (*body)(void *argument), void *argument) {
    const SolContext *outer = watched;
    SolError error;
    watched = context;
    bool succeeded = sol_try(body, argument, &error);
    watched = outer;
    if (!succeeded)
        sol_rethrow(&error);
}

void sol_check_watched(void) {
    if (watched)
        sol_check_interrupt(watched);
}

void *sol_copy_bytes(void *target, const void *source, size_t size) {
    size_t done = 0;
    for (; size - done > SOL_STRETCH_BYTES; done += SOL_STRETCH_BYTES) {
        memcpy((char *)target + done, (const char *)source + done, SOL_STRETCH_BYTES);
        sol_check_watched();
    }
    if (size)
        memcpy((char *)target + done, (const char *)source + done, size - done);
    return target;
}

void *sol_fill_bytes(void *target, int byte, size_t size) {
    size_t done = 0;
    for (; size - done > SOL_STRETCH_BYTES; done += SOL_STRETCH_BYTES) {
        memset((char *)target + done, byte, SOL_STRETCH_BYTES);
        sol_check_watched();
    }
    if (size)
        memset((char *)target + done, byte, size - done);
    return target;
}
