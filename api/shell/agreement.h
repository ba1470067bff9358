/* Whether two runs of a query gave the same result. */
#pragma once

#include "api/result.h"

typedef struct SolAnswer {
    const SolType *schema;
    SOL_LIST(const SolValue *) rows;
} SolAnswer;

/* Reads a result whose encoder is that of rows.h into `arena`. */
SolAnswer sol_answer_read(SolArena *arena, SolResult *result);
/* Describes a difference, or returns NULL. Rows may be in any order, and this sorts them. */
const char *sol_answers_differ(SolContext *context, SolAnswer *a, SolAnswer *b);
