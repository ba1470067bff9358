/* The growing part of a state. */
#include "kernels/aggregate/buffer.h"

#include "kernels/hash.h"

enum { PAGE_BYTES = 4096, MIN_BLOCK_BYTES = 128 * 1024 };

/* `context` may be NULL, and then nothing interrupts. */
static void copy_in_steps(const SolContext *context, char *target, const char *source, size_t size) {
    for (size_t done = 0; done < size; done += SOL_MIB) {
        if (done && context)
            sol_check_interrupt(context);
        memcpy(target + done, source + done, SOL_MIN(size - done, SOL_MIB));
    }
}

static SolStateBuffer *grow(const SolContext *context, SolArena *arena, void *state, size_t wanted, bool as_block) {
    SolStateBuffer *old = sol_buffer_of(state);
    size_t capacity = sol_round_up(old ? SOL_MAX(wanted, 2 * (size_t)old->capacity) : wanted, 16);
    /* Large blocks all start at the same place in a page, where their headers would evict each other from the cache. */
    size_t skew = capacity < PAGE_BYTES ? 0 : sol_hash_integer((intptr_t)state) % PAGE_BYTES & -(size_t)SOL_PADDING;
    size_t size = skew + sizeof *old + capacity;
    char *start = as_block ? sol_alloc(sol_arena_memory(arena), size) : sol_arena_alloc(arena, size);
    SolStateBuffer *buffer = (SolStateBuffer *)(start + skew);
    *buffer = (SolStateBuffer){old ? old->length : 0, capacity, skew, as_block};
    if (old)
        copy_in_steps(context, buffer->bytes, old->bytes, old->length);
    if (old && old->is_block)
        sol_free((char *)old - old->skew);
    *(SolBufferLink *)state = (uintptr_t)buffer + SOL_LINKED;
    return buffer;
}

SolStateBuffer *sol_buffer_reserve(SolArena *arena, void *state, size_t capacity) {
    SolStateBuffer *buffer = sol_buffer_of(state);
    bool has_room = buffer && buffer->capacity >= capacity;
    return has_room ? buffer : grow(NULL, arena, state, capacity, buffer && buffer->is_block);
}

void sol_buffer_reserve_lasting(const SolContext *context, SolArena *arena, void *state, size_t capacity) {
    grow(context, arena, state, capacity, capacity >= MIN_BLOCK_BYTES);
}

void sol_buffer_append(const SolContext *context, SolArena *arena, void *state, const SolStateBuffer *source) {
    const SolStateBuffer *buffer = sol_buffer_of(state);
    if (buffer && buffer->length + source->length > buffer->capacity)
        grow(context, arena, state, buffer->length + source->length, buffer->is_block);
    copy_in_steps(context, sol_buffer_extend(arena, state, source->length), source->bytes, source->length);
}
