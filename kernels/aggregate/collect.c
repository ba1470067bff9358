/* collect_list and listagg, whose states are the bytes of every row's arguments. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/value_bytes.h"
#include "kernels/sort/sort.h"

enum { PREFETCH_ROWS = 16 };

static void append_row(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    for (size_t i = 0; i < call->input_types.count; i++)
        sol_buffer_append_value(arena, state, sol_input_type(call, i), &args[i], false);
}

static void append_values(const SolAggregateCall *call, const SolUpdate *update) {
    const SolContext *context = sol_parameters(call)->context;
    for (size_t row = 0; row < update->rows; row++) {
        void *state = sol_state_at(update->states, row);
        for (size_t i = 0; i < call->input_types.count; i++) {
            const SolType *type = sol_input_type(call, i);
            SolValue value = sol_vector_get(&update->args[i]->vector, row);
            char *bytes = sol_buffer_extend_lasting(context, update->arena, state, sol_value_bytes_size(type, &value));
            sol_value_bytes_write(bytes, type, &value, false);
        }
    }
}

static bool append_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (call->input_types.count > 1 || sol_type_is_nested(sol_input_type(call, 0))) {
        append_values(call, update);
        return true;
    }
    SolVector flat = sol_vector_flatten(update->scratch, &update->args[0]->vector, update->rows);
    SolStates states = update->states;
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        sol_buffer_append_slot(sol_parameters(call)->context, update->arena, sol_state_at(states, row), &flat, row);
    return true;
}

static size_t count_rows(const SolAggregateCall *call, const SolStateBuffer *buffer) {
    size_t width = call->input_types.count;
    if (width == 1 && !sol_type_is_indirect(sol_input_type(call, 0)))
        return buffer->length / (1 + (size_t)sol_input_type(call, 0)->width);
    size_t rows = 0;
    for (const char *bytes = buffer->bytes; bytes < buffer->bytes + buffer->length; rows++) {
        sol_aggregate_step(call, rows);
        for (size_t i = 0; i < width; i++)
            bytes = sol_value_bytes_skip(sol_input_type(call, i), bytes);
    }
    return rows;
}

/* Reads a value into a row of a flat vector, and returns the end of its bytes. */
SOL_INLINE const char *read_slot(SolArena *arena, SolVector *vector, size_t row, const char *bytes) {
    size_t width = vector->type->width;
    if (vector->valid || sol_type_is_nested(vector->type)) {
        SolValue value = sol_value_bytes_read(arena, vector->type, &bytes);
        sol_vector_set(vector, row, &value);
        return bytes;
    }
    bytes++;
    if (vector->type->layout != SOL_LAYOUT_STRING) {
        sol_copy_slot((char *)vector->data + row * width, bytes, width);
        return bytes + width;
    }
    uint32_t length = sol_load32(bytes);
    SOL_SLOTS(SolString, vector)[row] = sol_string(bytes + sizeof length, length);
    return bytes + sizeof length + length;
}

/* A flat vector for each argument. Only those after the first can have NULLs. */
static SolBatch read_rows(const SolAggregateCall *call, SolArena *arena, const void *state) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    SolBatch batch = sol_batch_new(arena, call->input_types.count, buffer ? count_rows(call, buffer) : 0);
    if (batch.rows > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "One group of `%s` cannot have %zu values.", call->function->name, batch.rows);
    for (size_t i = 0; i < batch.column_count; i++) {
        batch.columns[i] = sol_vector_new(arena, sol_input_type(call, i), batch.rows);
        batch.columns[i].valid = i ? SOL_BUFFER(arena, uint8_t, batch.rows) : NULL;
    }
    const char *bytes = buffer ? buffer->bytes : "";
    for (size_t row = 0; row < batch.rows; row++) {
        sol_aggregate_step(call, row);
        for (size_t i = 0; i < batch.column_count; i++)
            bytes = read_slot(arena, &batch.columns[i], row, bytes);
    }
    return batch;
}

static SolValue list_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    SolBatch batch = read_rows(call, arena, state);
    return (SolValue){.nested = {.fields = batch.columns, .length = (uint32_t)batch.rows}};
}

