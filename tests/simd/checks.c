/* Each operation of kernels/simd/simd.h, against what it means for every lane. */
#include "tests/simd/checks.h"

#include "kernels/simd/simd.h"
#include "tests/unit/support.h"

/* Lane `i` of `vector` is `expected`, an expression in `i`. */
#define CHECK_LANES(vector, expected)                                                                                  \
    do {                                                                                                               \
        __typeof__(vector) checked = (vector);                                                                         \
        for (size_t i = 0; i < sizeof checked / sizeof checked[0]; i++)                                                \
            assert_int_equal(checked[i], expected);                                                                    \
    } while (0)

#define CHECK_BITS(bits, lanes, expected)                                                                              \
    for (size_t i = 0; i < 64; i++)                                                                                    \
    assert_int_equal((uint64_t)(bits) >> i & 1, i < (lanes) && (expected))

#define CHECK_COMPRESS(compress, Vector, Lane)                                                                         \
    do {                                                                                                               \
        Vector vector = SOL_LOAD(Vector, bytes);                                                                       \
        Lane packed[sizeof(Vector) / sizeof(Lane)];                                                                    \
        size_t count = compress(packed, vector, bits & sol_first_bits(SOL_COUNT_OF(packed)));                          \
        size_t next = 0;                                                                                               \
        for (size_t i = 0; i < SOL_COUNT_OF(packed); i++)                                                              \
            if (bits >> i & 1)                                                                                         \
                assert_int_equal(packed[next++], vector[i]);                                                           \
        assert_int_equal(count, next);                                                                                 \
    } while (0)

#define SLOT(Type, index) (((const Type *)bytes)[index])

static void masks(const uint8_t *bytes, uint64_t bits) {
    CHECK_BITS(sol_nonzero_bits(bytes), 64, bytes[i]);
    CHECK_BITS(sol_bits8(SOL_LOAD(SolI8s, bytes) < 0), SOL_LANES8, SLOT(int8_t, i) < 0);
    CHECK_BITS(sol_bits16(SOL_LOAD(SolI16s, bytes) < 0), SOL_LANES16, SLOT(int16_t, i) < 0);
    CHECK_BITS(sol_bits32(SOL_LOAD(SolI32s, bytes) < 0), SOL_LANES32, SLOT(int32_t, i) < 0);
    CHECK_BITS(sol_bits64(SOL_LOAD(SolI64s, bytes) < 0), SOL_LANES64, SLOT(int64_t, i) < 0);
    CHECK_BITS(sol_equal_bits32(SOL_LOAD(SolU32s, bytes) & 0xFF, (SolU32s){0}), SOL_LANES32, !bytes[4 * i]);
    CHECK_LANES(sol_bits_to_bytes(bits), bits >> i & 1);
    assert_true(SOL_ANY(sol_iota32() == SOL_LANES32 - 1));
    assert_false(SOL_ANY(sol_iota64() == SOL_LANES64));

    size_t size = bits % (SOL_SIMD_BYTES + 1);
    uint8_t stored[SOL_SIMD_BYTES] = {0};
    CHECK_LANES(sol_load_partial(bytes, size), i < size ? bytes[i] : 0);
    sol_store_partial(stored, SOL_LOAD(SolU8s, bytes), size);
    CHECK_LANES(SOL_LOAD(SolU8s, stored), i < size ? bytes[i] : 0);
}

static void moves(const uint8_t *bytes, uint64_t bits) {
    CHECK_COMPRESS(sol_compress8, SolU8s, uint8_t);
    CHECK_COMPRESS(sol_compress32, SolU32s, uint32_t);
    CHECK_COMPRESS(sol_compress64, SolU64s, uint64_t);
    CHECK_LANES(sol_expand32(bytes, bits & sol_first_bits(SOL_LANES32)),
                bits >> i & 1 ? SLOT(uint32_t, __builtin_popcountll(bits & sol_first_bits(i))) : 0);
    CHECK_LANES(sol_expand64(bytes, bits & sol_first_bits(SOL_LANES64)),
                bits >> i & 1 ? SLOT(uint64_t, __builtin_popcountll(bits & sol_first_bits(i))) : 0);

    SolU8s vector = SOL_LOAD(SolU8s, bytes);
    SolU32s words = (SolU32s)vector;
    CHECK_LANES(sol_gather32(bytes, words % 64), SLOT(uint32_t, words[i] % 64));
    CHECK_LANES(sol_gather64(bytes, (SolU64s)vector % 32), SLOT(uint64_t, SLOT(uint64_t, i) % 32));
    CHECK_LANES(sol_repeat_block(bytes), bytes[i % 16]);
    CHECK_LANES(sol_shuffle8(vector, vector & 0x8F), bytes[i] >= 128 ? 0 : bytes[i / 16 * 16 + bytes[i] % 16]);
    CHECK_LANES(sol_permute8(vector, vector % SOL_SIMD_BYTES), bytes[bytes[i] % SOL_SIMD_BYTES]);
    CHECK_LANES(sol_permute32(words, words % SOL_LANES32), words[words[i] % SOL_LANES32]);
}

