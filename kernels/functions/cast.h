/* CAST and TRY_CAST, run as functions are. */
#pragma once

#include "kernels/functions/function.h"

/* The body and kernel for a pair of types that sol_can_cast allows. */
const SolFunction *sol_cast_function(const SolType *from, const SolType *to);
/* One value, which may be NULL or nested. Fails as `call` does. */
SolValue sol_cast_value(SolCall *call, const SolType *from, const SolType *to, const SolValue *value);

/* The value as SQL spells it, for an error's message. Costs nothing in a try_ function, which shows no message. */
const char *sol_quoted(SolCall *call, const SolType *type, const SolValue *value);
/* Fails with NUMERIC_VALUE_OUT_OF_RANGE. */
SolValue sol_fail_decimal(SolCall *call, const char *value, const SolType *type);
