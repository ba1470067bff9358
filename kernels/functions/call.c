/* Running a function's body or kernel. */
#include "kernels/expr/mask.h"
#include "kernels/functions/cast.h"

enum { MOST_STRING_BYTES = INT32_MAX - 16, TYPICAL_STRING_BYTES = 16, ROWS_BETWEEN_INTERRUPT_CHECKS = 32 };

/* Work is counted in bytes of strings. An element of an array or map counts for several. */
enum { WORK_BETWEEN_INTERRUPT_CHECKS = 1 << 22, ELEMENT_WORK = 8, SAMPLED_ROWS = 8 };

SolCall sol_call_new(const SolContext *context, SolArena *arena, const SolExpr *expr) {
    SolCall call = {.context = context, .expr = expr, .arg_count = expr->args.count, .arena = arena, .lasting = arena};
    if (expr->kind == SOL_EXPR_CAST) {
        call.is_try = expr->cast.is_try;
    } else {
        call.is_try = expr->call.function->flags & SOL_TRY;
        call.data = expr->call.data;
    }
    return call;
}

SolValue sol_fail(SolCall *call, const char *error_class, const char *format, ...) {
    if (call->is_try)
        return SOL_NULL_VALUE;
    SolText message = {.arena = call->arena};
    va_list arguments;
    va_start(arguments, format);
    sol_text_vprintf(&message, format, arguments);
    va_end(arguments);
    sol_raise(error_class, "%s", sol_text_string(&message));
}

static void check_string_length(size_t length) {
    if (length > MOST_STRING_BYTES)
        sol_raise(SOL_LIMIT_EXCEEDED, "A string of %zu bytes is over the limit of %d.", length, MOST_STRING_BYTES);
}

char *sol_string_buffer(SolCall *call, size_t length) {
    check_string_length(length);
    return sol_arena_alloc(call->arena, length);
}

static void clear_room(SolCall *call, size_t room_size) {
    call->room = NULL;
    call->room_left = 0;
    call->room_size = room_size;
}

void sol_string_make_room(SolCall *call, size_t capacity) {
    check_string_length(capacity);
    if (capacity > WORK_BETWEEN_INTERRUPT_CHECKS / SOL_BATCH_ROWS)
        sol_check_interrupt(call->context);
    call->room_left = SOL_MAX(capacity, call->room_size) + 1;
    call->room = sol_arena_alloc(call->arena, call->room_left + SOL_PADDING);
}

/* Gives the strings from sol_string_finish their prefixes, or moves them into their slots. */
static void complete_strings(SolString *strings, size_t count) {
    for (SolString *string = strings; string < strings + count; string++)
        if (string->length & SOL_INCOMPLETE_STRING)
            *string = sol_padded_string(string->pointer, string->length & ~SOL_INCOMPLETE_STRING);
}

SolValue sol_text_value(const SolText *text) {
    check_string_length(text->length);
    return sol_string_value(text->data, text->length);
}

uint8_t *sol_result_valid(SolCall *call, SolVector *result, size_t rows) {
    if (!result->valid || result->valid != call->own_valid) {
        call->own_valid =
            result->valid ? sol_arena_copy(call->arena, result->valid, rows) : sol_mask_filled(call->arena, true, rows);
        result->valid = call->own_valid;
    }
    return result->valid;
}

static SolValue run_kernel_on_row(SolCall *call, const SolFunction *function, const SolValue *args) {
    size_t count = call->arg_count + call->captured_count;
    SOL_ASSERT(!call->captured_count);
    SolVector *vectors = SOL_BUFFER(call->arena, SolVector, count);
    for (size_t i = 0; i < count; i++)
        vectors[i] = sol_vector_constant(call->arena, sol_arg_type(call, i), &args[i]);
    SolVector result = sol_call_vector(call, function, vectors, 1);
    return sol_vector_get(&result, 0);
}

SolValue sol_call_row(SolCall *call, const SolFunction *function, const SolValue *args) {
    if (!function->body)
        return run_kernel_on_row(call, function, args);
    for (size_t i = 0; i < call->arg_count && !(function->flags & SOL_SEES_NULLS); i++)
        if (args[i].is_null)
            return SOL_NULL_VALUE;
    clear_room(call, 0);
    SolValue result = function->body(call, args);
    call->sequence++;
    if (call->room && !result.is_null)
        complete_strings(&result.string, 1);
    return result;
}

/* Returns whether the row has a value. */
SOL_INLINE bool run_body(SolCall *call, SolBody *body, const SolVector *args, SolValue *values, size_t row,
                         SolVector *result) {
    for (size_t i = 0, count = call->arg_count + call->captured_count; i < count; i++) {
        if (args[i].form == SOL_CONSTANT)
            continue;
        sol_slot_read(&values[i], args[i].data, row, args[i].type->width);
        values[i].is_null = !sol_vector_is_valid(&args[i], row);
    }
    SolValue value = body(call, values);
    call->sequence++;
    if (!value.is_null)
        sol_slot_store(result->data, row, result->type->width, &value);
    return !value.is_null;
}

