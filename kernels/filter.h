/* Turning conditions into positions, and batches into their selected rows. */
#pragma once

#include "core/vector.h"

/* Lists of positions have room for this many entries past their greatest length, so kernels store whole vectors. */
enum { SOL_POSITIONS_SLACK = 16 };

SOL_INLINE uint32_t *sol_positions_new(SolArena *arena, size_t rows) {
    return SOL_BUFFER(arena, uint32_t, rows + SOL_POSITIONS_SLACK);
}

/* Writes the positions of the non-zero bytes of `mask`, and returns their number. */
size_t sol_select_mask(const uint8_t *mask, size_t rows, uint32_t *positions);

/* sol_batch_take for strictly ascending positions, which allows faster ways. Copies nothing if all rows stay. */
SolBatch sol_batch_compact(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count);
