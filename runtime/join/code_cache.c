/* Probes once for each dictionary entry. */
#include "runtime/join/code_cache.h"

/* A dictionary is looked up whole once it has served this share of as many rows as it has entries. */
enum { CODES_PER_ROW_SEEN = 8 };

static void look_up_dictionary(SolCodeCache *cache, SolArena *scratch, const SolDictionary *dictionary) {
    if (!cache->arena)
        cache->arena = sol_arena_create(cache->memory);
    sol_arena_reset(cache->arena);
    uint32_t *entries = SOL_BUFFER(cache->arena, uint32_t, dictionary->count);
    sol_join_index_find(&cache->table->index, scratch, &dictionary->values, dictionary->count, entries);
    uint32_t all_bits = 0;
    for (size_t code = 0; code < dictionary->count; code++)
        all_bits |= entries[code];
    cache->all_match = all_bits != SOL_NO_MATCH;
    cache->payload = SOL_NEW_ARRAY(cache->arena, SolDictionary, cache->column_count);
    cache->code_count = dictionary->count;
    cache->entries = entries;
}

bool sol_code_cache_prepare(SolCodeCache *cache, SolArena *scratch, const SolVector *key, size_t rows) {
    if (key->form != SOL_CODED)
        return false;
    if (key->dictionary->id != cache->dictionary_id) {
        cache->dictionary_id = key->dictionary->id;
        cache->rows_seen = 0;
        cache->entries = NULL;
    }
    cache->rows_seen += rows;
    if (!cache->entries && cache->rows_seen * CODES_PER_ROW_SEEN >= key->dictionary->count)
        look_up_dictionary(cache, scratch, key->dictionary);
    return cache->entries;
}

SolVector sol_code_cache_payload(SolCodeCache *cache, const SolVector *key, size_t column) {
    SolDictionary *payload = &cache->payload[column];
    if (!payload->id) {
        payload->values = sol_join_table_gather(cache->table, cache->arena, column, cache->entries, cache->code_count,
                                                !cache->all_match);
        payload->count = cache->code_count;
        payload->id = sol_dictionary_new_id();
    }
    return (SolVector){.type = payload->values.type, .form = SOL_CODED, .codes = key->codes, .dictionary = payload};
}
