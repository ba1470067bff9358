/* Merging two workers' tables on all threads, for states that are costly to merge. */
#pragma once

#include "runtime/aggregate/spec.h"

/* The tables have one packing, and no key has two groups in `source`, which is left as it is. */
void sol_merge_in_parallel(const SolGroupingSpec *spec, SolGroupTable *target, const SolGroupTable *source);
