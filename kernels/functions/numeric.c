/* Exact numbers of any type, worked on as 64-bit integers while they fit. */
#include "kernels/functions/numeric.h"

bool sol_decimal_narrow(SolArena *arena, const SolVector *vector, size_t rows, SolVector *narrow) {
    SolVector source = vector->form == SOL_CODED ? sol_vector_flatten(arena, vector, rows) : *vector;
    *narrow = source;
    narrow->type = sol_type(SOL_BIGINT);
    if (source.form == SOL_NARROW || source.type->layout == SOL_LAYOUT_I64) {
        narrow->form = source.form == SOL_NARROW ? SOL_FLAT : source.form;
        return true;
    }
    size_t count = source.form == SOL_CONSTANT ? 1 : rows;
    narrow->data = SOL_BUFFER(arena, int64_t, count);
    return sol_numeric_kernels()->to_int64(source.type->layout, source.data, count, narrow->data);
}

bool sol_narrow_shift(SolArena *arena, SolVector *narrow, int shift, SolRounding rounding, size_t rows) {
    if (!shift || shift > SOL_MAX_NARROW_PRECISION || shift < -SOL_MAX_NARROW_PRECISION)
        return !shift;
    size_t count = narrow->form == SOL_CONSTANT ? 1 : rows;
    const int64_t *source = narrow->data;
    int64_t *shifted = narrow->data = SOL_BUFFER(arena, int64_t, count);
    int64_t factor = (int64_t)sol_powers_of_ten[shift < 0 ? -shift : shift];
    const SolNumericKernels *kernels = sol_numeric_kernels();
    if (shift > 0)
        return kernels->integers(SOL_MULTIPLY, SOL_LAYOUT_I64, (SolOperand){source, false}, (SolOperand){&factor, true},
                                 count, shifted);
    if (kernels->divide_rounded(source, factor, rounding, count, shifted))
        return true;
    for (size_t row = 0; row < count; row++)
        shifted[row] =
            sol_rounded_quotient(source[row] / factor, source[row] % factor, factor, sol_rounding_rule(rounding));
    return true;
}

bool sol_narrow_store(SolArena *arena, const SolVector *narrow, size_t rows, SolVector *result) {
    const SolNumericKernels *kernels = sol_numeric_kernels();
    const SolType *type = result->type;
    int64_t *values = sol_vector_flatten(arena, narrow, rows).data;
    if (type->layout < SOL_LAYOUT_I64) {
        int64_t most = (INT64_C(1) << (8 * type->width - 1)) - 1;
        kernels->from_int64(type->layout, values, rows, result->data);
        return kernels->all_within(values, rows, -most - 1, most);
    }
    if (type->id == SOL_DECIMAL && type->layout == SOL_LAYOUT_I64) {
        int64_t most = (int64_t)sol_powers_of_ten[type->precision] - 1;
        if (!kernels->all_within(values, rows, -most, most))
            return false;
    }
    result->data = values;
    result->form = type->layout == SOL_LAYOUT_I128 ? SOL_NARROW : SOL_FLAT;
    return true;
}
