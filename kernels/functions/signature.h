/* Matching arguments to the signatures that function.h describes. */
#pragma once

#include "kernels/functions/function.h"

/* How far the arguments are from the signature: 0 for an exact fit, and more for each implicit cast. */
enum { SOL_WRONG_TYPES = 1 << 20, SOL_WRONG_COUNT = 1 << 30 };
int sol_signature_distance(const char *text, SolExprList args);

/* Fills in defaults, casts the arguments and sets the type; or raises the error for a call that does not fit. */
void sol_signature_apply(SolBinding *binding);
