/* What the operators on numbers share with those on dates, times and intervals. */
#pragma once

#include "kernels/functions/numeric.h"

/* Binds + - * or / where an operand is a date, a time or an interval. Returns false if there is no such operator. */
bool sol_bind_temporal_operator(SolBinding *binding, SolOperator operation);

/* Fail with ARITHMETIC_OVERFLOW and DIVIDE_BY_ZERO. */
SolValue sol_fail_overflow(SolCall *call) __attribute__((cold));
SolValue sol_fail_division(SolCall *call) __attribute__((cold));

/* The number as a value of the call's type, which has an integer layout; or an overflow. */
SolValue sol_checked_integer(SolCall *call, SolInt128 number);
