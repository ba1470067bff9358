/* Batches as bytes, for spilling and for shuffles between processes of one build. Not a stored format. */
#pragma once

#include "core/vector.h"

/* Appends the batch, whose vectors may be in any form. `scratch` must not be the text's arena. */
void sol_batch_serialize(SolText *bytes, SolArena *scratch, const SolBatch *batch);

/* Flat vectors that point into `arena` and into `bytes`, which must be aligned to 8 and are changed in place. */
SolBatch sol_batch_deserialize(SolArena *arena, SolTypeList types, void *bytes, size_t size);
