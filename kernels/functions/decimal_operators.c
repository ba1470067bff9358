/* The arithmetic operators on decimals, with Spark's rules for their types. */
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/estimate.h"

/* The powers of ten that line two decimals up, and that the result is then divided by. */
typedef struct Shifts {
    int left;
    int right;
    int drop;
} Shifts;

SOL_INLINE Shifts shifts_of(const SolCall *call) {
    int left = sol_arg_type(call, 0)->scale;
    int right = sol_arg_type(call, 1)->scale;
    int result = call->expr->type->scale;
    switch (sol_operator_of(call)) {
    case SOL_MULTIPLY: return (Shifts){0, 0, left + right - result};
    case SOL_DIVIDE:
    case SOL_QUOTIENT: return (Shifts){result - left + right, 0, 0};
    default: return (Shifts){SOL_MAX(right - left, 0), SOL_MAX(left - right, 0), SOL_MAX(left, right) - result};
    }
}

static bool combine_unscaled(SolOperator operation, Shifts shifts, SolInt128 a, SolInt128 b, SolInt128 *result) {
    switch (operation) {
    case SOL_ADD: return sol_decimal_add(a, shifts.left, b, shifts.right, shifts.drop, result);
    case SOL_SUBTRACT: return sol_decimal_add(a, shifts.left, -b, shifts.right, shifts.drop, result);
    case SOL_MULTIPLY: return sol_decimal_multiply(a, b, shifts.drop, result);
    case SOL_DIVIDE: return sol_decimal_divide(a, shifts.left, b, SOL_HALF_UP, result);
    case SOL_QUOTIENT: return sol_decimal_divide(a, shifts.left, b, SOL_DOWN, result);
    default:
        *result = sol_decimal_remainder(a, shifts.left, b, shifts.right);
        return operation == SOL_REMAINDER || *result >= 0 || b < 0 ||
               sol_decimal_add(*result, 0, b, shifts.right, 0, result);
    }
}

static SolValue fail_decimals(SolCall *call, const SolValue *args) {
    if (call->is_try)
        return SOL_NULL_VALUE;
    const char *operation =
        sol_sprintf(call->arena, "%s %s %s", sol_quoted(call, sol_arg_type(call, 0), &args[0]),
                    call->expr->call.function->name, sol_quoted(call, sol_arg_type(call, 1), &args[1]));
    return sol_fail_decimal(call, operation, call->expr->type);
}

static SolValue combine_decimals(SolCall *call, const SolValue *args) {
    const SolType *type = call->expr->type;
    SolInt128 a = sol_decimal_get(sol_arg_type(call, 0), &args[0]);
    SolInt128 b = sol_decimal_get(sol_arg_type(call, 1), &args[1]);
    if (sol_operator_of(call) >= SOL_DIVIDE && b == 0)
        return sol_fail_zero_divisor(call);
    SolInt128 result;
    bool fits = combine_unscaled(sol_operator_of(call), shifts_of(call), a, b, &result);
    if (type->id == SOL_BIGINT)
        return fits ? sol_checked_integer(call, result) : sol_fail_overflow(call);
    return fits && sol_decimal_fits(result, type->precision) ? sol_decimal_value(type, result)
                                                             : fail_decimals(call, args);
}

/* a * 10^shift / b, half up, for the valid rows. Returns false if one divides by zero or has too many digits. */
static bool divide_narrow(const SolVector *a, int shift, const SolVector *b, size_t rows, SolVector *result) {
    if (shift > SOL_MAX_PRECISION)
        return false;
    SolUint128 factor = (SolUint128)sol_powers_of_ten[shift];
    SolUint128 most_dividend = (~(SolUint128)0 >> 1) / factor;
    SolUint128 limit = (SolUint128)sol_powers_of_ten[result->type->precision];
    size_t a_mask = sol_row_mask(a);
    size_t b_mask = sol_row_mask(b);
    for (size_t row = 0; row < rows; row++) {
        bool is_valid = sol_vector_is_valid(result, row);
        int64_t dividend = is_valid ? SOL_SLOTS(int64_t, a)[row & a_mask] : 0;
        int64_t divisor = is_valid ? SOL_SLOTS(int64_t, b)[row & b_mask] : 1;
        uint64_t above = dividend < 0 ? -(uint64_t)dividend : (uint64_t)dividend;
        uint64_t below = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
        SolUint128 scaled = above * factor + below / 2;
        SolUint128 quotient = !below || above > most_dividend ? limit
                              : scaled >> 64                  ? scaled / below
                                                              : (uint64_t)scaled / below;
        if (quotient >= limit)
            return false;
        sol_slot_store(result->data, row, result->type->width,
                       &SOL_VALUE(i128, (SolInt128)((dividend ^ divisor) < 0 ? -quotient : quotient)));
    }
    return true;
}

