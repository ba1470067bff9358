/* The vector loops of sorting: making words of keys, placing them among bounds, and finding where keys change. */
#include "kernels/sort/words.h"

#define SIGN_BIT ((uint64_t)1 << 63)

SOL_INLINE uint64_t double_word(double value) {
    double canonical = sol_double_canonical(value);
    uint64_t bits = sol_load64(&canonical);
    return bits ^ ((uint64_t)((int64_t)bits >> 63) | SIGN_BIT);
}

SOL_INLINE uint64_t wide_word(SolInt128 value, size_t word) {
    return word == 1 ? (uint64_t)(value >> 64) ^ SIGN_BIT : (uint64_t)value;
}

SOL_INLINE uint64_t string_word(const SolString *string, size_t word) {
    size_t offset = (word - 1) * SOL_STRING_WORD_BYTES;
    size_t left = string->length - offset;
    uint64_t bytes;
    if (string->length <= SOL_STRING_INLINE)
        bytes = offset ? sol_load64(&string->pointer) >> 24 : sol_load64(sol_string_data(string));
    else if (left >= sizeof bytes)
        bytes = sol_load64(string->pointer + offset);
    else
        bytes = sol_load64(string->pointer + string->length - sizeof bytes) >> (8 * (sizeof bytes - left));
    return (__builtin_bswap64(bytes) & ~(uint64_t)0xFF) | SOL_MIN(left, SOL_STRING_GOES_ON);
}

static void normalize(const SolSortColumn *column, size_t word, const uint32_t *restrict positions, size_t count,
                      uint64_t *restrict words) {
    const SolVector *vector = &column->values;
    if (word == 0) {
        for (size_t i = 0; i < count; i++)
            words[i] = sol_vector_is_valid(vector, positions[i]) == column->nulls_first;
        return;
    }
    const void *slots = vector->data;
    uint64_t flip = column->descending ? UINT64_MAX : 0;
#define NORMALIZE(Slot, expression)                                                                                    \
    for (size_t i = 0; i < count; i++) {                                                                               \
        const Slot *slot = (const Slot *)slots + positions[i];                                                         \
        words[i] = (expression) ^ flip;                                                                                \
    }                                                                                                                  \
    break
    switch (vector->type->layout) {
    case SOL_LAYOUT_I8: NORMALIZE(int8_t, (uint64_t)*slot ^ SIGN_BIT);
    case SOL_LAYOUT_I16: NORMALIZE(int16_t, (uint64_t)*slot ^ SIGN_BIT);
    case SOL_LAYOUT_I32: NORMALIZE(int32_t, (uint64_t)*slot ^ SIGN_BIT);
    case SOL_LAYOUT_I64: NORMALIZE(int64_t, (uint64_t)*slot ^ SIGN_BIT);
    case SOL_LAYOUT_I128: NORMALIZE(SolInt128, wide_word(*slot, word));
    case SOL_LAYOUT_F32: NORMALIZE(float, double_word(*slot));
    case SOL_LAYOUT_F64: NORMALIZE(double, double_word(*slot));
    case SOL_LAYOUT_STRING: NORMALIZE(SolString, string_word(slot, word));
    case SOL_LAYOUT_NESTED: SOL_UNREACHABLE();
    }
}

static SolWordExtremes range(const uint64_t *words, size_t count) {
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = SOL_MIN(least, words[i]);
        greatest = SOL_MAX(greatest, words[i]);
    }
    return (SolWordExtremes){least, greatest};
}

static void append_words(uint64_t *restrict words, uint64_t least, const uint64_t *restrict lows, uint64_t least_low,
                         unsigned low_bits, size_t count) {
    for (size_t i = 0; i < count; i++)
        words[i] = (words[i] - least) << low_bits | (lows[i] - least_low);
}

