/* Vector arithmetic on decimals of up to 100 bits. No vector unit multiplies 128-bit numbers, so each number is held
 * as its low word, which wrapping arithmetic keeps exact, and as a double, which is near enough to settle the rest. */
#pragma once

#include "kernels/functions/numeric.h"

typedef struct SolEstimates {
    uint64_t *low;
    double *near;
} SolEstimates;

enum { SOL_MOST_ESTIMATE_DROP = 15 };

typedef struct SolEstimateKernels {
    /* source * 10^shift, from I64 or I128, for a shift of 0 to 22. Returns false if a value is too large. */
    bool (*load)(SolLayout layout, const void *source, int shift, size_t rows, SolEstimates result);
    /* Adds, subtracts or multiplies two sets of loaded values, into `a`. */
    void (*combine)(SolOperator operation, SolEstimates a, SolEstimates b, size_t rows);
    /* source / 10^drop, half up, for a precision over 18. Returns false if a value is too large, or may not fit. */
    bool (*store)(SolEstimates source, int drop, int precision, size_t rows, SolInt128 *result);
} SolEstimateKernels;

SOL_DECLARE_KERNELS(SolEstimateKernels, estimate)

/* The kernels' first and last steps on vectors. They also return false for the types and shifts that they lack. */
bool sol_estimates_load(SolArena *arena, const SolVector *vector, int shift, size_t rows, SolEstimates *result);
bool sol_estimates_store(SolEstimates source, int drop, size_t rows, SolVector *result);
