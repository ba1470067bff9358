/* Building Arrow record batches from vectors. */
#pragma once

#include "api/arrow/schema.h"
#include "core/vector.h"

typedef struct SolArrowBuilder SolArrowBuilder;

/* A builder of rows of the struct `schema`, which it needs only while rows are appended. */
SolArrowBuilder *sol_arrow_builder_create(SolArena *arena, const SolType *schema, size_t expected_rows);
/* Copies the rows, in any form. */
void sol_arrow_builder_append(SolArrowBuilder *builder, SolArena *scratch, const SolBatch *batch);

/* Fills `array` for the host. This does not raise. Releasing the array ends the arena, which must be a free one. */
void sol_arrow_builder_export(SolArrowBuilder *builder, struct ArrowArray *array);
