/* Bitwise operators, and numbers in other bases. */
#include "kernels/expr/build.h"
#include "kernels/functions/arithmetic.h"
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/text.h"

/* The bytes past a slot's width are zero, and stay so under these three. */
SOL_INLINE uint64_t combine_words(char symbol, uint64_t a, uint64_t b) {
    return symbol == '&' ? a & b : symbol == '|' ? a | b : a ^ b;
}

static SolValue bitwise(SolCall *call, const SolValue *args) {
    return SOL_VALUE(
        i64, (int64_t)combine_words(*call->expr->call.function->name, (uint64_t)args[0].i64, (uint64_t)args[1].i64));
}

/* Works on bytes, whatever the width of a slot. */
static bool bitwise_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const uint8_t *restrict a = sol_vector_flatten(call->arena, &args[0], rows).data;
    const uint8_t *restrict b = sol_vector_flatten(call->arena, &args[1], rows).data;
    uint8_t *restrict target = result->data;
    char symbol = *call->expr->call.function->name;
    uint8_t keeps_both = symbol == '^' ? 0 : 0xFF;
    uint8_t keeps_one = symbol == '&' ? 0 : 0xFF;
    for (size_t i = 0, size = rows * result->type->width; i < size; i++)
        target[i] = (a[i] & b[i] & keeps_both) | ((a[i] ^ b[i]) & keeps_one);
    return true;
}

static void bind_bitwise(SolBinding *binding) {
    const SolType *left = sol_bind_type(binding, 0);
    const SolType *right = sol_bind_type(binding, 1);
    const SolType *type = sol_common_type(binding->context, left, right);
    if (!type || !(sol_type_is_integer(type) || type->id == SOL_VOID))
        sol_raise(sol_operator_error(left, right), "The operator `%s` takes integers, not \"%s\" and \"%s\".",
                  binding->function->name, sol_type_label(binding->context->arena, left),
                  sol_type_label(binding->context->arena, right));
    binding->type = type->id == SOL_VOID ? sol_type(SOL_INT) : type;
    sol_bind_coerce(binding, 0, binding->type);
    sol_bind_coerce(binding, 1, binding->type);
}

static void bind_complement(SolBinding *binding) {
    SolContext *context = binding->context;
    binding->instead = sol_expr_call(
        context, "^", SOL_EXPRS(context, binding->args.items[0], sol_expr_integer(context, binding->type, -1)));
}

#define DEFINE_SHIFT(name, member, Type, Shifted, operator)                                                            \
    SOL_INLINE SolValue name(SOL_UNUSED SolCall *call, const SolValue *args) {                                         \
        return SOL_VALUE(member,                                                                                       \
                         (Type)((Shifted)args[0].member operator((unsigned)args[1].i32 % (8 * sizeof(Type)))));        \
    }                                                                                                                  \
    SOL_LOOP(name, Type, Type, int32_t)

DEFINE_SHIFT(shift_left_32, i32, int32_t, uint32_t, <<)
DEFINE_SHIFT(shift_left_64, i64, int64_t, uint64_t, <<)
DEFINE_SHIFT(shift_right_32, i32, int32_t, int32_t, >>)
DEFINE_SHIFT(shift_right_64, i64, int64_t, int64_t, >>)
DEFINE_SHIFT(shift_unsigned_32, i32, int32_t, uint32_t, >>)
DEFINE_SHIFT(shift_unsigned_64, i64, int64_t, uint64_t, >>)

static SolValue bit_count(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, __builtin_popcountll((uint64_t)args->i64));
}

static bool bit_count_kernel(SOL_UNUSED SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    sol_numeric_kernels()->count_bits(args->data, rows, result->data);
    return true;
}

static void bind_bit_count(SolBinding *binding) {
    binding->args.items[0] = sol_expr_cast(binding->context, binding->args.items[0], sol_type(SOL_BIGINT));
}

static SolValue bit_get(SolCall *call, const SolValue *args) {
    int bits = 8 * sol_arg_type(call, 0)->width;
    if (args[1].i32 < 0 || args[1].i32 >= bits)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "The position %d is not in [0, %d).",
                        args[1].i32, bits);
    return SOL_VALUE(i8, (int8_t)(args[0].i64 >> args[1].i32 & 1));
}

SOL_INLINE SolValue spell_in_base(SolCall *call, uint64_t number, unsigned base, bool is_negative) {
    size_t length = 1 + is_negative;
    for (uint64_t rest = number / base; rest; rest /= base)
        length++;
    char *text = sol_string_start(call, length);
    *text = '-';
    for (size_t i = length; i-- > is_negative; number /= base)
        text[i] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % base];
    return sol_string_finish(call, length);
}

