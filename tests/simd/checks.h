/* Checks of one back end against lane-by-lane definitions. */
#pragma once

#include "kernels/dispatch.h"

enum { CHECK_BYTES = 256 };

/* Each takes CHECK_BYTES random bytes, some of them zero, and 64 random bits. */
typedef struct SimdChecks {
    void (*masks)(const uint8_t *bytes, uint64_t bits);
    void (*moves)(const uint8_t *bytes, uint64_t bits);
    void (*conversions)(const uint8_t *bytes, uint64_t bits);
    void (*arithmetic)(const uint8_t *bytes, uint64_t bits);
} SimdChecks;

SOL_DECLARE_KERNELS(SimdChecks, simd_checks)
