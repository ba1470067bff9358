/* The growing part of a state. It holds no pointers, so every state is spilled and shipped by the same code. */
#pragma once

#include "core/context.h"

typedef struct SolStateBuffer {
    size_t length;
    size_t capacity : 48;
    size_t skew : 15;    /* bytes that were allocated before it */
    size_t is_block : 1; /* it is a block of the arena's scope, and is freed when it moves */
    char bytes[];        /* aligned to 16 */
} SolStateBuffer;

/* With the bit SOL_LINKED, the address of a buffer. Without it, the other bits are the function's own. */
typedef uint64_t SolBufferLink;

enum { SOL_LINKED = 2 };

/* NULL if there is none. */
SOL_INLINE SolStateBuffer *sol_buffer_of(const void *state) {
    SolBufferLink link = *(const SolBufferLink *)state;
    return link & SOL_LINKED ? (SolStateBuffer *)(uintptr_t)(link - SOL_LINKED) : NULL;
}

SOL_INLINE size_t sol_buffer_length(const void *state) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    return buffer ? buffer->length : 0;
}

/* Fetches the first bytes. It is harmless if there is no buffer. */
SOL_INLINE void sol_buffer_prefetch(const void *state) {
    uintptr_t address = *(const SolBufferLink *)state;
    __builtin_prefetch((const void *)address);
    __builtin_prefetch((const void *)(address + SOL_PADDING));
}

/* Makes or moves the state's buffer so that it has room for `capacity` bytes. */
SolStateBuffer *sol_buffer_reserve(SolArena *arena, void *state, size_t capacity);
void sol_buffer_reserve_lasting(const SolContext *context, SolArena *arena, void *state, size_t capacity);

/* For buffers that may be very large: it can be interrupted. */
void sol_buffer_append(const SolContext *context, SolArena *arena, void *state, const SolStateBuffer *source);

/* Lengthens the state's buffer by `size` uninitialized bytes, and returns them. */
SOL_INLINE void *sol_buffer_extend(SolArena *arena, void *state, size_t size) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    if (SOL_UNLIKELY(!buffer || buffer->length + size > buffer->capacity))
        buffer = sol_buffer_reserve(arena, state, sol_buffer_length(state) + size);
    buffer->length += size;
    return buffer->bytes + buffer->length - size;
}

/* Likewise where the arena is never rewound and dies with its scope, as a table's does. A large buffer then leaves
 * nothing behind as it grows, and moving it can be interrupted. */
SOL_INLINE void *sol_buffer_extend_lasting(const SolContext *context, SolArena *arena, void *state, size_t size) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    if (SOL_UNLIKELY(buffer && buffer->length + size > buffer->capacity))
        sol_buffer_reserve_lasting(context, arena, state, buffer->length + size);
    return sol_buffer_extend(arena, state, size);
}

/* Sets the length, and returns the bytes. Those that were there are kept. */
SOL_INLINE void *sol_buffer_resize(SolArena *arena, void *state, size_t length) {
    SolStateBuffer *buffer = sol_buffer_reserve(arena, state, length);
    buffer->length = length;
    return buffer->bytes;
}
