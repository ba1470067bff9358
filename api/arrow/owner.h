/* The memory under an exported schema or array. A host may move a child out of its parent and release it later, so
 * every node holds a reference. */
#pragma once

#include "api/include/soliton.h"
#include "core/arena.h"

#include <stdatomic.h>

typedef struct SolArrowOwner {
    atomic_size_t references;
    SolArena *arena; /* a free arena, which ends with the last reference */
} SolArrowOwner;

SolArrowOwner *sol_arrow_owner_create(SolArena *arena);
/* These set the node's `release` and `private_data`. */
void sol_arrow_own_schema(SolArrowOwner *owner, struct ArrowSchema *schema);
void sol_arrow_own_array(SolArrowOwner *owner, struct ArrowArray *array);

/* An arena in a root scope of its own, under no limit, for what must outlive every connection. */
SolArena *sol_free_arena_create(void);
/* Accepts NULL. */
void sol_free_arena_destroy(SolArena *arena);
/* Makes a free arena and returns what `build` makes in it. If that raises, the arena is destroyed. */
void *sol_free_arena_build(void *(*build)(SolArena *arena, const void *argument), const void *argument);
