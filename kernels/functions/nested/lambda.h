/* Making calls of the functions that take a lambda. */
#pragma once

#include "kernels/expr/expr.h"

/* transform(array, element -> body) */
const SolExpr *sol_transform(SolContext *context, const SolExpr *array, SolColumn element, const SolExpr *body);

bool sol_takes_lambda(const char *function);
/* The types of the parameters of the lambda that follows `earlier_args`, which was written with `count` of them.
 * Raises if the function takes no such lambda there. */
SolTypeList sol_lambda_parameter_types(SolContext *context, const char *function, SolExprList earlier_args,
                                       size_t count);
