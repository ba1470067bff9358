/* The arithmetic operators on numbers. */
#include "kernels/functions/arithmetic.h"

#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/families.h"

#include <math.h>

static const SolOperator operators[] = {SOL_ADD,       SOL_SUBTRACT, SOL_MULTIPLY, SOL_DIVIDE,
                                        SOL_REMAINDER, SOL_QUOTIENT, SOL_PMOD};

SolValue sol_fail_overflow(SolCall *call) {
    if (call->is_try)
        return SOL_NULL_VALUE;
    SolText text = {.arena = call->arena};
    sol_expr_print(&text, call->expr);
    sol_raise("ARITHMETIC_OVERFLOW", "\"%s\" overflow in %.300s.", sol_type_label(call->arena, call->expr->type),
              sol_text_string(&text));
}

SolValue sol_fail_division(SolCall *call) {
    return sol_fail(call, "DIVIDE_BY_ZERO", "Division by zero. Use `try_divide` to return NULL instead.");
}

SolValue sol_fail_zero_divisor(SolCall *call) {
    if (sol_operator_of(call) != SOL_REMAINDER && sol_operator_of(call) != SOL_PMOD)
        return sol_fail_division(call);
    return sol_fail(call, "REMAINDER_BY_ZERO", "Remainder by zero. Use `try_mod` to return NULL instead.");
}

SolValue sol_checked_integer(SolCall *call, SolInt128 number) {
    SolValue result = sol_value_from_integer(call->expr->type, number);
    return sol_value_to_integer(call->expr->type, &result) == number ? result : sol_fail_overflow(call);
}

/* Returns false on overflow, or for a divisor of zero. */
SOL_INLINE bool combine_integers(SolOperator operation, int64_t a, int64_t b, int64_t *result) {
    switch (operation) {
    case SOL_ADD: return !__builtin_add_overflow(a, b, result);
    case SOL_SUBTRACT: return !__builtin_sub_overflow(a, b, result);
    case SOL_MULTIPLY: return !__builtin_mul_overflow(a, b, result);
    default: break;
    }
    if (b == 0 || b == -1) {
        *result = 0;
        return b && (operation != SOL_QUOTIENT || !__builtin_sub_overflow((int64_t)0, a, result));
    }
    *result = operation == SOL_QUOTIENT ? a / b : a % b;
    *result += operation == SOL_PMOD && *result < 0 && b > 0 ? b : 0;
    return true;
}

static SolValue fail_integers(SolCall *call, int64_t a, int64_t b) {
    static const char *const symbols[] = {"+", "-", "*", [SOL_QUOTIENT] = "div"};
    if (sol_operator_of(call) >= SOL_DIVIDE && b == 0)
        return sol_fail_zero_divisor(call);
    const SolType *type = call->expr->type;
    return sol_fail(call, type->width < 4 ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW",
                    "%lld %s %lld overflows \"%s\".", (long long)a, symbols[sol_operator_of(call)], (long long)b,
                    call->is_try ? "" : sol_type_label(call->arena, type));
}

#define DEFINE_INTEGER_BODY(name, member, Type)                                                                        \
    SOL_INLINE SolValue name(SolCall *call, const SolValue *args) {                                                    \
        int64_t result;                                                                                                \
        bool fits = combine_integers(sol_operator_of(call), args[0].member, args[1].member, &result);                  \
        return SOL_LIKELY(fits && result == (Type)result) ? SOL_VALUE(member, (Type)result)                            \
                                                          : fail_integers(call, args[0].member, args[1].member);       \
    }                                                                                                                  \
    SOL_LOOP(name, Type, Type, Type)

DEFINE_INTEGER_BODY(combine_tinyints, i8, int8_t)
DEFINE_INTEGER_BODY(combine_smallints, i16, int16_t)
DEFINE_INTEGER_BODY(combine_ints, i32, int32_t)
DEFINE_INTEGER_BODY(combine_bigints, i64, int64_t)

static bool integers_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolLayout layout = result->type->layout;
    return sol_numeric_kernels()->integers(sol_operator_of(call), layout, sol_operand(&args[0]), sol_operand(&args[1]),
                                           rows, result->data) ||
           (layout == SOL_LAYOUT_I32 ? combine_ints_loop : combine_bigints_loop)(call, args, rows, result);
}

