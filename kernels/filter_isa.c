/* Kernels that select rows, 64 at a time. */
#include "kernels/filter.h"
#include "kernels/prefetch.h"
#include "kernels/simd/simd.h"

/* The bits of up to 64 bytes, touching none past `count`. */
SOL_INLINE uint64_t mask_bits(const uint8_t *mask, size_t count) {
    if (count >= 64)
        return sol_nonzero_bits(mask);
    uint8_t padded[64] = {0};
    memcpy(padded, mask, count);
    return sol_nonzero_bits(padded);
}

/* Writes the positions of the lowest few bits without a branch, since whether a sparse block has any is a toss-up.
 * Returns false, and leaves `count` alone, if there are more. */
SOL_INLINE bool select_few(uint64_t bits, size_t base, uint32_t *positions, size_t *count) {
    enum { FEW = 3 };
    uint64_t rest[FEW + 1] = {bits};
#pragma GCC unroll 3
    for (size_t i = 0; i < FEW; i++)
        rest[i + 1] = rest[i] & (rest[i] - 1);
    if (rest[FEW])
        return false;
#pragma GCC unroll 3
    for (size_t i = 0; i < FEW; i++) {
        positions[*count] = (uint32_t)base + (uint32_t)__builtin_ctzll(rest[i] | UINT64_C(1) << 63);
        *count += rest[i] != 0;
    }
    return true;
}

static size_t select_mask(const uint8_t *mask, size_t rows, uint32_t *positions) {
    enum { SPARSE_RATIO = 40 };
    size_t count = 0;
    for (size_t base = 0; base < rows; base += 64) {
        uint64_t bits = mask_bits(mask + base, rows - base);
        bool is_sparse = count * SPARSE_RATIO <= base;
        if (is_sparse ? select_few(bits, base, positions, &count) : !bits)
            continue;
#pragma GCC unroll 8
        for (size_t lane = 0; lane < 64; lane += SOL_LANES32)
            count += sol_compress32(positions + count, sol_iota32() + (uint32_t)(base + lane),
                                    (uint32_t)(bits >> lane & sol_first_bits(SOL_LANES32)));
    }
    return count;
}

/* Each of 32 bits twice. */
SOL_INLINE uint64_t doubled_bits(uint64_t bits) {
    bits = (bits | bits << 16) & UINT64_C(0x0000FFFF0000FFFF);
    bits = (bits | bits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    bits = (bits | bits << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits << 2) & UINT64_C(0x3333333333333333);
    return ((bits | bits << 1) & UINT64_C(0x5555555555555555)) * 3;
}

/* Compresses 64 values of 1, 4 or 8 bytes, and returns the end of those kept. */
SOL_INLINE char *compress_block(char *target, const char *source, size_t width, uint64_t bits) {
    size_t lanes = SOL_SIMD_BYTES / width;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < 64; lane += lanes) {
        SolU8s vector = SOL_LOAD(SolU8s, source + lane * width);
        uint64_t chosen = bits >> lane & sol_first_bits(lanes);
        target += width * (width == 1   ? sol_compress8(target, vector, chosen)
                           : width == 4 ? sol_compress32(target, (SolU32s)vector, (uint32_t)chosen)
                                        : sol_compress64(target, (SolU64s)vector, (uint32_t)chosen));
    }
    return target;
}

static void compress(void *target_slots, const void *source_slots, size_t width, const uint8_t *mask, size_t rows) {
    char *target = target_slots;
    const char *source = source_slots;
    size_t base = 0;
    for (; base + 64 <= rows; base += 64, source += 64 * width) {
        uint64_t bits = sol_nonzero_bits(mask + base);
        sol_prefetch_ahead(source, 64 * width);
        if (width == 1) {
            target = compress_block(target, source, 1, bits);
        } else if (width == 4) {
            target = compress_block(target, source, 4, bits);
        } else {
            for (size_t half = 0; half < width / 8; half++)
                target = compress_block(target, source + half * 64 * 8, 8,
                                        width == 8 ? bits : doubled_bits((uint32_t)(bits >> 32 * half)));
        }
    }
    for (uint64_t bits = mask_bits(mask + base, rows - base); bits; bits &= bits - 1)
        target = mempcpy(target, source + (size_t)__builtin_ctzll(bits) * width, width);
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

static void lookup(uint8_t *restrict mask, const uint8_t *entries, size_t entry_count, const uint32_t *codes,
                   size_t rows) {
    bool fits_register = SOL_LANES32 >= 8 && entry_count <= 32 * SOL_LANES32;
    size_t row = fits_register ? lookup_in_register(mask, entries, entry_count, codes, rows) : 0;
#pragma GCC unroll 8
    for (; row < rows; row++)
        mask[row] = entries[codes[row]];
}

const SolFilterKernels SOL_KERNELS(filter) = {select_mask, compress, lookup};
