/* Results as Arrow streams. */
#include "api/stream.h"

#include "api/arrow/export.h"

#include <errno.h>
#include <stdio.h>

static void *begin_arrow(SOL_UNUSED const SolContext *context, SolArena *arena, const SolType *schema,
                         size_t expected_rows) {
    return sol_arrow_builder_create(arena, schema, expected_rows);
}

static void append_arrow(void *piece, SolArena *scratch, const SolBatch *batch) {
    sol_arrow_builder_append(piece, scratch, batch);
}

const SolEncoder sol_arrow_encoder = {begin_arrow, append_arrow};

/* Once the rows have ended, the result is let go, so that a stream left open holds none of the query's memory. */
typedef struct Stream {
    SolArena *arena;
    SolResult *result;
    const SolType *schema;
    bool failed;
    SolError error;
    char message[sizeof(SolError)];
    void *out; /* of the present call */
} Stream;

static int call_for_host(struct ArrowArrayStream *self, void (*body)(void *stream), void *out) {
    Stream *stream = self->private_data;
    stream->out = out;
    SolError error;
    if (sol_try(body, stream, &error))
        return 0;
    stream->failed = true;
    stream->error = error;
    snprintf(stream->message, sizeof stream->message, "[%s] %s", error.error_class, error.message);
    switch (sol_report(&error, NULL)) {
    case SOLITON_CANCELLED: return ECANCELED;
    case SOLITON_TIMED_OUT: return ETIMEDOUT;
    case SOLITON_OUT_OF_MEMORY: return ENOMEM;
    case SOLITON_IO_ERROR: return EIO;
    case SOLITON_UNSUPPORTED: return ENOSYS;
    default: return EINVAL;
    }
}

static void export_schema(void *argument) {
    const Stream *stream = argument;
    sol_arrow_export_schema(stream->schema, stream->out);
}

static void export_next(void *argument) {
    Stream *stream = argument;
    if (stream->failed)
        sol_rethrow(&stream->error);
    SolPiece piece;
    if (stream->result && sol_result_next(stream->result, &piece)) {
        sol_arrow_builder_export(piece.data, stream->out);
        return;
    }
    sol_result_release(stream->result);
    stream->result = NULL;
    *(struct ArrowArray *)stream->out = (struct ArrowArray){0};
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out) {
    return call_for_host(self, export_schema, out);
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    return call_for_host(self, export_next, out);
}

static const char *get_last_error(struct ArrowArrayStream *self) {
    const Stream *stream = self->private_data;
    return stream->failed ? stream->message : NULL;
}

static void release(struct ArrowArrayStream *self) {
    Stream *stream = self->private_data;
    sol_result_release(stream->result);
    sol_free_arena_destroy(stream->arena);
    self->release = NULL;
}

static void *allocate_stream(SolArena *arena, const void *argument) {
    const SolResult *result = argument;
    Stream *stream = SOL_NEW(arena, Stream);
    stream->arena = arena;
    stream->schema = result ? sol_type_copy(arena, result->schema) : sol_type_struct(arena, NULL, 0);
    return stream;
}

typedef struct Export {
    SolResult *result;
    Stream *stream;
} Export;

static void create_stream(void *argument) {
    Export *export = argument;
    export->stream = sol_free_arena_build(allocate_stream, export->result);
    export->stream->result = export->result;
}

void sol_stream_export(SolResult *result, struct ArrowArrayStream *stream) {
    Export export = {.result = result};
    SolError error;
    if (!sol_try(create_stream, &export, &error)) {
        sol_result_release(result);
        sol_rethrow(&error);
    }
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, export.stream};
}

const SolType *sol_stream_schema(const struct ArrowArrayStream *stream) {
    return ((const Stream *)stream->private_data)->schema;
}

static void raise_stream_error(void *argument) {
    const struct ArrowArrayStream *self = argument;
    if (!self || self->release != release)
        sol_raise(SOL_INVALID_ARGUMENT, "The stream is not an open result of Soliton's.");
    const Stream *stream = self->private_data;
    if (stream->failed)
        sol_rethrow(&stream->error);
}

soliton_status soliton_result_status(struct ArrowArrayStream *result, soliton_error *error) {
    return sol_call(raise_stream_error, result, error);
}
