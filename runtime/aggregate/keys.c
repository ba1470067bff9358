/* How grouping keys are packed. */
#include "runtime/aggregate/keys.h"

struct SolKeys {
    const SolGroupingSpec *spec;
    size_t count;
    SolInterner **interners; /* NULL for a key that never was interned */
    SolKeyCoding *_Atomic newest;
    SolMutex mutex; /* for making a coding */
    SolArena *arena;
};

/* The rows that a coding is made for. */
typedef struct Sample {
    SolInternCache *caches;
    SolArena *scratch;
    SolOperand *const *columns;
    size_t rows;
} Sample;

SolKeys *sol_keys_create(const SolGroupingSpec *spec) {
    SolArena *arena = sol_arena_create(spec->memory);
    SolKeys *keys = SOL_NEW(arena, SolKeys);
    keys->spec = spec;
    keys->count = spec->key_types.count;
    keys->interners = SOL_NEW_ARRAY(arena, SolInterner *, keys->count);
    keys->arena = arena;
    return keys;
}

SolKeyCoding *sol_keys_newest(SolKeys *keys) { return atomic_load(&keys->newest); }

static SolKeyCoding *publish(SolKeys *keys, const SolPacking *packing, const bool *is_interned) {
    SolKeyCoding *coding = SOL_NEW(keys->arena, SolKeyCoding);
    coding->packing = packing;
    coding->is_interned = is_interned;
    coding->older = sol_keys_newest(keys);
    atomic_store(&keys->newest, coding);
    return coding;
}

SolKeyCoding *sol_keys_renew(SolKeys *keys) {
    const SolKeyCoding *newest = sol_keys_newest(keys);
    return publish(keys, newest->packing, newest->is_interned);
}

static const SolColumnStatistics *hint_for(const SolKeys *keys, size_t key) {
    static const SolColumnStatistics none;
    return key < keys->spec->hint_count ? &keys->spec->key_hints[key] : &none;
}

static SolShape hinted_shape(const SolKeys *keys, size_t key) {
    const SolType *type = keys->spec->key_types.items[key];
    const SolBounds *bounds = &hint_for(keys, key)->bounds;
    SolShape shape = sol_shape_empty(type, true);
    if (sol_type_is_int64_backed(type) && bounds->has_min && bounds->has_max)
        sol_shape_cover_range(&shape, (SolWordRange){(int64_t)sol_value_to_integer(type, &bounds->min),
                                                     (int64_t)sol_value_to_integer(type, &bounds->max)});
    return shape;
}

static bool start_interning(SolKeys *keys, size_t key, const Sample *sample) {
    const SolGroupingSpec *spec = keys->spec;
    SolKeyOutlook outlook = {hint_for(keys, key)->distinct, spec->expected_rows / (double)spec->threads,
                             keys->count > 1};
    keys->interners[key] = sol_interner_create(spec->context, spec->memory, sample->scratch,
                                               &sample->columns[key]->vector, sample->rows, outlook);
    return keys->interners[key] != NULL;
}

/* Widens `shape` for the sample, and returns whether the key is still interned. */
static bool cover_key(SolKeys *keys, size_t key, bool is_interned, const Sample *sample, SolShape *shape) {
    SolOperand *column = sample->columns[key];
    if (is_interned) {
        SolInterner *interner = keys->interners[key];
        SolVector numbers;
        if (sol_intern(interner, &sample->caches[key], sample->scratch, &column->vector, sample->rows, &numbers)) {
            sol_shape_cover_range(shape, (SolWordRange){0, (int64_t)sol_interner_limit(interner) - 1});
            return true;
        }
        const SolDictionary *values = sol_interner_close(interner);
        *shape = hinted_shape(keys, key);
        sol_shape_cover(shape, sample->scratch, &(SolOperand){.vector = values->values}, values->count);
    }
    sol_shape_cover(shape, sample->scratch, column, sample->rows);
    return false;
}

