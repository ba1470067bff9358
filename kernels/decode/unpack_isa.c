/* Bit unpacking: a byte permute brings each value's bytes into its lane, and a shift and a mask finish it. */
#include "kernels/decode/decode.h"
#include "kernels/simd/simd.h"

/* A value may start at any bit of its first byte, so a lane holds it whole only up to these widths. */
enum { MAX_LANE_WIDTH32 = 32 - 7, MAX_LANE_WIDTH64 = 64 - 7 };

SOL_INLINE uint64_t unpack_one(const uint8_t *packed, size_t bit, unsigned width) {
    const uint8_t *bytes = packed + bit / 8;
    uint64_t bits = sol_load64(bytes) >> bit % 8 | (uint64_t)bytes[8] << 1 << (63 - bit % 8);
    return bits & sol_first_bits(width);
}

/* A vector of values, the first of which starts `phase` bits into `bytes`. */
SOL_INLINE SolU32s unpack32(const uint8_t *bytes, unsigned phase, unsigned width) {
    SolU32s starts = sol_iota32() * width + phase;
    uint32_t mask = (uint32_t)sol_first_bits(width);
    if (width <= MAX_LANE_WIDTH32) {
        SolU32s indexes = (starts >> 3) * 0x01010101 + 0x03020100;
        return (SolU32s)sol_permute8(SOL_LOAD(SolU8s, bytes), (SolU8s)indexes) >> (starts & 7) & mask;
    }
    SolU32s low = sol_permute32(SOL_LOAD(SolU32s, bytes), starts >> 5);
    SolU32s high = sol_permute32(SOL_LOAD(SolU32s, bytes + 4), starts >> 5);
    return (low >> (starts & 31) | high << 1 << (~starts & 31)) & mask;
}

SOL_INLINE SolU64s unpack64(const uint8_t *bytes, unsigned phase, unsigned width) {
    if (width > MAX_LANE_WIDTH64) {
        SolU64s values = {0};
        for (size_t i = 0; i < SOL_LANES64; i++)
            values[i] = unpack_one(bytes, phase + i * width, width);
        return values;
    }
    SolU32s starts = (sol_iota32() >> 1) * width + phase;
    SolU64s indexes = (SolU64s)((starts >> 3) * 0x01010101) + 0x0706050403020100U;
    SolU64s lanes = (SolU64s)sol_permute8(SOL_LOAD(SolU8s, bytes), (SolU8s)indexes);
    return lanes >> ((SolU64s)starts & 7) & sol_first_bits(width);
}

/* Eight values fill whole bytes, so where a vector holds a multiple of eight the phase stays as it began, and the
 * compiler can keep the permutation in a register. */
SOL_INLINE unsigned phase_at(size_t bit, size_t first_bit, size_t lanes) { return (lanes % 8 ? bit : first_bit) % 8; }

/* Runs are written this many vectors at a time, so that most short ones take one turn of a loop, and no misprediction.
 */
enum { STRIDE_VECTORS = SOL_SIMD_BYTES == 16 ? 4 : 128 / SOL_SIMD_BYTES, STRIDE = STRIDE_VECTORS * SOL_LANES32 };

/* Returns a vector with a sign bit set if some value is above `largest`. */
SOL_INLINE SolU32s unpack_run(const SolHybrid *run, uint32_t *values, size_t count, uint32_t largest, unsigned width) {
    SolU32s excess = {0};
    const uint8_t *packed = run->packed + run->packed_bit / 8;
    unsigned phase = run->packed_bit % 8;
    for (int32_t left = (int32_t)count; left > 0; left -= STRIDE, values += STRIDE, packed += STRIDE / 8 * width) {
#pragma GCC unroll 4
        for (unsigned i = 0; i < STRIDE; i += SOL_LANES32) {
            unsigned bit = phase + i % 8 * width;
            SolU32s lanes = unpack32(packed + i / 8 * width + bit / 8, bit % 8, width);
            SOL_STORE(values + i, lanes);
            excess |= (lanes | (largest - lanes)) & (SolU32s)((SolI32s)(sol_iota32() + i) < left);
        }
    }
    return excess;
}

SOL_INLINE void repeat_run(uint32_t value, uint32_t *values, size_t count) {
    for (uint32_t *end = values + count; values < end; values += STRIDE) {
#pragma GCC unroll 4
        for (unsigned i = 0; i < STRIDE; i += SOL_LANES32)
            SOL_STORE(values + i, SOL_SPLAT(SolU32s, value));
    }
}

