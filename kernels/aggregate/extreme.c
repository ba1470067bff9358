/* min, max, min_by and max_by; and bool_and and bool_or, which are the least and the greatest of booleans. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/loops.h"
#include "kernels/aggregate/ordinal.h"
#include "kernels/aggregate/value_bytes.h"

enum { PREFETCH_ROWS = 16 };

static bool seeks_least(const SolAggregateCall *call) { return call->function->name[1] == 'i'; }

/* Numbers are held as a rank: the unsigned word that is greatest for the value sought. Only types that use all 64
 * bits can have a rank of zero, and so only their states have the second word. */
typedef struct Ranked {
    uint64_t rank;
    uint64_t seen;
} Ranked;

static bool has_seen_flag(const SolAggregateCall *call) { return call->function->state_size == sizeof(Ranked); }
static uint64_t rank_flip(const SolAggregateCall *call) { return seeks_least(call) ? INT64_MAX : (uint64_t)INT64_MIN; }

static bool is_empty(const SolAggregateCall *call, const Ranked *state) {
    return has_seen_flag(call) ? !state->seen : !state->rank;
}

SOL_INLINE void raise_rank(Ranked *state, uint64_t rank, bool has_flag) {
    state->rank = SOL_MAX(state->rank, rank);
    if (has_flag)
        state->seen = 1;
}

static void ranked_update(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state, const SolValue *args) {
    raise_rank(state, (uint64_t)sol_ordinal(call->type, args) ^ rank_flip(call), has_seen_flag(call));
}

static void ranked_merge(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target, const void *source) {
    if (!is_empty(call, source))
        raise_rank(target, ((const Ranked *)source)->rank, has_seen_flag(call));
}

/* The bits of the slot that a state stands for. */
static int64_t ranked_word(const SolType *type, const Ranked *state, uint64_t flip) {
    int64_t ordered = (int64_t)(state->rank ^ flip);
    if (type->id != SOL_FLOAT)
        return type->id == SOL_DOUBLE ? sol_order_bits(ordered) : ordered;
    float value = (float)sol_bits_double(sol_order_bits(ordered));
    return sol_load32(&value);
}

static SolValue ranked_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    if (is_empty(call, state))
        return SOL_NULL_VALUE;
    return sol_value_from_word(call->type, ranked_word(call->type, state, rank_flip(call)));
}

/* Writes the greatest rank in each group, if the groups are few enough for that to pay. */
static bool rank_few_groups(const SolUpdate *update, const int64_t *values, uint64_t flip, uint64_t *ranks) {
    const SolFewGroups *few = update->few;
    if (!few->count || few->count > SOL_GROUPS_PER_PASS)
        return false;
    for (size_t i = 0; i < few->count; i++)
        ranks[i] = sol_aggregate_loops_kernels()->max_in_group(values, update->states.groups, update->rows,
                                                               few->groups[i], flip);
    return true;
}

/* One group's slots are ranked as they lie, in one pass. */
static bool rank_in_place(const SolAggregateCall *call, const SolUpdate *update) {
    const SolVector *vector = &update->args[0]->vector;
    if (update->few->count != 1 || vector->form != SOL_FLAT || vector->type->width < sizeof(int32_t))
        return false;
    SolWordRange range = sol_aggregate_loops_kernels()->slot_range(vector->data, vector->type->layout, update->rows);
    int64_t best = seeks_least(call) ? range.min : range.max;
    raise_rank(sol_few_state(update, 0), (uint64_t)best ^ rank_flip(call), has_seen_flag(call));
    return true;
}

static bool ranked_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (rank_in_place(call, update))
        return true;
    size_t rows = update->rows;
    const int64_t *values = sol_ordinals(update->scratch, update->args[0], rows);
    uint64_t flip = rank_flip(call);
    bool has_flag = has_seen_flag(call);
    SolStates states = update->states;
    uint64_t ranks[SOL_GROUPS_PER_PASS];
    if (rank_few_groups(update, values, flip, ranks)) {
        for (size_t i = 0; i < update->few->count; i++)
            raise_rank(sol_few_state(update, i), ranks[i], has_flag);
        return true;
    }
    for (size_t row = 0; row < rows; row++)
        raise_rank(sol_state_at(states, row), (uint64_t)values[row] ^ flip, has_flag);
    return true;
}

