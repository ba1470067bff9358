/* Kernels that turn the buffers of Arrow's layouts into slots. They read nothing past what they are given. */
#pragma once

#include "core/value.h"
#include "kernels/dispatch.h"

typedef enum SolLengths {
    SOL_ALL_SHORT, /* none is above SOL_STRING_INLINE */
    SOL_SOME_LONG,
    SOL_DOUBTFUL, /* an offset or a length is negative, or a length is 2^31 or more */
} SolLengths;

/* The `rows + 1` offsets, of 4 or 8 bytes each, that delimit `rows` values. */
typedef struct SolOffsets {
    const void *items;
    size_t width;
    size_t rows;
} SolOffsets;

/* Making a string's slot reads this many bytes before the string, and this many from its start on. */
enum { SOL_READ_BEFORE_STRING = 4, SOL_READ_FROM_STRING = 64 };

typedef struct SolConvertKernels {
    /* A byte for each bit of `size` bytes. */
    void (*unpack_bits)(const uint8_t *bits, size_t size, uint8_t *bytes);
    void (*low_halves)(const SolInt128 *wide, size_t rows, int64_t *low);
    uint32_t (*greatest_code)(const uint32_t *codes, size_t rows);
    /* Codes of 1, 2 or 4 bytes, zero-extended; `null_code` where `valid`, which may be NULL, is 0. Returns 1 + the
     * greatest valid code, or 0. */
    uint64_t (*widen_codes)(const void *source, size_t width, const uint8_t *valid, size_t rows, uint32_t null_code,
                            uint32_t *codes);
    uint32_t (*longest_string)(const SolString *strings, size_t rows);
    SolLengths (*survey)(SolOffsets offsets);
    /* The next two take offsets that are not doubtful. */
    void (*strings)(SolOffsets offsets, SolLengths lengths, const char *bytes, SolString *slots);
    /* `fields` start at the first list's offset. */
    void (*lists)(SolOffsets offsets, const SolVector *fields, SolNested *slots);
    /* Lists the rows whose strings have a length. `positions` comes from sol_positions_new. */
    size_t (*select_length)(SolOffsets offsets, uint32_t length, uint32_t *positions);
} SolConvertKernels;

SOL_DECLARE_KERNELS(SolConvertKernels, convert)

SOL_INLINE float sol_float_from_half(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    float magnitude = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_inff())
                      : exponent     ? (float)(1024 + fraction) * 0x1p-25F * (float)(1 << exponent)
                                     : (float)fraction * 0x1p-24F;
    return half >> 15 ? -magnitude : magnitude;
}

SOL_INLINE int64_t sol_offset_at(SolOffsets offsets, size_t row) {
    return offsets.width == sizeof(int32_t) ? ((const int32_t *)offsets.items)[row]
                                            : ((const int64_t *)offsets.items)[row];
}

/* Those of the values from `first` to before `end`. */
SOL_INLINE SolOffsets sol_offsets_between(SolOffsets offsets, size_t first, size_t end) {
    return (SolOffsets){(const char *)offsets.items + first * offsets.width, offsets.width, end - first};
}