SOL_INLINE double combine_reals(SolOperator operation, double a, double b) {
    switch (operation) {
    case SOL_ADD: return a + b;
    case SOL_SUBTRACT: return a - b;
    case SOL_MULTIPLY: return a * b;
    case SOL_DIVIDE: return a / b;
    default: break;
    }
    /* Between whole numbers, the integer instruction is several times as fast. */
    bool are_whole = fabs(a) < 0x1p62 && fabs(b) < 0x1p62 && a == (double)(int64_t)a && b == (double)(int64_t)b;
    double rest = are_whole ? copysign((double)((int64_t)a % (int64_t)b), a) : fmod(a, b);
    return operation == SOL_PMOD && rest < 0 ? fmod(rest + b, b) : rest;
}

SOL_INLINE SolValue combine_doubles(SolCall *call, const SolValue *args) {
    if (sol_operator_of(call) >= SOL_DIVIDE && args[1].f64 == 0)
        return sol_fail_zero_divisor(call);
    return SOL_VALUE(f64, combine_reals(sol_operator_of(call), args[0].f64, args[1].f64));
}
SOL_LOOP(combine_doubles, double, double, double)

/* A double has over twice the bits of a float, so rounding twice gives the same as rounding once. */
static SolValue combine_floats(SolCall *call, const SolValue *args) {
    if (sol_operator_of(call) >= SOL_DIVIDE && args[1].f32 == 0)
        return sol_fail_zero_divisor(call);
    return SOL_VALUE(f32, (float)combine_reals(sol_operator_of(call), args[0].f32, args[1].f32));
}

static bool doubles_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return (sol_operator_of(call) <= SOL_DIVIDE &&
            sol_numeric_kernels()->doubles(sol_operator_of(call), sol_operand(&args[0]), sol_operand(&args[1]),
                                           result->valid, rows, result->data)) ||
           combine_doubles_loop(call, args, rows, result);
}

static bool floats_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolVector wide[] = {args[0], args[1], *result};
    for (size_t i = 0; i < SOL_COUNT_OF(wide); i++)
        wide[i].data = SOL_BUFFER(call->arena, double, rows);
    const SolNumericKernels *kernels = sol_numeric_kernels();
    for (size_t i = 0; i < 2; i++)
        kernels->to_double(SOL_LAYOUT_F32, args[i].data, 1, args[i].form == SOL_CONSTANT ? 1 : rows, wide[i].data);
    if (sol_operator_of(call) > SOL_MULTIPLY || !doubles_kernel(call, wide, rows, &wide[2]))
        return false;
    kernels->to_float(wide[2].data, rows, result->data);
    return true;
}

/* Spark makes both operands DOUBLE when a decimal meets a DOUBLE or a string, and otherwise leaves them as they are. */
const char *sol_operator_error(const SolType *left, const SolType *right) {
    const SolType *other = left->id == SOL_DECIMAL ? right : right->id == SOL_DECIMAL ? left : NULL;
    bool are_alike = sol_type_equal(left, right) || (other && (other->id == SOL_DOUBLE || other->id == SOL_STRING));
    return are_alike ? "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE" : "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES";
}

/* Casts the operands as Spark does, and returns the type that they are combined in; for decimals, either one's. */
static const SolType *coerce_numbers(SolBinding *binding, SolOperator operation) {
    const SolExpr **args = binding->args.items;
    if (sol_type_is_exact(args[0]->type) && sol_type_is_exact(args[1]->type) &&
        (args[0]->type->id == SOL_DECIMAL || args[1]->type->id == SOL_DECIMAL)) {
        sol_bind_coerce(binding, 0, sol_type_beside_decimal(args[0]));
        sol_bind_coerce(binding, 1, sol_type_beside_decimal(args[1]));
        return args[0]->type;
    }
    const SolType *type = sol_common_type(binding->context, args[0]->type, args[1]->type);
    if (type && type->id == SOL_VOID)
        type = sol_type(operation == SOL_QUOTIENT ? SOL_BIGINT : SOL_DOUBLE);
    if (!type || !sol_type_is_numeric(type) || (operation == SOL_QUOTIENT && sol_type_is_floating(type))) {
        SolArena *arena = binding->context->arena;
        sol_raise(sol_operator_error(args[0]->type, args[1]->type),
                  "The operator `%s` cannot combine \"%s\" and \"%s\".", binding->function->name,
                  sol_type_label(arena, args[0]->type), sol_type_label(arena, args[1]->type));
    }
    if (type->id != SOL_DECIMAL && (operation == SOL_DIVIDE || operation == SOL_QUOTIENT))
        type = sol_type(operation == SOL_DIVIDE ? SOL_DOUBLE : SOL_BIGINT);
    sol_bind_coerce(binding, 0, type);
    sol_bind_coerce(binding, 1, type);
    return type;
}

