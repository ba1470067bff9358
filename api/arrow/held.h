/* Arrow structs that the host fills, and that are released when a scope ends. */
#pragma once

#include "api/arrow/import.h"
#include "core/context.h"

/* Empty ones. */
struct ArrowSchema *sol_arrow_hold_schema(SolMemory *memory);
struct ArrowArray *sol_arrow_hold_array(SolMemory *memory);
struct ArrowArrayStream *sol_arrow_hold_stream(SolMemory *memory);
/* Accepts NULL, and a stream that is already released. */
void sol_arrow_release_stream(struct ArrowArrayStream *stream);

/* These raise the stream's error, and leave its release to the caller. After the last batch comes NULL. */
struct ArrowSchema *sol_arrow_stream_schema(SolMemory *memory, struct ArrowArrayStream *stream);
struct ArrowArray *sol_arrow_stream_next(SolMemory *memory, struct ArrowArrayStream *stream);
/* Gives `use` all the rows of a stream of record batches, holding one of those at a time. */
void sol_arrow_stream_each(const SolContext *context, const SolArrowLayout *layout, struct ArrowArrayStream *stream,
                           void (*use)(void *state, const SolBatch *batch), void *state);
