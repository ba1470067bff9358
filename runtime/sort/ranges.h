/* The first half of a sample sort, as the base of an operator: it collects its input, and cuts it into ranges of the
 * sort keys, each small enough to sort in cache. Ranges are in key order, and keep their rows in input order.
 * Rows that tie on the keys cut by are always in one range. */
#pragma once

#include "runtime/collector.h"
#include "runtime/sort/layout.h"

typedef struct SolRanges {
    SolOperator base;
    SolSortLayout layout;
    size_t count;
    uint64_t *starts; /* the number of rows before each range, and last their total */

    SolMemory *input_memory;
    SolCollector *collector;
    SolStore *input;
    size_t key_count;
    SolSortKeys splitters;
    SolSpillFile *file;
    SOL_LIST(struct SolRangeBlock) blocks;
} SolRanges;

/* Starts the input, once the layout is complete. The operator then adds the kept columns to `collector`. */
void sol_ranges_start(SolRanges *ranges);

/* Cuts the input, which has ended, by its first `key_count` keys. */
void sol_ranges_cut(SolRanges *ranges, size_t key_count);

SOL_INLINE uint64_t sol_range_rows(const SolRanges *ranges, size_t range) {
    return ranges->starts[range + 1] - ranges->starts[range];
}

/* Whether all rows of the range tie on the keys cut by. Only such a range can be much larger than the others. */
SOL_INLINE bool sol_range_is_tied(size_t range) { return range % 2; }

/* A range in pieces, and whole. The vectors are flat, and live as long as `arena` and the operator. */
size_t sol_range_piece_count(const SolRanges *ranges);
SolBatch sol_range_piece(const SolRanges *ranges, SolArena *arena, size_t range, size_t piece);
SolBatch sol_range_read(const SolRanges *ranges, SolArena *arena, size_t range);
