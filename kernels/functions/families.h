/* The families of built-in functions, apart from those of nested/. */
#pragma once

#include "kernels/functions/function.h"

extern const SolFamily sol_arithmetic_family;
extern const SolFamily sol_conditional_family;
