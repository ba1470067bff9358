/* Sharing a subplan computes the columns of all its readers for the rows of all, which can add an error. */
#pragma once

#include "planner/rules/rewriter.h"

/* Whether a column of a subplan that can raise is read only under filters or in branches, which may be its guards.
 * The queries have been rewritten, so that filters lie right above the reads and unused columns are gone. */
bool sol_sharing_may_raise(const SolRewriter *rewriter, const SolShared *shared);
