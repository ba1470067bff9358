/* Sharing a subplan computes the columns of all its readers for the rows of all, which can add an error. */
#pragma once

#include "planner/rules/rewriter.h"

/* Whether a reader with a filter, which may be a guard, is alone in reading a column of a subplan that can raise.
 * The queries have been rewritten, so that filters lie right above the reads and unused columns are gone. */
bool sol_sharing_may_raise(const SolRewriter *rewriter, const SolShared *shared);
