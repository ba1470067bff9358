/* Reads one column chunk as levels and values, page by page. Flat and nested columns are both built on it. */
#pragma once

#include "io/parquet/binding.h"
#include "io/parquet/values.h"

enum { SOL_LEVEL_BLOCK = 4096 };

typedef struct SolChunkDictionary {
    SolPageHeader header;
    bool is_present;
    bool is_loaded;
    bool stays_coded; /* or else entries are so rarely repeated that rows get their values */
    SolReadBuffer bytes;
    SolArena *arena;
    SolDictionary entries;
    SolDictionary entries_and_null; /* its id is 0 until a NULL is met */
} SolChunkDictionary;

/* Zeroed, it is ready for sol_chunk_open. Its buffers serve chunk after chunk. */
typedef struct SolChunk {
    const SolBinding *binding;
    SolPages pages;
    SolChunkDictionary dictionary;
    SolPageHeader page;
    bool is_coded;
    /* The rest is of the page that was loaded last. */
    SolHybrid repetitions;
    SolHybrid definitions;
    SolReadBuffer repacked_levels[2];
    SolBytes unopened_values; /* a page of NULLs may lack even its encoding's header, so values are opened on demand */
    SolHybrid codes;
    SolValues values;
} SolChunk;

void sol_chunk_open(SolChunk *chunk, const SolParquetInput *input, const SolRowGroup *group, const SolBinding *binding);
/* Moves `page` to the next data page, which ends the life of all that borrowed from the one before. */
void sol_chunk_next_page(SolChunk *chunk);
/* Must come before the page's levels or values are read. */
void sol_chunk_load_page(SolChunk *chunk);

/* Entries that include every value of the page, and NULL if it may have one. NULL unless its vectors are coded.
 * The page itself is not read. */
const SolDictionary *sol_chunk_page_entries(SolChunk *chunk);

/* Decodes up to SOL_LEVEL_BLOCK levels from `repetitions` or `definitions`. */
void sol_chunk_read_levels(SolChunk *chunk, SolHybrid *cursor, unsigned max_level, uint8_t *levels, size_t count);
/* Passes over `selection.rows` values of the page, and returns the selected ones in any form, spread over the `rows`
 * rows that `valid` describes. If that is NULL, there is a row for each. */
SolVector sol_chunk_read_values(SolChunk *chunk, SolArena *arena, SolSelection selection, uint8_t *valid, size_t rows);
void sol_chunk_skip_values(SolChunk *chunk, SolArena *scratch, size_t count);
