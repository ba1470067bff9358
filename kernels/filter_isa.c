/* Kernels that select rows, 64 at a time. */
#include "kernels/filter.h"
#include "kernels/simd/simd.h"

#define LANE_BITS(lanes) (UINT64_MAX >> (64 - (lanes)))

/* The bits of up to 64 bytes, touching none past `count`. */
SOL_INLINE uint64_t mask_bits(const uint8_t *mask, size_t count) {
    if (count >= 64)
        return sol_nonzero_bits(mask);
    uint8_t padded[64] = {0};
    memcpy(padded, mask, count);
    return sol_nonzero_bits(padded);
}

static size_t select_mask(const uint8_t *mask, size_t rows, uint32_t *positions) {
    size_t count = 0;
    for (size_t base = 0; base < rows; base += 64) {
        uint64_t bits = mask_bits(mask + base, rows - base);
        if (!bits)
            continue;
#pragma GCC unroll 8
        for (size_t lane = 0; lane < 64; lane += SOL_LANES32)
            count += sol_compress32(positions + count, sol_iota32() + (uint32_t)(base + lane),
                                    (uint32_t)(bits >> lane & LANE_BITS(SOL_LANES32)));
    }
    return count;
}

/* Looks whole vectors of codes up in a dictionary whose bits fit one register. Returns the rows done. */
static size_t lookup_in_register(uint8_t *mask, const uint8_t *entries, size_t entry_count, const uint32_t *codes,
                                 size_t rows) {
    uint64_t words[SOL_LANES64] = {0};
    for (size_t base = 0; base < entry_count; base += 64)
        words[base / 64] = mask_bits(entries + base, entry_count - base);
    SolU32s table = SOL_LOAD(SolU32s, words);
    size_t row = 0;
    for (; row + SOL_LANES32 <= rows; row += SOL_LANES32) {
        SolU32s code = SOL_LOAD(SolU32s, codes + row);
        sol_narrow32_to8(mask + row, sol_permute32(table, code >> 5) >> (code & 31) & 1);
    }
    return row;
}

static void lookup(uint8_t *restrict mask, const uint8_t *entries, size_t entry_count, const uint32_t *codes, size_t rows) {
    bool fits_register = SOL_LANES32 >= 8 && entry_count <= 32 * SOL_LANES32;
    size_t row = fits_register ? lookup_in_register(mask, entries, entry_count, codes, rows) : 0;
#pragma GCC unroll 8
    for (; row < rows; row++)
        mask[row] = entries[codes[row]];
}

const SolFilterKernels SOL_KERNELS(filter) = {select_mask, lookup};
