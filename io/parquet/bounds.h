/* What a file's statistics prove. Those that some writer is known to get wrong prove nothing. */
#pragma once

#include "io/parquet/binding.h"

/* For statistics of `rows` rows of a leaf outside lists. The bounds borrow from `arena` and the statistics. */
SolBounds sol_statistics_bounds(SolArena *arena, const SolBinding *binding, const SolParquetStatistics *statistics,
                                uint64_t rows);
/* For any column. */
SolBounds sol_row_group_bounds(SolArena *arena, const SolBinding *binding, const SolRowGroup *group);
SolBounds sol_constant_bounds(const SolType *type, const SolValue *value);
