/* The verbs of aggregate functions, for one state and for a batch of them. */
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/function.h"
#include "kernels/aggregate/loops.h"
#include "kernels/filter.h"

const char *sol_aggregate_name(const SolAggregateCall *call) { return call->function->name; }
size_t sol_aggregate_state_size(const SolAggregateCall *call) { return call->function->state_size; }

static const char *parameter_text(const SolAggregateCall *call) { return call->data ? sol_parameters(call)->text : ""; }

bool sol_aggregate_equal(const SolAggregateCall *a, const SolAggregateCall *b) {
    if (a->function != b->function || a->distinct != b->distinct || a->args.count != b->args.count ||
        !a->filter != !b->filter || !sol_type_equal(a->type, b->type) || strcmp(parameter_text(a), parameter_text(b)))
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!sol_expr_equal(a->args.items[i], b->args.items[i]))
            return false;
    return !a->filter || sol_expr_equal(a->filter, b->filter);
}

void sol_aggregate_print(SolText *text, const SolAggregateCall *call) {
    sol_text_printf(text, "%s(%s", call->function->name, call->distinct ? "DISTINCT " : "");
    for (size_t i = 0; i < call->args.count; i++) {
        sol_text_puts(text, i ? ", " : "");
        sol_expr_print(text, call->args.items[i]);
    }
    sol_text_printf(text, "%s%s)", call->args.count ? "" : "*", parameter_text(call));
    if (call->filter) {
        sol_text_puts(text, " FILTER (WHERE ");
        sol_expr_print(text, call->filter);
        sol_text_putc(text, ')');
    }
}

SolValue sol_aggregate_empty_result(SolContext *context, const SolAggregateCall *call) {
    return sol_aggregate_result(call, context->arena, sol_arena_calloc(context->arena, 1, call->function->state_size));
}

void sol_aggregate_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    for (size_t i = 0; i < call->args.count; i++)
        if (args[i].is_null && sol_aggregate_skips_null(call, i))
            return;
    call->function->update(call, arena, state, args);
}

void sol_aggregate_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    call->function->merge(call, arena, target, source);
}

SolValue sol_aggregate_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    return call->function->result(call, arena, state);
}

/* The bytes are the state as it is, and then those of its buffer. */
SolString sol_aggregate_serialize(const SolAggregateCall *call, SolArena *arena, const void *state) {
    size_t size = call->function->state_size;
    const SolStateBuffer *buffer = call->function->grows ? sol_buffer_of(state) : NULL;
    if (!buffer)
        return sol_string_copy(arena, state, size);
    if (size + buffer->length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "One group of `%s` holds over 2 GiB, and cannot be moved.", call->function->name);
    char *bytes = sol_arena_alloc(arena, size + buffer->length);
    memcpy(bytes, state, size);
    memcpy(bytes, &(SolBufferLink){SOL_LINKED}, sizeof(SolBufferLink));
    memcpy(bytes + size, buffer->bytes, buffer->length);
    return sol_string(bytes, size + buffer->length);
}

void sol_aggregate_merge_serialized(const SolAggregateCall *call, SolArena *arena, SolArena *scratch, void *target,
                                    const SolString *bytes) {
    size_t size = call->function->state_size;
    SOL_ASSERT(bytes->length >= size);
    SolArenaMark mark = sol_arena_mark(scratch);
    SolBufferLink *source = sol_arena_copy(scratch, sol_string_data(bytes), size);
    if (call->function->grows && (*source & SOL_LINKED)) {
        *source = 0;
        size_t length = bytes->length - size;
        memcpy(sol_buffer_resize(scratch, source, length), sol_string_data(bytes) + size, length);
    }
    call->function->merge(call, arena, target, source);
    sol_arena_rewind(scratch, mark);
}

void sol_merge_by_appending(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    const SolStateBuffer *buffer = sol_buffer_of(source);
    if (buffer)
        sol_buffer_append(sol_parameters(call)->context, arena, target, buffer);
}

SolValue sol_array_of_pairs(SolArena *arena, const SolType *type, const SolValue *pairs, size_t count) {
    SolVector *structs = sol_nested_new_fields(arena, type, count);
    SolVector *fields = sol_nested_new_fields(arena, structs->type, count);
    for (size_t i = 0; i < count; i++) {
        sol_vector_set(&fields[0], i, &pairs[2 * i]);
        sol_vector_set(&fields[1], i, &pairs[2 * i + 1]);
        sol_vector_set(structs, i, &(SolValue){.nested = {fields, (uint32_t)i, 1}});
    }
    return (SolValue){.nested = {.fields = structs, .length = (uint32_t)count}};
}

SolFewGroups sol_few_groups(const uint32_t *groups, size_t rows, size_t limit) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    bool may_be_one = groups[0] == groups[rows - 1] && groups[0] == groups[rows / 2];
    if (limit == 1 || (may_be_one && loops->count_group(groups, rows, groups[0]) == rows))
        return (SolFewGroups){.count = 1, .groups = {groups[0]}, .rows = {(uint32_t)rows}};
    SolFewGroups few = {0};
    uint64_t set = limit <= 64 && rows >= 64 ? loops->group_set(groups, rows) : 0;
    if (__builtin_popcountll(set) > SOL_FEW_GROUPS)
        return few;
    for (; set; set &= set - 1) {
        few.groups[few.count] = (uint32_t)__builtin_ctzll(set);
        few.rows[few.count] = (uint32_t)loops->count_group(groups, rows, few.groups[few.count]);
        few.count++;
    }
    return few;
}

