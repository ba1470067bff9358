/* Dictionary coding of a whole column chunk. */
#pragma once

#include "core/value.h"
#include "io/parquet/write/kernels.h"

typedef struct SolChunkDictionary {
    uint32_t *codes; /* one for each value; NULL if a dictionary would not pay */
    void *entries;   /* words or strings */
    size_t count;
} SolChunkDictionary;

/* `range` is that of integers, and NULL for floats. */
SolChunkDictionary sol_code_words(SolArena *arena, const int64_t *words, size_t count, const SolWordRange *range);
SolChunkDictionary sol_code_strings(SolArena *arena, const SolString *strings, size_t count);
