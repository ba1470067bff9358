/* Turning conditions into positions, and batches into their selected rows. */
#pragma once

#include "core/vector.h"
#include "kernels/dispatch.h"

/* Lists of positions have room for this many entries past their greatest length, so kernels store whole vectors. */
enum { SOL_POSITIONS_SLACK = 16 };

SOL_INLINE uint32_t *sol_positions_new(SolArena *arena, size_t rows) {
    return SOL_BUFFER(arena, uint32_t, rows + SOL_POSITIONS_SLACK);
}

/* Writes the positions of the non-zero bytes of `mask`, and returns their number. */
size_t sol_select_mask(const uint8_t *mask, size_t rows, uint32_t *positions);

/* sol_batch_take for strictly ascending positions, which allows faster ways. Copies nothing if all rows stay. */
SolBatch sol_batch_compact(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count);

/* The same for the `count` rows whose bytes in `mask` are set. */
SolBatch sol_batch_compress(SolArena *arena, const SolBatch *batch, const uint8_t *mask, size_t count);

/* sol_vector_flatten for a coded BOOLEAN vector. */
SolVector sol_lookup_booleans(SolArena *arena, const SolVector *coded, size_t rows);

typedef struct SolFilterKernels {
    size_t (*select)(const uint8_t *mask, size_t rows, uint32_t *positions);
    /* Copies the slots, of 1, 4, 8 or 16 bytes, where the mask is set. May write SOL_PADDING bytes past them. */
    void (*compress)(void *target, const void *source, size_t width, const uint8_t *mask, size_t rows);
    /* mask[i] = entries[codes[i]], for entries of 0 or 1. */
    void (*lookup)(uint8_t *mask, const uint8_t *entries, size_t entry_count, const uint32_t *codes, size_t rows);
} SolFilterKernels;

SOL_DECLARE_KERNELS(SolFilterKernels, filter)
