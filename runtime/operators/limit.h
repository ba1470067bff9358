/* Arithmetic of LIMIT and OFFSET, which sorts apply too. */
#pragma once

#include "planner/plan.h"

/* One past the last row that the limit keeps. */
SOL_INLINE uint64_t sol_limit_end(const SolLimit *limit) {
    return limit->count > SOL_NO_LIMIT - limit->offset ? SOL_NO_LIMIT : limit->offset + limit->count;
}

/* Which of `rows` rows, the first of which is row `first` of the input, the limit keeps. */
SOL_INLINE SolLimit sol_limit_within(const SolLimit *limit, uint64_t first, uint64_t rows) {
    uint64_t start = SOL_MAX(first, limit->offset);
    uint64_t end = SOL_MIN(first + rows, sol_limit_end(limit));
    return start < end ? (SolLimit){.count = end - start, .offset = start - first} : (SolLimit){0};
}
