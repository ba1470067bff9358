/* Arrow structs that are released when a scope ends. */
#include "core/arrow/held.h"

#include "core/arrow/schema.h"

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
