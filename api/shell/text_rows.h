/* What CSV and JSON share. Workers write the text, so printing a large result is as parallel as making it. */
#pragma once

#include "api/shell/formats.h"
#include "kernels/functions/spelling.h"

/* The text of each batch. */
typedef struct SolTextRows {
    const SolContext *context;
    SolArena *arena;
    SOL_LIST(SolText) blocks;
} SolTextRows;

typedef void SolCellWriter(const SolContext *context, SolText *text, const SolType *type, const SolValue *value);

/* An encoder's `begin`. */
void *sol_text_rows_begin(const SolContext *context, SolArena *arena, const SolType *schema, size_t expected_rows);
/* Prints all rows but for the first `skip` bytes. */
void sol_text_rows_print(SolResult *result, size_t skip);

SOL_INLINE void sol_put_byte(SolText *text, char character) {
    if (SOL_UNLIKELY(text->length + 1 >= text->capacity))
        sol_text_reserve(text, 1);
    text->data[text->length++] = character;
}

/* sol_vector_get for a flat vector, inlined. */
SOL_INLINE SolValue sol_flat_value(const SolVector *column, size_t row) {
    SolValue value = {.is_null = !sol_vector_is_valid(column, row)};
    size_t width = column->type->width;
    const char *slot = (const char *)column->data + row * width;
    if (width == sizeof(int32_t))
        memcpy(&value, slot, sizeof(int32_t));
    else if (width == sizeof(int64_t))
        memcpy(&value, slot, sizeof(int64_t));
    else
        memcpy(&value, slot, width);
    return value;
}

/* sol_value_spell, with a short way for numbers and dates. */
SOL_INLINE void sol_spell_cell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null || (!sol_type_is_numeric(type) && type->id != SOL_DATE)) {
        sol_value_spell(context, text, type, value);
        return;
    }
    if (SOL_UNLIKELY(text->length + SOL_SPELLING_CAPACITY >= text->capacity))
        sol_text_reserve(text, SOL_SPELLING_CAPACITY);
    text->length += sol_spell_scalar(NULL, type, value, text->data + text->length);
}

SOL_INLINE void sol_text_rows_append(SolTextRows *piece, SolArena *scratch, const SolBatch *batch,
                                     const char *row_start, SolCellWriter *write_cell, char row_end) {
    SolVector *columns = SOL_BUFFER(scratch, SolVector, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        columns[i] = sol_vector_flatten(scratch, &batch->columns[i], batch->rows);
    SolText text = {.arena = scratch};
    for (size_t row = 0; row < batch->rows; row++) {
        for (const char *character = row_start; *character; character++)
            sol_put_byte(&text, *character);
        for (size_t i = 0; i < batch->column_count; i++) {
            if (i)
                sol_put_byte(&text, ',');
            SolValue value = sol_flat_value(&columns[i], row);
            write_cell(piece->context, &text, columns[i].type, &value);
        }
        sol_put_byte(&text, row_end);
    }
    SolText block = {.data = sol_arena_copy(piece->arena, text.data, text.length), .length = text.length};
    SOL_PUSH(piece->arena, &piece->blocks, block);
}
