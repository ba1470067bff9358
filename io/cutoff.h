/* What a running ORDER BY with a LIMIT tells the scan below it: rows that sort after a certain value of its first key
 * can no longer matter. Rows that tie with it still may. Thread-safe. */
#pragma once

#include "kernels/expr/expr.h"

typedef struct SolCutoff {
    SolColumn column;
    bool descending;
    bool nulls_first;
    SolMutex mutex;
    SolArena *arena;
    _Atomic(const SolValue *) last; /* NULL until enough rows have been seen */
} SolCutoff;

/* For a column that is not nested. */
SolCutoff *sol_cutoff_create(SolMemory *memory, SolColumn column, bool descending, bool nulls_first);
/* Says that enough rows sort at or before `value`, which is copied. */
void sol_cutoff_tighten(SolCutoff *cutoff, const SolValue *value);

/* False only if no row within `bounds` can matter. */
bool sol_cutoff_may_match(const SolCutoff *cutoff, const SolBounds *bounds);
/* Below 0 if rows within `a` are the likelier to come first, so that reading them sooner tightens the cutoff sooner. */
int sol_cutoff_compare_promise(const SolCutoff *cutoff, const SolBounds *a, const SolBounds *b);
/* Writes the positions of the rows that can matter, and returns their number. */
size_t sol_cutoff_select(const SolCutoff *cutoff, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint32_t *positions);
