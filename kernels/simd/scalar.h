/* The plain C back end, which is also the reference for the others. */
#pragma once

#include "kernels/simd/lanewise.h"

#define SOL_DEFINE_BITS(name, Bits, Vector, lanes)                                                                     \
    SOL_INLINE Bits name(Vector mask) {                                                                                \
        Bits bits = 0;                                                                                                 \
        SOL_EACH_LANE(lane, lanes) { bits |= (Bits)(mask[lane] & 1) << lane; }                                         \
        return bits;                                                                                                   \
    }

SOL_DEFINE_BITS(sol_bits16, uint32_t, SolI16s, SOL_LANES16)
SOL_DEFINE_BITS(sol_bits32, uint32_t, SolI32s, SOL_LANES32)
SOL_DEFINE_COMPRESS(sol_compress32, SolU32s, uint32_t, uint32_t)

/* Each byte keeps the bit of its own rank, and a product adds the eight up in the top byte. */
SOL_INLINE uint64_t sol_bits8(SolI8s mask) {
    SolU64s ranked = (SolU64s)mask & 0x8040201008040201U;
    return (ranked[0] * 0x0101010101010101U >> 56) | (ranked[1] * 0x0101010101010101U >> 56) << 8;
}

SOL_INLINE SolU8s sol_bits_to_bytes(uint64_t bits) {
    SolU64s spread = {(bits & 0xFF) * 0x0101010101010101U, (bits >> 8 & 0xFF) * 0x0101010101010101U};
    return (SolU8s)((SolU8s)(spread & 0x8040201008040201U) != 0) & 1;
}

SOL_INLINE SolU8s sol_permute8(SolU8s vector, SolU8s indexes) {
    SolU8s result = {0};
    for (size_t lane = 0; lane < SOL_LANES8; lane++)
        result[lane] = vector[indexes[lane] % SOL_LANES8];
    return result;
}

SOL_INLINE SolU8s sol_shuffle8(SolU8s vector, SolU8s indexes) {
    return sol_permute8(vector, indexes) & (SolU8s)(indexes < 128);
}

SOL_INLINE SolU32s sol_permute32(SolU32s vector, SolU32s indexes) {
    return (SolU32s){vector[indexes[0]], vector[indexes[1]], vector[indexes[2]], vector[indexes[3]]};
}

SOL_INLINE SolU64s sol_multiply_halves(SolU64s a, SolU64s b) { return (a & UINT32_MAX) * (b & UINT32_MAX); }
