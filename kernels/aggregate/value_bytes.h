/* Values of any type as bytes that hold no pointers: for states, and for keys that have no slot of their own. */
#pragma once

#include "core/vector.h"

/* The size of the bytes, which is the same whether or not they are canonical. */
size_t sol_value_bytes_size(const SolType *type, const SolValue *value);

/* Returns the end of what it wrote. Canonical bytes are equal exactly when the values are, as NaNs and zeros take
 * one form. */
char *sol_value_bytes_write(char *bytes, const SolType *type, const SolValue *value, bool canonical);

/* Reads a value and moves `*bytes` past it. Strings borrow from the bytes; only nested values need `arena`. */
SolValue sol_value_bytes_read(SolArena *arena, const SolType *type, const char **bytes);

/* The end of the value that starts at `bytes`. */
const char *sol_value_bytes_skip(const SolType *type, const char *bytes);

/* Appends a value to the buffer of a state. */
void sol_buffer_append_value(SolArena *arena, void *state, const SolType *type, const SolValue *value, bool canonical);