SOL_INLINE SolValue binary_digits(SolCall *call, const SolValue *args) {
    return spell_in_base(call, (uint64_t)args->i64, 2, false);
}
SOL_INLINE SolValue hex_digits(SolCall *call, const SolValue *args) {
    return spell_in_base(call, (uint64_t)args->i64, 16, false);
}
SOL_LOOP(binary_digits, SolString, int64_t)
SOL_LOOP(hex_digits, SolString, int64_t)

/* Reads digits up to the first that is not one, as an unsigned number; a negative target base makes it signed. */
static SolValue convert_base(SolCall *call, const SolValue *args) {
    SolScanner scanner = sol_scanner_trimmed(sol_span(args).data, args->string.length);
    unsigned from = (unsigned)args[1].i32;
    unsigned to = args[2].i32 < 0 ? -(unsigned)args[2].i32 : (unsigned)args[2].i32;
    if (from < 2 || from > 36 || to < 2 || to > 36 || sol_scan_done(&scanner))
        return SOL_NULL_VALUE;
    bool is_negative = sol_scan_char(&scanner, '-');
    uint64_t number = 0;
    for (; !sol_scan_done(&scanner) && sol_digit_value(*scanner.at) < from; scanner.at++)
        if (__builtin_mul_overflow(number, from, &number) ||
            __builtin_add_overflow(number, sol_digit_value(*scanner.at), &number))
            return sol_fail_overflow(call);
    if (args[2].i32 > 0)
        return spell_in_base(call, !is_negative ? number : number >> 63 ? UINT64_MAX : -number, to, false);
    return spell_in_base(call, number >> 63 ? -number : number, to, is_negative || number >> 63);
}

enum { BITMAP_BITS = 32768 };

static SolValue bitmap_bucket(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, args->i64 > 0 ? 1 + (args->i64 - 1) / BITMAP_BITS : args->i64 / BITMAP_BITS);
}

static SolValue bitmap_position(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, args->i64 > 0 ? (args->i64 - 1) % BITMAP_BITS : -(args->i64 % BITMAP_BITS));
}

static SolValue bitmap_count(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan bytes = sol_span(args);
    int64_t count = 0;
    for (size_t i = 0; i < bytes.length; i++)
        count += __builtin_popcount((uint8_t)bytes.data[i]);
    return SOL_VALUE(i64, count);
}

#define BITWISE "any, any -> integral", bitwise, bitwise_kernel, bind_bitwise, .flags = SOL_CHEAP

static const SolFunction functions[] = {
    {"&", BITWISE},
    {"|", BITWISE},
    {"^", BITWISE},
    {"~", "integral -> first", .bind = bind_complement},
    {"shiftleft", "int, int -> int", SOL_LOOPED(shift_left_32), .flags = SOL_CHEAP, .aliases = "<<"},
    {"shiftleft", "bigint, int -> bigint", SOL_LOOPED(shift_left_64), .flags = SOL_CHEAP, .aliases = "<<"},
    {"shiftright", "int, int -> int", SOL_LOOPED(shift_right_32), .flags = SOL_CHEAP, .aliases = ">>"},
    {"shiftright", "bigint, int -> bigint", SOL_LOOPED(shift_right_64), .flags = SOL_CHEAP, .aliases = ">>"},
    {"shiftrightunsigned", "int, int -> int", SOL_LOOPED(shift_unsigned_32), .flags = SOL_CHEAP, .aliases = ">>>"},
    {"shiftrightunsigned", "bigint, int -> bigint", SOL_LOOPED(shift_unsigned_64), .flags = SOL_CHEAP,
     .aliases = ">>>"},
    {"bit_count", "integral -> int", bit_count, bit_count_kernel, .bind = bind_bit_count},
    {"bit_count", "boolean -> int", bit_count, bit_count_kernel, .bind = bind_bit_count},
    {"bit_get", "integral, int -> tinyint", bit_get, .flags = SOL_RAISES, .aliases = "getbit"},
    {"bin", "bigint -> string", SOL_LOOPED(binary_digits)},
    {"hex", "bigint -> string", SOL_LOOPED(hex_digits)},
    {"conv", "string, int, int -> string", convert_base, .flags = SOL_RAISES},
    {"bitmap_bucket_number", "bigint -> bigint", .body = bitmap_bucket},
    {"bitmap_bit_position", "bigint -> bigint", .body = bitmap_position},
    {"bitmap_count", "binary -> bigint", .body = bitmap_count},
};

const SolFamily sol_bit_family = SOL_FAMILY("Bits and bases", functions);
