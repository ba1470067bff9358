/* Levels are compared 64 at a time, and the rest is done on the bits. */
#include "kernels/decode/levels.h"
#include "kernels/simd/simd.h"

static void narrow(uint8_t *target, const uint32_t *levels, size_t count) {
    for (size_t i = 0; i < count; i += SOL_LANES32)
        sol_narrow32_to8(target + i, SOL_LOAD(SolU32s, levels + i));
}

/* A bit for each of the `lanes` entries from `first` on. */
SOL_INLINE uint64_t entries_at(SolLevels levels, size_t first, size_t lanes, SolDepth depth) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < lanes; i += SOL_LANES8)
        bits |= sol_bits8((SOL_LOAD(SolU8s, levels.definitions + first + i) >= depth.definition) &
                          (SOL_LOAD(SolU8s, levels.repetitions + first + i) <= depth.repetition))
                << i;
    return bits & sol_first_bits(levels.count - first);
}

static size_t count_entries(SolLevels levels, SolDepth depth) {
    size_t count = 0;
    for (size_t i = 0; i < levels.count; i += 64)
        count += (size_t)__builtin_popcountll(entries_at(levels, i, 64, depth));
    return count;
}

static size_t span_rows(SolLevels levels, uint64_t *rows) {
    for (size_t i = 0; i < levels.count; i += 64) {
        uint64_t starts = entries_at(levels, i, 64, (SolDepth){0, 0});
        uint64_t count = (uint64_t)__builtin_popcountll(starts);
        if (count > *rows) {
            for (; *rows; --*rows)
                starts &= starts - 1;
            return i + (size_t)__builtin_ctzll(starts);
        }
        *rows -= count;
    }
    return levels.count;
}

static void validity(uint8_t *valid, SolLevels levels, SolDepth slots, uint8_t defined) {
    for (size_t i = 0; i < levels.count; i += SOL_LANES8) {
        SolU8s is_defined = (SolU8s)(SOL_LOAD(SolU8s, levels.definitions + i) >= defined) & 1;
        valid += sol_compress8(valid, is_defined, entries_at(levels, i, SOL_LANES8, slots));
    }
}

static void point_at_elements(SolNested *lists, const SolVector *fields, SolLevels levels, SolDepth slots,
                              SolDepth elements) {
    enum { BLOCK = 1024 };
    /* Where the lists of a block of entries start, after the start of the list that the block before left open. */
    uint32_t starts[1 + BLOCK + SOL_LANES32];
    size_t open = 0;
    uint32_t total = 0;
    for (size_t block = 0; block < levels.count; block += BLOCK) {
        for (size_t i = block; i < SOL_MIN(block + BLOCK, levels.count); i += SOL_LANES32) {
            SolU32s definitions = sol_widen_u8_to32(levels.definitions + i);
            SolU32s repetitions = sol_widen_u8_to32(levels.repetitions + i);
            uint32_t live = (uint32_t)sol_first_bits(levels.count - i);
            SolI32s is_element = (definitions >= elements.definition) & (repetitions <= elements.repetition);
            uint32_t are_slots = sol_bits32((definitions >= slots.definition) & (repetitions <= slots.repetition));
            SolU32s before = total + (SolU32s)is_element - sol_prefix_sum32((SolU32s)is_element);
            open += sol_compress32(starts + open, before, are_slots & live);
            total += (uint32_t)__builtin_popcount(sol_bits32(is_element) & live);
        }
        for (size_t i = 1; i < open; i++)
            *lists++ = (SolNested){fields, starts[i - 1], starts[i] - starts[i - 1]};
        if (open) {
            starts[0] = starts[open - 1];
            open = 1;
        }
    }
    if (open)
        *lists = (SolNested){fields, starts[0], total - starts[0]};
}

const SolLevelKernels SOL_KERNELS(level) = {narrow, count_entries, span_rows, validity, point_at_elements};
