/* Applies a scan request to whole batches, for tables whose rows are already in memory. */
#pragma once

#include "io/table.h"

typedef struct SolBatchFilter SolBatchFilter;

/* For one thread. `request` must outlive it. */
SolBatchFilter *sol_batch_filter_create(const SolContext *context, SolArena *arena, const SolScanRequest *request);

/* `input` holds all of the request's columns. Returns its output columns, for the rows that pass; maybe none. */
SolBatch sol_batch_filter_apply(SolBatchFilter *filter, SolArena *scratch, const SolBatch *input);