/* Works in 64 bits while the values fit, whatever the declared precision. */
static bool combine_narrow(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolArena *arena = call->arena;
    SolOperator operation = sol_operator_of(call);
    Shifts shifts = shifts_of(call);
    SolVector a;
    SolVector b;
    SolVector narrow = {.type = sol_type(SOL_BIGINT), .data = result->data};
    if (shifts.left < 0 || !sol_decimal_narrow(arena, &args[0], rows, &a) ||
        !sol_decimal_narrow(arena, &args[1], rows, &b))
        return false;
    if (operation == SOL_DIVIDE)
        return divide_narrow(&a, shifts.left, &b, rows, result);
    if (!sol_narrow_shift(arena, &a, shifts.left, SOL_HALF_UP, rows) ||
        !sol_narrow_shift(arena, &b, shifts.right, SOL_HALF_UP, rows) ||
        !sol_numeric_kernels()->integers(operation, SOL_LAYOUT_I64, sol_operand(&a), sol_operand(&b), rows,
                                         narrow.data) ||
        !sol_narrow_shift(arena, &narrow, -shifts.drop, SOL_HALF_UP, rows))
        return false;
    if (operation == SOL_PMOD)
        return sol_narrow_store(arena, &narrow, rows, result);
    /* The type was chosen to hold any result, or else has 38 digits. */
    result->data = narrow.data;
    result->form = result->type->layout == SOL_LAYOUT_I128 ? SOL_NARROW : SOL_FLAT;
    return true;
}

static bool combine_estimates(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolOperator operation = sol_operator_of(call);
    Shifts shifts = shifts_of(call);
    SolEstimates a;
    SolEstimates b;
    if (operation > SOL_MULTIPLY || !sol_estimates_load(call->arena, &args[0], shifts.left, rows, &a) ||
        !sol_estimates_load(call->arena, &args[1], shifts.right, rows, &b))
        return false;
    sol_estimate_kernels()->combine(operation, a, b, rows);
    return sol_estimates_store(a, shifts.drop, rows, result);
}

static bool combine_wide(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolOperator operation = sol_operator_of(call);
    Shifts shifts = shifts_of(call);
    const SolInt128 *a = operation <= SOL_MULTIPLY ? sol_decimal_widen(call->arena, &args[0], shifts.left, rows) : NULL;
    const SolInt128 *b = a ? sol_decimal_widen(call->arena, &args[1], shifts.right, rows) : NULL;
    if (!b)
        return false;
    SolInt128 *values =
        result->type->layout == SOL_LAYOUT_I128 ? result->data : SOL_BUFFER(call->arena, SolInt128, rows);
    bool overflows = false;
    for (size_t row = 0; row < rows; row++) {
        SolInt128 combined;
        overflows |= operation == SOL_MULTIPLY ? __builtin_mul_overflow(a[row], b[row], &combined)
                     : operation == SOL_ADD    ? __builtin_add_overflow(a[row], b[row], &combined)
                                               : __builtin_sub_overflow(a[row], b[row], &combined);
        values[row] = combined;
    }
    return !overflows && sol_wide_store(call->arena, values, -shifts.drop, rows, result);
}

static bool decimals_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return combine_narrow(call, args, rows, result) || combine_estimates(call, args, rows, result) ||
           combine_wide(call, args, rows, result);
}

const SolFunction sol_decimal_operator = {
    .body = combine_decimals, decimals_kernel, .flags = SOL_CHEAP | SOL_TAKES_NARROW};

bool sol_bind_decimal_operator(SolBinding *binding, SolOperator operation) {
    const SolType *a = sol_bind_type(binding, 0);
    const SolType *b = sol_bind_type(binding, 1);
    int a_whole = a->precision - a->scale;
    int b_whole = b->precision - b->scale;
    int scale = SOL_MAX(a->scale, b->scale);
    int whole = SOL_MAX(a_whole, b_whole) + 1;
    if (operation == SOL_QUOTIENT) {
        binding->type = sol_type(SOL_BIGINT);
        return a_whole + b->scale > SOL_MAX_NARROW_PRECISION;
    }
    if (operation == SOL_MULTIPLY) {
        scale = a->scale + b->scale;
        whole = a_whole + b_whole + 1;
    } else if (operation == SOL_DIVIDE) {
        scale = SOL_MAX(6, a->scale + b->precision + 1);
        whole = a_whole + b->scale;
    } else if (operation >= SOL_REMAINDER) {
        whole = SOL_MIN(a_whole, b_whole);
    }
    binding->type = sol_decimal_adjusted(whole + scale, scale);
    return operation == SOL_PMOD || binding->type->precision - binding->type->scale < whole;
}
