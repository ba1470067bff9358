/* The encoder that keeps rows as they are. */
#include "api/shell/rows.h"

void *sol_rows_begin(SOL_UNUSED const SolContext *context, SolArena *arena, SOL_UNUSED const SolType *schema,
                     SOL_UNUSED size_t expected_rows) {
    SolRows *rows = SOL_NEW(arena, SolRows);
    rows->arena = arena;
    return rows;
}

void sol_rows_append(void *piece, SOL_UNUSED SolArena *scratch, const SolBatch *batch) {
    SolRows *rows = piece;
    SolBatch copy = sol_batch_new(rows->arena, batch->column_count, batch->rows);
    for (size_t i = 0; i < batch->column_count; i++)
        copy.columns[i] = sol_vector_copy(rows->arena, &batch->columns[i], batch->rows);
    SOL_PUSH(rows->arena, &rows->batches, copy);
}
