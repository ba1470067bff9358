/* Ordinals, and sorting and selecting them. */
#include "kernels/aggregate/ordinal.h"

#include "kernels/aggregate/function.h"
#include "kernels/aggregate/loops.h"
#include "kernels/functions/decimal.h"

#include <math.h>

/* From here up, a wide decimal's ordinal counts doubles and not units. */
#define EXACT_LIMIT ((int64_t)1 << 62)

enum { INSERTION_ITEMS = 16, RADIX_ITEMS = 2048, RADIX_BITS = 11 };

/* What is added to the bits of a wide decimal's nearest double to make its ordinal. */
static int64_t wide_bias(const SolType *type) {
    return EXACT_LIMIT - sol_double_bits(sol_decimal_to_double(EXACT_LIMIT, type->scale));
}

static int64_t wide_ordinal(const SolType *type, int64_t bias, SolInt128 value) {
    SolUint128 magnitude = sol_magnitude(value);
    if (magnitude < EXACT_LIMIT)
        return (int64_t)value;
    int64_t ordinal = sol_double_bits(fabs(sol_decimal_to_double(value, type->scale))) + bias;
    return value < 0 ? -ordinal : ordinal;
}

int64_t sol_ordinal(const SolType *type, const SolValue *value) {
    if (type->layout == SOL_LAYOUT_I128)
        return wide_ordinal(type, wide_bias(type), value->i128);
    if (!sol_type_is_floating(type))
        return (int64_t)sol_value_to_integer(type, value);
    int64_t ordinal;
    sol_aggregate_loops_kernels()->order_floats(&value->i64, type->width, 1, &ordinal);
    return ordinal;
}

const int64_t *sol_ordinals(SolArena *scratch, SolOperand *operand, size_t rows) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    const SolType *type = operand->vector.type;
    const int64_t *words = sol_operand_words(scratch, operand, rows);
    if (sol_type_is_int64_backed(type))
        return words;
    int64_t *ordinals = SOL_BUFFER(scratch, int64_t, rows);
    if (sol_type_is_floating(type)) {
        loops->order_floats(words, type->width, rows, ordinals);
        return ordinals;
    }
    if (words) {
        SolWordRange range = loops->range(words, NULL, rows);
        if (range.min > -EXACT_LIMIT && range.max < EXACT_LIMIT)
            return words;
    }
    const SolInt128 *values = sol_vector_flatten(scratch, &operand->vector, rows).data;
    int64_t bias = wide_bias(type);
    for (size_t row = 0; row < rows; row++)
        ordinals[row] = wide_ordinal(type, bias, values[row]);
    return ordinals;
}

double sol_ordinal_to_double(const SolType *type, int64_t ordinal) {
    if (sol_type_is_floating(type))
        return sol_bits_double(sol_order_bits(ordinal));
    if (type->id != SOL_DECIMAL)
        return (double)ordinal;
    int64_t magnitude = ordinal < 0 ? -ordinal : ordinal;
    if (magnitude < EXACT_LIMIT)
        return sol_decimal_to_double(ordinal, type->scale);
    return copysign(sol_bits_double(magnitude - wide_bias(type)), (double)ordinal);
}

SolValue sol_value_from_double(const SolType *type, double number) {
    if (type->id == SOL_DOUBLE)
        return sol_double_value(number);
    if (type->id == SOL_FLOAT)
        return (SolValue){.i128 = sol_load32(&(float){(float)number})};
    if (type->id != SOL_DECIMAL)
        return sol_value_from_integer(type, number >= (double)INT64_MAX ? INT64_MAX : (int64_t)number);
    SolInt128 unscaled;
    bool fits = sol_decimal_from_double(number, type->scale, SOL_HALF_UP, &unscaled) &&
                sol_decimal_fits(unscaled, type->precision);
    return fits ? sol_decimal_value(type, unscaled) : SOL_NULL_VALUE;
}

