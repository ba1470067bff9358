/* What the back ends without mask registers have in common. */
#pragma once

#include "kernels/simd/types.h"

SOL_INLINE uint32_t sol_equal_bits32(SolU32s a, SolU32s b) { return sol_bits32(a == b); }

SOL_INLINE SolU8s sol_load_partial(const void *source, size_t size) {
    SolU8s vector = {0};
    memcpy(&vector, source, SOL_MIN(size, sizeof vector));
    return vector;
}

SOL_INLINE void sol_store_partial(void *target, SolU8s vector, size_t size) {
    memcpy(target, &vector, SOL_MIN(size, sizeof vector));
}
