/* What a table over Arrow arrays holds, and the scan of one. */
#pragma once

#include "api/arrow/import.h"
#include "io/table.h"

typedef struct Chunk {
    SolArrowData data;
    size_t first_row, end_row;
} Chunk;

typedef struct ArrowTable {
    SolTable table;
    SolArena *arena;
    SolArrowLayout layout;
    SOL_LIST(Chunk) chunks; /* none is empty */
    size_t rows;
    SolColumnStatistics *statistics; /* for each field, once it has been asked for */
} ArrowTable;

SOL_INLINE const Chunk *chunk_of_row(const ArrowTable *table, size_t row) {
    size_t low = 0;
    for (size_t high = table->chunks.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->chunks.items[middle].end_row <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return &table->chunks.items[low];
}

SolScan *sol_arrow_scan_open(SolTable *table, const SolScanOptions *options, const SolScanRequest *request);
