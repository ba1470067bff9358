/* A table over stores: temporary tables, and small inputs that the planner ran early. It keeps bounds for each
 * block of rows, and works out exact statistics, uniqueness included, on request. */
#pragma once

#include "io/store.h"
#include "io/table.h"

/* An empty table that dies with `memory`. It copies `name` and `schema`. */
SolTable *sol_memory_table_create(SolMemory *memory, const char *name, const SolType *schema);
/* Adds the rows of a sealed store that lives as long as the table. Open scans do not see them.
 * If this raises, the table is unchanged. */
void sol_memory_table_add(SolTable *table, const SolStore *rows);
