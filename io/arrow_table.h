/* A table over the host's Arrow arrays, which scans read in place. */
#pragma once

#include "core/arrow/abi.h"
#include "io/table.h"

/* Reads the stream to its end, but leaves its release to the caller. The table lives in `arena`, and the end of
 * that arena's scope releases the arrays. `name` must live as long. */
SolTable *sol_arrow_table_create(SolArena *arena, const char *name, struct ArrowArrayStream *stream);
