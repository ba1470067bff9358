/* The kernel that a body of up to three arguments gets by being inlined into a loop. Part of function.h. */
#pragma once

/* Values move as whole words and are never copied: a wide load of narrower stores stalls the processor. */
SOL_INLINE void sol_slot_read(SolValue *value, const void *slots, size_t row, size_t width) {
    value->is_null = false;
    switch (width) {
    case 1: value->i128 = ((const uint8_t *)slots)[row]; break;
    case 2: value->i128 = ((const uint16_t *)slots)[row]; break;
    case 4: value->i128 = ((const uint32_t *)slots)[row]; break;
    case 8: value->i128 = ((const uint64_t *)slots)[row]; break;
    case 16: memcpy(&value->string, (const SolString *)slots + row, sizeof(SolString)); break;
    default: break;
    }
}

SOL_INLINE SolValue sol_slot_load(const void *slots, size_t row, size_t width) {
    SolValue value = {.is_null = false};
    sol_slot_read(&value, slots, row, width);
    return value;
}

SOL_INLINE void sol_slot_store(void *slots, size_t row, size_t width, const SolValue *value) {
    switch (width) {
    case 1: ((int8_t *)slots)[row] = value->i8; break;
    case 2: ((int16_t *)slots)[row] = value->i16; break;
    case 4: ((int32_t *)slots)[row] = value->i32; break;
    case 8: ((int64_t *)slots)[row] = value->i64; break;
    default: {
        SolInt128 words = value->i128;
        __asm__("" : "+r"(words));
        ((SolInt128 *)slots)[row] = words;
    }
    }
}

/* What to AND a row with to get its slot in a flat or constant vector. */
SOL_INLINE size_t sol_row_mask(const SolVector *vector) { return vector->form == SOL_CONSTANT ? 0 : SIZE_MAX; }

/* A width of 0 stands for no argument. */
SOL_INLINE bool sol_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result, SolBody *body,
                         size_t result_width, size_t first_width, size_t second_width, size_t third_width) {
    const SolVector *second = &args[second_width ? 1 : 0];
    const SolVector *third = &args[third_width ? 2 : 0];
    const void *slots[] = {args->data, second->data, third->data};
    size_t masks[] = {sol_row_mask(args), sol_row_mask(second), sol_row_mask(third)};
    const uint8_t *valid = result->valid;
    void *target = result->data;
    for (size_t row = 0; row < rows; row++) {
        if (!valid || valid[row]) {
            SolValue values[3];
            sol_slot_read(&values[0], slots[0], row & masks[0], first_width);
            sol_slot_read(&values[1], slots[1], row & masks[1], second_width);
            sol_slot_read(&values[2], slots[2], row & masks[2], third_width);
            SolValue value = body(call, values);
            if (SOL_LIKELY(!value.is_null)) {
                sol_slot_store(target, row, result_width, &value);
                continue;
            }
            sol_result_valid(call, result, rows)[row] = 0;
        }
        memset((char *)target + row * result_width, 0, result_width);
    }
    return true;
}

#define SOL_LOOP_WIDTHS(Result, First, Second, Third, ...)                                                             \
    sizeof(Result), sizeof(First), SOL_WIDTH_OF(Second), SOL_WIDTH_OF(Third)
#define SOL_WIDTH_OF(Type) (__builtin_types_compatible_p(Type, SolCall) ? 0 : sizeof(Type))

/* Defines the kernel `body`_loop from the slot types of the result and of each argument. Not for SOL_SEES_NULLS. */
#define SOL_LOOP(body, ...)                                                                                            \
    static bool body##_loop(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {                    \
        return sol_loop(call, args, rows, result, body, SOL_LOOP_WIDTHS(__VA_ARGS__, SolCall, SolCall, SolCall));      \
    }

/* In a SolFunction: the body and its loop. */
#define SOL_LOOPED(function) .body = (function), .kernel = function##_loop
