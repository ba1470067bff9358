/* The NEON back end. Through SIMDe it also runs, and is tested, on x86. */
#pragma once

#include "kernels/simd/lanewise.h"

#include <simde/arm/neon/addv.h>
#include <simde/arm/neon/movn.h>
#include <simde/arm/neon/mull.h>
#include <simde/arm/neon/qtbl.h>

SOL_INLINE uint64_t sol_bits8(SolI8s mask) {
    SolU64s ranked = (SolU64s)mask & 0x8040201008040201U;
    simde_uint8x8_t low;
    simde_uint8x8_t high;
    memcpy(&low, &ranked, sizeof low);
    memcpy(&high, (const char *)&ranked + sizeof low, sizeof high);
    return simde_vaddv_u8(low) | (uint64_t)simde_vaddv_u8(high) << 8;
}

SOL_INLINE uint32_t sol_bits16(SolI16s mask) {
    return simde_vaddvq_u16((simde_uint16x8_t)(mask & (SolI16s){1, 2, 4, 8, 16, 32, 64, 128}));
}

SOL_INLINE uint32_t sol_bits32(SolI32s mask) {
    return simde_vaddvq_u32((simde_uint32x4_t)(mask & (SolI32s){1, 2, 4, 8}));
}

SOL_INLINE SolU8s sol_shuffle8(SolU8s vector, SolU8s indexes) {
    return (SolU8s)simde_vqtbl1q_u8((simde_uint8x16_t)vector, (simde_uint8x16_t)indexes);
}

SOL_INLINE SolU8s sol_permute8(SolU8s vector, SolU8s indexes) { return sol_shuffle8(vector, indexes); }

SOL_INLINE SolU32s sol_permute32(SolU32s vector, SolU32s indexes) {
    return (SolU32s)sol_shuffle8((SolU8s)vector, (SolU8s)(indexes * 0x04040404 + 0x03020100));
}

SOL_INLINE SolU8s sol_bits_to_bytes(uint64_t bits) {
    SolU8s spread = sol_shuffle8((SolU8s)SOL_SPLAT(SolU16s, bits), (SolU8s)(SolU64s){0, 0x0101010101010101U});
    return (SolU8s)((SolU8s)((SolU64s)spread & 0x8040201008040201U) != 0) & 1;
}

SOL_INLINE size_t sol_compress32(void *target, SolU32s vector, uint32_t bits) {
    static const SolU32s chosen_lanes[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                             {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                             {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    SOL_STORE(target, sol_permute32(vector, chosen_lanes[bits]));
    return counts[bits];
}

SOL_INLINE SolU64s sol_multiply_halves(SolU64s a, SolU64s b) {
    return (SolU64s)simde_vmull_u32(simde_vmovn_u64((simde_uint64x2_t)a), simde_vmovn_u64((simde_uint64x2_t)b));
}
