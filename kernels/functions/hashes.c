/* Spark's hash and xxhash64 bit for bit, checksums and digests. */
#include "kernels/expr/mask.h"
#include "kernels/functions/families.h"
#include "kernels/functions/md5.h"
#include "kernels/functions/murmur.h"
#include "kernels/functions/nested/nested.h"
#include "kernels/functions/text.h"
#include "kernels/functions/xxhash_columns.h"

#define XXH_INLINE_ALL
#include <libdeflate.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <xxhash.h>

enum { SEED = 42 };

SOL_INLINE uint64_t hash_bytes(bool is_wide, const void *bytes, size_t length, uint64_t seed) {
    return is_wide ? XXH64(bytes, length, seed) : sol_murmur(bytes, length, (uint32_t)seed);
}

SOL_INLINE uint64_t hash_int(bool is_wide, int32_t value, uint64_t seed) {
    return hash_bytes(is_wide, &value, sizeof value, seed);
}
SOL_INLINE uint64_t hash_long(bool is_wide, int64_t value, uint64_t seed) {
    return hash_bytes(is_wide, &value, sizeof value, seed);
}

SOL_INLINE uint64_t hash_double(bool is_wide, double value, uint64_t seed) {
    value = sol_double_canonical(value);
    return hash_bytes(is_wide, &value, sizeof value, seed);
}

/* The fewest big-endian bytes that hold the number and its sign. */
static uint64_t hash_big_integer(bool is_wide, SolInt128 value, uint64_t seed) {
    uint8_t bytes[sizeof value];
    size_t start = sizeof bytes;
    do {
        bytes[--start] = (uint8_t)value;
        value >>= 8;
    } while (value != -(bytes[start] >> 7));
    return hash_bytes(is_wide, bytes + start, sizeof bytes - start, seed);
}

SOL_NOINLINE static uint64_t hash_value(bool is_wide, const SolType *type, const SolValue *value, uint64_t seed) {
    if (value->is_null)
        return seed;
    switch (type->layout) {
    case SOL_LAYOUT_I8: return hash_int(is_wide, value->i8, seed);
    case SOL_LAYOUT_I16: return hash_int(is_wide, value->i16, seed);
    case SOL_LAYOUT_I32: return hash_int(is_wide, value->i32, seed);
    case SOL_LAYOUT_I64: return hash_long(is_wide, value->i64, seed);
    case SOL_LAYOUT_F32:
        return hash_bytes(is_wide, &(float){(float)sol_double_canonical(value->f32)}, sizeof(float), seed);
    case SOL_LAYOUT_F64: return hash_double(is_wide, value->f64, seed);
    case SOL_LAYOUT_STRING: return hash_bytes(is_wide, sol_span(value).data, value->string.length, seed);
    case SOL_LAYOUT_I128:
        if (type->id == SOL_DECIMAL)
            return hash_big_integer(is_wide, value->i128, seed);
        return hash_int(is_wide, value->interval.months,
                        hash_int(is_wide, value->interval.days, hash_long(is_wide, value->interval.micros, seed)));
    default: break;
    }
    sol_check_stack();
    for (size_t entry = 0; entry < value->nested.length; entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            SolValue member = sol_nested_get(&value->nested, field, entry);
            seed = hash_value(is_wide, type->fields[field].type, &member, seed);
        }
    }
    return seed;
}

static SolValue hash(SolCall *call, const SolValue *args) {
    uint64_t seed = SEED;
    for (size_t i = 0; i < call->arg_count; i++)
        seed = hash_value(call->expr->type->id == SOL_BIGINT, sol_arg_type(call, i), &args[i], seed);
    return SOL_VALUE(i64, (int64_t)seed);
}

#define MIX_COLUMN(Type, mixed)                                                                                        \
    for (size_t row = 0; row < rows; row++) {                                                                          \
        const Type *slot = &SOL_SLOTS(Type, column)[row];                                                              \
        if (!valid || valid[row])                                                                                      \
            seeds[row] = mixed;                                                                                        \
    }

/* The rows in order of their lengths, on which Murmur branches, so that the branches become predictable. */
static const uint32_t *order_by_length(SolArena *arena, const SolString *strings, size_t rows) {
    enum { CLASSES = 128 };
    uint32_t starts[CLASSES + 1] = {0};
    for (size_t row = 0; row < rows; row++)
        starts[strings[row].length % CLASSES + 1]++;
    for (size_t i = 1; i < CLASSES; i++)
        starts[i] += starts[i - 1];
    uint32_t *order = SOL_BUFFER(arena, uint32_t, rows);
    for (uint32_t row = 0; row < rows; row++)
        order[starts[strings[row].length % CLASSES]++] = row;
    return order;
}

static void murmur_strings(SolArena *arena, const SolVector *column, size_t rows, uint64_t *restrict seeds) {
    const SolString *strings = column->data;
    const uint32_t *order = order_by_length(arena, strings, rows);
    for (const uint32_t *row = order; row < order + rows; row++)
        if (sol_vector_is_valid(column, *row))
            seeds[*row] = hash_bytes(false, sol_string_data(&strings[*row]), strings[*row].length, seeds[*row]);
}

static void mix_values(bool is_wide, const SolVector *column, size_t rows, uint64_t *seeds) {
    for (size_t row = 0; row < rows; row++) {
        SolValue value = sol_vector_get(column, row);
        seeds[row] = hash_value(is_wide, column->type, &value, seeds[row]);
    }
}

