/* Reads a leaf of a nested column in whole rows, which may span pages. */
#pragma once

#include "io/parquet/chunk.h"
#include "kernels/decode/levels.h"

/* Zeroed, it is ready for sol_leaf_reader_open. */
typedef struct SolLeafReader {
    SolChunk chunk;
    int64_t entries_after_page;
    size_t entries_after_block; /* in the page */
    /* A block of decoded levels, of which those from `next` on are still to be used. */
    size_t block_size;
    size_t next;
    uint8_t repetitions[SOL_LEVEL_BLOCK + SOL_DECODE_SLACK];
    uint8_t definitions[SOL_LEVEL_BLOCK + SOL_DECODE_SLACK];
} SolLeafReader;

typedef struct SolLeafRows {
    SolLevels levels;
    SolVector values; /* flat, without NULLs, and with SOL_DECODE_SLACK */
} SolLeafRows;

/* A binding without a conversion gives levels only. */
void sol_leaf_reader_open(SolLeafReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                          const SolBinding *binding);
/* The result lives until the next call. */
SolLeafRows sol_leaf_reader_read(SolLeafReader *reader, SolArena *arena, size_t rows);
void sol_leaf_reader_skip(SolLeafReader *reader, SolArena *scratch, uint64_t rows);
