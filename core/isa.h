/* The instruction set that kernels run on. It is a property of the thread, and parallel work inherits it. */
#pragma once

#include "core/base.h"

typedef enum SolIsa { SOL_ISA_AUTO, SOL_ISA_AVX512, SOL_ISA_AVX2, SOL_ISA_NEON, SOL_ISA_SCALAR, SOL_ISA_COUNT } SolIsa;

extern const char *const sol_isa_names[SOL_ISA_COUNT + 1];

/* NEON runs on x86 too, through SIMDe. */
bool sol_isa_supported(SolIsa isa);
/* SOL_ISA_AUTO picks the best that the processor has. */
void sol_isa_use(SolIsa isa);
/* Never SOL_ISA_AUTO. */
SolIsa sol_isa_current(void);
