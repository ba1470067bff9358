/* Each block has a header that lists it in its scope. Its size is charged to that scope and to all above it. */
#include "core/memory.h"

#include "core/fault.h"
#include "core/pages.h"
#include "core/sanitizer.h"
#include "core/watch.h"

#include <stdlib.h>
#include <sys/queue.h>

/* Idle huge pages that the kernel may not take between statements. */
#define KEPT_BETWEEN_STATEMENTS SOL_GIB

_Atomic int64_t sol_fault_countdown[SOL_FAULT_COUNT];

/* Lies just before the bytes that it describes. */
typedef struct Block {
    _Alignas(SOL_PADDING) LIST_ENTRY(Block) link;
    SolMemory *owner;
    size_t size;      /* as asked for */
    size_t footprint; /* with header, padding and rounding */
} Block;

typedef struct Cleanup {
    void (*run)(void *resource);
    void *resource;
    struct Cleanup *earlier;
} Cleanup;

struct SolMemory {
    SolMemory *parent;
    SolMemory *root;
    _Atomic size_t used, peak, limit;
    SolMutex mutex; /* guards the rest */
    LIST_HEAD(, Block) blocks;
    LIST_HEAD(, SolMemory) children;
    LIST_ENTRY(SolMemory) sibling;
    Cleanup *last_cleanup;
};

static _Noreturn void raise_system_refused(size_t size) {
    sol_raise(SOL_OUT_OF_MEMORY, "The system refused to allocate %zu bytes.", size);
}

static SolMemory *new_scope(void) {
    SolMemory *memory = sol_fault_due(SOL_FAULT_ALLOC) ? NULL : calloc(1, sizeof *memory);
    if (!memory)
        raise_system_refused(sizeof *memory);
    return memory;
}

SolMemory *sol_memory_create_root(size_t limit) {
    SolMemory *memory = new_scope();
    memory->root = memory;
    memory->limit = limit;
    return memory;
}

SolMemory *sol_memory_create(SolMemory *parent) {
    SolMemory *memory = new_scope();
    memory->parent = parent;
    memory->root = parent->root;
    sol_lock(&parent->mutex);
    LIST_INSERT_HEAD(&parent->children, memory, sibling);
    sol_unlock(&parent->mutex);
    return memory;
}

static void uncharge(SolMemory *memory, size_t size) {
    for (; memory; memory = memory->parent)
        memory->used -= size;
}

static void charge(SolMemory *memory, size_t size) {
    SolMemory *root = memory->root;
    size_t used_before = atomic_fetch_add(&root->used, size);
    if (used_before + size > root->limit) {
        root->used -= size;
        sol_raise(SOL_OUT_OF_MEMORY, "Cannot allocate %zu more bytes: %zu are in use and memory_limit is %zu.", size,
                  used_before, (size_t)root->limit);
    }
    for (; memory; memory = memory->parent) {
        size_t used = memory == root ? used_before + size : atomic_fetch_add(&memory->used, size) + size;
        size_t peak = memory->peak;
        while (peak < used && !atomic_compare_exchange_weak(&memory->peak, &peak, used)) {
        }
    }
}

static bool is_pooled(size_t footprint) { return !SOL_ASAN && footprint >= SOL_PAGE_UNIT; }

static void release(Block *block) {
    if (is_pooled(block->footprint))
        sol_pages_give(block, block->footprint);
    else
        free(block);
}

void sol_memory_destroy(SolMemory *memory) {
    if (!memory)
        return;
    while (!LIST_EMPTY(&memory->children))
        sol_memory_destroy(LIST_FIRST(&memory->children));
    for (Cleanup *cleanup = memory->last_cleanup; cleanup; cleanup = cleanup->earlier)
        cleanup->run(cleanup->resource);
    for (Block *block = LIST_FIRST(&memory->blocks), *next; block; block = next) {
        next = LIST_NEXT(block, link);
        release(block);
    }
    SolMemory *parent = memory->parent;
    if (parent) {
        uncharge(parent, memory->used);
        sol_lock(&parent->mutex);
        LIST_REMOVE(memory, sibling);
        sol_unlock(&parent->mutex);
    }
    if (parent == memory->root)
        sol_pages_offer(KEPT_BETWEEN_STATEMENTS);
    free(memory);
}

