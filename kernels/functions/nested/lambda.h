/* What the binder must know before it can bind a lambda's body. */
#pragma once

#include "kernels/expr/expr.h"

bool sol_takes_lambda(const char *function);
/* The types of the parameters of the lambda that follows `earlier_args`, which was written with `count` of them.
 * Raises if the function takes no such lambda there. */
SolTypeList sol_lambda_parameter_types(SolContext *context, const char *function, SolExprList earlier_args,
                                       size_t count);