static void run_body_on_rows(SolCall *call, SolBody *body, SolVector *args, size_t rows, SolVector *result) {
    size_t count = call->arg_count + call->captured_count;
    SolValue *values = SOL_BUFFER(call->arena, SolValue, count);
    for (size_t i = 0; i < count; i++) {
        args[i] = sol_vector_uncoded(call->arena, &args[i], rows);
        values[i] = sol_vector_get(&args[i], 0);
    }
    memset(result->data, 0, rows * result->type->width);
    for (size_t row = 0; row < rows; row++) {
        if (sol_vector_is_valid(result, row) && !run_body(call, body, args, values, row, result))
            sol_result_valid(call, result, rows)[row] = 0;
        if ((row + 1) % ROWS_BETWEEN_INTERRUPT_CHECKS == 0)
            sol_check_interrupt(call->context);
    }
}

static SolVector run_on_rows(SolCall *call, const SolFunction *function, SolVector *args, size_t rows, uint8_t *valid) {
    SolVector result = sol_vector_new(call->arena, call->expr->type, rows);
    result.valid = valid;
    call->own_valid = NULL;
    clear_room(call, SOL_MIN(rows, (size_t)SOL_BATCH_ROWS) * TYPICAL_STRING_BYTES);
    if (!function->kernel || !function->kernel(call, args, rows, &result))
        run_body_on_rows(call, function->body, args, rows, &result);
    if (call->room)
        complete_strings(result.data, rows);
    return result;
}

/* The work that a typical row brings, judged by a few of them. */
static size_t work_of_row(const SolVector *args, size_t count, size_t rows) {
    size_t work = 0;
    for (const SolVector *arg = args; arg < args + count; arg++) {
        for (size_t sample = 0; sol_type_is_indirect(arg->type) && sample < SAMPLED_ROWS; sample++) {
            size_t row = sample * rows / SAMPLED_ROWS & sol_row_mask(arg);
            work += sol_type_is_nested(arg->type) ? (size_t)SOL_SLOTS(SolNested, arg)[row].length * ELEMENT_WORK
                                                  : SOL_SLOTS(SolString, arg)[row].length;
        }
    }
    return work / SAMPLED_ROWS;
}

/* No kernel checks for interruption, so one is given only so much work at a time. */
static SolVector run_in_slices(SolCall *call, const SolFunction *function, SolVector *args, size_t rows,
                               uint8_t *valid) {
    size_t count = call->arg_count + call->captured_count;
    size_t work = function->flags & SOL_CHEAP || rows <= 1 ? 0 : work_of_row(args, count, rows);
    if (work * rows <= WORK_BETWEEN_INTERRUPT_CHECKS)
        return run_on_rows(call, function, args, rows, valid);
    size_t slice_rows = SOL_MAX(WORK_BETWEEN_INTERRUPT_CHECKS / work, 1);
    SolVector result = sol_vector_new_nulls(call->arena, call->expr->type, rows);
    for (size_t first = 0; first < rows; first += slice_rows) {
        sol_check_interrupt(call->context);
        SolBatch slice =
            sol_batch_slice(call->arena, &(SolBatch){rows, count, args}, first, SOL_MIN(rows - first, slice_rows));
        SolVector part = run_on_rows(call, function, slice.columns, slice.rows, valid ? valid + first : NULL);
        sol_vector_write(&result, first, &part, slice.rows);
    }
    if (!memchr(result.valid, 0, rows))
        result.valid = NULL;
    return result;
}

SolVector sol_call_vector(SolCall *call, const SolFunction *function, SolVector *args, size_t rows) {
    bool is_strict = !(function->flags & SOL_SEES_NULLS);
    bool is_constant = !call->expr->is_volatile;
    uint8_t *valid = NULL;
    for (size_t i = 0; i < call->arg_count + call->captured_count; i++) {
        if (args[i].form != SOL_NARROW || !(function->flags & SOL_TAKES_NARROW))
            args[i] = sol_vector_uncoded(call->arena, &args[i], rows);
        is_constant &= args[i].form == SOL_CONSTANT;
        if (!is_strict || i >= call->arg_count)
            continue;
        if (sol_vector_is_null_constant(&args[i]))
            return sol_vector_constant(call->arena, call->expr->type, &SOL_NULL_VALUE);
        valid = sol_valid_both(call->arena, valid, sol_row_validity(&args[i]), rows);
    }
    SolVector result = run_in_slices(call, function, args, is_constant ? 1 : rows, valid);
    if (is_constant && result.form != SOL_CONSTANT) {
        result = sol_vector_flatten(call->arena, &result, 1);
        result.form = SOL_CONSTANT;
    }
    return result;
}
