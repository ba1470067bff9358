/* A column of a batch, with the forms that accumulating and packing loops read. */
#include "kernels/aggregate/operand.h"

#include "kernels/aggregate/loops.h"

SolOperand **sol_operands(SolArena *arena, const SolBatch *batch) {
    SolOperand **operands = SOL_BUFFER(arena, SolOperand *, batch->column_count);
    SolOperand *items = SOL_BUFFER(arena, SolOperand, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++) {
        items[i] = (SolOperand){.vector = batch->columns[i]};
        operands[i] = &items[i];
    }
    return operands;
}

const uint8_t *sol_mask_both(SolArena *scratch, const uint8_t *a, const uint8_t *b, size_t rows) {
    if (!a || !b)
        return a ? a : b;
    uint8_t *restrict both = SOL_BUFFER(scratch, uint8_t, rows);
    for (size_t row = 0; row < rows; row++)
        both[row] = a[row] & b[row];
    return both;
}

const uint8_t *sol_true_rows(SolArena *scratch, const SolVector *condition, size_t rows) {
    SolVector flat = sol_vector_flatten(scratch, condition, rows);
    return sol_mask_both(scratch, flat.data, flat.valid, rows);
}

const uint8_t *sol_operand_valid(SolArena *scratch, SolOperand *operand, size_t rows) {
    if (operand->knows_valid)
        return operand->valid;
    operand->knows_valid = true;
    const SolVector *vector = &operand->vector;
    uint8_t *valid = vector->form == SOL_CODED ? vector->dictionary->values.valid : vector->valid;
    if (!valid)
        return NULL;
    if (vector->form == SOL_CODED) {
        uint8_t *entries = valid;
        valid = SOL_BUFFER(scratch, uint8_t, rows);
        sol_gather(valid, entries, vector->codes, rows, 1);
    } else if (vector->form == SOL_CONSTANT) {
        valid = memset(SOL_BUFFER(scratch, uint8_t, rows), valid[0], rows);
    }
    operand->valid = memchr(valid, 0, rows) ? valid : NULL;
    return operand->valid;
}

static size_t slot_width(const SolVector *vector) {
    return vector->form == SOL_NARROW ? sizeof(int64_t) : vector->type->width;
}

static const int64_t *make_words(SolArena *scratch, SolOperand *operand, size_t rows) {
    const SolVector *vector = &operand->vector;
    if (sol_type_is_indirect(vector->type))
        return NULL;
    const SolVector *slots = vector->form == SOL_CODED ? &vector->dictionary->values : vector;
    size_t width = slot_width(slots);
    if (width == sizeof(int64_t) && (vector->form == SOL_FLAT || vector->form == SOL_NARROW))
        return vector->data;

    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    int64_t *words = SOL_BUFFER(scratch, int64_t, rows);
    const uint32_t *codes = vector->form == SOL_CODED ? vector->codes : NULL;
    size_t count = vector->form == SOL_CONSTANT ? 1 : rows;
    if (width <= sizeof(int64_t))
        loops->widen(slots->data, width, codes, count, words);
    else if (!loops->narrow_wide(slots->data, codes, sol_operand_valid(scratch, operand, rows), count, words))
        return NULL;
    for (size_t row = count; row < rows; row++)
        words[row] = words[0];
    return words;
}

const int64_t *sol_operand_words(SolArena *scratch, SolOperand *operand, size_t rows) {
    if (!operand->knows_words) {
        operand->words = make_words(scratch, operand, rows);
        operand->knows_words = true;
    }
    return operand->words;
}

SolVector sol_vector_from_words(SolArena *arena, const SolType *type, int64_t *words, size_t rows) {
    if (type->width == sizeof(int64_t))
        return (SolVector){.type = type, .data = words};
    if (type->id == SOL_DECIMAL)
        return (SolVector){.type = type, .form = SOL_NARROW, .data = words};
    SolVector vector = sol_vector_new(arena, type, rows);
    sol_aggregate_loops_kernels()->resize(words, rows, type->width, vector.data);
    return vector;
}
