/* What the back ends without mask registers have in common. */
#pragma once

#include "kernels/simd/types.h"

SOL_INLINE uint32_t sol_equal_bits32(SolU32s a, SolU32s b) { return sol_bits32(a == b); }

SOL_INLINE SolU8s sol_load_partial(const void *source, size_t size) {
    const uint8_t *bytes = source;
    SolU64s words = {0};
    if (size >= sizeof(uint64_t)) {
        /* A word that would reach past the end is read from the end, and shifted down. */
#pragma GCC unroll 4
        for (size_t i = 0; i < SOL_LANES64; i++) {
            size_t start = SOL_MIN(8 * i, size - 8);
            words[i] = sol_load64(bytes + start) >> (8 * (8 * i - start) & 63) & -(uint64_t)(8 * i < size);
        }
    } else if (size >= sizeof(uint32_t)) {
        words[0] = sol_load32(bytes) | (uint64_t)sol_load32(bytes + size - 4) << 8 * (size - 4);
    } else if (size) {
        words[0] = bytes[0] | (uint64_t)bytes[size / 2] << 8 * (size / 2) | (uint64_t)bytes[size - 1] << 8 * (size - 1);
    }
    return (SolU8s)words;
}

SOL_INLINE void sol_store_partial(void *target, SolU8s vector, size_t size) {
    memcpy(target, &vector, SOL_MIN(size, sizeof vector));
}
