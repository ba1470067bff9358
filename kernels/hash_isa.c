/* Hash loops, which the compiler vectorizes for each instruction set. */
#include "kernels/hash_kernels.h"

#define WIDEN(Slot)                                                                                                    \
    for (size_t i = 0; i < rows; i++)                                                                                  \
    words[i] = (uint64_t)((const Slot *)slots)[i]

static void widen(uint64_t *restrict words, const void *restrict slots, size_t width, size_t rows) {
    switch (width) {
    case 1: WIDEN(int8_t); break;
    case 2: WIDEN(int16_t); break;
    case 4: WIDEN(int32_t); break;
    default: WIDEN(int64_t);
    }
}

static void double_words(uint64_t *restrict words, const double *restrict slots, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        words[i] = sol_double_word(slots[i]);
}

static void float_words(uint64_t *restrict words, const float *restrict slots, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        words[i] = sol_double_word(slots[i]);
}

static bool short_string_words(uint64_t *restrict words, const SolString *restrict slots, size_t rows) {
    const uint64_t *halves = (const uint64_t *)slots;
    uint64_t too_long = 0;
    for (size_t i = 0; i < rows; i++) {
        words[i] = sol_short_string_word(halves[2 * i], halves[2 * i + 1]);
        too_long |= SOL_STRING_INLINE - (halves[2 * i] & UINT32_MAX);
    }
    return !(too_long >> 63);
}

static void combine(uint64_t *restrict hashes, bool is_first, const uint64_t *restrict words,
                    const uint8_t *restrict valid, size_t rows) {
    if (is_first && !valid) {
        for (size_t i = 0; i < rows; i++)
            hashes[i] = sol_hash_combine(SOL_HASH_SEED, words[i]);
        return;
    }
    for (size_t i = 0; is_first && i < rows; i++)
        hashes[i] = SOL_HASH_SEED;
    if (!valid) {
        for (size_t i = 0; i < rows; i++)
            hashes[i] = sol_hash_combine(hashes[i], words[i]);
        return;
    }
    for (size_t i = 0; i < rows; i++) {
        uint64_t present = -(uint64_t)valid[i];
        hashes[i] = sol_hash_combine(hashes[i], (words[i] & present) | (SOL_NULL_WORD & ~present));
    }
}

const SolHashKernels SOL_KERNELS(hash) = {widen, double_words, float_words, short_string_words, combine};
