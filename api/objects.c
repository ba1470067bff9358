/* What a connection knows by name. */
#include "api/objects.h"

static void release(void *resource) {
    SolObject *object = resource;
    if (atomic_fetch_sub(&object->references, 1) == 1)
        sol_memory_destroy(object->memory);
}

/* Stands for an object in its holder from before the object can be allocated. */
typedef struct Claim {
    SolMemory *memory;
    SolObject *object;
} Claim;

static void release_claim(void *resource) {
    Claim *claim = resource;
    if (claim->object)
        release(claim->object);
    else
        sol_memory_destroy(claim->memory);
}

SolObject *sol_object_create(SolMemory *parent, SolMemory *holder, SolObjectKind kind, const char *name) {
    Claim *claim = sol_alloc_zero(holder, sizeof *claim);
    sol_memory_defer(holder, release_claim, claim);
    claim->memory = sol_memory_create(parent);

    SolArena *arena = sol_arena_create(claim->memory);
    SolObject *object = SOL_NEW(arena, SolObject);
    object->references = 1;
    object->memory = claim->memory;
    object->arena = arena;
    object->kind = kind;
    object->name = sol_strdup(arena, name);
    claim->object = object;
    return object;
}

void sol_object_hold(SolObject *object, SolMemory *holder) {
    atomic_fetch_add(&object->references, 1);
    sol_memory_defer(holder, release, object);
}

/* Objects whose names can clash have the same one. */
static SolObjectKind family_of(SolObjectKind kind) { return kind < SOL_OBJECT_FUNCTION ? SOL_OBJECT_TABLE : kind; }

static SolObject *find(const SolObjects *objects, const char *name, SolObjectKind kind) {
    for (SolObject *object = objects->first; object; object = object->next)
        if (family_of(object->kind) == family_of(kind) && sol_name_equal(object->name, name))
            return object;
    return NULL;
}

SolObject *sol_objects_find(const SolObjects *objects, const char *name) {
    return find(objects, name, SOL_OBJECT_TABLE);
}

SolObject *sol_objects_find_function(const SolObjects *objects, const char *name) {
    return find(objects, name, SOL_OBJECT_FUNCTION);
}

SolObject *sol_objects_find_variable(const SolObjects *objects, const char *name) {
    return find(objects, name, SOL_OBJECT_VARIABLE);
}

SolNameList sol_objects_names(const SolObjects *objects, SolArena *arena) {
    SolNameList names = {0};
    for (const SolObject *object = objects->first; object; object = object->next)
        if (family_of(object->kind) == SOL_OBJECT_TABLE)
            SOL_PUSH(arena, &names, sol_strdup(arena, object->name));
    return names;
}

void sol_objects_publish(SolObjects *objects, SolObject *object) {
    SolObject *replaced = find(objects, object->name, object->kind);
    atomic_fetch_add(&object->references, 1);
    object->next = objects->first;
    objects->first = object;
    if (replaced)
        sol_objects_remove(objects, replaced);
}

void sol_objects_remove(SolObjects *objects, SolObject *object) {
    SolObject **link = &objects->first;
    while (*link != object)
        link = &(*link)->next;
    *link = object->next;
    release(object);
}
