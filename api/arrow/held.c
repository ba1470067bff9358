/* Arrow structs that are released when a scope ends. */
#include "api/arrow/held.h"

#include <errno.h>

static void release_held_schema(void *resource) {
    struct ArrowSchema *schema = resource;
    if (schema->release)
        schema->release(schema);
}

static void release_held_array(void *resource) {
    struct ArrowArray *array = resource;
    if (array->release)
        array->release(array);
}

struct ArrowSchema *sol_arrow_hold_schema(SolMemory *memory) {
    struct ArrowSchema *schema = sol_alloc_zero(memory, sizeof *schema);
    sol_memory_defer(memory, release_held_schema, schema);
    return schema;
}

struct ArrowArray *sol_arrow_hold_array(SolMemory *memory) {
    struct ArrowArray *array = sol_alloc_zero(memory, sizeof *array);
    sol_memory_defer(memory, release_held_array, array);
    return array;
}

void sol_arrow_release_stream(struct ArrowArrayStream *stream) {
    if (stream && stream->release)
        stream->release(stream);
}

static void release_held_stream(void *resource) { sol_arrow_release_stream(resource); }

struct ArrowArrayStream *sol_arrow_hold_stream(SolMemory *memory) {
    struct ArrowArrayStream *stream = sol_alloc_zero(memory, sizeof *stream);
    sol_memory_defer(memory, release_held_stream, stream);
    return stream;
}

static void check_stream(struct ArrowArrayStream *stream, int code) {
    if (!code)
        return;
    const char *message = stream->get_last_error(stream);
    const char *error_class = code == ENOMEM      ? SOL_OUT_OF_MEMORY
                              : code == ECANCELED ? SOL_CANCELLED
                                                  : SOL_INVALID_ARROW;
    sol_raise(error_class, "The Arrow stream failed with errno %d: %s", code, message ? message : "no message");
}

struct ArrowSchema *sol_arrow_stream_schema(SolMemory *memory, struct ArrowArrayStream *stream) {
    if (!stream->release)
        sol_raise(SOL_INVALID_ARROW, "The Arrow stream was already released.");
    struct ArrowSchema *schema = sol_arrow_hold_schema(memory);
    check_stream(stream, stream->get_schema(stream, schema));
    return schema;
}

struct ArrowArray *sol_arrow_stream_next(SolMemory *memory, struct ArrowArrayStream *stream) {
    struct ArrowArray *array = sol_arrow_hold_array(memory);
    check_stream(stream, stream->get_next(stream, array));
    return array->release ? array : NULL;
}

static SolBatch read_rows(SolArena *arena, const SolArrowData *data, size_t first) {
    SolBatch batch =
        sol_batch_new(arena, data->layout->child_count, SOL_MIN((size_t)data->array->length - first, SOL_BATCH_ROWS));
    for (size_t i = 0; i < batch.column_count; i++)
        batch.columns[i] = sol_arrow_read_field(arena, data, i, first, batch.rows);
    return batch;
}

void sol_arrow_stream_each(const SolContext *context, const SolArrowLayout *layout, struct ArrowArrayStream *stream,
                           void (*use)(void *state, const SolBatch *batch), void *state) {
    for (bool has_more = true; has_more;) {
        SolMemory *memory = sol_memory_create(context->memory);
        SolArena *arena = sol_arena_create(memory);
        const struct ArrowArray *array = sol_arrow_stream_next(memory, stream);
        has_more = array != NULL;
        SolArrowData data = has_more ? sol_arrow_prepare_batch(arena, layout, array, NULL) : (SolArrowData){0};
        SolArenaMark mark = sol_arena_mark(arena);
        for (size_t first = 0; has_more && first < (size_t)array->length; first += SOL_BATCH_ROWS) {
            sol_check_interrupt(context);
            SolBatch batch = read_rows(arena, &data, first);
            use(state, &batch);
            sol_arena_rewind(arena, mark);
        }
        sol_memory_destroy(memory);
    }
}
