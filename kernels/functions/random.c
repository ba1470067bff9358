/* Volatile functions. Each morsel starts Spark's generator afresh, as each of Spark's partitions does. */
#include "kernels/functions/families.h"
#include "kernels/functions/murmur.h"
#include "kernels/functions/real_kernels.h"
#include "kernels/functions/text.h"
#include "kernels/functions/uuid.h"

#include <math.h>
#include <stdlib.h>

typedef struct Generator {
    uint64_t bits;
    bool has_spare;
    double spare; /* normal numbers come in pairs */
} Generator;

static Generator *generator_of(SolCall *call) {
    Generator *generator = SOL_STATE(call, Generator);
    if (!call->sequence) {
        uint64_t seed = __builtin_bswap64(*(const uint64_t *)call->data + call->morsel);
        uint32_t low = sol_murmur(&seed, sizeof seed, 0x3C074A61);
        *generator = (Generator){.bits = (uint64_t)sol_murmur(&seed, sizeof seed, low) << 32 | low};
    }
    return generator;
}

SOL_INLINE uint64_t next_bits(Generator *generator, unsigned count) {
    uint64_t bits = generator->bits;
    bits ^= bits << 21;
    bits ^= bits >> 35;
    generator->bits = bits ^= bits << 4;
    return bits & (UINT64_MAX >> (64 - count));
}

SOL_INLINE double next_double(Generator *generator) {
    uint64_t high = next_bits(generator, 26);
    return (double)(int64_t)(high << 27 | next_bits(generator, 27)) * 0x1p-53;
}

/* The seed is the last argument of a call that has all `count` of them. */
static void bind_seed(SolBinding *binding, size_t count) {
    SolContext *context = binding->context;
    uint64_t *seed = SOL_NEW(context->arena, uint64_t);
    binding->data = seed;
    if (binding->args.count < count) {
        *seed = (context->random_seed + ++context->last_column_id) * 0x9E3779B97F4A7C15U;
        return;
    }
    if (!binding->args.items[count - 1]->is_foldable)
        sol_raise("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed of `%s` must be a constant.", binding->function->name);
    SolValue value = sol_bind_constant(binding, count - 1);
    *seed = value.is_null ? 0 : (uint64_t)sol_value_to_integer(sol_bind_type(binding, count - 1), &value);
}

static void bind_sole_seed(SolBinding *binding) { bind_seed(binding, 1); }

static SolValue uniform(SolCall *call, SOL_UNUSED const SolValue *args) {
    return SOL_VALUE(f64, next_double(generator_of(call)));
}

static bool uniform_kernel(SolCall *call, SOL_UNUSED const SolVector *args, size_t rows, SolVector *result) {
    Generator generator = *generator_of(call);
    for (size_t row = 0; row < rows; row++)
        SOL_SLOTS(double, result)[row] = next_double(&generator);
    call->sequence += rows;
    *generator_of(call) = generator;
    return true;
}

/* Marsaglia's polar method. */
static SolValue normal(SolCall *call, SOL_UNUSED const SolValue *args) {
    Generator *generator = generator_of(call);
    generator->has_spare = !generator->has_spare;
    while (generator->has_spare) {
        double x = 2 * next_double(generator) - 1;
        double y = 2 * next_double(generator) - 1;
        double radius = x * x + y * y;
        if (radius < 1 && radius > 0) {
            double factor = sqrt(-2 * sol_log(radius) / radius);
            generator->spare = y * factor;
            return SOL_VALUE(f64, x * factor);
        }
    }
    return SOL_VALUE(f64, generator->spare);
}

static void bind_uniform_between(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr **args = binding->args.items;
    const SolType *type = sol_common_type(context, args[0]->type, args[1]->type);
    if (type->id == SOL_DECIMAL && args[0]->type->id != args[1]->type->id)
        type = args[args[1]->type->id == SOL_DECIMAL]->type;
    for (size_t i = 0; i < 2; i++) {
        sol_bind_constant(binding, i);
        sol_bind_coerce(binding, i, sol_type(SOL_DOUBLE));
    }
    const SolExpr *fraction = sol_expr_call(context, "rand", sol_expr_list(context, args + 2, binding->args.count - 2));
    const SolExpr *span = sol_expr_call(context, "-", SOL_EXPRS(context, args[1], args[0]));
    const SolExpr *offset = sol_expr_call(context, "*", SOL_EXPRS(context, span, fraction));
    binding->instead = sol_expr_cast(context, sol_expr_call(context, "+", SOL_EXPRS(context, args[0], offset)), type);
}

static SolValue random_string(SolCall *call, const SolValue *args) {
    static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (args->i32 < 0)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.LENGTH",
                        "The length of `randstr` must not be negative, but is %d.", args->i32);
    Generator *generator = generator_of(call);
    char *text = sol_string_buffer(call, (size_t)args->i32);
    for (int32_t i = 0; i < args->i32; i++)
        text[i] = alphabet[llabs((int32_t)next_bits(generator, 32)) % (long long)strlen(alphabet)];
    return sol_string_value(text, (size_t)args->i32);
}

static void bind_random_string(SolBinding *binding) {
    binding->can_raise = sol_bind_constant(binding, 0).i32 < 0;
    bind_seed(binding, 2);
}

/* Version 4. */
static SolValue uuid(SolCall *call, SOL_UNUSED const SolValue *args) {
    Generator *generator = generator_of(call);
    uint64_t words[] = {next_bits(generator, 64), next_bits(generator, 64) * 0x9E3779B97F4A7C15U};
    char *text = sol_spell_uuid(sol_string_buffer(call, SOL_UUID_LENGTH), words);
    text[14] = '4';
    text[19] = "89ab"[words[1] >> 4 & 3];
    return sol_string_value(text, SOL_UUID_LENGTH);
}

static SolValue increasing_id(SolCall *call, SOL_UNUSED const SolValue *args) {
    return SOL_VALUE(i64, (int64_t)((call->morsel << 33) + call->sequence));
}

static SolValue partition_id(SolCall *call, SOL_UNUSED const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(call->morsel & INT32_MAX));
}

enum { RANDOM = SOL_VOLATILE | SOL_SEES_NULLS };

static const SolFunction functions[] = {
    {"rand", "integral? -> double", uniform, uniform_kernel, bind_sole_seed, RANDOM, .aliases = "random"},
    {"randn", "integral? -> double", normal, .bind = bind_sole_seed, .flags = RANDOM},
    {"uniform", "numeric, numeric, integral? -> numeric", .bind = bind_uniform_between},
    {"randstr", "int, integral? -> string", random_string, .bind = bind_random_string, .flags = RANDOM},
    {"uuid", "integral? -> string", uuid, .bind = bind_sole_seed, .flags = RANDOM},
    {"monotonically_increasing_id", "-> bigint", increasing_id, .flags = SOL_VOLATILE},
    {"spark_partition_id", "-> int", partition_id, .flags = SOL_VOLATILE},
};

const SolFamily sol_random_family = SOL_FAMILY("Random numbers", functions);
