/* Counted memory. Scopes form a tree (connection, statement, operator), and destroying one frees all below it.
 * Scopes are thread-safe. An allocation never returns NULL: it raises OUT_OF_MEMORY. */
#pragma once

#include "core/error.h"

/* Blocks are aligned to this, and this many bytes past the end of any block or arena allocation may be read. */
enum { SOL_PADDING = 64 };
/* What a block takes beyond its size. Large blocks waste least when this much short of a multiple of 32 KiB. */
enum { SOL_BLOCK_OVERHEAD = 2 * SOL_PADDING };

typedef struct SolMemory SolMemory;

/* A root scope, in which at most `limit` bytes can be live. */
SolMemory *sol_memory_create_root(size_t limit);
SolMemory *sol_memory_create(SolMemory *parent);
/* Destroys child scopes, runs deferred calls newest first, and frees every block. Accepts NULL. */
void sol_memory_destroy(SolMemory *memory);
SolMemory *sol_memory_root(const SolMemory *memory);
void sol_memory_set_limit(SolMemory *root, size_t limit);

/* Ties a file or library handle to the scope. If this raises, `cleanup` has run. A cleanup must not raise. */
void sol_memory_defer(SolMemory *memory, void (*cleanup)(void *resource), void *resource);

void *sol_alloc(SolMemory *memory, size_t size);
void *sol_alloc_zero(SolMemory *memory, size_t size);
/* `block` may be NULL. It stays valid if this raises. */
void *sol_realloc(SolMemory *memory, void *block, size_t size);
/* Frees a block before its scope ends. Accepts NULL. */
void sol_free(void *block);

/* Bytes live in the scope and below it, now and at most. */
size_t sol_memory_used(const SolMemory *memory);
size_t sol_memory_peak(const SolMemory *memory);
/* The root's limit. */
size_t sol_memory_limit(const SolMemory *memory);

/* Bytes that state which can spill may still take. It is less than what the limit leaves, since readers and
 * batches need the rest. At 0, the holders of such state spill. */
size_t sol_memory_headroom(const SolMemory *memory);
