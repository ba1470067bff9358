/* Assembles arrays, maps and structs from the levels and values of their leaves. */
#pragma once

#include "io/parquet/chunk.h"

typedef struct SolNestedReader SolNestedReader;

/* It serves row group after row group. */
SolNestedReader *sol_nested_reader_create(SolMemory *memory);
void sol_nested_reader_open(SolNestedReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                            const SolBinding *binding);
/* How many rows one read should cover, at least 1, so that long lists make short batches. */
uint64_t sol_nested_reader_batch_rows(const SolNestedReader *reader);
/* A flat vector of the rows from `row` on, which lives until the next call. Rows are asked for in ascending order. */
SolVector sol_nested_reader_read(SolNestedReader *reader, SolArena *scratch, uint64_t row, size_t rows);
