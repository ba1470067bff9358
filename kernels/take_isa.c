/* A vector of output is picked from a window of a few vectors of input, as wide as the density calls for. */
#include "kernels/take.h"

#include "core/vector.h"
#include "kernels/simd/simd.h"

/* For each 32-bit lane of the output, its place in a window that starts at the first position. */
SOL_INLINE SolU32s window_lanes(const uint32_t *positions, size_t width) {
    SolU32s offsets = SOL_LOAD(SolU32s, positions) - positions[0];
    uint32_t lanes_per_slot = (uint32_t)width / 4;
    if (lanes_per_slot == 1)
        return offsets;
    return sol_permute32(offsets, sol_iota32() / lanes_per_slot) * lanes_per_slot + sol_iota32() % lanes_per_slot;
}

/* Returns how many positions it has done. */
SOL_INLINE size_t take_from_windows(char *target, const char *source, size_t rows, const uint32_t *positions,
                                    size_t count, size_t width, uint32_t window_vectors) {
    size_t step = SOL_SIMD_BYTES / width;
    size_t window = step * window_vectors;
    size_t i = 0;
    for (; i + SOL_LANES32 <= count && positions[i] + window <= rows; i += step) {
        if (SOL_UNLIKELY(positions[i + step - 1] - positions[i] >= window)) {
            sol_gather(target + i * width, source, positions + i, step, width);
            continue;
        }
        const char *start = source + positions[i] * width;
        SolU32s lanes = window_lanes(positions + i, width);
        SolU32s picked = sol_permute32(SOL_LOAD(SolU32s, start), lanes % SOL_LANES32);
#pragma GCC unroll 4
        for (uint32_t k = 1; k < window_vectors; k++) {
            SolU32s later = sol_permute32(SOL_LOAD(SolU32s, start + k * SOL_SIMD_BYTES), lanes % SOL_LANES32);
            picked = SOL_SELECT((SolI32s)lanes >= (int32_t)(k * SOL_LANES32), later, picked);
        }
        SOL_STORE(target + i * width, picked);
    }
    return i;
}

static void take_ascending(void *target, const void *source, size_t rows, const uint32_t *positions, size_t count,
                           size_t width) {
    /* A window pays only where a vector holds eight slots or more. */
    size_t done = 0;
    bool is_dense = count * 10 >= rows * 7;
    if (SOL_LANES32 >= 8 && width == 4 && is_dense)
        done = take_from_windows(target, source, rows, positions, count, 4, 2);
    else if (SOL_LANES32 >= 16 && width == 4 && count * 8 >= rows * 3)
        done = take_from_windows(target, source, rows, positions, count, 4, 4);
    else if (SOL_LANES64 >= 8 && width == 8 && is_dense)
        done = take_from_windows(target, source, rows, positions, count, 8, 2);
    sol_gather((char *)target + done * width, source, positions + done, count - done, width);
}

const SolTakeKernels SOL_KERNELS(take) = {take_ascending};
