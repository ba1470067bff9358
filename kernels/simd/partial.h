/* Partial loads and stores for the back ends that have no byte masks. */
#pragma once

#include "kernels/simd/types.h"

SOL_INLINE SolU8s sol_load_partial(const void *source, size_t size) {
    SolU8s vector = {0};
    memcpy(&vector, source, SOL_MIN(size, sizeof vector));
    return vector;
}

SOL_INLINE void sol_store_partial(void *target, SolU8s vector, size_t size) {
    memcpy(target, &vector, SOL_MIN(size, sizeof vector));
}
