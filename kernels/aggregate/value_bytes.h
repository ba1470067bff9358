/* Values of any type as bytes that hold no pointers: for states, and for keys that have no slot of their own. */
#pragma once

#include "core/vector.h"
#include "kernels/aggregate/buffer.h"

/* A memcpy whose size the compiler knows, for the common widths. */
SOL_INLINE void sol_copy_slot(void *target, const void *source, size_t width) {
    if (width == sizeof(int64_t))
        memcpy(target, source, sizeof(int64_t));
    else if (width == sizeof(int32_t))
        memcpy(target, source, sizeof(int32_t));
    else
        memcpy(target, source, width);
}

/* The size of the bytes, which is the same whether or not they are canonical. */
size_t sol_value_bytes_size(const SolType *type, const SolValue *value);

/* Returns the end of what it wrote. Canonical bytes are equal exactly when the values are, as NaNs and zeros take
 * one form. */
char *sol_value_bytes_write(char *bytes, const SolType *type, const SolValue *value, bool canonical);

/* Reads a value and moves `*bytes` past it. Strings borrow from the bytes; only nested values need `arena`. */
SolValue sol_value_bytes_read(SolArena *arena, const SolType *type, const char **bytes);

/* The end of the value that starts at `bytes`. */
const char *sol_value_bytes_skip(const SolType *type, const char *bytes);

/* Appends row `row` of a flat vector that is not nested and has no NULL there. The arena is a table's. */
SOL_INLINE void sol_buffer_append_slot(const SolContext *context, SolArena *arena, void *state, const SolVector *flat,
                                       size_t row) {
    size_t width = flat->type->width;
    const char *slot = (const char *)flat->data + row * width;
    bool is_string = flat->type->layout == SOL_LAYOUT_STRING;
    size_t length = is_string ? ((const SolString *)slot)->length : 0;
    char *bytes = sol_buffer_extend_lasting(context, arena, state, 1 + (is_string ? sizeof(uint32_t) + length : width));
    *bytes++ = 1;
    if (is_string)
        memcpy(mempcpy(bytes, slot, sizeof(uint32_t)), sol_string_data((const SolString *)slot), length);
    else
        sol_copy_slot(bytes, slot, width);
}

/* Appends a value to the buffer of a state. */
void sol_buffer_append_value(SolArena *arena, void *state, const SolType *type, const SolValue *value, bool canonical);
