/* first, last and any_value. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/value_bytes.h"

static bool takes_last(const SolAggregateCall *call) { return call->function->name[0] == 'l'; }

/* A value of up to 8 bytes lies in the state. A wider one lies in a buffer, and the state is only the first word. */
typedef struct Picked {
    uint64_t status; /* or a SolBufferLink */
    int64_t word;
} Picked;

enum { HOLDS_NULL = 1, HOLDS_WORD = 4 };

static void pick_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    Picked *picked = state;
    if (picked->status && !takes_last(call))
        return;
    if (!call->function->grows) {
        *picked = (Picked){args->is_null ? HOLDS_NULL : HOLDS_WORD, args->i64};
        return;
    }
    char *bytes = sol_buffer_resize(arena, state, sol_value_bytes_size(call->type, args));
    sol_value_bytes_write(bytes, call->type, args, false);
}

static void pick_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    if (!((const Picked *)source)->status || (((Picked *)target)->status && !takes_last(call)))
        return;
    const SolStateBuffer *buffer = sol_buffer_of(source);
    if (buffer)
        memcpy(sol_buffer_resize(arena, target, buffer->length), buffer->bytes, buffer->length);
    else
        *(Picked *)target = *(const Picked *)source;
}

static SolValue pick_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    const Picked *picked = state;
    const SolStateBuffer *buffer = sol_buffer_of(state);
    if (buffer)
        return sol_value_bytes_read(arena, call->type, &(const char *){buffer->bytes});
    if (picked->status != HOLDS_WORD)
        return SOL_NULL_VALUE;
    return sol_value_from_word(call->type, picked->word);
}

static bool pick_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    SolOperand *operand = update->args[0];
    size_t rows = update->rows;
    bool overwrites = takes_last(call);
    const int64_t *words = call->function->grows ? NULL : sol_operand_words(update->scratch, operand, rows);
    const uint8_t *valid = words ? sol_operand_valid(update->scratch, operand, rows) : NULL;
    for (size_t row = 0; row < rows; row++) {
        Picked *picked = sol_state_at(update->states, row);
        if (picked->status && !overwrites)
            continue;
        if (words) {
            *picked = (Picked){valid && !valid[row] ? HOLDS_NULL : HOLDS_WORD, words[row]};
        } else {
            SolValue value = sol_vector_get(&operand->vector, row);
            pick_update(call, update->arena, picked, &value);
        }
    }
    return true;
}

static bool pick_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                              SolVector *result) {
    if (call->function->grows)
        return false;
    int64_t *words = SOL_BUFFER(arena, int64_t, count);
    uint8_t *valid = SOL_BUFFER(arena, uint8_t, count);
    for (size_t row = 0; row < count; row++) {
        const Picked *picked = sol_state_at(states, row);
        words[row] = picked->word;
        valid[row] = picked->status == HOLDS_WORD;
    }
    *result = sol_vector_from_words(arena, call->type, words, count);
    result->valid = memchr(valid, 0, count) ? valid : NULL;
    return true;
}

#define PICKING(function_name, is_wide, kept_nulls)                                                                    \
    {                                                                                                                  \
        .name = (function_name), .state_size = (is_wide) ? sizeof(SolBufferLink) : sizeof(Picked),                     \
        .keeps_nulls = (kept_nulls), .grows = (is_wide), .marks = true, .is_ordered = true, .update = pick_update,     \
        .merge = pick_merge, .result = pick_result, .update_batch = pick_update_batch,                                 \
        .result_batch = pick_result_batch                                                                              \
    }

enum { WIDE = 1, IGNORING_NULLS = 2 };

static const SolAggregateFunction firsts[] = {PICKING("first", false, 1), PICKING("first", true, 1),
                                              PICKING("first", false, 0), PICKING("first", true, 0)};
static const SolAggregateFunction lasts[] = {PICKING("last", false, 1), PICKING("last", true, 1),
                                             PICKING("last", false, 0), PICKING("last", true, 0)};

static void bind_pick(SolAggregateBinding *binding) {
    SolAggregateCall *call = &binding->call;
    bool ignores_nulls = binding->request->ignore_nulls;
    if (call->args.count > 1) {
        if (sol_argument_type(call, 1)->id != SOL_BOOLEAN)
            sol_binding_reject(binding, 1, "a BOOLEAN");
        ignores_nulls |= sol_binding_constant(binding, 1, sol_type(SOL_BOOLEAN)).boolean;
        call->args.count = 1;
    }
    call->type = sol_argument_type(call, 0);
    call->function += (call->type->width > sizeof(int64_t) ? WIDE : 0) + (ignores_nulls ? IGNORING_NULLS : 0);
    if (ignores_nulls)
        sol_binding_parameters(binding);
}

const SolAggregateEntry sol_pick_entries[] = {
    {"first", 1, 2, bind_pick, firsts, SOL_MAY_IGNORE_NULLS},
    {"first_value", 1, 2, bind_pick, firsts, SOL_MAY_IGNORE_NULLS},
    {"any_value", 1, 2, bind_pick, firsts, SOL_MAY_IGNORE_NULLS},
    {"last", 1, 2, bind_pick, lasts, SOL_MAY_IGNORE_NULLS},
    {"last_value", 1, 2, bind_pick, lasts, SOL_MAY_IGNORE_NULLS},
    {0},
};