SOL_INLINE bool decode_runs(SolHybrid *cursor, uint32_t *values, size_t count, uint32_t limit, unsigned width) {
    SolHybrid run = *cursor;
    SolU32s excess = {0};
    while (count) {
        if (!sol_hybrid_find_run(&run))
            return false;
        size_t step = SOL_MIN(count, run.run_left);
        if (run.packed) {
            excess |= unpack_run(&run, values, step, limit - 1, width);
        } else {
            if (run.repeated >= limit)
                return false;
            repeat_run(run.repeated, values, step);
        }
        sol_hybrid_advance(&run, step);
        values += step;
        count -= step;
    }
    *cursor = run;
    return !sol_bits32((SolI32s)excess < 0);
}

static bool decode_hybrid(SolHybrid *hybrid, uint32_t *values, size_t count, uint32_t limit) {
    /* Two copies of the loop, each without the test of the width. */
    if (hybrid->width <= MAX_LANE_WIDTH32)
        return decode_runs(hybrid, values, count, limit, hybrid->width);
    return decode_runs(hybrid, values, count, limit, hybrid->width);
}

static bool decode_hybrid_bits(SolHybrid *hybrid, uint8_t *values, size_t count) {
    SolHybrid run = *hybrid;
    while (count) {
        if (!sol_hybrid_find_run(&run) || (!run.packed && run.repeated > 1))
            return false;
        size_t step = SOL_MIN(count, run.run_left);
        if (run.packed) {
            for (size_t i = 0; i < step; i += SOL_LANES8)
                SOL_STORE(values + i, sol_bits_to_bytes(unpack_one(run.packed, run.packed_bit + i, SOL_LANES8)));
        } else {
            for (size_t i = 0; i < step; i += SOL_LANES8)
                SOL_STORE(values + i, SOL_SPLAT(SolU8s, run.repeated));
        }
        sol_hybrid_advance(&run, step);
        values += step;
        count -= step;
    }
    *hybrid = run;
    return true;
}

SOL_INLINE void sum_miniblock32(SolDeltas *delta, uint32_t *values, size_t count) {
    const SolDeltas block = *delta;
    SolU32s before = SOL_SPLAT(SolU32s, block.last_value);
    for (size_t i = 0, bit = block.packed_bit; i < count; i += SOL_LANES32, bit += SOL_LANES32 * block.width) {
        SolU32s deltas = unpack32(block.packed + bit / 8, phase_at(bit, block.packed_bit, SOL_LANES32), block.width);
        SolU32s sums = sol_prefix_sum32(deltas + (uint32_t)block.min_delta);
        SOL_STORE(values + i, before + sums);
        before += sol_last_lane32(sums);
    }
    delta->last_value = values[count - 1];
}

/* Some writers work out the deltas of 32-bit values in 64 bits. */
static void sum_overwide_miniblock32(SolDeltas *delta, uint32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t packed = unpack_one(delta->packed, delta->packed_bit + i * delta->width, delta->width);
        delta->last_value += delta->min_delta + packed;
        values[i] = (uint32_t)delta->last_value;
    }
}

SOL_INLINE void sum_miniblock64(SolDeltas *delta, uint64_t *values, size_t count) {
    const SolDeltas block = *delta;
    SolU64s before = SOL_SPLAT(SolU64s, block.last_value);
    for (size_t i = 0, bit = block.packed_bit; i < count; i += SOL_LANES64, bit += SOL_LANES64 * block.width) {
        SolU64s deltas = unpack64(block.packed + bit / 8, phase_at(bit, block.packed_bit, SOL_LANES64), block.width);
        SolU64s sums = sol_prefix_sum64(deltas + block.min_delta);
        SOL_STORE(values + i, before + sums);
        before += (SolU64s)sol_permute32((SolU32s)sums, (sol_iota32() & 1) + (SOL_LANES32 - 2));
    }
    delta->last_value = values[count - 1];
}

SOL_INLINE bool decode_delta(SolDeltas *delta, void *values, size_t count, size_t value_size) {
    for (size_t done = 0; done < count;) {
        if (!delta->miniblock_left && !sol_deltas_next_miniblock(delta))
            return false;
        size_t step = SOL_MIN(count - done, delta->miniblock_left);
        if (value_size == sizeof(uint64_t))
            sum_miniblock64(delta, (uint64_t *)values + done, step);
        else if (delta->width <= 32)
            sum_miniblock32(delta, (uint32_t *)values + done, step);
        else
            sum_overwide_miniblock32(delta, (uint32_t *)values + done, step);
        delta->miniblock_left -= step;
        delta->packed_bit += step * delta->width;
        done += step;
    }
    return true;
}

static bool decode_delta32(SolDeltas *delta, uint32_t *values, size_t count) {
    return decode_delta(delta, values, count, sizeof *values);
}

static bool decode_delta64(SolDeltas *delta, uint64_t *values, size_t count) {
    return decode_delta(delta, values, count, sizeof *values);
}

const SolUnpackKernels SOL_KERNELS(unpack) = {decode_hybrid, decode_hybrid_bits, decode_delta32, decode_delta64};
