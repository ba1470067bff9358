/* approx_count_distinct: HyperLogLog over Spark's own hash, so that the registers are Spark's too. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/loops.h"

#include <math.h>

#define DEFAULT_DEVIATION 0.05

enum { MIN_INDEX_BITS = 4, QUICK_INDEX_BITS = 10, MAX_INDEX_BITS = 24, SPARSE_SHARE = 4 };

/* A state's buffer has a byte for each register. While it is shorter than that, it lists the marks instead. */
static unsigned index_bits(const SolAggregateCall *call) { return (unsigned)sol_parameters(call)->number; }

SOL_INLINE void record(uint8_t *registers, uint32_t mark) {
    if (SOL_UNLIKELY(registers[mark >> 8] < (uint8_t)mark))
        registers[mark >> 8] = (uint8_t)mark;
}

/* Adds a state, in either form, to registers. */
static void record_state(uint8_t *registers, unsigned bits, const SolStateBuffer *buffer) {
    if (buffer && buffer->length == (size_t)1 << bits) {
        for (size_t i = 0; i < buffer->length; i++)
            registers[i] = SOL_MAX(registers[i], (uint8_t)buffer->bytes[i]);
        return;
    }
    for (size_t offset = 0; buffer && offset < buffer->length; offset += sizeof(uint32_t))
        record(registers, sol_load32(buffer->bytes + offset));
}

static uint8_t *registers_of(SolArena *arena, void *state, unsigned bits) {
    size_t count = (size_t)1 << bits;
    SolStateBuffer *listed = sol_buffer_of(state);
    if (listed && listed->length == count)
        return (uint8_t *)listed->bytes;
    *(SolBufferLink *)state = 0;
    uint8_t *registers = memset(sol_buffer_resize(arena, state, count), 0, count);
    record_state(registers, bits, listed);
    return registers;
}

static SOL_NOINLINE void list_mark(SolArena *arena, void *state, unsigned bits, uint32_t mark) {
    if (sol_buffer_length(state) < ((size_t)1 << bits) / SPARSE_SHARE)
        *(uint32_t *)sol_buffer_extend(arena, state, sizeof mark) = mark;
    else
        record(registers_of(arena, state, bits), mark);
}

SOL_INLINE void add_mark(SolArena *arena, void *state, unsigned bits, uint32_t mark) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    if (SOL_LIKELY(*(SolBufferLink *)state & SOL_LINKED) && SOL_LIKELY(buffer->length == (size_t)1 << bits))
        record((uint8_t *)buffer->bytes, mark);
    else
        list_mark(arena, state, bits, mark);
}

static void cardinality_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    add_mark(arena, state, index_bits(call), sol_register_mark((uint64_t)args->i64, index_bits(call)));
}

static bool cardinality_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    const int64_t *hashes = sol_operand_words(update->scratch, update->args[0], update->rows);
    unsigned bits = index_bits(call);
    uint32_t *marks = SOL_BUFFER(update->scratch, uint32_t, update->rows);
    sol_aggregate_loops_kernels()->mark_registers((const uint64_t *)hashes, update->rows, bits, marks);
    SolStates states = update->states;
#pragma GCC unroll 4
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        add_mark(update->arena, sol_state_at(states, row), bits, marks[row]);
    return true;
}

static void cardinality_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    unsigned bits = index_bits(call);
    size_t length = sol_buffer_length(source);
    if (length >> bits) {
        record_state(registers_of(arena, target, bits), bits, sol_buffer_of(source));
        return;
    }
    for (size_t offset = 0; offset < length; offset += sizeof(uint32_t))
        add_mark(arena, target, bits, sol_load32(sol_buffer_of(source)->bytes + offset));
}

/* What the empty registers weigh in Ertl's estimator, for each register, when they are this share of all. */
static double empty_weight(double share) {
    double weight = share;
    for (double factor = 1, before = -1; weight != before; factor *= 2) {
        before = weight;
        share *= share;
        weight += share * factor;
    }
    return weight;
}

/* Spark's estimate, but for the stretch in which it looks the bias up in a table: there, Ertl's, which has none. */
static double estimate(const uint8_t *registers, unsigned bits) {
    static const double small_alphas[] = {0.673, 0.697, 0.709};
    double count = ldexp(1, (int)bits);
    double inverse_sum = 0;
    double empty = 0;
    for (size_t i = 0; i < (size_t)1 << bits; i++) {
        inverse_sum += 1 / (double)((uint64_t)1 << registers[i]);
        empty += !registers[i];
    }
    size_t size_class = bits - MIN_INDEX_BITS;
    double alpha = size_class < SOL_COUNT_OF(small_alphas) ? small_alphas[size_class] : 0.7213 / (1 + 1.079 / count);
    double raw = alpha * count * count / inverse_sum;
    if (empty > 0 && raw <= 2.5 * count)
        return count * log(count / empty);
    return raw >= 5 * count ? raw : alpha * count * count / (inverse_sum - empty + count * empty_weight(empty / count));
}

static SolValue cardinality_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    unsigned bits = index_bits(call);
    SolArenaMark mark = sol_arena_mark(arena);
    if (bits > QUICK_INDEX_BITS)
        sol_check_interrupt(sol_parameters(call)->context);
    uint8_t *registers = SOL_NEW_ARRAY(arena, uint8_t, (size_t)1 << bits);
    record_state(registers, bits, sol_buffer_of(state));
    SolValue result = {.i128 = llround(estimate(registers, bits))};
    sol_arena_rewind(arena, mark);
    return result;
}

static const SolAggregateFunction cardinality = {
    .name = "approx_count_distinct",
    .state_size = sizeof(SolBufferLink),
    .grows = true,
    .marks = true,
    .update = cardinality_update,
    .merge = cardinality_merge,
    .result = cardinality_result,
    .update_batch = cardinality_update_batch,
};

static void bind_cardinality(SolAggregateBinding *binding) {
    SolContext *context = binding->context;
    SolAggregateCall *call = &binding->call;
    SolValue deviation = call->args.count > 1 ? sol_binding_constant(binding, 1, sol_type(SOL_DOUBLE))
                                              : sol_double_value(DEFAULT_DEVIATION);
    double bits = deviation.is_null ? 0 : ceil(2 * log2(1.106 / deviation.f64));
    if (!(bits >= MIN_INDEX_BITS && bits <= MAX_INDEX_BITS))
        sol_raise("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                  "The relative standard deviation of `approx_count_distinct` must be from 0.0003 to 0.39.");
    sol_binding_parameters(binding)->number = (int64_t)bits;
    const SolExpr *value = call->args.items[0];
    sol_binding_add_filter(binding, sol_expr_not(context, sol_expr_is_null(context, value)));
    call->args = SOL_EXPRS(context, sol_expr_call(context, "xxhash64", SOL_EXPRS(context, value)));
    call->type = sol_type(SOL_BIGINT);
    call->distinct = false;
}

const SolAggregateEntry sol_cardinality_entries[] = {
    {"approx_count_distinct", 1, 2, bind_cardinality, &cardinality, SOL_PLAIN_CALL},
    {0},
};
