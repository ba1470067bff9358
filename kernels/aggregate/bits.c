/* bit_and, bit_or and bit_xor of integers, and the same over Spark's bitmaps. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"

typedef enum Operation { AND, OR, XOR, BITMAP_AND, BITMAP_OR, BITMAP_CONSTRUCT, OPERATION_COUNT } Operation;

enum { BITMAP_BYTES = 4096 };

/* An AND is held as the OR of complements, so that a zeroed state is neutral. Bitmaps are too. */
typedef struct Bits {
    int64_t bits;
    int64_t seen;
} Bits;

static const SolAggregateFunction functions[OPERATION_COUNT];

static Operation operation_of(const SolAggregateCall *call) { return (Operation)(call->function - functions); }
static int64_t complement(Operation operation) { return operation == AND || operation == BITMAP_AND ? -1 : 0; }

SOL_INLINE void combine(Operation operation, Bits *state, int64_t bits) {
    *state = (Bits){operation == XOR ? state->bits ^ bits : state->bits | bits, 1};
}

static void bits_update(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state, const SolValue *args) {
    Operation operation = operation_of(call);
    combine(operation, state, (int64_t)sol_value_to_integer(call->type, args) ^ complement(operation));
}

static bool bits_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    const int64_t *values = sol_operand_words(update->scratch, update->args[0], update->rows);
    Operation operation = operation_of(call);
    SolStates states = update->states;
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        combine(operation, sol_state_at(states, row), values[row] ^ complement(operation));
    return true;
}

static void bits_merge(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target, const void *source) {
    if (((const Bits *)source)->seen)
        combine(operation_of(call), target, ((const Bits *)source)->bits);
}

static SolValue bits_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    const Bits *bits = state;
    return bits->seen ? sol_value_from_integer(call->type, bits->bits ^ complement(operation_of(call)))
                      : SOL_NULL_VALUE;
}

static char *bitmap_of(SolArena *arena, void *state) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    return buffer ? buffer->bytes : memset(sol_buffer_resize(arena, state, BITMAP_BYTES), 0, BITMAP_BYTES);
}

static void bitmap_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    char *bitmap = bitmap_of(arena, state);
    if (operation_of(call) == BITMAP_CONSTRUCT) {
        if (args->i64 < 0 || args->i64 >= 8 * (int64_t)BITMAP_BYTES)
            sol_raise("INVALID_BITMAP_POSITION", "The bit position %lld is outside a bitmap of %d bits.",
                      (long long)args->i64, 8 * BITMAP_BYTES);
        bitmap[args->i64 / 8] |= (char)(1 << args->i64 % 8);
        return;
    }
    const char *bytes = sol_string_data(&args->string);
    char flip = (char)complement(operation_of(call));
    size_t length = SOL_MIN(args->string.length, BITMAP_BYTES);
    for (size_t i = 0; i < length; i++)
        bitmap[i] |= (char)(bytes[i] ^ flip);
    if (flip)
        memset(bitmap + length, flip, BITMAP_BYTES - length);
}

static void bitmap_merge(SOL_UNUSED const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    const SolStateBuffer *buffer = sol_buffer_of(source);
    char *bitmap = buffer ? bitmap_of(arena, target) : NULL;
    for (size_t i = 0; buffer && i < BITMAP_BYTES; i++)
        bitmap[i] |= buffer->bytes[i];
}

static SolValue bitmap_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    char *bitmap = SOL_BUFFER(arena, char, BITMAP_BYTES);
    char flip = (char)complement(operation_of(call));
    for (size_t i = 0; i < BITMAP_BYTES; i++)
        bitmap[i] = (char)((buffer ? buffer->bytes[i] : 0) ^ flip);
    return (SolValue){.string = sol_string(bitmap, BITMAP_BYTES)};
}

#define BITS(function_name)                                                                                            \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(Bits), .marks = true, .update = bits_update,                     \
        .merge = bits_merge, .result = bits_result, .update_batch = bits_update_batch                                  \
    }

#define BITMAP(function_name)                                                                                          \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .grows = true, .marks = true,                    \
        .update = bitmap_update, .merge = bitmap_merge, .result = bitmap_result                                        \
    }

static const SolAggregateFunction functions[OPERATION_COUNT] = {
    [AND] = BITS("bit_and"),
    [OR] = BITS("bit_or"),
    [XOR] = BITS("bit_xor"),
    [BITMAP_AND] = BITMAP("bitmap_and_agg"),
    [BITMAP_OR] = BITMAP("bitmap_or_agg"),
    [BITMAP_CONSTRUCT] = BITMAP("bitmap_construct_agg"),
};

static void bind_bits(SolAggregateBinding *binding) {
    if (sol_argument_type(&binding->call, 0)->id == SOL_VOID)
        sol_binding_cast(binding, 0, sol_type(SOL_INT));
    binding->call.type = sol_argument_type(&binding->call, 0);
    if (!sol_type_is_integer(binding->call.type))
        sol_binding_reject(binding, 0, "an integer");
}

static void bind_bitmaps(SolAggregateBinding *binding) {
    binding->call.type = sol_type(SOL_BINARY);
    if (sol_argument_type(&binding->call, 0)->id != SOL_BINARY)
        sol_binding_reject(binding, 0, "a BINARY");
}

static void bind_positions(SolAggregateBinding *binding) {
    binding->call.type = sol_type(SOL_BINARY);
    sol_binding_need_number(binding, 0, false);
    sol_binding_cast(binding, 0, sol_type(SOL_BIGINT));
}

const SolAggregateEntry sol_bits_entries[] = {
    {"bit_and", 1, 1, bind_bits, &functions[AND], SOL_PLAIN_CALL},
    {"bit_or", 1, 1, bind_bits, &functions[OR], SOL_PLAIN_CALL},
    {"bit_xor", 1, 1, bind_bits, &functions[XOR], SOL_PLAIN_CALL},
    {"bitmap_and_agg", 1, 1, bind_bitmaps, &functions[BITMAP_AND], SOL_PLAIN_CALL},
    {"bitmap_or_agg", 1, 1, bind_bitmaps, &functions[BITMAP_OR], SOL_PLAIN_CALL},
    {"bitmap_construct_agg", 1, 1, bind_positions, &functions[BITMAP_CONSTRUCT], SOL_PLAIN_CALL},
    {0},
};