/* A binary search of several words in step, so that their loads overlap and no branch depends on the data. */
SOL_INLINE void search_together(const uint64_t *restrict words, size_t count, const uint64_t *restrict bounds,
                                size_t bound_count, uint32_t *restrict places) {
    size_t below[8] = {0};
    for (size_t step = sol_next_power_of_two(bound_count + 1) / 2; step; step /= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            below[i] += step & -(size_t)(bounds[below[i] + step - 1] < words[i]);
    }
    for (size_t i = 0; i < count; i++)
        places[i] = (uint32_t)(2 * below[i] + ((below[i] < bound_count) & (bounds[below[i]] == words[i])));
}

/* Input is often in order already, or nearly. Then a stretch of it has one place, which its extremes show. */
SOL_INLINE bool share_a_place(const uint64_t *words, size_t count, const uint64_t *bounds, size_t bound_count,
                              uint32_t *place) {
    uint32_t places[2];
    search_together((uint64_t[]){words[0], words[count - 1]}, 2, bounds, bound_count, places);
    if (places[0] != places[1])
        return false;
    SolWordExtremes extremes = range(words, count);
    search_together((uint64_t[]){extremes.min, extremes.max}, 2, bounds, bound_count, places);
    *place = places[0];
    return places[0] == places[1];
}

static void locate(const uint64_t *restrict words, size_t count, const uint64_t *restrict bounds, size_t bound_count,
                   uint32_t *restrict places) {
    if (bound_count == 1) {
        for (size_t i = 0; i < count; i++)
            places[i] = (uint32_t)(words[i] > bounds[0]) + (words[i] >= bounds[0]);
        return;
    }
    enum { STRETCH = 256, TOGETHER = 8 };
    size_t done = 0;
    while (done + TOGETHER <= count) {
        size_t end = done + SOL_MIN(STRETCH, (count - done) / TOGETHER * TOGETHER);
        uint32_t place;
        if (share_a_place(words + done, end - done, bounds, bound_count, &place))
            for (; done < end; done++)
                places[done] = place;
        for (; done < end; done += TOGETHER)
            search_together(words + done, TOGETHER, bounds, bound_count, places + done);
    }
    for (; done < count; done++)
        search_together(words + done, 1, bounds, bound_count, places + done);
}

static void mark_changes(const SolVector *vector, size_t rows, uint8_t *restrict changed) {
    const uint8_t *restrict valid = vector->valid;
#define MARK(Slot, differs)                                                                                            \
    do {                                                                                                               \
        const Slot *restrict a = vector->data;                                                                         \
        const Slot *restrict b = a + 1;                                                                                \
        if (valid)                                                                                                     \
            for (size_t i = 0; i + 1 < rows; i++)                                                                      \
                changed[i + 1] |= ((differs)&valid[i]) | (valid[i] ^ valid[i + 1]);                                    \
        else                                                                                                           \
            for (size_t i = 0; i + 1 < rows; i++)                                                                      \
                changed[i + 1] |= (differs);                                                                           \
    } while (0)
#define FLOATS_DIFFER ((a[i] != b[i]) & !(__builtin_isnan(a[i]) && __builtin_isnan(b[i])))
    switch (vector->type->layout) {
    case SOL_LAYOUT_I8: MARK(uint8_t, a[i] != b[i]); break;
    case SOL_LAYOUT_I16: MARK(uint16_t, a[i] != b[i]); break;
    case SOL_LAYOUT_I32: MARK(uint32_t, a[i] != b[i]); break;
    case SOL_LAYOUT_I64: MARK(uint64_t, a[i] != b[i]); break;
    case SOL_LAYOUT_I128: MARK(SolInt128, a[i] != b[i]); break;
    case SOL_LAYOUT_F32: MARK(float, FLOATS_DIFFER); break;
    case SOL_LAYOUT_F64: MARK(double, FLOATS_DIFFER); break;
    case SOL_LAYOUT_STRING: MARK(SolString, !sol_string_equal(&a[i], &b[i])); break;
    case SOL_LAYOUT_NESTED: SOL_UNREACHABLE();
    }
}

const SolSortKernels SOL_KERNELS(sort) = {normalize, range, append_words, locate, mark_changes};
