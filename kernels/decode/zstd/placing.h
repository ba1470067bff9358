/* For sequences_isa.c: from what was parsed of a batch of sequences to where their bytes come from and go. It takes
 * three passes, because in one loop a vector's steps would wait for one another. */
#pragma once

#include "kernels/decode/zstd/sequences.h"
#include "kernels/simd/simd.h"

enum { BATCH = 256, ROOM = BATCH + SOL_LANES32, SHORT_LITERALS = 16, SHORT_MATCH = 16, NEAR_OFFSET = 16 };
#define AWKWARD 0x80000000U

typedef struct Lengths {
    uint32_t index, literals, match;
} Lengths;

typedef struct Batch {
    /* From parsing to placing. */
    _Alignas(SOL_SIMD_BYTES) uint32_t fields[BATCH]; /* the low half of the sum of the states */
    uint32_t extra_bits[BATCH];                      /* from the top down */
    /* Within placing. */
    uint32_t literal_lengths[ROOM];
    uint32_t match_lengths[ROOM];
    uint32_t offsets[ROOM];
    /* From placing to moving. */
    uint32_t literal_sources[BATCH];
    uint32_t match_sources[BATCH];
    uint32_t match_targets[BATCH];
    uint32_t literal_targets[ROOM]; /* marked AWKWARD unless two short moves do for the sequence */
    /* Those of the sequences that were parsed slowly, which `fields` leaves out. */
    size_t long_count;
    Lengths long_lengths[BATCH];
} Batch;

/* Moves `counts` bits from the top of `extra_bits` to the end of `prefixes`. */
SOL_INLINE SolU32s take_bits(SolU32s prefixes, SolU32s counts, SolU32s *extra_bits) {
    SolU32s numbers = prefixes << counts | *extra_bits >> 1 >> (31 - counts);
    *extra_bits <<= counts;
    return numbers;
}

/* Empty sequences fill the last vector. */
SOL_INLINE void spell_numbers(Batch *batch, size_t count) {
    for (size_t i = 0; i < count; i += SOL_LANES32) {
        SolU32s fields = SOL_LOAD(SolU32s, batch->fields + i);
        SolU32s bits = SOL_LOAD(SolU32s, batch->extra_bits + i);
        SOL_STORE(batch->offsets + i, take_bits(SOL_SPLAT(SolU32s, 1), fields >> SOL_ZSTD_OFFSET_BITS_AT & 31, &bits));
        SOL_STORE(batch->match_lengths + i,
                  take_bits(fields >> SOL_ZSTD_MATCH_PREFIX_AT & 31, fields >> SOL_ZSTD_MATCH_BITS_AT & 31, &bits) +
                      SOL_ZSTD_MIN_MATCH);
        SOL_STORE(batch->literal_lengths + i,
                  take_bits(fields >> SOL_ZSTD_LITERALS_PREFIX_AT, fields >> SOL_ZSTD_LITERALS_BITS_AT & 31, &bits));
    }
    for (; batch->long_count; batch->long_count--) {
        Lengths lengths = batch->long_lengths[batch->long_count - 1];
        batch->literal_lengths[lengths.index] = lengths.literals;
        batch->match_lengths[lengths.index] = lengths.match;
    }
    SOL_STORE(batch->offsets + count, (SolU32s){0});
    SOL_STORE(batch->match_lengths + count, (SolU32s){0});
    SOL_STORE(batch->literal_lengths + count, (SolU32s){0});
}

/* A lane's first three bytes stand for the recent offsets after its sequence, and each holds the index of the byte
 * that it comes from. A byte that holds its own is an origin: the first, if the sequence brings a new offset, and the
 * fourth, which in lane k stands for recent offset k before the vector. Returns each byte's origin. */
SOL_INLINE SolU32s trace_offsets(SolU32s choices) {
    /* For each choice, which of the lane's `sources` become the recent offsets: the three before it, or a new one. */
    const SolU32s orders = {0x80020100, 0x80020001, 0x80010002, 0x80010003};
    const SolU32s firsts = sol_iota32() * 4;
    const SolU32s earlier = SOL_SELECT(firsts == 0, SOL_SPLAT(SolU32s, 0x0B0703), (firsts - 4) * 0x010101 + 0x020100);
    const SolU32s sources = earlier | firsts << 24;
    SolU32s picks = sol_permute32(orders, choices) | firsts % 16 * 0x010101;
    SolU8s origins = sol_shuffle8((SolU8s)sources, (SolU8s)picks) | (SolU8s)((firsts + 3) << 24);
#pragma GCC unroll 4
    for (uint32_t hops = 1; hops < SOL_LANES32; hops *= 2)
        origins = sol_permute8(origins, origins);
    return (SolU32s)origins;
}

/* The offsets that the low bytes of `origins` stand for. */
SOL_INLINE SolU32s look_up_offsets(SolU32s origins, SolU32s recent, SolU32s new_offsets) {
    SolU32s lanes = origins >> 2 & (SOL_LANES32 - 1);
    return SOL_SELECT((SolI32s)(origins << 31) >> 31, sol_permute32(recent, lanes), sol_permute32(new_offsets, lanes));
}

