/* Filters made from a join's build keys: a bitmap where integers lie close together, else a Bloom filter. */
#include "kernels/key_filter.h"

#include "kernels/filter.h"
#include "kernels/hash.h"
#include "kernels/key_filter_kernels.h"

enum {
    ALWAYS_BITMAP_LIMIT = 1 << 18,
    CACHED_BITMAP_LIMIT = 1 << 23, /* up to here, a bitmap is the faster to test however few bits are set */
    BITMAP_BITS_PER_KEY = 512,
    MAX_BITMAP_BITS = 1 << 30,
    BLOOM_KEYS_PER_WORD = 5,
    CACHED_BLOOM_WORDS = 1 << 14, /* up to here each key gets a word, as a false positive costs more */
    MAX_COMPARED_ROWS = 1 << 16,  /* for the bounds of types that are not integers */
};

struct SolKeyFilter {
    const SolType *type;
    SolBounds bounds;
    SolKeyRange range;
    uint32_t limit;   /* the size of `range` */
    uint32_t *bitmap; /* NULL if it would be full */
    uint64_t *bloom;  /* if set, `limit` and `bitmap` are not */
    unsigned bloom_shift;
};

static void set_integer_bounds(SolKeyFilter *filter, const SolVector *keys, size_t rows) {
    filter->range = sol_join_kernels()->range(keys, rows);
    filter->bounds.only_nulls = filter->range.min > filter->range.max;
    if (filter->bounds.only_nulls)
        return;
    filter->bounds.has_min = filter->bounds.has_max = true;
    filter->bounds.min = sol_value_from_integer(keys->type, filter->range.min);
    filter->bounds.max = sol_value_from_integer(keys->type, filter->range.max);
}

static void set_compared_bounds(SolBounds *bounds, const SolVector *keys, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        SolValue key = sol_vector_get(keys, row);
        if (key.is_null)
            continue;
        if (!bounds->has_min || sol_value_compare(keys->type, &key, &bounds->min) < 0)
            bounds->min = key;
        if (!bounds->has_max || sol_value_compare(keys->type, &key, &bounds->max) > 0)
            bounds->max = key;
        bounds->has_min = bounds->has_max = true;
    }
    bounds->only_nulls = !bounds->has_min;
}

static uint32_t *offsets_of(const SolKeyFilter *filter, SolArena *scratch, const SolVector *keys, size_t rows) {
    uint32_t *offsets = SOL_BUFFER(scratch, uint32_t, rows);
    sol_key_filter_kernels()->offsets(offsets, keys, rows, filter->range);
    return offsets;
}

static uint64_t *hashes_of(SolArena *scratch, const SolVector *keys, size_t rows) {
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, rows);
    sol_hash_columns(scratch, keys, 1, rows, hashes);
    return hashes;
}

static void add_keys(SolKeyFilter *filter, SolArena *scratch, const SolVector *keys, size_t rows) {
    if (filter->bloom) {
        const uint64_t *hashes = hashes_of(scratch, keys, rows);
        for (size_t i = 0; i < rows; i++)
            filter->bloom[SOL_BLOOM_WORD(hashes[i], filter->bloom_shift)] |= SOL_BLOOM_BITS(1ULL, hashes[i]);
        return;
    }
    const uint32_t *offsets = offsets_of(filter, scratch, keys, rows);
    uint32_t *bitmap = filter->bitmap;
    uint32_t limit = filter->limit;
    for (size_t i = 0; i < rows; i++)
        bitmap[offsets[i] / 32] |= (uint32_t)(offsets[i] != limit) << offsets[i] % 32;
}

static bool bitmap_is_full(const SolKeyFilter *filter) {
    size_t last = filter->limit / 32;
    for (size_t i = 0; i < last; i++)
        if (filter->bitmap[i] != UINT32_MAX)
            return false;
    return filter->bitmap[last] == (1U << filter->limit % 32) - 1;
}

static bool suits_bitmap(SolKeyRange range, size_t rows, double tested_rows) {
    uint64_t span = sol_key_range_span(range);
    if (span < ALWAYS_BITMAP_LIMIT || (span < CACHED_BITMAP_LIMIT && (double)span < 8 * tested_rows))
        return true;
    return span < MAX_BITMAP_BITS && span / BITMAP_BITS_PER_KEY < rows;
}

