/* The vocabulary that *_isa.c files are written in. SolU32s, SolI64s and the rest are GCC vectors of the target's
 * width, so arithmetic, shifts, comparisons and casts between them are operators: see types.h for those, and for
 * SOL_LOAD, SOL_STORE, SOL_SPLAT and SOL_SELECT. Each back end defines the functions that are declared here.
 * In `bits`, bit i stands for lane i, and bits past the last lane are zero. */
#pragma once

#include "kernels/simd/types.h"

/* The first `size` bytes, at most a vector's, and zeros after them. Nothing past them is touched. */
SOL_INLINE SolU8s sol_load_partial(const void *source, size_t size);
SOL_INLINE void sol_store_partial(void *target, SolU8s vector, size_t size);

/* From the result of a comparison to bits: sol_bits32(a < b). */
SOL_INLINE uint64_t sol_bits8(SolI8s mask);
SOL_INLINE uint32_t sol_bits16(SolI16s mask);
SOL_INLINE uint32_t sol_bits32(SolI32s mask);
SOL_INLINE uint32_t sol_bits64(SolI64s mask);
/* sol_bits32(a == b), for loops that wait on it: on AVX-512, GCC 12 takes the other through a vector register. */
SOL_INLINE uint32_t sol_equal_bits32(SolU32s a, SolU32s b);
/* A byte of 0 or 1 for each of the low SOL_LANES8 bits. */
SOL_INLINE SolU8s sol_bits_to_bytes(uint64_t bits);

/* Stores the chosen lanes side by side and returns their number. May write a whole vector. */
SOL_INLINE size_t sol_compress8(void *target, SolU8s vector, uint64_t bits);
SOL_INLINE size_t sol_compress32(void *target, SolU32s vector, uint32_t bits);
SOL_INLINE size_t sol_compress64(void *target, SolU64s vector, uint32_t bits);
/* The reverse: consecutive values go to the chosen lanes, and the rest are zero. May read a whole vector. */
SOL_INLINE SolU32s sol_expand32(const void *source, uint32_t bits);
SOL_INLINE SolU64s sol_expand64(const void *source, uint32_t bits);

/* Lane i is base[indexes[i]]; 32-bit indexes are below 2^31. Plain loads are often as fast, so measure. */
SOL_INLINE SolU32s sol_gather32(const void *base, SolU32s indexes);
SOL_INLINE SolU64s sol_gather64(const void *base, SolU64s indexes);

/* Loads one narrower value for each lane, and extends it by zeros (u) or by its sign (i). */
SOL_INLINE SolU32s sol_widen_u8_to32(const void *source);
SOL_INLINE SolI32s sol_widen_i8_to32(const void *source);
SOL_INLINE SolU32s sol_widen_u16_to32(const void *source);
SOL_INLINE SolI32s sol_widen_i16_to32(const void *source);
SOL_INLINE SolU64s sol_widen_u8_to64(const void *source);
SOL_INLINE SolI64s sol_widen_i8_to64(const void *source);
SOL_INLINE SolI64s sol_widen_i16_to64(const void *source);
SOL_INLINE SolU64s sol_widen_u32_to64(const void *source);
SOL_INLINE SolI64s sol_widen_i32_to64(const void *source);
/* Stores the low bits of each lane, and nothing more. */
SOL_INLINE void sol_narrow32_to8(void *target, SolU32s vector);
SOL_INLINE void sol_narrow32_to16(void *target, SolU32s vector);
SOL_INLINE void sol_narrow64_to32(void *target, SolU64s vector);

/* 16 bytes, repeated in each 16-byte block. With sol_shuffle8, that makes a table to look nibbles up in. */
SOL_INLINE SolU8s sol_repeat_block(const void *source);
/* Within each 16-byte block, lane i is block[indexes[i]]. An index is below 16, or is 128 or more and gives zero. */
SOL_INLINE SolU8s sol_shuffle8(SolU8s vector, SolU8s indexes);
/* Across the whole vector, lane i is vector[indexes[i]]. Indexes are below the number of lanes. */
SOL_INLINE SolU8s sol_permute8(SolU8s vector, SolU8s indexes);
SOL_INLINE SolU32s sol_permute32(SolU32s vector, SolU32s indexes);

/* The full products of the lanes' low 32 bits. */
SOL_INLINE SolU64s sol_multiply_halves(SolU64s a, SolU64s b);

