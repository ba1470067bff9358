/* Gives the values of a key small, dense numbers. */
#include "kernels/aggregate/interner.h"

#include "kernels/aggregate/group_table.h"
#include "kernels/hash.h"

enum {
    MAX_VALUES = 1 << 18,
    FEW_VALUES = 1 << 14,   /* so few that looking up every row pays */
    FREE_LOOKUPS = 1 << 18, /* with more values, a thread must bring ROWS_PER_LOOKUP rows for each after these */
    ROWS_PER_LOOKUP = 4,
    MIN_SCATTER = 64, /* numbers that lie closer together than this on average are packed as they are */
    MIN_EXTENT = 1 << 12,
    MEMORY_SHARE = 32,
    SAMPLE_BITS = 1 << 14,
};

struct SolInterner {
    SolMutex mutex;
    SolMemory *memory;
    const SolPacking *key;
    bool collides;
    SolGroupTable *table; /* guarded by the mutex, like what follows */
    bool is_full;
    const SolDictionary *values;
};

static bool mostly_repeats(SolArena *scratch, const SolVector *key, size_t rows) {
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    bool *is_seen = SOL_NEW_ARRAY(scratch, bool, SAMPLE_BITS);
    sol_hash_columns(scratch, key, 1, rows, hashes);
    size_t repeats = 0;
    for (size_t row = 0; row < rows; row++) {
        repeats += is_seen[hashes[row] % SAMPLE_BITS];
        is_seen[hashes[row] % SAMPLE_BITS] = true;
    }
    return repeats > rows / 2;
}

/* Looking up a string for every row costs as much as grouping by it, but makes a key of several columns narrow. */
static bool suits_each_row(SolArena *scratch, const SolVector *key, size_t rows, double distinct) {
    SolShape shape = sol_shape_empty(key->type, true);
    sol_shape_cover(&shape, scratch, &(SolOperand){.vector = *key}, rows);
    return shape.holding != SOL_HOLD_NUMBER &&
           (distinct > 0 ? distinct <= FEW_VALUES : mostly_repeats(scratch, key, rows));
}

static bool has_small_dictionary(const SolVector *key) {
    return key->form == SOL_CODED && key->dictionary->count <= MAX_VALUES;
}

bool sol_interner_suits(SolArena *scratch, const SolVector *key, size_t rows, double distinct, bool has_other_keys) {
    if (distinct > MAX_VALUES)
        return false;
    if (key->type->layout == SOL_LAYOUT_STRING)
        return has_small_dictionary(key) || key->form == SOL_CONSTANT ||
               (has_other_keys && suits_each_row(scratch, key, rows, distinct));
    if (!has_small_dictionary(key) || key->type->width > sizeof(int64_t))
        return false;
    SolShape shape = sol_shape_empty(key->type, true);
    sol_shape_cover(&shape, scratch, &(SolOperand){.vector = key->dictionary->values}, key->dictionary->count);
    double extent = (double)shape.range.max - (double)shape.range.min;
    return extent > MIN_EXTENT && extent > MIN_SCATTER * (double)key->dictionary->count;
}

SolInterner *sol_interner_create(const SolContext *context, SolMemory *memory, const SolType *type) {
    SolInterner *interner = sol_alloc_zero(memory, sizeof *interner);
    SolShape shape = sol_shape_full(type, true);
    interner->key = sol_packing_for_keys(sol_arena_create(memory), &shape, 1);
    interner->memory = memory;
    interner->collides = context->settings.colliding_hash == SOL_ON;
    interner->table = sol_group_hash_create(memory, interner->key, 0, 0, interner->collides);
    return interner;
}

/* Numbers the values that have become groups of `known`, from group `first` on. */
static bool number_new_values(SolInterner *interner, SolGroupTable *known, SolArena *scratch, size_t first) {
    SolGroupTable *table = interner->table;
    SolGroups added;
    if (!sol_group_table_read(known, scratch, &first, known->limit, &added))
        return true;
    sol_lock(&interner->mutex);
    interner->is_full |=
        table->limit > MAX_VALUES || sol_memory_used(table->memory) > sol_memory_limit(table->memory) / MEMORY_SHARE;
    const uint32_t *groups = interner->is_full ? NULL : sol_group_table_find(table, scratch, added.keys).groups;
    sol_unlock(&interner->mutex);
    for (size_t i = 0; groups && i < added.keys.count; i++)
        *(int32_t *)sol_state_at(added.states, i) = (int32_t)groups[i] - 1;
    return groups != NULL;
}

