/* The AVX2 back end, with BMI2. */
#pragma once

#include "kernels/simd/maskless.h"
#include "kernels/simd/x86.h"

#include <simde/x86/avx2.h>

#define SOL_BYTE_ONES 0x0101010101010101U
#define SOL_BYTE_IOTA 0x0706050403020100U

SOL_INLINE uint64_t sol_bits8(SolI8s mask) { return (uint32_t)simde_mm256_movemask_epi8((simde__m256i)mask); }
SOL_INLINE uint32_t sol_bits16(SolI16s mask) { return _pext_u32((uint32_t)sol_bits8((SolI8s)mask), 0x55555555); }
SOL_INLINE uint32_t sol_bits32(SolI32s mask) { return (uint32_t)simde_mm256_movemask_ps((simde__m256)mask); }
SOL_INLINE uint32_t sol_bits64(SolI64s mask) { return (uint32_t)simde_mm256_movemask_pd((simde__m256d)mask); }

SOL_INLINE SolU8s sol_repeat_block(const void *source) {
    return (SolU8s)simde_mm256_broadcastsi128_si256(simde_mm_loadu_si128(source));
}

SOL_INLINE SolU8s sol_shuffle8(SolU8s vector, SolU8s indexes) {
    return (SolU8s)simde_mm256_shuffle_epi8((simde__m256i)vector, (simde__m256i)indexes);
}

SOL_INLINE SolU8s sol_permute8(SolU8s vector, SolU8s indexes) {
    SolU8s low = (SolU8s)simde_mm256_permute4x64_epi64((simde__m256i)vector, 0x44);
    SolU8s high = (SolU8s)simde_mm256_permute4x64_epi64((simde__m256i)vector, 0xEE);
    /* An index for the other half gets its top bit set, and so gives zero. */
    return sol_shuffle8(low, indexes + 0x70) | sol_shuffle8(high, indexes - 0x10);
}

SOL_INLINE SolU32s sol_permute32(SolU32s vector, SolU32s indexes) {
    return (SolU32s)simde_mm256_permutevar8x32_epi32((simde__m256i)vector, (simde__m256i)indexes);
}

SOL_INLINE SolU8s sol_bits_to_bytes(uint64_t bits) {
    SolU64s byte_of_lane = {0, SOL_BYTE_ONES, 2 * SOL_BYTE_ONES, 3 * SOL_BYTE_ONES};
    SolU8s spread = sol_shuffle8((SolU8s)SOL_SPLAT(SolU32s, bits), (SolU8s)byte_of_lane);
    SolU8s bit_of_lane = (SolU8s)SOL_SPLAT(SolU64s, 0x8040201008040201U);
    return (SolU8s)((spread & bit_of_lane) == bit_of_lane) & 1;
}

/* A byte of all ones for each of the low 8 bits. */
SOL_INLINE uint64_t sol_avx2_byte_mask(uint64_t bits) { return _pdep_u64(bits, SOL_BYTE_ONES) * 0xFF; }
/* From the bits of 64-bit lanes to those of their halves. */
SOL_INLINE uint32_t sol_avx2_double_bits(uint32_t bits) { return _pdep_u32(bits, 0x55) * 3; }

SOL_INLINE SolU32s sol_avx2_bytes_to_lanes(uint64_t bytes) {
    return (SolU32s)simde_mm256_cvtepi8_epi32(simde_mm_cvtsi64_si128((int64_t)bytes));
}

SOL_INLINE size_t sol_compress8(void *target, SolU8s vector, uint64_t bits) {
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < SOL_LANES64; i++) {
        uint8_t chosen = (uint8_t)(bits >> 8 * i);
        uint64_t packed = _pext_u64(((SolU64s)vector)[i], sol_avx2_byte_mask(chosen));
        memcpy((uint8_t *)target + count, &packed, sizeof packed);
        count += (size_t)__builtin_popcount(chosen);
    }
    return count;
}

SOL_INLINE size_t sol_compress32(void *target, SolU32s vector, uint32_t bits) {
    SolU32s lanes = sol_avx2_bytes_to_lanes(_pext_u64(SOL_BYTE_IOTA, sol_avx2_byte_mask(bits)));
    SOL_STORE(target, sol_permute32(vector, lanes));
    return (size_t)__builtin_popcount(bits);
}