const SolKeyFilter *sol_key_filter_create(const SolContext *context, SolArena *arena, const SolVector *keys,
                                          size_t rows, double tested_rows) {
    SolKeyFilter *filter = SOL_NEW(arena, SolKeyFilter);
    filter->type = keys->type;
    bool is_integer = sol_type_is_int64_backed(keys->type);
    if (is_integer)
        set_integer_bounds(filter, keys, rows);
    else if (rows <= MAX_COMPARED_ROWS && !sol_type_is_nested(keys->type))
        set_compared_bounds(&filter->bounds, keys, rows);
    if (filter->bounds.only_nulls)
        return filter;

    if (is_integer && suits_bitmap(filter->range, rows, tested_rows)) {
        filter->limit = (uint32_t)sol_key_range_span(filter->range) + 1;
        filter->bitmap = SOL_NEW_ARRAY(arena, uint32_t, filter->limit / 32 + 1);
    } else {
        unsigned index_bits = sol_bit_width(SOL_MAX(rows / BLOOM_KEYS_PER_WORD, SOL_MIN(rows, CACHED_BLOOM_WORDS)) | 8);
        filter->bloom_shift = 64 - index_bits;
        filter->bloom = SOL_NEW_ARRAY(arena, uint64_t, (size_t)1 << index_bits);
    }
    for (size_t first = 0; first < rows; first += SOL_BATCH_ROWS) {
        sol_check_interrupt(context);
        SolArenaMark mark = sol_arena_mark(arena);
        SolVector slice = sol_vector_slice(keys, first);
        add_keys(filter, arena, &slice, SOL_MIN(rows - first, SOL_BATCH_ROWS));
        sol_arena_rewind(arena, mark);
    }
    if (filter->bitmap && bitmap_is_full(filter))
        filter->bitmap = NULL;
    return filter;
}

/* `bounds` overlaps the filter's range. */
static bool bitmap_may_match(const SolKeyFilter *filter, const SolBounds *bounds) {
    if (!bounds->has_min || !bounds->has_max)
        return true;
    int64_t min = (int64_t)sol_value_to_integer(filter->type, &bounds->min);
    int64_t max = (int64_t)sol_value_to_integer(filter->type, &bounds->max);
    uint64_t first = (uint64_t)(SOL_MAX(min, filter->range.min) - filter->range.min);
    uint64_t last = (uint64_t)(SOL_MIN(max, filter->range.max) - filter->range.min);
    for (uint64_t word = first / 32; word <= last / 32; word++) {
        uint32_t bits = filter->bitmap[word];
        if (word == first / 32)
            bits &= UINT32_MAX << first % 32;
        if (word == last / 32)
            bits &= UINT32_MAX >> (31 - last % 32);
        if (bits)
            return true;
    }
    return false;
}

static bool bloom_may_match(const SolKeyFilter *filter, const SolBounds *bounds) {
    if (!bounds->has_min || !bounds->has_max || sol_value_compare(filter->type, &bounds->min, &bounds->max))
        return true;
    uint64_t hash = sol_hash_row(&filter->type, &bounds->min, 1);
    uint64_t wanted = SOL_BLOOM_BITS(1ULL, hash);
    return (filter->bloom[SOL_BLOOM_WORD(hash, filter->bloom_shift)] & wanted) == wanted;
}

static bool lies_below(const SolType *type, const SolBounds *a, const SolBounds *b) {
    return a->has_max && b->has_min && sol_value_compare(type, &a->max, &b->min) < 0;
}

bool sol_key_filter_may_match(const SolKeyFilter *filter, const SolBounds *bounds) {
    if (bounds->only_nulls || filter->bounds.only_nulls)
        return false;
    if (lies_below(filter->type, bounds, &filter->bounds) || lies_below(filter->type, &filter->bounds, bounds))
        return false;
    if (filter->bloom)
        return bloom_may_match(filter, bounds);
    return !filter->bitmap || bitmap_may_match(filter, bounds);
}

static size_t select_coded(const SolKeyFilter *filter, SolArena *scratch, const SolVector *keys, size_t rows,
                           uint32_t *positions) {
    const SolDictionary *dictionary = keys->dictionary;
    size_t count = sol_key_filter_select(filter, scratch, &dictionary->values, dictionary->count, positions);
    uint8_t *entry_passes = SOL_NEW_ARRAY(scratch, uint8_t, dictionary->count);
    for (size_t i = 0; i < count; i++)
        entry_passes[positions[i]] = 1;
    uint8_t *passes = SOL_BUFFER(scratch, uint8_t, rows);
    sol_gather(passes, entry_passes, keys->codes, rows, 1);
    return sol_select_mask(passes, rows, positions);
}

size_t sol_key_filter_select(const SolKeyFilter *filter, SolArena *scratch, const SolVector *keys, size_t rows,
                             uint32_t *positions) {
    if (filter->bounds.only_nulls)
        return 0;
    if (keys->form == SOL_CODED && keys->dictionary->count < rows / 2)
        return select_coded(filter, scratch, keys, rows, positions);
    const SolKeyFilterKernels *kernels = sol_key_filter_kernels();
    SolVector flat = sol_vector_flatten(scratch, keys, rows);
    if (!filter->bloom)
        return kernels->select_bitmap(filter->bitmap, filter->limit, scratch, offsets_of(filter, scratch, &flat, rows),
                                      rows, positions);
    size_t count = kernels->select_bloom(filter->bloom, filter->bloom_shift, scratch, hashes_of(scratch, &flat, rows),
                                         rows, positions);
    if (!flat.valid)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        positions[kept] = positions[i];
        kept += flat.valid[positions[kept]];
    }
    return kept;
}
