/* Fault injection, with which tests fail each allocation, read, write or interruption check in turn. */
#pragma once

#include "core/base.h"

#include <stdatomic.h>

typedef enum SolFault { SOL_FAULT_ALLOC, SOL_FAULT_READ, SOL_FAULT_WRITE, SOL_FAULT_CANCEL, SOL_FAULT_COUNT } SolFault;

/* Set to n, the nth next event of that kind in the process fails. At 0 none does. */
extern _Atomic int64_t sol_fault_countdown[SOL_FAULT_COUNT];

SOL_INLINE bool sol_fault_due(SolFault fault) {
    return SOL_UNLIKELY(atomic_load_explicit(&sol_fault_countdown[fault], memory_order_relaxed) > 0) &&
           atomic_fetch_sub(&sol_fault_countdown[fault], 1) == 1;
}
