/* A table over the host's Arrow arrays, which scans read in place. */
#pragma once

#include "api/include/soliton.h"
#include "io/table.h"

/* An empty table in `arena`. `name` must live as long. */
SolTable *sol_arrow_table_create(SolArena *arena, const char *name, const struct ArrowSchema *schema);
/* Borrows a record batch. All are added before the first scan. */
void sol_arrow_table_add(SolTable *base, const struct ArrowArray *batch);