static const uint8_t *rows_that_count(const SolAggregateCall *call, const SolUpdate *update, SolOperand *filter) {
    const uint8_t *mask = filter ? sol_true_rows(update->scratch, &filter->vector, update->rows) : NULL;
    for (size_t i = 0; i < call->args.count; i++) {
        if (sol_aggregate_skips_null(call, i)) {
            const uint8_t *valid = sol_operand_valid(update->scratch, update->args[i], update->rows);
            mask = sol_mask_both(update->scratch, mask, valid, update->rows);
        }
    }
    return mask;
}

/* Keeps the `count` rows of the mask. If they are of one group, the numbers of their groups can stay as they are. */
static void keep_rows(SolUpdate *update, size_t argument_count, const uint8_t *mask, size_t count) {
    SolArena *scratch = update->scratch;
    SolFewGroups few = *update->few;
    bool is_one_group = few.count == 1;
    SolBatch batch = sol_batch_new(scratch, argument_count + 1, update->rows);
    for (size_t i = 0; i < argument_count; i++)
        batch.columns[i] = update->args[i]->vector;
    batch.columns[argument_count] =
        (SolVector){sol_type(SOL_INT), is_one_group ? SOL_CONSTANT : SOL_FLAT, .data = (void *)update->states.groups};
    batch = sol_batch_compress(scratch, &batch, mask, count);

    update->args = sol_operands(scratch, &batch);
    update->rows = count;
    update->states.groups = batch.columns[argument_count].data;
    size_t limit = is_one_group ? 1 : few.count ? few.groups[few.count - 1] + 1 : SIZE_MAX;
    few = sol_few_groups(update->states.groups, count, limit);
    update->few = sol_arena_copy(scratch, &few, sizeof few);
}

/* Before a verb whose time may grow with the state. */
static void check_if_large(const SolAggregateCall *call, const void *state) {
    enum { LARGE_BYTES = 4096 };
    if (call->function->grows && call->data && sol_buffer_length(state) > LARGE_BYTES)
        sol_check_interrupt(sol_parameters(call)->context);
}

static void update_rows(const SolAggregateCall *call, const SolUpdate *update) {
    if (call->function->update_batch && call->function->update_batch(call, update))
        return;
    SolValue *args = SOL_BUFFER(update->scratch, SolValue, call->args.count);
    for (size_t row = 0; row < update->rows; row++) {
        for (size_t i = 0; i < call->args.count; i++)
            args[i] = sol_vector_get(&update->args[i]->vector, row);
        check_if_large(call, sol_state_at(update->states, row));
        call->function->update(call, update->arena, sol_state_at(update->states, row), args);
    }
}

bool sol_aggregate_update_batch(const SolAggregateCall *call, SolUpdate update, SolOperand *filter) {
    size_t rows = update.rows;
    const uint8_t *mask = rows_that_count(call, &update, filter);
    if (mask) {
        size_t count = sol_aggregate_loops_kernels()->count_set(mask, rows);
        if (!count)
            return false;
        keep_rows(&update, call->args.count, mask, count);
    }
    update_rows(call, &update);
    return update.rows == rows;
}

/* Buffers lie in no order. This is inlined because GCC drops the call of a function that only prefetches. */
SOL_INLINE void fetch_buffer_ahead(const SolAggregateCall *call, SolStates states, size_t row, size_t count) {
    enum { ROWS_AHEAD = 16 };
    if (call->function->grows && row + ROWS_AHEAD < count)
        sol_buffer_prefetch(sol_state_at(states, row + ROWS_AHEAD));
}

void sol_aggregate_merge_batch(const SolAggregateCall *call, SolArena *arena, SolStates targets, SolStates sources,
                               size_t count) {
    if (call->function->merge_batch) {
        call->function->merge_batch(arena, targets, sources, count);
        return;
    }
    for (size_t row = 0; row < count; row++) {
        fetch_buffer_ahead(call, sources, row, count);
        fetch_buffer_ahead(call, targets, row, count);
        check_if_large(call, sol_state_at(sources, row));
        call->function->merge(call, arena, sol_state_at(targets, row), sol_state_at(sources, row));
    }
}

SolVector sol_aggregate_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count) {
    SolVector result;
    if (call->function->result_batch && call->function->result_batch(call, arena, states, count, &result))
        return result;
    result = sol_vector_new_nulls(arena, call->type, count);
    for (size_t row = 0; row < count; row++) {
        fetch_buffer_ahead(call, states, row, count);
        check_if_large(call, sol_state_at(states, row));
        SolValue value = call->function->result(call, arena, sol_state_at(states, row));
        sol_vector_set(&result, row, &value);
    }
    if (!memchr(result.valid, 0, count))
        result.valid = NULL;
    return result;
}
