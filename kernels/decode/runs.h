/* Cursors over Parquet's two run-structured integer encodings. The kernels of decode.h do the decoding. */
#pragma once

#include "kernels/decode/bytes.h"

/* The RLE and bit-packing hybrid, for levels, dictionary codes and booleans. */
typedef struct SolHybrid {
    SolBytes bytes; /* the runs after this one */
    unsigned width; /* at most 32 */
    size_t run_left;
    const uint8_t *packed; /* NULL in a run of `repeated` */
    size_t packed_bit;
    uint32_t repeated;
} SolHybrid;

SOL_INLINE SolHybrid sol_hybrid(SolBytes bytes, unsigned width) { return (SolHybrid){.bytes = bytes, .width = width}; }

/* Bare bits, as one packed run. */
SOL_INLINE SolHybrid sol_hybrid_packed(SolBytes bytes, unsigned width) {
    return (SolHybrid){.width = width, .run_left = sol_bytes_left(&bytes) * 8 / width, .packed = bytes.cursor};
}

/* Moves to a run that has values left. Returns false at the end of the bytes. */
SOL_INLINE bool sol_hybrid_find_run(SolHybrid *hybrid) {
    while (!hybrid->run_left) {
        uint64_t header;
        if (!sol_bytes_varint(&hybrid->bytes, &header) || header > UINT32_MAX)
            return false;
        size_t left = sol_bytes_left(&hybrid->bytes);
        size_t size = header & 1 ? (header >> 1) * hybrid->width : (hybrid->width + 7) / 8;
        hybrid->packed = header & 1 ? hybrid->bytes.cursor : NULL;
        hybrid->packed_bit = 0;
        hybrid->run_left = header & 1 ? (header >> 1) * 8 : header >> 1;
        if (SOL_UNLIKELY(size > left)) {
            /* Some writers leave out the padding of the last run. */
            hybrid->run_left = header & 1 ? left * 8 / hybrid->width : 0;
            size = left;
        }
        hybrid->repeated = (uint32_t)(sol_load32(hybrid->bytes.cursor) & ~(UINT64_MAX << (size * 8 % 64)));
        hybrid->bytes.cursor += size;
    }
    return true;
}

/* Passes over values of the current run. */
SOL_INLINE void sol_hybrid_advance(SolHybrid *hybrid, size_t count) {
    hybrid->run_left -= count;
    hybrid->packed_bit += count * hybrid->width;
}

/* If the next `count` values are known to be all `hybrid->repeated`, passes over them and returns true. */
SOL_INLINE bool sol_hybrid_take_repeated(SolHybrid *hybrid, size_t count) {
    if (!sol_hybrid_find_run(hybrid) || hybrid->packed || hybrid->run_left < count)
        return false;
    sol_hybrid_advance(hybrid, count);
    return true;
}

bool sol_hybrid_skip(SolHybrid *hybrid, size_t count);

/* DELTA_BINARY_PACKED. */
typedef struct SolDeltas {
    SolBytes bytes; /* what follows the current miniblock */
    size_t miniblocks_per_block;
    size_t miniblock_size;
    uint64_t unstarted; /* values after the current miniblock */
    SolBytes widths;    /* of the block's later miniblocks */
    uint64_t min_delta;
    uint64_t last_value;
    size_t miniblock_left;
    unsigned width;
    const uint8_t *packed;
    size_t packed_bit;
} SolDeltas;

/* These return false if the bytes are malformed or run out. */
bool sol_deltas_open(SolDeltas *delta, SolBytes bytes);
bool sol_deltas_next_miniblock(SolDeltas *delta);
/* What follows the values of a cursor that was just opened. */
bool sol_deltas_find_end(const SolDeltas *delta, SolBytes *rest);
