/* Interruption inside work on one huge value or buffer, where no context is at hand. Each thread watches the statement
 * that it works for. What is declared here raises as sol_check_interrupt does, but only once the work is large. */
#pragma once

#include "core/base.h"

enum { SOL_STRETCH_ITEMS = 1 << 14, SOL_STRETCH_BYTES = 2 << 20 };

struct SolContext;

/* Runs `body` while this thread watches `context`. */
void sol_watch(const struct SolContext *context, void (*body)(void *argument), void *argument);
/* Does nothing if the thread watches no statement. */
__attribute__((cold)) void sol_check_watched(void);

/* For each turn of a loop that may be very long. */
SOL_INLINE void sol_watch_step(size_t step) {
    if (SOL_UNLIKELY((step + 1) % SOL_STRETCH_ITEMS == 0))
        sol_check_watched();
}

/* memcpy and memset, for sizes that may be 0 or huge. The first touch of fresh memory is slow. */
void *sol_copy_bytes(void *target, const void *source, size_t size);
void *sol_fill_bytes(void *target, int byte, size_t size);
