/* The memory under an exported schema or array. */
#include "api/arrow/owner.h"

#include "core/pages.h"

/* A huge result comes back in many small scopes, none of which would trim the pool by itself. */
#define KEPT_AFTER_RELEASE SOL_GIB

SolArrowOwner *sol_arrow_owner_create(SolArena *arena) {
    SolArrowOwner *owner = SOL_NEW(arena, SolArrowOwner);
    owner->arena = arena;
    return owner;
}

static void drop_reference(SolArrowOwner *owner) {
    if (atomic_fetch_sub(&owner->references, 1) > 1)
        return;
    sol_free_arena_destroy(owner->arena);
    sol_pages_trim(KEPT_AFTER_RELEASE);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    schema->release = NULL;
    drop_reference(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    array->release = NULL;
    drop_reference(array->private_data);
}

void sol_arrow_own_schema(SolArrowOwner *owner, struct ArrowSchema *schema) {
    owner->references++;
    schema->private_data = owner;
    schema->release = release_schema;
}

void sol_arrow_own_array(SolArrowOwner *owner, struct ArrowArray *array) {
    owner->references++;
    array->private_data = owner;
    array->release = release_array;
}

typedef struct Building {
    void *(*build)(SolArena *arena, const void *argument);
    const void *argument;
    SolMemory *root;
    void *built;
} Building;

static void build_in_new_arena(void *argument) {
    Building *building = argument;
    SolArena *arena = sol_arena_create(building->root);
    building->built = building->build ? building->build(arena, building->argument) : arena;
}

void *sol_free_arena_build(void *(*build)(SolArena *arena, const void *argument), const void *argument) {
    Building building = {build, argument, sol_memory_create_root(SIZE_MAX / 2), NULL};
    SolError error;
    if (!sol_try(build_in_new_arena, &building, &error)) {
        sol_memory_destroy(building.root);
        sol_rethrow(&error);
    }
    return building.built;
}

SolArena *sol_free_arena_create(void) { return sol_free_arena_build(NULL, NULL); }

void sol_free_arena_destroy(SolArena *arena) {
    if (arena)
        sol_memory_destroy(sol_memory_root(sol_arena_memory(arena)));
}
