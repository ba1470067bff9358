/* Packing, hashing and comparing join keys. */
#include "kernels/join/keys.h"

#include "kernels/filter.h"
#include "kernels/hash.h"

typedef struct RangeSearch {
    const SolVector *column;
    SolKeyRange *found; /* by each thread */
} RangeSearch;

static void widen_range(void *state, SolArena *scratch SOL_UNUSED, size_t first, size_t count, size_t thread) {
    const RangeSearch *search = state;
    SolVector slice = sol_vector_slice(search->column, first);
    search->found[thread] = sol_key_range_union(search->found[thread], sol_join_kernels()->range(&slice, count));
}

static SolKeyRange column_range(const SolJoinBuilder *builder, const SolVector *column, size_t rows) {
    RangeSearch search = {column, SOL_BUFFER(builder->arena, SolKeyRange, builder->threads)};
    SolKeyRange range = SOL_EMPTY_KEY_RANGE;
    for (size_t i = 0; i < builder->threads; i++)
        search.found[i] = range;
    sol_join_for_rows(builder, rows, widen_range, &search);
    for (size_t i = 0; i < builder->threads; i++)
        range = sol_key_range_union(range, search.found[i]);
    return range.min <= range.max ? range : (SolKeyRange){0, 0};
}

static bool plan_packing(const SolJoinBuilder *builder, const SolBatch *keys, SolKeyCoding *coding) {
    for (size_t i = 0; i < keys->column_count; i++)
        if (!sol_type_is_int64_backed(keys->columns[i].type) || coding->null_matches[i])
            return false;
    SolKeyRange *ranges = SOL_NEW_ARRAY(builder->arena, SolKeyRange, keys->column_count);
    uint64_t *strides = SOL_NEW_ARRAY(builder->arena, uint64_t, keys->column_count);
    coding->ranges = ranges;
    coding->strides = strides;
    coding->limit = 1;
    for (size_t i = keys->column_count; i-- > 0;) {
        ranges[i] = column_range(builder, &keys->columns[i], keys->rows);
        strides[i] = coding->limit;
        uint64_t values = sol_key_range_span(ranges[i]) + 1;
        if (!values || __builtin_mul_overflow(coding->limit, values, &coding->limit))
            return false;
    }
    return true;
}

SolKeyCoding sol_key_coding_choose(const SolJoinBuilder *builder, const SolBatch *keys, const bool *null_safe) {
    bool *null_matches = SOL_NEW_ARRAY(builder->arena, bool, keys->column_count);
    for (size_t i = 0; i < keys->column_count; i++)
        null_matches[i] = null_safe[i] && keys->columns[i].valid;
    SolKeyCoding coding = {.key_count = keys->column_count, .null_matches = null_matches};
    coding.collides = builder->context->settings.colliding_hash == SOL_ON && keys->column_count;
    coding.is_packed = !coding.collides && plan_packing(builder, keys, &coding);
    return coding;
}

static void packed_words(const SolKeyCoding *coding, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint64_t *words) {
    const SolJoinLoops *loops = sol_join_kernels();
    if (!coding->key_count)
        memset(words, 0, rows * sizeof *words);
    for (size_t i = 0; i < coding->key_count; i++) {
        SolVector key = sol_vector_flatten(scratch, &keys[i], rows);
        loops->pack(words, i == 0, &key, rows, coding->ranges[i], coding->strides[i]);
        if (key.valid)
            loops->kill_nulls(words, key.valid, rows);
    }
}

static void hashed_words(const SolKeyCoding *coding, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint64_t *words) {
    sol_hash_columns(scratch, keys, coding->key_count, rows, words);
    /* Without its top bit, no hash is the dead word. */
    uint64_t kept_bits = coding->collides ? 0 : INT64_MAX;
    for (size_t i = 0; i < rows; i++)
        words[i] &= kept_bits;
    for (size_t i = 0; i < coding->key_count; i++) {
        if (coding->null_matches[i] || !sol_vector_may_have_nulls(&keys[i]))
            continue;
        SolVector key = sol_vector_flatten(scratch, &keys[i], rows);
        if (key.valid)
            sol_join_kernels()->kill_nulls(words, key.valid, rows);
    }
}

