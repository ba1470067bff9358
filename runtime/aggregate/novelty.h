/* Finds the dictionary entries that rows use for the first time. Where groups have no states, no other row matters. */
#pragma once

#include "core/vector.h"

/* For one thread. It starts zeroed. */
typedef struct SolNovelty {
    uint64_t dictionary_id;
    uint8_t *is_unseen; /* for each entry */
    size_t capacity;
    size_t rows, entries; /* that it has been given, and has had to clear */
} SolNovelty;

/* Replaces a coded vector by a flat one of its entries that are new, and returns their number. It leaves the vector as
 * it is, and returns `rows`, where dictionaries are too large for their rows. */
size_t sol_keep_novel_entries(SolNovelty *novelty, SolMemory *memory, SolArena *scratch, SolVector *coded, size_t rows);
