/* What follows a file's row groups: the page index, the footer and the closing magic. */
#pragma once

#include "io/parquet/write/row_group.h"

/* The bytes to write at `offset`. The groups are in the rows' order, wherever they lie in the file. */
SolText sol_parquet_trailer(SolArena *arena, const SolFileLayout *layout, SolCodec codec,
                            const SolWrittenRowGroup *groups, size_t group_count, size_t offset);
