/* The AVX-512 back end, with VBMI and VBMI2. Where SIMDe lacks an instruction, the compiler's intrinsic stands in. */
#pragma once

#include "kernels/simd/x86.h"

#include <simde/x86/avx512/broadcast.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/compress.h>
#include <simde/x86/avx512/cvt.h>
#include <simde/x86/avx512/mov_mask.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/shuffle.h>

SOL_INLINE SolU8s sol_load_partial(const void *source, size_t size) {
    return (SolU8s)_mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)size), source);
}

SOL_INLINE void sol_store_partial(void *target, SolU8s vector, size_t size) {
    _mm512_mask_storeu_epi8(target, _bzhi_u64(UINT64_MAX, (unsigned)size), (simde__m512i)vector);
}

SOL_INLINE uint64_t sol_bits8(SolI8s mask) { return simde_mm512_movepi8_mask((simde__m512i)mask); }
SOL_INLINE uint32_t sol_bits16(SolI16s mask) { return simde_mm512_movepi16_mask((simde__m512i)mask); }
SOL_INLINE uint32_t sol_bits32(SolI32s mask) { return simde_mm512_movepi32_mask((simde__m512i)mask); }
SOL_INLINE uint32_t sol_bits64(SolI64s mask) { return simde_mm512_movepi64_mask((simde__m512i)mask); }

SOL_INLINE uint32_t sol_equal_bits32(SolU32s a, SolU32s b) {
    return simde_mm512_cmpeq_epi32_mask((simde__m512i)a, (simde__m512i)b);
}

SOL_INLINE SolU8s sol_bits_to_bytes(uint64_t bits) { return (SolU8s)simde_mm512_maskz_set1_epi8(bits, 1); }

/* These compress in a register: the forms that write to memory are microcoded on Zen 4. */
SOL_INLINE size_t sol_compress8(void *target, SolU8s vector, uint64_t bits) {
    SOL_STORE(target, _mm512_mask_compress_epi8((simde__m512i)vector, bits, (simde__m512i)vector));
    return (size_t)__builtin_popcountll(bits);
}

SOL_INLINE size_t sol_compress32(void *target, SolU32s vector, uint32_t bits) {
    SOL_STORE(target, simde_mm512_mask_compress_epi32((simde__m512i)vector, (__mmask16)bits, (simde__m512i)vector));
    return (size_t)__builtin_popcount(bits);
}

SOL_INLINE size_t sol_compress64(void *target, SolU64s vector, uint32_t bits) {
    SOL_STORE(target, simde_mm512_mask_compress_epi64((simde__m512i)vector, (__mmask8)bits, (simde__m512i)vector));
    return (size_t)__builtin_popcount(bits);
}

SOL_INLINE SolU32s sol_expand32(const void *source, uint32_t bits) {
    return (SolU32s)_mm512_maskz_expand_epi32((__mmask16)bits, SOL_LOAD(simde__m512i, source));
}

SOL_INLINE SolU64s sol_expand64(const void *source, uint32_t bits) {
    return (SolU64s)_mm512_maskz_expand_epi64((__mmask8)bits, SOL_LOAD(simde__m512i, source));
}

SOL_INLINE SolU32s sol_gather32(const void *base, SolU32s indexes) {
    return (SolU32s)_mm512_i32gather_epi32((simde__m512i)indexes, base, 4);
}

SOL_INLINE SolU64s sol_gather64(const void *base, SolU64s indexes) {
    return (SolU64s)_mm512_i64gather_epi64((simde__m512i)indexes, base, 8);
}

SOL_DEFINE_WIDEN(sol_widen_u8_to32, SolU32s, _mm512_cvtepu8_epi32, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_i8_to32, SolI32s, _mm512_cvtepi8_epi32, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_u16_to32, SolU32s, _mm512_cvtepu16_epi32, simde_mm256_loadu_si256)
SOL_DEFINE_WIDEN(sol_widen_i16_to32, SolI32s, _mm512_cvtepi16_epi32, simde_mm256_loadu_si256)
SOL_DEFINE_WIDEN(sol_widen_u8_to64, SolU64s, _mm512_cvtepu8_epi64, _mm_loadu_si64)
SOL_DEFINE_WIDEN(sol_widen_i8_to64, SolI64s, _mm512_cvtepi8_epi64, _mm_loadu_si64)
SOL_DEFINE_WIDEN(sol_widen_i16_to64, SolI64s, _mm512_cvtepi16_epi64, simde_mm_loadu_si128)
SOL_DEFINE_WIDEN(sol_widen_u32_to64, SolU64s, _mm512_cvtepu32_epi64, simde_mm256_loadu_si256)
SOL_DEFINE_WIDEN(sol_widen_i32_to64, SolI64s, _mm512_cvtepi32_epi64, simde_mm256_loadu_si256)

SOL_INLINE void sol_narrow32_to8(void *target, SolU32s vector) {
    simde_mm_storeu_si128(target, _mm512_cvtepi32_epi8((simde__m512i)vector));
}

SOL_INLINE void sol_narrow32_to16(void *target, SolU32s vector) {
    simde_mm256_storeu_si256(target, _mm512_cvtepi32_epi16((simde__m512i)vector));
}

SOL_INLINE void sol_narrow64_to32(void *target, SolU64s vector) {
    simde_mm256_storeu_si256(target, simde_mm512_cvtepi64_epi32((simde__m512i)vector));
}

SOL_INLINE SolU8s sol_repeat_block(const void *source) {
    return (SolU8s)simde_mm512_broadcast_i32x4(simde_mm_loadu_si128(source));
}

SOL_INLINE SolU8s sol_shuffle8(SolU8s vector, SolU8s indexes) {
    return (SolU8s)simde_mm512_shuffle_epi8((simde__m512i)vector, (simde__m512i)indexes);
}

SOL_INLINE SolU8s sol_permute8(SolU8s vector, SolU8s indexes) {
    return (SolU8s)simde_mm512_permutexvar_epi8((simde__m512i)indexes, (simde__m512i)vector);
}

SOL_INLINE SolU32s sol_permute32(SolU32s vector, SolU32s indexes) {
    return (SolU32s)simde_mm512_permutexvar_epi32((simde__m512i)indexes, (simde__m512i)vector);
}

SOL_INLINE SolU64s sol_multiply_halves(SolU64s a, SolU64s b) {
    return (SolU64s)simde_mm512_mul_epu32((simde__m512i)a, (simde__m512i)b);
}
