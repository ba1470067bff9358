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

    SolMemory *memory;       /* holds the rows */
    SolMemory *input_memory; /* within it, until they are cut */
    SolCollector *collector;
    SolStore *input;
    size_t key_count;
    SolSortKeys splitters;
    SolSpillFile *file;
    SOL_LIST(struct SolRangeBlock) blocks;
} SolRanges;

/* Starts the input, once the layout is complete. The operator then adds the kept columns to `collector`. */
void sol_ranges_start(SolRanges *ranges);

void sol_ranges_end_input(SolRanges *ranges);
/* Whether, by a sample, more rows tie on the first `key_count` keys than a worker has room for. */
bool sol_ranges_have_huge_tie(SolRanges *ranges, size_t key_count);
/* About how many rows a worker should take at once. */
size_t sol_ranges_rows_at_once(const SolRanges *ranges);
/* Cuts the input by its first `key_count` keys. After this, the two above cannot be asked. */
void sol_ranges_cut(SolRanges *ranges, size_t key_count);

/* Frees the rows before the operator ends. */
void sol_ranges_release(SolRanges *ranges);

SOL_INLINE uint64_t sol_range_rows(const SolRanges *ranges, size_t range) {
    return ranges->starts[range + 1] - ranges->starts[range];
}

/* Reads a range into flat vectors, and returns the positions of its rows in the order of all the keys. */
const uint32_t *sol_range_sort(const SolRanges *ranges, SolArena *arena, size_t range, SolBatch *rows);

/* For ranges that were cut by all the keys: hands `kept` rows of one to `consume` in order, until it returns false. */
typedef bool SolRangeConsumer(SolOperator *op, SolWorker *worker, const SolBatch *rows);
void sol_range_stream(SolRanges *ranges, SolWorker *worker, size_t range, SolLimit kept, SolRangeConsumer *consume);
