/* Finds what the processor supports, and remembers each thread's choice. */
#include "core/isa.h"

const char *const sol_isa_names[SOL_ISA_COUNT + 1] = {"auto", "avx512", "avx2", "neon", "scalar", NULL};

static _Thread_local SolIsa current_isa;

#ifdef __x86_64__
/* These follow the compiler flags in cmake/Layers.cmake. Every processor with BMI2 has LZCNT and F16C. */
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}

static SolIsa best_isa(void) { return has_avx512() ? SOL_ISA_AVX512 : has_avx2() ? SOL_ISA_AVX2 : SOL_ISA_SCALAR; }
#elif defined(__aarch64__)
static SolIsa best_isa(void) { return SOL_ISA_NEON; }
#else
static SolIsa best_isa(void) { return SOL_ISA_SCALAR; }
#endif

bool sol_isa_supported(SolIsa isa) { return isa == SOL_ISA_AUTO || isa == SOL_ISA_NEON || isa >= best_isa(); }

void sol_isa_use(SolIsa isa) { current_isa = isa == SOL_ISA_AUTO ? best_isa() : isa; }

SolIsa sol_isa_current(void) {
    if (SOL_UNLIKELY(current_isa == SOL_ISA_AUTO))
        current_isa = best_isa();
    return current_isa;
}
