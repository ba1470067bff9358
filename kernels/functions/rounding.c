/* round, bround, ceil and floor. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/families.h"
#include "kernels/functions/floating.h"

#include <math.h>

static const SolRounding roundings[] = {SOL_HALF_UP, SOL_HALF_EVEN, SOL_DOWN, SOL_FLOOR, SOL_CEILING};

/* No number has digits further than this from its point. */
enum { MOST_PLACES = 400 };

SOL_INLINE SolRounding rounding_of(const SolCall *call) { return *(const SolRounding *)call->data; }
SOL_INLINE int places_of(const SolValue *places) { return SOL_MAX(SOL_MIN(places->i32, MOST_PLACES), -MOST_PLACES); }

static double round_printed_digits(double value, int places, SolRounding rounding) {
    if (!isfinite(value) || sol_double_digits(value).exponent >= -places)
        return value + 0.0;
    SolInt128 digits = 0;
    sol_decimal_from_double(value, places, rounding, &digits);
    return sol_decimal_to_double(digits, places);
}

SOL_INLINE double round_real(double value, int places, SolRounding rounding) {
    int64_t nearest;
    if (sol_round_clear_of_ties(value, places, &nearest))
        return (double)nearest / sol_exact_powers[places];
    return round_printed_digits(value, places, rounding);
}

SOL_INLINE SolValue round_double(SolCall *call, const SolValue *args) {
    return SOL_VALUE(f64, round_real(args[0].f64, places_of(&args[1]), rounding_of(call)));
}
SOL_LOOP(round_double, double, double, int32_t)

static SolValue round_float(SolCall *call, const SolValue *args) {
    return SOL_VALUE(f32, (float)round_real(args[0].f32, places_of(&args[1]), rounding_of(call)));
}

static int scale_of(const SolType *type) { return sol_decimal_for_type(type)->scale; }

static SolValue round_exact(SolCall *call, const SolValue *args) {
    const SolType *from = sol_arg_type(call, 0);
    const SolType *to = call->expr->type;
    int places = SOL_MIN(places_of(&args[1]), scale_of(from));
    SolInt128 number;
    bool fits =
        sol_decimal_shift(sol_value_to_integer(from, args), places - scale_of(from), rounding_of(call), &number) &&
        sol_decimal_shift(number, scale_of(to) - places, SOL_DOWN, &number);
    if (to->id != SOL_DECIMAL)
        return fits ? sol_checked_integer(call, number) : sol_fail_overflow(call);
    return fits && sol_decimal_fits(number, to->precision) ? sol_decimal_value(to, number)
                                                           : sol_fail_decimal(call, sol_quoted(call, from, args), to);
}

static bool round_exact_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    int places = SOL_MIN(places_of(&SOL_VALUE(i32, *SOL_SLOTS(int32_t, &args[1]))), scale_of(args->type));
    SolVector narrow;
    return sol_decimal_narrow(call->arena, args, rows, &narrow) &&
           sol_narrow_shift(call->arena, &narrow, places - scale_of(args->type), rounding_of(call), rows) &&
           sol_narrow_shift(call->arena, &narrow, scale_of(result->type) - places, SOL_DOWN, rows) &&
           sol_narrow_store(call->arena, &narrow, rows, result);
}

static void bind_round(SolBinding *binding) {
    static const SolFunction of_double = {SOL_LOOPED(round_double)};
    static const SolFunction of_float = {.body = round_float};
    static const SolFunction of_exact = {
        .body = round_exact, round_exact_kernel, .flags = SOL_TAKES_NARROW | SOL_INCREASING};
    SolValue constant = sol_bind_constant(binding, 1);
    int places = places_of(&constant);
    const SolType *type = binding->type = sol_bind_type(binding, 0);
    binding->function = type->id == SOL_DOUBLE ? &of_double : type->id == SOL_FLOAT ? &of_float : &of_exact;
    binding->can_raise = places < 0 && sol_type_is_exact(type);
    if (type->id == SOL_DECIMAL) {
        int scale = SOL_MAX(SOL_MIN(places, type->scale), 0);
        int whole = SOL_MAX(type->precision - type->scale + 1, 1 - places);
        binding->type = sol_type_decimal(SOL_MIN(whole + scale, SOL_MAX_PRECISION), scale);
    }
}

/* Saturates, as Java does. */
SOL_INLINE SolValue round_to_bigint(SolCall *call, const SolValue *args) {
    double value = args->f64;
    if (SOL_UNLIKELY(!(fabs(value) < 0x1p63)))
        return SOL_VALUE(i64, isnan(value) ? 0 : value < 0 ? INT64_MIN : INT64_MAX);
    int64_t whole = (int64_t)value;
    return SOL_VALUE(i64, rounding_of(call) == SOL_FLOOR ? whole - (value < (double)whole)
                                                         : whole + (value > (double)whole));
}
SOL_LOOP(round_to_bigint, int64_t, double)

static void bind_round_to_whole(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr *value = binding->args.items[0];
    binding->type = sol_type(SOL_BIGINT);
    if (sol_type_is_floating(value->type)) {
        sol_bind_coerce(binding, 0, sol_type(SOL_DOUBLE));
    } else if (!scale_of(value->type)) {
        binding->instead = value->type->id == SOL_DECIMAL ? value : sol_expr_cast(context, value, binding->type);
    } else {
        SOL_PUSH(context->arena, &binding->args, sol_expr_integer(context, sol_type(SOL_INT), 0));
        bind_round(binding);
    }
}

#define TO_WHOLE(rounding)                                                                                             \
    "numeric -> numeric", SOL_LOOPED(round_to_bigint), .bind = bind_round_to_whole, .data = &roundings[rounding]
#define TO_PLACES(rounding) "decimal, int -> decimal", .bind = bind_round, .data = &roundings[rounding]

static const SolFunction functions[] = {
    {"round", "numeric, int=0 -> numeric", .bind = bind_round, .data = &roundings[SOL_HALF_UP]},
    {"bround", "numeric, int=0 -> numeric", .bind = bind_round, .data = &roundings[SOL_HALF_EVEN]},
    {"ceil", TO_WHOLE(SOL_CEILING), .aliases = "ceiling"},
    {"ceil", TO_PLACES(SOL_CEILING), .aliases = "ceiling"},
    {"floor", TO_WHOLE(SOL_FLOOR)},
    {"floor", TO_PLACES(SOL_FLOOR)},
};

const SolFamily sol_rounding_family = SOL_FAMILY("Rounding", functions);
