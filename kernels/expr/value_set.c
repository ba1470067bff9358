/* IN lists: a few vector comparisons, a byte map, or a hash table, by their size and spread. */
#include "kernels/expr/value_set.h"

#include "kernels/expr/mask.h"
#include "kernels/filter.h"
#include "kernels/functions/function.h"
#include "kernels/key_filter.h"

#include <stdlib.h>

enum { MOST_COMPARISONS = 6, WIDEST_BYTE_MAP = 1 << 15, SPARE_SLOT_BITS = 3 };

static int compare_values(const void *a, const void *b, void *type) { return sol_value_compare(type, a, b); }

SOL_INLINE uint64_t mix(uint64_t bits) { return (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U; }

/* A long string counts by its length and both its ends. */
SOL_INLINE uint64_t hash_string(const SolString *string) {
    if (string->length <= SOL_STRING_INLINE)
        return mix(mix(sol_load64(string)) + (uintptr_t)string->pointer);
    uint64_t hash = mix(string->length + sol_load64(string->pointer + string->length - 8));
    for (size_t i = 0; i + 8 < string->length; i += 8)
        hash = mix(hash + sol_load64(string->pointer + i));
    return hash;
}

/* `value` has zeros past its width. */
SOL_INLINE uint64_t hash_value(const SolValue *value, bool is_string) {
    return is_string ? hash_string(&value->string) : mix((uint64_t)value->i64);
}

static void build_hash_table(SolContext *context, SolValueSet *set) {
    SolArena *arena = context->arena;
    SolVector keys = sol_vector_new(arena, set->type, set->count);
    unsigned bits = sol_bit_width(set->count) + SPARE_SLOT_BITS;
    size_t last = ((size_t)1 << bits) - 1;
    set->slots = SOL_NEW_ARRAY(arena, uint32_t, last + 1);
    set->slot_shift = 64 - bits;
    for (size_t i = 0; i < set->count; i++) {
        size_t slot = hash_value(&set->values[i], set->type->layout == SOL_LAYOUT_STRING) >> set->slot_shift;
        while (set->slots[slot])
            slot = (slot + 1) & last;
        set->slots[slot] = (uint32_t)i + 1;
        sol_vector_set(&keys, i, &set->values[i]);
    }
    set->sieve = sol_key_filter_create(context, arena, &keys, set->count, 0);
}

static bool build_byte_map(SolArena *arena, SolValueSet *set) {
    if (!sol_type_is_int64_backed(set->type) || !set->count)
        return false;
    SolInt128 least = sol_value_to_integer(set->type, &set->values[0]);
    SolInt128 span = sol_value_to_integer(set->type, &set->values[set->count - 1]) - least + 1;
    if (span > (SolInt128)SOL_MAX((size_t)WIDEST_BYTE_MAP, 32 * set->count))
        return false;
    set->member_count = (size_t)span;
    set->members = SOL_NEW_ARRAY(arena, uint8_t, set->member_count + 1);
    for (size_t i = 0; i < set->count; i++)
        set->members[sol_value_to_integer(set->type, &set->values[i]) - least] = 1;
    return true;
}

const SolValueSet *sol_value_set_create(SolContext *context, SolExprList value_and_items) {
    SolArena *arena = context->arena;
    for (size_t i = 1; i < value_and_items.count; i++)
        if (value_and_items.items[i]->kind != SOL_EXPR_CONSTANT)
            return NULL;
    SolValueSet *set = SOL_NEW(arena, SolValueSet);
    set->type = value_and_items.items[0]->type;
    set->values = SOL_BUFFER(arena, SolValue, value_and_items.count);
    size_t count = 0;
    for (size_t i = 1; i < value_and_items.count; i++) {
        set->values[count] = value_and_items.items[i]->constant;
        set->has_null |= set->values[count].is_null;
        count += !set->values[count].is_null;
    }
    qsort_r(set->values, count, sizeof(SolValue), compare_values, (void *)set->type);
    for (size_t i = 0; i < count; i++)
        if (!set->count || sol_value_compare(set->type, &set->values[set->count - 1], &set->values[i]))
            set->values[set->count++] = set->values[i];
    bool is_hashable = !sol_type_is_floating(set->type) && !sol_type_is_nested(set->type);
    if (set->count > MOST_COMPARISONS && is_hashable && !build_byte_map(arena, set))
        build_hash_table(context, set);
    return set;
}

size_t sol_value_set_rank(const SolValueSet *set, const SolValue *value) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (sol_value_compare(set->type, &set->values[middle], value) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SOL_INLINE bool hash_table_contains(const SolValueSet *set, const SolValue *value, bool is_string) {
    size_t last = UINT64_MAX >> set->slot_shift;
    for (size_t slot = hash_value(value, is_string) >> set->slot_shift; set->slots[slot]; slot = (slot + 1) & last) {
        const SolValue *member = &set->values[set->slots[slot] - 1];
        if (is_string ? sol_string_equal(&member->string, &value->string) : member->i128 == value->i128)
            return true;
    }
    return false;
}

bool sol_value_set_contains(const SolValueSet *set, const SolValue *value) {
    if (set->slots)
        return hash_table_contains(set, value, set->type->layout == SOL_LAYOUT_STRING);
    size_t rank = sol_value_set_rank(set, value);
    return rank < set->count && sol_value_compare(set->type, &set->values[rank], value) == 0;
}

static void probe_by_comparing(const SolValueSet *set, SolArena *scratch, const SolVector *vector, size_t rows,
                               uint8_t *found) {
    uint8_t *equal = SOL_BUFFER(scratch, uint8_t, rows);
    memset(found, 0, rows);
    for (size_t i = 0; i < set->count; i++) {
        SolVector item = {.type = set->type, .form = SOL_CONSTANT, .data = &set->values[i]};
        sol_compare_slots(SOL_EQ, vector, &item, rows, equal);
        sol_mask_kernels()->unite(found, equal, rows);
    }
}

#define PROBE_BYTE_MAP(Type)                                                                                           \
    for (size_t row = 0; row < rows; row++) {                                                                          \
        uint64_t offset = (uint64_t)((const Type *)slots)[row] - least;                                                \
        found[row] = members[SOL_MIN(offset, outside)];                                                                \
    }

static void probe_byte_map(const SolValueSet *set, const void *slots, size_t rows, uint8_t *found) {
    uint64_t least = (uint64_t)sol_value_to_integer(set->type, &set->values[0]);
    uint64_t outside = set->member_count;
    const uint8_t *members = set->members;
    switch (set->type->layout) {
    case SOL_LAYOUT_I8: PROBE_BYTE_MAP(int8_t) break;
    case SOL_LAYOUT_I16: PROBE_BYTE_MAP(int16_t) break;
    case SOL_LAYOUT_I32: PROBE_BYTE_MAP(int32_t) break;
    default: PROBE_BYTE_MAP(int64_t) break;
    }
}

void sol_value_set_probe(const SolValueSet *set, SolArena *scratch, const SolVector *vector, size_t rows,
                         uint8_t *found) {
    if (set->members) {
        probe_byte_map(set, vector->data, rows, found);
    } else if (set->slots) {
        bool is_string = set->type->layout == SOL_LAYOUT_STRING;
        uint32_t *candidates = sol_positions_new(scratch, rows);
        memset(found, 0, rows);
        for (size_t i = sol_key_filter_select(set->sieve, scratch, vector, rows, candidates); i--;) {
            size_t row = candidates[i];
            SolValue value;
            sol_slot_read(&value, vector->data, row, set->type->width);
            found[row] = hash_table_contains(set, &value, is_string);
        }
    } else if (set->count <= 4 * MOST_COMPARISONS) {
        probe_by_comparing(set, scratch, vector, rows, found);
    } else {
        for (size_t row = 0; row < rows; row++) {
            SolValue value = sol_vector_get(vector, row);
            found[row] = sol_value_set_contains(set, &value);
        }
    }
}