static void conversions(const uint8_t *bytes, uint64_t bits SOL_UNUSED) {
    CHECK_LANES(sol_widen_u8_to32(bytes), SLOT(uint8_t, i));
    CHECK_LANES(sol_widen_i8_to32(bytes), SLOT(int8_t, i));
    CHECK_LANES(sol_widen_u16_to32(bytes), SLOT(uint16_t, i));
    CHECK_LANES(sol_widen_i16_to32(bytes), SLOT(int16_t, i));
    CHECK_LANES(sol_widen_u8_to64(bytes), SLOT(uint8_t, i));
    CHECK_LANES(sol_widen_i8_to64(bytes), SLOT(int8_t, i));
    CHECK_LANES(sol_widen_i16_to64(bytes), SLOT(int16_t, i));
    CHECK_LANES(sol_widen_u32_to64(bytes), SLOT(uint32_t, i));
    CHECK_LANES(sol_widen_i32_to64(bytes), SLOT(int32_t, i));

    uint8_t narrow[SOL_SIMD_BYTES] = {0};
    sol_narrow32_to8(narrow, SOL_LOAD(SolU32s, bytes));
    CHECK_LANES(SOL_LOAD(SolU8s, narrow), i < SOL_LANES32 ? bytes[4 * i] : 0);
    sol_narrow32_to16(narrow, SOL_LOAD(SolU32s, bytes));
    CHECK_LANES(SOL_LOAD(SolU16s, narrow), i < SOL_LANES32 ? SLOT(uint16_t, 2 * i) : 0);
    sol_narrow64_to32(narrow, SOL_LOAD(SolU64s, bytes));
    CHECK_LANES(SOL_LOAD(SolU32s, narrow), i < SOL_LANES64 ? SLOT(uint32_t, 2 * i) : 0);
}

static void arithmetic(const uint8_t *bytes, uint64_t bits) {
    SolU32s words = SOL_LOAD(SolU32s, bytes);
    SolI64s longs = SOL_LOAD(SolI64s, bytes);
    uint32_t word_sum = 0;
    uint64_t long_sum = 0;
    CHECK_LANES(sol_prefix_sum32(words), word_sum += words[i]);
    CHECK_LANES(sol_prefix_sum64((SolU64s)longs), long_sum += (uint64_t)longs[i]);
    assert_int_equal(sol_reduce_sum_u32(words), word_sum);
    assert_int_equal(sol_reduce_sum_i64(longs), long_sum);
    CHECK_LANES(sol_multiply_halves((SolU64s)longs, SOL_SPLAT(SolU64s, bits)), (uint64_t)words[2 * i] * (uint32_t)bits);
    CHECK_LANES(sol_min_u32(words, SOL_SPLAT(SolU32s, bits)), SOL_MIN(words[i], (uint32_t)bits));
    CHECK_LANES(sol_max_i64(longs, SOL_SPLAT(SolI64s, bits)), SOL_MAX(longs[i], (int64_t)bits));
    assert_true(SOL_ANY(longs == sol_reduce_min_i64(longs)) && !SOL_ANY(longs < sol_reduce_min_i64(longs)));
    assert_true(SOL_ANY(words == sol_reduce_max_u32(words)) && !SOL_ANY(words > sol_reduce_max_u32(words)));
}

const SimdChecks SOL_KERNELS(simd_checks) = {masks, moves, conversions, arithmetic};