/* The bits that an integer operand needs at most, besides its sign. */
static unsigned operand_bits(const SolExpr *operand) {
    if (operand->kind == SOL_EXPR_CONSTANT)
        return sol_bit_width((uint64_t)sol_magnitude(sol_value_to_integer(operand->type, &operand->constant)));
    bool is_widened = operand->kind == SOL_EXPR_CAST && sol_type_is_integer(operand->args.items[0]->type);
    return 8U * SOL_MIN(operand->type->width, is_widened ? operand->args.items[0]->type->width : 8) - 1;
}

static bool integers_can_overflow(const SolBinding *binding, SolOperator operation) {
    unsigned a = operand_bits(binding->args.items[0]);
    unsigned b = operand_bits(binding->args.items[1]);
    const SolValue *divisor = sol_bind_known(binding, 1);
    if (operation >= SOL_DIVIDE)
        return operation == SOL_QUOTIENT && (!divisor || divisor->i64 == -1);
    return (operation == SOL_MULTIPLY ? a + b : SOL_MAX(a, b) + 1) >= 8U * binding->type->width - 1;
}

/* The sign of a constant second operand; 0 if it is not known. */
static int known_sign(const SolBinding *binding) {
    const SolValue *value = sol_bind_known(binding, 1);
    return value ? sol_value_compare(sol_bind_type(binding, 1), value, &(SolValue){.i128 = 0}) : 0;
}

static void bind_operator(SolBinding *binding) {
    static const SolFunction by_type[] = {
        [SOL_TINYINT] = {SOL_LOOPED(combine_tinyints)},
        [SOL_SMALLINT] = {SOL_LOOPED(combine_smallints)},
        [SOL_INT] = {.body = combine_ints, integers_kernel, .flags = SOL_CHEAP},
        [SOL_BIGINT] = {.body = combine_bigints, integers_kernel, .flags = SOL_CHEAP},
        [SOL_FLOAT] = {.body = combine_floats, floats_kernel, .flags = SOL_CHEAP},
        [SOL_DOUBLE] = {.body = combine_doubles, doubles_kernel, .flags = SOL_CHEAP},
    };
    SolOperator operation = *(const SolOperator *)binding->data;
    if (sol_bind_temporal_operator(binding, operation))
        return;
    const SolType *type = binding->type = coerce_numbers(binding, operation);
    if (type->id == SOL_DECIMAL)
        binding->can_raise = sol_bind_decimal_operator(binding, operation);
    else
        binding->can_raise = sol_type_is_integer(type) && integers_can_overflow(binding, operation);
    binding->can_raise |= operation >= SOL_DIVIDE && !known_sign(binding);

    const SolFunction *typed = type->id == SOL_DECIMAL ? &sol_decimal_operator : &by_type[type->id];
    SolFunction *function = sol_arena_copy(binding->context->arena, typed, sizeof *function);
    bool keeps_sign = operation == SOL_MULTIPLY || operation == SOL_DIVIDE || operation == SOL_QUOTIENT;
    if (operation <= SOL_SUBTRACT || (keeps_sign && known_sign(binding) > 0))
        function->flags |= SOL_INCREASING;
    if (operation >= SOL_DIVIDE && type->id == SOL_DECIMAL)
        function->flags &= ~(unsigned)SOL_CHEAP;
    function->flags |= operation >= SOL_DIVIDE ? SOL_DIVISOR_FIRST : 0;
    binding->function = function;
}

/* Negates a number or an interval; or, if `only_negative`, takes its absolute value. */
SOL_INLINE SolValue flip_sign(SolCall *call, const SolValue *value, bool only_negative) {
    const SolType *type = call->expr->type;
    if (type->id == SOL_FLOAT)
        return SOL_VALUE(f32, only_negative ? fabsf(value->f32) : -value->f32);
    if (type->id == SOL_DOUBLE)
        return SOL_VALUE(f64, only_negative ? fabs(value->f64) : -value->f64);
    SolInt128 number = sol_value_to_integer(type, value);
    return only_negative && number >= 0 ? *value : sol_checked_integer(call, -number);
}

static SolValue negative(SolCall *call, const SolValue *args) { return flip_sign(call, args, false); }
static SolValue absolute(SolCall *call, const SolValue *args) { return flip_sign(call, args, true); }

