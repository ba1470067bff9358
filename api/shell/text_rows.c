/* Holds and prints the text of rows. */
#include "api/shell/text_rows.h"

void *sol_text_rows_begin(const SolContext *context, SolArena *arena, SOL_UNUSED const SolType *schema,
                          SOL_UNUSED size_t expected_rows) {
    SolTextRows *piece = SOL_NEW(arena, SolTextRows);
    piece->context = context;
    piece->arena = arena;
    return piece;
}

void sol_text_rows_print(SolResult *result, size_t skip) {
    SolPiece piece;
    while (sol_result_next(result, &piece)) {
        const SolTextRows *rows = piece.data;
        SOL_EACH (block, rows->blocks) {
            sol_shell_write(block->data + skip, block->length - skip);
            skip = 0;
        }
        sol_free_arena_destroy(piece.arena);
    }
}
