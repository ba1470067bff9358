/* Probes once for each dictionary entry. */
#include "runtime/join/code_cache.h"

/* A dictionary is looked up whole once it has served this share of as many rows as it has entries. */
enum { CODES_PER_ROW_SEEN = 8, COMBINATIONS_PER_ROW_SEEN = 2, MAX_COMBINATIONS = 1 << 18 };

static size_t key_count(const SolCodeCache *cache) { return cache->table->index.keys.column_count; }

SolCodeCache sol_code_cache(SolArena *arena, const SolJoinTable *table, size_t column_count) {
    SolCodeCache cache = {.table = table, .column_count = column_count};
    cache.dictionary_ids = SOL_NEW_ARRAY(arena, uint64_t, key_count(&cache));
    cache.arena = sol_arena_create(sol_arena_memory(arena));
    return cache;
}

/* The keys of every code. The last key's entry changes fastest. */
static const SolVector *all_keys(const SolCodeCache *cache, SolArena *scratch, const SolVector *keys) {
    if (key_count(cache) == 1)
        return &keys->dictionary->values;
    SolVector *all = sol_arena_copy(scratch, keys, key_count(cache) * sizeof *keys);
    uint32_t stride = 1;
    for (size_t key = key_count(cache); key-- > 0;) {
        uint32_t count = (uint32_t)keys[key].dictionary->count;
        all[key].codes = SOL_BUFFER(scratch, uint32_t, cache->code_count);
        for (uint32_t code = 0; code < cache->code_count; code++)
            all[key].codes[code] = code < stride * count ? code / stride : all[key].codes[code - stride * count];
        stride *= count;
    }
    return all;
}

static void look_up_codes(SolCodeCache *cache, SolArena *scratch, const SolVector *keys, size_t code_count) {
    sol_arena_reset(cache->arena);
    cache->code_count = code_count;
    uint32_t *entries = SOL_BUFFER(cache->arena, uint32_t, code_count);
    sol_join_index_find(&cache->table->index, scratch, all_keys(cache, scratch, keys), code_count, entries);
    uint32_t all_bits = 0;
    for (size_t code = 0; code < code_count; code++)
        all_bits |= entries[code];
    cache->all_match = all_bits != SOL_NO_MATCH;
    cache->payload = SOL_NEW_ARRAY(cache->arena, SolDictionary, cache->column_count);
    cache->entries = entries;
}

static uint32_t *combined_codes(const SolCodeCache *cache, SolArena *scratch, const SolVector *keys, size_t rows) {
    uint32_t *codes = keys->codes;
    for (size_t key = 1; key < key_count(cache); key++) {
        uint32_t *combined = SOL_BUFFER(scratch, uint32_t, rows);
        sol_join_kernels()->combine_codes(combined, codes, keys[key].codes, (uint32_t)keys[key].dictionary->count,
                                          rows);
        codes = combined;
    }
    return codes;
}

uint32_t *sol_code_cache_prepare(SolCodeCache *cache, SolArena *scratch, const SolVector *keys, size_t rows) {
    size_t code_count = 1;
    for (size_t key = 0; key < key_count(cache); key++) {
        if (keys[key].form != SOL_CODED)
            return NULL;
        code_count *= keys[key].dictionary->count;
        if (key_count(cache) > 1 && code_count > MAX_COMBINATIONS)
            return NULL;
        if (keys[key].dictionary->id != cache->dictionary_ids[key]) {
            cache->dictionary_ids[key] = keys[key].dictionary->id;
            cache->rows_seen = 0;
            cache->entries = NULL;
        }
    }
    cache->rows_seen += rows;
    size_t codes_per_row = key_count(cache) == 1 ? CODES_PER_ROW_SEEN : COMBINATIONS_PER_ROW_SEEN;
    if (!cache->entries && key_count(cache) && cache->rows_seen * codes_per_row >= code_count)
        look_up_codes(cache, scratch, keys, code_count);
    return cache->entries ? combined_codes(cache, scratch, keys, rows) : NULL;
}

SolVector sol_code_cache_payload(SolCodeCache *cache, uint32_t *codes, size_t column) {
    SolDictionary *payload = &cache->payload[column];
    if (!payload->id) {
        payload->values = sol_join_table_gather(cache->table, cache->arena, column, cache->entries, cache->code_count,
                                                !cache->all_match);
        payload->count = cache->code_count;
        payload->id = sol_dictionary_new_id();
    }
    return (SolVector){.type = payload->values.type, .form = SOL_CODED, .codes = codes, .dictionary = payload};
}