static bool ranked_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                                SolVector *result) {
    int64_t *words = SOL_BUFFER(arena, int64_t, count);
    uint8_t *valid = SOL_BUFFER(arena, uint8_t, count);
    const SolType type = *call->type;
    uint64_t flip = rank_flip(call);
    size_t flag_word = has_seen_flag(call);
    for (size_t row = 0; row < count; row++) {
        const uint64_t *state = sol_state_at(states, row);
        valid[row] = state[flag_word] != 0;
        words[row] = ranked_word(&type, (const Ranked *)state, flip);
    }
    *result = sol_vector_from_words(arena, call->type, words, count);
    result->valid = memchr(valid, 0, count) ? valid : NULL;
    return true;
}

/* The state of a min_by or max_by whose arguments both fit a word. As in Spark, a tie goes to the later row. */
typedef struct RankedWord {
    uint64_t rank;
    int64_t word;
    uint64_t status;
} RankedWord;

enum { NO_ROW, NULL_WORD, VALID_WORD };

SOL_INLINE void offer_word(RankedWord *state, RankedWord offered) {
    if (offered.rank >= state->rank)
        *state = offered;
}

static void word_update(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state, const SolValue *args) {
    uint64_t rank = (uint64_t)sol_ordinal(sol_input_type(call, 1), &args[1]) ^ rank_flip(call);
    offer_word(state, (RankedWord){rank, args[0].i64, args[0].is_null ? NULL_WORD : VALID_WORD});
}

static void word_merge(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target,
                       const void *source) {
    if (((const RankedWord *)source)->status != NO_ROW)
        offer_word(target, *(const RankedWord *)source);
}

static SolValue word_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    const RankedWord *held = state;
    return held->status == VALID_WORD ? sol_value_from_word(call->type, held->word) : SOL_NULL_VALUE;
}

static bool word_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    size_t rows = update->rows;
    const int64_t *words = sol_operand_words(update->scratch, update->args[0], rows);
    const uint8_t *valid = sol_operand_valid(update->scratch, update->args[0], rows);
    const int64_t *ordinals = sol_ordinals(update->scratch, update->args[1], rows);
    uint64_t flip = rank_flip(call);
    SolStates states = update->states;
    for (size_t row = 0; row < rows; row++)
        offer_word(sol_state_at(states, row), (RankedWord){(uint64_t)ordinals[row] ^ flip, words[row],
                                                           valid && !valid[row] ? NULL_WORD : VALID_WORD});
    return true;
}

/* Wide decimals have a rank of two words, which is never zero. */

SOL_INLINE SolUint128 wide_flip(const SolAggregateCall *call) { return ((SolUint128)1 << 127) - seeks_least(call); }

SOL_INLINE void raise_wide_rank(SolUint128 *state, SolUint128 rank) { *state = SOL_MAX(*state, rank); }

static void wide_update(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state, const SolValue *args) {
    raise_wide_rank(state, (SolUint128)args->i128 ^ wide_flip(call));
}

static void wide_merge(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target,
                       const void *source) {
    raise_wide_rank(target, *(const SolUint128 *)source);
}

static SolValue wide_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    SolUint128 rank = *(SolUint128 *)state;
    return rank ? (SolValue){.i128 = (SolInt128)(rank ^ wide_flip(call))} : SOL_NULL_VALUE;
}

static bool wide_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    const int64_t *values = sol_operand_words(update->scratch, update->args[0], update->rows);
    if (!values)
        return false;
    SolUint128 flip = wide_flip(call);
    SolStates states = update->states;
    size_t rows = update->rows;
    uint64_t best[SOL_GROUPS_PER_PASS];
    if (rank_few_groups(update, values, rank_flip(call), best)) {
        states.groups = update->few->groups;
        rows = update->few->count;
        for (size_t i = 0; i < rows; i++)
            best[i] ^= rank_flip(call);
        values = (const int64_t *)best;
    }
    for (size_t row = 0; row < rows; row++)
        raise_wide_rank(sol_state_at(states, row), (SolUint128)(SolInt128)values[row] ^ flip);
    return true;
}

