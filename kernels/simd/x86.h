/* What the x86 back ends have in common. */
#pragma once

#include "kernels/simd/types.h"

#include <immintrin.h>

/* The low `count` bits of `word`. Only the low byte of `count` is looked at. */
SOL_INLINE uint64_t sol_low_bits(uint64_t word, uint64_t count) { return _bzhi_u64(word, (unsigned)count); }

#define SOL_DEFINE_WIDEN(name, Vector, convert, load)                                                                  \
    SOL_INLINE Vector name(const void *source) { return (Vector)convert(load(source)); }
