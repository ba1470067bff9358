/* collect_list and listagg, whose states are the bytes of every row's arguments. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/value_bytes.h"

#include <stdlib.h>

static void append_row(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    for (size_t i = 0; i < call->input_types.count; i++)
        sol_buffer_append_value(arena, state, sol_input_type(call, i), &args[i], false);
}

/* Returns the rows' arguments, one row after another. */
static SolValue *read_rows(const SolAggregateCall *call, SolArena *arena, const void *state, size_t *rows) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    size_t width = call->input_types.count;
    size_t count = 0;
    if (buffer)
        for (const char *bytes = buffer->bytes; bytes < buffer->bytes + buffer->length; count++)
            bytes = sol_value_bytes_skip(sol_input_type(call, count % width), bytes);
    SolValue *values = SOL_BUFFER(arena, SolValue, count);
    const char *bytes = buffer ? buffer->bytes : NULL;
    for (size_t i = 0; i < count; i++)
        values[i] = sol_value_bytes_read(arena, sol_input_type(call, i % width), &bytes);
    *rows = count / width;
    return values;
}

static SolValue list_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    size_t count;
    const SolValue *values = read_rows(call, arena, state, &count);
    return sol_array_of(arena, call->type, values, count);
}

static int compare_rows(const void *left, const void *right, void *call) {
    const SolValue *a = *(const SolValue *const *)left;
    const SolValue *b = *(const SolValue *const *)right;
    SolSortKeyList keys = sol_parameters(call)->order;
    for (size_t i = 1; i <= keys.count; i++) {
        const SolSortKey *key = &keys.items[i - 1];
        if (a[i].is_null != b[i].is_null)
            return a[i].is_null == key->nulls_first ? -1 : 1;
        int order = sol_value_compare(sol_input_type(call, i), &a[i], &b[i]);
        if (order)
            return key->descending ? -order : order;
    }
    return SOL_ORDER(a, b);
}

static SolValue joined_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    size_t count;
    const SolValue *values = read_rows(call, arena, state, &count);
    if (!count)
        return SOL_NULL_VALUE;
    const SolValue **rows = SOL_BUFFER(arena, const SolValue *, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = values + i * call->input_types.count;
    if (sol_parameters(call)->order.count)
        qsort_r(rows, count, sizeof *rows, compare_rows, (void *)call);

    const SolString *separator = &sol_parameters(call)->separator;
    size_t length = (count - 1) * separator->length;
    for (size_t i = 0; i < count; i++)
        length += rows[i]->string.length;
    if (length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "The result of `listagg` would have %zu bytes, which is over 2 GiB.", length);
    char *text = sol_arena_alloc(arena, length);
    char *next = text;
    for (size_t i = 0; i < count; i++) {
        next = mempcpy(next, sol_string_data(separator), i ? separator->length : 0);
        next = mempcpy(next, sol_string_data(&rows[i]->string), rows[i]->string.length);
    }
    return (SolValue){.string = sol_string(text, length)};
}

#define COLLECTING(function_name, result_verb)                                                                         \
    {                                                                                                                  \
        .name = (function_name), .state_size = sizeof(SolBufferLink), .keeps_nulls = ~1U, .grows = true,               \
        .marks = true, .is_ordered = true, .update = append_row, .merge = sol_merge_by_appending,                      \
        .result = (result_verb)                                                                                        \
    }

static const SolAggregateFunction collect_list = COLLECTING("collect_list", list_result);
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
    {"collect_list", 1, 1, bind_collect_list, &collect_list, SOL_PLAIN_CALL},
    {"array_agg", 1, 1, bind_collect_list, &collect_list, SOL_PLAIN_CALL},
    {"listagg", 1, 2, bind_listagg, &listagg, SOL_MAY_ORDER},
    {"string_agg", 1, 2, bind_listagg, &listagg, SOL_MAY_ORDER},
    {0},
};
