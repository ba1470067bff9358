/* For a window with a `rank_limit`: turns away, before they are stored, rows that enough others already beat. */
#pragma once

#include "runtime/sort/layout.h"

typedef struct SolContenders SolContenders;

/* For one worker. Returns NULL if the window has no limit that can be used so. */
SolContenders *sol_contenders_create(const SolSortLayout *layout, SolArena *arena);
/* The rows of a batch of kept columns whose rank may still be within the limit. */
SolBatch sol_contenders_admit(SolContenders *contenders, SolArena *scratch, const SolBatch *kept);
