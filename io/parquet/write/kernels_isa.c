/* The writer's vector loops. */
#include "io/parquet/write/kernels.h"

#include "kernels/simd/simd.h"

SOL_INLINE SolI64s load_words(const char *slots, size_t width) {
    return width == 1   ? sol_widen_i8_to64(slots)
           : width == 2 ? sol_widen_i16_to64(slots)
           : width == 4 ? sol_widen_i32_to64(slots)
                        : SOL_LOAD(SolI64s, slots);
}

SOL_INLINE size_t widen_slots(int64_t *words, const char *slots, size_t width, const uint8_t *valid, size_t count) {
    size_t kept = 0;
    size_t i = 0;
    for (; i + SOL_LANES64 <= count; i += SOL_LANES64) {
        SolI64s vector = load_words(slots + i * width, width);
        if (valid) {
            kept += sol_compress64(words + kept, (SolU64s)vector, sol_bits64(sol_widen_u8_to64(valid + i) != 0));
        } else {
            SOL_STORE(words + kept, vector);
            kept += SOL_LANES64;
        }
    }
    for (; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, slots + i * width, width);
        words[kept] = (int64_t)(bits << (64 - 8 * width)) >> (64 - 8 * width);
        kept += !valid || valid[i];
    }
    return kept;
}

static size_t widen(int64_t *words, const void *slots, size_t width, const uint8_t *valid, size_t count) {
    return width == 1   ? widen_slots(words, slots, 1, valid, count)
           : width == 2 ? widen_slots(words, slots, 2, valid, count)
           : width == 4 ? widen_slots(words, slots, 4, valid, count)
                        : widen_slots(words, slots, 8, valid, count);
}

/* Flipping the magnitude of negative floats makes their bits order as integers, and undoes itself. */
SOL_INLINE int64_t ordered(int64_t word, int64_t magnitude) { return word ^ (word < 0 ? magnitude : 0); }

static SolWordRange range(const int64_t *words, size_t count, size_t float_width) {
    int64_t magnitude = float_width == sizeof(double) ? INT64_MAX : float_width ? INT32_MAX : 0;
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t key = ordered(words[i], magnitude);
        min = SOL_MIN(min, key);
        max = SOL_MAX(max, key);
    }
    return (SolWordRange){ordered(min, magnitude), ordered(max, magnitude)};
}

static int64_t deltas(uint64_t *restrict target, const int64_t *restrict words, size_t count) {
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        least = SOL_MIN(least, words[i + 1] - words[i]);
    for (size_t i = 0; i < count; i++)
        target[i] = (uint64_t)(words[i + 1] - words[i] - least);
    return least;
}

static uint64_t bits_used(const uint64_t *values, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= values[i];
    return bits;
}

static void join_pairs(uint64_t *restrict pairs, const uint64_t *restrict values, size_t count, unsigned width) {
    for (size_t i = 0; i < count; i++)
        pairs[i] = values[2 * i] | values[2 * i + 1] << width;
}

/* Joins neighbours in vector loops while a pair fits in a store, so that the serial loop takes few steps. */
static void pack64(uint8_t *target, uint64_t *values, size_t count, unsigned width) {
    uint64_t buffer[SOL_PACK_BLOCK / 2];
    for (uint64_t *spare = buffer; 2 * width <= SOL_MAX_PACKED_WIDTH && count % 2 == 0 && count; width *= 2) {
        count /= 2;
        join_pairs(spare, values, count, width);
        SOL_SWAP(spare, values);
    }
    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= values[i] << filled;
        memcpy(target, &pending, sizeof pending);
        filled += width;
        target += filled / 8;
        pending >>= filled & ~7U;
        filled &= 7;
    }
}

static void pack32(uint8_t *target, const uint32_t *values, size_t count, unsigned width) {
    uint64_t joined[SOL_PACK_BLOCK];
    for (size_t start = 0; start < count; start += SOL_PACK_BLOCK) {
        size_t size = SOL_MIN(count - start, (size_t)SOL_PACK_BLOCK);
        for (size_t i = 0; i < size; i++)
            joined[i] = values[start + i];
        pack64(target + start / 8 * width, joined, size, width);
    }
}

static size_t find_run(const uint32_t *values, size_t start, size_t count, size_t length) {
    for (; start + length <= count; start += 8) {
        uint64_t pair = values[start] * 0x100000001U;
        uint64_t differences = 0;
        for (size_t i = 0; i < 8; i += 2)
            differences |= sol_load64(values + start + i) ^ pair;
        if (!differences && !memcmp(values + start, values + start + 1, (length - 1) * sizeof *values))
            return start;
    }
    return count;
}

const SolWriterKernels SOL_KERNELS(writer) = {widen, range, deltas, bits_used, pack32, pack64, find_run};