/* The positions of a listagg's rows in the order of its WITHIN GROUP, or NULL if it has none. */
static const uint32_t *order_of_rows(const SolAggregateCall *call, SolArena *arena, const SolBatch *batch) {
    SolSortKeyList order = sol_parameters(call)->order;
    if (!order.count)
        return NULL;
    SolSortColumn *columns = SOL_BUFFER(arena, SolSortColumn, order.count);
    for (size_t i = 0; i < order.count; i++)
        columns[i] = (SolSortColumn){batch->columns[1 + i], order.items[i].descending, order.items[i].nulls_first};
    return sol_sort_rows(sol_parameters(call)->context, arena, &(SolSortKeys){columns, order.count, batch->rows});
}

static SolValue joined_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    if (!sol_buffer_length(state))
        return SOL_NULL_VALUE;
    SolBatch batch = read_rows(call, arena, state);
    const SolString *strings = batch.columns[0].data;
    const SolString *separator = &sol_parameters(call)->separator;
    size_t length = (batch.rows - 1) * separator->length;
    for (size_t i = 0; i < batch.rows; i++) {
        sol_aggregate_step(call, i);
        length += strings[i].length;
    }
    if (length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "The result of `listagg` would have %zu bytes, which is over 2 GiB.", length);
    const uint32_t *order = order_of_rows(call, arena, &batch);
    char *text = sol_arena_alloc(arena, length);
    char *next = text;
    for (size_t i = 0; i < batch.rows; i++) {
        sol_aggregate_step(call, i);
        if (order && i + PREFETCH_ROWS < batch.rows)
            __builtin_prefetch(&strings[order[i + PREFETCH_ROWS]]);
        const SolString *string = &strings[order ? order[i] : i];
        next = mempcpy(next, sol_string_data(separator), i ? separator->length : 0);
        next = mempcpy(next, sol_string_data(string), string->length);
    }
    return (SolValue){.string = sol_string(text, length)};
}

#define COLLECTING(function_name, result_verb)                                                                         \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .keeps_nulls = ~1U, .grows = true,               \
        .marks = true, .is_ordered = true, .update = append_row, .merge = sol_merge_by_appending, .keeps_rows = true,  \
        .is_holistic = true, .result = (result_verb), .update_batch = append_batch                                     \
    }

const SolAggregateFunction sol_collect_list = COLLECTING("collect_list", list_result);
static const SolAggregateFunction listagg = COLLECTING("listagg", joined_result);

static void bind_collect_list(SolAggregateBinding *binding) {
    binding->call.type = sol_type_array(binding->context->arena, sol_argument_type(&binding->call, 0));
    sol_binding_parameters(binding);
}

static void bind_listagg(SolAggregateBinding *binding) {
    SolAggregateCall *call = &binding->call;
    SolSortKeyList order = binding->request->within_group;
    if (sol_type_is_nested(sol_argument_type(call, 0)))
        sol_binding_reject(binding, 0, "a STRING or BINARY");
    call->type = sol_type(sol_argument_type(call, 0)->id == SOL_BINARY ? SOL_BINARY : SOL_STRING);
    sol_binding_cast(binding, 0, call->type);
    SolAggregateParameters *parameters = sol_binding_parameters(binding);
    if (call->args.count > 1) {
        SolValue separator = sol_binding_constant(binding, 1, call->type);
        parameters->separator = separator.is_null ? (SolString){0} : separator.string;
    }
    call->args = SOL_EXPRS(binding->context, call->args.items[0]);
    SOL_EACH (key, order) {
        if (call->distinct && (order.count > 1 || !sol_expr_equal(key->expr, call->args.items[0])))
            sol_raise("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT",
                      "`%s` with DISTINCT can be ordered only by its own argument, as a string.", binding->entry->name);
        SOL_PUSH(binding->context->arena, &call->args, key->expr);
        sol_binding_need_order(binding, call->args.count - 1);
    }
}

const SolAggregateEntry sol_collect_entries[] = {
    {"collect_list", 1, 1, bind_collect_list, &sol_collect_list, SOL_PLAIN_CALL},
    {"array_agg", 1, 1, bind_collect_list, &sol_collect_list, SOL_PLAIN_CALL},
    {"listagg", 1, 2, bind_listagg, &listagg, SOL_MAY_ORDER},
    {"string_agg", 1, 2, bind_listagg, &listagg, SOL_MAY_ORDER},
    {0},
};