SOL_INLINE size_t sol_compress64(void *target, SolU64s vector, uint32_t bits) {
    return sol_compress32(target, (SolU32s)vector, sol_avx2_double_bits(bits)) / 2;
}

SOL_INLINE SolU32s sol_expand32(const void *source, uint32_t bits) {
    uint64_t mask = sol_avx2_byte_mask(bits);
    SolU32s lanes = sol_avx2_bytes_to_lanes(_pdep_u64(SOL_BYTE_IOTA, mask));
    return sol_permute32(SOL_LOAD(SolU32s, source), lanes) & sol_avx2_bytes_to_lanes(mask);
}

SOL_INLINE SolU64s sol_expand64(const void *source, uint32_t bits) {
    return (SolU64s)sol_expand32(source, sol_avx2_double_bits(bits));
}

SOL_INLINE SolU32s sol_gather32(const void *base, SolU32s indexes) {
    return (SolU32s)_mm256_i32gather_epi32(base, (simde__m256i)indexes, 4);
}

SOL_INLINE SolU64s sol_gather64(const void *base, SolU64s indexes) {
    return (SolU64s)_mm256_i64gather_epi64(base, (simde__m256i)indexes, 8);
}

SOL_INLINE simde__m128i sol_avx2_load4(const void *source) { return simde_mm_cvtsi32_si128((int)sol_load32(source)); }

SOL_INLINE simde__m128i sol_avx2_load8(const void *source) {
    return simde_mm_cvtsi64_si128((int64_t)sol_load64(source));
}

SOL_DEFINE_WIDEN(sol_widen_u8_to32, SolU32s, simde_mm256_cvtepu8_epi32, sol_avx2_load8)
SOL_DEFINE_WIDEN(sol_widen_i8_to32, SolI32s, simde_mm256_cvtepi8_epi32, sol_avx2_load8)
SOL_DEFINE_WIDEN(sol_widen_u16_to32, SolU32s, simde_mm256_cvtepu16_epi32, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_i16_to32, SolI32s, simde_mm256_cvtepi16_epi32, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_u8_to64, SolU64s, simde_mm256_cvtepu8_epi64, sol_avx2_load4)
SOL_DEFINE_WIDEN(sol_widen_i8_to64, SolI64s, simde_mm256_cvtepi8_epi64, sol_avx2_load4)
SOL_DEFINE_WIDEN(sol_widen_i16_to64, SolI64s, simde_mm256_cvtepi16_epi64, sol_avx2_load8)
SOL_DEFINE_WIDEN(sol_widen_u32_to64, SolU64s, simde_mm256_cvtepu32_epi64, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_i32_to64, SolI64s, simde_mm256_cvtepi32_epi64, simde_mm_loadu_si128)

SOL_INLINE void sol_narrow32_to8(void *target, SolU32s vector) {
    SolU32s packed = (SolU32s)sol_shuffle8((SolU8s)vector, (SolU8s)SOL_SPLAT(SolU32s, 0x0C080400));
    sol_store_partial(target, (SolU8s)sol_permute32(packed, (SolU32s){0, 4}), SOL_LANES32);
}

SOL_INLINE void sol_narrow32_to16(void *target, SolU32s vector) {
    SolU32s packed = (SolU32s)sol_shuffle8((SolU8s)vector, (SolU8s)SOL_SPLAT(SolU64s, 0x0D0C090805040100));
    sol_store_partial(target, (SolU8s)sol_permute32(packed, (SolU32s){0, 1, 4, 5}), SOL_SIMD_BYTES / 2);
}

SOL_INLINE void sol_narrow64_to32(void *target, SolU64s vector) {
    sol_store_partial(target, (SolU8s)sol_permute32((SolU32s)vector, (SolU32s){0, 2, 4, 6}), SOL_SIMD_BYTES / 2);
}

SOL_INLINE SolU64s sol_multiply_halves(SolU64s a, SolU64s b) {
    return (SolU64s)simde_mm256_mul_epu32((simde__m256i)a, (simde__m256i)b);
}
