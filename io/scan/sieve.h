/* Applies a request's filters while it reads, so that each column is decoded only for the rows that are still left.
 * For one thread. */
#pragma once

#include "io/parquet/column.h"
#include "io/table.h"

typedef struct SolSieve SolSieve;

SolSieve *sol_sieve_create(const SolContext *context, SolArena *arena, const SolScanRequest *request);

/* Sets aside the filters that the row group's `bounds` prove, and returns the columns that must still be read.
 * `bindings` and `bounds` have an entry for each of the request's columns. */
SolIndexList sol_sieve_begin_group(SolSieve *sieve, SolArena *scratch, const SolRowGroup *group,
                                   const SolBinding *bindings, const SolBounds *bounds);
void sol_sieve_begin_morsel(SolSieve *sieve, uint64_t morsel);

/* The output columns of the rows that pass, among the selected ones from `row` on. Returns false if none does. */
bool sol_sieve_read(SolSieve *sieve, SolArena *scratch, SolColumnReader *readers, uint64_t row, SolSelection selection,
                    SolBatch *batch);
