/* The vector types of the target, and the operations that need no back end. Include simd.h, not this. */
#pragma once

#include "core/base.h"

#if defined(SOL_TARGET_AVX512)
#define SOL_SIMD_BYTES 64
#elif defined(SOL_TARGET_AVX2)
#define SOL_SIMD_BYTES 32
#else
#define SOL_SIMD_BYTES 16
#endif

enum {
    SOL_LANES8 = SOL_SIMD_BYTES,
    SOL_LANES16 = SOL_SIMD_BYTES / 2,
    SOL_LANES32 = SOL_SIMD_BYTES / 4,
    SOL_LANES64 = SOL_SIMD_BYTES / 8,
};

#define SOL_VECTOR_OF(Lane) Lane __attribute__((vector_size(SOL_SIMD_BYTES)))

typedef SOL_VECTOR_OF(uint8_t) SolU8s;
typedef SOL_VECTOR_OF(uint16_t) SolU16s;
typedef SOL_VECTOR_OF(uint32_t) SolU32s;
typedef SOL_VECTOR_OF(uint64_t) SolU64s;
typedef SOL_VECTOR_OF(int8_t) SolI8s;
typedef SOL_VECTOR_OF(int16_t) SolI16s;
typedef SOL_VECTOR_OF(int32_t) SolI32s;
typedef SOL_VECTOR_OF(int64_t) SolI64s;
typedef SOL_VECTOR_OF(float) SolF32s;
typedef SOL_VECTOR_OF(double) SolF64s;

SOL_INLINE SolU8s sol_load_vector(const void *source) {
    SolU8s vector;
    memcpy(&vector, source, sizeof vector);
    return vector;
}

SOL_INLINE void sol_store_vector(void *target, SolU8s vector) { memcpy(target, &vector, sizeof vector); }

/* Unaligned, for any of the vector types. */
#define SOL_LOAD(Vector, source) ((Vector)sol_load_vector(source))
#define SOL_STORE(target, vector) sol_store_vector(target, (SolU8s)(vector))
/* Operators also take a plain number for either operand, so this is rarely needed. */
#define SOL_SPLAT(Vector, value) ((__typeof__(((Vector){0})[0]))(value) - (Vector){0})
/* Lanes of `chosen` where `mask`, the result of a comparison, is true, and of `other` elsewhere. */
#define SOL_SELECT(mask, chosen, other)                                                                                \
    ((__typeof__(chosen))sol_select_bits((SolU8s)(mask), (SolU8s)(chosen), (SolU8s)(other)))

SOL_INLINE SolU8s sol_select_bits(SolU8s mask, SolU8s chosen, SolU8s other) {
    return (mask & chosen) | (~mask & other);
}

/* The mask of the first `count` lanes, for a count of at most 64. */
SOL_INLINE uint64_t sol_first_bits(size_t count) { return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1; }
