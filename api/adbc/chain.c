/* Several streams of one schema, read as one. */
#include "api/adbc/driver.h"

typedef struct Chain {
    SolArena *arena;
    struct ArrowArrayStream *streams;
    size_t count, current;
} Chain;

static struct ArrowArrayStream *current(struct ArrowArrayStream *self) {
    Chain *chain = self->private_data;
    return &chain->streams[chain->current];
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out) {
    return current(self)->get_schema(current(self), out);
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    for (Chain *chain = self->private_data;; chain->current++) {
        int code = current(self)->get_next(current(self), out);
        if (code || out->release || chain->current + 1 == chain->count)
            return code;
    }
}

static const char *get_last_error(struct ArrowArrayStream *self) {
    return current(self)->get_last_error(current(self));
}

static void release(struct ArrowArrayStream *self) {
    Chain *chain = self->private_data;
    for (size_t i = 0; i < chain->count; i++)
        chain->streams[i].release(&chain->streams[i]);
    sol_free_arena_destroy(chain->arena);
    self->release = NULL;
}

static void *allocate_chain(SolArena *arena, const void *argument) {
    const SolStreamList *streams = argument;
    Chain *chain = SOL_NEW(arena, Chain);
    *chain = (Chain){arena, SOL_NEW_ARRAY(arena, struct ArrowArrayStream, streams->count), streams->count, 0};
    for (size_t i = 0; i < streams->count; i++)
        SOL_SWAP(chain->streams[i], *streams->items[i]);
    return chain;
}

void sol_adbc_chain(SolStreamList streams, struct ArrowArrayStream *out) {
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release,
                                     sol_free_arena_build(allocate_chain, &streams)};
}
