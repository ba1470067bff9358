/* Compiler attributes and the small helpers that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Aligned to 8 bytes only, as Arrow's decimal buffers are. */
typedef __int128 SolInt128 __attribute__((aligned(8)));
typedef unsigned __int128 SolUint128 __attribute__((aligned(8)));

#define SOL_INLINE static inline __attribute__((always_inline))
#define SOL_NOINLINE __attribute__((noinline))
#define SOL_UNUSED __attribute__((unused))
#define SOL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define SOL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SOL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define SOL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SOL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SOL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SOL_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define SOL_SWAP(a, b)                                                                                                 \
    do {                                                                                                               \
        __typeof__(a) swapped = (a);                                                                                   \
        (a) = (b);                                                                                                     \
        (b) = swapped;                                                                                                 \
    } while (0)

#define SOL_KIB ((size_t)1 << 10)
#define SOL_MIB ((size_t)1 << 20)
#define SOL_GIB ((size_t)1 << 30)

SOL_INLINE size_t sol_ceil_div(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
SOL_INLINE size_t sol_round_up(size_t value, size_t multiple) { return sol_ceil_div(value, multiple) * multiple; }

/* The number of bits that `value` needs: 0 for 0. */
SOL_INLINE unsigned sol_bit_width(uint64_t value) { return value ? 64U - (unsigned)__builtin_clzll(value) : 0; }
SOL_INLINE size_t sol_next_power_of_two(size_t value) { return value <= 1 ? 1 : (size_t)1 << sol_bit_width(value - 1); }

/* Unaligned little-endian loads. */
SOL_INLINE uint32_t sol_load32(const void *source) {
    uint32_t value;
    memcpy(&value, source, sizeof value);
    return value;
}

SOL_INLINE uint64_t sol_load64(const void *source) {
    uint64_t value;
    memcpy(&value, source, sizeof value);
    return value;
}
