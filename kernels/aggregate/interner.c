/* Gives the values of a key small, dense numbers. */
#include "kernels/aggregate/interner.h"

#include "kernels/aggregate/group_table.h"

enum {
    MAX_VALUES = 1 << 18,
    FREE_LOOKUPS = 1 << 18, /* after these, a thread must bring ROWS_PER_LOOKUP rows for each */
    ROWS_PER_LOOKUP = 4,
    MIN_SCATTER = 64, /* numbers that lie closer together than this on average are packed as they are */
    MIN_EXTENT = 1 << 12,
    MEMORY_SHARE = 16,
};

struct SolInterner {
    SolMutex mutex;
    SolMemory *memory;
    SolGroupTable *table;
    bool is_full;
    const SolDictionary *values;
};

bool sol_interner_suits(SolArena *scratch, const SolVector *key, double distinct) {
    bool is_string = key->type->layout == SOL_LAYOUT_STRING;
    if (key->form != SOL_CODED || key->dictionary->count > MAX_VALUES || distinct > MAX_VALUES)
        return is_string && key->form == SOL_CONSTANT;
    if (key->type->width > sizeof(int64_t))
        return is_string;
    SolShape shape = sol_shape_empty(key->type, true);
    sol_shape_cover(&shape, scratch, &(SolOperand){.vector = key->dictionary->values}, key->dictionary->count);
    double extent = (double)shape.range.max - (double)shape.range.min;
    return extent > MIN_EXTENT && extent > MIN_SCATTER * (double)key->dictionary->count;
}

SolInterner *sol_interner_create(const SolContext *context, SolMemory *memory, const SolType *type) {
    SolInterner *interner = sol_alloc_zero(memory, sizeof *interner);
    SolShape shape = sol_shape_full(type, true);
    const SolPacking *packing = sol_packing_for_keys(sol_arena_create(memory), &shape, 1);
    interner->memory = memory;
    interner->table = sol_group_hash_create(memory, packing, 0, 0, context->settings.colliding_hash == SOL_ON);
    return interner;
}

static bool look_up_batch(SolInterner *interner, SolArena *scratch, SolVector values, size_t count, int32_t *numbers) {
    SolGroupTable *table = interner->table;
    SolOperand *column = &(SolOperand){.vector = values};
    SolWordRows keys = {sol_pack(table->key, scratch, &column, (SolWordRows){.count = count}), table->key->width,
                        count};
    sol_lock(&interner->mutex);
    interner->is_full |=
        table->limit > MAX_VALUES || sol_memory_used(table->memory) > sol_memory_limit(table->memory) / MEMORY_SHARE;
    const uint32_t *groups = interner->is_full ? NULL : sol_group_table_find(table, scratch, keys).groups;
    sol_unlock(&interner->mutex);
    for (size_t i = 0; groups && i < count; i++)
        numbers[i] = (int32_t)groups[i] - 1;
    return groups != NULL;
}

static bool look_up(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *values,
                    size_t count, int32_t *numbers) {
    cache->lookups += count;
    bool is_done = cache->lookups <= FREE_LOOKUPS + cache->rows / ROWS_PER_LOOKUP;
    for (size_t first = 0; is_done && first < count; first += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(scratch);
        is_done = look_up_batch(interner, scratch, sol_vector_slice(values, first),
                                SOL_MIN(count - first, SOL_BATCH_ROWS), numbers + first);
        sol_arena_rewind(scratch, mark);
    }
    if (!is_done)
        cache->lookups = SIZE_MAX / 2;
    return is_done;
}

static bool intern_dictionary(SolInterner *interner, SolInternCache *cache, SolArena *scratch,
                              const SolDictionary *dictionary) {
    if (cache->dictionary_id == dictionary->id)
        return true;
    if (dictionary->count > MAX_VALUES)
        return false;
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

bool sol_intern(SolInterner *interner, SolInternCache *cache, SolArena *scratch, const SolVector *key, size_t rows,
                SolVector *numbers) {
    cache->rows += rows;
    if (key->form == SOL_CODED) {
        *numbers = (SolVector){sol_type(SOL_INT), SOL_CODED, .codes = key->codes, .dictionary = &cache->numbers};
        return intern_dictionary(interner, cache, scratch, key->dictionary);
    }
    size_t count = key->form == SOL_CONSTANT ? 1 : rows;
    *numbers = sol_vector_new(scratch, sol_type(SOL_INT), count);
    numbers->form = key->form;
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
