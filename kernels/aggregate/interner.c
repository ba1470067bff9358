/* Gives the values of a key small, dense numbers. */
#include "kernels/aggregate/interner.h"

#include "kernels/aggregate/group_table.h"
#include "kernels/hash.h"

#include <math.h>

enum {
    MAX_VALUES = 1 << 18,
    FEW_VALUES = 1 << 15,   /* so few that looking up every row pays */
    FREE_LOOKUPS = 1 << 18, /* with more values, a thread must bring ROWS_PER_LOOKUP rows for each after these */
    ROWS_PER_LOOKUP = 4,
    MIN_SCATTER = 64, /* numbers that lie closer together than this on average are packed as they are */
    MIN_EXTENT = 1 << 12,
    MEMORY_SHARE = 32,
    MIN_REPEATS = 16,
    CLEARS_PER_LOOKUP = 64,
    UNMET = -1,
};

struct SolInterner {
    SolMutex mutex;
    SolMemory *memory;
    const SolPacking *key;
    bool collides;
    size_t free_entries;  /* how many dictionary entries a thread may look up beyond one for each row */
    SolGroupTable *table; /* guarded by the mutex, like what follows */
    bool is_full;
    const SolDictionary *values;
};

/* From how many rows repeat an earlier one, as among n of N equally likely values about n * n / 2N do. */
static double guess_distinct(SolArena *scratch, const SolVector *key, size_t rows) {
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    size_t mask = sol_next_power_of_two(2 * rows) - 1;
    uint32_t *tags = SOL_NEW_ARRAY(scratch, uint32_t, mask + 1);
    sol_hash_columns(scratch, key, 1, rows, hashes);
    size_t repeats = 0;
    for (size_t row = 0; row < rows; row++) {
        repeats += tags[hashes[row] & mask] == hashes[row] >> 32;
        tags[hashes[row] & mask] = (uint32_t)(hashes[row] >> 32);
    }
    return repeats < MIN_REPEATS ? INFINITY : (double)(rows * (rows - repeats)) / (double)(2 * repeats);
}

/* How many numbers the values span; infinite if they are no numbers. */
static double extent_of(SolArena *scratch, const SolVector *values, size_t count) {
    SolShape shape = sol_shape_empty(values->type, true);
    sol_shape_cover(&shape, scratch, &(SolOperand){.vector = *values}, count);
    return shape.holding == SOL_HOLD_NUMBER ? (double)shape.range.max - (double)shape.range.min : INFINITY;
}

static bool is_worth_interning(SolArena *scratch, const SolVector *key, size_t rows, SolKeyOutlook outlook,
                               size_t free_entries) {
    bool is_string = key->type->layout == SOL_LAYOUT_STRING;
    if (outlook.distinct > MAX_VALUES || (key->type->width > sizeof(int64_t) && !is_string))
        return false;
    if (key->form == SOL_CONSTANT)
        return is_string;
    if (key->form == SOL_CODED && key->dictionary->count <= free_entries) {
        size_t count = key->dictionary->count;
        double close = SOL_MAX(MIN_EXTENT, MIN_SCATTER * (double)count);
        return is_string || extent_of(scratch, &key->dictionary->values, count) > close;
    }
    /* A lookup for every row costs as much as grouping by this key alone, but makes a wide key of several narrow. */
    if (!outlook.has_other_keys || extent_of(scratch, key, rows) < UINT32_MAX)
        return false;
    return (outlook.distinct > 0 ? outlook.distinct : guess_distinct(scratch, key, rows)) <= FEW_VALUES;
}

SolInterner *sol_interner_create(const SolContext *context, SolMemory *memory, SolArena *scratch, const SolVector *key,
                                 size_t rows, SolKeyOutlook outlook) {
    size_t free_entries = (size_t)fmin(fmax(outlook.worker_rows / ROWS_PER_LOOKUP, FEW_VALUES), MAX_VALUES);
    if (!is_worth_interning(scratch, key, rows, outlook, free_entries))
        return NULL;
    SolInterner *interner = sol_alloc_zero(memory, sizeof *interner);
    SolShape shape = sol_shape_full(key->type, true);
    interner->key = sol_packing_for_keys(sol_arena_create(memory), &shape, 1);
    interner->memory = memory;
    interner->free_entries = free_entries;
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

static void look_up(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *values,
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
}

/* Starts on a dictionary, if the rows so far pay for that. It may be a join's build side, of which rows use little,
 * so unless they pay for every entry, entries are looked up as they are met. */
static bool adopt_dictionary(SolInterner *interner, SolInternCache *cache, SolArena *scratch,
                             const SolDictionary *dictionary) {
    size_t count = dictionary->count;
    size_t credit = interner->free_entries + cache->rows - cache->entries;
    if (count / CLEARS_PER_LOOKUP > credit)
        return false;
    SolDictionary *numbers = &cache->numbers;
    if (count > numbers->count)
        numbers->values.data = sol_realloc(interner->memory, numbers->values.data, count * sizeof(int32_t));
    numbers->values.type = sol_type(SOL_INT);
    numbers->count = count;
    cache->dictionary_id = dictionary->id;
    cache->is_whole = count <= (cache->entries ? credit / ROWS_PER_LOOKUP : credit);
    cache->entries += cache->is_whole ? count : count / CLEARS_PER_LOOKUP;
    if (cache->is_whole)
        look_up(interner, cache, scratch, &dictionary->values, count, numbers->values.data);
    else
        memset(numbers->values.data, UNMET, count * sizeof(int32_t));
    return true;
}

static void look_up_unmet(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *key,
                          size_t rows) {
    int32_t *numbers = cache->numbers.values.data;
    uint32_t *unmet = SOL_BUFFER(scratch, uint32_t, rows);
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t code = key->codes[row];
        int32_t number = numbers[code];
        unmet[count] = code;
        count += number == UNMET;
        numbers[code] = SOL_MAX(number, 0);
    }
    SolVector values = sol_vector_take(scratch, &key->dictionary->values, unmet, count);
    int32_t *found = SOL_BUFFER(scratch, int32_t, count);
    look_up(interner, cache, scratch, &values, count, found);
    sol_scatter(numbers, found, unmet, count, sizeof *found);
}

bool sol_intern(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *key, size_t rows,
                SolVector *numbers) {
    cache->rows += rows;
    if (key->form == SOL_CODED &&
        (cache->dictionary_id == key->dictionary->id || adopt_dictionary(interner, cache, scratch, key->dictionary))) {
        if (!cache->is_whole)
            look_up_unmet(interner, cache, scratch, key, rows);
        *numbers = (SolVector){sol_type(SOL_INT), SOL_CODED, .codes = key->codes, .dictionary = &cache->numbers};
    } else {
        size_t count = key->form == SOL_CONSTANT ? 1 : rows;
        *numbers = sol_vector_new(scratch, sol_type(SOL_INT), count);
        numbers->form = key->form == SOL_CONSTANT ? SOL_CONSTANT : SOL_FLAT;
        look_up(interner, cache, scratch, key, count, numbers->data);
    }
    return !cache->has_failed;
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
