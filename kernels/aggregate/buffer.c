/* The growing part of a state. */
#include "kernels/aggregate/buffer.h"

#include "kernels/hash.h"

enum { PAGE_BYTES = 4096 };

SolStateBuffer *sol_buffer_reserve(SolArena *arena, void *state, size_t capacity) {
    SolStateBuffer *old = sol_buffer_of(state);
    if (old && old->capacity >= capacity)
        return old;
    capacity = sol_round_up(old ? SOL_MAX(capacity, 2 * old->capacity) : capacity, 16);
    /* Large blocks all start at the same place in a page, where their headers would evict each other from the cache. */
    size_t skew =
        capacity < PAGE_BYTES ? 0 : sol_hash_integer((intptr_t)state) % PAGE_BYTES / SOL_PADDING * SOL_PADDING;
    SolStateBuffer *buffer =
        (SolStateBuffer *)((char *)sol_arena_alloc(arena, skew + sizeof *buffer + capacity) + skew);
    buffer->length = old ? old->length : 0;
    buffer->capacity = capacity;
    if (old)
        memcpy(buffer->bytes, old->bytes, old->length);
    *(SolBufferLink *)state = (uintptr_t)buffer + SOL_LINKED;
    return buffer;
}
