/* Finds the dictionary entries that rows use for the first time. */
#include "runtime/aggregate/novelty.h"

#include "kernels/filter.h"

enum { ENTRIES_PER_ROW = 32 }; /* that may be cleared */

static bool adopt_dictionary(SolNovelty *novelty, SolMemory *memory, const SolDictionary *dictionary) {
    if (novelty->entries + dictionary->count > novelty->rows * ENTRIES_PER_ROW)
        return false;
    if (dictionary->count > novelty->capacity) {
        novelty->is_unseen = sol_realloc(memory, novelty->is_unseen, dictionary->count);
        novelty->capacity = dictionary->count;
    }
    memset(novelty->is_unseen, true, dictionary->count);
    novelty->entries += dictionary->count;
    novelty->dictionary_id = dictionary->id;
    return true;
}

size_t sol_keep_novel_entries(SolNovelty *novelty, SolMemory *memory, SolArena *scratch, SolVector *coded,
                              size_t rows) {
    const SolDictionary *dictionary = coded->dictionary;
    novelty->rows += rows;
    if (dictionary->id != novelty->dictionary_id && !adopt_dictionary(novelty, memory, dictionary))
        return rows;
    uint8_t *is_unseen = novelty->is_unseen;
    uint8_t *mask = SOL_BUFFER(scratch, uint8_t, rows);
    uint32_t *novel = sol_positions_new(scratch, rows);
    const uint32_t *codes = coded->codes;
    sol_filter_kernels()->lookup(mask, is_unseen, dictionary->count, codes, rows);

    /* An entry may be new to several of these rows. */
    size_t count = 0;
    for (size_t i = 0, candidates = sol_select_mask(mask, rows, novel); i < candidates; i++) {
        uint32_t code = codes[novel[i]];
        novel[count] = code;
        count += is_unseen[code];
        is_unseen[code] = false;
    }
    *coded = sol_vector_take(scratch, &dictionary->values, novel, count);
    return count;
}
