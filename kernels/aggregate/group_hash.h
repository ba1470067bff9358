/* The hash tables behind group_table.h. */
#pragma once

#include "kernels/aggregate/group_table.h"

/* Makes room for `more` new groups. */
void sol_group_hash_reserve(SolGroupTable *table, size_t more);
void sol_group_hash_find(SolGroupTable *table, SolArena *scratch, SolWordRows keys, uint32_t *groups);
