/* The growing part of a state. */
#include "kernels/aggregate/buffer.h"

SolStateBuffer *sol_buffer_reserve(SolArena *arena, void *state, size_t capacity) {
    SolStateBuffer *old = sol_buffer_of(state);
    if (old && old->capacity >= capacity)
        return old;
    capacity = sol_round_up(old ? SOL_MAX(capacity, 2 * old->capacity) : capacity, 16);
    SolStateBuffer *buffer = sol_arena_alloc(arena, sizeof *buffer + capacity);
    buffer->length = old ? old->length : 0;
    buffer->capacity = capacity;
    if (old)
        memcpy(buffer->bytes, old->bytes, old->length);
    *(SolBufferLink *)state = (uintptr_t)buffer + SOL_LINKED;
    return buffer;
}
