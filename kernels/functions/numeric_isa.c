/* Arithmetic and conversion kernels, as loops that the compiler vectorizes for each instruction set. */
#include "kernels/functions/numeric.h"

/* Runs `statement` for each `row`, with the operands' values as `x` and `y`. At most one operand is constant. */
#define FOR_EACH_PAIR(Type, statement)                                                                                 \
    do {                                                                                                               \
        const Type *restrict left = a.slots;                                                                           \
        const Type *restrict right = b.slots;                                                                          \
        if (b.is_constant)                                                                                             \
            PAIR_LOOP(Type, left[row], *right, statement)                                                              \
        else if (a.is_constant)                                                                                        \
            PAIR_LOOP(Type, *left, right[row], statement)                                                              \
        else                                                                                                           \
            PAIR_LOOP(Type, left[row], right[row], statement)                                                          \
    } while (0)

#define PAIR_LOOP(Type, first, second, statement)                                                                      \
    for (size_t row = 0; row < rows; row++) {                                                                          \
        Type x = first;                                                                                                \
        Type y = second;                                                                                               \
        statement;                                                                                                     \
    }

/* The bits of a value that differ from its sign. */
#define SIGNIFICANT(value) ((value) ^ ((value) >> (8 * sizeof(value) - 1)))

/* Doubles divide whole numbers below 2^52 closely enough for the truncated quotient to be exact. */
#define DEFINE_INTEGERS(name, Type, Unsigned, DIVIDEND_BITS)                                                           \
    static bool name(SolOperator operation, SolOperand a, SolOperand b, size_t rows, Type *restrict result) {          \
        Type flags = 0;                                                                                                \
        Type more_flags = 0;                                                                                           \
        if (operation == SOL_ADD) {                                                                                    \
            FOR_EACH_PAIR(Type, Type sum = (Type)((Unsigned)x + (Unsigned)y); result[row] = sum;                       \
                          flags |= (x ^ sum) & (y ^ sum));                                                             \
            return flags >= 0;                                                                                         \
        }                                                                                                              \
        if (operation == SOL_SUBTRACT) {                                                                               \
            FOR_EACH_PAIR(Type, Type rest = (Type)((Unsigned)x - (Unsigned)y); result[row] = rest;                     \
                          flags |= (x ^ y) & (x ^ rest));                                                              \
            return flags >= 0;                                                                                         \
        }                                                                                                              \
        if (operation == SOL_MULTIPLY) {                                                                               \
            FOR_EACH_PAIR(Type, result[row] = (Type)((Unsigned)x * (Unsigned)y); flags |= SIGNIFICANT(x);              \
                          more_flags |= SIGNIFICANT(y));                                                               \
            return sol_bit_width((uint64_t)flags) + sol_bit_width((uint64_t)more_flags) < 8 * sizeof(Type) - 1;        \
        }                                                                                                              \
        FOR_EACH_PAIR(Type, flags |= SIGNIFICANT(x); more_flags |= y == 0);                                            \
        if (more_flags || sol_bit_width((uint64_t)flags) > (DIVIDEND_BITS))                                            \
            return false;                                                                                              \
        Type wants_quotient = -(operation == SOL_QUOTIENT);                                                            \
        Type wants_positive = -(operation == SOL_PMOD);                                                                \
        FOR_EACH_PAIR(Type, Type quotient = (Type)((double)x / (double)y); Type rest = x - quotient * y;               \
                      rest += y & wants_positive & -(Type)((rest < 0) & (y > 0));                                      \
                      result[row] = (quotient & wants_quotient) | (rest & ~wants_quotient));                           \
        return true;                                                                                                   \
    }

DEFINE_INTEGERS(integers32, int32_t, uint32_t, 30)
DEFINE_INTEGERS(integers64, int64_t, uint64_t, 52)

static bool integers(SolOperator operation, SolLayout layout, SolOperand a, SolOperand b, size_t rows, void *result) {
    return layout == SOL_LAYOUT_I32 ? integers32(operation, a, b, rows, result)
                                    : integers64(operation, a, b, rows, result);
}

