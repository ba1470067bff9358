/* collect_set, mode and approx_top_k, which count how often each value occurs. A state is a list of entries, each a
 * count and a value's bytes. Rows are appended, and equal values are joined whenever the list has doubled. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/value_bytes.h"
#include "kernels/functions/nested/nested.h"
#include "kernels/hash.h"
#include "kernels/sort/sort.h"

enum { FIRST_JOIN_BYTES = 512, DEFAULT_TOP_ITEMS = 5, DEFAULT_TRACKED_ITEMS = 10000, MAX_TRACKED_ITEMS = 1000000 };

typedef struct Tally {
    SolBufferLink link;
    size_t joined_length;
} Tally;

static size_t entry_size(const SolType *type, const char *entry) {
    return (size_t)(sol_value_bytes_skip(type, entry + sizeof(int64_t)) - entry);
}

static size_t count_entries(const SolAggregateCall *call, const SolStateBuffer *buffer) {
    const SolType *type = sol_input_type(call, 0);
    size_t count = 0;
    for (size_t offset = 0; buffer && offset < buffer->length; offset += entry_size(type, buffer->bytes + offset))
        sol_aggregate_step(call, count++);
    return count;
}

/* Leaves one entry for each value, in order of first appearance. */
static void join_entries(const SolAggregateCall *call, SolArena *arena, Tally *tally) {
    const SolType *type = sol_input_type(call, 0);
    SolStateBuffer *buffer = sol_buffer_of(tally);
    if (!buffer || buffer->length == tally->joined_length)
        return;
    SolArenaMark mark = sol_arena_mark(arena);
    size_t mask = sol_next_power_of_two(2 * count_entries(call, buffer)) - 1;
    char **slots = SOL_BUFFER(arena, char *, mask + 1);
    for (size_t slot = 0; slot <= mask; slot++) {
        sol_aggregate_step(call, slot);
        slots[slot] = NULL;
    }
    char *kept_end = buffer->bytes;
    for (size_t offset = 0, step = 0, size; offset < buffer->length; offset += size) {
        const char *entry = buffer->bytes + offset;
        size = entry_size(type, entry);
        sol_aggregate_step(call, step++);
        const char *value = entry + sizeof(int64_t);
        size_t slot = sol_hash_bytes(value, size - sizeof(int64_t)) & mask;
        while (slots[slot] && memcmp(slots[slot] + sizeof(int64_t), value, size - sizeof(int64_t)))
            slot = (slot + 1) & mask;
        if (slots[slot]) {
            memcpy(slots[slot], &(uint64_t){sol_load64(slots[slot]) + sol_load64(entry)}, sizeof(uint64_t));
        } else {
            slots[slot] = memmove(kept_end, entry, size);
            kept_end += size;
        }
    }
    tally->joined_length = buffer->length = (size_t)(kept_end - buffer->bytes);
    sol_arena_rewind(arena, mark);
}

static void join_if_doubled(const SolAggregateCall *call, SolArena *arena, Tally *tally) {
    if (sol_buffer_length(tally) >= 2 * tally->joined_length + FIRST_JOIN_BYTES)
        join_entries(call, arena, tally);
}

static void tally_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    memcpy(sol_buffer_extend(arena, state, sizeof(int64_t)), &(int64_t){1}, sizeof(int64_t));
    sol_buffer_append_value(arena, state, sol_input_type(call, 0), args, true);
    join_if_doubled(call, arena, state);
}

static void tally_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    sol_merge_by_appending(call, arena, target, source);
    join_if_doubled(call, arena, target);
}

typedef struct Counted {
    size_t count;
    SolVector values;
    int64_t *frequencies;
} Counted;

static Counted read_tally(const SolAggregateCall *call, SolArena *arena, Tally *tally) {
    const SolType *type = sol_input_type(call, 0);
    join_entries(call, arena, tally);
    const SolStateBuffer *buffer = sol_buffer_of(tally);
    size_t count = count_entries(call, buffer);
    Counted counted = {count, sol_vector_new(arena, type, count), SOL_BUFFER(arena, int64_t, count)};
    counted.values.valid = SOL_BUFFER(arena, uint8_t, count);
    const char *bytes = buffer ? buffer->bytes : "";
    for (size_t i = 0; i < count; i++) {
        sol_aggregate_step(call, i);
        counted.frequencies[i] = (int64_t)sol_load64(bytes);
        bytes += sizeof(int64_t);
        SolValue value = sol_value_bytes_read(arena, type, &bytes);
        sol_vector_set(&counted.values, i, &value);
    }
    return counted;
}

static SolValue set_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    Counted counted = read_tally(call, arena, state);
    SolVector *elements = sol_arena_copy(arena, &counted.values, sizeof *elements);
    return (SolValue){.nested = {.fields = elements, .length = (uint32_t)counted.count}};
}

/* A tie goes to the first value in the call's order, which is ascending unless it says otherwise. */
static bool wins_tie(const SolAggregateCall *call, const SolValue *value, const SolValue *holder) {
    SolSortKeyList order = sol_parameters(call)->order;
    return sol_value_compare(call->type, value, holder) == (order.count && order.items[0].descending ? 1 : -1);
}

static SolValue mode_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    Counted counted = read_tally(call, arena, state);
    SolValue best = SOL_NULL_VALUE;
    int64_t most = 0;
    for (size_t i = 0; i < counted.count; i++) {
        sol_aggregate_step(call, i);
        if (counted.frequencies[i] < most)
            continue;
        SolValue value = sol_vector_get(&counted.values, i);
        if (counted.frequencies[i] > most || wins_tie(call, &value, &best))
            best = value;
        most = counted.frequencies[i];
    }
    return best;
}

