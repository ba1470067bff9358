/* Tests keys against a bitmap or a Bloom filter. Words are fetched in a pass of their own, by plain loads, which
 * outrun the gather instructions. */
#include "kernels/key_filter_kernels.h"
#include "kernels/simd/simd.h"

static void offsets_in(uint32_t *restrict offsets, const SolVector *keys, size_t rows, SolKeyRange range) {
    const void *restrict slots = keys->data;
    const uint8_t *restrict valid = keys->valid;
    uint64_t limit = sol_key_range_span(range) + 1;
#define OFFSETS(Slot)                                                                                                  \
    for (size_t i = 0; i < rows; i++) {                                                                                \
        uint64_t offset = (uint64_t)((const Slot *)slots)[i] - (uint64_t)range.min;                                    \
        offsets[i] = (uint32_t)SOL_MIN(offset, limit);                                                                 \
    }
    SOL_FOR_INTEGER_SLOT(keys->type->width, OFFSETS)
    for (size_t i = 0; valid && i < rows; i++)
        offsets[i] ^= (offsets[i] ^ (uint32_t)limit) & ((uint32_t)valid[i] - 1);
}

/* Appends those of the rows from `first` that passed and exist. */
SOL_INLINE size_t append_rows(uint32_t *positions, size_t first, size_t rows, uint32_t passed) {
    if (SOL_UNLIKELY(rows - first < SOL_LANES32))
        passed &= (uint32_t)sol_first_bits(rows - first);
    return sol_compress32(positions, sol_iota32() + (uint32_t)first, passed);
}

/* Fetches the words of as many offsets as lie close to their neighbours, as sorted keys do, a vector at a time. */
static size_t fetch_clustered(uint32_t *words, const uint32_t *bitmap, uint32_t limit, const uint32_t *offsets,
                              size_t rows) {
    size_t i = 0;
    for (; i + SOL_LANES32 <= rows; i += SOL_LANES32) {
        uint32_t first = limit / 32 < SOL_LANES32 ? 0 : offsets[i] / 32;
        SolU32s lanes = SOL_LOAD(SolU32s, offsets + i) / 32 - first;
        if (sol_bits32(lanes >= SOL_LANES32))
            break;
        SOL_STORE(words + i, sol_permute32(SOL_LOAD(SolU32s, bitmap + first), lanes));
    }
    return i;
}

static size_t select_bitmap(const uint32_t *bitmap, uint32_t limit, SolArena *scratch, const uint32_t *offsets,
                            size_t rows, uint32_t *positions) {
    size_t count = 0;
    if (!bitmap) {
        for (size_t i = 0; i < rows; i += SOL_LANES32)
            count += append_rows(positions + count, i, rows, sol_bits32(SOL_LOAD(SolU32s, offsets + i) != limit));
        return count;
    }
    uint32_t *restrict words = SOL_BUFFER(scratch, uint32_t, rows);
    size_t done = fetch_clustered(words, bitmap, limit, offsets, rows);
    for (size_t i = done; i < rows; i++)
        words[i] = offsets[i] / 32;
    sol_gather(words + done, bitmap, words + done, rows - done, sizeof *words);
    for (size_t i = 0; i < rows; i += SOL_LANES32) {
        SolU32s bit_on_top = SOL_LOAD(SolU32s, words + i) << (~SOL_LOAD(SolU32s, offsets + i) % 32);
        count += append_rows(positions + count, i, rows, sol_bits32((SolI32s)bit_on_top < 0));
    }
    return count;
}

static size_t select_bloom(const uint64_t *words, unsigned shift, SolArena *scratch, const uint64_t *hashes,
                           size_t rows, uint32_t *positions) {
    uint32_t *restrict indexes = SOL_BUFFER(scratch, uint32_t, rows);
    uint64_t *present = SOL_BUFFER(scratch, uint64_t, rows);
    for (size_t i = 0; i < rows; i++)
        indexes[i] = (uint32_t)SOL_BLOOM_WORD(hashes[i], shift);
    sol_gather(present, words, indexes, rows, sizeof *present);
    size_t count = 0;
    for (size_t i = 0; i < rows; i += SOL_LANES64) {
        SolU64s wanted = SOL_BLOOM_BITS(SOL_SPLAT(SolU64s, 1), SOL_LOAD(SolU64s, hashes + i));
        count +=
            append_rows(positions + count, i, rows, sol_bits64((SOL_LOAD(SolU64s, present + i) & wanted) == wanted));
    }
    return count;
}

const SolKeyFilterKernels SOL_KERNELS(key_filter) = {offsets_in, select_bitmap, select_bloom};
