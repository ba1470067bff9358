/* Blocks: compressed columns, as they pass between the tasks of a job. Not a stored format. */
#pragma once

#include "io/store.h"
#include "io/table.h"

#define SOL_INVALID_TASK "INVALID_TASK"

/* A block travels as a row of these columns. Sorting by ORDER makes a task's input the same in every attempt. */
enum { SOL_BLOCK_EXCHANGE, SOL_BLOCK_READER, SOL_BLOCK_ORDER, SOL_BLOCK_BYTES, SOL_BLOCK_COLUMN_COUNT };

extern const struct SolBlockColumn {
    const char *name;
    SolTypeId type;
} sol_block_columns[SOL_BLOCK_COLUMN_COUNT];

/* Bytes compressed and with a checksum, and back. What comes back is aligned to 16. */
SolString sol_block_compress(SolArena *arena, const SolText *plain);
SolText sol_block_decompress(SolArena *arena, const void *bytes, size_t size);

/* The rows of a sealed store, as one block. */
SolString sol_block_encode(SolArena *arena, const SolStore *rows);

/* A table over blocks, which can spill. A scan of it must ask for every column, in order. */
SolTable *sol_block_table_create(SolContext *context, const SolType *schema);
void sol_block_table_add(SolTable *table, uint64_t order, const SolValue *bytes);
void sol_block_table_seal(SolTable *table);