#if defined(SOL_TARGET_AVX512)
#include "kernels/simd/avx512.h"
#elif defined(SOL_TARGET_AVX2)
#include "kernels/simd/avx2.h"
#elif defined(SOL_TARGET_NEON)
#include "kernels/simd/neon.h"
#else
#include "kernels/simd/scalar.h"
#endif

/* Lane i is i. */
SOL_INLINE SolU32s sol_iota32(void) {
    static const uint32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return SOL_LOAD(SolU32s, lanes);
}

SOL_INLINE SolU64s sol_iota64(void) {
    static const uint64_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return SOL_LOAD(SolU64s, lanes);
}

/* Bit i says whether byte i of 64 is not zero. */
SOL_INLINE uint64_t sol_nonzero_bits(const uint8_t *bytes) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += SOL_LANES8)
        bits |= sol_bits8(SOL_LOAD(SolI8s, bytes + i) != 0) << i;
    return bits;
}

/* Moves each 32-bit lane up by `count`, and fills with zeros. */
SOL_INLINE SolU32s sol_slide_up32(SolU32s vector, uint32_t count) {
    return sol_permute32(vector, (sol_iota32() - count) % SOL_LANES32) & (SolU32s)(sol_iota32() >= count);
}

/* The last lane, in every lane. */
SOL_INLINE SolU32s sol_last_lane32(SolU32s vector) {
    return sol_permute32(vector, SOL_SPLAT(SolU32s, SOL_LANES32 - 1));
}

/* Lane i is the wrapping sum of lanes 0 to i. */
SOL_INLINE SolU32s sol_prefix_sum32(SolU32s vector) {
    /* Shifts and shuffles within a block are quicker than permutes across blocks. */
    vector += (SolU32s)((SolU64s)vector << 32);
    vector += (SolU32s)sol_shuffle8((SolU8s)vector, (SolU8s)((SolU32s)((sol_iota32() & 2) == 0) | 0x07060504));
#pragma GCC unroll 2
    for (uint32_t step = 4; step < SOL_LANES32; step *= 2)
        vector += sol_permute32(vector, (sol_iota32() & -2 * step) + step - 1) & (SolU32s)((sol_iota32() & step) != 0);
    return vector;
}

SOL_INLINE SolU64s sol_prefix_sum64(SolU64s vector) {
#pragma GCC unroll 4
    for (uint32_t step = 2; step < SOL_LANES32; step *= 2)
        vector += (SolU64s)sol_slide_up32((SolU32s)vector, step);
    return vector;
}

/* Defines sol_min_<suffix> and sol_max_<suffix> lane by lane, and sol_reduce_{min,max,sum}_<suffix> across lanes.
 * Sums wrap. */
#define SOL_DEFINE_ORDER_OPERATIONS(suffix, Vector, Lane)                                                              \
    SOL_INLINE Vector sol_min_##suffix(Vector a, Vector b) { return SOL_SELECT(a < b, a, b); }                         \
    SOL_INLINE Vector sol_max_##suffix(Vector a, Vector b) { return SOL_SELECT(a > b, a, b); }                         \
    SOL_DEFINE_REDUCTION(sol_reduce_min_##suffix, Vector, Lane, SOL_MIN(result, vector[i]))                            \
    SOL_DEFINE_REDUCTION(sol_reduce_max_##suffix, Vector, Lane, SOL_MAX(result, vector[i]))                            \
    SOL_DEFINE_REDUCTION(sol_reduce_sum_##suffix, Vector, Lane, (Lane)((uint64_t)result + (uint64_t)vector[i]))

#define SOL_DEFINE_REDUCTION(name, Vector, Lane, step)                                                                 \
    SOL_INLINE Lane name(Vector vector) {                                                                              \
        Lane result = vector[0];                                                                                       \
        for (size_t i = 1; i < sizeof(Vector) / sizeof(Lane); i++)                                                     \
            result = step;                                                                                             \
        return result;                                                                                                 \
    }

SOL_DEFINE_ORDER_OPERATIONS(u32, SolU32s, uint32_t)
SOL_DEFINE_ORDER_OPERATIONS(i32, SolI32s, int32_t)
SOL_DEFINE_ORDER_OPERATIONS(u64, SolU64s, uint64_t)
SOL_DEFINE_ORDER_OPERATIONS(i64, SolI64s, int64_t)

/* Whether any bit is set in a vector of any type. */
#define SOL_ANY(vector) (sol_bits8((SolI8s)(vector) != 0) != 0)
