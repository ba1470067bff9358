/* Variants that a Parquet writer has shredded: spread over typed columns, with only what fits none left as bytes. */
#pragma once

#include "core/vector.h"

/* From a flat vector of the structs that the file holds, with the fields `metadata`, `value` and `typed_value`. */
SolVector sol_variant_unshred(SolArena *arena, const SolVector *stored, size_t rows);
