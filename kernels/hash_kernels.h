/* The vector loops behind kernels/hash.h. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/hash.h"

#define SOL_NULL_WORD 0xA0761D6478BD642FU

typedef struct SolHashKernels {
    /* Sign-extends integers of `width` bytes. */
    void (*widen)(uint64_t *words, const void *slots, size_t width, size_t rows);
    void (*double_words)(uint64_t *words, const double *slots, size_t rows);
    void (*float_words)(uint64_t *words, const float *slots, size_t rows);
    /* Right for the strings that lie inside their slots. Returns whether all do. */
    bool (*short_string_words)(uint64_t *words, const SolString *slots, size_t rows);
    /* Folds in each word, or SOL_NULL_WORD where `valid`, if given, is 0. The first column starts the hashes. */
    void (*combine)(uint64_t *hashes, bool is_first, const uint64_t *words, const uint8_t *valid, size_t rows);
} SolHashKernels;

SOL_DECLARE_KERNELS(SolHashKernels, hash)

SOL_INLINE uint64_t sol_double_word(double value) {
    double canonical = sol_double_canonical(value);
    return sol_load64(&canonical);
}

SOL_INLINE uint64_t sol_short_string_word(uint64_t head, uint64_t tail) {
    return sol_hash_combine(SOL_HASH_SEED, head) ^ tail;
}