/* Other values are held in a buffer: the one that orders, which is the last argument, then that of min_by. */

static const SolType *ordering_type(const SolAggregateCall *call) {
    return sol_input_type(call, call->input_types.count - 1);
}

/* As in Spark, a tie goes to the later row of min_by and max_by. */
static bool beats_held(const SolAggregateCall *call, SolArena *arena, const void *state, const SolValue *candidate) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    if (!buffer)
        return true;
    const SolType *type = ordering_type(call);
    const char *bytes = buffer->bytes;
    SolArenaMark mark = sol_arena_mark(arena);
    SolValue held = sol_value_bytes_read(arena, type, &bytes);
    int order = sol_value_compare(type, candidate, &held);
    sol_arena_rewind(arena, mark);
    return order ? (order < 0) == seeks_least(call) : call->input_types.count > 1;
}

static void hold(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    size_t size = 0;
    for (size_t i = 0; i < call->args.count; i++)
        size += sol_value_bytes_size(sol_argument_type(call, i), &args[i]);
    if (sol_buffer_of(state))
        sol_buffer_of(state)->length = 0;
    char *bytes = sol_buffer_extend(arena, state, size);
    for (size_t i = call->args.count; i--;)
        bytes = sol_value_bytes_write(bytes, sol_argument_type(call, i), &args[i], false);
}

static void held_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    if (beats_held(call, arena, state, &args[call->args.count - 1]))
        hold(call, arena, state, args);
}

static void held_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    const SolStateBuffer *buffer = sol_buffer_of(source);
    if (!buffer)
        return;
    const char *bytes = buffer->bytes;
    SolArenaMark mark = sol_arena_mark(arena);
    SolValue candidate = sol_value_bytes_read(arena, ordering_type(call), &bytes);
    bool wins = beats_held(call, arena, target, &candidate);
    sol_arena_rewind(arena, mark);
    if (wins)
        memcpy(sol_buffer_resize(arena, target, buffer->length), buffer->bytes, buffer->length);
}

static SolValue held_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    if (!buffer)
        return SOL_NULL_VALUE;
    const char *bytes =
        call->input_types.count > 1 ? sol_value_bytes_skip(ordering_type(call), buffer->bytes) : buffer->bytes;
    return sol_value_bytes_read(arena, call->type, &bytes);
}

enum { UNKNOWN_ORDER = 2 };

/* How `slot` compares with the value whose bytes are `held`, for the layouts that are common. */
SOL_INLINE int order_to_held(SolLayout layout, const void *slot, const char *held) {
    held++;
    if (layout == SOL_LAYOUT_STRING) {
        SolString string = sol_string(held + sizeof(uint32_t), sol_load32(held));
        return sol_string_compare(slot, &string);
    }
    if (layout == SOL_LAYOUT_F64)
        return sol_double_compare(*(const double *)slot, sol_bits_double((int64_t)sol_load64(held)));
    if (layout == SOL_LAYOUT_I64)
        return SOL_ORDER(*(const int64_t *)slot, (int64_t)sol_load64(held));
    if (layout == SOL_LAYOUT_I32)
        return SOL_ORDER(*(const int32_t *)slot, (int32_t)sol_load32(held));
    if (layout != SOL_LAYOUT_I128)
        return UNKNOWN_ORDER;
    SolInt128 number;
    memcpy(&number, held, sizeof number);
    return SOL_ORDER(*(const SolInt128 *)slot, number);
}

/* Most rows lose, and are dismissed without being made into values. */
static bool held_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    size_t count = call->args.count;
    SolVector ordering = sol_vector_flatten(update->scratch, &update->args[count - 1]->vector, update->rows);
    SolLayout layout = ordering.type->layout;
    size_t width = ordering.type->width;
    int winning = seeks_least(call) ? -1 : 1;
    for (size_t row = 0; row < update->rows; row++) {
        void *state = sol_state_at(update->states, row);
        const SolStateBuffer *buffer = sol_buffer_of(state);
        if (row + 2 * (size_t)PREFETCH_ROWS < update->rows)
            __builtin_prefetch(sol_state_at(update->states, row + 2 * (size_t)PREFETCH_ROWS));
        if (row + PREFETCH_ROWS < update->rows)
            sol_buffer_prefetch(sol_state_at(update->states, row + PREFETCH_ROWS));
        int order = buffer ? order_to_held(layout, (char *)ordering.data + row * width, buffer->bytes) : winning;
        if (order == -winning || (!order && count == 1))
            continue;
        SolValue args[2];
        for (size_t i = 0; i < count; i++)
            args[i] = sol_vector_get(&update->args[i]->vector, row);
        (order == UNKNOWN_ORDER ? held_update : hold)(call, update->arena, state, args);
    }
    return true;
}