/* Values over 3 are new offsets, plus 3. The others choose a recent one, or the latest less one. */
SOL_INLINE void resolve_offsets(Batch *batch, size_t count, uint32_t *recent_offsets) {
    enum { NEW = SOL_ZSTD_RECENT_OFFSETS, FIRST_RECENT = 3, SIZE = SOL_ZSTD_RECENT_OFFSETS * sizeof(uint32_t) };
    SolU32s recent = (SolU32s)sol_load_partial(recent_offsets, SIZE);
    for (size_t i = 0; i < count; i += SOL_LANES32) {
        SolU32s values = SOL_LOAD(SolU32s, batch->offsets + i);
        SolU32s literals = SOL_LOAD(SolU32s, batch->literal_lengths + i);
        SolU32s choices = values + (SolU32s)((SolI32s)-literals >> 31); /* after literals, one less */
        SolU32s origins = trace_offsets(sol_min_u32(choices, SOL_SPLAT(SolU32s, NEW)));
        SolU32s new_offsets = values - NEW;
        for (uint32_t derived = sol_equal_bits32(new_offsets | literals, (SolU32s){0}); SOL_UNLIKELY(derived);
             derived &= derived - 1) {
            SolU32s before = sol_slide_up32(origins, 1) | (SolU32s){FIRST_RECENT};
            SolU32s latest = look_up_offsets(before, recent, new_offsets);
            new_offsets |= (latest - 1) & (SolU32s)(sol_iota32() == (uint32_t)__builtin_ctz(derived));
        }
        SOL_STORE(batch->offsets + i, look_up_offsets(origins, recent, new_offsets));
        recent = look_up_offsets(sol_last_lane32(origins) >> sol_iota32() % 4 * 8, recent, new_offsets);
    }
    sol_store_partial(recent_offsets, (SolU8s)recent, SIZE);
}

/* In sorted numbers, each match reads what the one before wrote, so it would wait for that store. This points such a
 * match at what the one before read. */
SOL_INLINE SolU32s bypass_recent_matches(SolU32s offsets, SolU32s literals, SolU32s matches) {
    SolU32s room = sol_slide_up32(matches, 1);
    SolU32s chained = (SolU32s) ~((SolI32s)((room + literals - offsets) | (offsets - literals - matches)) >> 31);
#pragma GCC unroll 4
    for (uint32_t step = 1; step < SOL_LANES32; step *= 2) {
        offsets += sol_slide_up32(offsets, step) & chained;
        chained &= sol_slide_up32(chained, step);
    }
    return offsets;
}

/* Adds to the two counts of bytes. Returns false if a match starts outside the output. */
SOL_INLINE bool find_places(Batch *batch, size_t count, uint32_t *literal_count, uint32_t *output_count) {
    SolU32s literals_done = SOL_SPLAT(SolU32s, *literal_count);
    SolU32s output_done = SOL_SPLAT(SolU32s, *output_count);
    SolU32s negative_if_outside = {0};
    for (size_t i = 0; i < count; i += SOL_LANES32) {
        SolU32s literals = SOL_LOAD(SolU32s, batch->literal_lengths + i);
        SolU32s matches = SOL_LOAD(SolU32s, batch->match_lengths + i);
        SolU32s offsets = SOL_LOAD(SolU32s, batch->offsets + i);
        SolU32s literal_ends = sol_prefix_sum32(literals);
        SolU32s ends = sol_prefix_sum32(literals + matches);
        SolU32s match_targets = output_done + ends - matches;
        negative_if_outside |= (match_targets - offsets) | (offsets - 1);
        if (__builtin_popcount(sol_bits32((SolI32s)offsets <= NEAR_OFFSET)) > SOL_LANES32 / 2)
            offsets = bypass_recent_matches(offsets, literals, matches);
        SolU32s negative_if_awkward = (SHORT_LITERALS - literals) | (SHORT_MATCH - matches) | (offsets - matches);
        SOL_STORE(batch->literal_sources + i, literals_done + literal_ends - literals);
        SOL_STORE(batch->literal_targets + i, (match_targets - literals) | (negative_if_awkward & AWKWARD));
        SOL_STORE(batch->match_sources + i, match_targets - offsets);
        SOL_STORE(batch->match_targets + i, match_targets);
        literals_done += sol_last_lane32(literal_ends);
        output_done += sol_last_lane32(ends);
    }
    *literal_count = literals_done[0];
    *output_count = batch->literal_targets[count] = output_done[0];
    return !sol_bits32((SolI32s)negative_if_outside < 0);
}

static SOL_NOINLINE bool place_batch(Batch *batch, size_t count, uint32_t *recent_offsets, uint32_t *literal_count,
                                     uint32_t *output_count) {
    spell_numbers(batch, count);
    resolve_offsets(batch, count, recent_offsets);
    return find_places(batch, count, literal_count, output_count);
}
