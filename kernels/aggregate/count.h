/* Counting rows, for the functions that keep a count beside something else. */
#pragma once

#include "kernels/aggregate/function.h"

/* count(*). */
SolAggregateCall sol_count_all(void);

/* Adds each row to the uint64_t that lies `offset` bytes into its state. */
void sol_count_rows(const SolUpdate *update, size_t offset);
