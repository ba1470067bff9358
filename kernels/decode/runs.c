/* The parts of the run cursors that read only headers. */
#include "kernels/decode/runs.h"

enum { MAX_BLOCK_SIZE = 1 << 24 };

bool sol_hybrid_skip(SolHybrid *hybrid, size_t count) {
    while (count) {
        if (!sol_hybrid_find_run(hybrid))
            return false;
        size_t step = SOL_MIN(count, hybrid->run_left);
        sol_hybrid_advance(hybrid, step);
        count -= step;
    }
    return true;
}

bool sol_deltas_open(SolDeltas *delta, SolBytes bytes) {
    uint64_t block_size;
    uint64_t miniblocks;
    uint64_t count;
    uint64_t first;
    if (!sol_bytes_varint(&bytes, &block_size) || !sol_bytes_varint(&bytes, &miniblocks) ||
        !sol_bytes_varint(&bytes, &count) || !sol_bytes_varint(&bytes, &first))
        return false;
    if (block_size > MAX_BLOCK_SIZE || !miniblocks || miniblocks > block_size || block_size % (miniblocks * 8))
        return false;
    /* The first value is a miniblock of its own: one delta of no width, from zero. */
    *delta = (SolDeltas){.bytes = bytes,
                         .miniblocks_per_block = miniblocks,
                         .miniblock_size = block_size / miniblocks,
                         .unstarted = count - (count > 0),
                         .min_delta = (uint64_t)sol_unzigzag(first),
                         .miniblock_left = count > 0,
                         .packed = bytes.cursor};
    return true;
}

static bool begin_block(SolDeltas *delta) {
    uint64_t min_delta;
    if (!sol_bytes_varint(&delta->bytes, &min_delta) || sol_bytes_left(&delta->bytes) < delta->miniblocks_per_block)
        return false;
    delta->min_delta = (uint64_t)sol_unzigzag(min_delta);
    delta->widths = (SolBytes){delta->bytes.cursor, delta->bytes.cursor + delta->miniblocks_per_block};
    delta->bytes.cursor = delta->widths.end;
    return true;
}

bool sol_deltas_next_miniblock(SolDeltas *delta) {
    if (!delta->unstarted || (delta->widths.cursor == delta->widths.end && !begin_block(delta)))
        return false;
    delta->width = *delta->widths.cursor++;
    delta->miniblock_left = SOL_MIN(delta->miniblock_size, delta->unstarted);
    delta->unstarted -= delta->miniblock_left;
    size_t left = sol_bytes_left(&delta->bytes);
    if (delta->width > 64 || delta->miniblock_left * delta->width > left * 8)
        return false;
    delta->packed = delta->bytes.cursor;
    delta->packed_bit = 0;
    delta->bytes.cursor += SOL_MIN(left, delta->miniblock_size / 8 * delta->width);
    return true;
}

bool sol_deltas_find_end(const SolDeltas *delta, SolBytes *rest) {
    SolDeltas ahead = *delta;
    while (ahead.unstarted)
        if (!sol_deltas_next_miniblock(&ahead))
            return false;
    *rest = ahead.bytes;
    return true;
}
