/* What NEON and plain C both do a lane at a time: with so few lanes, no instruction does better. */
#pragma once

#include "kernels/simd/maskless.h"

#define SOL_EACH_LANE(lane, count) _Pragma("GCC unroll 16") for (size_t lane = 0; lane < (count); lane++)

#define SOL_DEFINE_COMPRESS(name, Vector, Lane, Bits)                                                                  \
    SOL_INLINE size_t name(void *target, Vector vector, Bits bits) {                                                   \
        size_t count = 0;                                                                                              \
        SOL_EACH_LANE(lane, sizeof(Vector) / sizeof(Lane)) {                                                           \
            Lane value = vector[lane];                                                                                 \
            memcpy((char *)target + count * sizeof value, &value, sizeof value);                                       \
            count += bits >> lane & 1;                                                                                 \
        }                                                                                                              \
        return count;                                                                                                  \
    }

#define SOL_DEFINE_EXPAND(name, Vector, Lane, load)                                                                    \
    SOL_INLINE Vector name(const void *source, uint32_t bits) {                                                        \
        Vector vector = {0};                                                                                           \
        size_t count = 0;                                                                                              \
        SOL_EACH_LANE(lane, sizeof(Vector) / sizeof(Lane)) {                                                           \
            Lane chosen = bits >> lane & 1;                                                                            \
            vector[lane] = load((const char *)source + count * sizeof(Lane)) & -chosen;                                \
            count += chosen;                                                                                           \
        }                                                                                                              \
        return vector;                                                                                                 \
    }

#define SOL_DEFINE_GATHER(name, Vector, Lane, load)                                                                    \
    SOL_INLINE Vector name(const void *base, Vector indexes) {                                                         \
        Vector vector = {0};                                                                                           \
        SOL_EACH_LANE(lane, sizeof(Vector) / sizeof(Lane)) {                                                           \
            vector[lane] = load((const char *)base + indexes[lane] * sizeof(Lane));                                    \
        }                                                                                                              \
        return vector;                                                                                                 \
    }

#define SOL_DEFINE_WIDEN(name, Vector, Narrow, lanes)                                                                  \
    SOL_INLINE Vector name(const void *source) {                                                                       \
        Narrow __attribute__((vector_size(sizeof(Narrow) * (lanes)))) narrow;                                          \
        memcpy(&narrow, source, sizeof narrow);                                                                        \
        return __builtin_convertvector(narrow, Vector);                                                                \
    }

#define SOL_DEFINE_NARROW(name, Vector, Narrow, lanes)                                                                 \
    SOL_INLINE void name(void *target, Vector vector) {                                                                \
        typedef Narrow Narrowed __attribute__((vector_size(sizeof(Narrow) * (lanes))));                                \
        Narrowed narrow = __builtin_convertvector(vector, Narrowed);                                                   \
        memcpy(target, &narrow, sizeof narrow);                                                                        \
    }

SOL_DEFINE_COMPRESS(sol_compress8, SolU8s, uint8_t, uint64_t)
SOL_DEFINE_COMPRESS(sol_compress64, SolU64s, uint64_t, uint32_t)
SOL_DEFINE_EXPAND(sol_expand32, SolU32s, uint32_t, sol_load32)
SOL_DEFINE_EXPAND(sol_expand64, SolU64s, uint64_t, sol_load64)
SOL_DEFINE_GATHER(sol_gather32, SolU32s, uint32_t, sol_load32)
SOL_DEFINE_GATHER(sol_gather64, SolU64s, uint64_t, sol_load64)

SOL_DEFINE_WIDEN(sol_widen_u8_to32, SolU32s, uint8_t, SOL_LANES32)
SOL_DEFINE_WIDEN(sol_widen_i8_to32, SolI32s, int8_t, SOL_LANES32)
SOL_DEFINE_WIDEN(sol_widen_u16_to32, SolU32s, uint16_t, SOL_LANES32)
SOL_DEFINE_WIDEN(sol_widen_i16_to32, SolI32s, int16_t, SOL_LANES32)
SOL_DEFINE_WIDEN(sol_widen_u8_to64, SolU64s, uint8_t, SOL_LANES64)
SOL_DEFINE_WIDEN(sol_widen_i8_to64, SolI64s, int8_t, SOL_LANES64)
SOL_DEFINE_WIDEN(sol_widen_i16_to64, SolI64s, int16_t, SOL_LANES64)
SOL_DEFINE_WIDEN(sol_widen_u32_to64, SolU64s, uint32_t, SOL_LANES64)
SOL_DEFINE_WIDEN(sol_widen_i32_to64, SolI64s, int32_t, SOL_LANES64)

SOL_DEFINE_NARROW(sol_narrow32_to8, SolU32s, uint8_t, SOL_LANES32)
SOL_DEFINE_NARROW(sol_narrow32_to16, SolU32s, uint16_t, SOL_LANES32)
SOL_DEFINE_NARROW(sol_narrow64_to32, SolU64s, uint32_t, SOL_LANES64)

SOL_INLINE uint32_t sol_bits64(SolI64s mask) { return (uint32_t)((mask[0] & 1) | (mask[1] & 2)); }
SOL_INLINE SolU8s sol_repeat_block(const void *source) { return sol_load_vector(source); }
