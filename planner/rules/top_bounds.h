/* Finds while planning how far the top rows of a sort reach, and says that as a filter. */
#pragma once

#include "planner/rules/rewriter.h"

/* The keys, as constants, of row number `row` of the sorted input. None if there is no such row. */
SolExprList sol_find_keys_of_row(SolRewriter *rewriter, SolPlan *input, SolSortKeyList keys, uint64_t row);
/* Conjuncts that are true of the rows that sort no later than `last`. The first is of the first key alone, so that it
 * can prune. */
SolExprList sol_rows_up_to(SolContext *context, SolSortKeyList keys, SolExprList last);
