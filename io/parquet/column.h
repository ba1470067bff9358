/* Reads a column of one row group, of any type, into vectors. Rows are asked for in ascending order, and those in
 * between cost as little as the format allows. */
#pragma once

#include "io/parquet/chunk.h"

typedef struct SolNestedReader SolNestedReader;

/* Zeroed, it is ready for sol_column_reader_open. Its buffers serve row group after row group. */
typedef struct SolColumnReader {
    const SolBinding *binding;
    SolNestedReader *nested;
    /* For a flat column. Its current page ends before row `page_end`, and has been decoded up to `next_row`. */
    SolChunk chunk;
    uint64_t page_end;
    uint64_t next_row;
    bool is_page_loaded;
} SolColumnReader;

void sol_column_reader_open(SolColumnReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                            const SolBinding *binding);
/* Returns how many rows from `row` on one read may cover, which is at least 1. Earlier vectors die. */
uint64_t sol_column_reader_seek(SolColumnReader *reader, uint64_t row);
/* NULL, or entries that include the value of each row that the last seek allowed for. */
const SolDictionary *sol_column_reader_entries(SolColumnReader *reader);
/* The selected ones of the rows from `row` on, which was sought. At least one row is selected. */
SolVector sol_column_reader_read(SolColumnReader *reader, SolArena *scratch, uint64_t row, SolSelection selection);
