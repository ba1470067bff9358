/* Run-time choice of kernels. A file named *_isa.c is compiled once for each instruction set, and fills one table
 * of function pointers:
 *
 *     filter.h:      typedef struct SolFilterKernels { ... } SolFilterKernels;
 *                    SOL_DECLARE_KERNELS(SolFilterKernels, filter)
 *     filter_isa.c:  const SolFilterKernels SOL_KERNELS(filter) = {...};
 *     a caller:      sol_filter_kernels()->compact(...)
 */
#pragma once

#include "core/isa.h"

#ifdef __x86_64__
#define SOL_X86_ONLY(...) __VA_ARGS__
#else
#define SOL_X86_ONLY(...)
#endif

#define SOL_DECLARE_KERNELS(Table, family)                                                                             \
    extern const Table sol_##family##_avx512, sol_##family##_avx2, sol_##family##_neon, sol_##family##_scalar;         \
    static inline const Table *sol_##family##_kernels(void) {                                                          \
        static const Table *const tables[SOL_ISA_COUNT] = {                                                            \
            [SOL_ISA_NEON] = &sol_##family##_neon,                                                                     \
            [SOL_ISA_SCALAR] = &sol_##family##_scalar,                                                                 \
            SOL_X86_ONLY([SOL_ISA_AVX512] = &sol_##family##_avx512, [SOL_ISA_AVX2] = &sol_##family##_avx2)};           \
        return tables[sol_isa_current()];                                                                              \
    }

/* The build defines SOL_TARGET as avx512, avx2, neon or scalar, and SOL_TARGET_AVX512 and so on to match. */
#define SOL_KERNELS_FOR(family, target) sol_##family##_##target
#define SOL_KERNELS_EXPANDED(family, target) SOL_KERNELS_FOR(family, target)
#define SOL_KERNELS(family) SOL_KERNELS_EXPANDED(family, SOL_TARGET)
