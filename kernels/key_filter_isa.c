/* Tests keys against a bitmap or a Bloom filter. */
#include "kernels/key_filter_kernels.h"
#include "kernels/simd/simd.h"

/* Appends those of the rows from `first` that passed and exist. */
SOL_INLINE size_t append_rows(uint32_t *positions, size_t first, size_t rows, uint32_t passed) {
    if (SOL_UNLIKELY(rows - first < SOL_LANES32))
        passed &= (uint32_t)sol_first_bits(rows - first);
    return sol_compress32(positions, sol_iota32() + (uint32_t)first, passed);
}

static size_t select_bitmap(const uint64_t *bitmap, uint64_t limit, const uint64_t *offsets, size_t rows,
                            uint32_t *positions) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i += SOL_LANES64) {
        SolU64s offset = SOL_LOAD(SolU64s, offsets + i);
        SolI64s passed = offset < limit;
        if (bitmap) {
            offset = SOL_SELECT(passed, offset, SOL_SPLAT(SolU64s, limit));
            passed = (SolI64s)(sol_gather64(bitmap, offset / 64) << (~offset % 64)) < 0;
        }
        count += append_rows(positions + count, i, rows, sol_bits64(passed));
    }
    return count;
}

static size_t select_bloom(const uint64_t *words, unsigned shift, const uint64_t *hashes, size_t rows,
                           uint32_t *positions) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i += SOL_LANES64) {
        SolU64s hash = SOL_LOAD(SolU64s, hashes + i);
        SolU64s wanted = SOL_BLOOM_BITS(SOL_SPLAT(SolU64s, 1), hash);
        SolU64s present = sol_gather64(words, SOL_BLOOM_WORD(hash, shift));
        count += append_rows(positions + count, i, rows, sol_bits64((present & wanted) == wanted));
    }
    return count;
}

const SolKeyFilterKernels SOL_KERNELS(key_filter) = {select_bitmap, select_bloom};
