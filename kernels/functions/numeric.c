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
    /* The first few values usually show that wide ones do not fit, and save a pass over the rest. */
    enum { TRIAL_ROWS = 16 };
    const SolNumericKernels *kernels = sol_numeric_kernels();
    return (count <= TRIAL_ROWS || kernels->to_int64(source.type->layout, source.data, TRIAL_ROWS, narrow->data)) &&
           kernels->to_int64(source.type->layout, source.data, count, narrow->data);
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

/* Half up. Multiplying by the reciprocal gives the quotient or one less. */
static void divide_wide(const SolInt128 *source, SolUint128 divisor, size_t rows, SolInt128 *target) {
    SolUint128 reciprocal = ~(SolUint128)0 / divisor;
    for (size_t row = 0; row < rows; row++) {
        SolUint128 sign = (SolUint128)(source[row] >> 127);
        SolUint128 dividend = ((SolUint128)source[row] ^ sign) - sign + divisor / 2;
        SolUint128 quotient = sol_uint256_product(dividend, reciprocal).high;
        quotient += dividend - quotient * divisor >= divisor;
        target[row] = (SolInt128)((quotient ^ sign) - sign);
    }
}

/* `target` may be `source`. Returns false if a result has over `precision` digits. */
static bool shift_wide(const SolInt128 *source, int shift, int precision, size_t rows, SolInt128 *target) {
    if (shift > precision || shift < -SOL_MAX_PRECISION)
        return false;
    if (shift < 0) {
        divide_wide(source, (SolUint128)sol_powers_of_ten[-shift], rows, target);
        return precision - shift > SOL_MAX_PRECISION || shift_wide(target, 0, precision, rows, target);
    }
    SolUint128 most = (SolUint128)sol_powers_of_ten[precision - shift] - 1;
    SolUint128 factor = (SolUint128)sol_powers_of_ten[shift];
    size_t excesses = 0;
    for (size_t row = 0; row < rows; row++) {
        excesses += (SolUint128)source[row] + most > 2 * most;
        if (shift || target != source)
            target[row] = (SolInt128)((SolUint128)source[row] * factor);
    }
    return !excesses;
}

const SolInt128 *sol_decimal_widen(SolArena *arena, const SolVector *vector, int shift, size_t rows) {
    SolVector source = sol_vector_flatten(arena, vector, rows);
    bool is_wide = source.type->layout == SOL_LAYOUT_I128;
    if (is_wide && !shift)
        return source.data;
    SolInt128 *values = SOL_BUFFER(arena, SolInt128, rows);
    if (!is_wide && sol_decimal_narrow(arena, &source, rows, &source))
        for (size_t row = 0; row < rows; row++)
            values[row] = SOL_SLOTS(int64_t, &source)[row];
    return shift_wide(is_wide ? source.data : values, shift, SOL_MAX_PRECISION, rows, values) ? values : NULL;
}

bool sol_wide_store(SolArena *arena, const SolInt128 *values, int shift, size_t rows, SolVector *result) {
    bool is_wide = result->type->layout == SOL_LAYOUT_I128;
    SolInt128 *target = is_wide ? result->data : SOL_BUFFER(arena, SolInt128, rows);
    return shift_wide(values, shift, result->type->precision, rows, target) &&
           (is_wide || sol_numeric_kernels()->to_int64(SOL_LAYOUT_I128, target, rows, result->data));
}
