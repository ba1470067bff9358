/* What is known of the values that a column has had so far. */
#include "kernels/aggregate/shape.h"

#include "kernels/convert.h"

/* As a number, a string has its bytes in the low seven and its length in the top one. */
enum { TINY_STRING = 7, LENGTH_SHIFT = 56 };

/* Arguments start with room to spare, as a wider digit costs them nothing while it fits the word. */
enum { ARGUMENT_GROWTHS = 2, MAX_GROWTHS = 30 };

SolShape sol_shape_empty(const SolType *type, bool is_key) {
    SolShape shape = {.type = type, .is_key = is_key, .range = {INT64_MAX, INT64_MIN}};
    shape.growths = is_key ? 0 : ARGUMENT_GROWTHS;
    if (sol_type_is_nested(type))
        shape.holding = SOL_HOLD_VIEW;
    return shape;
}

SolShape sol_shape_full(const SolType *type, bool is_key) {
    SolShape shape = {.type = type, .is_key = is_key, .has_nulls = true, .range = {INT64_MIN, INT64_MAX}};
    if (type->width > sizeof(int64_t))
        shape.holding = sol_type_is_indirect(type) ? SOL_HOLD_VIEW : SOL_HOLD_PAIR;
    return shape;
}

static bool are_short(const SolVector *flat, size_t rows, uint32_t most_bytes) {
    const SolString *strings = flat->data;
    if (sol_convert_kernels()->longest_string(strings, rows) <= most_bytes)
        return true;
    for (size_t row = 0; row < rows; row++)
        if (strings[row].length > most_bytes && sol_vector_is_valid(flat, row))
            return false;
    return true;
}

static const int64_t *tiny_strings(SolArena *scratch, const SolVector *vector, size_t rows) {
    SolVector flat = sol_vector_flatten(scratch, vector, rows);
    if (!are_short(&flat, rows, TINY_STRING))
        return NULL;
    const SolString *strings = flat.data;
    uint64_t *numbers = SOL_BUFFER(scratch, uint64_t, rows);
    for (size_t row = 0; row < rows; row++)
        numbers[row] = sol_load64((const char *)&strings[row] + sizeof(uint32_t)) | (uint64_t)strings[row].length
                                                                                        << LENGTH_SHIFT;
    return (const int64_t *)numbers;
}

static const int64_t *canonical_floats(SolArena *scratch, const SolType *type, const int64_t *words, size_t rows) {
    int64_t *canonical = SOL_BUFFER(scratch, int64_t, rows);
    for (size_t row = 0; row < rows; row++) {
        if (type->id == SOL_DOUBLE) {
            canonical[row] = sol_double_bits(sol_double_canonical(sol_bits_double(words[row])));
        } else {
            float value = (float)sol_double_canonical(*(const float *)&words[row]);
            canonical[row] = (int32_t)sol_load32(&value);
        }
    }
    return canonical;
}

const int64_t *sol_shape_numbers(const SolShape *shape, SolArena *scratch, SolOperand *column, size_t rows) {
    if (shape->type->layout == SOL_LAYOUT_STRING)
        return tiny_strings(scratch, &column->vector, rows);
    const int64_t *words = sol_operand_words(scratch, column, rows);
    bool is_floating_key = shape->is_key && sol_type_is_floating(shape->type);
    return is_floating_key ? canonical_floats(scratch, shape->type, words, rows) : words;
}

SolOperand sol_shape_from_numbers(const SolShape *shape, SolArena *arena, int64_t *numbers, size_t rows) {
    if (shape->type->layout != SOL_LAYOUT_STRING) {
        SolVector vector = sol_vector_from_words(arena, shape->type, numbers, rows);
        return (SolOperand){.vector = vector, .words = numbers, .knows_words = true};
    }
    SolVector vector = sol_vector_new(arena, shape->type, rows);
    uint64_t *halves = vector.data;
    for (size_t row = 0; row < rows; row++) {
        uint64_t number = (uint64_t)numbers[row];
        halves[2 * row] = (number >> LENGTH_SHIFT & TINY_STRING) | number << 32;
        halves[2 * row + 1] = number << 8 >> 40;
    }
    return (SolOperand){.vector = vector};
}

void sol_shape_cover_range(SolShape *shape, SolWordRange range) {
    SolWordRange old = shape->range;
    if (range.min > range.max || (range.min >= old.min && range.max <= old.max))
        return;
    SolInt128 min = SOL_MIN(range.min, old.min);
    SolInt128 max = SOL_MAX(range.max, old.max);
    SolInt128 room = shape->growths ? ((max - min + 1) << 2 * shape->growths) / 32 : 0;
    if (range.min < old.min)
        min = SOL_MAX(min - room, min < 0 ? INT64_MIN : 0);
    if (range.max > old.max)
        max = SOL_MIN(max + room, INT64_MAX);
    shape->range = (SolWordRange){(int64_t)min, (int64_t)max};
    shape->growths = SOL_MIN(shape->growths + 1, MAX_GROWTHS);
}

void sol_shape_cover(SolShape *shape, SolArena *scratch, SolOperand *column, size_t rows) {
    const uint8_t *valid = sol_operand_valid(scratch, column, rows);
    shape->has_nulls |= valid != NULL;
    if (shape->holding == SOL_HOLD_NUMBER) {
        const int64_t *numbers = sol_shape_numbers(shape, scratch, column, rows);
        if (numbers)
            sol_shape_cover_range(shape, sol_aggregate_loops_kernels()->range(numbers, valid, rows));
        else
            shape->holding = SOL_HOLD_PAIR;
    }
    if (shape->holding == SOL_HOLD_PAIR && shape->type->layout == SOL_LAYOUT_STRING) {
        SolVector flat = sol_vector_flatten(scratch, &column->vector, rows);
        if (!are_short(&flat, rows, SOL_STRING_INLINE))
            shape->holding = SOL_HOLD_VIEW;
    }
}
