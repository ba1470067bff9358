/* The encoder that keeps rows as they are. */
#pragma once

#include "api/output.h"

/* Flat batches, which borrow only the result's types. */
typedef struct SolRows {
    SolArena *arena;
    SOL_LIST(SolBatch) batches;
} SolRows;

void *sol_rows_begin(const SolContext *context, SolArena *arena, const SolType *schema, size_t expected_rows);
void sol_rows_append(void *piece, SolArena *scratch, const SolBatch *batch);
