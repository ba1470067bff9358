/* Where a query's rows wait for the host. Workers turn batches into the form that the host wants as they make them,
 * and the pieces are handed out in the plan's order. Rows beyond a budget wait in stores, which can spill. */
#pragma once

#include "runtime/execution.h"

/* A form for rows: Arrow arrays, or the shell's text. */
typedef struct SolEncoder {
    /* Starts a piece in `arena`. `schema` lasts only while rows are appended. */
    void *(*begin)(const SolContext *context, SolArena *arena, const SolType *schema, size_t expected_rows);
    void (*append)(void *piece, SolArena *scratch, const SolBatch *batch);
} SolEncoder;

/* A run of encoded rows. Whoever takes it ends it with sol_free_arena_destroy. */
typedef struct SolPiece {
    SolArena *arena;
    void *data;
    size_t rows;
} SolPiece;

typedef struct SolOutput SolOutput;

/* Lives in the context's scope. Without an encoder it only counts rows. */
SolOutput *sol_output_create(SolContext *context, const SolEncoder *encoder, const SolType *schema);
SolSink sol_output_sink(SolOutput *output);
/* Has the sink pause `execution` whenever enough rows are waiting. */
void sol_output_throttle(SolOutput *output, SolExecution *execution);

/* While no worker runs: puts the rows that have come in order, ready to be taken. */
void sol_output_settle(SolOutput *output);
bool sol_output_is_empty(const SolOutput *output);
/* The output must not be empty. */
SolPiece sol_output_take(SolOutput *output);
/* All that were settled so far. */
uint64_t sol_output_rows(const SolOutput *output);