static bool look_up_batch(SolInterner *interner, SolGroupTable *known, SolArena *scratch, SolVector values,
                          size_t count, int32_t *numbers) {
    SolOperand *column = &(SolOperand){.vector = values};
    SolWordRows keys = {.stride = known->key->width, .count = count};
    keys.words = sol_pack(known->key, scratch, &column, keys);
    size_t first_new = known->limit;
    SolStates states = sol_group_table_find(known, scratch, keys);
    if (!number_new_values(interner, known, scratch, first_new))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = *(int32_t *)sol_state_at(states, i);
    return true;
}

static bool look_up(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *values,
                    size_t count, int32_t *numbers) {
    if (!cache->known)
        cache->known = sol_group_hash_create(interner->memory, interner->key, sizeof(uint64_t), 0, interner->collides);
    cache->lookups += count;
    cache->has_failed |=
        cache->known->limit > FEW_VALUES && cache->lookups > FREE_LOOKUPS + cache->rows / ROWS_PER_LOOKUP;
    for (size_t first = 0; !cache->has_failed && first < count; first += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(scratch);
        cache->has_failed = !look_up_batch(interner, cache->known, scratch, sol_vector_slice(values, first),
                                           SOL_MIN(count - first, SOL_BATCH_ROWS), numbers + first);
        sol_arena_rewind(scratch, mark);
    }
    return !cache->has_failed;
}

static bool intern_dictionary(SolInterner *interner, SolInternCache *cache, SolArena *scratch,
                              const SolDictionary *dictionary) {
    if (cache->dictionary_id == dictionary->id)
        return true;
    SolDictionary *numbers = &cache->numbers;
    cache->dictionary_id = 0;
    if (dictionary->count > numbers->count)
        numbers->values.data = sol_realloc(interner->memory, numbers->values.data, dictionary->count * sizeof(int32_t));
    numbers->values.type = sol_type(SOL_INT);
    numbers->count = dictionary->count;
    if (!look_up(interner, cache, scratch, &dictionary->values, dictionary->count, numbers->values.data))
        return false;
    cache->dictionary_id = dictionary->id;
    return true;
}

/* A large dictionary, such as a join's build side, is looked up whole once its rows have cost a good part of that. */
static bool is_worth_whole(const SolInternCache *cache, const SolDictionary *dictionary) {
    return cache->dictionary_id == dictionary->id || (!cache->dictionary_id && cache->rows > dictionary->count / 2);
}

bool sol_intern(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *key, size_t rows,
                SolVector *numbers) {
    cache->rows += rows;
    if (key->form == SOL_CODED && (has_small_dictionary(key) || is_worth_whole(cache, key->dictionary))) {
        *numbers = (SolVector){sol_type(SOL_INT), SOL_CODED, .codes = key->codes, .dictionary = &cache->numbers};
        return intern_dictionary(interner, cache, scratch, key->dictionary);
    }
    size_t count = key->form == SOL_CONSTANT ? 1 : rows;
    *numbers = sol_vector_new(scratch, sol_type(SOL_INT), count);
    numbers->form = key->form == SOL_CONSTANT ? SOL_CONSTANT : SOL_FLAT;
    return look_up(interner, cache, scratch, key, count, numbers->data);
}

size_t sol_interner_limit(SolInterner *interner) {
    sol_lock(&interner->mutex);
    size_t limit = interner->table->limit - 1;
    sol_unlock(&interner->mutex);
    return limit;
}

const SolDictionary *sol_interner_close(SolInterner *interner) {
    sol_lock(&interner->mutex);
    interner->is_full = true;
    if (!interner->values) {
        const SolGroupTable *table = interner->table;
        size_t stride = table->key->width;
        SolWordRows keys = {table->entries + stride, stride, table->limit - 1};
        SolDictionary values = {sol_unpack(table->key, table->arena, keys)[0]->vector, keys.count,
                                sol_dictionary_new_id()};
        interner->values = sol_arena_copy(table->arena, &values, sizeof values);
    }
    sol_unlock(&interner->mutex);
    return interner->values;
}
