/* Searching many arrays, a vector of elements at a time. */
#pragma once

#include "core/vector.h"
#include "kernels/dispatch.h"

typedef struct SolSearchKernels {
    /* For each array, 1 + the index of the first element that equals the row's value, or 0. The values are flat or
     * constant, and are strings or integers of 4 or 8 bytes. Whether a row is NULL is not looked at. */
    void (*find)(const SolVector *arrays, const SolVector *values, size_t rows, int64_t *places);
} SolSearchKernels;

SOL_DECLARE_KERNELS(SolSearchKernels, search)
