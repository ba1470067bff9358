/* Results as Arrow streams. */
#pragma once

#include "api/result.h"

extern const SolEncoder sol_arrow_encoder;

/* Hands the host a result whose rows go through sol_arrow_encoder; NULL gives a stream with no columns.
 * The result is released if this raises. */
void sol_stream_export(SolResult *result, struct ArrowArrayStream *stream);
/* The columns of an open stream that sol_stream_export made. */
const SolType *sol_stream_schema(const struct ArrowArrayStream *stream);