/* The state of a mode over values that come with their counts: the buffer has the bytes of the best so far. */
typedef struct Leader {
    SolBufferLink link;
    int64_t count;
} Leader;

static SolValue leader_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    return buffer ? sol_value_bytes_read(arena, call->type, &(const char *){buffer->bytes}) : SOL_NULL_VALUE;
}

static void leader_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    Leader *leader = state;
    if (args[1].i64 < leader->count)
        return;
    SolArenaMark mark = sol_arena_mark(arena);
    SolValue holder = leader_result(call, arena, state);
    bool wins = args[1].i64 > leader->count || wins_tie(call, args, &holder);
    sol_arena_rewind(arena, mark);
    if (wins) {
        leader->count = args[1].i64;
        sol_value_bytes_write(sol_buffer_resize(arena, state, sol_value_bytes_size(call->type, args)), call->type, args,
                              false);
    }
}

static void leader_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    const SolValue args[] = {leader_result(call, arena, (void *)source), {.i128 = ((const Leader *)source)->count}};
    if (!args[0].is_null)
        leader_update(call, arena, target, args);
}

static bool leader_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    const int64_t *counts = sol_operand_words(update->scratch, update->args[1], update->rows);
    for (size_t row = 0; row < update->rows; row++) {
        Leader *leader = sol_state_at(update->states, row);
        if (counts[row] >= leader->count) {
            const SolValue args[] = {sol_vector_get(&update->args[0]->vector, row), {.i128 = counts[row]}};
            leader_update(call, update->arena, leader, args);
        }
    }
    return true;
}

static const SolAggregateFunction mode_of_counts = {
    .name = "mode",
    .state_size = sizeof(Leader),
    .grows = true,
    .marks = true,
    .takes_counts = true,
    .update = leader_update,
    .merge = leader_merge,
    .result = leader_result,
    .update_batch = leader_update_batch,
};

/* The counts are exact, which is within any error that Spark's sketch allows. */
static SolValue top_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    Counted counted = read_tally(call, arena, state);
    SolSortColumn by_frequency = {{sol_type(SOL_BIGINT), .data = counted.frequencies}, .descending = true};
    const uint32_t *ranking =
        sol_sort_rows(sol_parameters(call)->context, arena, &(SolSortKeys){&by_frequency, 1, counted.count});
    size_t count = SOL_MIN(counted.count, (size_t)sol_parameters(call)->number);
    SolValue *pairs = SOL_BUFFER(arena, SolValue, 2 * count);
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = sol_vector_get(&counted.values, ranking[i]);
        pairs[2 * i + 1] = (SolValue){.i128 = counted.frequencies[ranking[i]]};
    }
    return sol_array_of_pairs(arena, call->type, pairs, count);
}

#define TALLYING(function_name, result_verb, kept_nulls, alternative)                                                  \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(Tally), .keeps_nulls = (kept_nulls), .grows = true,              \
        .marks = true, .update = tally_update, .merge = tally_merge, .result = (result_verb), .is_holistic = true,     \
        .over_distinct = (alternative)                                                                                 \
    }

static const SolAggregateFunction collect_set = TALLYING("collect_set", set_result, 0, &sol_collect_list);
static const SolAggregateFunction mode = TALLYING("mode", mode_result, 0, &mode_of_counts);
static const SolAggregateFunction top_k = TALLYING("approx_top_k", top_result, 1, NULL);

static void bind_collect_set(SolAggregateBinding *binding) {
    const SolType *type = sol_argument_type(&binding->call, 0);
    if (sol_type_holds_map(type))
        sol_raise("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "`collect_set` cannot take values that hold a map.");
    binding->call.type = sol_type_array(binding->context->arena, type);
    binding->call.distinct = false;
    sol_binding_parameters(binding);
}

static void bind_mode(SolAggregateBinding *binding) {
    SolAggregateCall *call = &binding->call;
    if (!call->args.count == !binding->request->within_group.count)
        sol_raise(call->args.count ? "INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS"
                                   : "INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING",
                  "`mode` takes either an argument or WITHIN GROUP (ORDER BY ...).");
    if (call->args.count > 1 && sol_argument_type(call, 1)->id != SOL_BOOLEAN)
        sol_binding_reject(binding, 1, "a BOOLEAN");
    if (!call->args.count)
        sol_binding_take_ordering(binding);
    sol_binding_parameters(binding);
    call->args.count = 1;
    call->type = sol_argument_type(call, 0);
}

static void bind_top_k(SolAggregateBinding *binding) {
    SolArena *arena = binding->context->arena;
    const SolField fields[] = {{"item", sol_argument_type(&binding->call, 0)}, {"count", sol_type(SOL_BIGINT)}};
    if (sol_type_is_nested(fields[0].type))
        sol_binding_reject(binding, 0, "of a type that is not nested");
    int64_t tracked = sol_binding_integer(binding, 2, DEFAULT_TRACKED_ITEMS, 1, MAX_TRACKED_ITEMS);
    sol_binding_parameters(binding)->number = sol_binding_integer(binding, 1, DEFAULT_TOP_ITEMS, 1, tracked);
    binding->call.args.count = 1;
    binding->call.type = sol_type_array(arena, sol_type_struct(arena, fields, SOL_COUNT_OF(fields)));
}

const SolAggregateEntry sol_tally_entries[] = {
    {"collect_set", 1, 1, bind_collect_set, &collect_set, SOL_PLAIN_CALL},
    {"mode", 0, 2, bind_mode, &mode, SOL_MAY_ORDER},
    {"approx_top_k", 1, 3, bind_top_k, &top_k, SOL_PLAIN_CALL},
    {0},
};
