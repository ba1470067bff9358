/* Ordinals: 64-bit integers that stand for numbers, dates and intervals in their order, so that percentiles sort and
 * select one kind of item. Only a decimal of over 62 bits loses digits, and keeps as many as a double. */
#pragma once

#include "core/context.h"
#include "kernels/aggregate/operand.h"

int64_t sol_ordinal(const SolType *type, const SolValue *value);
const int64_t *sol_ordinals(SolArena *scratch, SolOperand *operand, size_t rows);
double sol_ordinal_to_double(const SolType *type, int64_t ordinal);
/* For a number within the type's range. Integers are cut toward zero, and a decimal that rounds out of it is NULL. */
SolValue sol_value_from_double(const SolType *type, double number);

/* Moves the items that are not above `pivot` to the front, and returns their number. */
size_t sol_ordinals_partition(int64_t *items, size_t count, int64_t pivot);
/* `scratch` is left as it was. */
void sol_ordinals_sort(SolArena *scratch, int64_t *items, size_t count);
/* Returns the item of that rank, from 0. It is left in that place, with none greater before it and none less after. */
int64_t sol_ordinals_select(const SolContext *context, int64_t *items, size_t count, size_t rank);
