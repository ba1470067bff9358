/* Range joins. Conditions such as `start <= t AND t < end` bound a build expression by a probe expression, from above
 * or below. The rows of each key are sorted by one such expression, so that two binary searches leave each probe row
 * a short stretch of them. That only skips rows which cannot match: the conditions still decide. */
#pragma once

#include "kernels/expr/eval.h"
#include "kernels/join/table.h"
#include "runtime/join/shape.h"

typedef struct SolBand SolBand;

/* The memory that a band may take beside the plain table. */
size_t sol_band_bytes(const SolJoinShape *shape, uint64_t rows, size_t row_bytes);

/* Builds the table again with each entry's rows in order, and replaces `*table`, if the conditions bound the build
 * rows and an entry has enough of them. Otherwise returns NULL. */
const SolBand *sol_band_build(const SolJoinBuilder *builder, const SolJoinShape *shape, SolJoinTableRequest request,
                              const SolJoinTable **table);

/* For one thread's calls of sol_band_narrow. */
SolEvaluator *sol_band_evaluator(const SolBand *band, const SolContext *context, SolArena *arena);

/* Match i pairs row `rows[i]` of the batch with entry `entries[i]`. Returns starts, to stand for the table's, and
 * renumbers the entries to suit them. */
const uint32_t *sol_band_narrow(const SolBand *band, SolEvaluator *evaluator, SolArena *scratch, const SolBatch *batch,
                                const uint32_t *rows, uint32_t *entries, size_t count);