void sol_key_words(const SolKeyCoding *coding, SolArena *scratch, const SolVector *keys, size_t rows, uint64_t *words) {
    if (coding->is_packed)
        packed_words(coding, scratch, keys, rows, words);
    else
        hashed_words(coding, scratch, keys, rows, words);
}

static SOL_NOINLINE int compare_values(const SolVector *a, size_t a_row, const SolVector *b, size_t b_row) {
    SolValue a_value = sol_vector_get(a, a_row);
    SolValue b_value = sol_vector_get(b, b_row);
    return sol_value_compare(a->type, &a_value, &b_value);
}

SOL_INLINE int compare_rows(const SolVector *a, size_t a_row, const SolVector *b, size_t b_row) {
    if (!sol_vector_is_valid(a, a_row) || !sol_vector_is_valid(b, b_row))
        return sol_vector_is_valid(a, a_row) - sol_vector_is_valid(b, b_row);
    switch (a->type->layout) {
    case SOL_LAYOUT_I32: return SOL_ORDER(SOL_SLOTS(int32_t, a)[a_row], SOL_SLOTS(int32_t, b)[b_row]);
    case SOL_LAYOUT_I64: return SOL_ORDER(SOL_SLOTS(int64_t, a)[a_row], SOL_SLOTS(int64_t, b)[b_row]);
    case SOL_LAYOUT_STRING: {
        const SolString *a_string = &SOL_SLOTS(SolString, a)[a_row];
        const SolString *b_string = &SOL_SLOTS(SolString, b)[b_row];
        return sol_string_equal(a_string, b_string) ? 0 : sol_string_compare(a_string, b_string);
    }
    default: return compare_values(a, a_row, b, b_row);
    }
}

int sol_keys_compare(const SolVector *a, size_t a_row, const SolVector *b, size_t b_row, size_t key_count) {
    int order = 0;
    for (size_t i = 0; !order && i < key_count; i++)
        order = compare_rows(&a[i], a_row, &b[i], b_row);
    return order;
}

bool sol_keys_ascend(const SolVector *keys, size_t key_count, size_t rows) {
    uint8_t tied[SOL_BATCH_ROWS];
    memset(tied, 1, rows);
    for (; key_count && sol_type_is_int64_backed(keys->type) && !keys->valid; keys++, key_count--)
        if (sol_join_kernels()->descends(keys, rows, tied))
            return false;
    for (size_t row = 1; key_count && row < rows; row++)
        if (tied[row] && sol_keys_compare(keys, row - 1, keys, row, key_count) > 0)
            return false;
    return true;
}

/* Equal long strings have different slots. Their bytes are fetched in one pass, so that the misses overlap. */
static void flag_different_strings(SolArena *scratch, const SolString *a, const SolString *b, size_t count,
                                   uint8_t *differs) {
    uint8_t *slots_differ = SOL_NEW_ARRAY(scratch, uint8_t, count);
    uint32_t *unsettled = sol_positions_new(scratch, count);
    sol_join_kernels()->flag_different(a, b, sizeof *a, count, slots_differ);
    count = sol_select_mask(slots_differ, count, unsettled);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(sol_string_data(&b[unsettled[i]]));
    for (size_t i = 0; i < count; i++)
        differs[unsettled[i]] |= !sol_string_equal(&a[unsettled[i]], &b[unsettled[i]]);
}

void sol_keys_flag_different(SolArena *scratch, const SolVector *a, const SolVector *b, size_t count,
                             uint8_t *differs) {
    if (sol_type_is_nested(a->type))
        memset(differs, 1, count);
    else if (a->type->layout == SOL_LAYOUT_STRING)
        flag_different_strings(scratch, a->data, b->data, count, differs);
    else
        sol_join_kernels()->flag_different(a->data, b->data, a->type->width, count, differs);
    if (!a->valid && !b->valid)
        return;
    const uint8_t *all_valid = memset(SOL_BUFFER(scratch, uint8_t, count), 1, count);
    sol_join_kernels()->flag_different(a->valid ? a->valid : all_valid, b->valid ? b->valid : all_valid, 1, count,
                                       differs);
}
