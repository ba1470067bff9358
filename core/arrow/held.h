/* Arrow structs that the host fills, and that are released when a scope ends. */
#pragma once

#include "core/arrow/abi.h"
#include "core/memory.h"

/* Empty ones. */
struct ArrowSchema *sol_arrow_hold_schema(SolMemory *memory);
struct ArrowArray *sol_arrow_hold_array(SolMemory *memory);

/* These raise the stream's error, and leave its release to the caller. After the last batch comes NULL. */
struct ArrowSchema *sol_arrow_stream_schema(SolMemory *memory, struct ArrowArrayStream *stream);
struct ArrowArray *sol_arrow_stream_next(SolMemory *memory, struct ArrowArrayStream *stream);
