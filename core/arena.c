/* An arena is a chain of blocks that double in size. Rewinding keeps them for the next allocations. */
#include "core/arena.h"

#include "core/sanitizer.h"
#include "core/watch.h"

#define FIRST_BLOCK (2 * SOL_KIB)
#define LARGEST_BLOCK SOL_MIB

typedef struct SolArenaBlock {
    struct SolArenaBlock *next;
    size_t size;
    _Alignas(SOL_PADDING) char bytes[];
} Block;

/* Lies at the start of its first block. Blocks after `current` are spares. */
struct SolArena {
    SolMemory *memory;
    Block *first;
    Block *current;
    size_t used;
    size_t next_block_size;
    size_t allocated;
};

static Block *new_block(SolMemory *memory, size_t size) {
    Block *block = sol_alloc(memory, sizeof *block + size);
    block->next = NULL;
    block->size = size;
    SOL_POISON(block->bytes, size);
    return block;
}

static size_t usable_size(size_t footprint) { return footprint - sizeof(Block) - SOL_BLOCK_OVERHEAD; }

SolArena *sol_arena_create(SolMemory *memory) {
    Block *block = new_block(memory, usable_size(FIRST_BLOCK));
    SolArena *arena = (SolArena *)block->bytes;
    SOL_UNPOISON(arena, sizeof *arena);
    *arena = (SolArena){memory, block, block, sizeof *arena, 4 * FIRST_BLOCK, 0};
    return arena;
}

void sol_arena_destroy(SolArena *arena) {
    for (Block *block = arena ? arena->first : NULL, *next; block; block = next) {
        next = block->next;
        sol_free(block);
    }
}

SolMemory *sol_arena_memory(const SolArena *arena) { return arena->memory; }
size_t sol_arena_allocated(const SolArena *arena) { return arena->allocated; }

/* Moves on to a block of at least `size` bytes. A spare that is too small is freed, so spares stay few. */
static SOL_NOINLINE void advance(SolArena *arena, size_t size) {
    Block *current = arena->current;
    while (current->next && current->next->size < size) {
        Block *spare = current->next;
        current->next = spare->next;
        sol_free(spare);
    }
    if (!current->next) {
        size_t usual = usable_size(arena->next_block_size);
        current->next = new_block(arena->memory, SOL_MAX(SOL_MIN(size, SIZE_MAX / 2), usual));
        arena->next_block_size = SOL_MIN(arena->next_block_size * 2, LARGEST_BLOCK);
    }
    arena->current = current->next;
}

void *sol_arena_alloc(SolArena *arena, size_t size) {
    size_t alignment = size >= 256 ? 64 : 16;
    size_t start = (arena->used + alignment - 1) & -alignment;
    if (SOL_UNLIKELY(start > arena->current->size || size > arena->current->size - start)) {
        advance(arena, size);
        start = 0;
    }
    arena->used = start + size;
    arena->allocated += size;
    char *bytes = arena->current->bytes + start;
    SOL_UNPOISON(bytes, size + SOL_PADDING);
    return bytes;
}

void *sol_arena_calloc(SolArena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        sol_raise(SOL_OUT_OF_MEMORY, "Cannot allocate %zu items of %zu bytes.", count, size);
    return sol_fill_bytes(sol_arena_alloc(arena, total), 0, total);
}

void *sol_arena_copy(SolArena *arena, const void *source, size_t size) {
    return sol_copy_bytes(sol_arena_alloc(arena, size), source, size);
}

SolArenaMark sol_arena_mark(const SolArena *arena) { return (SolArenaMark){arena->current, arena->used}; }

static void poison_since(const SolArena *arena, SolArenaMark mark) {
    size_t start = mark.used + SOL_PADDING;
    for (Block *block = mark.block; block != arena->current->next; block = block->next, start = 0) {
        size_t end = block == arena->current ? SOL_MIN(arena->used + SOL_PADDING, block->size) : block->size;
        if (start < end)
            SOL_POISON(block->bytes + start, end - start);
    }
}

void sol_arena_rewind(SolArena *arena, SolArenaMark mark) {
    if (SOL_ASAN)
        poison_since(arena, mark);
    arena->current = mark.block;
    arena->used = mark.used;
}

void sol_arena_reset(SolArena *arena) { sol_arena_rewind(arena, (SolArenaMark){arena->first, sizeof *arena}); }

void *sol_list_grow(SolArena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    size_t larger = count < 2 ? 4 : 2 * count;
    void *grown = sol_copy_bytes(sol_arena_alloc(arena, larger * item_size), items, count * item_size);
    *capacity = larger;
    return grown;
}