static void insertion_sort(int64_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        int64_t item = items[i];
        size_t place = i;
        for (; place && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Moves the items below the pivot, or those not above it, to the front without a branch. Returns their number. */
SOL_INLINE size_t move_forward(int64_t *items, size_t count, int64_t pivot, bool takes_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t item = items[i];
        items[i] = items[front];
        items[front] = item;
        front += takes_equal ? item <= pivot : item < pivot;
    }
    return front;
}

size_t sol_ordinals_partition(int64_t *items, size_t count, int64_t pivot) {
    return move_forward(items, count, pivot, true);
}

/* The median of three items at places that no pattern in the data follows. */
static int64_t choose_pivot(const int64_t *items, size_t count) {
    uint64_t noise = (count + (uint64_t)items[0]) * 0x9E3779B97F4A7C15U;
    int64_t samples[3];
    for (size_t i = 0; i < 3; i++, noise *= 0xD6E8FEB86659FD93U)
        samples[i] = items[(size_t)((SolUint128)noise * count >> 64)];
    return SOL_MAX(SOL_MIN(samples[0], samples[1]), SOL_MIN(SOL_MAX(samples[0], samples[1]), samples[2]));
}

/* Items before `less` are below those from there on, and items from `less` to before `rest` are in their places. */
typedef struct Split {
    size_t less, rest;
} Split;

static Split split_items(int64_t *items, size_t count) {
    int64_t pivot = choose_pivot(items, count);
    size_t less = move_forward(items, count, pivot, false);
    return (Split){less, less ? less : sol_ordinals_partition(items, count, pivot)};
}

int64_t sol_ordinals_select(const SolContext *context, int64_t *items, size_t count, size_t rank) {
    while (count > INSERTION_ITEMS) {
        if (count > SOL_BATCH_ROWS)
            sol_check_interrupt(context);
        Split split = split_items(items, count);
        if (rank < split.less) {
            count = split.less;
        } else if (rank < split.rest) {
            return items[rank];
        } else {
            items += split.rest;
            count -= split.rest;
            rank -= split.rest;
        }
    }
    insertion_sort(items, count);
    return items[rank];
}

static void quicksort(int64_t *items, size_t count) {
    while (count > INSERTION_ITEMS) {
        Split split = split_items(items, count);
        quicksort(items, split.less);
        items += split.rest;
        count -= split.rest;
    }
    insertion_sort(items, count);
}

SOL_INLINE uint64_t upper_bits(int64_t item, int64_t min, unsigned shift) {
    return ((uint64_t)item - (uint64_t)min) >> shift;
}

/* Sorts by the two digits that start at bit `shift` of the distance from `min`. */
static void radix_sort(SolArena *scratch, int64_t *items, size_t count, int64_t min, unsigned shift) {
    enum { BUCKETS = 1 << RADIX_BITS };
    SolArenaMark mark = sol_arena_mark(scratch);
    size_t *low = SOL_NEW_ARRAY(scratch, size_t, 2 * BUCKETS);
    size_t *high = low + BUCKETS;
    int64_t *spare = SOL_BUFFER(scratch, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = upper_bits(items[i], min, shift);
        low[bits % BUCKETS]++;
        high[bits / BUCKETS]++;
    }
    for (size_t bucket = 0, start = 0; bucket < 2 * (size_t)BUCKETS; bucket++) {
        size_t size = low[bucket];
        low[bucket] = bucket < BUCKETS ? start : start - count;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        spare[low[upper_bits(items[i], min, shift) % BUCKETS]++] = items[i];
    for (size_t i = 0; i < count; i++)
        items[high[upper_bits(spare[i], min, shift) / BUCKETS]++] = spare[i];
    sol_arena_rewind(scratch, mark);
}

void sol_ordinals_sort(SolArena *scratch, int64_t *items, size_t count) {
    if (count < RADIX_ITEMS) {
        quicksort(items, count);
        return;
    }
    SolWordRange range = sol_aggregate_loops_kernels()->range(items, NULL, count);
    unsigned bits = sol_bit_width((uint64_t)range.max - (uint64_t)range.min);
    unsigned shift = bits > 2 * RADIX_BITS ? bits - 2 * RADIX_BITS : 0;
    if (bits)
        radix_sort(scratch, items, count, range.min, shift);
    for (size_t start = 0, end; shift && start < count; start = end) {
        uint64_t prefix = upper_bits(items[start], range.min, shift);
        for (end = start + 1; end < count && upper_bits(items[end], range.min, shift) == prefix;)
            end++;
        if (end - start > 1)
            sol_ordinals_sort(scratch, items + start, end - start);
    }
}
