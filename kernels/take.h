/* Gathering at ascending positions. Close positions are picked from whole vectors of the source by permutes. */
#pragma once

#include "kernels/dispatch.h"

typedef struct SolTakeKernels {
    /* sol_gather for strictly ascending positions among `rows` slots. Touches nothing past either side's end. */
    void (*ascending)(void *target, const void *source, size_t rows, const uint32_t *positions, size_t count,
                      size_t width);
} SolTakeKernels;

SOL_DECLARE_KERNELS(SolTakeKernels, take)
