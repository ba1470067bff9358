/* Mask kernels, as loops that the compiler vectorizes for each instruction set. */
#include "kernels/expr/mask.h"
#include "kernels/prefetch.h"

#define INTEGER_EQUAL(a, b) ((a) == (b))
#define INTEGER_LESS(a, b) ((a) < (b))
#define FLOATING_EQUAL(a, b) (((a) == (b)) | (__builtin_isnan(a) & __builtin_isnan(b)))
#define FLOATING_LESS(a, b) (!((a) >= (b)) & !__builtin_isnan(a))

#define FILL_MASK(other, condition) SOL_STREAM_ROWS(i, a, other, rows, mask[i] = (condition) ? if_true : if_false)

/* NE, GE and LE are EQ, LT and GT flipped. */
#define DEFINE_COMPARE(name, Type, KIND)                                                                               \
    static void name(SolComparison comparison, const Type *restrict a, const Type *restrict b, bool b_is_constant,     \
                     size_t rows, uint8_t *restrict mask) {                                                            \
        uint8_t if_false = comparison == SOL_NE || comparison == SOL_GE || comparison == SOL_LE;                       \
        uint8_t if_true = !if_false;                                                                                   \
        bool is_less = comparison == SOL_LT || comparison == SOL_GE;                                                   \
        bool is_greater = comparison == SOL_GT || comparison == SOL_LE;                                                \
        if (b_is_constant) {                                                                                           \
            Type constant = *b;                                                                                        \
            if (is_less)                                                                                               \
                FILL_MASK(a, KIND##_LESS(a[i], constant));                                                             \
            else if (is_greater)                                                                                       \
                FILL_MASK(a, KIND##_LESS(constant, a[i]));                                                             \
            else                                                                                                       \
                FILL_MASK(a, KIND##_EQUAL(a[i], constant));                                                            \
        } else if (is_less || is_greater) {                                                                            \
            const Type *low = is_less ? a : b;                                                                         \
            const Type *high = is_less ? b : a;                                                                        \
            FILL_MASK(b, KIND##_LESS(low[i], high[i]));                                                                \
        } else {                                                                                                       \
            FILL_MASK(b, KIND##_EQUAL(a[i], b[i]));                                                                    \
        }                                                                                                              \
    }

DEFINE_COMPARE(compare_i8, int8_t, INTEGER)
DEFINE_COMPARE(compare_i16, int16_t, INTEGER)
DEFINE_COMPARE(compare_i32, int32_t, INTEGER)
DEFINE_COMPARE(compare_i64, int64_t, INTEGER)
DEFINE_COMPARE(compare_i128, SolInt128, INTEGER)
DEFINE_COMPARE(compare_f32, float, FLOATING)
DEFINE_COMPARE(compare_f64, double, FLOATING)

static void compare(SolLayout layout, SolComparison comparison, const void *a, const void *b, bool b_is_constant,
                    size_t rows, uint8_t *mask) {
    switch (layout) {
    case SOL_LAYOUT_I8: compare_i8(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_I16: compare_i16(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_I32: compare_i32(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_I64: compare_i64(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_I128: compare_i128(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_F32: compare_f32(comparison, a, b, b_is_constant, rows, mask); break;
    case SOL_LAYOUT_F64: compare_f64(comparison, a, b, b_is_constant, rows, mask); break;
    default: SOL_UNREACHABLE();
    }
}

static void match_views(const SolString *strings, const SolString *constant, size_t rows, uint8_t *restrict mask) {
    const uint64_t *words = (const uint64_t *)strings;
    uint64_t head = sol_load64(constant);
    uint64_t tail = (uintptr_t)constant->pointer;
    uint64_t tail_bits = constant->length <= SOL_STRING_INLINE ? UINT64_MAX : 0;
    SOL_STREAM_ROWS(i, strings, strings, rows,
                    mask[i] = ((words[2 * i] ^ head) | ((words[2 * i + 1] ^ tail) & tail_bits)) == 0);
}

static bool order_prefixes(const SolString *strings, const SolString *constant, bool is_less, size_t rows,
                           uint8_t *restrict mask) {
    const uint32_t *words = (const uint32_t *)strings;
    uint32_t flip = is_less ? 0 : UINT32_MAX;
    uint32_t bound = __builtin_bswap32(sol_load32(constant->prefix)) ^ flip;
    for (size_t i = 0; i < rows; i++) {
        uint32_t prefix = __builtin_bswap32(words[4 * i + 1]) ^ flip;
        mask[i] = prefix == bound ? SOL_TIED : prefix < bound;
    }
    return memchr(mask, SOL_TIED, rows) != NULL;
}

static void truth(uint8_t *mask, const uint8_t *values, const uint8_t *valid, bool wanted, size_t rows) {
    uint8_t flip = !wanted;
    if (valid) {
        for (size_t i = 0; i < rows; i++)
            mask[i] = (values[i] ^ flip) & valid[i];
    } else {
        for (size_t i = 0; i < rows; i++)
            mask[i] = values[i] ^ flip;
    }
}

static size_t keep(uint8_t *restrict mask, const uint8_t *restrict other, bool wanted, size_t rows) {
    enum { MOST_WORDS_SUMMED = 248 }; /* so that no byte of the sum overflows */
    uint8_t flip = !wanted;
    uint64_t flips = flip * UINT64_C(0x0101010101010101);
    size_t count = 0;
    size_t row = 0;
    while (rows - row >= 8) {
        size_t words = SOL_MIN((rows - row) / 8, (size_t)MOST_WORDS_SUMMED);
        uint64_t sums = 0;
        for (size_t i = 0; i < words; i++) {
            uint64_t kept = sol_load64(mask + row + 8 * i) & (sol_load64(other + row + 8 * i) ^ flips);
            memcpy(mask + row + 8 * i, &kept, sizeof kept);
            sums += kept;
        }
        uint64_t pairs = (sums & UINT64_C(0x00FF00FF00FF00FF)) + (sums >> 8 & UINT64_C(0x00FF00FF00FF00FF));
        count += pairs * UINT64_C(0x0001000100010001) >> 48;
        row += 8 * words;
    }
    for (; row < rows; row++)
        count += mask[row] &= other[row] ^ flip;
    return count;
}

static void unite(uint8_t *restrict mask, const uint8_t *restrict other, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        mask[i] |= other[i];
}

/* A slot is `WORDS` values of `Type`. */
#define DEFINE_BLEND(name, Type, WORDS)                                                                                \
    static void name(Type *restrict target, const Type *restrict source, bool source_is_constant,                      \
                     const uint8_t *restrict mask, size_t rows) {                                                      \
        if (source_is_constant) {                                                                                      \
            for (size_t i = 0; i < rows; i++)                                                                          \
                for (size_t k = 0; k < (WORDS); k++)                                                                   \
                    target[(WORDS)*i + k] ^= (target[(WORDS)*i + k] ^ source[k]) & -(Type)mask[i];                     \
        } else {                                                                                                       \
            for (size_t i = 0; i < rows; i++)                                                                          \
                for (size_t k = 0; k < (WORDS); k++)                                                                   \
                    target[(WORDS)*i + k] ^= (target[(WORDS)*i + k] ^ source[(WORDS)*i + k]) & -(Type)mask[i];         \
        }                                                                                                              \
    }

DEFINE_BLEND(blend_1, uint8_t, 1)
DEFINE_BLEND(blend_2, uint16_t, 1)
DEFINE_BLEND(blend_4, uint32_t, 1)
DEFINE_BLEND(blend_8, uint64_t, 1)
DEFINE_BLEND(blend_16, uint64_t, 2)

static void blend(void *target, const void *source, bool source_is_constant, size_t width, const uint8_t *mask,
                  size_t rows) {
    switch (width) {
    case 1: blend_1(target, source, source_is_constant, mask, rows); break;
    case 2: blend_2(target, source, source_is_constant, mask, rows); break;
    case 4: blend_4(target, source, source_is_constant, mask, rows); break;
    case 8: blend_8(target, source, source_is_constant, mask, rows); break;
    default: blend_16(target, source, source_is_constant, mask, rows); break;
    }
}

const SolMaskKernels SOL_KERNELS(mask) = {compare, match_views, order_prefixes, truth, keep, unite, blend};
