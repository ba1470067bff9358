/* What the operators on the various types share. */
#pragma once

#include "kernels/functions/numeric.h"

/* For an operator on numbers. */
SOL_INLINE SolOperator sol_operator_of(const SolCall *call) { return *(const SolOperator *)call->data; }
SolValue sol_fail_zero_divisor(SolCall *call) __attribute__((cold));

extern const SolFunction sol_decimal_operator;
/* Sets the type for two decimals, and returns whether the result may have too many digits for it. */
bool sol_bind_decimal_operator(SolBinding *binding, SolOperator operation);

/* Binds + - * or / where an operand is a date, a time or an interval. Returns false if there is no such operator. */
bool sol_bind_temporal_operator(SolBinding *binding, SolOperator operation);

/* Fail with ARITHMETIC_OVERFLOW and DIVIDE_BY_ZERO. */
SolValue sol_fail_overflow(SolCall *call) __attribute__((cold));
SolValue sol_fail_division(SolCall *call) __attribute__((cold));

/* The number as a value of the call's type, which has an integer layout; or an overflow. */
SolValue sol_checked_integer(SolCall *call, SolInt128 number);

/* The error class for an operator that cannot take operands of these types. */
const char *sol_operator_error(const SolType *left, const SolType *right);