static void murmur_column(SolArena *arena, const SolVector *column, size_t rows, uint64_t *restrict seeds) {
    const uint8_t *valid = column->valid;
    switch (column->type->layout) {
    case SOL_LAYOUT_I32: MIX_COLUMN(int32_t, hash_int(false, *slot, seeds[row])) break;
    case SOL_LAYOUT_I64: MIX_COLUMN(int64_t, hash_long(false, *slot, seeds[row])) break;
    case SOL_LAYOUT_F64: MIX_COLUMN(double, hash_double(false, *slot, seeds[row])) break;
    case SOL_LAYOUT_STRING: murmur_strings(arena, column, rows, seeds); break;
    default: mix_values(false, column, rows, seeds);
    }
}

static const double *canonical_doubles(SolArena *arena, const double *values, size_t rows) {
    double *canonical = SOL_BUFFER(arena, double, rows);
    for (size_t row = 0; row < rows; row++)
        canonical[row] = sol_double_canonical(values[row]);
    return canonical;
}

static void xxhash_column(SolArena *arena, const SolVector *column, size_t rows, uint64_t *seeds) {
    const SolXxhashKernels *kernels = sol_xxhash_kernels();
    size_t width = column->type->width;
    uint64_t *hashes = SOL_BUFFER(arena, uint64_t, rows);
    switch (column->type->layout) {
    case SOL_LAYOUT_I32:
    case SOL_LAYOUT_I64: kernels->numbers(column->data, width, rows, seeds, hashes); break;
    case SOL_LAYOUT_F64:
        kernels->numbers(canonical_doubles(arena, column->data, rows), width, rows, seeds, hashes);
        break;
    case SOL_LAYOUT_STRING: kernels->strings(column->data, rows, seeds, hashes); break;
    default: mix_values(true, column, rows, seeds); return;
    }
    if (column->valid)
        sol_mask_kernels()->blend(seeds, hashes, false, sizeof *seeds, column->valid, rows);
    else
        memcpy(seeds, hashes, rows * sizeof *seeds);
}

static bool hash_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    bool is_wide = result->type->id == SOL_BIGINT;
    uint64_t *seeds = is_wide ? result->data : SOL_BUFFER(call->arena, uint64_t, rows);
    for (size_t row = 0; row < rows; row++)
        seeds[row] = SEED;
    for (size_t i = 0; i < call->arg_count; i++) {
        SolVector column = sol_vector_flatten(call->arena, &args[i], rows);
        (is_wide ? xxhash_column : murmur_column)(call->arena, &column, rows, seeds);
    }
    for (size_t row = 0; !is_wide && row < rows; row++)
        SOL_SLOTS(uint32_t, result)[row] = (uint32_t)seeds[row];
    return true;
}

static void bind_hash(SolBinding *binding) {
    SOL_EACH (arg, binding->args) {
        if (sol_type_holds_map((*arg)->type))
            sol_raise("DATATYPE_MISMATCH.HASH_MAP_TYPE",
                      "`%s` cannot take a map, since equal maps may differ in order.", binding->function->name);
        if (sol_type_holds_variant((*arg)->type))
            sol_raise("DATATYPE_MISMATCH.HASH_VARIANT_TYPE",
                      "`%s` cannot take a VARIANT, since equal ones may differ in their bytes.",
                      binding->function->name);
    }
}

static SolValue digest_with(SolCall *call, const struct nettle_hash *algorithm, const SolValue *bytes) {
    struct sha512_ctx state; /* the largest */
    uint8_t digest[SHA512_DIGEST_SIZE];
    algorithm->init(&state);
    algorithm->update(&state, bytes->string.length, (const uint8_t *)sol_span(bytes).data);
    algorithm->digest(&state, algorithm->digest_size, digest);
    return sol_hex_value(call, (SolSpan){(const char *)digest, algorithm->digest_size}, false);
}

static SolValue md5(SolCall *call, const SolValue *args) { return digest_with(call, &nettle_md5, args); }
static SolValue sha1(SolCall *call, const SolValue *args) { return digest_with(call, &nettle_sha1, args); }

static bool md5_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const size_t length = 2 * SOL_MD5_BYTES;
    char *digests = SOL_BUFFER(call->arena, char, rows *SOL_MD5_BYTES);
    char *text = SOL_BUFFER(call->arena, char, rows *length);
    sol_md5_kernels()->digest(args->data, rows, digests);
    sol_put_hex(text, (SolSpan){digests, rows * SOL_MD5_BYTES}, false);
    for (size_t row = 0; row < rows; row++)
        SOL_SLOTS(SolString, result)[row] = sol_padded_string(text + row * length, length);
    return true;
}

static SolValue sha2(SolCall *call, const SolValue *args) {
    switch (args[1].i32) {
    case 224: return digest_with(call, &nettle_sha224, args);
    case 0:
    case 256: return digest_with(call, &nettle_sha256, args);
    case 384: return digest_with(call, &nettle_sha384, args);
    case 512: return digest_with(call, &nettle_sha512, args);
    default: return SOL_NULL_VALUE;
    }
}

SOL_INLINE SolValue crc32(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i64, libdeflate_crc32(0, sol_span(args).data, args->string.length));
}
SOL_LOOP(crc32, int64_t, SolString)

static const SolFunction functions[] = {
    {"hash", "any... -> int", hash, hash_kernel, bind_hash, .flags = SOL_SEES_NULLS},
    {"xxhash64", "any... -> bigint", hash, hash_kernel, bind_hash, .flags = SOL_SEES_NULLS},
    {"md5", "binary -> string", md5, .kernel = md5_kernel},
    {"sha1", "binary -> string", sha1, .aliases = "sha"},
    {"sha2", "binary, int -> string", .body = sha2},
    {"crc32", "binary -> bigint", SOL_LOOPED(crc32)},
};

const SolFamily sol_hash_family = SOL_FAMILY("Hashes", functions);