#define RANKED(function_name, size)                                                                                    \
    {                                                                                                                  \
        .name = (function_name), .state_size = (size), .marks = true, .update = ranked_update, .merge = ranked_merge,  \
        .result = ranked_result, .update_batch = ranked_update_batch, .result_batch = ranked_result_batch              \
    }

#define HELD(function_name, kept_nulls)                                                                                \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .keeps_nulls = (kept_nulls), .grows = true,      \
        .marks = true, .update = held_update, .merge = held_merge, .result = held_result,                              \
        .update_batch = held_update_batch                                                                              \
    }

#define BY_WORD(function_name)                                                                                         \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(RankedWord), .keeps_nulls = 1, .marks = true,                    \
        .update = word_update, .merge = word_merge, .result = word_result, .update_batch = word_update_batch           \
    }

#define WIDE(function_name)                                                                                            \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolUint128), .marks = true, .update = wide_update,               \
        .merge = wide_merge, .result = wide_result, .update_batch = wide_update_batch                                  \
    }

enum { RANK_ONLY, RANK_AND_FLAG, WIDE_RANK, IN_BUFFER };

static const SolAggregateFunction minima[] = {RANKED("min", sizeof(uint64_t)), RANKED("min", sizeof(Ranked)),
                                              WIDE("min"), HELD("min", 0)};
static const SolAggregateFunction maxima[] = {RANKED("max", sizeof(uint64_t)), RANKED("max", sizeof(Ranked)),
                                              WIDE("max"), HELD("max", 0)};
static const SolAggregateFunction min_by[] = {BY_WORD("min_by"), HELD("min_by", 1)};
static const SolAggregateFunction max_by[] = {BY_WORD("max_by"), HELD("max_by", 1)};

static void bind_extreme(SolAggregateBinding *binding) {
    SolAggregateCall *call = &binding->call;
    sol_binding_need_order(binding, 0);
    call->type = sol_argument_type(call, 0);
    call->distinct = false;
    if (call->type->width > sizeof(uint64_t))
        call->function += call->type->id == SOL_DECIMAL ? WIDE_RANK : IN_BUFFER;
    else if (call->type->layout == SOL_LAYOUT_I64 && call->type->id != SOL_DECIMAL)
        call->function += RANK_AND_FLAG;
}

static void bind_boolean(SolAggregateBinding *binding) {
    sol_binding_need_boolean(binding, 0);
    bind_extreme(binding);
}

static void bind_extreme_by(SolAggregateBinding *binding) {
    sol_binding_need_order(binding, 1);
    SolAggregateCall *call = &binding->call;
    call->type = sol_argument_type(call, 0);
    call->function += SOL_MAX(call->type->width, sol_argument_type(call, 1)->width) > sizeof(int64_t);
}

const SolAggregateEntry sol_extreme_entries[] = {
    {"min", 1, 1, bind_extreme, minima, SOL_PLAIN_CALL},
    {"max", 1, 1, bind_extreme, maxima, SOL_PLAIN_CALL},
    {"min_by", 2, 2, bind_extreme_by, min_by, SOL_PLAIN_CALL},
    {"max_by", 2, 2, bind_extreme_by, max_by, SOL_PLAIN_CALL},
    {"bool_and", 1, 1, bind_boolean, minima, SOL_PLAIN_CALL},
    {"every", 1, 1, bind_boolean, minima, SOL_PLAIN_CALL},
    {"bool_or", 1, 1, bind_boolean, maxima, SOL_PLAIN_CALL},
    {"any", 1, 1, bind_boolean, maxima, SOL_PLAIN_CALL},
    {"some", 1, 1, bind_boolean, maxima, SOL_PLAIN_CALL},
    {0},
};