static bool has_zero(const double *values, const uint8_t *valid, size_t rows) {
    int64_t found = 0;
    if (valid) {
        for (size_t row = 0; row < rows; row++)
            found |= (values[row] == 0) & valid[row];
    } else {
        for (size_t row = 0; row < rows; row++)
            found |= values[row] == 0;
    }
    return found;
}

static bool doubles(SolOperator operation, SolOperand a, SolOperand b, const uint8_t *valid, size_t rows,
                    double *restrict result) {
    if (operation == SOL_ADD)
        FOR_EACH_PAIR(double, result[row] = x + y);
    else if (operation == SOL_SUBTRACT)
        FOR_EACH_PAIR(double, result[row] = x - y);
    else if (operation == SOL_MULTIPLY)
        FOR_EACH_PAIR(double, result[row] = x * y);
    else if (b.is_constant ? has_zero(b.slots, NULL, 1) : has_zero(b.slots, valid, rows))
        return false;
    else
        FOR_EACH_PAIR(double, result[row] = x / y);
    return true;
}

#define CONVERT(To, From)                                                                                              \
    for (size_t row = 0; row < rows; row++)                                                                            \
    ((To *)result)[row] = (To)((const From *)source)[row]

static bool to_int64(SolLayout layout, const void *restrict source, size_t rows, int64_t *restrict result) {
    int64_t lost = 0;
    switch (layout) {
    case SOL_LAYOUT_I8: CONVERT(int64_t, int8_t); break;
    case SOL_LAYOUT_I16: CONVERT(int64_t, int16_t); break;
    case SOL_LAYOUT_I32: CONVERT(int64_t, int32_t); break;
    default:
        for (size_t row = 0; row < rows; row++) {
            const int64_t *halves = (const int64_t *)source + 2 * row;
            result[row] = halves[0];
            lost |= halves[1] ^ halves[0] >> 63;
        }
    }
    return !lost;
}

static void from_int64(SolLayout layout, const int64_t *restrict source, size_t rows, void *restrict result) {
    switch (layout) {
    case SOL_LAYOUT_I8: CONVERT(int8_t, int64_t); break;
    case SOL_LAYOUT_I16: CONVERT(int16_t, int64_t); break;
    default: CONVERT(int32_t, int64_t); break;
    }
}

static bool all_within(const int64_t *values, size_t rows, int64_t least, int64_t most) {
    int64_t outside = 0;
    for (size_t row = 0; row < rows; row++)
        outside |= (values[row] < least) | (values[row] > most);
    return !outside;
}

static bool divide_rounded(const int64_t *restrict source, int64_t divisor, SolRounding rounding, size_t rows,
                           int64_t *restrict result) {
    const int64_t most = INT64_C(1) << 52;
    if (!all_within(source, rows, -most, most))
        return false;
    SolRoundingRule rule = sol_rounding_rule(rounding);
    for (size_t row = 0; row < rows; row++) {
        int64_t quotient = (int64_t)((double)source[row] / (double)divisor);
        result[row] = sol_rounded_quotient(quotient, source[row] - quotient * divisor, divisor, rule);
    }
    return true;
}

static void to_double(SolLayout layout, const void *restrict source, double divisor, size_t rows,
                      double *restrict result) {
    switch (layout) {
    case SOL_LAYOUT_I32: CONVERT(double, int32_t); break;
    case SOL_LAYOUT_I64: CONVERT(double, int64_t); break;
    default: CONVERT(double, float); break;
    }
    if (divisor == 1)
        return;
    for (size_t row = 0; row < rows; row++)
        result[row] /= divisor;
}

static void to_float(const double *restrict source, size_t rows, float *restrict result) { CONVERT(float, double); }

static void count_bits(const uint64_t *restrict source, size_t rows, int32_t *restrict result) {
    for (size_t row = 0; row < rows; row++)
        result[row] = __builtin_popcountll(source[row]);
}

const SolNumericKernels SOL_KERNELS(numeric) = {integers,       doubles,   to_int64, from_int64, all_within,
                                                divide_rounded, to_double, to_float, count_bits};
