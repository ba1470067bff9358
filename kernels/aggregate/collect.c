/* collect_list and listagg, whose states are the bytes of every row's arguments. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/value_bytes.h"
#include "kernels/sort/sort.h"

static void append_row(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    for (size_t i = 0; i < call->input_types.count; i++)
        sol_buffer_append_value(arena, state, sol_input_type(call, i), &args[i], false);
}

static bool append_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (call->input_types.count > 1 || sol_type_is_nested(sol_input_type(call, 0)))
        return false;
    SolVector flat = sol_vector_flatten(update->scratch, &update->args[0]->vector, update->rows);
    SolStates states = update->states;
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        sol_buffer_append_slot(update->arena, sol_state_at(states, row), &flat, row);
    return true;
}

static SolValue list_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    size_t count;
    SolVector elements = sol_buffer_read_values(arena, state, sol_input_type(call, 0), &count);
    if (count > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "An array cannot have %zu elements.", count);
    return (SolValue){.nested = {sol_arena_copy(arena, &elements, sizeof elements), 0, (uint32_t)count}};
}

/* The strings of a listagg that has WITHIN GROUP, in that order. */
static const SolString *sorted_strings(const SolAggregateCall *call, SolArena *arena, const SolStateBuffer *buffer,
                                       size_t *count) {
    size_t width = call->input_types.count;
    size_t value_count = 0;
    for (const char *bytes = buffer->bytes; bytes < buffer->bytes + buffer->length; value_count++)
        bytes = sol_value_bytes_skip(sol_input_type(call, value_count % width), bytes);
    size_t rows = *count = value_count / width;
    SolSortColumn *columns = SOL_BUFFER(arena, SolSortColumn, width);
    for (size_t i = 0; i < width; i++) {
        SolSortKey key = i ? sol_parameters(call)->order.items[i - 1] : (SolSortKey){0};
        columns[i] = (SolSortColumn){sol_vector_new_nulls(arena, sol_input_type(call, i), rows), key.descending,
                                     key.nulls_first};
    }
    const char *bytes = buffer->bytes;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++) {
            SolValue value = sol_value_bytes_read(arena, sol_input_type(call, i), &bytes);
            sol_vector_set(&columns[i].values, row, &value);
        }
    }
    SolSortKeys keys = {columns + 1, width - 1, rows};
    const uint32_t *order = sol_sort_rows(sol_parameters(call)->context, arena, &keys);
    return sol_vector_take(arena, &columns[0].values, order, rows).data;
}

static SolValue joined_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    if (!sol_buffer_length(state))
        return SOL_NULL_VALUE;
    size_t count;
    const SolString *strings = sol_parameters(call)->order.count
                                   ? sorted_strings(call, arena, sol_buffer_of(state), &count)
                                   : sol_buffer_read_values(arena, state, call->type, &count).data;
    const SolString *separator = &sol_parameters(call)->separator;
    size_t length = (count - 1) * separator->length;
    for (size_t i = 0; i < count; i++)
        length += strings[i].length;
    if (length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "The result of `listagg` would have %zu bytes, which is over 2 GiB.", length);
    char *text = sol_arena_alloc(arena, length);
    char *next = text;
    for (size_t i = 0; i < count; i++) {
        next = mempcpy(next, sol_string_data(separator), i ? separator->length : 0);
        next = mempcpy(next, sol_string_data(&strings[i]), strings[i].length);
    }
    return (SolValue){.string = sol_string(text, length)};
}

#define COLLECTING(function_name, result_verb)                                                                         \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .keeps_nulls = ~1U, .grows = true,               \
        .marks = true, .is_ordered = true, .update = append_row, .merge = sol_merge_by_appending, .keeps_rows = true,  \
        .result = (result_verb), .update_batch = append_batch                                                          \
    }

const SolAggregateFunction sol_collect_list = COLLECTING("collect_list", list_result);
static const SolAggregateFunction listagg = COLLECTING("listagg", joined_result);

static void bind_collect_list(SolAggregateBinding *binding) {
    binding->call.type = sol_type_array(binding->context->arena, sol_argument_type(&binding->call, 0));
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