SolMemory *sol_memory_root(const SolMemory *memory) { return memory->root; }
void sol_memory_set_limit(SolMemory *root, size_t limit) { root->limit = limit; }

typedef struct Deferral {
    SolMemory *memory;
    Cleanup cleanup;
} Deferral;

static void record_cleanup(void *argument) {
    Deferral *deferral = argument;
    SolMemory *memory = deferral->memory;
    Cleanup *cleanup = sol_alloc(memory, sizeof *cleanup);
    *cleanup = deferral->cleanup;
    sol_lock(&memory->mutex);
    cleanup->earlier = memory->last_cleanup;
    memory->last_cleanup = cleanup;
    sol_unlock(&memory->mutex);
}

void sol_memory_defer(SolMemory *memory, void (*cleanup)(void *resource), void *resource) {
    Deferral deferral = {memory, {.run = cleanup, .resource = resource}};
    SolError error;
    if (!sol_try(record_cleanup, &deferral, &error)) {
        cleanup(resource);
        sol_rethrow(&error);
    }
}

static void *allocate(SolMemory *memory, size_t size, bool zeroed) {
    if (size > SIZE_MAX / 4 || sol_fault_due(SOL_FAULT_ALLOC))
        raise_system_refused(size);
    size_t footprint = sol_round_up(sizeof(Block) + size + SOL_PADDING, SOL_PADDING);
    if (is_pooled(footprint))
        footprint = sol_round_up(footprint, SOL_PAGE_UNIT);
    charge(memory, footprint);
    size_t dirty = footprint;
    Block *block = is_pooled(footprint) ? sol_pages_take(footprint, memory->root->limit, &dirty)
                                        : aligned_alloc(SOL_PADDING, footprint);
    if (!block) {
        uncharge(memory, footprint);
        raise_system_refused(size);
    }
    *block = (Block){.owner = memory, .size = size, .footprint = footprint};
    sol_lock(&memory->mutex);
    LIST_INSERT_HEAD(&memory->blocks, block, link);
    sol_unlock(&memory->mutex);
    if (zeroed && dirty > sizeof *block)
        sol_fill_bytes(block + 1, 0, SOL_MIN(dirty - sizeof *block, size));
    return block + 1;
}

void *sol_alloc(SolMemory *memory, size_t size) { return allocate(memory, size, false); }
void *sol_alloc_zero(SolMemory *memory, size_t size) { return allocate(memory, size, true); }

void *sol_realloc(SolMemory *memory, void *block, size_t size) {
    void *resized = sol_alloc(memory, size);
    if (block) {
        sol_copy_bytes(resized, block, SOL_MIN(size, ((Block *)block - 1)->size));
        sol_free(block);
    }
    return resized;
}

void sol_free(void *block) {
    if (!block)
        return;
    Block *header = (Block *)block - 1;
    SolMemory *owner = header->owner;
    sol_lock(&owner->mutex);
    LIST_REMOVE(header, link);
    sol_unlock(&owner->mutex);
    uncharge(owner, header->footprint);
    release(header);
}

size_t sol_memory_used(const SolMemory *memory) { return memory->used; }
size_t sol_memory_peak(const SolMemory *memory) { return memory->peak; }
size_t sol_memory_limit(const SolMemory *memory) { return memory->root->limit; }

size_t sol_memory_headroom(const SolMemory *memory) {
    size_t limit = sol_memory_limit(memory);
    size_t reserve = SOL_MIN(limit / 5 * 2, limit / 5 + 64 * SOL_MIB);
    size_t claimed = memory->root->used + reserve;
    return claimed < limit ? limit - claimed : 0;
}
