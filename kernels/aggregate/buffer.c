/* The growing part of a state. */
#include "kernels/aggregate/buffer.h"

#include "kernels/hash.h"

enum { PAGE_BYTES = 4096, MIN_BLOCK_BYTES = 128 * 1024 };

static SolStateBuffer *grow(SolArena *arena, void *state, size_t wanted, bool as_block) {
    SolStateBuffer *old = sol_buffer_of(state);
    size_t capacity = sol_round_up(old ? SOL_MAX(wanted, 2 * (size_t)old->capacity) : wanted, 16);
    /* Large blocks all start at the same place in a page, where their headers would evict each other from the cache. */
    size_t skew = capacity < PAGE_BYTES ? 0 : sol_hash_integer((intptr_t)state) % PAGE_BYTES & -(size_t)SOL_PADDING;
    size_t size = skew + sizeof *old + capacity;
    char *start = as_block ? sol_alloc(sol_arena_memory(arena), size) : sol_arena_alloc(arena, size);
    SolStateBuffer *buffer = (SolStateBuffer *)(start + skew);
    *buffer = (SolStateBuffer){old ? old->length : 0, capacity, skew, as_block};
    if (old)
        memcpy(buffer->bytes, old->bytes, old->length);
    if (old && old->is_block)
        sol_free((char *)old - old->skew);
    *(SolBufferLink *)state = (uintptr_t)buffer + SOL_LINKED;
    return buffer;
}

SolStateBuffer *sol_buffer_reserve(SolArena *arena, void *state, size_t capacity) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    return buffer && buffer->capacity >= capacity ? buffer : grow(arena, state, capacity, buffer && buffer->is_block);
}

void sol_buffer_reserve_lasting(SolArena *arena, void *state, size_t capacity) {
    grow(arena, state, capacity, capacity >= MIN_BLOCK_BYTES);
}
