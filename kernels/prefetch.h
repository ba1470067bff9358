/* Loops over a column that may come straight from main memory, as a host's Arrow buffer does. */
#pragma once

#include "core/base.h"

enum { SOL_STREAM_BLOCK = 64, SOL_STREAM_LINE = 64, SOL_STREAM_AHEAD = 8192 };

/* Asks for the `size` bytes that lie some way past `start`. They need not exist. */
SOL_INLINE void sol_prefetch_ahead(const void *start, size_t size) {
#pragma GCC unroll 8
    for (size_t byte = 0; byte < size; byte += SOL_STREAM_LINE)
        __builtin_prefetch((const void *)((uintptr_t)start + SOL_STREAM_AHEAD + byte));
}

/* Runs `statement` with `index` at each row, in blocks that the compiler vectorizes, while fetching two columns, which
 * may be the same, ahead. The processor's own prefetcher loses its lead whenever other work comes between batches. */
#define SOL_STREAM_ROWS(index, column, other, rows, statement)                                                         \
    do {                                                                                                               \
        size_t block_start = 0;                                                                                        \
        for (; block_start + SOL_STREAM_BLOCK <= (rows); block_start += SOL_STREAM_BLOCK) {                            \
            sol_prefetch_ahead((column) + block_start, SOL_STREAM_BLOCK * sizeof *(column));                           \
            if ((const void *)(other) != (column))                                                                     \
                sol_prefetch_ahead((other) + block_start, SOL_STREAM_BLOCK * sizeof *(other));                         \
            for (size_t block_row = 0; block_row < SOL_STREAM_BLOCK; block_row++) {                                    \
                size_t index = block_start + block_row;                                                                \
                statement;                                                                                             \
            }                                                                                                          \
        }                                                                                                              \
        for (size_t index = block_start; index < (rows); index++)                                                      \
            statement;                                                                                                 \
    } while (0)
