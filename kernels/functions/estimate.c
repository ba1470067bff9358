/* Between decimal vectors and estimates. */
#include "kernels/functions/estimate.h"

#include "kernels/functions/floating.h"

bool sol_estimates_load(SolArena *arena, const SolVector *vector, int shift, size_t rows, SolEstimates *result) {
    SolVector source = *vector;
    if (source.form == SOL_NARROW || source.type->layout != SOL_LAYOUT_I128)
        sol_decimal_narrow(arena, vector, rows, &source);
    source = sol_vector_flatten(arena, &source, rows);
    *result = (SolEstimates){SOL_BUFFER(arena, uint64_t, rows), SOL_BUFFER(arena, double, rows)};
    return shift <= SOL_MOST_EXACT_POWER &&
           sol_estimate_kernels()->load(source.type->layout, source.data, shift, rows, *result);
}

bool sol_estimates_store(SolEstimates source, int drop, size_t rows, SolVector *result) {
    return result->type->layout == SOL_LAYOUT_I128 && drop <= SOL_MOST_ESTIMATE_DROP &&
           sol_estimate_kernels()->store(source, drop, result->type->precision, rows, result->data);
}