/* Replaces `outgrown`, which is NULL at first, unless another worker has. */
static void widen(SolKeys *keys, const SolKeyCoding *outgrown, const Sample *sample) {
    sol_lock(&keys->mutex);
    if (sol_keys_newest(keys) == outgrown) {
        SolShape *shapes = SOL_BUFFER(sample->scratch, SolShape, keys->count);
        bool *is_interned = SOL_BUFFER(keys->arena, bool, keys->count);
        for (size_t key = 0; key < keys->count; key++) {
            bool interns = outgrown ? outgrown->is_interned[key] : start_interning(keys, key, sample);
            shapes[key] = outgrown  ? outgrown->packing->columns[key].shape
                          : interns ? sol_shape_empty(sol_type(SOL_INT), true)
                                    : hinted_shape(keys, key);
            is_interned[key] = cover_key(keys, key, interns, sample, &shapes[key]);
        }
        publish(keys, sol_packing_for_keys(keys->arena, shapes, keys->count), is_interned);
    }
    sol_unlock(&keys->mutex);
}

static const uint64_t *try_encode(SolKeys *keys, const SolKeyCoding *coding, const Sample *sample) {
    static const uint64_t empty_keys[SOL_BATCH_ROWS];
    if (!keys->count)
        return empty_keys;
    SolOperand **columns = sol_arena_copy(sample->scratch, sample->columns, keys->count * sizeof *columns);
    for (size_t key = 0; key < keys->count; key++) {
        if (!coding->is_interned[key])
            continue;
        columns[key] = SOL_NEW(sample->scratch, SolOperand);
        if (!sol_intern(keys->interners[key], &sample->caches[key], sample->scratch, &sample->columns[key]->vector,
                        sample->rows, &columns[key]->vector))
            return NULL;
    }
    return sol_pack(coding->packing, sample->scratch, columns, (SolWordRows){.count = sample->rows});
}

SolWordRows sol_keys_encode(SolKeys *keys, SolInternCache *caches, SolArena *scratch, SolOperand *const *columns,
                            size_t rows, SolKeyCoding **coding) {
    Sample sample = {caches, scratch, columns, rows};
    for (;;) {
        *coding = sol_keys_newest(keys);
        const uint64_t *words = *coding ? try_encode(keys, *coding, &sample) : NULL;
        if (words)
            return (SolWordRows){words, (*coding)->packing->width, rows};
        widen(keys, *coding, &sample);
    }
}

static SolVector interned_values(SolKeys *keys, size_t key, const SolOperand *numbers) {
    const SolDictionary *values = sol_interner_close(keys->interners[key]);
    return (SolVector){values->values.type, SOL_CODED, .codes = numbers->vector.data, .dictionary = values};
}

SolWordRows sol_keys_recode(SolKeys *keys, SolArena *scratch, const SolKeyCoding *from, const SolKeyCoding *to,
                            SolWordRows rows) {
    if (from->packing == to->packing)
        return rows;
    SolOperand **columns = sol_unpack(from->packing, scratch, rows);
    for (size_t key = 0; key < keys->count; key++)
        if (from->is_interned[key] && !to->is_interned[key])
            *columns[key] = (SolOperand){.vector = interned_values(keys, key, columns[key])};
    const uint64_t *words = sol_pack(to->packing, scratch, columns, rows);
    SOL_ASSERT(words);
    return (SolWordRows){words, to->packing->width, rows.count};
}

void sol_keys_decode(SolKeys *keys, SolArena *scratch, const SolKeyCoding *coding, SolWordRows rows,
                     SolVector *vectors) {
    SolOperand **columns = sol_unpack(coding->packing, scratch, rows);
    for (size_t key = 0; key < keys->count; key++)
        vectors[key] = coding->is_interned[key] ? interned_values(keys, key, columns[key]) : columns[key]->vector;
}
