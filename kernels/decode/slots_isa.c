/* Moving decoded values into their rows' slots, and from stored widths into ours. */
#include "kernels/decode/decode.h"
#include "kernels/simd/simd.h"

static size_t count_valid(const uint8_t *valid, size_t rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i += 64)
        count += (size_t)__builtin_popcountll(sol_nonzero_bits(valid + i) & sol_first_bits(rows - i));
    return count;
}

static size_t rank_valid(const uint8_t *valid, const uint32_t *positions, size_t count, uint32_t *ranks,
                         uint8_t *taken_valid) {
    size_t ranked = 0;
    uint32_t before = 0;
    for (size_t i = 0, first_row = 0; i < count; first_row += 64) {
        uint64_t bits = sol_nonzero_bits(valid + first_row);
        for (; i < count && positions[i] < first_row + 64; i++) {
            uint64_t up_to_row = bits << (63 - positions[i] % 64);
            ranks[ranked] = before + (uint32_t)__builtin_popcountll(up_to_row) - 1;
            taken_valid[i] = up_to_row >> 63;
            ranked += up_to_row >> 63;
        }
        before += (uint32_t)__builtin_popcountll(bits);
    }
    return ranked;
}

static void spread_codes(uint32_t *target, const uint32_t *dense, const uint8_t *valid, size_t rows,
                         uint32_t null_code) {
    for (size_t i = 0; i < rows; i += SOL_LANES32) {
        SolI32s is_valid = sol_widen_u8_to32(valid + i) != 0;
        uint32_t bits = sol_bits32(is_valid);
        SOL_STORE(target + i, sol_expand32(dense, bits) | (~(SolU32s)is_valid & null_code));
        dense += __builtin_popcount(bits);
    }
}

static void spread64(uint64_t *target, const uint64_t *dense, const uint8_t *valid, size_t rows) {
    for (size_t i = 0; i < rows; i += SOL_LANES64) {
        uint32_t bits = sol_bits64(sol_widen_u8_to64(valid + i) != 0);
        SOL_STORE(target + i, sol_expand64(dense, bits));
        dense += __builtin_popcount(bits);
    }
}

/* A slot of 16 bytes is two lanes that share a validity. */
static void spread128(uint64_t *target, const uint64_t *dense, const uint8_t *valid, size_t rows) {
    for (size_t i = 0; i < rows; i += SOL_LANES64 / 2) {
        SolU32s is_valid = sol_permute32(sol_widen_u8_to32(valid + i), sol_iota32() / 4);
        uint32_t bits = sol_bits64((SolU64s)is_valid != 0);
        SOL_STORE(target + 2 * i, sol_expand64(dense, bits));
        dense += __builtin_popcount(bits);
    }
}

SOL_INLINE void spread_small(uint8_t *target, const uint8_t *dense, const uint8_t *valid, size_t rows, size_t width) {
    for (size_t i = 0; i < rows; i += SOL_LANES32) {
        uint32_t bits = sol_bits32(sol_widen_u8_to32(valid + i) != 0);
        SolU32s widened = width == 1 ? sol_widen_u8_to32(dense) : sol_widen_u16_to32(dense);
        if (width == 1)
            sol_narrow32_to8(target + i, sol_expand32(&widened, bits));
        else
            sol_narrow32_to16(target + 2 * i, sol_expand32(&widened, bits));
        dense += width * (size_t)__builtin_popcount(bits);
    }
}

static void spread(void *target, const void *dense, const uint8_t *valid, size_t rows, size_t width) {
    switch (width) {
    case 1: spread_small(target, dense, valid, rows, 1); break;
    case 2: spread_small(target, dense, valid, rows, 2); break;
    case 4: spread_codes(target, dense, valid, rows, 0); break;
    case 8: spread64(target, dense, valid, rows); break;
    default: spread128(target, dense, valid, rows);
    }
}

static void join_streams(uint8_t *target, const uint8_t *streams, size_t stride, size_t count, size_t width) {
    if (width == 4) {
        for (size_t i = 0; i < count; i += SOL_LANES32) {
            SolU32s values = {0};
#pragma GCC unroll 4
            for (unsigned k = 0; k < 4; k++)
                values |= sol_widen_u8_to32(streams + k * stride + i) << 8 * k;
            SOL_STORE(target + 4 * i, values);
        }
    } else if (width == 8) {
        for (size_t i = 0; i < count; i += SOL_LANES64) {
            SolU64s values = {0};
#pragma GCC unroll 8
            for (unsigned k = 0; k < 8; k++)
                values |= sol_widen_u8_to64(streams + k * stride + i) << 8 * k;
            SOL_STORE(target + 8 * i, values);
        }
    } else {
        for (size_t k = 0; k < width; k++)
            for (size_t i = 0; i < count; i++)
                target[i * width + k] = streams[k * stride + i];
    }
}

/* Each lane takes the 8 bytes that start its number, reversed, and an arithmetic shift drops the next number's. */
static void load_short_big_endian(int64_t *target, const uint8_t *source, size_t count, unsigned width) {
    SolU64s indexes = (SolU64s)((sol_iota32() >> 1) * width * 0x01010101) + 0x0001020304050607U;
    for (size_t i = 0; i < count; i += SOL_LANES64) {
        SolI64s lanes = (SolI64s)sol_permute8(SOL_LOAD(SolU8s, source + i * width), (SolU8s)indexes);
        SOL_STORE(target + i, lanes >> (64 - 8 * width));
    }
}

static bool load_big_endian(int64_t *target, const uint8_t *source, size_t count, size_t width) {
    if (width <= 8) {
        load_short_big_endian(target, source, count, (unsigned)width);
        return true;
    }
    uint64_t misfits = 0;
    for (size_t i = 0; i < count; i++, source += width) {
        target[i] = (int64_t)__builtin_bswap64(sol_load64(source + width - 8));
        misfits |= sol_load64(source) ^ (uint64_t)(target[i] >> 63);
    }
    return !(misfits & sol_first_bits(8 * (width - 8)));
}

static void widen32(int64_t *target, const int32_t *source, size_t count) {
    for (size_t i = 0; i < count; i += SOL_LANES64)
        SOL_STORE(target + i, sol_widen_i32_to64(source + i));
}

static bool all_within(const int64_t *values, size_t count, int64_t min, int64_t max) {
    uint64_t greatest_offset = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)values[i] - (uint64_t)min;
        greatest_offset = SOL_MAX(greatest_offset, offset);
    }
    return greatest_offset <= (uint64_t)max - (uint64_t)min;
}

const SolSlotKernels SOL_KERNELS(slot) = {count_valid,  rank_valid,      spread,  spread_codes,
                                          join_streams, load_big_endian, widen32, all_within};