/* A decimal's range is symmetric, so this cannot overflow. */
static void flip_wide_signs(const uint64_t *restrict halves, bool only_negative, size_t rows,
                            uint64_t *restrict flipped) {
    uint64_t always = only_negative ? 0 : UINT64_MAX;
    for (size_t row = 0; row < rows; row++) {
        uint64_t low = halves[2 * row];
        uint64_t flip = always | -(halves[2 * row + 1] >> 63);
        flipped[2 * row] = (low ^ flip) - flip;
        flipped[2 * row + 1] = (halves[2 * row + 1] ^ flip) + ((flip & ~(low | -low)) >> 63);
    }
}

static bool flip_sign_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    bool only_negative = call->expr->call.function->body == absolute;
    if (args->type->id == SOL_DOUBLE) {
        const uint64_t sign = UINT64_C(1) << 63;
        uint64_t kept = only_negative ? ~sign : UINT64_MAX;
        for (size_t row = 0; row < rows; row++)
            SOL_SLOTS(uint64_t, result)[row] = (SOL_SLOTS(uint64_t, args)[row] ^ sign) & kept;
        return true;
    }
    SolVector narrow;
    bool is_narrow = args->type->id != SOL_FLOAT && sol_decimal_narrow(call->arena, args, rows, &narrow);
    if (!is_narrow && args->type->layout == SOL_LAYOUT_I128) {
        flip_wide_signs(args->data, only_negative, rows, result->data);
        return true;
    }
    SolVector flipped = sol_vector_new(call->arena, sol_type(SOL_BIGINT), rows);
    const int64_t zero = 0;
    if (!is_narrow || !sol_numeric_kernels()->integers(SOL_SUBTRACT, SOL_LAYOUT_I64, (SolOperand){&zero, true},
                                                       sol_operand(&narrow), rows, flipped.data))
        return false;
    int64_t *restrict numbers = flipped.data;
    for (size_t row = 0; only_negative && row < rows; row++)
        numbers[row] = numbers[row] < 0 ? -numbers[row] : numbers[row];
    return sol_narrow_store(call->arena, &flipped, rows, result);
}

static void bind_flip_sign(SolBinding *binding) {
    binding->can_raise = binding->type->id != SOL_DECIMAL && !sol_type_is_floating(binding->type);
}

static SolValue negative_interval(SolCall *call, const SolValue *args) {
    SolCalendarInterval interval = args->interval;
    if (interval.months == INT32_MIN || interval.days == INT32_MIN || interval.micros == INT64_MIN)
        return sol_fail_overflow(call);
    return SOL_VALUE(interval, (SolCalendarInterval){-interval.months, -interval.days, -interval.micros});
}

static void bind_positive(SolBinding *binding) { binding->instead = binding->args.items[0]; }

#define OPERATOR(operation) "any, any -> any", .bind = bind_operator, .data = &operators[operation]
#define FLIP_SIGN(function) .body = (function), flip_sign_kernel, bind_flip_sign, SOL_CHEAP | SOL_TAKES_NARROW

static const SolFunction functions[] = {
    {"+", OPERATOR(SOL_ADD)},
    {"-", OPERATOR(SOL_SUBTRACT)},
    {"*", OPERATOR(SOL_MULTIPLY)},
    {"/", OPERATOR(SOL_DIVIDE)},
    {"%", OPERATOR(SOL_REMAINDER), .aliases = "mod"},
    {"div", OPERATOR(SOL_QUOTIENT)},
    {"pmod", OPERATOR(SOL_PMOD)},
    {"try_add", OPERATOR(SOL_ADD), .flags = SOL_TRY},
    {"try_subtract", OPERATOR(SOL_SUBTRACT), .flags = SOL_TRY},
    {"try_multiply", OPERATOR(SOL_MULTIPLY), .flags = SOL_TRY},
    {"try_divide", OPERATOR(SOL_DIVIDE), .flags = SOL_TRY},
    {"try_mod", OPERATOR(SOL_REMAINDER), .flags = SOL_TRY},
    {"negative", "numeric -> first", FLIP_SIGN(negative)},
    {"negative", "year_month -> first", FLIP_SIGN(negative)},
    {"negative", "day_time -> first", FLIP_SIGN(negative)},
    {"negative", "interval -> first", negative_interval, .flags = SOL_RAISES},
    {"abs", "numeric -> first", FLIP_SIGN(absolute)},
    {"abs", "year_month -> first", FLIP_SIGN(absolute)},
    {"abs", "day_time -> first", FLIP_SIGN(absolute)},
    {"positive", "numeric -> first", .bind = bind_positive},
    {"positive", "year_month -> first", .bind = bind_positive},
    {"positive", "day_time -> first", .bind = bind_positive},
    {"positive", "interval -> first", .bind = bind_positive},
};

const SolFamily sol_arithmetic_family = SOL_FAMILY("Arithmetic", functions);
