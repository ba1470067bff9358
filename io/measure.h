/* Statistics of columns that are in memory. */
#pragma once

#include "io/table.h"

/* Of a flat vector. Strings in the result borrow from it, and nested values have no least or greatest. */
SolBounds sol_measure_bounds(const SolVector *vector, size_t rows);

/* Counts distinct values: exactly in a small column, and from its first rows in a large one. */
typedef struct SolCensus SolCensus;

SolCensus *sol_census_create(SolArena *arena, size_t total_rows);
bool sol_census_wants_more(const SolCensus *census);
void sol_census_add(SolCensus *census, SolArena *scratch, const SolVector *flat, size_t rows);
/* All but the bounds. */
SolColumnStatistics sol_census_result(const SolCensus *census);
